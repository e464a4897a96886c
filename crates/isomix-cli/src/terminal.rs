//! Tables and notes for people.

use std::io::IsTerminal;

use console::{Alignment, Term, measure_text_width, pad_str};
use isomix::Table;
use isomix::table::{Extent, Format, Note, NoteKind, Shown, Values, printable};

/// A table with more rows than this is shown by its first and last.
const MOST_ROWS: usize = 100;
const FIRST_ROWS: usize = 60;
const LAST_ROWS: usize = 20;

/// The tables that have rows, the later ones under their names. Long ones are cut unless they are wanted `whole`.
pub fn tables(tables: &[Table], whole: bool) -> String {
    let show = |(index, table): (usize, &Table)| match index {
        0 => render(table, whole),
        _ => format!("{}:\n{}", table.name, render(table, whole)),
    };
    tables.iter().enumerate().filter(|(_, table)| table.rows() > 0).map(show).collect::<Vec<_>>().join("\n")
}

fn render(table: &Table, whole: bool) -> String {
    let count = table.rows();
    let cut = !whole && count > MOST_ROWS;
    let mut rows: Vec<usize> = table.reading_order().collect();
    if cut {
        rows.drain(FIRST_ROWS..count - LAST_ROWS);
    }
    let columns: Vec<Vec<String>> =
        table.shown(Extent::Brief, &rows).into_iter().map(|column| padded(column, &rows)).collect();
    let line = |index: usize| {
        let cells: Vec<&str> = columns.iter().map(|cells| cells[index].as_str()).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    let mut lines: Vec<String> = (0..=rows.len()).map(line).collect();
    if cut {
        lines.insert(
            FIRST_ROWS + 1,
            format!("… {} more rows; --table {} shows them all\n", count - rows.len(), table.name),
        );
    }
    lines.concat()
}

/// A column's header and cells, all of one width. A group is named only in the first of its rows.
fn padded(Shown { column, header, mut cells }: Shown<'_>, rows: &[usize]) -> Vec<String> {
    for index in (1..rows.len()).rev().filter(|_| column.format == Format::Group) {
        if rows[index - 1] + 1 == rows[index] && cells[index - 1] == cells[index] {
            cells[index].clear();
        }
    }
    cells.insert(0, header);
    let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
    let alignment = if matches!(column.values, Values::Text(_)) { Alignment::Left } else { Alignment::Right };
    cells.iter().map(|cell| pad_str(cell, width, alignment, None).into_owned()).collect()
}

/// A paragraph for each note, wrapped when it goes to a terminal.
pub fn notes(notes: &[&Note]) -> String {
    let width =
        if std::io::stderr().is_terminal() { usize::from(Term::stderr().size().1).min(110) } else { usize::MAX };
    let paragraph = |note: &&Note| {
        let prefix = if note.kind == NoteKind::Warning { "Warning: " } else { "" };
        wrap(&format!("{prefix}{}", printable(&note.text)), width)
    };
    notes.iter().map(paragraph).collect::<Vec<_>>().join("\n")
}

fn wrap(text: &str, width: usize) -> String {
    let (mut wrapped, mut used) = (String::new(), 0);
    for word in text.split(' ') {
        let length = measure_text_width(word);
        let (gap, start) = match used {
            0 => ("", 0),
            _ if used + length < width => (" ", used + 1),
            _ => ("\n  ", 2),
        };
        wrapped.extend([gap, word]);
        used = start + length;
    }
    wrapped
}

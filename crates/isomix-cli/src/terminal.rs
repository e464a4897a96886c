//! Tables and notes for people.

use std::io::IsTerminal;

use console::{Alignment, Term, measure_text_width, pad_str};
use isomix::Table;
use isomix::table::{Column, Note, NoteKind, Values, printable, readable};
use isomix_report::decimals;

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
    let rows: Vec<usize> = (0..count).filter(|&row| !cut || row < FIRST_ROWS || row >= count - LAST_ROWS).collect();
    let columns: Vec<Vec<String>> =
        table.columns.iter().filter(|column| is_shown(column)).map(|column| padded(table, column, &rows)).collect();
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

/// Empty columns and Monte Carlo errors are left to CSV and JSON.
fn is_shown(column: &Column) -> bool {
    let filled = match &column.values {
        Values::Text(values) => values.iter().flatten().any(|text| !text.is_empty()),
        Values::Number(values) => values.iter().any(|value| !value.is_nan()),
        _ => true,
    };
    filled && !column.detail && column.name != "mcse_mean"
}

/// A column's header and cells, all of one width.
fn padded(table: &Table, column: &Column, rows: &[usize]) -> Vec<String> {
    let mut cells = vec![printable(&column.name).into_owned()];
    for (index, &row) in rows.iter().enumerate() {
        let follows = index > 0 && rows[index - 1] + 1 == row;
        cells.push(match &column.values {
            Values::Text(labels) if column.name == "group" && follows && labels[row] == labels[row - 1] => {
                String::new()
            }
            Values::Text(labels) if column.name == "group" && labels[row].as_deref() == Some("") => "(typical)".into(),
            Values::Text(values) => printable(values[row].as_deref().unwrap_or_default()).into_owned(),
            Values::Number(values) => number(&column.name, values[row], decimals(table, row)),
            Values::Integer(values) => values[row].to_string(),
            Values::Date(values) => isomix::table::date_text(values[row]).unwrap_or_default(),
            Values::Flag(values) => if values[row] { "yes" } else { "no" }.into(),
        });
    }
    let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
    let alignment = if matches!(column.values, Values::Text(_)) { Alignment::Left } else { Alignment::Right };
    cells.iter().map(|cell| pad_str(cell, width, alignment, None).into_owned()).collect()
}

fn number(column: &str, value: f64, decimals: usize) -> String {
    match value.abs() {
        _ if value.is_nan() => String::new(),
        _ if column.starts_with("ess") => format!("{value:.0}"),
        _ if decimals > 3 && column != "rhat" => format!("{value:.decimals$}"),
        1000.0.. => readable(value),
        100.0.. => format!("{value:.1}"),
        ..0.0005 => "0.000".into(),
        _ => format!("{value:.3}"),
    }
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

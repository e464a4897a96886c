//! Tidy tables on the page.

use isomix::Table;
use isomix::plotting::thousands;
use isomix::table::{Extent, Format, Shown, TYPICAL, Values};

use super::page::{Page, download};
use crate::markup::Escaped;

/// The most rows that are shown without being asked for.
const OPEN_ROWS: usize = 60;

/// The most rows that are shown at all: of the summary, and of any other table.
const MOST_ROWS: [usize; 2] = [3000, 300];

/// The most rows of a table whose whole CSV is put into the page.
const MOST_CARRIED: usize = 10_000;

impl Page {
    /// Adds a table under a title that opens it, with what its columns mean and a link to its CSV.
    pub fn table(&mut self, table: &Table, title: &str, about: &str, open: bool) {
        let rows = table.rows();
        if rows == 0 {
            return;
        }
        let fill = |page: &mut Self| {
            let link = match rows {
                ..=MOST_CARRIED => download(
                    "Download CSV",
                    &format!("{}.csv", table.name),
                    "text/csv",
                    &isomix::table::csv_file(table.to_csv()),
                ),
                _ => String::new(),
            };
            let (shown, rest) = (shown_rows(table), if rows <= MOST_CARRIED { "the CSV" } else { "the saved fit" });
            let cut = if shown < rows {
                format!(" The first {} rows are shown; {rest} has all.", thousands(shown))
            } else {
                String::new()
            };
            page.markup(format_args!(r#"<p class="about">{}{cut} {link}</p>"#, Escaped(about)));
            page.cells(table);
        };
        if open && rows <= OPEN_ROWS {
            self.text("h3", title);
            fill(self);
        } else {
            self.folded(&format!("{title} ({} row{})", thousands(rows), if rows == 1 { "" } else { "s" }), fill);
        }
    }

    /// Adds the cells alone, without columns that are empty.
    pub fn cells(&mut self, table: &Table) {
        let rows = shown_rows(table);
        let order = Vec::from_iter(table.reading_order().take(rows));
        let columns: Vec<_> = table.shown(Extent::Full, &order).into_iter().map(typeset).collect();
        let head: String =
            columns.iter().map(|(name, class, _)| format!("<th scope=col{class}>{}", Escaped(name))).collect();
        let name = Escaped(&table.name);
        self.markup(format_args!(
            r#"<div class="scroll" tabindex="0"><table data-name="{name}"><thead><tr>{head}<tbody>"#
        ));
        for row in 0..rows {
            let cells: String =
                columns.iter().map(|(_, class, cells)| format!("<td{class}>{}", Escaped(&cells[row]))).collect();
            self.markup(format_args!("<tr>{cells}"));
        }
        self.markup("</table></div>");
    }
}

fn shown_rows(table: &Table) -> usize {
    table.rows().min(MOST_ROWS[usize::from(table.name != "summary")])
}

/// A column's header, the class of its cells, and those with a true minus sign and the label that the figures use.
fn typeset(Shown { column, header, cells }: Shown<'_>) -> (String, &'static str, Vec<String>) {
    let typeset = |cell: String| match column.values {
        Values::Number(_) => cell.replace('-', "−"),
        _ if column.format == Format::Group && cell == TYPICAL => "Typical mixture".into(),
        _ => cell,
    };
    let class = if matches!(column.values, Values::Text(_)) { " class=t" } else { "" };
    (header, class, cells.into_iter().map(typeset).collect())
}

//! Tidy tables on the page.

use isomix::Table;
use isomix::plotting::{fixed, thousands};
use isomix::table::{Values, readable};

use super::page::{Page, download};
use crate::markup::Escaped;
use crate::precision::decimals;

/// The most rows that are shown without being asked for.
const OPEN_ROWS: usize = 60;

/// The most rows that are shown at all: of the summary, and of any other table.
const MOST_ROWS: [usize; 2] = [3000, 300];

/// The most rows of a table whose whole CSV is put into the page.
const MOST_CARRIED: usize = 10_000;

/// Columns that hold shares or parameters, whose decimal points line up.
const FIXED_POINT: [&str; 13] = [
    "mean",
    "sd",
    "q2.5",
    "q50",
    "q97.5",
    "truth",
    "prior_mean",
    "prior_sd",
    "sd_ratio",
    "min",
    "max",
    "solution",
    "means_only_sd",
];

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
        let columns = table.columns.iter().filter(|column| !column.detail).filter_map(|column| {
            let mut cells: Vec<String> =
                (0..rows).map(|row| cell(&column.name, &column.values, row, decimals(table, row))).collect();
            cells.iter().find(|cell| !cell.is_empty())?;
            if column.name == "group" {
                cells.iter_mut().filter(|cell| cell.is_empty()).for_each(|cell| *cell = "Typical mixture".into());
            }
            Some((&column.name, if matches!(column.values, Values::Text(_)) { " class=t" } else { "" }, cells))
        });
        let columns: Vec<_> = columns.collect();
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

fn cell(column: &str, values: &Values, row: usize, decimals: usize) -> String {
    match values {
        Values::Text(texts) => texts[row].clone().unwrap_or_default(),
        Values::Integer(counts) => counts[row].to_string(),
        Values::Date(days) => isomix::table::date_text(days[row]).unwrap_or_default(),
        Values::Flag(flags) => if flags[row] { "yes" } else { "no" }.into(),
        Values::Number(numbers) => match numbers[row] {
            number if number.is_nan() => String::new(),
            number if column.starts_with("ess_") => fixed(number, 0),
            number if column == "mcse_mean" => fixed(number, decimals + 1),
            number if column == "rhat" || column.starts_with("coverage_") => fixed(number, 3),
            number if FIXED_POINT.contains(&column) || column.starts_with(char::is_uppercase) => {
                fixed(number, decimals)
            }
            number => readable(number).replace('-', "−"),
        },
    }
}

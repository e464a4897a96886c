//! Tables as CSV.

use super::{Table, Values};
use crate::base::dates::date_text;
use crate::base::text::{printable, push_decimal, push_significant};

const SIGNIFICANT_DIGITS: u32 = 7;

/// What tells a spreadsheet that a file is UTF-8.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// CSV text as a file: with a byte order mark if it has a letter that Excel would otherwise garble.
pub fn csv_file(text: Vec<u8>) -> Vec<u8> {
    if text.is_ascii() { text } else { [BYTE_ORDER_MARK, &text].concat() }
}

impl Table {
    /// The table without its detail columns, with numbers to seven significant digits. A missing value is
    /// an empty cell, and text that a spreadsheet would run as a formula begins with an apostrophe.
    ///
    /// ```
    /// let table = isomix::Table::new("shares").with_text("source", ["Deer", "Seal"]);
    /// let table = table.with_numbers("mean", [2.0 / 3.0, f64::NAN]);
    /// assert_eq!(table.to_csv(), b"source,mean\nDeer,0.6666667\nSeal,\n");
    /// ```
    pub fn to_csv(&self) -> Vec<u8> {
        let mut text = self.csv_header();
        self.push_csv_rows(&mut text);
        text
    }

    /// As [`Table::to_csv`], with every digit of each number: for data that will be read again.
    pub fn to_exact_csv(&self) -> Vec<u8> {
        let mut text = self.csv_header();
        self.push_rows(&mut text, |text, value| text.extend(format!("{value:?}").bytes()));
        text
    }

    fn csv_header(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for (header, _) in self.headers().iter().zip(&self.columns).filter(|(_, column)| !column.detail) {
            push_text(&mut text, header);
            text.push(b',');
        }
        end_row(&mut text);
        text
    }

    pub(crate) fn push_csv_rows(&self, text: &mut Vec<u8>) {
        self.push_rows(text, |text, value| push_significant(text, value, SIGNIFICANT_DIGITS));
    }

    fn push_rows(&self, text: &mut Vec<u8>, push_number: impl Fn(&mut Vec<u8>, f64)) {
        for row in 0..self.rows() {
            for column in self.columns.iter().filter(|column| !column.detail) {
                match &column.values {
                    Values::Text(values) => push_text(text, values[row].as_deref().unwrap_or_default()),
                    Values::Number(values) if values[row].is_nan() => {}
                    Values::Number(values) => push_number(text, values[row]),
                    Values::Integer(values) => {
                        text.extend((values[row] < 0).then_some(b'-'));
                        push_decimal(text, values[row].unsigned_abs(), 0);
                    }
                    Values::Date(values) => text.extend(date_text(values[row]).unwrap_or_default().bytes()),
                    Values::Flag(values) => text.extend_from_slice(if values[row] { b"TRUE" } else { b"FALSE" }),
                }
                text.push(b',');
            }
            end_row(text);
        }
    }
}

fn end_row(text: &mut Vec<u8>) {
    text.pop();
    text.push(b'\n');
}

fn push_text(text: &mut Vec<u8>, cell: &str) {
    let cell = printable(cell);
    let guard = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    // Spreadsheets in many countries split at semicolons, which would expose a formula inside a name.
    if cell.contains([',', '"', ';']) {
        text.extend(format!("\"{guard}{}\"", cell.replace('"', "\"\"")).bytes());
    } else {
        text.extend_from_slice(guard.as_bytes());
        text.extend_from_slice(cell.as_bytes());
    }
}

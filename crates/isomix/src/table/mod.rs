//! The one shape that every result takes, tidy tables with notes, and the formats that it is written in.

mod csv;
mod json;
#[cfg(test)]
mod tests;
mod text;
mod tidy;
mod workbook;

pub(crate) use csv::BYTE_ORDER_MARK;
pub use csv::csv_file;
pub(crate) use text::is_unprintable;
pub use text::{date, printable, readable};
pub use tidy::*;

//! The one shape that every result takes, tidy tables with notes, and the formats that it is written in.

mod csv;
mod display;
mod json;
#[cfg(test)]
mod tests;
mod tidy;

pub(crate) use csv::BYTE_ORDER_MARK;
pub use csv::csv_file;
pub use display::{Extent, Format, Shown, TYPICAL};
pub use tidy::{Answer, Column, Note, NoteKind, Table, Values};

pub use crate::base::dates::date_text;
pub use crate::base::text::{printable, readable};

//! The one shape that every result takes, tidy tables with notes, and the formats that it is written in.

mod csv;
mod json;
#[cfg(test)]
mod tests;
mod text;
mod tidy;
mod workbook;

pub(crate) use text::is_unprintable;
pub use text::{printable, readable};
pub use tidy::*;

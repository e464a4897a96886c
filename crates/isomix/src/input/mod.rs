//! Bytes and data frames become tables of text and numbers.

mod calendar;
mod column;
mod dates;
mod delimited;
mod file;
mod findings;
mod grid;
mod header;
mod labels;
mod layout;
pub mod limits;
mod names;
mod number;
mod offers;
mod sheet;
pub(crate) mod vocabulary;
mod workbook;

use indexmap::IndexMap;

pub(crate) use column::{Column, Quantity};
pub use dates::Notation;
pub(crate) use file::File;
pub use findings::count;
pub(crate) use findings::{Findings, rows_named};
pub(crate) use header::{Header, Name, Statistic};
pub(crate) use labels::Labels;
pub use limits::MAX_FILE_BYTES;
pub(crate) use names::{ALL, Names, excerpt, fold, is_slip, printable};
pub(crate) use offers::{in_quotes, list_in_quotes};
pub(crate) use sheet::Sheet;

/// One column of a data frame.
#[derive(Debug, Clone)]
pub enum FrameColumn {
    /// Numbers; NaN is missing.
    Number(Vec<f64>),
    /// Text, as codes into its distinct values.
    Text {
        /// The distinct values.
        levels: Vec<String>,
        /// Each row's index into `levels`; a negative code is missing.
        codes: Vec<i32>,
        /// Whether the order of `levels` is the user's own, as in an R factor.
        ordered: bool,
    },
}

/// A table as the user has it.
#[derive(Debug, Clone)]
pub enum Data {
    /// The contents of a delimited text file or a workbook.
    Bytes(Vec<u8>),
    /// A data frame from R or Python.
    Frame(Vec<(String, FrameColumn)>),
}

/// The user's tables, each under the name that the settings call it by.
pub type Tables = IndexMap<String, Data>;

//! Bytes and data frames become tables of text and numbers.

mod calendar;
mod column;
mod delimited;
mod file;
mod grid;
mod header;
mod labels;
mod layout;
mod number;
mod sheet;
pub(crate) mod vocabulary;
mod workbook;

use indexmap::IndexMap;

pub(crate) use column::{Column, Quantity};
pub(crate) use file::File;
pub(crate) use header::{Header, Name, Statistic};
pub(crate) use labels::Labels;
pub(crate) use sheet::Sheet;

pub use crate::base::dates::Notation;
pub use crate::base::limits;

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

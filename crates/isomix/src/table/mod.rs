//! The one shape that every result takes, tidy tables with notes, and the formats that it is written in.

mod text;
mod tidy;

pub use text::{printable, readable};
pub use tidy::*;

//! The report: one HTML file that needs nothing else.

mod contents;
mod figures;
mod lead;
mod page;
mod sections;
mod tables;

pub use sections::{Report, report};

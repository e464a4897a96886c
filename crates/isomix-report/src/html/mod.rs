//! The report: one HTML file that needs nothing else.

mod contents;
mod figures;
mod lead;
mod methods;
mod page;
mod sections;
mod tables;

pub use methods::{Methods, methods};
pub use sections::{Report, report};

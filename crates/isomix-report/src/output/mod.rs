//! A laid-out figure in each file format.

pub mod pdf;
pub mod png;
pub mod svg;

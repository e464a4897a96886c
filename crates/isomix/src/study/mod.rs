//! A study: the user's tables, checked and joined by name, in the user's units.

mod data;
mod subset;

pub use data::*;

//! A study: the user's tables, checked and joined by name, in the user's units.

mod data;
mod read;
mod subset;

pub use data::*;
pub use read::read_covariates;
pub(crate) use read::{sources_alone, whole};

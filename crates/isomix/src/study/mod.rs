//! A study: the user's tables, checked and joined by name, in the user's units.

mod data;
mod innermost;
mod read;
mod subset;

pub use data::*;
pub(crate) use innermost::innermost;
pub use read::read_covariates;
pub(crate) use read::{sources_alone, whole};

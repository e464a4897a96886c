//! Bayesian mixing models for stable isotopes and other tracers.
//!
//! Data flows one way: [`input`] tables become a checked [`study`], the study a [`model`], the
//! model's draws a [`fit`], and the fit tidy [`answers`] and [`insight`]. Only [`files`] touches
//! the file system, and nothing here prints.

pub mod answers;
mod density;
pub mod diagnostics;
pub mod error;
pub mod files;
pub mod fit;
pub mod formula;
pub mod geometry;
pub mod host;
pub mod input;
pub mod insight;
mod lanes;
pub mod model;
pub mod plotting;
pub mod questions;
pub mod random;
mod sampler;
pub mod settings;
pub mod study;
pub mod table;
pub mod whatif;

pub use error::{Error, Result};
pub use fit::Fit;
pub use settings::Settings;
pub use study::Study;
pub use table::{Answer, Table};

#[cfg(test)]
extern crate self as isomix;
#[cfg(test)]
#[path = "../tests/support/recipe.rs"]
mod recipe;

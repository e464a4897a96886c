//! Bayesian mixing models for stable isotopes and other tracers.
//!
//! Data flows one way: [`input`] tables become a checked [`study`], the study a [`model`], the
//! model's draws a [`fit`], and the fit tidy [`answers`] and [`insight`]. Only [`files`] touches
//! the file system, and nothing here prints.
//!
//! ```
//! use isomix::input::{Data, Tables};
//! use isomix::{Fit, Settings, Study, answers, fit::unwatched};
//!
//! let tables = Tables::from([
//!     ("foxes".into(), Data::Bytes("d13C\n-24.1\n-23.6\n-24.4\n-23.9\n".into())),
//!     ("prey".into(), Data::Bytes("Source,Mean d13C,SD d13C\nLemming,-27,0.5\nSeal,-17,0.5\n".into())),
//! ]);
//! let settings = Settings { mixtures: Some("foxes".into()), sources: Some("prey".into()), ..Settings::default() };
//! let fit = Fit::new(Study::read(settings, &tables)?, &unwatched)?;
//! assert!(fit.converged());
//!
//! let summary = answers::summary_table(&fit);
//! assert_eq!(summary.text("source").unwrap(), ["Lemming", "Seal"]);
//! assert!((summary.numbers("mean").unwrap()[0] - 0.7).abs() < 0.02);
//! # Ok::<(), isomix::Error>(())
//! ```

pub mod answers;
mod density;
pub mod diagnostics;
pub mod error;
pub mod files;
pub mod fit;
pub mod formula;
pub mod geometry;
pub mod host;
mod hull;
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

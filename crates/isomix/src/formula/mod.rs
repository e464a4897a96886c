//! Formulas, and the design that one makes of a study's covariates.

mod checks;
mod column;
mod design;
mod groups;
mod lexer;
mod notes;
mod parser;
mod partition;
mod prediction;
mod predictor;

pub use column::Scaling;
pub use design::*;
pub use parser::{MAX_TERMS, columns};
pub use prediction::{NewEffect, Prediction};
pub use predictor::{Coefficient, MAX_FIXED_EFFECTS};

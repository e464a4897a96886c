//! Formulas, and the design that one makes of a study's covariates.

mod baseline;
mod binding;
mod checks;
mod column;
mod design;
mod effects;
mod groups;
mod lexer;
mod notes;
mod parser;
mod partition;
mod prediction;
mod predictor;
mod terms;

pub use column::Scaling;
pub use design::{Design, Group, Loadings};
pub use effects::{Coefficient, Effect, EffectKind};
pub(crate) use lexer::quoted;
pub use parser::columns;
pub(crate) use parser::possible_slopes;
pub use prediction::{NewEffect, Prediction};

//! The design that a formula makes of a study's covariates.

mod baseline;
mod binding;
mod checks;
mod column;
mod design;
mod effects;
mod groups;
mod notes;
mod partition;
mod prediction;
mod predictor;

pub use column::Scaling;
pub use design::{Design, Group, Loadings};
pub use effects::{Coefficient, Effect, EffectKind};
pub use prediction::{NewEffect, Prediction};

pub use crate::syntax::columns;

//! The design that a formula makes of a study's covariates.

mod baseline;
mod basis;
mod binding;
mod checks;
mod column;
mod curve;
mod design;
mod effects;
mod groups;
mod notes;
mod partition;
mod prediction;
mod predictor;
mod spline;

pub use column::Scaling;
pub use design::{Design, Group, Loadings};
pub use effects::{Coefficient, Effect, EffectKind};
pub use prediction::{NewEffect, Prediction};

pub use crate::syntax::columns;

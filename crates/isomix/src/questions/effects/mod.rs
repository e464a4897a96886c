//! `effects`: how far each term of the model moves each share, in percentage points.

mod answer;
mod comparison;
mod curve;
mod terms;
mod verdict;

pub use answer::{EffectsOptions, effects};

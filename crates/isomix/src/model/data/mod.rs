//! The mixtures as the likelihood takes them: standardised, and pooled where the parts allow it.

pub mod cells;
pub mod sample;
pub mod scale;
mod sketch;

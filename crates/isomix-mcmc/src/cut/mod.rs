//! Nested sampling of a cut posterior (Plummer 2015): each draw is the end of a short inner chain that is
//! conditioned on a new, independent draw from the first stage.

mod drift;
mod inner;
mod nested;
mod starts;

pub use nested::{Effort, Nested};

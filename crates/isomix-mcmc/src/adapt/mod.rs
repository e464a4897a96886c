//! Warm-up: the metric, the step size and the number of steps, learned from all chains together.

mod tuning;
mod window;

pub use tuning::Tuning;

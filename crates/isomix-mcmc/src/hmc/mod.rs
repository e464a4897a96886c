//! Hamiltonian Monte Carlo: the metric, the integrator, and reflection at walls.

mod metric;
mod reflect;
mod transition;

pub use metric::{Covariance, Metric, Packed, eigen, scale_columns};
pub use transition::{Checkpoints, Hamiltonian, Outcome, StepSize};

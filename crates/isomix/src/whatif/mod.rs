//! Answers that come from fitting studies other than the user's own: altered ones, and simulated ones.

mod alter;
mod export;
mod outcomes;
mod plan;
mod refits;
mod scenario;
mod sensitivity;
mod simulator;
mod unsampled;
mod variants;

pub use export::{SimulateOptions, simulate, simulated_files};
pub use plan::{PlanOptions, plan};
pub use sensitivity::{SensitivityOptions, sensitivity};
pub use unsampled::read_study;

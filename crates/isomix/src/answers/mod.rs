//! What a fit says: its tables, what was understood, and whether it converged.

mod convergence;
mod draws;
mod groups;
mod parameters;
mod sources;
mod summary;
mod understood;

pub use convergence::convergence_notes;
pub use draws::{draws_table, group_draws, parameter_draws_table};
pub use groups::{FitGroup, group_table, groups};
pub(crate) use groups::{Labelled, labelled_table};
pub use parameters::parameters_table;
pub(crate) use sources::fitted_means;
pub use sources::sources_table;
pub use summary::{FIT_TABLES, fit_table, summary_table, with_summaries};
pub use understood::understood_notes;

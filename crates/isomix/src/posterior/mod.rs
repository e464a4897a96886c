//! What several questions read from a fit: its groups, their shares and priors, its parameters and its predictions.

mod combine;
mod convergence;
mod covariance;
mod groups;
mod interval;
mod parameters;
mod predictive;
mod prior;
mod rows;
mod selection;
mod shares;
mod sources;

pub use combine::{Combination, Sum};
pub use convergence::convergence_notes;
pub use covariance::Covariance;
pub use groups::{FitGroup, group_table, groups};
pub(crate) use groups::{Labelled, labelled_table};
pub(crate) use interval::{Estimate, Interval};
pub use parameters::parameters_table;
pub(crate) use parameters::{for_each_parameter, name_table};
pub(crate) use predictive::Predictive;
pub use prior::Prior;
pub(crate) use rows::{Thinned, in_study_order};
pub(crate) use selection::{grouped, map_all, map_with_priors, select};
pub use shares::{summary_table, with_summaries};
pub(crate) use sources::fitted_means;
pub use sources::sources_table;

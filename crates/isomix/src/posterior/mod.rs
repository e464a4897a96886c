//! What several questions read from a fit: its groups, their shares and priors, its parameters and its predictions.

mod averages;
mod combine;
mod convergence;
mod covariance;
mod diet;
mod difference;
mod groups;
mod interval;
mod parameters;
mod predictive;
mod prior;
mod rows;
mod selection;
mod shares;
mod sources;

pub(crate) use averages::LevelAverage;
pub use combine::{Combination, Sum};
pub use convergence::convergence_notes;
pub(crate) use convergence::{convergence_warnings, worst_diagnostics};
pub use covariance::Covariance;
pub use diet::which_diets;
pub(crate) use diet::{Chosen, Diet, diet_table, kinds_note, with_kinds};
pub(crate) use difference::{difference, in_points, probability_positive};
pub use groups::{FitGroup, averages, group_table, groups, overall, reported};
pub(crate) use groups::{Labelled, labelled_table, with_positions};
pub(crate) use interval::{Estimate, Interval};
pub use parameters::parameters_table;
pub(crate) use parameters::{for_each_parameter, name_table, variance_shares};
pub(crate) use predictive::Predictive;
pub use prior::Prior;
pub(crate) use rows::{Thinned, in_study_order};
pub(crate) use selection::{grouped, map_all, map_with_priors, select};
pub use shares::{summary_table, with_summaries};
pub(crate) use sources::fitted_means;
pub use sources::sources_table;

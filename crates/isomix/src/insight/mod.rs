//! What a fit can and cannot say: sums, resolved groupings, contrasts, predictions, checks of the
//! fit, and comparisons of fits.
//!
//! A table's `group` column is the summary's label. An interval's columns are named after its
//! quantiles, `q2.5` and `q97.5` by default.

mod checks;
mod combine;
mod compare;
mod conflict;
mod contrast;
mod covariance;
mod diets;
mod findings;
mod groupings;
mod interval;
mod lack_of_fit;
mod loo;
mod matrices;
mod misfit;
mod modes;
mod overview;
mod predict;
mod predictive;
mod prior;
mod psis;
mod resolution;
mod resolve;
mod rows;
mod spreads;
mod strain;
mod summary;
mod surprise;
mod verdicts;

pub use checks::{DiagnoseOptions, diagnose};
pub use combine::{Combination, Sum};
pub use compare::{CompareOptions, compare};
pub use contrast::{ContrastOptions, contrast};
pub use covariance::Covariance;
pub(crate) use diets::select;
pub use findings::findings;
pub use groupings::{Grouping, RESOLVED_RATIO, resolved_groupings};
pub use loo::{Loo, LooMethod, LooPoint, loo, refit};
pub use matrices::{DrawMatrix, log_likelihood, posterior_predictive};
pub use overview::{fit_answer, fit_notes};
pub use predict::{PredictOptions, predict};
pub use prior::Prior;
pub use psis::{Psis, pareto_k_limit, psis};
pub use resolve::{ResolveOptions, resolve};
pub use summary::{SummaryOptions, summary};

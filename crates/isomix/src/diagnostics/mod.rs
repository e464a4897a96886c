//! Posterior summaries, convergence diagnostics and tail probabilities.

mod tails;

pub use isomix_mcmc::diagnostics::{Summariser, Summary, normal_quantile, quantile};
pub use tails::chi_squared_tail;
pub(crate) use tails::{binomial_tail, chi_squared_tails, normal_curve, normal_score};

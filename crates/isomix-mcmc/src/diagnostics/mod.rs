//! Posterior summaries and convergence diagnostics.
//!
//! The estimators are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization,
//! folding, and localization", and give the values of R's `posterior`. They differ from it in two corners,
//! where it gives no value: only equal draws count as constant, however small they are, and when one of the
//! two halves of R-hat or of the tail ESS is undefined the other is reported.

mod autocovariance;
mod ranks;
mod split;
mod summariser;
#[cfg(test)]
mod tests;

pub use ranks::normal_quantile;
pub use summariser::{Summariser, Summary, quantile};

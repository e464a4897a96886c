//! How surprising each mixture is to the model.

use crate::base::vector::dot;
use crate::lanes::exp_in_place;
use crate::posterior::Predictive;
use crate::study::Study;

/// One mixture beside its posterior predictive distribution.
#[derive(Debug, Clone)]
pub(crate) struct Surprise {
    /// The probability of a mixture at least as far from its prediction, had this one been left out.
    pub probability: f64,
    /// By tracer, the predictive probability of a smaller value; NaN where it is missing.
    pub percentiles: Vec<f64>,
}

impl Surprise {
    /// The surprise of each of `rows`, which have this distribution.
    pub fn of_rows(study: &Study, predictive: &Predictive<'_>, rows: &[usize]) -> Vec<Self> {
        let marginals = predictive.marginals();
        let surprise = |&row: &usize| Self {
            probability: probability(predictive, row),
            percentiles: marginals
                .iter()
                .zip(study.mixture(row))
                .map(|(marginal, &value)| marginal.percentile(value))
                .collect(),
        };
        rows.iter().map(surprise).collect()
    }
}

/// Each draw is weighted by its inverse likelihood, which leaves the mixture out. That keeps it from hiding
/// behind the variance that it inflates.
fn probability(predictive: &Predictive<'_>, row: usize) -> f64 {
    let distances = predictive.distances(row);
    let mut weights = predictive.log_likelihoods(row, &distances);
    let least = weights.iter().copied().fold(f64::INFINITY, f64::min);
    weights.iter_mut().for_each(|log| *log = least - *log);
    exp_in_place(&mut weights);
    let tails = predictive.tails(&distances);
    (dot(&weights, &tails) / weights.iter().sum::<f64>()).min(1.0)
}

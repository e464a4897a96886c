//! How surprising each mixture is to the model.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::rows::{Thinned, parameter};
use super::verdicts::{percent, rough};
use crate::error::{Result, list};
use crate::fit::{Fit, Watcher};
use crate::input::{count, rows_named};
use crate::model::{Moments, Parameter};
use crate::table::{Note, NoteKind};

/// The chance, for a study that the model describes, that each warning here is allowed to fire.
const FALSE_ALARMS: f64 = 0.01;

/// Spread is in excess when ξ is almost surely above this: twice the SD that the sources predict.
const EXCESS_XI: f64 = 4.0;

/// One mixture beside its posterior predictive distribution.
#[derive(Debug, Clone)]
pub(super) struct Surprise {
    /// The probability of a mixture at least as far from its prediction, had this one been left out.
    pub probability: f64,
    /// By tracer, the predictive probability of a smaller value; NaN where it is missing.
    pub percentiles: Vec<f64>,
}

/// Sums over the draws. Each draw's weight is its inverse likelihood over the largest so far.
struct Sums {
    top: f64,
    weights: f64,
    tails: f64,
    percentiles: Vec<f64>,
}

impl Thinned<'_> {
    /// The surprise of each of `rows`. Leaving a mixture out keeps it from hiding behind the variance
    /// that it inflates.
    pub fn surprises(&self, rows: &[usize], watcher: Watcher<'_>) -> Result<Vec<Surprise>> {
        let (model, tracers) = (&self.part.model, self.part.model.tracers());
        let start = |_| Sums { top: f64::NEG_INFINITY, weights: 0.0, tails: 0.0, percentiles: vec![0.0; tracers] };
        let update = |sums: &mut Sums, moments: &mut Moments, row: usize| {
            let (values, size) = (model.study.mixture(row), model.study.mixtures.count(row));
            let observed = values.iter().filter(|value| !value.is_nan()).count();
            let tail = chi_squared_tail(size * moments.distance(values), observed);
            let log_weight = -moments.log_likelihood(model, row);
            let gap = libm::exp(-(log_weight - sums.top).abs());
            let (old, new) = if log_weight > sums.top { (gap, 1.0) } else { (1.0, gap) };
            (sums.weights, sums.tails) = (old * sums.weights + new, old * sums.tails + new * tail);
            sums.top = sums.top.max(log_weight);
            for (j, sum) in sums.percentiles.iter_mut().enumerate() {
                let z = (values[j] - moments.mean[j]) * (size / moments.covariance[j * tracers + j]).sqrt();
                *sum += 0.5 * libm::erfc(-z * FRAC_1_SQRT_2);
            }
        };
        let finish = |sums: Sums| Surprise {
            probability: sums.tails / sums.weights,
            percentiles: sums.percentiles.iter().map(|sum| sum / self.values.len() as f64).collect(),
        };
        self.fold(rows, watcher, start, update, finish)
    }
}

/// P(χ² > x) for whole degrees of freedom, by the recurrence of the incomplete gamma function.
fn chi_squared_tail(x: f64, df: usize) -> f64 {
    let half = x / 2.0;
    let (mut tail, mut term, mut shape) = match df % 2 {
        0 => (0.0, libm::exp(-half), 0.0),
        _ => (libm::erfc(half.sqrt()), 2.0 * (half / PI).sqrt() * libm::exp(-half), 0.5),
    };
    for _ in 0..df / 2 {
        tail += term;
        shape += 1.0;
        term *= half / shape;
    }
    tail.min(1.0)
}

/// P(X ≥ least) for X ~ Binomial(trials, chance).
fn binomial_tail(least: usize, trials: usize, chance: f64) -> f64 {
    let log_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let probability = |k: usize| {
        let ways = log_factorial(trials) - log_factorial(k) - log_factorial(trials - k);
        libm::exp(ways + k as f64 * libm::log(chance) + (trials - k) as f64 * libm::log1p(-chance))
    };
    (least..=trials).map(probability).sum()
}

/// The probability below which a mixture of this fit is unexplained.
pub(super) fn unexplained_limit(fit: &Fit) -> f64 {
    FALSE_ALARMS / fit.study.mixtures.len() as f64
}

/// How many values of tracer `j` lie within their central interval of this probability, and how many there are.
pub(super) fn covered(surprises: &[Surprise], j: usize, probability: f64) -> (usize, usize) {
    let distances = || surprises.iter().map(|row| (row.percentiles[j] - 0.5).abs()).filter(|gap| !gap.is_nan());
    (distances().filter(|&gap| gap <= probability / 2.0).count(), distances().count())
}

/// Names the mixtures that the model cannot explain. `surprises` follow the study's rows.
pub(super) fn unexplained(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
    let rows = fit.study.mixtures.rows.iter().zip(surprises);
    let rows: Vec<u32> =
        rows.filter(|(_, row)| row.probability < unexplained_limit(fit)).map(|(&row, _)| row).collect();
    if rows.is_empty() {
        return None;
    }
    let text = format!(
        "The model cannot explain {} ({}). Look for a typing error, a missing source or a group that the formula \
         lacks; `diagnose` shows which tracer is off.",
        count(rows.len(), "mixture"),
        rows_named(&rows),
    );
    Some(Note::new(NoteKind::Warning, "unexplained_mixtures", text))
}

/// Names the tracers whose 95% predictive intervals hold too few mixtures.
pub(super) fn poor_coverage(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
    let tracers = &fit.study.tracers;
    let poor = |(j, name): (usize, &String)| {
        let (inside, all) = covered(surprises, j, 0.95);
        let fraction = inside as f64 / all as f64;
        (fraction < 0.9 && binomial_tail(all - inside, all, 0.05) < FALSE_ALARMS / tracers.len() as f64)
            .then(|| format!("{} of the mixtures in `{name}`", percent(fraction)))
    };
    let poor: Vec<String> = tracers.iter().enumerate().filter_map(poor).collect();
    let text = format!(
        "The 95% predictive intervals hold only {}, so the shares' intervals cannot be trusted. Check the \
         discrimination and the list of sources, and let the model estimate its error.",
        poor[..poor.len().min(4)].join(" and "),
    );
    (!poor.is_empty()).then(|| Note::new(NoteKind::Warning, "poor_coverage", text))
}

/// Names the tracers in which the mixtures vary far more than their sources can make them.
pub(super) fn excess_spread(fit: &Fit) -> Option<Note> {
    let (mut names, mut largest) = (Vec::new(), 0.0_f64);
    for (tracer, name) in fit.study.tracers.iter().enumerate() {
        let all = fit.parts.iter().map(|part| parameter(part, Parameter::Xi { tracer }));
        let doubt = FALSE_ALARMS / fit.parts.len() as f64;
        let sure = |xi: &&[f64]| (xi.iter().filter(|&&xi| xi < EXCESS_XI).count() as f64) < doubt * xi.len() as f64;
        let factor = |xi: &[f64]| xi.iter().map(|xi| xi.sqrt()).sum::<f64>() / xi.len() as f64;
        if let Some(factor) = all.filter(sure).map(factor).reduce(f64::max) {
            names.push(name);
            largest = largest.max(factor);
        }
    }
    let text = format!(
        "In {} the mixtures scatter up to {} times as widely as one diet of these sources would. Their diets may \
         differ in a way that the formula lacks, or a source or the discrimination may be wrong.",
        list(&names),
        rough(largest),
    );
    (!names.is_empty()).then(|| Note::new(NoteKind::Finding, "excess_spread", text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_tabulated_values() {
        for (x, df) in [(3.841459, 1), (5.991465, 2), (7.814728, 3), (18.307038, 10), (32.670573, 21)] {
            assert!((chi_squared_tail(x, df) - 0.05).abs() < 1e-7);
        }
        assert!((binomial_tail(2, 3, 0.1) - 0.028).abs() < 1e-12);
    }
}

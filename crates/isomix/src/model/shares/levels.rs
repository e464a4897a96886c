//! A prior for the diet of each level of a factor, in place of those of `p0` and of the factor's contrasts.
//!
//! The levels' log shares are a one-to-one linear function of `ln p0` and the contrasts. The sampler moves the levels,
//! so that each has its own walls.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::pass::TOTAL_SHAPE;
use super::{DietPrior, Shares};
use crate::error::{Error, Result};
use crate::lanes::{Lanes, dot, exp, ln, softmax, splat, zeros};
use crate::model::Values;
use crate::model::coordinates::MOST_DENSE;
use crate::model::mixing::reference::shares_from_effects;
use crate::model::part::Context;
use crate::random::Random;
use crate::settings::place;

impl Shares {
    pub(super) fn by_level(factor: &str, Context { study, spec, design, .. }: &Context<'_>) -> Result<Self> {
        let Some(((effects, loadings), column)) = design.main_effect(factor).zip(study.mixtures.covariate(factor))
        else {
            let remedy =
                "Name a term such as `Season` in `~ Season + (1 | Site)`. Numbers need `factor()` in the formula.";
            return Err(Error::input(
                place("prior_by"),
                format!("`{factor}` is not a fixed factor of the formula"),
                remedy,
            ));
        };
        if loadings.len() * study.sources.len() > MOST_DENSE {
            let found = format!("the levels of `{factor}` have more than the limit of {MOST_DENSE} shares in all");
            return Err(Error::input(place("prior_by"), found, "Fit each level on its own with `by`."));
        }
        let prior = |level: usize| {
            let rows: Vec<usize> = (0..column.codes.len()).filter(|&row| column.codes[row] as usize == level).collect();
            DietPrior::new(&study.subset(&rows), spec)
        };
        let mut rows = DMatrix::from_fn(loadings.len(), loadings.len(), |_, column| f64::from(column == 0));
        for (level, loadings) in loadings.iter().enumerate() {
            loadings.iter().for_each(|&(effect, weight)| rows[(level, 1 + effect - effects.start)] = weight);
        }
        let weights = rows.try_inverse().expect("a factor's contrasts tell its levels apart");
        Ok(Self { diets: (0..loadings.len()).map(prior).collect::<Result<_>>()?, effects, weights })
    }

    /// The shares that these `diets` give, with those of the `loadings` whose effects follow from them.
    pub(crate) fn blend(&self, diets: &[Vec<f64>], loadings: &[(usize, f64)]) -> Vec<f64> {
        if let [only] = diets {
            return only.clone();
        }
        let mut logs = self.logs(0, diets);
        for &(effect, weight) in loadings.iter().filter(|(effect, _)| self.effects.contains(effect)) {
            logs.iter_mut().zip(self.effect(effect, diets)).for_each(|(sum, log)| *sum += weight * log);
        }
        shares_from_effects(|_| 1.0, &mut logs);
        logs
    }

    /// By source, one of the effects that follow from these `diets`.
    pub(crate) fn effect(&self, effect: usize, diets: &[Vec<f64>]) -> Vec<f64> {
        self.logs(1 + effect - self.effects.start, diets)
    }

    /// Where levels have priors, sets `p0` and their effects to what a draw of their diets gives.
    pub(crate) fn draw_levels(&self, values: &mut Values, random: &mut Random) {
        if self.is_by_level() {
            let diets = self.draw_diets(1, random).remove(0);
            values.shares = self.blend(&diets, &[]);
            let effects = values.predictor.effects.chunks_mut(values.shares.len()).skip(self.effects.start);
            effects.zip(1..diets.len()).for_each(|(effect, row)| effect.copy_from_slice(&self.logs(row, &diets)));
        }
    }

    /// By source, the diets' log shares weighted by a `row` of the weights, and centred.
    fn logs(&self, row: usize, diets: &[Vec<f64>]) -> Vec<f64> {
        let log = |level: usize, k: usize| libm::log(diets[level][k].max(f64::MIN_POSITIVE));
        let sums = self.weights.row(row) * DMatrix::from_fn(diets.len(), diets[0].len(), log);
        sums.iter().map(|sum| sum - sums.mean()).collect()
    }
}

/// The levels' diets from their log amounts, which are the first coordinates, with their priors.
#[derive(Clone)]
pub(super) struct Pass<'m, S: Simd> {
    /// Each level's Dirichlet weights.
    weights: Vec<&'m [f64]>,
    /// Level after level of shares by source.
    pub diets: Vec<Lanes<S>>,
    /// The sum of each level's amounts.
    totals: Vec<Lanes<S>>,
}

impl<'m, S: Simd> Pass<'m, S> {
    pub fn new(simd: S, shares: &'m Shares) -> Self {
        let weights: Vec<&[f64]> = shares.diets.iter().filter_map(|diet| diet.dirichlet.as_deref()).collect();
        Self { diets: zeros(simd, weights.concat().len()), totals: zeros(simd, weights.len()), weights }
    }

    /// The log prior: for each level `Σ α ln p`, and that of a gamma distribution for its total.
    #[simd]
    pub fn forward(&mut self, simd: S, x: &[Lanes<S>], with_value: bool) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (level, &weights) in self.weights.iter().enumerate() {
            let own = level * weights.len()..(level + 1) * weights.len();
            let (logs, diet) = (&x[own.clone()], &mut self.diets[own]);
            diet.copy_from_slice(logs);
            let (top, scaled_total) = softmax(diet);
            self.totals[level] = exp(top) * scaled_total;
            if with_value {
                let log_total = top + ln(scaled_total);
                sum += dot(logs, weights) - log_total * weights.iter().sum::<f64>();
                sum += (log_total - self.totals[level]) * TOTAL_SHAPE;
            }
        }
        sum
    }

    /// Writes the derivatives of that prior.
    #[simd]
    pub fn backward(&self, _simd: S, gradient: &mut [Lanes<S>]) {
        for (level, &weights) in self.weights.iter().enumerate() {
            let by_log_total = (1.0 - self.totals[level]) * TOTAL_SHAPE - weights.iter().sum::<f64>();
            for (at, &weight) in (level * weights.len()..).zip(weights) {
                gradient[at] = by_log_total * self.diets[at] + weight;
            }
        }
    }
}

//! The likelihood row by row, in the user's units: plain enough to check the fast one, and the
//! source of pointwise log-likelihoods and simulated mixtures.

use super::{Model, Values};
use crate::random::Random;
use crate::settings::DiscriminationError;

impl Model {
    /// The shares of a diet with these effects, where only the `present` sources can be eaten.
    pub fn shares(&self, values: &Values, loadings: &[(usize, f64)], present: impl Fn(usize) -> bool) -> Vec<f64> {
        let sources = values.p0.len();
        let share = |k: usize| {
            let effect: f64 =
                loadings.iter().map(|&(effect, weight)| weight * values.effects[effect * sources + k]).sum();
            if present(k) { values.p0[k] * libm::exp(effect) } else { 0.0 }
        };
        let mut shares: Vec<f64> = (0..sources).map(share).collect();
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }

    /// The shares of one row of the mixtures.
    pub fn row_shares(&self, values: &Values, row: usize) -> Vec<f64> {
        let profiles = &self.study.source_levels[self.study.source_level(row)].profiles;
        self.shares(values, &self.design.diets[self.design.diet_of[row] as usize], |k| profiles[k].is_some())
    }
}

/// The distribution of one mixture. It can be set again and again without allocating.
#[derive(Debug, Clone)]
pub struct Moments {
    /// The mean by tracer.
    pub mean: Vec<f64>,
    /// The covariance of one individual, row after row, with its measurement error.
    pub covariance: Vec<f64>,
    /// Source after source of its weight in each tracer.
    pub weights: Vec<f64>,
    observed: Vec<usize>,
    /// The Cholesky factor of the observed tracers' covariance.
    factor: Vec<f64>,
    work: Vec<f64>,
}

impl Moments {
    /// Space for the mixtures of `model`.
    pub fn new(model: &Model) -> Self {
        let tracers = model.tracers();
        Self {
            mean: vec![0.0; tracers],
            covariance: vec![0.0; tracers * tracers],
            weights: vec![0.0; model.study.sources.len() * tracers],
            observed: Vec::new(),
            factor: vec![0.0; tracers * tracers],
            work: vec![0.0; tracers],
        }
    }

    /// Becomes the distribution of a mixture with these shares, and the sources, discrimination and
    /// measurement error of `row`.
    pub fn set(&mut self, model: &Model, values: &Values, row: usize, shares: &[f64]) {
        self.set_process(model, values, row, shares);
        let (tracers, factors) = (model.tracers(), model.replicates.factors(row));
        for j in 0..tracers {
            for l in if model.covaries() { 0..tracers } else { j..j + 1 } {
                let (entry, residual) = (&mut self.covariance[j * tracers + l], values.residual[j * tracers + l]);
                *entry = *entry * (values.xi[j] * values.xi[l]).sqrt() + residual * factors[j] * factors[l];
            }
            self.covariance[j * tracers + j] += model.study.measurement_sd(row, j).powi(2);
        }
    }

    /// As [`Self::set`], with the covariance that the sources alone give.
    pub(crate) fn set_process(&mut self, model: &Model, values: &Values, row: usize, shares: &[f64]) {
        let (study, options, tracers) = (&model.study, &model.options, model.tracers());
        let sources = &study.source_levels[study.source_level(row)];
        let level = study.discrimination_level(row);
        let discrimination = &study.discrimination[level];
        for j in 0..tracers {
            let amount = |k: usize| shares[k] * sources.concentration.as_ref().map_or(1.0, |q| q[k * tracers + j]);
            let total: f64 = (0..shares.len()).map(amount).sum();
            (0..shares.len()).for_each(|k| self.weights[k * tracers + j] = amount(k) / total);
        }
        self.mean.fill(0.0);
        self.covariance.fill(0.0);
        let independent = options.discrimination_error == DiscriminationError::Independent;
        let correlated = model.covaries() && options.correlated_process;
        // m_j = Σ_k w_jk (μ_kj + λ_kj + d_kj z_j),  V_jl = Σ_k w_jk w_lk S_k[j, l]
        for (k, profile) in sources.profiles.iter().enumerate().filter_map(|(k, profile)| Some((k, (*profile)?))) {
            let weight = |j: usize| if options.weighted_variance { self.weights[k * tracers + j] } else { shares[k] };
            for j in 0..tracers {
                let (shift, sd) = (discrimination.mean[k * tracers + j], discrimination.sd[k * tracers + j]);
                let error = sd * values.discrimination_error[level * tracers + j];
                self.mean[j] +=
                    self.weights[k * tracers + j] * (values.source_means[profile * tracers + j] + shift + error);
                for l in if correlated { 0..tracers } else { j..j + 1 } {
                    let extra = if independent && j == l { sd * sd } else { 0.0 };
                    let spread = values.source_covariances[(profile * tracers + j) * tracers + l] + extra;
                    self.covariance[j * tracers + l] += weight(j) * weight(l) * spread;
                }
            }
        }
    }

    /// The squared Mahalanobis distance of one individual's values, over those that are not NaN.
    pub fn distance(&mut self, values: &[f64]) -> f64 {
        self.factorise(|j| !values[j].is_nan());
        let size = self.observed.len();
        for (a, &j) in self.observed.iter().enumerate() {
            let explained: f64 = (0..a).map(|b| self.factor[a * size + b] * self.work[b]).sum();
            self.work[a] = (values[j] - self.mean[j] - explained) / self.factor[a * size + a];
        }
        self.work[..size].iter().map(|value| value * value).sum()
    }

    /// The log density of `row` of the mixtures. For a summary row it is the density of the mean,
    /// times that of each SD.
    pub fn log_likelihood(&mut self, model: &Model, row: usize) -> f64 {
        let (study, count) = (&model.study, model.study.mixtures.count(row));
        let mut total = -0.5 * count * self.distance(study.mixture(row));
        let size = self.observed.len();
        for (a, &j) in self.observed.iter().enumerate() {
            total -= libm::log(self.factor[a * size + a] * (std::f64::consts::TAU / count).sqrt());
            let (df, squares) = study.spread_within(row, j);
            if df > 0.0 {
                let half = squares / (2.0 * self.covariance[j * self.mean.len() + j]);
                total +=
                    0.5 * df * libm::log(half) - half - libm::lgamma(0.5 * df) + 0.5 * libm::log(4.0 * df / squares);
            }
        }
        total
    }

    /// Draws the mean of `count` individuals, by tracer.
    pub fn draw(&mut self, count: f64, random: &mut Random, values: &mut [f64]) {
        self.factorise(|_| true);
        let size = self.mean.len();
        for (j, value) in values.iter_mut().enumerate() {
            self.work[j] = random.normal() / count.sqrt();
            *value = self.mean[j] + (0..=j).map(|l| self.factor[j * size + l] * self.work[l]).sum::<f64>();
        }
    }

    fn factorise(&mut self, observed: impl Fn(usize) -> bool) {
        let tracers = self.mean.len();
        self.observed.clear();
        self.observed.extend((0..tracers).filter(|&j| observed(j)));
        let size = self.observed.len();
        for (a, &j) in self.observed.iter().enumerate() {
            for (b, &l) in self.observed[..=a].iter().enumerate() {
                let explained: f64 = (0..b).map(|c| self.factor[a * size + c] * self.factor[b * size + c]).sum();
                let (left, pivot) = (self.covariance[j * tracers + l] - explained, self.factor[b * size + b]);
                self.factor[a * size + b] = if a == b {
                    left.max(0.0).sqrt()
                } else if pivot > 0.0 {
                    left / pivot
                } else {
                    0.0
                };
            }
        }
    }
}

//! Draws of a source given its own measurements, apart from any mixture.

use nalgebra::{DMatrix, DVector};

use super::profile::{Imputation, MeanError, RAW_MEAN_PRECISION, RawBlock, Source};
use super::{CURVE, MEAN, SD};
use crate::model::math::matrices::draw_normal;
use crate::model::{Scale, Values};
use crate::random::Random;

impl Source {
    /// Replaces the measured SDs and means of `profile`, which this is. The prior of a raw source is too wide to draw
    /// from, so unless it is cut its SDs stay as measured, without correlations, and its mean is drawn given them.
    pub(super) fn simulate(&self, profile: usize, scale: &Scale, values: &mut Values, random: &mut Random) {
        if self.first_stage.is_some() {
            let (mut drawn, tracers) = (Imputation::default(), scale.sd.len());
            self.impute(scale, Some(random), &mut drawn);
            for (at, mean) in drawn.curve.into_iter().enumerate() {
                let (row, j) = (self.rows.start + at / tracers, at % tracers);
                values.set(CURVE.at([row, j]), scale.centre[j] + mean * scale.sd[j]);
            }
            for (tracer, (sd, mean)) in drawn.moments.into_iter().enumerate() {
                values.set(SD.at([profile, tracer]), sd * scale.sd[tracer]);
                values.set(MEAN.at([profile, tracer]), scale.centre[tracer] + mean * scale.sd[tracer]);
            }
            return;
        }
        for (tracer, marginal) in self.marginals.iter().enumerate().filter(|(_, marginal)| marginal.df > 0.0) {
            let ratio = ((marginal.count - 1.0) / random.chi_squared(marginal.df)).sqrt();
            values.set(SD.at([profile, tracer]), marginal.sd * ratio * scale.sd[tracer]);
        }
        self.draw_mean(profile, scale, values, random);
    }

    /// Draws the mean of `profile` given its covariance and its own samples. Returns that draw's covariance.
    pub(in crate::model) fn draw_mean(
        &self,
        profile: usize,
        scale: &Scale,
        values: &mut Values,
        random: &mut Random,
    ) -> DMatrix<f64> {
        let tracers = scale.sd.len();
        let spread = &values.sources.covariances[profile * tracers * tracers..];
        let spread = |j: usize, l: usize| spread[j * tracers + l] / (scale.sd[j] * scale.sd[l]);
        let mut means: Vec<f64> = self.marginals.iter().map(|marginal| marginal.mean).collect();
        let mut covariance = DMatrix::zeros(tracers, tracers);
        for (j, marginal) in self.marginals.iter().enumerate() {
            covariance[(j, j)] = match marginal.mean_error {
                MeanError::None | MeanError::Raw | MeanError::Cut => continue,
                MeanError::Fixed => marginal.standard_error().powi(2),
                MeanError::Scaled => spread(j, j) / marginal.count,
            };
            means[j] += covariance[(j, j)].sqrt() * random.normal();
        }
        if let Some((block, (mean, uncertainty))) = self.raw.as_ref().and_then(|b| Some((b, raw_mean(b, spread)?))) {
            let drawn = mean + draw_normal(uncertainty.clone(), random);
            for (a, &j) in block.tracers.iter().enumerate() {
                means[j] = drawn[a];
                block.tracers.iter().enumerate().for_each(|(b, &l)| covariance[(j, l)] = uncertainty[(a, b)]);
            }
        }
        (0..tracers).for_each(|j| values.set(MEAN.at([profile, j]), scale.centre[j] + scale.sd[j] * means[j]));
        DMatrix::from_fn(tracers, tracers, |j, l| covariance[(j, l)] * scale.sd[j] * scale.sd[l])
    }
}

/// The mean and covariance of a raw source's mean, given its samples and its covariance `spread`.
fn raw_mean(block: &RawBlock, spread: impl Fn(usize, usize) -> f64) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let size = block.tracers.len();
    let mut precision = DMatrix::identity(size, size) * RAW_MEAN_PRECISION;
    let mut weighted_sum = DVector::zeros(size);
    for sample in &block.samples {
        let seen = &sample.observed;
        let part =
            DMatrix::from_fn(seen.len(), seen.len(), |a, b| spread(block.tracers[seen[a]], block.tracers[seen[b]]));
        let inverse = part.cholesky()?.inverse() * sample.count;
        for (a, &j) in seen.iter().enumerate() {
            for (b, &l) in seen.iter().enumerate() {
                precision[(j, l)] += inverse[(a, b)];
                weighted_sum[j] += inverse[(a, b)] * sample.mean[b];
            }
        }
    }
    let covariance = precision.cholesky()?.inverse();
    Some((&covariance * weighted_sum, covariance))
}

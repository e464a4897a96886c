//! A raw source: the likelihood of its own samples, given its mean and covariance or with the mean
//! integrated out.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::profile::{RAW_MEAN_PRECISION, RawBlock};
use super::tables::Places;
use crate::lanes::{Lanes, add_scaled, dot, splat, zeros};
use crate::model::Model;
use crate::model::math::covariance::{Covariance, CovariancePrior};
use crate::model::math::gaussian::{Gaussian, add_sandwich};
use crate::model::pass::Need;
use crate::model::slots::Slots;

/// Two tracers of the source.
#[derive(Clone)]
struct Pair {
    /// In its own matrices, below the diagonal and above it.
    below: usize,
    above: usize,
    /// Among the covariance entries of all tracers.
    entry: usize,
}

/// Vectors and matrices run over the block's tracers.
#[derive(Clone)]
pub struct Raw<'m, S: Simd> {
    profile: usize,
    block: &'m RawBlock,
    /// The lower triangle of its matrices.
    pairs: Vec<Pair>,
    /// Whether the mean is integrated out.
    integrated: bool,
    pub covariance: Covariance<S>,
    /// The mean; when it is integrated out, its expectation given the source's samples.
    mean: Vec<Lanes<S>>,
    /// The derivative by the mean.
    by_mean: Vec<Lanes<S>>,
    /// When the mean is integrated out, `matrix` becomes its covariance.
    uncertainty: Gaussian<S>,
    /// The whole derivative by that covariance.
    by_uncertainty: Vec<Lanes<S>>,
    /// One for each of the block's samples.
    samples: Vec<Gaussian<S>>,
    inner: Vec<Lanes<S>>,
    scratch: Vec<Lanes<S>>,
    /// Whether the last evaluation was by [`Self::integrate_flat`].
    flat: bool,
}

impl<'m, S: Simd> Raw<'m, S> {
    pub fn new(
        simd: S,
        model: &Model,
        (profile, block): (usize, &'m RawBlock),
        slots: &Slots,
        offsets: (usize, usize),
    ) -> Self {
        let (size, shape) = (block.tracers.len(), model.spec.correlation_shape);
        let pair = |(a, b): (usize, usize)| Pair {
            below: a * size + b,
            above: b * size + a,
            entry: slots.entry(block.tracers[a], block.tracers[b]),
        };
        let rows = block.samples.iter().map(|sample| sample.rows).sum();
        Self {
            profile,
            block,
            pairs: (0..size).flat_map(|a| (0..=a).map(move |b| (a, b))).map(pair).collect(),
            integrated: model.integrates_means(),
            covariance: Covariance::new(simd, CovariancePrior::InverseGamma(shape), &block.reference, rows, offsets),
            mean: zeros(simd, size),
            by_mean: zeros(simd, size),
            uncertainty: Gaussian::new(simd, size),
            by_uncertainty: zeros(simd, size * size),
            samples: block.samples.iter().map(|sample| Gaussian::new(simd, sample.observed.len())).collect(),
            inner: zeros(simd, size * size),
            scratch: zeros(simd, size * size),
            flat: false,
        }
    }

    /// Writes its covariance among the sources' `values`. If the mean is integrated out it also writes the mean's
    /// distribution, and otherwise reads the mean. Returns the log density of the samples and the coordinates.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        places: Places,
        values: &mut [Lanes<S>],
        need: Need,
    ) -> Lanes<S> {
        for (mean, &j) in self.mean.iter_mut().zip(&self.block.tracers) {
            *mean = values[places.mean(self.profile, j)];
        }
        let log_density = self.forward_samples(simd, x, need);
        let spreads = &mut values[places.spread(self.profile, 0)..];
        self.pairs.iter().for_each(|pair| spreads[pair.entry] = self.covariance.matrix[pair.below]);
        if self.integrated {
            for (&mean, &j) in self.mean.iter().zip(&self.block.tracers) {
                values[places.mean(self.profile, j)] = mean;
            }
            let uncertainties = &mut values[places.uncertainty(self.profile, 0)..];
            self.pairs.iter().for_each(|pair| uncertainties[pair.entry] = self.uncertainty.matrix[pair.below]);
        }
        log_density
    }

    #[inline(always)]
    fn forward_samples(&mut self, simd: S, x: &[Lanes<S>], need: Need) -> Lanes<S> {
        let (size, with_value) = (self.mean.len(), need.has_value());
        self.flat = self.integrated && need != Need::Exact && self.samples.len() == 1;
        self.covariance.forward(simd, x);
        let mut sum = if with_value { self.covariance.log_prior(simd, x) } else { splat(simd, 0.0) };
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    gaussian.matrix[a * gaussian.size + b] = self.covariance.matrix[j * size + l];
                }
            }
            sum += gaussian.determinant_term(simd, sample.rows - f64::from(self.flat), with_value);
            sum += gaussian.scatter_term(simd, 1.0, &sample.scatter_root);
        }
        if self.flat {
            self.integrate_flat(simd);
            return sum;
        }
        if self.integrated {
            sum += self.integrate_mean(simd, with_value);
        }
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                gaussian.residual[a] = sample.mean[a] - self.mean[j];
            }
            sum += gaussian.residual_term(simd, splat(simd, sample.count));
        }
        sum - dot(&self.mean, &self.mean) * (0.5 * RAW_MEAN_PRECISION)
    }

    /// Without blanks, and if the mean's very wide prior were flat, it would be normal with covariance
    /// `S / n` around the samples' mean. That is near enough for an estimate, and saves most of the work.
    #[inline(always)]
    fn integrate_flat(&mut self, simd: S) {
        let sample = &self.block.samples[0];
        for (mean, &measured) in self.mean.iter_mut().zip(&sample.mean) {
            *mean = splat(simd, measured);
        }
        for (uncertainty, &entry) in self.uncertainty.matrix.iter_mut().zip(&self.covariance.matrix) {
            *uncertainty = entry * sample.count.recip();
        }
    }

    /// The mean's precision is its prior's plus the samples'. Returns minus half its log determinant.
    #[inline(always)]
    fn integrate_mean(&mut self, simd: S, with_value: bool) -> Lanes<S> {
        let (size, total) = (self.mean.len(), &mut self.uncertainty);
        total.matrix.fill(splat(simd, 0.0));
        total.residual.fill(splat(simd, 0.0));
        for j in 0..size {
            total.matrix[j * size + j] += RAW_MEAN_PRECISION;
        }
        for (sample, gaussian) in self.block.samples.iter().zip(&self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                let row = &gaussian.matrix[a * gaussian.size..][..gaussian.size];
                total.residual[j] += dot(row, &sample.mean) * sample.count;
                for (&entry, &l) in row.iter().zip(&sample.observed) {
                    total.matrix[j * size + l] += entry * sample.count;
                }
            }
        }
        let value = total.determinant_term(simd, 1.0, with_value);
        for j in 0..size {
            self.mean[j] = dot(&total.residual, &total.matrix[j * size..]);
        }
        value
    }

    /// Given the mixtures' `adjoints` of the sources' values, writes the derivatives by the covariance's coordinates,
    /// and adds the samples' to the adjoint of the mean.
    #[simd]
    pub fn backward(&mut self, simd: S, places: Places, adjoints: &mut [Lanes<S>], gradient: &mut [Lanes<S>]) {
        let by_spread = &adjoints[places.spread(self.profile, 0)..];
        let by_uncertainty = &adjoints[places.uncertainty(self.profile, 0)..];
        for &Pair { below, above, entry } in &self.pairs {
            // An entry off the diagonal stands for two of the matrix.
            let part = if below == above { 1.0 } else { 0.5 };
            self.covariance.adjoint[below] = by_spread[entry] * part;
            if self.integrated {
                let adjoint = by_uncertainty[entry] * part;
                (self.by_uncertainty[below], self.by_uncertainty[above]) = (adjoint, adjoint);
            }
        }
        for (by_mean, &j) in self.by_mean.iter_mut().zip(&self.block.tracers) {
            *by_mean = adjoints[places.mean(self.profile, j)];
        }
        self.backward_samples(simd, gradient);
        for (&by_mean, &j) in self.by_mean.iter().zip(&self.block.tracers) {
            adjoints[places.mean(self.profile, j)] = by_mean;
        }
    }

    #[inline(always)]
    fn backward_samples(&mut self, simd: S, gradient: &mut [Lanes<S>]) {
        let size = self.mean.len();
        if self.flat {
            let each = splat(simd, self.block.samples[0].count.recip());
            add_scaled(&mut self.covariance.adjoint, each, &self.by_uncertainty);
        } else if self.integrated {
            self.average_over_mean(simd);
        }
        for (sample, gaussian) in self.block.samples.iter().zip(&self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                self.by_mean[j] += gaussian.by_mean[a];
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    self.covariance.adjoint[j * size + l] += gaussian.adjoint[a * gaussian.size + b];
                }
            }
        }
        for j in 0..size {
            self.by_mean[j] -= self.mean[j] * RAW_MEAN_PRECISION;
        }
        self.covariance.backward(simd, gradient);
    }

    /// The derivative of an integral is the posterior mean of the integrand's. Given the mixtures too,
    /// the mean moves by `δ = Ω g`, with second moment `Ω + 2 Ω G Ω`.
    #[inline(always)]
    fn average_over_mean(&mut self, simd: S) {
        let size = self.mean.len();
        let Gaussian { matrix: uncertainty, adjoint: moment, residual: shift, .. } = &mut self.uncertainty;
        for j in 0..size {
            shift[j] = dot(&self.by_mean, &uncertainty[j * size..]);
        }
        moment.copy_from_slice(uncertainty);
        add_sandwich(simd, (moment, size), 2.0, (uncertainty, &self.by_uncertainty), &mut self.scratch);
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            let (seen, residual) = (gaussian.size, &gaussian.residual);
            for (a, &j) in sample.observed.iter().enumerate() {
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    let entry = moment[j * size + l] - residual[a] * shift[l] - shift[j] * residual[b];
                    (self.inner[a * seen + b], self.inner[b * seen + a]) = (entry, entry);
                }
            }
            let factors = (&gaussian.matrix[..], &self.inner[..]);
            add_sandwich(simd, (&mut gaussian.adjoint, seen), 0.5 * sample.count, factors, &mut self.scratch);
        }
    }
}

//! A raw source: the likelihood of its own samples, given its mean and covariance or with the mean
//! integrated out.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Need;
use super::covariance::{Covariance, CovariancePrior};
use super::gaussian::{Gaussian, add_sandwich};
use crate::lanes::{Lanes, add_scaled, dot, splat, zeros};
use crate::model::sources::{RAW_MEAN_PRECISION, RawBlock};

/// Vectors and matrices run over the block's tracers.
pub struct Raw<'m, S: Simd> {
    pub block: &'m RawBlock,
    pub covariance: Covariance<S>,
    /// The mean; when it is integrated out, its expectation given the source's samples.
    pub mean: Vec<Lanes<S>>,
    /// The derivative by the mean.
    pub mean_slope: Vec<Lanes<S>>,
    /// When the mean is integrated out, `matrix` becomes its covariance.
    pub uncertainty: Gaussian<S>,
    /// The whole derivative by that covariance.
    pub uncertainty_slope: Vec<Lanes<S>>,
    /// One for each of the block's samples.
    samples: Vec<Gaussian<S>>,
    inner: Vec<Lanes<S>>,
    room: Vec<Lanes<S>>,
    /// Whether the last evaluation was by [`Self::integrate_flat`].
    flat: bool,
}

impl<'m, S: Simd> Raw<'m, S> {
    pub fn new(simd: S, block: &'m RawBlock, shape: f64, offsets: (usize, usize)) -> Self {
        let size = block.tracers.len();
        let rows = block.samples.iter().map(|sample| sample.rows).sum();
        Self {
            block,
            covariance: Covariance::new(simd, CovariancePrior::InverseGamma(shape), &block.reference, rows, offsets),
            mean: zeros(simd, size),
            mean_slope: zeros(simd, size),
            uncertainty: Gaussian::new(simd, size),
            uncertainty_slope: zeros(simd, size * size),
            samples: block.samples.iter().map(|sample| Gaussian::new(simd, sample.observed.len())).collect(),
            inner: zeros(simd, size * size),
            room: zeros(simd, size * size),
            flat: false,
        }
    }

    /// Computes the covariance, and the mean's distribution if it is `integrated`; otherwise the
    /// caller has set the mean. Returns the log density of the samples and the coordinates, if that is needed.
    #[simd]
    pub fn forward(&mut self, simd: S, x: &[Lanes<S>], integrated: bool, need: Need) -> Lanes<S> {
        let (size, valued) = (self.mean.len(), need != Need::Slope);
        self.flat = integrated && need != Need::Exact && self.samples.len() == 1;
        self.covariance.forward(simd, x);
        let mut sum = if valued { self.covariance.log_prior(simd, x) } else { splat(simd, 0.0) };
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    gaussian.matrix[a * gaussian.size + b] = self.covariance.matrix[j * size + l];
                }
            }
            sum += gaussian.score(simd, sample.rows - f64::from(self.flat), valued);
            sum += gaussian.scatter(simd, 1.0, &sample.scatter_root);
        }
        if self.flat {
            self.integrate_flat(simd);
            return sum;
        }
        if integrated {
            sum += self.integrate_mean(simd, valued);
        }
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                gaussian.residual[a] = sample.mean[a] - self.mean[j];
            }
            sum += gaussian.surprise(simd, sample.count);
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
    fn integrate_mean(&mut self, simd: S, valued: bool) -> Lanes<S> {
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
        let value = total.score(simd, 1.0, valued);
        for j in 0..size {
            self.mean[j] = dot(&total.residual, &total.matrix[j * size..]);
        }
        value
    }

    /// Given the mixtures' derivatives by the covariance, the mean and its uncertainty, adds the
    /// samples' and writes those by the covariance's coordinates.
    #[simd]
    pub fn backward(&mut self, simd: S, integrated: bool, gradient: &mut [Lanes<S>]) {
        let size = self.mean.len();
        if self.flat {
            let each = splat(simd, self.block.samples[0].count.recip());
            add_scaled(&mut self.covariance.slope, each, &self.uncertainty_slope);
        } else if integrated {
            self.average_over_mean(simd);
        }
        for (sample, gaussian) in self.block.samples.iter().zip(&self.samples) {
            for (a, &j) in sample.observed.iter().enumerate() {
                self.mean_slope[j] += gaussian.pull[a];
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    self.covariance.slope[j * size + l] += gaussian.slope[a * gaussian.size + b];
                }
            }
        }
        for j in 0..size {
            self.mean_slope[j] -= self.mean[j] * RAW_MEAN_PRECISION;
        }
        self.covariance.backward(simd, gradient);
    }

    /// The slope of an integral is the posterior mean of the integrand's. Given the mixtures too,
    /// the mean moves by `δ = Ω g`, with second moment `Ω + 2 Ω G Ω`.
    #[inline(always)]
    fn average_over_mean(&mut self, simd: S) {
        let size = self.mean.len();
        let Gaussian { matrix: uncertainty, slope: moment, residual: shift, .. } = &mut self.uncertainty;
        for j in 0..size {
            shift[j] = dot(&self.mean_slope, &uncertainty[j * size..]);
        }
        moment.copy_from_slice(uncertainty);
        add_sandwich(simd, (moment, size), 2.0, (uncertainty, &self.uncertainty_slope), &mut self.room);
        for (sample, gaussian) in self.block.samples.iter().zip(&mut self.samples) {
            let (seen, residual) = (gaussian.size, &gaussian.residual);
            for (a, &j) in sample.observed.iter().enumerate() {
                for (b, &l) in sample.observed[..=a].iter().enumerate() {
                    let entry = moment[j * size + l] - residual[a] * shift[l] - shift[j] * residual[b];
                    (self.inner[a * seen + b], self.inner[b * seen + a]) = (entry, entry);
                }
            }
            let factors = (&gaussian.matrix[..], &self.inner[..]);
            add_sandwich(simd, (&mut gaussian.slope, seen), 0.5 * sample.count, factors, &mut self.room);
        }
    }
}

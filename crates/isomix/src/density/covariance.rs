//! A free covariance matrix, from its coordinates, with its prior.
//!
//! `S = L Lᵀ` with `L = B diag(eᵃ) U`: `B` is the factor of a rough estimate and `U` is unit lower
//! triangular. Whether the samples or the prior dominate, `a` and `U` are then nearly independent
//! and of equal spread, as in Bartlett's decomposition of a Wishart matrix.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use crate::lanes::{Lanes, add_scaled, dot, exp, ln, splat, zeros};
use crate::model::sources::RAW_SD_PRIOR;

/// The prior of a covariance matrix.
#[derive(Debug, Clone, Copy)]
pub enum CovariancePrior {
    /// Inverse-gamma SDs, and an LKJ correlation of this shape.
    InverseGamma(f64),
    /// Half-t(3, 0, 1) SDs and an LKJ(2) correlation.
    HalfT,
    /// None here; the caller adds it.
    Flat,
}

/// Matrices are `size` by `size`, row after row.
pub struct Covariance<S: Simd> {
    size: usize,
    prior: CovariancePrior,
    reference: Vec<f64>,
    /// The change in `a` or `U` for a unit step of a coordinate.
    unit: f64,
    /// The offsets of the coordinates of `a` and of `U`.
    offsets: (usize, usize),
    /// `diag(eᵃ) U`.
    relative: Vec<Lanes<S>>,
    factor: Vec<Lanes<S>>,
    /// The whole matrix.
    pub matrix: Vec<Lanes<S>>,
    /// The lower triangle of the derivative by the matrix, which the caller fills.
    pub slope: Vec<Lanes<S>>,
    by_factor: Vec<Lanes<S>>,
    row: Vec<Lanes<S>>,
}

impl<S: Simd> Covariance<S> {
    /// A matrix near `reference referenceᵀ`, estimated from about `rows` rows.
    pub fn new(simd: S, prior: CovariancePrior, reference: &DMatrix<f64>, rows: f64, offsets: (usize, usize)) -> Self {
        let size = reference.nrows();
        let square = zeros(simd, size * size);
        Self {
            size,
            prior,
            reference: reference.transpose().as_slice().to_vec(),
            unit: (rows + size as f64).sqrt().recip(),
            offsets,
            relative: square.clone(),
            factor: square.clone(),
            matrix: square.clone(),
            slope: square.clone(),
            by_factor: square,
            row: zeros(simd, size),
        }
    }

    /// The LKJ shape.
    fn shape(&self) -> f64 {
        match self.prior {
            CovariancePrior::InverseGamma(shape) => shape,
            CovariancePrior::HalfT => 2.0,
            CovariancePrior::Flat => 1.0,
        }
    }

    /// The derivative by each `a` of the Jacobian and of the prior's power of the determinant.
    fn volume(&self) -> f64 {
        self.size as f64 + 1.0 + 2.0 * (self.shape() - 1.0)
    }

    /// The power of each SD in the prior of the matrix, apart from that SD's own prior.
    fn sd_power(&self) -> f64 {
        -(self.size as f64) - 2.0 * (self.shape() - 1.0)
    }

    /// Computes the matrix.
    #[simd]
    pub fn forward(&mut self, simd: S, x: &[Lanes<S>]) {
        let size = self.size;
        for a in 0..size {
            let scale = exp(x[self.offsets.0 + a] * self.unit);
            let below = &x[self.offsets.1 + a * a.saturating_sub(1) / 2..][..a];
            for (relative, &x) in self.relative[a * size..].iter_mut().zip(below) {
                *relative = x * (scale * self.unit);
            }
            self.relative[a * size + a] = scale;
            let row = &mut self.factor[a * size..][..=a];
            row.fill(splat(simd, 0.0));
            for c in 0..=a {
                add_scaled(&mut row[..=c], splat(simd, self.reference[a * size + c]), &self.relative[c * size..]);
            }
            for b in 0..=a {
                let entry = dot(&self.factor[b * size..][..=b], &self.factor[a * size..]);
                (self.matrix[a * size + b], self.matrix[b * size + a]) = (entry, entry);
            }
        }
    }

    /// The log prior of the coordinates, after [`Self::forward`].
    #[simd]
    pub fn log_prior(&self, simd: S, x: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for a in 0..self.size {
            let variance = self.matrix[a * self.size + a];
            sum += x[self.offsets.0 + a] * (self.unit * self.volume());
            match self.prior {
                CovariancePrior::InverseGamma(_) => {
                    sum +=
                        ln(variance) * (0.5 * (self.sd_power() - 1.0 - RAW_SD_PRIOR)) - RAW_SD_PRIOR / variance.sqrt();
                }
                CovariancePrior::HalfT => sum += ln(variance) * (0.5 * self.sd_power()) - 2.0 * ln(variance + 3.0),
                CovariancePrior::Flat => {}
            }
        }
        sum
    }

    /// Turns the slope into derivatives by the coordinates, and adds the prior's.
    #[simd]
    pub fn backward(&mut self, simd: S, gradient: &mut [Lanes<S>]) {
        let size = self.size;
        for a in 0..size {
            let variance = self.matrix[a * size + a];
            let (power, volume) = (0.5 * self.sd_power(), self.volume());
            self.slope[a * size + a] += match self.prior {
                CovariancePrior::InverseGamma(_) => {
                    (0.5 * RAW_SD_PRIOR / variance.sqrt() + (power - 0.5 - 0.5 * RAW_SD_PRIOR)) / variance
                }
                CovariancePrior::HalfT => power / variance - 2.0 / (variance + 3.0),
                CovariancePrior::Flat => splat(simd, 0.0),
            };
            gradient[self.offsets.0 + a] = splat(simd, volume * self.unit);
            // Half the derivative by L is the lower triangle of slope × L.
            let row = &mut self.by_factor[a * size..][..=a];
            row.fill(splat(simd, 0.0));
            for c in 0..size {
                add_scaled(&mut row[..=a.min(c)], self.slope[a.max(c) * size + a.min(c)], &self.factor[c * size..]);
            }
        }
        for a in 0..size {
            let row = &mut self.row[..=a];
            row.fill(splat(simd, 0.0));
            for c in a..size {
                add_scaled(
                    row,
                    splat(simd, 2.0 * self.unit * self.reference[c * size + a]),
                    &self.by_factor[c * size..],
                );
            }
            gradient[self.offsets.0 + a] += dot(row, &self.relative[a * size..]);
            let below = &mut gradient[self.offsets.1 + a * a.saturating_sub(1) / 2..][..a];
            for (gradient, &slope) in below.iter_mut().zip(&*row) {
                *gradient = slope * self.relative[a * size + a];
            }
        }
    }
}

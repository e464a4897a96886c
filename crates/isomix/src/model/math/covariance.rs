//! A free covariance matrix, from its coordinates, with its prior.
//!
//! `S = L Lᵀ` with `L = B diag(eᵃ) U`: `B` is the factor of a rough estimate and `U` is unit lower
//! triangular. Whether the samples or the prior dominate, `a` and `U` are then nearly independent
//! and of equal spread, as in Bartlett's decomposition of a Wishart matrix.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::matrices::pair_count;
use super::products::{Part, Rows, products, with_size};
use crate::lanes::{Lanes, exp, ln, splat, zeros};

/// The shape and the scale of the inverse-gamma prior on an SD.
pub const VAGUE_SD_PRIOR: f64 = 1e-3;

/// Beyond this many units from the rough estimate, the coordinates are no longer nearly independent.
const FAR: f64 = 4.0;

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
#[derive(Clone)]
pub struct Covariance<S: Simd> {
    size: usize,
    prior: CovariancePrior,
    /// `B` and `Bᵀ`.
    reference: [Vec<f64>; 2],
    /// The change in `a` or `U` for a unit step of a coordinate.
    unit: f64,
    /// The offsets of the coordinates of `a` and of `U`.
    offsets: (usize, usize),
    /// `(diag(eᵃ) U)ᵀ`.
    relative: Vec<Lanes<S>>,
    /// `L` and `Lᵀ`.
    factor: [Vec<Lanes<S>>; 2],
    /// The whole matrix.
    pub matrix: Vec<Lanes<S>>,
    /// The lower triangle of the derivative by the matrix, which the caller fills.
    pub adjoint: Vec<Lanes<S>>,
    /// Half the derivative by `Lᵀ`.
    by_factor: Vec<Lanes<S>>,
}

impl<S: Simd> Covariance<S> {
    /// A matrix near `reference referenceᵀ`, estimated from about `rows` rows.
    pub fn new(simd: S, prior: CovariancePrior, reference: &DMatrix<f64>, rows: f64, offsets: (usize, usize)) -> Self {
        let size = reference.nrows();
        let square = zeros(simd, size * size);
        Self {
            size,
            prior,
            reference: both_ways(reference),
            unit: (rows + size as f64).sqrt().recip(),
            offsets,
            relative: square.clone(),
            factor: [square.clone(), square.clone()],
            matrix: square.clone(),
            adjoint: square.clone(),
            by_factor: square,
        }
    }

    /// If the matrix at the first of `points` is far from the rough estimate, takes it in that one's place
    /// and rewrites all the points. Returns whether it was.
    pub fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
        let (size, unit, (scales, below)) = (self.size, self.unit, self.offsets);
        if (scales..scales + size).chain(below..below + pair_count(size)).all(|i| points[0][i].abs() < FAR) {
            return false;
        }
        let index = |a: usize, b: usize| below + pair_count(a) + b;
        let relative = |x: &[f64]| {
            DMatrix::from_fn(size, size, |a, b| {
                libm::exp(x[scales + a] * unit) * if b < a { x[index(a, b)] * unit } else { f64::from(a == b) }
            })
        };
        let centre = relative(&points[0]);
        for x in points {
            let moved = centre.solve_lower_triangular_unchecked(&relative(x));
            for a in 0..size {
                x[scales + a] = libm::log(moved[(a, a)]) / unit;
                (0..a).for_each(|b| x[index(a, b)] = moved[(a, b)] / (moved[(a, a)] * unit));
            }
        }
        self.reference = both_ways(&(DMatrix::from_row_slice(size, size, &self.reference[0]) * centre));
        true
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
        with_size!(size = self.size => {
            let (relative, matrix) = (&mut self.relative[..size * size], &mut self.matrix[..size * size]);
            for a in 0..size {
                let scale = exp(x[self.offsets.0 + a] * self.unit);
                for (b, &x) in x[self.offsets.1 + pair_count(a)..][..a].iter().enumerate() {
                    relative[b * size + a] = x * (scale * self.unit);
                }
                relative[a * size + a] = scale;
            }
            let [lower, upper] = self.factor.each_mut().map(|factor| &mut factor[..size * size]);
            let parts = (Rows::square(&self.reference[0], size, Part::Lower), Rows::square(relative, size, Part::Upper));
            products(simd, parts, true, #[inline(always)] |a, b, entry| {
                (lower[a * size + b], upper[b * size + a]) = (entry, entry);
            });
            let factor = Rows::square(lower, size, Part::Lower);
            products(simd, (factor, factor), true, #[inline(always)] |a, b, entry| {
                (matrix[a * size + b], matrix[b * size + a]) = (entry, entry);
            });
        });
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
                    sum += ln(variance) * (0.5 * (self.sd_power() - 1.0 - VAGUE_SD_PRIOR))
                        - VAGUE_SD_PRIOR / variance.sqrt();
                }
                CovariancePrior::HalfT => sum += ln(variance) * (0.5 * self.sd_power()) - 2.0 * ln(variance + 3.0),
                CovariancePrior::Flat => {}
            }
        }
        sum
    }

    /// Turns the adjoint into derivatives by the coordinates, and adds the prior's.
    #[simd]
    pub fn backward(&mut self, simd: S, gradient: &mut [Lanes<S>]) {
        let size = self.size;
        for a in 0..size {
            let variance = self.matrix[a * size + a];
            let (power, volume) = (0.5 * self.sd_power(), self.volume());
            self.adjoint[a * size + a] += match self.prior {
                CovariancePrior::InverseGamma(_) => {
                    (0.5 * VAGUE_SD_PRIOR / variance.sqrt() + (power - 0.5 - 0.5 * VAGUE_SD_PRIOR)) / variance
                }
                CovariancePrior::HalfT => power / variance - 2.0 / (variance + 3.0),
                CovariancePrior::Flat => splat(simd, 0.0),
            };
            gradient[self.offsets.0 + a] = splat(simd, volume * self.unit);
        }
        with_size!(size = size => {
            let (adjoint, by_factor) = (&mut self.adjoint[..size * size], &mut self.by_factor[..size * size]);
            for a in 0..size {
                for b in 0..a {
                    adjoint[b * size + a] = adjoint[a * size + b];
                }
            }
            let parts = (Rows::square(adjoint, size, Part::Whole), Rows::square(&self.factor[1], size, Part::Upper));
            products(simd, parts, true, #[inline(always)] |a, b, entry| by_factor[b * size + a] = entry);
            let (relative, unit, (scales, below)) = (&self.relative[..size * size], 2.0 * self.unit, self.offsets);
            let parts = (Rows::square(&self.reference[1], size, Part::Upper), Rows::square(by_factor, size, Part::Upper));
            products(simd, parts, true, #[inline(always)] |a, b, entry| {
                let adjoint = entry * unit;
                gradient[scales + a] = adjoint.mul_add(relative[b * size + a], gradient[scales + a]);
                if b < a {
                    gradient[below + pair_count(a) + b] = adjoint * relative[a * size + a];
                }
            });
        });
    }
}

/// A matrix and its transpose, row after row.
fn both_ways(matrix: &DMatrix<f64>) -> [Vec<f64>; 2] {
    [&matrix.transpose(), matrix].map(|matrix| matrix.as_slice().to_vec())
}

//! The multivariate normal density of pooled rows, with its derivatives.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::products::{Part, Rows, products, with_size};
use crate::lanes::{Lanes, add_scaled, dot, ln, splat, zeros};

/// Space for one density. Matrices are `size` by `size`, row after row. A derivative by a symmetric
/// matrix treats its entries as separate, and only its lower triangle is kept.
#[derive(Clone)]
pub struct Gaussian<S: Simd> {
    pub size: usize,
    /// Before [`Self::determinant_term`] the lower triangle of the covariance; after it, the whole precision.
    pub matrix: Vec<Lanes<S>>,
    /// The derivative by the covariance.
    pub adjoint: Vec<Lanes<S>>,
    /// The rows' mean less the distribution's, for [`Self::residual_term`].
    pub residual: Vec<Lanes<S>>,
    /// After [`Self::residual_term`], the derivative by the distribution's mean.
    pub by_mean: Vec<Lanes<S>>,
    /// The precision times the root of a scatter.
    solved: Vec<Lanes<S>>,
}

impl<S: Simd> Gaussian<S> {
    /// Space for up to `size` tracers.
    pub fn new(simd: S, size: usize) -> Self {
        let (square, vector) = (zeros(simd, size * size), zeros(simd, size));
        Self {
            size,
            matrix: square.clone(),
            adjoint: square.clone(),
            solved: square,
            residual: vector.clone(),
            by_mean: vector,
        }
    }

    /// `−rows/2 ln|Σ|`. Starts the adjoint anew. Unless `with_value` is set, the result is meaningless.
    #[simd]
    pub fn determinant_term(&mut self, simd: S, rows: f64, with_value: bool) -> Lanes<S> {
        with_size!(size = self.size => {
            let (matrix, adjoint) = (&mut self.matrix[..size * size], &mut self.adjoint[..size * size]);
            let log_determinant = invert(simd, size, matrix, &mut self.by_mean[..size], with_value);
            for a in 0..size {
                for b in 0..=a {
                    adjoint[a * size + b] = matrix[a * size + b] * (-0.5 * rows);
                }
            }
            log_determinant * (-0.5 * rows)
        })
    }

    /// `−sign/2 tr(Σ⁻¹ F Fᵀ)` for the columns `F` of `root`, after [`Self::determinant_term`]. Adds to the adjoint.
    #[simd]
    pub fn scatter_term(&mut self, simd: S, sign: f64, root: &[f64]) -> Lanes<S> {
        with_size!(size = self.size => {
            let (rank, mut sum) = (root.len() / size, splat(simd, 0.0));
            let (solved, adjoint) = (&mut self.solved[..size * size], &mut self.adjoint[..size * size]);
            let factors = (Rows::new(&self.matrix, size, size), Rows::new(root, rank, size));
            products(simd, factors, false, #[inline(always)] |a, column, entry| {
                solved[a * rank + column] = entry;
                sum = entry.mul_add(root[column * size + a], sum);
            });
            let solved = Rows::new(solved, size, rank);
            products(simd, (solved, solved), true, #[inline(always)] |a, b, entry| {
                adjoint[a * size + b] = entry.mul_add(0.5 * sign, adjoint[a * size + b]);
            });
            sum * (-0.5 * sign)
        })
    }

    /// `rᵀ Σ⁻¹ r` for the residual `r`, after [`Self::determinant_term`].
    #[inline(always)]
    pub fn distance(&self, simd: S) -> Lanes<S> {
        let (residual, mut sum) = (&self.residual[..self.size], splat(simd, 0.0));
        for (&entry, row) in residual.iter().zip(self.matrix.chunks_exact(self.size)) {
            sum = entry.mul_add(dot(residual, row), sum);
        }
        sum
    }

    /// `−count/2 rᵀ Σ⁻¹ r` for the residual `r`, after [`Self::determinant_term`]. Adds to the adjoint.
    #[simd]
    pub fn residual_term(&mut self, _simd: S, count: Lanes<S>) -> Lanes<S> {
        with_size!(size = self.size => {
            let (residual, by_mean) = (&self.residual[..size], &mut self.by_mean[..size]);
            for a in 0..size {
                let single = dot(&self.matrix[a * size..][..size], residual);
                by_mean[a] = single * count;
                add_scaled(&mut self.adjoint[a * size..][..=a], single * 0.5, by_mean);
            }
            dot(by_mean, residual) * -0.5
        })
    }
}

/// Sweeps every pivot of a positive definite matrix, given by its lower triangle, to leave its whole
/// inverse. If `with_value` is set, returns its log determinant, which is NaN for any other matrix.
#[inline(always)]
pub fn invert<S: Simd>(
    simd: S,
    size: usize,
    matrix: &mut [Lanes<S>],
    column: &mut [Lanes<S>],
    with_value: bool,
) -> Lanes<S> {
    let mut log_determinant = splat(simd, 0.0);
    for pivot in 0..size {
        for a in 0..size {
            column[a] = matrix[a.max(pivot) * size + a.min(pivot)];
        }
        if with_value {
            log_determinant += ln(column[pivot]);
        }
        let inverse = 1.0 / column[pivot];
        for a in 0..size {
            add_scaled(&mut matrix[a * size..][..=a], -column[a] * inverse, column);
        }
        for a in 0..size {
            matrix[a.max(pivot) * size + a.min(pivot)] = column[a] * inverse;
        }
        matrix[pivot * size + pivot] = -inverse;
    }
    for a in 0..size {
        for b in 0..=a {
            let entry = -matrix[a * size + b];
            (matrix[a * size + b], matrix[b * size + a]) = (entry, entry);
        }
    }
    log_determinant
}

/// Adds `factor × outer inner outer` to the lower triangle of `sum`. Both are whole symmetric matrices.
#[simd]
pub fn add_sandwich<S: Simd>(
    simd: S,
    (sum, size): (&mut [Lanes<S>], usize),
    factor: f64,
    (outer, inner): (&[Lanes<S>], &[Lanes<S>]),
    scratch: &mut [Lanes<S>],
) {
    with_size!(size = size => {
        let [outer, inner] = [outer, inner].map(|matrix| Rows::square(matrix, size, Part::Whole));
        products(simd, (outer, inner), false, #[inline(always)] |a, b, entry| scratch[a * size + b] = entry);
        products(simd, (Rows::new(scratch, size, size), outer), true, #[inline(always)] |a, b, entry| {
            sum[a * size + b] = entry.mul_add(factor, sum[a * size + b]);
        });
    });
}

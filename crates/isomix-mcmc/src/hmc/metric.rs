//! The metric, from an estimate of the posterior covariance: dense for the first coordinates, and diagonal for the rest.

use fearless_simd::prelude::*;
use nalgebra::{DMatrix, DVector};

use crate::lanes::{Lanes, splat};

/// Enough independent sums to keep the processor's multipliers busy.
const ROWS: usize = 8;

/// A square matrix laid out so that [`ROWS`] rows are multiplied at a time.
#[derive(Debug, Clone)]
pub struct Packed {
    size: usize,
    blocks: Vec<[f64; ROWS]>,
}

impl Packed {
    pub fn new(matrix: &DMatrix<f64>) -> Self {
        let size = matrix.nrows();
        let block = |first: usize, column: usize| {
            std::array::from_fn(|i| matrix.get((first + i, column)).map_or(0.0, |&entry| entry))
        };
        Self {
            size,
            blocks: (0..size)
                .step_by(ROWS)
                .flat_map(|first| (0..size).map(move |column| block(first, column)))
                .collect(),
        }
    }

    /// Writes the matrix times the first entries of `vector` to the first entries of `product`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, vector: &[Lanes<S>], product: &mut [Lanes<S>]) {
        let (vector, product) = (&vector[..self.size], &mut product[..self.size]);
        for first in (0..self.size).step_by(ROWS) {
            let mut sums = [splat(simd, 0.0); ROWS];
            for (entries, &value) in self.blocks[first / ROWS * self.size..].iter().zip(vector) {
                for i in 0..ROWS {
                    sums[i] = value.mul_add(entries[i], sums[i]);
                }
            }
            for (i, &sum) in sums.iter().enumerate() {
                if let Some(product) = product.get_mut(first + i) {
                    *product = sum;
                }
            }
        }
    }
}

/// A covariance as `root rootᵀ`.
#[derive(Debug, Clone)]
pub struct Covariance {
    pub root: DMatrix<f64>,
    pub inverse_root: DMatrix<f64>,
    /// The SDs of the remaining coordinates.
    pub sds: Vec<f64>,
}

impl Covariance {
    /// `√(gᵀ Σ g)` for a gradient `g`: its length in log density for each SD.
    pub fn norm(&self, gradient: impl Fn(usize) -> f64) -> f64 {
        let dense = self.root.tr_mul(&DVector::from_fn(self.root.nrows(), |i, _| gradient(i)));
        let rest = (self.root.nrows()..).zip(&self.sds).map(|(i, sd)| (sd * gradient(i)).powi(2));
        (dense.norm_squared() + rest.sum::<f64>()).sqrt()
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix; those of the identity if it is not finite.
pub fn eigen(matrix: DMatrix<f64>) -> (DVector<f64>, DMatrix<f64>) {
    let size = matrix.nrows();
    let finite = matrix.iter().all(|entry| entry.is_finite());
    match finite.then(|| matrix.try_symmetric_eigen(1e-14, 100 * size)).flatten() {
        Some(eigen) => (eigen.eigenvalues, eigen.eigenvectors),
        None => (DVector::repeat(size, 1.0), DMatrix::identity(size, size)),
    }
}

/// `matrix diag(factors)`.
pub fn scale_columns(mut matrix: DMatrix<f64>, factors: &DVector<f64>) -> DMatrix<f64> {
    matrix.column_iter_mut().zip(factors).for_each(|(mut column, &factor)| column *= factor);
    matrix
}

/// A [`Covariance`] ready for Hamiltonian dynamics.
#[derive(Debug, Clone)]
pub struct Metric {
    pub covariance: Covariance,
    /// The dense part of the covariance, which is the inverse metric.
    pub dense: DMatrix<f64>,
    /// Turns momentum into velocity.
    pub velocity: Packed,
    /// Turns standard normal numbers into momentum.
    pub momentum: Packed,
}

impl Metric {
    pub fn new(covariance: Covariance) -> Self {
        let dense = &covariance.root * covariance.root.transpose();
        Self {
            velocity: Packed::new(&dense),
            momentum: Packed::new(&covariance.inverse_root.transpose()),
            dense,
            covariance,
        }
    }

    /// Writes the whole covariance times `vector`.
    #[inline(always)]
    pub fn covariance_times<S: Simd>(&self, simd: S, vector: &[Lanes<S>], product: &mut [Lanes<S>]) {
        self.velocity.multiply(simd, vector, product);
        for (i, sd) in (self.dense.nrows()..).zip(&self.covariance.sds) {
            product[i] = vector[i] * (sd * sd);
        }
    }
}

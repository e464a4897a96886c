//! The likelihood with the moderated covariance integrated out.
//!
//! With `Σ ~ InverseWishart(ν, Ψ)` and N complete rows, the density of the mixtures is proportional to
//! `|R|^(−(ν + N) / 2)`, where `R = Ψ + Σ_i r_i r_iᵀ` and `r_i` is a row's residual over its group's factors.
//! Given everything else, `Σ ~ InverseWishart(ν + N, R)`.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::residuals::Residuals;
use crate::lanes::{Lanes, dot, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::Cells;
use crate::model::math::gaussian::Gaussian;
use crate::random::Random;

/// While Σ is held, its prior counts this many times as much as everything else.
const HELD_WEIGHT: f64 = 100.0;

/// The part of `R` that no parameter changes, and space for the whole.
#[derive(Clone)]
pub struct Scatter<S: Simd> {
    /// Ψ plus the scatter within cells, and `ν + N`.
    constant: DMatrix<f64>,
    df: f64,
    /// The Σ that the prior expects.
    centre: DMatrix<f64>,
    /// Whether Σ is held near `centre`.
    pub held: bool,
    /// Before [`Self::log_likelihood`], the lower triangle of `R`; after it, the posterior mean of `Σ⁻¹`.
    pub total: Gaussian<S>,
    scratch: [Vec<Lanes<S>>; 2],
}

impl<S: Simd> Scatter<S> {
    pub fn new(simd: S, model: &Model, cells: &Cells) -> Option<Self> {
        let (mut df, root) =
            model.noise.prior.inverse_wishart(model.tracers()).filter(|_| model.integrates_covariance())?;
        let (tracers, mut constant, centre) =
            (model.tracers(), &root * root.transpose(), model.noise.rough_factor(model));
        for (cell, sample) in
            cells.cells.iter().zip(&cells.samples).filter(|(_, sample)| sample.observed.len() == tracers)
        {
            let factors = model.noise.replicates.factors(cell.row);
            // On the logarithmic scale a cell's scatter depends on its mean.
            for (sign, column) in sample.signed_columns().filter(|_| model.logarithms.links.is_empty()) {
                constant +=
                    DMatrix::from_fn(tracers, tracers, |j, l| sign * column[j] * column[l] / (factors[j] * factors[l]));
            }
            df += sample.rows;
        }
        let (centre, square) = (&centre * centre.transpose(), zeros(simd, tracers * tracers));
        Some(Self {
            constant,
            df,
            centre,
            held: false,
            total: Gaussian::new(simd, tracers),
            scratch: [square.clone(), square],
        })
    }

    fn extra_weight(&self) -> f64 {
        if self.held { HELD_WEIGHT * self.df } else { 0.0 }
    }

    /// Sets `R` from the runs' parts.
    #[inline(always)]
    pub fn gather<'a>(&mut self, simd: S, parts: impl Iterator<Item = &'a Residuals<S>>)
    where
        S: 'a,
    {
        let extra = self.extra_weight();
        for ((entry, constant), centre) in self.total.matrix.iter_mut().zip(&self.constant).zip(&self.centre) {
            *entry = splat(simd, constant + extra * centre);
        }
        for part in parts {
            self.total.matrix.iter_mut().zip(&part.sum).for_each(|(entry, &sum)| *entry += sum);
        }
    }

    /// The log likelihood, if `with_value` is set.
    #[inline(always)]
    pub fn log_likelihood(&mut self, simd: S, with_value: bool) -> Lanes<S> {
        let df = self.df + self.extra_weight();
        let value = self.total.determinant_term(simd, df, with_value);
        self.total.matrix.iter_mut().for_each(|entry| *entry *= df);
        value
    }

    /// An entry of the lower triangle of about the posterior's Σ, after [`Self::gather`].
    pub fn typical(&self, j: usize, l: usize) -> Lanes<S> {
        self.total.matrix[j * self.total.size + l] / (self.df + self.extra_weight() + 1.0 - self.total.size as f64)
    }

    /// Draws Σ after [`Self::gather`], and returns its lower triangle. By Bartlett's decomposition `Σ = B Bᵀ`
    /// with `B = C A⁻¹`, where `C Cᵀ = R` and `Aᵀ A` is a standard Wishart matrix, both factors lower triangular.
    #[simd]
    pub fn draw(&mut self, simd: S, random: &mut Random) -> &[Lanes<S>] {
        let (size, matrix, [factor, bartlett]) = (self.total.size, &mut self.total.matrix, &mut self.scratch);
        for j in 0..size {
            for l in 0..=j {
                let mut left = matrix[j * size + l];
                (0..l).for_each(|c| left -= factor[j * size + c] * factor[l * size + c]);
                factor[j * size + l] = if j == l { left.sqrt() } else { left / factor[l * size + l] };
                let df = self.df - (size - 1 - j) as f64;
                bartlett[j * size + l]
                    .fill_with(|| if j == l { random.chi_squared(df).sqrt() } else { random.normal() });
            }
        }
        for j in 0..size {
            for l in (0..=j).rev() {
                let mut known = splat(simd, 0.0);
                (l + 1..=j).for_each(|c| known += factor[j * size + c] * bartlett[c * size + l]);
                factor[j * size + l] = (factor[j * size + l] - known) / bartlett[l * size + l];
            }
            for l in 0..=j {
                matrix[j * size + l] = dot(&factor[l * size..][..=l], &factor[j * size..]);
            }
        }
        matrix
    }
}

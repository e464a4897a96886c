//! Rough shapes of the posterior that can be read off the data without sampling.

use crate::base::sorting::SortShort;
use nalgebra::{DMatrix, DVector};

use super::mixing::reference::{Diet, leverage};
use super::{Model, Moments, Values};

impl Model {
    /// The measured sources with their process variance, even if the model's error has none.
    pub(crate) fn process_values(&self, p0: Vec<f64>) -> Values {
        let mut values = self.measured_values(p0);
        values.noise.xi.fill(1.0);
        self.sources.correlate(&mut values);
        values
    }

    /// How each source moves the mixtures' tracers away from their mean at the given diet, in SDs of
    /// one mixture: a row for each tracer. A change of the shares that this maps to zero is free.
    pub(crate) fn leverage(&self, shares: &[f64]) -> DMatrix<f64> {
        self.leverages(shares).0
    }

    /// That, and likewise by tracer how a distance of 1 along any extent moves them.
    pub(crate) fn leverages(&self, shares: &[f64]) -> (DMatrix<f64>, DVector<f64>) {
        let values = self.process_values(shares.to_vec());
        let mut moments = Moments::new(self);
        let (tracers, stratum, diet) = (self.tracers(), &self.cells.strata[0], self.row_shares(&values, 0));
        moments.set_at(self, &values, 0, &diet, 0.0);
        // Sources without spread leave it to an estimated residual.
        let sd = |j: usize| match moments.covariance[j * tracers + j] {
            variance if variance > 0.0 => variance.sqrt() / self.scale.sd[j],
            _ => 0.2,
        };
        let sources = DMatrix::from_fn(tracers, shares.len(), |j, k| {
            let Some(profile) = stratum.profiles[k] else { return 0.0 };
            let (at, q) = (j * shares.len() + k, &self.weights.measured(stratum)[j * shares.len()..]);
            let position = self.sources.measured_mean(&self.scale, (profile, stratum.position), j)
                + self.discrimination.of(stratum).mean[at];
            leverage((position, q[k]), (self.scale.standardise(j, moments.mean[j]), Diet::new(shares, |k| q[k]).total))
                / sd(j)
        });
        let direction = |j: usize| Diet::new(&diet, |_| 1.0).mean(|k| self.direction(stratum, k, j).0) / sd(j);
        (sources, DVector::from_fn(tracers, |j, _| direction(j)))
    }

    /// The [`directions`] of the log shares at a diet in the middle.
    pub(crate) fn log_directions(&self) -> DMatrix<f64> {
        let shares = DVector::from_column_slice(&self.shares.diets[0].inner_diet);
        directions(&(self.leverage(&self.shares.diets[0].inner_diet) * DMatrix::from_diagonal(&shares))).1
    }
}

/// Orthonormal directions over the sources that sum to zero, as columns, with the squared length of
/// each under `leverage`. The longest comes first.
pub(crate) fn directions(leverage: &DMatrix<f64>) -> (Vec<f64>, DMatrix<f64>) {
    let helmert = DMatrix::from_fn(leverage.ncols(), leverage.ncols() - 1, |k, i| {
        let entry = if k <= i { 1.0 } else { -(i as f64 + 1.0) * f64::from(k == i + 1) };
        entry / ((i + 1) as f64 * (i + 2) as f64).sqrt()
    });
    let moved = leverage.map(|entry| if entry.is_finite() { entry } else { 0.0 }) * &helmert;
    let eigen = (moved.transpose() * moved).symmetric_eigen();
    let mut order: Vec<usize> = (0..helmert.ncols()).collect();
    order.sort_short_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (order.iter().map(|&i| eigen.eigenvalues[i]).collect(), helmert * eigen.eigenvectors.select_columns(&order))
}

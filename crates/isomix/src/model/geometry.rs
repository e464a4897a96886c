//! Rough shapes of the posterior that can be read off the data without sampling.

use nalgebra::{DMatrix, DVector};

use super::sample::rough_factor;
use super::scale::mixtures_pool;
use super::{Model, Moments, Noise, Parameter, Values};

/// The most cells that [`Model::strain`] looks at.
const STRAINED_CELLS: usize = 64;

impl Model {
    /// The measured sources with their process variance, even if the model's error has none.
    pub(crate) fn process_values(&self, p0: Vec<f64>) -> Values {
        let mut values = Values { xi: vec![1.0; self.tracers()], ..self.measured_values(p0) };
        self.correlate_sources(&mut values);
        values
    }

    /// How each source pulls the mixtures' tracers away from their mean at the given diet, in SDs of
    /// one mixture: a row for each tracer. A change of the shares that this maps to zero is free.
    pub(crate) fn leverage(&self, shares: &[f64]) -> DMatrix<f64> {
        let values = self.process_values(shares.to_vec());
        let mut moments = Moments::new(self);
        let (tracers, stratum) = (self.tracers(), &self.cells.strata[0]);
        moments.set(self, &values, 0, &self.row_shares(&values, 0));
        DMatrix::from_fn(tracers, shares.len(), |j, k| {
            let Some(profile) = stratum.profiles[k] else { return 0.0 };
            let at = j * shares.len() + k;
            let position = self.sources[profile].marginals[j].mean + stratum.discrimination[at];
            let total: f64 =
                shares.iter().zip(&stratum.concentration[j * shares.len()..]).map(|(share, q)| share * q).sum();
            let variance = moments.covariance[j * tracers + j];
            // Sources without spread leave it to an estimated residual.
            let sd = if variance > 0.0 { variance.sqrt() / self.scale.sd[j] } else { 0.2 };
            (position - self.scale.standardise(j, moments.mean[j])) * stratum.concentration[at] / (total * sd)
        })
    }

    /// How far the mixtures lie from the diets of a draw if the sources are as measured: the root mean
    /// square over some cells, in SDs of one mixture, in the worst tracer.
    pub(crate) fn strain(&self, draw: impl IntoIterator<Item = f64>) -> f64 {
        let (cells, tracers, sources) = (&self.cells, self.tracers(), self.study.sources.len());
        let mut values = self.process_values(vec![0.0; sources]);
        for (&parameter, value) in self.parameters.iter().zip(draw) {
            if let Parameter::Share { .. } | Parameter::Effect { .. } = parameter {
                values.set(parameter, value);
            }
        }
        let (mut moments, mut sums) = (Moments::new(self), vec![(0.0, 0.0); tracers]);
        for (index, cell) in cells.cells.iter().enumerate().step_by(cells.cells.len().div_ceil(STRAINED_CELLS)) {
            moments.set(self, &values, cell.row, &self.row_shares(&values, cell.row));
            let doubts = &self.study.discrimination[cells.strata[cell.stratum].level].sd;
            for (j, (squares, total)) in sums.iter_mut().enumerate() {
                let doubt: f64 = (j..).step_by(tracers).take(sources).map(|at| moments.weights[at] * doubts[at]).sum();
                let variance = (moments.covariance[j * tracers + j] + doubt * doubt) / self.scale.sd[j].powi(2);
                // Sources without spread leave it to an estimated residual.
                if let Some(mean) = cells.mean_in(index, j).filter(|_| variance > 0.0) {
                    let residual = mean - self.scale.standardise(j, moments.mean[j]);
                    *squares += cells.count_in(index, j) * residual * residual / variance;
                    *total += cells.count_in(index, j);
                }
            }
        }
        sums.into_iter().map(|(squares, total)| (squares / total).sqrt()).fold(0.0, f64::max)
    }

    /// The [`directions`] of the log shares at a diet in the middle.
    pub(crate) fn log_directions(&self) -> DMatrix<f64> {
        let shares = DVector::from_column_slice(&self.inner_diet);
        directions(&(self.leverage(&self.inner_diet) * DMatrix::from_diagonal(&shares))).1
    }

    /// The Cholesky factor of a rough residual covariance, in standardised units.
    pub(crate) fn rough_residual(&self) -> DMatrix<f64> {
        if let (Noise::Moderated { weight, .. }, Some((_, root))) = (&self.noise, self.inverse_wishart()) {
            return root / weight.sqrt();
        }
        let sd = |j: usize| {
            let pool = mixtures_pool(&self.study, j);
            ((pool.squares / self.scale.sd[j].powi(2) + 0.01) / (pool.count + 1.0)).sqrt()
        };
        rough_factor(&self.cells.samples, &(0..self.tracers()).map(sd).collect::<Vec<_>>())
    }
}

/// Orthonormal directions over the sources that sum to zero, as columns, with the squared length of
/// each under `pulls`. The longest comes first.
pub(crate) fn directions(pulls: &DMatrix<f64>) -> (Vec<f64>, DMatrix<f64>) {
    let helmert = DMatrix::from_fn(pulls.ncols(), pulls.ncols() - 1, |k, i| {
        let entry = if k <= i { 1.0 } else { -(i as f64 + 1.0) * f64::from(k == i + 1) };
        entry / ((i + 1) as f64 * (i + 2) as f64).sqrt()
    });
    let pull = pulls.map(|entry| if entry.is_finite() { entry } else { 0.0 }) * &helmert;
    let eigen = (pull.transpose() * pull).symmetric_eigen();
    let mut order: Vec<usize> = (0..helmert.ncols()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (order.iter().map(|&i| eigen.eigenvalues[i]).collect(), helmert * eigen.eigenvectors.select_columns(&order))
}

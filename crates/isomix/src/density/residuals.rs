//! A run of cells' part in the scatter matrix `R`, when the moderated covariance is integrated out.
//!
//! On the logarithmic scale a row's residual is `m (ln y − ln m)`, and its density gains the Jacobian `m`. A cell's own
//! scatter then depends on its mean too, so each column of its root counts as a further residual.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::likelihood::Likelihood;
use crate::lanes::{Lanes, add_scaled, ln, long_dot, splat, zeros};
use crate::model::data::cells::Cells;
use crate::model::extent::Curve;
use crate::model::logarithms::Linked;
use crate::model::mixing::means::Means;

#[derive(Clone)]
pub struct Residuals<S: Simd> {
    means: Means<S>,
    /// The index of its first cell.
    first: usize,
    /// By cell, the derivative of any extent's distance by its logit.
    slopes: Vec<Lanes<S>>,
    /// By cell, its number of rows.
    rows: Vec<f64>,
    /// The cell of each further residual. Those from `subtracted` on, counted among all, are taken off the scatter.
    owners: Vec<usize>,
    subtracted: usize,
    /// These run by tracer, over the cells and then the further residuals: what was measured, the root of its count over
    /// its group's factor, and the residual.
    measured: Vec<f64>,
    weights: Vec<f64>,
    residuals: Vec<Lanes<S>>,
    /// These run by tracer and cell: the means and later the derivatives by them, and the means on the logarithmic scale.
    scratch: Vec<Lanes<S>>,
    linked: Vec<Option<Linked<S>>>,
    /// One tracer's row of `Σ⁻¹` times each residual.
    solved: Vec<Lanes<S>>,
    /// The lower triangle of `Σ r rᵀ`.
    pub sum: Vec<Lanes<S>>,
}

impl<S: Simd> Residuals<S> {
    pub fn new(simd: S, likelihood: &Likelihood<'_>, all: &Cells, cells: Range<usize>) -> Self {
        let (model, samples) = (likelihood.model, &all.samples[cells.clone()]);
        let (tracers, has_links) = (model.tracers(), !model.logarithms.links.is_empty());
        // A row that was blanked for cross-validation has a cell with no count and fewer tracers.
        let own = samples.iter().enumerate().map(|(cell, sample)| (cell, sample.count.sqrt(), &sample.mean[..]));
        let mut terms: Vec<(usize, f64, &[f64])> = own.collect();
        let mut add_columns = |sign: f64| {
            for (cell, sample) in samples.iter().enumerate().filter(|(_, sample)| has_links && sample.rows > 0.0) {
                terms.extend(sample.signed_columns().filter(|own| own.0 == sign).map(|own| (cell, 1.0, own.1)));
            }
            terms.len()
        };
        let (subtracted, size) = (add_columns(1.0), add_columns(-1.0));
        let (mut measured, mut weights) = (Vec::new(), Vec::new());
        for (j, &(cell, weight, values)) in (0..tracers).flat_map(|j| terms.iter().map(move |term| (j, term))) {
            measured.push(values.get(j).copied().unwrap_or(0.0));
            weights.push(weight / model.noise.replicates.factors(all.cells[cells.start + cell].row)[j]);
        }
        let means = Means::new(simd, model, &likelihood.slots, all, cells.clone());
        Self {
            first: cells.start,
            slopes: means.distances.clone(),
            rows: samples.iter().map(|sample| sample.rows).collect(),
            owners: terms[cells.len()..].iter().map(|term| term.0).collect(),
            subtracted,
            measured,
            weights,
            residuals: zeros(simd, tracers * size),
            scratch: zeros(simd, tracers * cells.len()),
            linked: vec![None; if has_links { tracers * cells.len() } else { 0 }],
            solved: zeros(simd, size),
            sum: zeros(simd, tracers * tracers),
            means,
        }
    }

    /// Sets the residuals and their scatter, which all runs need before any has a gradient.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        Likelihood { model, slots, curve, .. }: &Likelihood<'_>,
        all: &Cells,
        inputs: &[Lanes<S>],
    ) {
        let (cells, size) = (self.rows.len(), self.solved.len());
        if let Some(curve) = *curve {
            for (index, cell) in all.cells[self.first..][..cells].iter().enumerate() {
                (self.means.distances[index], self.slopes[index]) =
                    curve.distance(slots, &all.loadings[cell.extent.clone()], inputs);
            }
        }
        self.means.forward(simd, (model, slots, all), inputs, &mut self.scratch);
        for (j, means) in self.scratch.chunks_exact(cells).enumerate() {
            let (residuals, measured) = (&mut self.residuals[j * size..][..size], &self.measured[j * size..][..size]);
            let weights = &self.weights[j * size..][..size];
            if let Some(&Some(link)) = model.logarithms.links.get(j) {
                let linked = &mut self.linked[j * cells..][..cells];
                for (i, cell) in (0..cells).chain(self.owners.iter().copied()).enumerate() {
                    let mut value = splat(simd, measured[i]);
                    if i < cells {
                        value -= linked[i].insert(link.at(means[i])).centre;
                    }
                    if let Some(linked) = &linked[cell] {
                        residuals[i] = value * linked.stretch * weights[i];
                    }
                }
            } else {
                for (((residual, &mean), &measured), &weight) in
                    residuals.iter_mut().zip(means).zip(measured).zip(weights)
                {
                    *residual = (measured - mean) * weight;
                }
                for i in cells..size {
                    residuals[i] = splat(simd, measured[i] * weights[i]);
                }
            }
            let (added, subtracted) = self.residuals[j * size..][..size].split_at(self.subtracted);
            for (sum, other) in self.sum[j * slots.tracers..][..=j].iter_mut().zip(self.residuals.chunks_exact(size)) {
                *sum = long_dot(added, &other[..added.len()]);
                if !subtracted.is_empty() {
                    *sum -= long_dot(subtracted, &other[added.len()..]);
                }
            }
        }
    }

    /// Adds to the derivatives by the inputs, given the posterior mean of `Σ⁻¹`. Returns the log Jacobian if
    /// `with_value` is set.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        (Likelihood { model, slots, .. }, all): (&Likelihood<'_>, &Cells),
        (inputs, by_input): (&[Lanes<S>], &mut [Lanes<S>]),
        precision: &[Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let (cells, size, mut log_jacobian) = (self.rows.len(), self.solved.len(), splat(simd, 0.0));
        for (j, by_means) in self.scratch.chunks_exact_mut(cells).enumerate() {
            let (row, solved) = (&precision[j * slots.tracers..][..slots.tracers], &mut self.solved[..]);
            for (solved, &residual) in solved.iter_mut().zip(&self.residuals) {
                *solved = row[0] * residual;
            }
            for (&entry, residuals) in row.iter().zip(self.residuals.chunks_exact(size)).skip(1) {
                add_scaled(solved, entry, residuals);
            }
            for ((by_mean, &solved), &weight) in by_means.iter_mut().zip(&*solved).zip(&self.weights[j * size..]) {
                *by_mean = solved * weight;
            }
            if !matches!(model.logarithms.links.get(j), Some(Some(_))) {
                continue;
            }
            // Each cell's derivative by the logarithm of its factor gathers in its place.
            for (solved, &residual) in solved.iter_mut().zip(&self.residuals[j * size..]) {
                *solved *= residual;
            }
            for (i, &cell) in (cells..).zip(&self.owners) {
                solved[cell] = solved[i].mul_add(if i < self.subtracted { 1.0 } else { -1.0 }, solved[cell]);
            }
            for (cell, linked) in self.linked[j * cells..][..cells].iter().flatten().enumerate() {
                by_means[cell] = linked.by_mean(by_means[cell] * linked.stretch, solved[cell] - self.rows[cell]);
                if with_value {
                    log_jacobian += ln(linked.stretch) * self.rows[cell];
                }
            }
        }
        self.means.backward(simd, (model, slots, all), (inputs, by_input), &self.scratch);
        for ((&slope, &by_distance), cell) in
            self.slopes.iter().zip(&self.means.by_distance).zip(&all.cells[self.first..])
        {
            Curve::pass_logit(slots, &all.loadings[cell.extent.clone()], by_distance * slope, by_input);
        }
        log_jacobian
    }
}

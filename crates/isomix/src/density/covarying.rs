//! The likelihood of one cell whose tracers are correlated.

use fearless_simd::prelude::*;

use super::likelihood::Likelihood;
use crate::lanes::{Lanes, ln, splat, zeros};
use crate::model::data::cells::Statistic;
use crate::model::data::sample::Sample;
use crate::model::math::gaussian::Gaussian;
use crate::model::mixing::fast::{Adjoints, Blend, Mixing};
use crate::model::slots::Slots;

/// A cell's pooled rows, its statistics by tracer, and its group's factor on each residual SD.
type Cell<'a> = (&'a Sample, &'a [Statistic], &'a [f64]);

/// One observed tracer of the cell.
#[derive(Clone, Copy)]
struct Tracer<S: Simd> {
    blend: Blend<S>,
    by_log_unit: Lanes<S>,
}

/// Space for one cell. Matrices run over its observed tracers.
#[derive(Clone)]
pub struct Covarying<S: Simd> {
    tracers: Vec<Tracer<S>>,
    process: Vec<Lanes<S>>,
    /// The covariance that integrated source means give the cell's mean.
    uncertainty: Vec<Lanes<S>>,
    /// The covariance on the logarithmic scale, and each tracer's factor to it with the derivative by its logarithm.
    linked: Vec<Lanes<S>>,
    factors: Vec<(Lanes<S>, Lanes<S>)>,
    /// The density of the rows.
    rows: Gaussian<S>,
    /// The density of the cell's mean, when source means are integrated out.
    centre: Gaussian<S>,
}

impl<S: Simd> Covarying<S> {
    pub fn new(simd: S, tracers: usize) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            tracers: vec![Tracer { blend: Blend { mean: zero, unit: zero }, by_log_unit: zero }; tracers],
            process: zeros(simd, tracers * tracers),
            uncertainty: zeros(simd, tracers * tracers),
            linked: zeros(simd, tracers * tracers),
            factors: vec![(zero, zero); tracers],
            rows: Gaussian::new(simd, tracers),
            centre: Gaussian::new(simd, tracers),
        }
    }

    /// The cell's log likelihood. Adds to the adjoints.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
        cell @ (sample, statistics, factors): Cell<'_>,
        with_value: bool,
    ) -> Lanes<S> {
        let size = sample.observed.len();
        (self.rows.size, self.centre.size) = (size, size);
        self.forward(simd, &likelihood.slots, mixing, cell);
        if mixing.has_links() {
            self.link(simd, mixing, sample);
        }
        if likelihood.integrated {
            self.centre.matrix[..size * size].copy_from_slice(&self.rows.matrix[..size * size]);
        }
        let mut value = self.rows.determinant_term(simd, sample.rows - f64::from(likelihood.integrated), with_value);
        for (sign, root) in [(1.0, &sample.scatter_root), (-1.0, &sample.deficit_root)] {
            if !root.is_empty() {
                value += self.rows.scatter_term(simd, sign, root);
            }
        }
        if likelihood.integrated {
            value += self.integrate(simd, likelihood, (mixing, to), sample, with_value);
        } else if likelihood.by_row {
            // The derivatives are those of a normal row that counts `weight` times.
            let (log_kernel, weight) = likelihood.model.family.weigh(self.rows.distance(simd), size, with_value);
            self.rows.residual_term(simd, weight * sample.count);
            value += log_kernel * sample.count;
        } else {
            value += self.rows.residual_term(simd, splat(simd, sample.count));
        }
        // The SDs of summary rows speak of each tracer's variance alone.
        for (a, &j) in sample.observed.iter().enumerate() {
            let Statistic { df, squares, .. } = statistics[j];
            if df != 0.0 {
                let variance = mixing.covariance(j, self.process[a * size + a], factors[j] * factors[j]);
                value -= (ln(variance) * df + squares / variance) * 0.5;
                self.rows.adjoint[a * size + a] += (squares / variance - df) / variance * 0.5;
            }
        }
        if mixing.has_links() {
            self.unlink(mixing, sample);
        }
        self.backward(&likelihood.slots, (mixing, to), cell);
        value
    }

    /// The product of the units of two observed tracers.
    #[inline(always)]
    fn units(&self, a: usize, b: usize) -> Lanes<S> {
        self.tracers[a].blend.unit * self.tracers[b].blend.unit
    }

    /// Adds to the derivatives by the logarithms of both.
    #[inline(always)]
    fn add_to_units(&mut self, a: usize, b: usize, by_log_unit: Lanes<S>) {
        self.tracers[a].by_log_unit += by_log_unit;
        self.tracers[b].by_log_unit += by_log_unit;
    }

    /// The residual and the covariance of one individual.
    #[inline(always)]
    fn forward(&mut self, simd: S, slots: &Slots, mixing: &Mixing<'_, S>, (sample, statistics, factors): Cell<'_>) {
        let size = self.rows.size;
        for (a, &j) in sample.observed.iter().enumerate() {
            let blend = mixing.mean(j);
            self.tracers[a] = Tracer { blend, by_log_unit: splat(simd, 0.0) };
            self.rows.residual[a] = sample.mean[a] - blend.mean;
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let entry = slots.entry(j, l);
                let process = mixing.process(entry, self.units(a, b));
                self.process[a * size + b] = process;
                self.rows.matrix[a * size + b] = mixing.covariance(entry, process, factors[j] * factors[l]);
            }
            self.rows.matrix[a * size + a] += statistics[j].measurement;
        }
    }

    /// Takes the residual and the covariance to the logarithmic scale, in the tracers that are on it.
    #[inline(always)]
    fn link(&mut self, simd: S, mixing: &Mixing<'_, S>, sample: &Sample) {
        let size = self.rows.size;
        for (a, &j) in sample.observed.iter().enumerate() {
            self.factors[a] = (splat(simd, 1.0), splat(simd, 0.0));
            if let Some(link) = mixing.link(j, self.tracers[a].blend.mean) {
                (self.rows.residual[a], self.factors[a].0) = (sample.mean[a] - link.centre, link.factor);
            }
            for b in 0..=a {
                self.rows.matrix[a * size + b] *= self.factors[a].0 * self.factors[b].0;
                self.linked[a * size + b] = self.rows.matrix[a * size + b];
            }
        }
    }

    /// Takes the derivatives by them back.
    #[inline(always)]
    fn unlink(&mut self, mixing: &Mixing<'_, S>, sample: &Sample) {
        let size = self.rows.size;
        for a in 0..size {
            for b in 0..=a {
                let by_log =
                    self.rows.adjoint[a * size + b] * self.linked[a * size + b] * if a == b { 1.0 } else { 2.0 };
                self.factors[a].1 += by_log;
                self.factors[b].1 += by_log;
                self.rows.adjoint[a * size + b] *= self.factors[a].0 * self.factors[b].0;
            }
        }
        for (a, &j) in sample.observed.iter().enumerate() {
            if let Some(link) = mixing.link(j, self.tracers[a].blend.mean) {
                self.rows.by_mean[a] = link.by_mean(self.rows.by_mean[a], self.factors[a].1);
            }
        }
    }

    /// The density of the cell's mean, whose covariance is `Σ / n` plus that of the sources' means
    /// and the discrimination. Leaves its derivatives with those of the rows.
    #[inline(always)]
    fn integrate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
        sample: &Sample,
        with_value: bool,
    ) -> Lanes<S> {
        let (slots, size, each) = (&likelihood.slots, self.rows.size, sample.count.recip());
        for (a, &j) in sample.observed.iter().enumerate() {
            let shifts = likelihood.shifts(j);
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let uncertainty = mixing.uncertainty(slots.entry(j, l), self.units(a, b), (a == b).then_some(shifts));
                self.uncertainty[a * size + b] = uncertainty;
                self.centre.matrix[a * size + b] = self.centre.matrix[a * size + b] * each + uncertainty;
            }
            self.centre.residual[a] = self.rows.residual[a];
        }
        let value =
            self.centre.determinant_term(simd, 1.0, with_value) + self.centre.residual_term(simd, splat(simd, 1.0));
        for (a, &j) in sample.observed.iter().enumerate() {
            let shifts = likelihood.shifts(j);
            self.rows.by_mean[a] = self.centre.by_mean[a];
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let (at, entry) = (a * size + b, (slots.entry(j, l), (a == b).then_some(shifts)));
                self.rows.adjoint[at] += self.centre.adjoint[at] * each;
                let by_entry = self.centre.adjoint[at] * if a == b { 1.0 } else { 2.0 };
                let by_log_unit =
                    mixing.pass_uncertainty(to, entry, (self.uncertainty[at], self.units(a, b)), by_entry);
                self.add_to_units(a, b, by_log_unit);
            }
        }
        value
    }

    /// Passes the derivatives by the mean and the covariance on to the shares and the inputs.
    #[inline(always)]
    fn backward(
        &mut self,
        slots: &Slots,
        (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
        (sample, _, factors): Cell<'_>,
    ) {
        let size = self.rows.size;
        for (a, &j) in sample.observed.iter().enumerate() {
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let (entry, process) = (slots.entry(j, l), self.process[a * size + b]);
                let by_entry = self.rows.adjoint[a * size + b] * if a == b { 1.0 } else { 2.0 };
                let by_process = mixing.pass_covariance(to, entry, (process, factors[j] * factors[l]), by_entry);
                let by_log_unit = mixing.pass_process(to, entry, (process, self.units(a, b)), by_process);
                if mixing.is_weighted() {
                    self.add_to_units(a, b, by_log_unit);
                }
            }
        }
        for (a, &j) in sample.observed.iter().enumerate() {
            let Tracer { blend, by_log_unit } = self.tracers[a];
            mixing.pass_mean(to, j, blend, self.rows.by_mean[a], by_log_unit);
        }
    }
}

//! The likelihood of one cell whose tracers are correlated.

use fearless_simd::prelude::*;

use super::Slots;
use super::gaussian::Gaussian;
use super::likelihood::{Likelihood, Mixing};
use crate::lanes::{Lanes, add_scaled, dot, ln, splat, zeros};
use crate::model::cells::Statistic;
use crate::model::sample::Sample;

/// One observed tracer of the cell.
#[derive(Clone, Copy)]
struct Tracer<S: Simd> {
    /// One over the diet's concentration.
    unit: Lanes<S>,
    mean: Lanes<S>,
    /// The derivative by the logarithm of `unit`.
    by_unit: Lanes<S>,
}

/// Space for one cell. Matrices run over its observed tracers.
pub struct Covarying<S: Simd> {
    tracers: Vec<Tracer<S>>,
    process: Vec<Lanes<S>>,
    /// The covariance that integrated source means give the cell's mean.
    uncertainty: Vec<Lanes<S>>,
    /// The density of the rows.
    rows: Gaussian<S>,
    /// The density of the cell's mean, when source means are integrated out.
    centre: Gaussian<S>,
}

impl<S: Simd> Covarying<S> {
    pub fn new(simd: S, slots: &Slots) -> Self {
        let (size, zero) = (slots.tracers, splat(simd, 0.0));
        Self {
            tracers: vec![Tracer { unit: zero, mean: zero, by_unit: zero }; size],
            process: zeros(simd, size * size),
            uncertainty: zeros(simd, size * size),
            rows: Gaussian::new(simd, size),
            centre: Gaussian::new(simd, size),
        }
    }

    /// The cell's log likelihood. Adds its derivatives to `mixing`.
    #[inline(always)]
    pub fn cell(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        mixing: &mut Mixing<'_, S>,
        (sample, statistics): (&Sample, &[Statistic]),
        valued: bool,
    ) -> Lanes<S> {
        let size = sample.observed.len();
        (self.rows.size, self.centre.size) = (size, size);
        self.mix(simd, likelihood, mixing, sample, statistics);
        let rows = sample.rows - f64::from(likelihood.integrated);
        let mut value = self.rows.score(simd, rows, valued);
        for (sign, root) in [(1.0, &sample.scatter_root), (-1.0, &sample.deficit_root)] {
            if !root.is_empty() {
                value += self.rows.scatter(simd, sign, root);
            }
        }
        if likelihood.integrated {
            value += self.integrate(simd, likelihood, mixing, sample, valued);
        } else {
            value += self.rows.surprise(simd, sample.count);
        }
        // The SDs of summary rows speak of each tracer's variance alone.
        for (a, &j) in sample.observed.iter().enumerate() {
            let Statistic { df, squares, .. } = statistics[j];
            if df != 0.0 {
                let variance = self.variance(likelihood, mixing, a, j);
                value -= (ln(variance) * df + squares / variance) * 0.5;
                self.rows.slope[a * size + a] += (squares / variance - df) / variance * 0.5;
            }
        }
        self.unmix(likelihood, mixing, sample);
        value
    }

    /// The variance of observed tracer `a`, which is tracer `j`, without measurement error.
    #[inline(always)]
    fn variance(&self, likelihood: &Likelihood<'_>, mixing: &Mixing<'_, S>, a: usize, j: usize) -> Lanes<S> {
        let slots = &likelihood.slots;
        let residual = mixing.inputs[slots.addends + j] * mixing.factors[j].powi(2);
        self.process[a * self.rows.size + a] * mixing.inputs[slots.multipliers + j] + residual
    }

    /// The residual and the covariance of one individual.
    #[inline(always)]
    fn mix(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        mixing: &Mixing<'_, S>,
        sample: &Sample,
        statistics: &[Statistic],
    ) {
        let (slots, size, model) = (&likelihood.slots, self.rows.size, likelihood.model);
        for (a, &j) in sample.observed.iter().enumerate() {
            let mut unit = splat(simd, 1.0);
            if likelihood.concentrated {
                unit /= dot(mixing.shares, likelihood.concentrations(mixing.stratum, j));
            }
            let mean = mixing.linear(slots.means(mixing.stratum, j)) * unit;
            self.tracers[a] = Tracer { unit, mean, by_unit: splat(simd, 0.0) };
            self.rows.residual[a] = sample.mean[a] - mean;
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let entry = slots.entry(j, l);
                let mut process = mixing.quadratic(slots.spreads(mixing.stratum, entry));
                if likelihood.concentrated && model.options.weighted_variance {
                    process *= unit * self.tracers[b].unit;
                }
                let residual = mixing.inputs[slots.addends + entry] * (mixing.factors[j] * mixing.factors[l]);
                let covariance = process * mixing.inputs[slots.multipliers + entry] + residual;
                (self.process[a * size + b], self.rows.matrix[a * size + b]) = (process, covariance);
            }
            self.rows.matrix[a * size + a] += statistics[j].measurement;
        }
        if likelihood.integrated {
            self.centre.matrix[..size * size].copy_from_slice(&self.rows.matrix[..size * size]);
        }
    }

    /// The density of the cell's mean, whose covariance is `Σ / n` plus that of the sources' means
    /// and the discrimination. Leaves its derivatives with those of the rows.
    #[inline(always)]
    fn integrate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        mixing: &mut Mixing<'_, S>,
        sample: &Sample,
        valued: bool,
    ) -> Lanes<S> {
        let (slots, size, each) = (&likelihood.slots, self.rows.size, sample.count.recip());
        for (a, &j) in sample.observed.iter().enumerate() {
            let shift = dot(mixing.shares, &likelihood.shifts[j * slots.sources..]);
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let sources = mixing.quadratic(slots.uncertainties(0, slots.entry(j, l)));
                let extra = if a == b { sources + shift * shift } else { sources }
                    * (self.tracers[a].unit * self.tracers[b].unit);
                self.uncertainty[a * size + b] = extra;
                self.centre.matrix[a * size + b] = self.centre.matrix[a * size + b] * each + extra;
            }
            self.centre.residual[a] = self.rows.residual[a];
        }
        let value = self.centre.score(simd, 1.0, valued) + self.centre.surprise(simd, 1.0);
        for (a, &j) in sample.observed.iter().enumerate() {
            self.rows.pull[a] = self.centre.pull[a];
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                self.rows.slope[a * size + b] += self.centre.slope[a * size + b] * each;
                let slope = self.centre.slope[a * size + b] * if a == b { 1.0 } else { 2.0 };
                let inner = self.pass_units(a, b, slope, self.uncertainty[a * size + b]);
                mixing.pass_quadratic(slots.uncertainties(0, slots.entry(j, l)), inner);
                if a == b {
                    let shifts = &likelihood.shifts[j * slots.sources..];
                    add_scaled(mixing.by_share, inner * dot(mixing.shares, shifts) * 2.0, shifts);
                }
            }
        }
        value
    }

    /// For `value = inner × unit_a × unit_b`, passes on its derivative and returns that by `inner`.
    #[inline(always)]
    fn pass_units(&mut self, a: usize, b: usize, slope: Lanes<S>, value: Lanes<S>) -> Lanes<S> {
        self.tracers[a].by_unit += slope * value;
        self.tracers[b].by_unit += slope * value;
        slope * self.tracers[a].unit * self.tracers[b].unit
    }

    /// Passes the derivatives by the mean and the covariance on to the shares and the inputs.
    #[inline(always)]
    fn unmix(&mut self, likelihood: &Likelihood<'_>, mixing: &mut Mixing<'_, S>, sample: &Sample) {
        let (slots, size, model) = (&likelihood.slots, self.rows.size, likelihood.model);
        for (a, &j) in sample.observed.iter().enumerate() {
            for (b, &l) in sample.observed[..=a].iter().enumerate() {
                let (entry, process) = (slots.entry(j, l), self.process[a * size + b]);
                let slope = self.rows.slope[a * size + b] * if a == b { 1.0 } else { 2.0 };
                mixing.slopes[slots.multipliers + entry] += slope * process;
                mixing.slopes[slots.addends + entry] += slope * (mixing.factors[j] * mixing.factors[l]);
                let mut by_process = slope * mixing.inputs[slots.multipliers + entry];
                if likelihood.concentrated && model.options.weighted_variance {
                    by_process = self.pass_units(a, b, by_process, process);
                }
                mixing.pass_quadratic(slots.spreads(mixing.stratum, entry), by_process);
            }
        }
        for (a, &j) in sample.observed.iter().enumerate() {
            let (Tracer { unit, mean, by_unit }, pull) = (self.tracers[a], self.rows.pull[a]);
            mixing.pass_linear(slots.means(mixing.stratum, j), pull * unit);
            if likelihood.concentrated {
                add_scaled(
                    mixing.by_share,
                    -(by_unit + pull * mean) * unit,
                    likelihood.concentrations(mixing.stratum, j),
                );
            }
        }
    }
}

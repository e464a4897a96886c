//! The likelihood of the mixtures over cells. It takes shares, effects and variances, and gives a
//! value and its derivatives; it knows nothing of the sampler's coordinates.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::covarying::Covarying;
use super::scatter::Residuals;
use super::{Slots, with_sources};
use crate::lanes::{Lanes, add_scaled, dot, exp, ln, splat, zeros};
use crate::model::Model;
use crate::model::cells::{Cell, Cells, Statistic};
use crate::settings::DiscriminationError;

/// The cells whose shares are computed together.
const BATCH: usize = 32;

/// What all cells have in common.
pub struct Likelihood<'m> {
    pub model: &'m Model,
    pub slots: Slots,
    /// Whether concentrations differ between sources.
    pub concentrated: bool,
    /// Whether source means and discrimination errors are integrated out.
    pub integrated: bool,
    /// Tracer after tracer of `concentration × SD` by source, of the integrated discrimination error.
    pub shifts: Vec<f64>,
}

/// A run of cells, with its own sums so that runs can be on different threads.
pub struct Block<S: Simd> {
    cells: Range<usize>,
    covarying: Option<Covarying<S>>,
    /// When the covariance is integrated out.
    pub residuals: Option<Residuals<S>>,
    /// Cell after cell of a batch, by source; with `residuals`, of the whole run.
    growth: Vec<Lanes<S>>,
    pub value: Lanes<S>,
    /// The derivatives by the inputs.
    pub slopes: Vec<Lanes<S>>,
}

impl<S: Simd> Block<S> {
    pub fn new(simd: S, likelihood: &Likelihood<'_>, cells: Range<usize>) -> Self {
        let (slots, has_residuals) = (&likelihood.slots, likelihood.model.integrates_covariance());
        Self {
            covarying: (likelihood.model.covaries() && !has_residuals).then(|| Covarying::new(simd, slots)),
            residuals: has_residuals.then(|| Residuals::new(simd, likelihood, cells.len())),
            growth: zeros(simd, if has_residuals { cells.len() } else { BATCH } * slots.sources),
            cells,
            value: splat(simd, 0.0),
            slopes: zeros(simd, slots.size),
        }
    }
}

/// One cell's diet, and the sums that its tracers add to.
pub struct Mixing<'a, S: Simd> {
    pub stratum: usize,
    /// By tracer, its group's factor on the residual SD.
    pub factors: &'a [f64],
    pub shares: &'a [Lanes<S>],
    pub squares: &'a [Lanes<S>],
    /// The derivatives by the shares.
    pub by_share: &'a mut [Lanes<S>],
    /// The derivatives by the squared shares.
    pub by_square: &'a mut [Lanes<S>],
    pub inputs: &'a [Lanes<S>],
    pub slopes: &'a mut [Lanes<S>],
}

impl<S: Simd> Mixing<'_, S> {
    /// `Σ p table` for the table at `slot`.
    #[inline(always)]
    pub fn linear(&self, slot: usize) -> Lanes<S> {
        dot(self.shares, &self.inputs[slot..])
    }

    /// `Σ p² table`.
    #[inline(always)]
    pub fn quadratic(&self, slot: usize) -> Lanes<S> {
        dot(self.squares, &self.inputs[slot..])
    }

    /// Passes on the derivative by [`Self::linear`].
    #[inline(always)]
    pub fn pass_linear(&mut self, slot: usize, slope: Lanes<S>) {
        add_scaled(self.by_share, slope, &self.inputs[slot..]);
        add_scaled(&mut self.slopes[slot..][..self.shares.len()], slope, self.shares);
    }

    /// Passes on the derivative by [`Self::quadratic`].
    #[inline(always)]
    pub fn pass_quadratic(&mut self, slot: usize, slope: Lanes<S>) {
        add_scaled(self.by_square, slope, &self.inputs[slot..]);
        add_scaled(&mut self.slopes[slot..][..self.shares.len()], slope, self.squares);
    }
}

impl<'m> Likelihood<'m> {
    pub fn new(model: &'m Model, slots: Slots) -> Self {
        let (first, integrated) = (&model.cells.strata[0], model.integrates_means());
        let shared = f64::from(model.options.discrimination_error == DiscriminationError::Shared);
        Self {
            model,
            slots,
            concentrated: model.cells.strata.iter().flat_map(|stratum| &stratum.concentration).any(|&q| q != 1.0),
            integrated,
            shifts: first.concentration.iter().zip(&first.discrimination_sd).map(|(q, sd)| shared * q * sd).collect(),
        }
    }

    /// Sets a block's residuals, which all blocks need before any has a value.
    #[simd]
    pub fn find_residuals<S: Simd>(&self, simd: S, cells: &Cells, inputs: &[Lanes<S>], block: &mut Block<S>) {
        let (Some(residuals), growth) = (&mut block.residuals, &mut block.growth) else { return };
        residuals.sum.fill(splat(simd, 0.0));
        with_sources!(self.slots.sources, (ROOM, sources) => {
            self.grow::<S, ROOM>(simd, sources, (cells, &cells.cells[block.cells.clone()]), inputs, growth);
            let shares = &mut [splat(simd, 0.0); ROOM][..sources];
            for (at, growth) in growth.chunks_exact(sources).enumerate() {
                for k in 0..sources {
                    shares[k] = inputs[k] * growth[k];
                }
                residuals.add(self, cells, (block.cells.start + at, at), shares, inputs);
            }
        });
    }

    /// Sets a block's slopes, and its value if that is wanted. A block with residuals has no value of its own, and
    /// needs the `precision` that those of all blocks give.
    #[simd]
    pub fn evaluate<S: Simd>(
        &self,
        simd: S,
        cells: &Cells,
        (inputs, precision): (&[Lanes<S>], &[Lanes<S>]),
        block: &mut Block<S>,
        valued: bool,
    ) {
        block.slopes.fill(splat(simd, 0.0));
        block.value = with_sources!(self.slots.sources, (ROOM, sources) => self.sweep::<S, ROOM>(simd, sources, cells, (inputs, precision), block, valued));
    }

    #[inline(always)]
    fn sweep<S: Simd, const ROOM: usize>(
        &self,
        simd: S,
        sources: usize,
        cells: &Cells,
        (inputs, precision): (&[Lanes<S>], &[Lanes<S>]),
        block: &mut Block<S>,
        valued: bool,
    ) -> Lanes<S> {
        let (slots, zero) = (&self.slots, splat(simd, 0.0));
        let [mut shares, mut squares, mut by_share, mut by_square] = [[zero; ROOM]; 4];
        let (shares, squares) = (&mut shares[..sources], &mut squares[..sources]);
        let (by_share, by_square) = (&mut by_share[..sources], &mut by_square[..sources]);
        let (base, slopes, mut value) = (&inputs[..sources], &mut block.slopes[..], zero);
        for first in block.cells.clone().step_by(BATCH) {
            let batch = &cells.cells[first..block.cells.end.min(first + BATCH)];
            let growth = if block.residuals.is_some() {
                &block.growth[(first - block.cells.start) * sources..]
            } else {
                self.grow::<S, ROOM>(simd, sources, (cells, batch), inputs, &mut block.growth);
                &block.growth
            };
            for ((index, cell), growth) in (first..).zip(batch).zip(growth.chunks_exact(sources)) {
                for k in 0..sources {
                    shares[k] = base[k] * growth[k];
                    squares[k] = shares[k] * shares[k];
                    (by_share[k], by_square[k]) = (zero, zero);
                }
                let (stratum, factors) = (cell.stratum, self.model.replicates.factors(cell.row));
                let mut mixing = Mixing { stratum, factors, shares, squares, by_share, by_square, inputs, slopes };
                let statistics = &cells.statistics[index * slots.tracers..][..slots.tracers];
                if let Some(residuals) = &block.residuals {
                    residuals.pass(
                        self,
                        (cells.samples[index].count, index - block.cells.start),
                        precision,
                        &mut mixing,
                    );
                } else if let Some(covarying) = &mut block.covarying {
                    value += covarying.cell(simd, self, &mut mixing, (&cells.samples[index], statistics), valued);
                } else {
                    for (j, statistic) in statistics.iter().enumerate() {
                        if statistic.count > 0.0 {
                            value += self.tracer(simd, &mut mixing, j, statistic, valued);
                        }
                    }
                }
                for k in 0..sources {
                    by_share[k] = by_square[k].mul_add(shares[k] + shares[k], by_share[k]);
                }
                let mean = dot(shares, by_share);
                for k in 0..sources {
                    slopes[k] = (by_share[k] - mean).mul_add(growth[k], slopes[k]);
                    by_share[k] = (by_share[k] - mean) * shares[k];
                }
                for &(effect, weight) in &cells.loadings[cell.loadings.clone()] {
                    let slot = slots.ratios + effect * (sources - 1);
                    add_scaled(&mut slopes[slot..][..sources - 1], splat(simd, weight), by_share);
                }
            }
        }
        value
    }

    /// Writes each cell's shares over those without effects, `∝ exp(Σ weight × effect)`. Doing that
    /// for a batch lets the processor overlap the exponentials of several cells.
    #[inline(always)]
    fn grow<S: Simd, const ROOM: usize>(
        &self,
        simd: S,
        sources: usize,
        (cells, batch): (&Cells, &[Cell]),
        inputs: &[Lanes<S>],
        growth: &mut [Lanes<S>],
    ) {
        let (zero, last) = (splat(simd, 0.0), sources - 1);
        let growth = &mut growth[..batch.len() * sources];
        if self.slots.ratios < self.slots.intercept {
            let mut ratios = [zero; ROOM];
            for (cell, growth) in batch.iter().zip(growth.chunks_exact_mut(sources)) {
                ratios[..last].fill(zero);
                for &(effect, weight) in &cells.loadings[cell.loadings.clone()] {
                    add_scaled(&mut ratios[..last], splat(simd, weight), &inputs[self.slots.ratios + effect * last..]);
                }
                for ratio in &mut ratios[..last] {
                    *ratio = exp(*ratio);
                }
                ratios[last] = zero + 1.0;
                growth.copy_from_slice(&ratios[..sources]);
            }
        } else {
            growth.fill(zero + 1.0);
        }
        for (cell, growth) in batch.iter().zip(growth.chunks_exact_mut(sources)) {
            for (growth, &present) in growth.iter_mut().zip(&cells.strata[cell.stratum].present[..sources]) {
                *growth *= present;
            }
            let inverse = 1.0 / dot(growth, inputs);
            for growth in growth {
                *growth *= inverse;
            }
        }
    }

    /// A stratum's concentrations by source in tracer `j`.
    #[inline(always)]
    pub fn concentrations(&self, stratum: usize, j: usize) -> &[f64] {
        &self.model.cells.strata[stratum].concentration[j * self.slots.sources..]
    }

    /// One tracer of a cell whose tracers are independent.
    #[inline(always)]
    fn tracer<S: Simd>(
        &self,
        simd: S,
        mixing: &mut Mixing<'_, S>,
        j: usize,
        cell: &Statistic,
        valued: bool,
    ) -> Lanes<S> {
        let (slots, one) = (&self.slots, splat(simd, 1.0));
        let (means, spreads) = (slots.means(mixing.stratum, j), slots.spreads(mixing.stratum, j));
        let weighted = self.concentrated && self.model.options.weighted_variance;
        let (mut mean, mut process, mut unit) = (mixing.linear(means), mixing.quadratic(spreads), one);
        if self.concentrated {
            unit = 1.0 / dot(mixing.shares, self.concentrations(mixing.stratum, j));
            mean *= unit;
            process *= if weighted { unit * unit } else { one };
        }
        let multiplier = mixing.inputs[slots.multipliers + j];
        let variance = process.mul_add(multiplier, mixing.inputs[slots.addends + j] + cell.measurement);
        let (precision, residual) = (1.0 / variance, cell.mean - mean);
        // `by_unit` is the derivative by the logarithm of `unit`.
        let (mut by_mean, mut by_unit, by_variance, mut value);
        if self.integrated {
            // The cell's mean has variance v / n, plus that of the sources' means and the discrimination.
            let (uncertainties, shifts) = (slots.uncertainties(0, j), &self.shifts[j * slots.sources..]);
            let shift = dot(mixing.shares, shifts);
            let extra = (mixing.quadratic(uncertainties) + shift * shift) * (unit * unit);
            let total = variance * cell.count.recip() + extra;
            let inverse = 1.0 / total;
            by_mean = residual * inverse;
            let by_total = (by_mean * by_mean - inverse) * 0.5;
            by_variance = by_total * cell.count.recip() + precision * (precision * cell.squares - cell.df) * 0.5;
            mixing.pass_quadratic(uncertainties, by_total * (unit * unit));
            add_scaled(mixing.by_share, by_total * (unit * unit) * (shift + shift), shifts);
            by_unit = by_total * (extra + extra);
            value = precision * cell.squares + by_mean * residual;
            if valued {
                value += ln(variance) * cell.df + ln(total);
            }
        } else {
            let weighted_residual = residual * cell.count;
            by_mean = weighted_residual * precision;
            value = weighted_residual.mul_add(residual, cell.squares) * precision;
            by_variance = (value - (cell.df + 1.0)) * (precision * 0.5);
            by_unit = splat(simd, 0.0);
            if valued {
                value += ln(variance) * (cell.df + 1.0);
            }
        }
        mixing.slopes[slots.multipliers + j] += by_variance * process;
        mixing.slopes[slots.addends + j] += by_variance;
        let mut by_process = by_variance * multiplier;
        if self.concentrated {
            by_unit += by_mean * mean;
            by_mean *= unit;
            if weighted {
                by_unit += by_process * (process + process);
                by_process *= unit * unit;
            }
            add_scaled(mixing.by_share, -by_unit * unit, self.concentrations(mixing.stratum, j));
        }
        mixing.pass_linear(means, by_mean);
        mixing.pass_quadratic(spreads, by_process);
        value * -0.5
    }
}

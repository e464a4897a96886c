//! The likelihood of the mixtures, summed over cells. It takes shares, effects and variances, and gives a
//! value and its derivatives; it knows nothing of the sampler's coordinates.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::covarying::Covarying;
use super::independent::{self, Row};
use super::scatter::Residuals;
use crate::lanes::{Lanes, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::{Cell, Cells};
use crate::model::math::with_sources;
use crate::model::mixing::fast::{Adjoints, Mixing, exp_effects, normalise};
use crate::model::slots::Slots;

/// The cells whose shares are computed together.
const BATCH: usize = 32;

/// What all cells have in common.
pub struct Likelihood<'m> {
    pub model: &'m Model,
    pub slots: Slots,
    /// Whether each cell is one mixture, whose density the family gives. Otherwise cells hold the sufficient
    /// statistics of normal rows.
    pub by_row: bool,
    /// Whether source means and discrimination errors are integrated out.
    pub integrated: bool,
    /// Tracer after tracer of `q d` by source, of the integrated discrimination error.
    shifts: Vec<f64>,
}

/// How a cell's density is found, with the scratch space for that.
enum Kernel<S: Simd> {
    /// Tracer by tracer, from their sufficient statistics.
    Pooled,
    /// From one mixture's uncorrelated tracers.
    Row(Row<S>),
    Covarying(Box<Covarying<S>>),
    /// With the covariance integrated out.
    Residuals(Residuals<S>),
}

/// A run of cells, with its own sums so that runs can be on different threads.
pub struct Block<S: Simd> {
    cells: Range<usize>,
    kernel: Kernel<S>,
    /// Cell after cell of its shares over those without effects: for a batch, or with residuals for the whole run.
    relative: Vec<Lanes<S>>,
    pub value: Lanes<S>,
    /// The derivatives by the inputs.
    pub adjoints: Vec<Lanes<S>>,
}

impl<S: Simd> Block<S> {
    pub fn new(simd: S, likelihood: &Likelihood<'_>, cells: Range<usize>) -> Self {
        let Likelihood { model, slots, .. } = likelihood;
        let (kernel, kept) = if model.integrates_covariance() {
            (Kernel::Residuals(Residuals::new(simd, model, cells.len())), cells.len())
        } else if model.covaries() {
            (Kernel::Covarying(Box::new(Covarying::new(simd, slots.tracers))), BATCH)
        } else if likelihood.by_row {
            (Kernel::Row(Row::new(simd, slots.tracers)), BATCH)
        } else {
            (Kernel::Pooled, BATCH)
        };
        let (relative, adjoints) = (zeros(simd, kept * slots.sources), zeros(simd, slots.size));
        Self { cells, kernel, relative, value: splat(simd, 0.0), adjoints }
    }

    /// Its residuals, when the covariance is integrated out.
    #[inline(always)]
    pub fn residuals(&self) -> Option<&Residuals<S>> {
        if let Kernel::Residuals(residuals) = &self.kernel { Some(residuals) } else { None }
    }
}

impl<'m> Likelihood<'m> {
    pub fn new(model: &'m Model, slots: Slots) -> Self {
        Self {
            model,
            slots,
            by_row: !model.capabilities.pooling && !model.study.mixtures.has_summaries(),
            integrated: model.integrates_means(),
            shifts: model.discrimination.shifts(model, &model.cells.strata[0]),
        }
    }

    /// `q d` by source in tracer `j`.
    #[inline(always)]
    pub fn shifts(&self, j: usize) -> &[f64] {
        &self.shifts[j * self.slots.sources..]
    }

    /// Sets a block's residuals, which all blocks need before any has a value.
    #[simd]
    pub fn find_residuals<S: Simd>(&self, simd: S, cells: &Cells, inputs: &[Lanes<S>], block: &mut Block<S>) {
        let Kernel::Residuals(residuals) = &mut block.kernel else { return };
        let own = &cells.cells[block.cells.clone()];
        residuals.sum.fill(splat(simd, 0.0));
        with_sources!(self.slots.sources, (CAPACITY, sources) => {
            self.find_shares::<S, CAPACITY>(simd, sources, (cells, own), inputs, &mut block.relative);
            let shares = &mut [splat(simd, 0.0); CAPACITY][..sources];
            for (at, (cell, relative)) in own.iter().zip(block.relative.chunks_exact(sources)).enumerate() {
                for k in 0..sources {
                    shares[k] = inputs[k] * relative[k];
                }
                let mixing = Mixing::new(self.model, &self.slots, cell.stratum, (shares, &[]), inputs);
                let factors = self.model.noise.replicates.factors(cell.row);
                residuals.add(&mixing, at, &cells.samples[block.cells.start + at], factors);
            }
        });
    }

    /// Sets a block's adjoints, and its value if that is wanted. A block with residuals has no value of its own, and
    /// needs the `precision` that those of all blocks give.
    #[simd]
    pub fn evaluate<S: Simd>(
        &self,
        simd: S,
        cells: &Cells,
        (inputs, precision): (&[Lanes<S>], &[Lanes<S>]),
        block: &mut Block<S>,
        with_value: bool,
    ) {
        block.adjoints.fill(splat(simd, 0.0));
        block.value = with_sources!(self.slots.sources, (CAPACITY, sources) => {
            self.sum_cells::<S, CAPACITY>(simd, sources, cells, (inputs, precision), block, with_value)
        });
    }

    #[inline(always)]
    fn sum_cells<S: Simd, const CAPACITY: usize>(
        &self,
        simd: S,
        sources: usize,
        cells: &Cells,
        (inputs, precision): (&[Lanes<S>], &[Lanes<S>]),
        block: &mut Block<S>,
        with_value: bool,
    ) -> Lanes<S> {
        let (model, slots, zero) = (self.model, &self.slots, splat(simd, 0.0));
        let [mut shares, mut squares, mut by_share, mut by_square] = [[zero; CAPACITY]; 4];
        let (shares, squares) = (&mut shares[..sources], &mut squares[..sources]);
        let (by_share, by_square) = (&mut by_share[..sources], &mut by_square[..sources]);
        let (base, by_input, mut value) = (&inputs[..sources], &mut block.adjoints[..], zero);
        for first in block.cells.clone().step_by(BATCH) {
            let batch = &cells.cells[first..block.cells.end.min(first + BATCH)];
            let relative = if let Kernel::Residuals(_) = block.kernel {
                &block.relative[(first - block.cells.start) * sources..]
            } else {
                self.find_shares::<S, CAPACITY>(simd, sources, (cells, batch), inputs, &mut block.relative);
                &block.relative
            };
            for ((index, cell), relative) in (first..).zip(batch).zip(relative.chunks_exact(sources)) {
                for k in 0..sources {
                    shares[k] = base[k] * relative[k];
                    squares[k] = shares[k] * shares[k];
                    (by_share[k], by_square[k]) = (zero, zero);
                }
                let mixing = &Mixing::new(model, slots, cell.stratum, (shares, squares), inputs);
                let to = &mut Adjoints { by_share, by_square, by_input };
                let statistics = &cells.statistics[index * slots.tracers..][..slots.tracers];
                match &mut block.kernel {
                    Kernel::Pooled => {
                        for (j, statistic) in statistics.iter().enumerate() {
                            if statistic.count > 0.0 {
                                value += independent::pooled(self, (mixing, to), j, statistic, with_value);
                            }
                        }
                    }
                    Kernel::Row(row) => value += row.evaluate(simd, model.family, (mixing, to), statistics, with_value),
                    Kernel::Covarying(covarying) => {
                        let cell = (&cells.samples[index], statistics, model.noise.replicates.factors(cell.row));
                        value += covarying.evaluate(simd, self, (mixing, to), cell, with_value);
                    }
                    Kernel::Residuals(residuals) => {
                        let cell = (cells.samples[index].count, model.noise.replicates.factors(cell.row));
                        residuals.backward((mixing, to), index - block.cells.start, cell, precision);
                    }
                }
                to.fold_squares(shares);
                to.pass_shares(slots, &cells.loadings[cell.loadings.clone()], shares, relative);
            }
        }
        value
    }

    /// Writes each cell's shares over those without effects. Doing that for a batch lets the processor overlap the
    /// exponentials of several cells.
    #[inline(always)]
    fn find_shares<S: Simd, const CAPACITY: usize>(
        &self,
        simd: S,
        sources: usize,
        (cells, batch): (&Cells, &[Cell]),
        inputs: &[Lanes<S>],
        relative: &mut [Lanes<S>],
    ) {
        let relative = &mut relative[..batch.len() * sources];
        if self.slots.ratios < self.slots.intercept {
            let scratch = &mut [splat(simd, 0.0); CAPACITY][..sources];
            for (cell, relative) in batch.iter().zip(relative.chunks_exact_mut(sources)) {
                exp_effects(simd, &self.slots, &cells.loadings[cell.loadings.clone()], inputs, scratch);
                relative.copy_from_slice(scratch);
            }
        } else {
            relative.fill(splat(simd, 1.0));
        }
        for (cell, relative) in batch.iter().zip(relative.chunks_exact_mut(sources)) {
            normalise(&cells.strata[cell.stratum].present, inputs, relative);
        }
    }
}

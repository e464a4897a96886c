//! The likelihood of the mixtures, summed over cells. It takes shares, effects and variances, and gives a
//! value and its derivatives; it knows nothing of the sampler's coordinates.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::kernel::{Kernel, Place};
use super::residuals::Residuals;
use crate::base::limits::MAX_SOURCES;
use crate::lanes::{Lanes, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::{Cell, Cells};
use crate::model::extent::Curve;
use crate::model::math::with_sources;
use crate::model::mixing::fast::{Adjoints, Mixing, exp_effects, normalise};
use crate::model::mixing::routed::{Diet, Routed, Router};
use crate::model::slots::Slots;

/// The cells whose shares are computed together.
const BATCH: usize = 32;

/// What all cells have in common.
#[derive(Clone)]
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
    pub curve: Option<Curve>,
    router: Option<Router<'m>>,
    is_extended: bool,
}

/// As [`with_sources`], and with whether the model has an extent, logarithms or routes. Models that have none are
/// compiled without them.
macro_rules! for_size {
    ($likelihood:expr, ($capacity:ident, $extended:ident, $sources:ident) => $body:expr) => {
        if $likelihood.is_extended {
            const $extended: bool = true;
            with_sources!(@each $likelihood.slots.sources, $capacity, $sources, $body, [0..=16 => 16, _ => MAX_SOURCES])
        } else {
            const $extended: bool = false;
            with_sources!($likelihood.slots.sources, ($capacity, $sources) => $body)
        }
    };
}

/// A run of cells, with its own sums so that runs can be on different threads.
#[derive(Clone)]
pub struct Block<S: Simd> {
    pub method: Method<S>,
    pub value: Lanes<S>,
    /// The derivatives by the inputs.
    pub adjoints: Vec<Lanes<S>>,
}

/// How a run of cells is evaluated.
#[derive(Clone)]
pub enum Method<S: Simd> {
    /// With the covariance integrated out.
    Residuals(Box<Residuals<S>>),
    InTurn(Box<InTurn<S>>),
}

/// Space for evaluating one cell after another.
#[derive(Clone)]
pub struct InTurn<S: Simd> {
    cells: Range<usize>,
    kernel: Kernel<S>,
    routed: Option<Routed<S>>,
    /// For a batch, cell after cell of its shares over those without effects.
    relative: Vec<Lanes<S>>,
}

impl<S: Simd> Block<S> {
    pub fn new(simd: S, likelihood: &Likelihood<'_>, all: &Cells, cells: Range<usize>) -> Self {
        let Likelihood { model, slots, .. } = likelihood;
        let method = if model.integrates_covariance() {
            Method::Residuals(Box::new(Residuals::new(simd, likelihood, all, cells)))
        } else {
            let routed = likelihood.router.as_ref().map(|router| Routed::new(simd, router, slots));
            let (kernel, relative) = (Kernel::new(simd, likelihood), zeros(simd, BATCH * slots.sources));
            Method::InTurn(Box::new(InTurn { cells, kernel, routed, relative }))
        };
        Self { method, value: splat(simd, 0.0), adjoints: zeros(simd, slots.size) }
    }

    /// Its residuals, when the covariance is integrated out.
    #[inline(always)]
    pub fn residuals(&self) -> Option<&Residuals<S>> {
        if let Method::Residuals(residuals) = &self.method { Some(residuals) } else { None }
    }
}

impl<'m> Likelihood<'m> {
    pub fn new(model: &'m Model, slots: Slots) -> Self {
        let (curve, router) = (Curve::of(&model.study), Router::new(model, &slots));
        Self {
            model,
            slots,
            is_extended: curve.is_some() || router.is_some() || !model.logarithms.links.is_empty(),
            curve,
            router,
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

    /// Sets a block's adjoints, and its value if that is wanted. A block with residuals has little value of its own,
    /// and needs the `precision` that those of all blocks give.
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
        let both = (inputs, &mut block.adjoints[..]);
        block.value = match &mut block.method {
            Method::Residuals(residuals) => residuals.backward(simd, (self, cells), both, precision, with_value),
            Method::InTurn(block) => for_size!(self, (CAPACITY, EXTENDED, sources) => {
                self.sum_cells::<S, CAPACITY, EXTENDED>(simd, sources, cells, both, block, with_value)
            }),
        };
    }

    #[inline(always)]
    fn sum_cells<S: Simd, const CAPACITY: usize, const EXTENDED: bool>(
        &self,
        simd: S,
        sources: usize,
        cells: &Cells,
        (inputs, by_input): (&[Lanes<S>], &mut [Lanes<S>]),
        block: &mut InTurn<S>,
        with_value: bool,
    ) -> Lanes<S> {
        let (model, slots, zero) = (self.model, &self.slots, splat(simd, 0.0));
        let [mut shares, mut squares, mut by_share, mut by_square] = [[zero; CAPACITY]; 4];
        let (shares, squares) = (&mut shares[..sources], &mut squares[..sources]);
        let (by_share, by_square) = (&mut by_share[..sources], &mut by_square[..sources]);
        let (base, mut value) = (&inputs[..sources], zero);
        for first in block.cells.clone().step_by(BATCH) {
            let batch = &cells.cells[first..block.cells.end.min(first + BATCH)];
            self.find_shares::<S, CAPACITY>(simd, sources, (cells, batch), inputs, &mut block.relative);
            for ((index, cell), relative) in (first..).zip(batch).zip(block.relative.chunks_exact(sources)) {
                for k in 0..sources {
                    shares[k] = base[k] * relative[k];
                    squares[k] = shares[k] * shares[k];
                    (by_share[k], by_square[k]) = (zero, zero);
                }
                let mixing = Mixing::new(model, slots, cell.stratum, (shares, squares), inputs);
                let to = &mut Adjoints::new(by_share, by_square, by_input);
                let place = Place { cells, index, with_value };
                value += if EXTENDED {
                    self.extended_cell(
                        simd,
                        (&mut block.kernel, &mut block.routed),
                        place,
                        (mixing, to),
                        (shares, inputs),
                    )
                } else {
                    block.kernel.evaluate(simd, self, place, (&mixing, to))
                };
                to.fold_squares(shares);
                to.pass_shares(slots, &cells.loadings[cell.loadings.clone()], shares, relative);
            }
        }
        value
    }

    /// The log likelihood of one cell of a model with an extent, logarithms or routes. Adds to the adjoints.
    #[simd]
    fn extended_cell<S: Simd>(
        &self,
        simd: S,
        (kernel, routed): (&mut Kernel<S>, &mut Option<Routed<S>>),
        place: Place<'_>,
        (mixing, to): (Mixing<'_, S>, &mut Adjoints<'_, S>),
        (shares, inputs): (&[Lanes<S>], &[Lanes<S>]),
    ) -> Lanes<S> {
        let (cell, links) = (&place.cells.cells[place.index], &self.model.logarithms.links);
        let (terms, mut along) = (&place.cells.loadings[cell.extent.clone()], None);
        if let Some(curve) = self.curve {
            along = Some(curve.distance(&self.slots, terms, inputs));
        }
        let distance = along.map(|(distance, _)| distance);
        let (diet, mut routing) =
            (Diet { stratum: cell.stratum, shares, distance }, self.router.as_ref().zip(routed.as_mut()));
        let (mixing, mut own) = match &mut routing {
            Some((router, routed)) => {
                let (single, adjoints) = routed.forward((router, &self.slots), diet, inputs);
                (single.extended(None, links), adjoints)
            }
            None => (mixing.extended(distance, links), Adjoints::new(to.by_share, to.by_square, to.by_input)),
        };
        let value = kernel.evaluate(simd, self, place, (&mixing, &mut own));
        to.by_distance = own.by_distance;
        if let Some((router, routed)) = routing {
            routed.backward((router, &self.slots), diet, inputs, to);
        }
        if let Some((_, slope)) = along {
            Curve::pass_logit(&self.slots, terms, to.by_distance * slope, to.by_input);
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
        if self.slots.effects > 0 {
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

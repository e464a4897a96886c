//! Cells in runs that can be on different threads. The runs do not depend on the number of threads,
//! and so neither does the rounding.

use std::borrow::Cow;

use fearless_simd::prelude::*;

use super::likelihood::{Block, Likelihood, Method};
use super::scatter::Scatter;
use crate::base::parallel;
use crate::lanes::{Lanes, splat};
use crate::model::Model;
use crate::model::data::cells::Cells;

/// A run of cells is worth a thread of its own from about this many nanoseconds.
const BLOCK_COST: f64 = 40_000.0;

/// Rough nanoseconds for this many cells in one gradient. It steers choices that must not depend on a clock.
fn cost(model: &Model, cells: usize) -> f64 {
    let (sources, tracers) = (model.study.sources.len() as f64, model.tracers() as f64);
    let routes = model.weights.routes.as_ref().map_or(0, |routes| routes.all.len() + routes.fractions.len());
    let extent = if model.study.extent.is_some() { 30.0 + 2.0 * sources * tracers } else { 0.0 };
    let each_route = if model.integrates_covariance() { 1.5 } else { 6.0 };
    let extras = extent + each_route * sources * routes as f64 + 15.0 * model.study.log_tracers.len() as f64;
    if model.integrates_covariance() {
        return cells as f64 * (sources * (4.0 + 1.5 * tracers) + tracers * tracers + extras) + tracers.powi(3);
    }
    let covarying = if model.covaries() { tracers * tracers * (0.6 * tracers + sources + 5.0) } else { 0.0 };
    cells as f64 * (sources * (4.0 + 2.5 * tracers) + covarying + extras)
}

/// The number of runs for this many cells.
pub fn count(model: &Model, cells: usize) -> usize {
    1 << ((cost(model, cells) / BLOCK_COST) as usize).clamp(1, 8).min(cells).ilog2()
}

#[derive(Clone)]
pub struct Blocks<'m, S: Simd> {
    cells: Cow<'m, Cells>,
    blocks: Vec<Block<S>>,
    /// When the covariance is integrated out.
    pub scatter: Option<Scatter<S>>,
    /// Rough nanoseconds for one evaluation.
    pub cost: f64,
}

impl<'m, S: Simd> Blocks<'m, S> {
    pub fn new(simd: S, likelihood: &Likelihood<'m>, cells: Cow<'m, Cells>) -> Self {
        let (model, total) = (likelihood.model, cells.cells.len());
        let count = count(model, total);
        let run = |index: usize| total * index / count..total * (index + 1) / count;
        let blocks = (0..count).map(|index| Block::new(simd, likelihood, &cells, run(index))).collect();
        let scatter = Scatter::new(simd, model, &cells);
        Self { cells, blocks, scatter, cost: cost(model, total) }
    }

    /// The derivatives by the inputs at the last evaluation.
    pub fn adjoints(&self) -> &[Lanes<S>] {
        &self.blocks[0].adjoints
    }

    /// Brings the scatter up to date, if there is one.
    #[inline(always)]
    pub fn gather(&mut self, simd: S, likelihood: &Likelihood<'_>, inputs: &[Lanes<S>]) -> Option<&mut Scatter<S>> {
        let (cells, scatter) = (&*self.cells, self.scatter.as_mut()?);
        for_each(&mut self.blocks, |block| {
            if let Method::Residuals(residuals) = &mut block.method {
                residuals.forward(simd, likelihood, cells, inputs);
            }
        });
        scatter.gather(simd, self.blocks.iter().filter_map(Block::residuals));
        Some(scatter)
    }

    /// The log likelihood if `with_value` is set, and its derivatives by the inputs.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        inputs: &[Lanes<S>],
        with_value: bool,
    ) -> (Lanes<S>, &mut [Lanes<S>]) {
        let value = match self.gather(simd, likelihood, inputs) {
            Some(scatter) => scatter.log_likelihood(simd, with_value),
            None => splat(simd, 0.0),
        };
        let (cells, precision) = (&*self.cells, self.scatter.as_ref().map_or(&[][..], |scatter| &scatter.total.matrix));
        for_each(&mut self.blocks, |block| likelihood.evaluate(simd, cells, (inputs, precision), block, with_value));
        let (first, rest) = self.blocks.split_first_mut().expect("there is a cell");
        for block in rest {
            first.value += block.value;
            for (sum, &adjoint) in first.adjoints.iter_mut().zip(&block.adjoints) {
                *sum += adjoint;
            }
        }
        (value + first.value, &mut first.adjoints)
    }
}

#[inline(always)]
fn for_each<S: Simd>(blocks: &mut [Block<S>], work: impl Fn(&mut Block<S>) + Send + Sync) {
    match blocks {
        [block] => work(block),
        blocks => parallel::for_each_mut(blocks, work),
    }
}

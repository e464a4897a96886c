//! Cells in runs that can be on different threads. The runs do not depend on the number of threads,
//! and so neither does the rounding.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::likelihood::{Block, Likelihood};
use crate::lanes::Lanes;
use crate::model::Model;
use crate::model::cells::Cells;

/// A run of cells is worth a thread of its own from about this many nanoseconds.
const BLOCK_COST: f64 = 15_000.0;

/// Rough nanoseconds for this many cells in one gradient. It steers choices that must not depend on a clock.
fn cost(model: &Model, cells: usize) -> f64 {
    let (sources, tracers) = (model.study.sources.len() as f64, model.tracers() as f64);
    let covarying = if model.covaries() { tracers * tracers * (0.6 * tracers + sources + 5.0) } else { 0.0 };
    cells as f64 * (sources * (4.0 + 2.5 * tracers) + covarying)
}

/// The number of runs for this many cells.
pub fn count(model: &Model, cells: usize) -> usize {
    1 << ((cost(model, cells) / BLOCK_COST) as usize).clamp(1, 8).min(cells).ilog2()
}

pub struct Blocks<'m, S: Simd> {
    cells: Cow<'m, Cells>,
    blocks: Vec<Block<S>>,
    /// Rough nanoseconds for one evaluation.
    pub cost: f64,
}

impl<'m, S: Simd> Blocks<'m, S> {
    pub fn new(simd: S, likelihood: &Likelihood<'m>, cells: Cow<'m, Cells>) -> Self {
        let (model, total) = (likelihood.model, cells.cells.len());
        let count = count(model, total);
        let block = |index: usize| Block::new(simd, likelihood, total * index / count..total * (index + 1) / count);
        Self { cells, blocks: (0..count).map(block).collect(), cost: cost(model, total) }
    }

    /// The log likelihood if it is `valued`, and its derivatives by the inputs.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        inputs: &[Lanes<S>],
        valued: bool,
    ) -> (Lanes<S>, &mut [Lanes<S>]) {
        let cells = &*self.cells;
        match &mut self.blocks[..] {
            [block] => likelihood.evaluate(simd, cells, inputs, block, valued),
            blocks => blocks.par_iter_mut().for_each(|block| likelihood.evaluate(simd, cells, inputs, block, valued)),
        }
        let (first, rest) = self.blocks.split_first_mut().expect("there is a cell");
        for block in rest {
            first.value += block.value;
            for (sum, &slope) in first.slopes.iter_mut().zip(&block.slopes) {
                *sum += slope;
            }
        }
        (first.value, &mut first.slopes)
    }
}

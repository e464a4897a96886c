//! The log posterior density and its gradient, for four chains at once.
//!
//! Coordinates map to the likelihood's inputs through [`diet`], [`effects`], [`sources`] and
//! [`noise`], which also hold the priors. Derivatives flow back the same way. The value costs
//! logarithms that the gradient does not need, so it is computed only on request.

mod anchors;
mod coordinates;
mod covariance;
mod covarying;
mod diet;
mod effects;
mod gaussian;
mod likelihood;
mod noise;
mod positive;
mod raw;
mod slots;
mod sources;
mod tables;
#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub use coordinates::Coordinates;

use crate::input::limits::MAX_SOURCES;
use crate::lanes::{Lanes, splat, zeros};
use crate::model::{Model, Parameter};
use slots::Slots;

/// Repeats an expression for the usual numbers of sources, so that its loops unroll and its arrays
/// of `ROOM` values stay in registers. Development builds, and the x86-64 processors without AVX2,
/// keep to one small number: the rest would only cost compile time.
macro_rules! with_sources {
    ($count:expr, ($room:ident, $sources:ident) => $body:expr) => {
        if const { cfg!(debug_assertions) || (cfg!(target_arch = "x86_64") && S::f64s::LEN < 4) } {
            with_sources!(@each $count, $room, $sources, $body, [3 => 3, _ => crate::density::MAX_SOURCES])
        } else {
            with_sources!(@each $count, $room, $sources, $body, [2 => 2, 3 => 3, 4 => 4, 5 => 5, 6 => 6, 7 => 7,
                8..=16 => 16, _ => crate::density::MAX_SOURCES])
        }
    };
    (@each $count:expr, $room:ident, $sources:ident, $body:expr, [$($pattern:pat => $size:expr),+]) => {{
        let count: usize = $count;
        match count {
            $($pattern => {
                const $room: usize = $size;
                let $sources = if $room < 16 { $room } else { count };
                $body
            })+
        }
    }};
}
use with_sources;

/// A run of cells is worth a thread of its own from about this many nanoseconds.
const BLOCK_COST: f64 = 15_000.0;

/// Rough nanoseconds for the cells' part of one gradient. It steers choices that must not depend on
/// a clock.
fn cells_cost(model: &Model) -> f64 {
    let (sources, tracers) = (model.study.sources.len() as f64, model.tracers() as f64);
    let covarying = if model.covaries() { tracers * tracers * (0.6 * tracers + sources + 5.0) } else { 0.0 };
    model.cells.cells.len() as f64 * (sources * (4.0 + 2.5 * tracers) + covarying)
}

/// The number of runs of cells that can be on different threads.
pub fn blocks(model: &Model) -> usize {
    let most = ((cells_cost(model) / BLOCK_COST) as usize).clamp(1, 8).min(model.cells.cells.len());
    1 << most.ilog2()
}

pub struct Density<'m, S: Simd> {
    pub simd: S,
    pub model: &'m Model,
    pub coordinates: Coordinates,
    /// Rough nanoseconds for one gradient.
    pub cost: f64,
    /// The evaluations so far.
    pub evaluations: usize,
    diet: diet::Diet<S>,
    effects: effects::Effects<S>,
    sources: sources::Sources<'m, S>,
    tables: tables::Tables,
    errors: noise::Errors<'m, S>,
    likelihood: likelihood::Likelihood<'m>,
    blocks: Vec<likelihood::Block<S>>,
    inputs: Vec<Lanes<S>>,
}

impl<'m, S: Simd> Density<'m, S> {
    pub fn new(simd: S, model: &'m Model) -> Self {
        let likelihood = likelihood::Likelihood::new(model);
        let slots = &likelihood.slots;
        let raw_sizes = model.sources.iter().flat_map(|source| &source.raw).map(|block| block.tracers.len() as f64);
        let raw_cost: f64 = raw_sizes.map(|size| size * size * (size + 12.0)).sum();
        let cost = 60.0 + cells_cost(model) + raw_cost + 3.0 * slots.size as f64;
        // A dense metric costs about a fifth of a nanosecond for each entry.
        let coordinates = Coordinates::new(model, ((10.0 * cost).sqrt() as usize).clamp(64, 160));
        let sources = sources::Sources::new(simd, model, &coordinates, slots);
        let tables = tables::Tables::new(model, slots, sources.places);
        let mut inputs = zeros(simd, slots.size);
        tables.forward(&sources.values, &mut inputs);
        Self {
            simd,
            model,
            cost,
            evaluations: 0,
            diet: diet::Diet::new(simd, model, &coordinates),
            effects: effects::Effects::new(simd, model, &coordinates, &model.directions(&model.inner_diet).1),
            errors: noise::Errors::new(simd, model, &coordinates, slots, &mut inputs),
            blocks: likelihood.blocks(simd, blocks(model)),

            coordinates,
            sources,
            tables,
            likelihood,
            inputs,
        }
    }

    /// Centres each group effect as far as suits the precision of its coordinate at the held τ.
    pub fn centre(&mut self, precision: impl Fn(usize) -> f64) {
        self.effects.centre(precision);
    }

    /// The shares of the diet without effects, at the last point evaluated.
    #[inline(always)]
    pub fn shares(&self) -> &[Lanes<S>] {
        &self.inputs[..self.likelihood.slots.sources]
    }

    /// Writes the gradient at `x`, and returns the log density if it is `valued`. Neither knows of
    /// walls or constraints.
    #[simd]
    pub fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], valued: bool) -> Lanes<S> {
        self.evaluations += 1;
        let mut value = self.forward(simd, x, valued);
        let (likelihood, inputs) = (&self.likelihood, &self.inputs[..]);
        match &mut self.blocks[..] {
            [block] => likelihood.evaluate(simd, inputs, block, valued),
            blocks => blocks.par_iter_mut().for_each(|block| likelihood.evaluate(simd, inputs, block, valued)),
        }
        let (first, rest) = self.blocks.split_at_mut(1);
        let (slots, slopes) = (&likelihood.slots, &mut first[0].slopes[..]);
        value += first[0].value;
        for block in rest {
            value += block.value;
            for (sum, &slope) in slopes.iter_mut().zip(&block.slopes) {
                *sum += slope;
            }
        }
        if !self.coordinates.effects.is_empty() {
            self.effects.backward(simd, x, &slopes[slots.ratios..], gradient);
        }
        self.errors.backward(simd, slots, inputs, slopes, gradient);
        if !self.sources.is_constant() {
            self.tables.backward(simd, slopes, &mut self.sources.slopes);
            self.sources.backward(simd, x, gradient);
        }
        self.diet.backward(simd, x, slots, (inputs, slopes), gradient);
        value
    }

    /// Computes the likelihood's inputs, and returns the rest of the log density if it is `valued`.
    #[simd]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], valued: bool) -> Lanes<S> {
        let slots = &self.likelihood.slots;
        let mut value = self.diet.forward(simd, x, slots, &mut self.inputs, valued);
        if !self.sources.is_constant() {
            value += self.sources.forward(simd, x, valued);
            self.tables.forward(&self.sources.values, &mut self.inputs);
        }
        value += self.errors.forward(simd, x, slots, &mut self.inputs, valued);
        if !self.coordinates.effects.is_empty() {
            self.effects.forward(simd, x, &mut self.inputs[slots.ratios..]);
            if valued {
                value += self.effects.log_prior(simd, x);
            }
        }

        value
    }

    /// Writes the model's named parameters at `x`, in the user's units.
    #[simd]
    pub fn parameters(&mut self, simd: S, x: &[Lanes<S>], values: &mut [Lanes<S>]) {
        self.forward(simd, x, false);
        let (slots, scale, places) = (&self.likelihood.slots, &self.model.scale, self.sources.places);
        let (inputs, sources) = (&self.inputs, &self.sources.values);
        let mut mean_ratio = splat(simd, 0.0);
        for (value, &parameter) in values.iter_mut().zip(&self.model.parameters) {
            *value = match parameter {
                Parameter::Share { source } => inputs[source],
                Parameter::Effect { effect, source } => {
                    let ratios = &inputs[slots.ratios + effect * (slots.sources - 1)..][..slots.sources - 1];
                    if source == 0 {
                        mean_ratio =
                            ratios.iter().fold(splat(simd, 0.0), |sum, &ratio| sum + ratio) / slots.sources as f64;
                    }
                    ratios.get(source).map_or(-mean_ratio, |&ratio| ratio - mean_ratio)
                }
                Parameter::Tau { scale } => self.effects.tau[scale].value,
                Parameter::Xi { tracer } => self.errors.scales[tracer].value,
                Parameter::Omega { tracer } | Parameter::ResidualSd { tracer } => {
                    inputs[slots.addends + tracer].sqrt() * scale.sd[tracer]
                }
                Parameter::ResidualCorrelation { tracer, other } => {
                    correlation(slots, &inputs[slots.addends..], tracer, other)
                }
                Parameter::DiscriminationError { level, tracer } => sources[places.discrimination_error(level, tracer)],
                Parameter::SourceMean { profile, tracer } => {
                    sources[places.mean(profile, tracer)] * scale.sd[tracer] + scale.centre[tracer]
                }
                Parameter::SourceSd { profile, tracer } => {
                    sources[places.spread(profile, tracer)].sqrt() * scale.sd[tracer]
                }
                Parameter::SourceCorrelation { profile, tracer, other } => {
                    correlation(slots, &sources[places.spread(profile, 0)..], tracer, other)
                }
            };
        }
    }
}

/// The correlation of two tracers, from the entries of their covariance.
#[inline(always)]
fn correlation<S: Simd>(slots: &Slots, entries: &[Lanes<S>], j: usize, l: usize) -> Lanes<S> {
    entries[slots.entry(j, l)] / (entries[j] * entries[l]).sqrt()
}

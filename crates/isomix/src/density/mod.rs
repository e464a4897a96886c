//! The log posterior density and its gradient, for four chains at once.
//!
//! Coordinates map to the likelihood's inputs through [`diet`], [`effects`], [`sources`] and
//! [`noise`], which also hold the priors. Derivatives flow back the same way. The value costs
//! logarithms that the gradient does not need, so it is computed only on request ([`Need`]).

mod anchors;
mod blocks;
mod coordinates;
mod covariance;
mod covarying;
mod diet;
mod effects;
mod gaussian;
mod likelihood;
mod noise;
mod positive;
mod products;
mod raw;
mod scatter;
mod slab;
mod slots;
mod sources;
mod tables;
#[cfg(test)]
mod tests;
mod tilt;

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub use coordinates::{Coordinates, Form};

use crate::base::limits::MAX_SOURCES;
use crate::lanes::{Lanes, exp, splat, zeros};
use crate::model::{Model, Parameter};
use crate::random::Random;
use blocks::Blocks;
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

/// The nodes of the first sketch.
const FIRST_NODES: usize = 8;
const MOST_NODES: usize = 64;

/// Whether a gradient's work is shared between threads.
pub fn is_threaded(model: &Model) -> bool {
    blocks::count(model, model.cells.cells.len()) > 1
}

/// What an evaluation is to give besides a gradient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Nothing, and the gradient may be approximate. Inside a trajectory any function of the position will do.
    Slope,
    /// An approximate value, which may lack a constant when there is one cell.
    Estimate,
    /// The exact value and gradient.
    Exact,
}

pub struct Density<'m, S: Simd> {
    pub simd: S,
    pub model: &'m Model,
    pub coordinates: Coordinates,
    /// The evaluations so far.
    pub evaluations: usize,
    /// Their rough nanoseconds.
    pub work: f64,
    /// Rough nanoseconds for all but the cells in one evaluation.
    overhead: f64,
    diet: diet::Diet<S>,
    effects: effects::Effects<S>,
    sources: sources::Sources<'m, S>,
    tables: tables::Tables,
    errors: noise::Errors<'m, S>,
    likelihood: likelihood::Likelihood<'m>,
    cells: Blocks<'m, S>,
    /// The fewer cells of an approximate evaluation, with their number of nodes.
    sketch: Option<(Blocks<'m, S>, usize)>,
    inputs: Vec<Lanes<S>>,
}

impl<'m, S: Simd> Density<'m, S> {
    pub fn new(simd: S, model: &'m Model) -> Self {
        let form = Form::new(model);
        let likelihood = likelihood::Likelihood::new(model, Slots::new(model, form.anchors()));
        let slots = &likelihood.slots;
        let raw_sizes = model.sources.iter().flat_map(|source| &source.raw).map(|block| block.tracers.len() as f64);
        let raw_cost: f64 = raw_sizes.map(|size| size * size * (size + 12.0)).sum();
        let overhead = 60.0 + raw_cost + 3.0 * slots.size as f64;
        let (cells, sketch) =
            (Blocks::new(simd, &likelihood, Cow::Borrowed(&model.cells)), sketch(simd, &likelihood, FIRST_NODES));
        let cost = overhead + sketch.as_ref().map_or(cells.cost, |(sketch, _)| sketch.cost);
        // A dense metric costs about a fifth of a nanosecond for each entry.
        let coordinates = Coordinates::new(model, form, ((25.0 * cost).sqrt() as usize).clamp(64, 200));
        let mut sources = sources::Sources::new(simd, model, &coordinates, slots);
        if model.is_cut() {
            sources.impute(model, slots, None);
        }
        let tables = tables::Tables::new(model, slots, sources.places);
        let mut inputs = zeros(simd, slots.size);
        tables.forward(&sources.values, &mut inputs);
        Self {
            simd,
            model,
            evaluations: 0,
            work: 0.0,
            overhead,
            diet: diet::Diet::new(simd, model, &coordinates),
            effects: effects::Effects::new(simd, model, &coordinates, slots),
            errors: noise::Errors::new(simd, model, &coordinates, slots, &mut inputs),
            cells,
            sketch,
            coordinates,
            sources,
            tables,
            likelihood,
            inputs,
        }
    }

    /// Rough nanoseconds for one evaluation.
    pub fn cost(&self, need: Need) -> f64 {
        let sketch = self.sketch.as_ref().filter(|_| need != Need::Exact);
        self.overhead + sketch.map_or(self.cells.cost, |(sketch, _)| sketch.cost)
    }

    /// Whether approximate evaluations use other cells than exact ones.
    pub fn is_sketched(&self) -> bool {
        self.sketch.is_some()
    }

    /// Doubles the sketch's nodes, or drops it once it would save little.
    pub fn refine(&mut self) {
        self.sketch = self.sketch.take().and_then(|(_, nodes)| sketch(self.simd, &self.likelihood, 2 * nodes));
        self.hold_noise(self.cells.scatter.as_ref().is_some_and(|scatter| scatter.held));
    }

    /// Holds or releases a covariance that is integrated out, where a search must hold the noise.
    pub fn hold_noise(&mut self, hold: bool) {
        let all = self.sketch.iter_mut().map(|(sketch, _)| sketch).chain([&mut self.cells]);
        all.flat_map(|cells| &mut cells.scatter)
            .for_each(|scatter| scatter.held = hold && self.coordinates.holds_noise);
    }

    /// Under a cut posterior, conditions each chain on a new draw of the sources.
    pub fn draw_sources(&mut self, random: &mut Random) {
        self.sources.impute(self.model, &self.likelihood.slots, Some(random));
        self.share_sources(None);
    }

    /// Conditions them on the measured sources again.
    pub fn measured_sources(&mut self) {
        self.sources.impute(self.model, &self.likelihood.slots, None);
        self.share_sources(None);
    }

    /// Conditions all chains on the last draw of one `chain`, or each on its own.
    pub fn share_sources(&mut self, chain: Option<usize>) {
        for (value, &drawn) in self.sources.values.iter_mut().zip(&self.sources.imputed) {
            *value = chain.map_or(drawn, |chain| splat(self.simd, drawn[chain]));
        }
        self.tables.forward(&self.sources.values, &mut self.inputs);
    }

    /// The derivatives of the log density at `x` by each of [`Model::cut_parameters`], in standardised units. Also
    /// writes the gradient, approximately.
    pub fn source_scores(&mut self, x: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> impl Iterator<Item = Lanes<S>> {
        self.evaluate(self.simd, x, gradient, Need::Slope);
        let cells = self.sketch.as_ref().map_or(&self.cells, |(sketch, _)| sketch);
        self.tables.backward(self.simd, cells.slopes(), &mut self.sources.slopes);
        self.sources.cut_slopes(self.model)
    }

    /// Centres the sources' covariances on the first of `points`, and rewrites all of them. Returns whether
    /// anything changed.
    pub fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
        self.sources.recentre(points)
    }

    /// Likewise straightens the slabs of well-measured diets.
    pub fn straighten(&mut self, points: &mut [Vec<f64>]) -> bool {
        if self.coordinates.linear() {
            return false;
        }
        let simd = self.simd;
        let mut evaluate = |point: &Vec<f64>| {
            let x: Vec<_> = point.iter().map(|&x| splat(simd, x)).collect();
            self.forward(simd, &x, Need::Slope);
            if let Some(scatter) = self.cells.gather(simd, &self.likelihood, &self.inputs) {
                let addends = &mut self.inputs[self.likelihood.slots.addends..][..self.model.tracers()];
                addends.iter_mut().enumerate().for_each(|(j, variance)| *variance = scatter.typical(j, j));
            }
            (x, self.inputs.clone())
        };
        let evaluated: Vec<_> = points.iter().map(&mut evaluate).collect();
        let survey = slab::Survey {
            model: self.model,
            slots: &self.likelihood.slots,
            inputs: evaluated[0].1.iter().map(|input| input[0]).collect(),
            known_sources: self.sources.is_constant() && !self.model.is_cut(),
        };
        let slabs = survey.slabs(&self.coordinates);
        if slabs.iter().all(|slab| slab.measured.is_empty()) {
            return false;
        }
        self.overhead += self.effects.straighten(simd, slabs);
        for (point, (mut x, inputs)) in points.iter_mut().zip(evaluated) {
            self.effects.locate(simd, &inputs, &mut x);
            *point = x.iter().map(|x| x[0]).collect();
        }
        true
    }

    /// The shares of the diet without effects, at the last point evaluated.
    #[inline(always)]
    pub fn shares(&self) -> &[Lanes<S>] {
        &self.inputs[..self.likelihood.slots.sources]
    }

    /// Adds the shares at `x` of each of the design's `groups` to `shares`.
    #[simd]
    pub fn push_shares(&mut self, simd: S, x: &[Lanes<S>], groups: &[usize], shares: &mut Vec<Lanes<S>>) {
        self.forward(simd, x, Need::Slope);
        let (slots, inputs) = (&self.likelihood.slots, &self.inputs);
        for group in groups.iter().map(|&group| &self.model.design.groups[group]) {
            let (start, mut total) = (shares.len(), splat(simd, 0.0));
            for (k, &present) in group.present.iter().enumerate() {
                let mut ratio = splat(simd, 0.0);
                for &(effect, weight) in group.loadings.iter().filter(|_| k + 1 < slots.sources) {
                    ratio += inputs[slots.effect(effect) + k] * weight;
                }
                shares.push(inputs[k] * exp(ratio) * f64::from(present));
                total += shares[start + k];
            }
            for share in &mut shares[start..] {
                *share /= total;
            }
        }
    }

    /// Writes the gradient at `x`, and returns the log density if it is needed. Neither knows of walls
    /// or constraints.
    #[simd]
    pub fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        (self.evaluations, self.work) = (self.evaluations + 1, self.work + self.cost(need));
        let prior = self.forward(simd, x, need);
        let cells = match &mut self.sketch {
            Some((sketch, _)) if need != Need::Exact => sketch,
            _ => &mut self.cells,
        };
        let (slots, inputs) = (&self.likelihood.slots, &self.inputs[..]);
        let (value, slopes) = cells.evaluate(simd, &self.likelihood, inputs, need != Need::Slope);
        self.errors.backward(simd, slots, inputs, slopes, gradient);
        self.effects.backward_levels(simd, x, slopes, gradient);
        self.diet.backward(slots, inputs, slopes, gradient);
        if !self.coordinates.linear() {
            self.effects.backward(simd, x, slots, (inputs, slopes), gradient);
        }
        if !self.sources.is_constant() {
            self.tables.backward(simd, slopes, &mut self.sources.slopes);
            self.sources.backward(simd, x, gradient);
        }
        prior + value
    }

    /// Computes the likelihood's inputs, and returns the rest of the log density if it is needed.
    #[simd]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], need: Need) -> Lanes<S> {
        let (slots, valued) = (&self.likelihood.slots, need != Need::Slope);
        let mut value = splat(simd, 0.0);
        if !self.sources.is_constant() {
            value += self.sources.forward(simd, x, need);
            self.tables.forward(&self.sources.values, &mut self.inputs);
        }
        if !self.coordinates.linear() {
            value += self.effects.forward(simd, x, slots, &mut self.inputs, valued);
        }
        value += self.diet.forward(simd, x, slots, &mut self.inputs, valued);
        value += self.effects.forward_levels(simd, x, &mut self.inputs, valued);
        value + self.errors.forward(simd, x, slots, &mut self.inputs, valued)
    }

    /// Writes the model's named parameters at `x`, in the user's units. A covariance that is integrated out is
    /// drawn given the rest.
    #[simd]
    pub fn parameters(&mut self, simd: S, x: &[Lanes<S>], values: &mut [Lanes<S>], random: &mut Random) {
        self.forward(simd, x, Need::Slope);
        if let Some(scatter) = self.cells.gather(simd, &self.likelihood, &self.inputs) {
            let (slots, drawn) = (&self.likelihood.slots, scatter.draw(simd, random));
            for (addend, &(j, l)) in self.inputs[slots.addends..].iter_mut().zip(&slots.pairs) {
                *addend = drawn[j * slots.tracers + l];
            }
        }
        let (slots, scale, places) = (&self.likelihood.slots, &self.model.scale, self.sources.places);
        let (inputs, sources) = (&self.inputs, &self.sources.values);
        let mut mean_ratio = splat(simd, 0.0);
        for (value, &parameter) in values.iter_mut().zip(&self.model.parameters) {
            *value = match parameter {
                Parameter::Share { source } => inputs[source],
                Parameter::Effect { effect, source } => {
                    let ratios = &inputs[slots.effect(effect)..][..slots.sources - 1];
                    if source == 0 {
                        mean_ratio = anchors::mean_ratio(ratios);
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

fn sketch<'m, S: Simd>(
    simd: S,
    likelihood: &likelihood::Likelihood<'m>,
    nodes: usize,
) -> Option<(Blocks<'m, S>, usize)> {
    let cells = (nodes <= MOST_NODES).then(|| likelihood.model.sketch(nodes))??;
    Some((Blocks::new(simd, likelihood, Cow::Owned(cells)), nodes))
}

/// The correlation of two tracers, from the entries of their covariance.
#[inline(always)]
fn correlation<S: Simd>(slots: &Slots, entries: &[Lanes<S>], j: usize, l: usize) -> Lanes<S> {
    entries[slots.entry(j, l)] / (entries[j] * entries[l]).sqrt()
}

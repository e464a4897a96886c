//! The log posterior density and its gradient, for four chains at once.
//!
//! The parts of the model take the unconstrained coordinates forward to the likelihood's inputs, and hold the priors.
//! The likelihood sums over cells of mixtures. Derivatives flow back the same way.

mod blocks;
mod covarying;
mod independent;
mod kernel;
mod likelihood;
mod residuals;
mod scatter;
#[cfg(test)]
mod tests;
mod walls;

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub use crate::model::coordinates::{Coordinates, Form};
use crate::model::pass::Need;

use crate::lanes::{Lanes, splat, zeros};
use crate::model::mixing::fast::{exp_effects, normalise};
use crate::model::pass::Pass;
use crate::model::predictor::Survey;
use crate::model::slots::Slots;
use crate::model::{Model, Passes};
use crate::random::Random;
use blocks::Blocks;
use likelihood::Likelihood;
use walls::MovingWalls;

/// The nodes of the first sketch.
const FIRST_NODES: usize = 8;
const MOST_NODES: usize = 64;

/// Whether a gradient's work is shared between threads.
pub fn is_threaded(model: &Model) -> bool {
    blocks::count(model, model.cells.cells.len()) > 1
}

#[derive(Clone)]
pub struct Density<'m, S: Simd> {
    pub simd: S,
    pub model: &'m Model,
    pub coordinates: Coordinates,
    /// Rough nanoseconds for all but the cells in one evaluation.
    overhead: f64,
    passes: Passes<'m, S>,
    likelihood: Likelihood<'m>,
    cells: Blocks<'m, S>,
    /// The fewer cells of an approximate evaluation, with their number of nodes.
    sketch: Option<(Blocks<'m, S>, usize)>,
    inputs: Vec<Lanes<S>>,
    walls: Option<MovingWalls<S>>,
    /// What [`Self::source_scores`] last gave.
    cut_gradient: Vec<Lanes<S>>,
}

impl<'m, S: Simd> Density<'m, S> {
    pub fn new(simd: S, model: &'m Model) -> Self {
        let form = Form::new(model);
        let likelihood = Likelihood::new(model, Slots::new(model, form.anchors()));
        let slots = &likelihood.slots;
        let overhead = 60.0 + model.sources.cost() + 3.0 * slots.size as f64 + 12.0 * model.weights.amounts().1 as f64;
        let (cells, sketch) =
            (Blocks::new(simd, &likelihood, Cow::Borrowed(&model.cells)), sketch(simd, &likelihood, FIRST_NODES));
        let cost = overhead + sketch.as_ref().map_or(cells.cost, |(sketch, _)| sketch.cost);
        // A dense metric costs about a fifth of a nanosecond for each entry.
        let coordinates = Coordinates::new(model, form, ((25.0 * cost).sqrt() as usize).clamp(64, 200));
        let mut inputs = zeros(simd, slots.size);
        let passes = Passes::new(simd, model, (&coordinates, slots), &mut inputs);
        let walls = MovingWalls::new(simd, model, &coordinates, slots);
        let mut density = Self {
            walls,
            simd,
            model,
            coordinates,
            overhead,
            passes,
            likelihood,
            cells,
            sketch,
            inputs,
            cut_gradient: Vec::new(),
        };
        density.measured_sources();
        density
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
        self.passes.impute(&self.likelihood.slots, Some(random));
        self.share_sources(None);
    }

    /// Conditions them on the measured sources again.
    pub fn measured_sources(&mut self) {
        self.passes.impute(&self.likelihood.slots, None);
        self.share_sources(None);
    }

    /// Conditions all chains on the last draw of one `chain`, or each on its own.
    pub fn share_sources(&mut self, chain: Option<usize>) {
        self.passes.condition(self.simd, chain, &mut self.inputs);
    }

    /// The derivatives of the log density at `x` by each of [`Model::cut_parameters`], in standardised units. Also
    /// writes the gradient, approximately.
    pub fn source_scores(&mut self, x: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> impl Iterator<Item = Lanes<S>> {
        self.evaluate(self.simd, x, gradient, Need::Gradient);
        let cells = self.sketch.as_ref().map_or(&self.cells, |(sketch, _)| sketch);
        self.cut_gradient.clear();
        self.passes.push_cut_gradient(self.simd, cells.adjoints(), &mut self.cut_gradient);
        self.cut_gradient.iter().copied()
    }

    /// Writes the part of the sources' means that the slabs do not follow, as an offset to `x`. Returns whether there is any.
    pub fn unfollowed(&mut self, x: &[Lanes<S>], offset: &mut [Lanes<S>]) -> bool {
        if self.passes.predictor.damped().next().is_none() {
            return false;
        }
        self.forward(self.simd, x, Need::Gradient);
        offset.fill(splat(self.simd, 0.0));
        self.passes.predictor.damped().for_each(|effect| effect.add_unfollowed(&self.inputs, offset));
        true
    }

    /// Centres the parts' coordinates on the first of `points`, and rewrites all of them. Returns whether anything
    /// changed.
    pub fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
        self.passes.recentre(points)
    }

    /// Likewise straightens the slabs of well-measured diets, and the ridge between the diets and an extent.
    pub fn straighten(&mut self, points: &mut [Vec<f64>]) -> bool {
        if (self.coordinates.linear() && !self.passes.extent.has_logits()) || !self.model.capabilities.straightening {
            return false;
        }
        let simd = self.simd;
        let mut evaluate = |point: &Vec<f64>| {
            let x: Vec<_> = point.iter().map(|&x| splat(simd, x)).collect();
            self.set_inputs(simd, &x);
            if let Some(scatter) = self.cells.gather(simd, &self.likelihood, &self.inputs) {
                let addends = &mut self.inputs[self.likelihood.slots.addends..][..self.model.tracers()];
                addends.iter_mut().enumerate().for_each(|(j, variance)| *variance = scatter.typical(j, j));
            }
            (x, self.inputs.clone())
        };
        let evaluated: Vec<_> = points.iter().map(&mut evaluate).collect();
        let (slots, first) = (&self.likelihood.slots, &evaluated[0].1);
        let survey = Survey::new(self.model, slots, first);
        let slabs = if self.coordinates.linear() { Vec::new() } else { survey.slabs(&self.coordinates) };
        let has_slabs = slabs.iter().any(|slab| !slab.measured.is_empty());
        let ridge_cost = self.passes.extent.straighten(simd, slots, &survey, first);
        if has_slabs {
            self.overhead += self.passes.predictor.straighten(simd, slabs, survey.information());
        } else if ridge_cost.is_none() {
            return false;
        }
        self.overhead += ridge_cost.unwrap_or(0.0);
        for (point, (mut x, inputs)) in points.iter_mut().zip(evaluated) {
            if has_slabs {
                self.passes.predictor.unconstrain(simd, &inputs, &mut x);
            }
            self.passes.extent.unconstrain(simd, slots, &inputs, &mut x);
            *point = x.iter().map(|x| x[0]).collect();
        }
        true
    }

    /// The number of walls that move with the concentrations, and of the first coordinates that they depend on.
    pub fn moving_walls(&self) -> (usize, usize) {
        self.walls.as_ref().map_or((0, 0), |walls| (walls.len(), walls.reach))
    }

    /// The shares of each diet that has a prior at the last point evaluated, and then any walls that move.
    #[inline(always)]
    pub fn shares(&self) -> &[Lanes<S>] {
        if let Some(walls) = &self.walls {
            return &walls.values;
        }
        self.passes.shares.level_diets().unwrap_or(&self.inputs[..self.likelihood.slots.sources])
    }

    /// Adds the shares at `x` of each of the design's `groups` to `shares`, and then the logit of any extent.
    #[simd]
    pub fn push_shares(&mut self, simd: S, x: &[Lanes<S>], groups: &[usize], shares: &mut Vec<Lanes<S>>) {
        self.forward(simd, x, Need::Gradient);
        let (slots, inputs) = (&self.likelihood.slots, &self.inputs);
        for group in groups.iter().map(|&group| &self.model.design.groups[group]) {
            let start = shares.len();
            shares.resize(start + slots.sources, splat(simd, 0.0));
            exp_effects(simd, slots, &group.loadings, inputs, &mut shares[start..]);
            normalise(&group.present, inputs, &mut shares[start..]);
            for (share, &base) in shares[start..].iter_mut().zip(inputs) {
                *share *= base;
            }
        }
        shares.extend(self.model.extent.design.as_ref().map(|_| inputs[slots.extent]));
    }

    /// Writes the gradient at `x`, and returns the log density if it is needed. Neither knows of walls
    /// or constraints.
    #[simd]
    pub fn evaluate(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        let prior = self.forward(simd, x, need);
        if let Some(walls) = &mut self.walls {
            walls.update(simd, &self.likelihood.slots, &self.inputs, &self.passes.weights);
        }
        let cells = match &mut self.sketch {
            Some((sketch, _)) if need != Need::Exact => sketch,
            _ => &mut self.cells,
        };
        let (value, adjoints) = cells.evaluate(simd, &self.likelihood, &self.inputs, need.has_value());
        if self.passes.extent.has_logits() {
            self.passes.extent.backward_logits(simd, x, &self.likelihood.slots, (&self.inputs, adjoints), gradient);
        }
        self.passes.backward(simd, x, &self.likelihood.slots, (&self.inputs, adjoints), gradient);
        prior + value
    }

    /// Computes the likelihood's inputs, and returns the rest of the log density if it is needed.
    #[simd]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], need: Need) -> Lanes<S> {
        let (slots, inputs) = (&self.likelihood.slots, &mut self.inputs);
        let mut sum = self.passes.forward(simd, x, slots, inputs, need);
        if self.passes.extent.has_logits() {
            sum += self.passes.extent.forward_logits(simd, x, slots, inputs, need.has_value());
        }
        sum
    }

    /// Sets the inputs from which parameters are read. An extent follows the sources' tables, which a gradient may only
    /// approximate.
    #[inline(always)]
    fn set_inputs(&mut self, simd: S, x: &[Lanes<S>]) {
        self.forward(simd, x, if self.passes.extent.has_logits() { Need::Exact } else { Need::Gradient });
    }

    /// Writes the model's named parameters at `x`, in the user's units. A covariance that is integrated out is
    /// drawn given the rest.
    #[simd]
    pub fn parameters(&mut self, simd: S, x: &[Lanes<S>], values: &mut [Lanes<S>], random: &mut Random) {
        self.set_inputs(simd, x);
        let slots = &self.likelihood.slots;
        if let Some(scatter) = self.cells.gather(simd, &self.likelihood, &self.inputs) {
            let drawn = scatter.draw(simd, random);
            for (addend, &(j, l)) in self.inputs[slots.addends..].iter_mut().zip(&slots.pairs) {
                *addend = drawn[j * slots.tracers + l];
            }
        }
        self.passes.constrain(slots, &self.inputs, &self.model.parameters, values);
    }
}

/// The smallest sketch with at least so many `nodes`.
fn sketch<'m, S: Simd>(simd: S, likelihood: &Likelihood<'m>, nodes: usize) -> Option<(Blocks<'m, S>, usize)> {
    let model = likelihood.model;
    let counts = (0..).map(|doublings| nodes << doublings);
    let mut counts = counts.take_while(|&nodes| model.capabilities.sketching && nodes <= MOST_NODES);
    let (cells, nodes) = counts.find_map(|nodes| Some((model.sketch(nodes)?, nodes)))?;
    Some((Blocks::new(simd, likelihood, Cow::Owned(cells)), nodes))
}

//! The log ratios of anchors and effects, from their coordinates, with their priors.
//!
//! An effect is its prior SD times its coordinates, unless it is a [`Tilt`] or follows from the anchors.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::anchors::Frame;
use super::positive::Positive;
use super::slab::{Slab, against_last};
use super::tilt::{Spread, Tilt};
use super::{Coordinates, Slots, with_sources};
use crate::lanes::{Lanes, add_scaled, dot, splat};
use crate::model::{Model, PositivePrior};

/// About the prior SD of a diet's log shares, which is the unit of anchors and fixed effects.
const ANCHOR_SD: f64 = 1.3;

/// An effect that is a multiple of its coordinates.
#[derive(Debug, Clone, Copy)]
struct Plain {
    slot: usize,
    offset: usize,
    spread: usize,
    /// The prior precision of a coordinate.
    precision: f64,
}

pub struct Effects<S: Simd> {
    plain: Vec<Plain>,
    frame: Option<Frame>,
    anchors: Vec<Tilt<S>>,
    levels: Vec<Tilt<S>>,
    /// The number of coordinates of each effect.
    width: usize,
    /// The directions of a plain effect's coordinates, as [`against_last`] lays them out.
    basis: Vec<f64>,
    tau_prior: PositivePrior,
    tau_offset: usize,
    pub tau: Vec<Positive<S>>,
    /// Each τ, and then [`ANCHOR_SD`].
    spreads: Vec<Spread<S>>,
}

impl<S: Simd> Effects<S> {
    pub fn new(simd: S, model: &Model, coordinates: &Coordinates, slots: &Slots) -> Self {
        let (scales, one) = (model.design.scales.len(), splat(simd, 1.0));
        let plain = |&(effect, offset): &(usize, usize)| {
            let scale = model.effect_scale(effect);
            let precision = scale.map_or((ANCHOR_SD / model.fixed_effect_sd(effect)).powi(2), |_| 1.0);
            Plain { slot: slots.effect(effect), offset, spread: scale.unwrap_or(scales), precision }
        };
        let anchors = 0..coordinates.form.anchors();
        Self {
            plain: coordinates.effects.iter().map(plain).collect(),
            frame: coordinates.frame().cloned(),
            anchors: anchors.map(|anchor| Tilt::new(simd, Slab::unmeasured(model, slots, anchor))).collect(),
            levels: Vec::new(),
            width: slots.sources - 1,
            basis: if coordinates.effects.is_empty() { Vec::new() } else { against_last(&model.log_directions()) },
            tau_prior: model.options.tau,
            tau_offset: coordinates.tau,
            tau: vec![Positive::one(simd); scales],
            spreads: vec![Spread { sd: one * ANCHOR_SD, precision: one * ANCHOR_SD.powi(-2), slope: one }; scales + 1],
        }
    }

    /// Gives all anchors and some levels new coordinates. Returns the nanoseconds that they cost.
    pub fn straighten(&mut self, simd: S, slabs: Vec<Slab>) -> f64 {
        (self.levels, self.anchors) =
            slabs.into_iter().map(|slab| Tilt::new(simd, slab)).partition(|tilt| tilt.slab.is_level);
        let tilted: std::collections::HashSet<_> = self.levels.iter().map(|level| level.slab.slot).collect();
        self.plain.retain(|plain| !tilted.contains(&plain.slot));
        self.anchors.iter().chain(&self.levels).map(Tilt::cost).sum()
    }

    /// Rewrites the straightened coordinates in `x` so that they give the log ratios in `inputs`.
    pub fn locate(&mut self, simd: S, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        self.set_spreads(simd, x);
        self.anchors.iter_mut().chain(&mut self.levels).for_each(|tilt| tilt.locate(simd, &self.spreads, inputs, x));
    }

    #[inline(always)]
    fn set_spreads(&mut self, simd: S, x: &[Lanes<S>]) {
        for ((tau, spread), &x) in self.tau.iter_mut().zip(&mut self.spreads).zip(&x[self.tau_offset..]) {
            *tau = Positive::new(self.tau_prior, x);
            *spread = Spread { sd: tau.value, precision: 1.0 / (tau.value * tau.value), slope: splat(simd, 0.0) };
        }
    }

    /// Writes the log ratios of the intercept, if it has anchors, and of all effects but the straightened
    /// levels. Returns their log prior if it is `valued`.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        self.set_spreads(simd, x);
        with_sources!(self.width + 1, (ROOM, sources) => self.forward_plain::<ROOM>(simd, sources - 1, x, inputs));
        let mut sum = if valued { self.plain_prior(simd, x) } else { splat(simd, 0.0) };
        for anchor in &mut self.anchors {
            sum += anchor.forward(simd, x, &self.spreads, inputs, valued);
        }
        if let Some(frame) = &self.frame {
            sum += frame.forward(simd, slots, inputs);
        }
        sum
    }

    /// Writes the straightened levels, which need the intercept. Returns their log prior if it is `valued`.
    #[inline(always)]
    pub fn forward_levels(&mut self, simd: S, x: &[Lanes<S>], inputs: &mut [Lanes<S>], valued: bool) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for level in &mut self.levels {
            sum += level.forward(simd, x, &self.spreads, inputs, valued);
        }
        sum
    }

    #[inline(always)]
    fn forward_plain<const ROOM: usize>(&self, simd: S, width: usize, x: &[Lanes<S>], inputs: &mut [Lanes<S>]) {
        let mut ratios = [splat(simd, 0.0); ROOM];
        for effect in &self.plain {
            let (basis, sd) = (&self.basis[..width * (width + 1)], self.spreads[effect.spread].sd);
            ratios[..width].fill(splat(simd, 0.0));
            for (i, &x) in x[effect.offset..][..width].iter().enumerate() {
                add_scaled(&mut ratios[..width], x * sd, &basis[i * (width + 1)..]);
            }
            inputs[effect.slot..][..width].copy_from_slice(&ratios[..width]);
        }
    }

    #[inline(always)]
    fn plain_prior(&self, simd: S, x: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (tau, &x) in self.tau.iter().zip(&x[self.tau_offset..]) {
            sum += tau.log_prior(self.tau_prior, x);
        }
        for effect in &self.plain {
            let x = &x[effect.offset..][..self.width];
            sum -= 0.5 * effect.precision * dot(x, x);
        }
        sum
    }

    /// The reverse of [`Self::forward_levels`].
    #[inline(always)]
    pub fn backward_levels(&mut self, simd: S, x: &[Lanes<S>], slopes: &mut [Lanes<S>], gradient: &mut [Lanes<S>]) {
        for level in self.levels.iter_mut().rev() {
            level.backward(simd, x, &mut self.spreads, slopes, gradient);
        }
    }

    /// Turns the derivatives by the log ratios into those by the coordinates, and adds the prior's.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, slopes): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        if let Some(frame) = &self.frame {
            frame.backward(slots, inputs, slopes);
        }
        for anchor in &mut self.anchors {
            anchor.backward(simd, x, &mut self.spreads, slopes, gradient);
        }
        with_sources!(self.width + 1, (ROOM, sources) => self.backward_plain::<ROOM>(sources - 1, x, slopes, gradient));
        for ((tau, spread), gradient) in self.tau.iter().zip(&self.spreads).zip(&mut gradient[self.tau_offset..]) {
            *gradient = tau.slope(spread.slope);
        }
    }

    #[inline(always)]
    fn backward_plain<const ROOM: usize>(
        &mut self,
        width: usize,
        x: &[Lanes<S>],
        slopes: &[Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        for effect in &self.plain {
            let (basis, spread) = (&self.basis[..width * (width + 1)], &mut self.spreads[effect.spread]);
            let (x, gradient) = (&x[effect.offset..][..width], &mut gradient[effect.offset..][..width]);
            for (i, gradient) in gradient.iter_mut().enumerate() {
                *gradient = dot(&slopes[effect.slot..][..width], &basis[i * (width + 1)..]) * spread.sd;
            }
            spread.slope += dot(x, gradient);
            add_scaled(gradient, splat(spread.sd.simd, -effect.precision), x);
        }
    }
}

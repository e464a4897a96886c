//! The log ratios of the intercept and the effects, from their coordinates, with the effects' priors.
//!
//! An effect is non-centred, its prior SD times its coordinates, unless it has a [`SlabTransform`] or follows from
//! the anchors.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::anchors::{Frame, mean_ratio};
use super::slab::{Slab, against_last};
use super::transform::{PriorScale, SlabTransform};
use super::{EffectSd, SCALES};
use crate::lanes::{Lanes, add_scaled, dot, splat};
use crate::model::coordinates::{Coordinates, Form};
use crate::model::math::positive::Positive;
use crate::model::math::with_sources;
use crate::model::pass::{self, Need};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};

/// About the prior SD of a diet's log shares, which is the unit of anchors and fixed effects.
const ANCHOR_SD: f64 = 1.3;

/// An effect that is a multiple of its coordinates.
#[derive(Debug, Clone, Copy)]
struct NonCentred {
    slot: usize,
    offset: usize,
    scale: usize,
    /// The prior precision of a coordinate.
    precision: f64,
}

pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    /// Whether the shares are their own coordinates, so that there are no log ratios.
    linear: bool,
    /// Under [`Form::Logs`], the slots of the intercept and of the effects that follow from the first coordinates.
    implied: Vec<usize>,
    non_centred: Vec<NonCentred>,
    frame: Option<Frame>,
    anchors: Vec<SlabTransform<S>>,
    levels: Vec<SlabTransform<S>>,
    /// The directions of a non-centred effect's coordinates, as [`against_last`] lays them out.
    basis: Vec<f64>,
    tau_offset: usize,
    tau: Vec<Positive<S>>,
    /// Each τ, and then [`ANCHOR_SD`].
    scales: Vec<PriorScale<S>>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), _: &mut [Lanes<S>]) -> Self {
        let (scales, one) = (model.design.scales.len(), splat(simd, 1.0));
        let non_centred = |&(effect, offset): &(usize, usize)| {
            let (scale, precision) = match model.predictor.sds[effect] {
                EffectSd::Fixed(sd) => (scales, (ANCHOR_SD / sd).powi(2)),
                EffectSd::Tau(scale) => (scale, 1.0),
                EffectSd::Implied => unreachable!("it has no coordinates"),
            };
            NonCentred { slot: slots.effect(effect), offset, scale, precision }
        };
        let implied =
            [slots.intercept].into_iter().chain(model.shares.effects.clone().map(|effect| slots.effect(effect)));
        let anchor = |anchor| SlabTransform::new(simd, Slab::unmeasured(model, slots, anchor));
        let unit = PriorScale { sd: one * ANCHOR_SD, precision: one * ANCHOR_SD.powi(-2), adjoint: one };
        Self {
            model,
            linear: coordinates.linear(),
            implied: if matches!(coordinates.form, Form::Logs) { implied.collect() } else { Vec::new() },
            non_centred: coordinates.effects.iter().map(non_centred).collect(),
            frame: coordinates.form.frame().cloned(),
            anchors: (0..coordinates.form.anchors()).map(anchor).collect(),
            levels: Vec::new(),
            basis: if coordinates.effects.is_empty() { Vec::new() } else { against_last(&model.log_directions()) },
            tau_offset: coordinates.offset(SCALES),
            tau: vec![Positive::one(simd); scales],
            scales: vec![unit; scales + 1],
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], slots: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        if self.linear { splat(simd, 0.0) } else { self.forward_ratios(simd, x, slots, inputs, need.has_value()) }
    }

    #[inline(always)]
    fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        if !self.linear {
            self.backward_ratios(simd, x, slots, (inputs, adjoints), gradient);
        }
    }

    #[inline(always)]
    fn constrain(&self, slots: &Slots, inputs: &[Lanes<S>], _: &[Parameter], values: &mut [Lanes<S>]) {
        let (effects, taus) = values.split_at_mut(values.len() - self.tau.len());
        for (effect, values) in effects.chunks_exact_mut(slots.sources).enumerate() {
            let ratios = &inputs[slots.effect(effect)..][..slots.sources - 1];
            let mean = mean_ratio(ratios);
            for (value, &ratio) in values.iter_mut().zip(ratios) {
                *value = ratio - mean;
            }
            values[ratios.len()] = -mean;
        }
        taus.iter_mut().zip(&self.tau).for_each(|(value, tau)| *value = tau.value);
    }
}

impl<S: Simd> Pass<'_, S> {
    /// Gives all anchors and some levels new coordinates. Returns the nanoseconds that they cost.
    pub fn straighten(&mut self, simd: S, slabs: Vec<Slab>) -> f64 {
        (self.levels, self.anchors) =
            slabs.into_iter().map(|slab| SlabTransform::new(simd, slab)).partition(|effect| effect.slab.is_level);
        let straightened: std::collections::HashSet<_> = self.levels.iter().map(|level| level.slab.slot).collect();
        self.non_centred.retain(|effect| !straightened.contains(&effect.slot));
        self.anchors.iter().chain(&self.levels).map(SlabTransform::cost).sum()
    }

    /// Rewrites the straightened coordinates in `x` so that they give the log ratios in `inputs`.
    pub fn unconstrain(&mut self, simd: S, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        self.set_scales(simd, x);
        for effect in self.anchors.iter_mut().chain(&mut self.levels) {
            effect.unconstrain(simd, &self.scales, inputs, x);
        }
    }

    #[inline(always)]
    fn set_scales(&mut self, simd: S, x: &[Lanes<S>]) {
        for ((tau, scale), &x) in self.tau.iter_mut().zip(&mut self.scales).zip(&x[self.tau_offset..]) {
            *tau = Positive::new(self.model.spec.tau, x);
            *scale = PriorScale { sd: tau.value, precision: 1.0 / (tau.value * tau.value), adjoint: splat(simd, 0.0) };
        }
    }

    /// The straightened levels come last, because they need the intercept and the other effects.
    #[simd]
    fn forward_ratios(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let last = slots.sources - 1;
        self.set_scales(simd, x);
        with_sources!(slots.sources, (CAPACITY, sources) => {
            self.forward_non_centred::<CAPACITY>(simd, sources - 1, x, inputs);
        });
        let mut sum = if with_value { self.non_centred_prior(simd, last, x) } else { splat(simd, 0.0) };
        for anchor in &mut self.anchors {
            sum += anchor.forward(simd, x, &self.scales, inputs, with_value);
        }
        if let Some(frame) = &self.frame {
            sum += frame.forward(simd, slots, inputs);
        }
        for (row, &slot) in self.implied.iter().enumerate() {
            let ratios = &mut inputs[slot..][..last];
            ratios.fill(splat(simd, 0.0));
            for (diet, logs) in x.chunks_exact(last + 1).take(self.implied.len()).enumerate() {
                let weight = self.model.shares.weights[(row, diet)];
                for (ratio, &log) in ratios.iter_mut().zip(logs) {
                    *ratio += (log - logs[last]) * weight;
                }
            }
        }
        for level in &mut self.levels {
            sum += level.forward(simd, x, &self.scales, inputs, with_value);
        }
        sum
    }

    #[inline(always)]
    fn forward_non_centred<const CAPACITY: usize>(
        &self,
        simd: S,
        width: usize,
        x: &[Lanes<S>],
        inputs: &mut [Lanes<S>],
    ) {
        let mut ratios = [splat(simd, 0.0); CAPACITY];
        for effect in &self.non_centred {
            let (basis, sd) = (&self.basis[..width * (width + 1)], self.scales[effect.scale].sd);
            ratios[..width].fill(splat(simd, 0.0));
            for (i, &x) in x[effect.offset..][..width].iter().enumerate() {
                add_scaled(&mut ratios[..width], x * sd, &basis[i * (width + 1)..]);
            }
            inputs[effect.slot..][..width].copy_from_slice(&ratios[..width]);
        }
    }

    /// The log prior of those effects and of each τ.
    #[inline(always)]
    fn non_centred_prior(&self, simd: S, width: usize, x: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (tau, &x) in self.tau.iter().zip(&x[self.tau_offset..]) {
            sum += tau.log_prior(self.model.spec.tau, x);
        }
        for effect in &self.non_centred {
            let x = &x[effect.offset..][..width];
            sum -= 0.5 * effect.precision * dot(x, x);
        }
        sum
    }

    #[simd]
    fn backward_ratios(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let last = slots.sources - 1;
        for level in self.levels.iter_mut().rev() {
            level.backward(simd, x, &mut self.scales, adjoints, gradient);
        }
        for (row, &slot) in self.implied.iter().enumerate() {
            for (diet, gradient) in gradient.chunks_exact_mut(last + 1).take(self.implied.len()).enumerate() {
                let weight = self.model.shares.weights[(row, diet)];
                for (k, &by_ratio) in adjoints[slot..][..last].iter().enumerate() {
                    gradient[k] += by_ratio * weight;
                    gradient[last] -= by_ratio * weight;
                }
            }
        }
        if let Some(frame) = &self.frame {
            frame.backward(slots, inputs, adjoints);
        }
        for anchor in &mut self.anchors {
            anchor.backward(simd, x, &mut self.scales, adjoints, gradient);
        }
        with_sources!(slots.sources, (CAPACITY, sources) => {
            self.backward_non_centred::<CAPACITY>(sources - 1, x, adjoints, gradient);
        });
        for ((tau, scale), gradient) in self.tau.iter().zip(&self.scales).zip(&mut gradient[self.tau_offset..]) {
            *gradient = tau.gradient(scale.adjoint);
        }
    }

    #[inline(always)]
    fn backward_non_centred<const CAPACITY: usize>(
        &mut self,
        width: usize,
        x: &[Lanes<S>],
        adjoints: &[Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        for effect in &self.non_centred {
            let (basis, scale) = (&self.basis[..width * (width + 1)], &mut self.scales[effect.scale]);
            let (x, gradient) = (&x[effect.offset..][..width], &mut gradient[effect.offset..][..width]);
            for (i, gradient) in gradient.iter_mut().enumerate() {
                *gradient = dot(&adjoints[effect.slot..][..width], &basis[i * (width + 1)..]) * scale.sd;
            }
            scale.adjoint += dot(x, gradient);
            add_scaled(gradient, splat(scale.sd.simd, -effect.precision), x);
        }
    }
}

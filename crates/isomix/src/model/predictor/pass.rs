//! The log ratios of the intercept and the effects, from their coordinates, with the effects' priors.
//!
//! An effect is [`Scaled`], unless it has a [`SlabTransform`] or follows from
//! the anchors.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::anchors::{Frame, mean_ratio};
use super::scaled::{Effect, Scaled};
use super::slab::{Slab, against_last};
use super::survey::Information;
use super::transform::{PriorScale, SlabTransform};
use super::{EffectSd, SCALES};
use crate::lanes::{Lanes, splat};
use crate::model::coordinates::{Coordinates, Form};
use crate::model::math::positive::Positive;
use crate::model::math::with_sources;
use crate::model::pass::{self, Need};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};

/// About the prior SD of a diet's log shares, which is the unit of anchors and fixed effects.
const ANCHOR_SD: f64 = 1.3;

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    /// Whether the shares are their own coordinates, so that there are no log ratios.
    linear: bool,
    /// Under [`Form::Logs`], the slots of the intercept and of the effects that follow from the first coordinates.
    implied: Vec<usize>,
    scaled: Scaled<S>,
    frame: Option<Frame>,
    anchors: Vec<SlabTransform<S>>,
    levels: Vec<SlabTransform<S>>,
    tau_offset: usize,
    tau: Vec<Positive<S>>,
    /// Each τ, and then [`ANCHOR_SD`].
    scales: Vec<PriorScale<S>>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), _: &mut [Lanes<S>]) -> Self {
        let (scales, one) = (model.design.scales.len(), splat(simd, 1.0));
        let scaled = |&(effect, offset): &(usize, usize)| {
            let (scale, precision) = match model.predictor.sds[effect] {
                EffectSd::Fixed(sd) => (scales, (ANCHOR_SD / sd).powi(2)),
                EffectSd::Tau(scale) => (scale, 1.0),
                EffectSd::Implied => unreachable!("it has no coordinates"),
            };
            Effect { slot: slots.effect(effect), offset, scale, precision, varying: (scale < scales).then_some(effect) }
        };
        let basis = if coordinates.effects.is_empty() { Vec::new() } else { against_last(&model.log_directions()) };
        let unknown = Information { basis, each: vec![0.0; slots.sources - 1], counts: Vec::new() };
        let implied =
            [slots.intercept].into_iter().chain(model.shares.effects.clone().map(|effect| slots.effect(effect)));
        let anchor = |anchor| SlabTransform::new(simd, Slab::unmeasured(model, slots, anchor));
        let unit = PriorScale { sd: one * ANCHOR_SD, precision: one * ANCHOR_SD.powi(-2), adjoint: one };
        Self {
            model,
            linear: coordinates.linear(),
            implied: if matches!(coordinates.form, Form::Logs) { implied.collect() } else { Vec::new() },
            scaled: Scaled::new(simd, coordinates.effects.iter().map(scaled).collect(), unknown),
            frame: coordinates.form.frame().cloned(),
            anchors: (0..coordinates.form.anchors()).map(anchor).collect(),
            levels: Vec::new(),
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
    /// Gives the anchors and the effects new coordinates. Returns the further nanoseconds that they cost.
    pub fn straighten(&mut self, simd: S, slabs: Vec<Slab>, information: Information) -> f64 {
        (self.levels, self.anchors) =
            slabs.into_iter().map(|slab| SlabTransform::new(simd, slab)).partition(|effect| effect.slab.is_level);
        let straightened: std::collections::HashSet<_> = self.levels.iter().map(|level| level.slab.slot).collect();
        let rest = self.scaled.effects.iter().filter(|effect| !straightened.contains(&effect.slot));
        self.scaled = Scaled::new(simd, rest.copied().collect(), information);
        self.anchors.iter().chain(&self.levels).map(SlabTransform::cost).sum()
    }

    /// The slabs that follow a draw of the sources only in part.
    pub fn damped(&self) -> impl Iterator<Item = &SlabTransform<S>> {
        let all = self.anchors.iter().chain(&self.levels);
        all.filter(|effect| effect.slab.measured.iter().any(|measured| measured.damping > 1.0))
    }

    /// Rewrites the straightened coordinates in `x` so that they give the log ratios in `inputs`.
    pub fn unconstrain(&mut self, simd: S, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        self.set_scales(simd, x);
        self.scaled.unconstrain(self.model.study.sources.len() - 1, inputs, x);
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
        self.scaled.set_scales(&self.scales);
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
            self.scaled.forward(&mut [splat(simd, 0.0); CAPACITY][..sources - 1], x, inputs);
        });
        let mut sum = splat(simd, 0.0);
        if with_value {
            sum = self.scaled.log_prior(simd, last, x);
            for (tau, &x) in self.tau.iter().zip(&x[self.tau_offset..]) {
                sum += tau.log_prior(self.model.spec.tau, x);
            }
        }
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
            self.scaled.backward(sources - 1, (x, gradient), adjoints, &mut self.scales);
        });
        for ((tau, scale), gradient) in self.tau.iter().zip(&self.scales).zip(&mut gradient[self.tau_offset..]) {
            *gradient = tau.gradient(scale.adjoint);
        }
    }
}

//! The extent's logits and each stratum's table of directions, from their coordinates, with their priors.
//!
//! An effect with the prior SD `τ`, to which the data give the precision `I`, is `x τ / √(1 + τ² I)`. So it is
//! non-centred where the data say little, and centred where they say much. The intercept and the fixed effects are
//! also shifted along a [`Ridge`], which needs every other input. So the logits have a pass of their own, after all others.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::curve::logistic;
use super::ridge::Ridge;
use super::{EFFECTS, SCALES, SHARED, information};
use crate::lanes::{Lanes, dot, ln, splat, zeros};
use crate::model::coordinates::Coordinates;
use crate::model::math::positive::Positive;
use crate::model::pass::{self, Need};
use crate::model::predictor::{EffectSd, Survey};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};

/// `inputs[slot] = constant + weight × errors[error]`.
#[derive(Clone)]
struct Term {
    slot: u32,
    error: u32,
    constant: f64,
    weight: f64,
}

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    /// Where the intercept, the errors, the scales and the effects are among the coordinates.
    intercept: Option<usize>,
    offsets: [usize; 3],
    /// The slot of the intercept, which the effects follow.
    slot: usize,
    terms: Vec<Term>,
    /// Whether the tables are written anew at every point.
    tables_vary: bool,
    /// Each `u`, and then a zero for the tracers that have none.
    errors: Vec<Lanes<S>>,
    tau: Vec<Positive<S>>,
    /// By effect, `I`, and `1 / (1 + τ² I)` at the last point.
    information: Vec<f64>,
    shrinkage: Vec<Lanes<S>>,
    ridge: Option<Ridge<S>>,
    /// For the intercept and then each effect, what the ridge adds to it, and the derivative by that.
    shifts: Vec<Lanes<S>>,
    by_shift: Vec<Lanes<S>>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self {
        let (part, mut terms) = (&model.extent, Vec::new());
        for (index, stratum) in model.cells.strata.iter().enumerate().filter(|_| model.study.extent.is_some()) {
            for (j, k) in (0..slots.tracers).flat_map(|j| (0..slots.sources).map(move |k| (j, k))) {
                let (concentration, (mean, sd)) =
                    (model.weights.of(stratum)[j * slots.sources + k], model.direction(stratum, k, j));
                let error = part.uncertain.iter().position(|&other| other == j).unwrap_or(part.uncertain.len());
                let slot = (slots.directions(index, j) + k) as u32;
                terms.push(Term {
                    slot,
                    error: error as u32,
                    constant: concentration * mean,
                    weight: concentration * sd,
                });
            }
            inputs[slots.extent] = splat(simd, 1.0);
        }
        let intercept = part.design.as_ref().map(|_| coordinates.offset(SHARED));
        let errors = coordinates.offset(SHARED) + usize::from(intercept.is_some());
        Self {
            model,
            intercept,
            offsets: [errors, coordinates.offset(SCALES), coordinates.offset(EFFECTS)],
            slot: slots.extent,
            terms,
            tables_vary: !part.uncertain.is_empty() || part.is_trophic && model.sources.tables_vary(model),
            errors: zeros(simd, part.uncertain.len() + 1),
            tau: vec![Positive::one(simd); part.scales()],
            information: information::of_effects(model),
            shrinkage: zeros(simd, part.sds.len()),
            ridge: None,
            shifts: zeros(simd, part.sds.len() + 1),
            by_shift: zeros(simd, part.sds.len() + 1),
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], _: &Slots, inputs: &mut [Lanes<S>], _: Need) -> Lanes<S> {
        let count = self.errors.len() - 1;
        if count > 0 {
            self.errors[..count].copy_from_slice(&x[self.offsets[0]..][..count]);
        }
        if self.tables_vary {
            self.write_tables(inputs);
        }
        if count > 0 { dot(&self.errors, &self.errors) * -0.5 } else { splat(simd, 0.0) }
    }

    #[inline(always)]
    fn backward(
        &mut self,
        _: S,
        _: &[Lanes<S>],
        _: &Slots,
        (_, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let (errors, count) = (self.offsets[0], self.errors.len() - 1);
        for error in 0..count {
            gradient[errors + error] = -self.errors[error];
        }
        for term in &self.terms {
            if (term.error as usize) < count {
                gradient[errors + term.error as usize] += adjoints[term.slot as usize] * term.weight;
            }
        }
    }

    #[inline(always)]
    fn constrain(&self, _: &Slots, inputs: &[Lanes<S>], _: &[Parameter], values: &mut [Lanes<S>]) {
        let all = (self.intercept.map(|_| inputs[self.slot]).into_iter())
            .chain(self.tau.iter().map(|tau| tau.value))
            .chain(self.errors[..self.errors.len() - 1].iter().copied())
            .chain(inputs.iter().skip(self.slot + 1).copied());
        values.iter_mut().zip(all).for_each(|(value, own)| *value = own);
    }

    fn condition(&mut self, _: S, _: Option<usize>, inputs: &mut [Lanes<S>]) {
        self.write_tables(inputs);
    }
}

impl<S: Simd> Pass<'_, S> {
    #[inline(always)]
    fn write_tables(&self, inputs: &mut [Lanes<S>]) {
        for term in &self.terms {
            inputs[term.slot as usize] = self.errors[term.error as usize] * term.weight + term.constant;
        }
    }

    /// An effect's prior SD.
    #[inline(always)]
    fn sd(&self, simd: S, effect: usize) -> Lanes<S> {
        match self.model.extent.sds[effect] {
            EffectSd::Tau(scale) => self.tau[scale].value,
            fixed => splat(simd, fixed.given(&[])),
        }
    }

    /// Whether it is estimated.
    #[inline(always)]
    pub fn has_logits(&self) -> bool {
        self.intercept.is_some()
    }

    /// Straightens the ridge through the point with these `inputs`. Returns the nanoseconds that that costs, if it does.
    pub fn straighten(&mut self, simd: S, slots: &Slots, survey: &Survey<'_>, inputs: &[Lanes<S>]) -> Option<f64> {
        self.ridge = Ridge::new(simd, self.model, slots, survey, inputs);
        Some(self.ridge.as_ref()?.cost(slots))
    }

    /// Rewrites the coordinates `x` that gave these `inputs` before that, so that they still do.
    pub fn unconstrain(&mut self, simd: S, slots: &Slots, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        let Some((ridge, intercept)) = self.ridge.as_mut().zip(self.intercept) else { return };
        ridge.forward(simd, self.model, slots, inputs, &mut self.shifts);
        x[intercept] -= self.shifts[0];
        for (effect, &sd) in self.model.extent.sds.iter().enumerate() {
            if let EffectSd::Fixed(sd) = sd {
                x[self.offsets[2] + effect] -=
                    self.shifts[1 + effect] * (sd.powi(-2) + self.information[effect]).sqrt();
            }
        }
    }

    /// Writes the logits, which follow all other inputs. Returns their log prior if `with_value` is set.
    #[simd]
    pub fn forward_logits(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let ([_, scales, effects], prior, mut sum) = (self.offsets, self.model.spec.tau, splat(simd, 0.0));
        if let Some(ridge) = &mut self.ridge {
            ridge.forward(simd, self.model, slots, inputs, &mut self.shifts);
        }
        if let Some(intercept) = self.intercept {
            inputs[self.slot] = x[intercept] + self.shifts[0];
            if with_value {
                let (fraction, rest) = logistic(inputs[self.slot]);
                sum += ln(fraction * rest);
            }
        }
        for (tau, &x) in self.tau.iter_mut().zip(&x[scales..]) {
            *tau = Positive::new(prior, x);
            if with_value {
                sum += tau.log_prior(prior, x);
            }
        }
        for effect in 0..self.shrinkage.len() {
            let sd = self.sd(simd, effect);
            let shrinkage = 1.0 / (sd * sd * self.information[effect] + 1.0);
            let value = (x[effects + effect] * sd).mul_add(shrinkage.sqrt(), self.shifts[1 + effect]);
            (self.shrinkage[effect], inputs[self.slot + 1 + effect]) = (shrinkage, value);
            if with_value {
                sum += (ln(shrinkage) - value * value / (sd * sd)) * 0.5;
            }
        }
        sum
    }

    /// Writes the derivatives by the logits' coordinates, and adds to those by the other inputs.
    #[simd]
    pub fn backward_logits(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let [_, scales, effects] = self.offsets;
        if let Some(intercept) = self.intercept {
            let (fraction, rest) = logistic(inputs[self.slot]);
            self.by_shift[0] = adjoints[self.slot] + rest - fraction;
            gradient[intercept] = self.by_shift[0];
        }
        gradient[scales..][..self.tau.len()].fill(splat(simd, 0.0));
        for (effect, &shrinkage) in self.shrinkage.iter().enumerate() {
            let (x, slot, sd) = (x[effects + effect], self.slot + 1 + effect, self.sd(simd, effect));
            match self.model.extent.sds[effect] {
                EffectSd::Tau(scale) => {
                    gradient[effects + effect] = adjoints[slot] * sd * shrinkage.sqrt() - x * shrinkage;
                    gradient[scales + scale] +=
                        adjoints[slot] * inputs[slot] * shrinkage + (x * x * shrinkage - 1.0) * (1.0 - shrinkage);
                }
                _ => {
                    self.by_shift[1 + effect] = adjoints[slot] - inputs[slot] / (sd * sd);
                    gradient[effects + effect] = self.by_shift[1 + effect] * sd * shrinkage.sqrt();
                }
            }
        }
        for (gradient, tau) in gradient[scales..].iter_mut().zip(&self.tau) {
            *gradient = tau.gradient(*gradient);
        }
        if let Some(ridge) = &mut self.ridge {
            ridge.backward(simd, (self.model, slots), (inputs, adjoints), &self.by_shift);
        }
    }
}

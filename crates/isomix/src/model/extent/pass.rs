//! The extent's logits and each stratum's table of directions, from their coordinates, with their priors.
//!
//! An effect with the prior SD `τ`, to which the data give the precision `I`, is `x τ / √(1 + τ² I)`. So it is
//! non-centred where the data say little, and centred where they say much.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{EFFECTS, SCALES, SHARED, information};
use crate::lanes::{Lanes, dot, exp, ln, splat, zeros};
use crate::model::coordinates::Coordinates;
use crate::model::math::positive::Positive;
use crate::model::pass::{self, Need};
use crate::model::predictor::EffectSd;
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};
use crate::settings::Reaction;
use crate::study::{Extent, Study, TROPHIC_LEVELS};

/// How a mixture's distance follows from its linear predictor.
#[derive(Debug, Clone, Copy)]
pub enum Curve {
    Known,
    Rayleigh,
    Open,
    Trophic,
}

impl Curve {
    pub fn of(study: &Study) -> Option<Self> {
        Some(match study.extent.as_ref()? {
            _ if study.unknown_extent().is_none() => Self::Known,
            Extent::Reaction { kind: Reaction::Rayleigh, .. } => Self::Rayleigh,
            Extent::Reaction { kind: Reaction::Open, .. } => Self::Open,
            Extent::Trophic { .. } => Self::Trophic,
        })
    }

    /// The distance and its derivative: [`Extent::distance`] of [`Extent::of_logit`], in the form that is fast.
    #[inline(always)]
    pub fn at<S: Simd>(self, x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
        let (fraction, rest) = logistic(x);
        match self {
            Self::Known => (x, splat(x.simd, 0.0)),
            Self::Rayleigh => (ln(fraction), rest),
            Self::Open => (-rest, fraction * rest),
            Self::Trophic => (fraction * TROPHIC_LEVELS, fraction * rest * TROPHIC_LEVELS),
        }
    }
}

/// `s` and `1 − s`.
#[inline(always)]
fn logistic<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let odds = exp(-x);
    let fraction = 1.0 / (odds + 1.0);
    (fraction, odds * fraction)
}

/// `inputs[slot] = constant + weight × errors[error]`.
struct Term {
    slot: u32,
    error: u32,
    constant: f64,
    weight: f64,
}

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
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], _: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        if self.terms.is_empty() { splat(simd, 0.0) } else { self.forward_extent(simd, x, inputs, need.has_value()) }
    }

    #[inline(always)]
    fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        _: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        if !self.terms.is_empty() {
            self.backward_extent(simd, x, (inputs, adjoints), gradient);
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

    #[simd]
    fn forward_extent(&mut self, simd: S, x: &[Lanes<S>], inputs: &mut [Lanes<S>], with_value: bool) -> Lanes<S> {
        let ([errors, scales, effects], count, prior) = (self.offsets, self.errors.len() - 1, self.model.spec.tau);
        self.errors[..count].copy_from_slice(&x[errors..][..count]);
        let mut sum = dot(&self.errors, &self.errors) * -0.5;
        if self.tables_vary {
            self.write_tables(inputs);
        }
        if let Some(intercept) = self.intercept {
            inputs[self.slot] = x[intercept];
            if with_value {
                let (fraction, rest) = logistic(x[intercept]);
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
            let (sd, x) = (self.sd(simd, effect), x[effects + effect]);
            let shrinkage = 1.0 / (sd * sd * self.information[effect] + 1.0);
            (self.shrinkage[effect], inputs[self.slot + 1 + effect]) = (shrinkage, x * sd * shrinkage.sqrt());
            if with_value {
                sum += (ln(shrinkage) - x * x * shrinkage) * 0.5;
            }
        }
        sum
    }

    #[simd]
    fn backward_extent(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        (inputs, adjoints): (&[Lanes<S>], &[Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let ([errors, scales, effects], count) = (self.offsets, self.errors.len() - 1);
        for error in 0..count {
            gradient[errors + error] = -self.errors[error];
        }
        for term in &self.terms {
            if (term.error as usize) < count {
                gradient[errors + term.error as usize] += adjoints[term.slot as usize] * term.weight;
            }
        }
        if let Some(intercept) = self.intercept {
            let (fraction, rest) = logistic(x[intercept]);
            gradient[intercept] = adjoints[self.slot] + rest - fraction;
        }
        gradient[scales..][..self.tau.len()].fill(splat(simd, 0.0));
        for (effect, &shrinkage) in self.shrinkage.iter().enumerate() {
            let (x, slot) = (x[effects + effect], self.slot + 1 + effect);
            gradient[effects + effect] = adjoints[slot] * self.sd(simd, effect) * shrinkage.sqrt() - x * shrinkage;
            if let EffectSd::Tau(scale) = self.model.extent.sds[effect] {
                gradient[scales + scale] +=
                    adjoints[slot] * inputs[slot] * shrinkage + (x * x * shrinkage - 1.0) * (1.0 - shrinkage);
            }
        }
        for (gradient, tau) in gradient[scales..].iter_mut().zip(&self.tau) {
            *gradient = tau.gradient(*gradient);
        }
    }
}

#[test]
fn each_curve_is_the_distance_of_its_extent() {
    let reaction = |kind| Extent::Reaction { kind, epsilon: Vec::new(), sd: Vec::new() };
    let trophic = (Curve::Trophic, Extent::Trophic { positions: vec![1.0, 2.5] });
    for (curve, extent) in
        [(Curve::Rayleigh, reaction(Reaction::Rayleigh)), (Curve::Open, reaction(Reaction::Open)), trophic]
    {
        for logit in [-9.0, -0.3, 0.0, 4.0] {
            let distance = crate::lanes::with_lanes!(simd => curve.at(splat(simd, logit)).0[0]);
            assert!((distance - extent.distance(extent.of_logit(logit))).abs() < 1e-10, "{curve:?} at {logit}");
        }
    }
}

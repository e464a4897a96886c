//! The amounts from their coordinates, with their priors.
//!
//! An amount is `SD × softplus(x + mean / SD)`: `mean + SD × x` far from zero, and always above it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::COORDINATES;
use crate::lanes::{Lanes, exp, ln, splat};
use crate::model::coordinates::Coordinates;
use crate::model::pass::{self, Need};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};

/// A mean that is this many SDs above zero never feels it.
const FAR_FROM_ZERO: f64 = 10.0;

/// An amount that has an SD.
#[derive(Clone)]
struct Sampled<S: Simd> {
    slot: usize,
    sd: f64,
    /// Its mean, in SDs.
    centre: f64,
    /// At the last point: how many SDs it is above its mean, and the derivative of that by the coordinate.
    score: Lanes<S>,
    slope: Lanes<S>,
}

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    offset: usize,
    sampled: Vec<Sampled<S>>,
    model: std::marker::PhantomData<&'m Model>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self {
        let (mut sampled, one) = (Vec::new(), splat(simd, 1.0));
        for (slot, amount) in (slots.amounts..).zip(model.weights.routes.iter().flat_map(|routes| &routes.amounts)) {
            let sd = amount.sd;
            inputs[slot] = splat(simd, amount.mean);
            sampled.extend((sd > 0.0).then(|| Sampled { slot, sd, centre: amount.mean / sd, score: one, slope: one }));
        }
        Self { offset: coordinates.offset(COORDINATES), sampled, model: std::marker::PhantomData }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], _: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        if self.sampled.is_empty() { splat(simd, 0.0) } else { self.forward_amounts(simd, x, inputs, need.has_value()) }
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
        for (amount, gradient) in self.sampled.iter().zip(&mut gradient[self.offset..]) {
            *gradient = (adjoints[amount.slot] * amount.sd - amount.score - 1.0).mul_add(amount.slope, 1.0);
        }
    }

    #[inline(always)]
    fn constrain(&self, _: &Slots, inputs: &[Lanes<S>], _: &[Parameter], values: &mut [Lanes<S>]) {
        for (value, amount) in values.iter_mut().zip(&self.sampled) {
            *value = inputs[amount.slot];
        }
    }
}

impl<S: Simd> Pass<'_, S> {
    #[simd]
    fn forward_amounts(&mut self, simd: S, x: &[Lanes<S>], inputs: &mut [Lanes<S>], with_value: bool) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (amount, &x) in self.sampled.iter_mut().zip(&x[self.offset..]) {
            let mut size = x + amount.centre;
            if amount.centre < FAR_FROM_ZERO {
                let power = exp(size);
                (size, amount.slope) = (ln(power + 1.0), power / (power + 1.0));
                if with_value {
                    sum += x + amount.centre - size;
                }
            }
            (amount.score, inputs[amount.slot]) = (size - amount.centre, size * amount.sd);
            sum -= amount.score * amount.score * 0.5;
        }
        sum
    }

    /// For each coordinate, the slot of its amount and the amount's derivative by it at the last point.
    #[inline(always)]
    pub fn derivatives(&self) -> impl Iterator<Item = (usize, usize, Lanes<S>)> {
        (self.offset..)
            .zip(&self.sampled)
            .map(|(coordinate, amount)| (coordinate, amount.slot, amount.slope * amount.sd))
    }
}

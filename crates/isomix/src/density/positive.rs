//! Positive parameters as functions of an unbounded coordinate.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, exp, ln, splat};
use crate::model::PositivePrior;

/// A positive parameter at one coordinate.
#[derive(Clone, Copy)]
pub struct Positive<S: Simd> {
    pub value: Lanes<S>,
    /// The derivative of the value's logarithm by the coordinate.
    pub stretch: Lanes<S>,
    /// The derivative of the coordinate's log prior.
    pub prior_slope: Lanes<S>,
}

impl<S: Simd> Positive<S> {
    pub fn one(simd: S) -> Self {
        Self { value: splat(simd, 1.0), stretch: splat(simd, 1.0), prior_slope: splat(simd, 0.0) }
    }

    /// The parameter is about `eˣ`, bent to stay within its prior's support.
    #[inline(always)]
    pub fn new(prior: PositivePrior, x: Lanes<S>) -> Self {
        let (power, one) = (exp(x), splat(x.simd, 1.0));
        match prior {
            PositivePrior::LogNormal(sd) => Self { value: power, stretch: one, prior_slope: x * (-1.0 / (sd * sd)) },
            PositivePrior::HalfT(scale) => {
                let square = power * power;
                Self { value: power, stretch: one, prior_slope: 1.0 - 4.0 * square / (square + 3.0 * scale * scale) }
            }
            PositivePrior::Uniform(bound) => {
                let stretch = bound / (power + bound);
                Self { value: power * stretch, stretch, prior_slope: 2.0 * stretch - 1.0 }
            }
            PositivePrior::Gamma { shift, shape, rate } => {
                Self { value: power + shift, stretch: power / (power + shift), prior_slope: shape - rate * power }
            }
        }
    }

    /// The log prior of the coordinate, with its Jacobian and without constants.
    #[inline(always)]
    pub fn log_prior(&self, prior: PositivePrior, x: Lanes<S>) -> Lanes<S> {
        match prior {
            PositivePrior::LogNormal(_) => 0.5 * x * self.prior_slope,
            PositivePrior::HalfT(scale) => x - 2.0 * ln(self.value * self.value + 3.0 * scale * scale),
            PositivePrior::Uniform(_) => x + 2.0 * ln(self.stretch),
            PositivePrior::Gamma { shape, .. } => shape * x + self.prior_slope,
        }
    }

    /// The derivative by the coordinate, given that of everything but the prior by the value's logarithm.
    #[inline(always)]
    pub fn slope(&self, by_log: Lanes<S>) -> Lanes<S> {
        by_log * self.stretch + self.prior_slope
    }
}

//! Positive parameters as functions of an unbounded coordinate.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, exp, ln, splat};
use crate::spec::PositivePrior;

/// A positive parameter at one coordinate.
#[derive(Clone, Copy)]
pub struct Positive<S: Simd> {
    pub value: Lanes<S>,
    /// The derivative of the value's logarithm by the coordinate.
    pub log_derivative: Lanes<S>,
    /// The derivative of the coordinate's log prior.
    pub prior_gradient: Lanes<S>,
}

impl<S: Simd> Positive<S> {
    pub fn one(simd: S) -> Self {
        Self { value: splat(simd, 1.0), log_derivative: splat(simd, 1.0), prior_gradient: splat(simd, 0.0) }
    }

    /// The parameter is about `eˣ`, bent to stay within its prior's support.
    #[inline(always)]
    pub fn new(prior: PositivePrior, x: Lanes<S>) -> Self {
        let (power, one) = (exp(x), splat(x.simd, 1.0));
        match prior {
            PositivePrior::LogNormal(sd) => {
                Self { value: power, log_derivative: one, prior_gradient: x * (-1.0 / (sd * sd)) }
            }
            PositivePrior::HalfT(scale) => {
                let square = power * power;
                Self {
                    value: power,
                    log_derivative: one,
                    prior_gradient: 1.0 - 4.0 * square / (square + 3.0 * scale * scale),
                }
            }
            PositivePrior::Uniform(bound) => {
                let log_derivative = bound / (power + bound);
                Self { value: power * log_derivative, log_derivative, prior_gradient: 2.0 * log_derivative - 1.0 }
            }
            PositivePrior::Gamma { shift, shape, rate } => Self {
                value: power + shift,
                log_derivative: power / (power + shift),
                prior_gradient: shape - rate * power,
            },
        }
    }

    /// The log prior of the coordinate, with its Jacobian and without constants.
    #[inline(always)]
    pub fn log_prior(&self, prior: PositivePrior, x: Lanes<S>) -> Lanes<S> {
        match prior {
            PositivePrior::LogNormal(_) => 0.5 * x * self.prior_gradient,
            PositivePrior::HalfT(scale) => x - 2.0 * ln(self.value * self.value + 3.0 * scale * scale),
            PositivePrior::Uniform(_) => x + 2.0 * ln(self.log_derivative),
            PositivePrior::Gamma { shape, .. } => shape * x + self.prior_gradient,
        }
    }

    /// The derivative by the coordinate, given that of everything but the prior by the value's logarithm.
    #[inline(always)]
    pub fn gradient(&self, by_log: Lanes<S>) -> Lanes<S> {
        by_log * self.log_derivative + self.prior_gradient
    }
}

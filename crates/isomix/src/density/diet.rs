//! The shares of the diet that has no effects, from their coordinates, with their prior.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, dot, exp, ln, splat};
use crate::model::Model;

/// How the first coordinates give the shares.
#[derive(Debug, Clone)]
pub enum Diet {
    /// They are all but the last share, which have these Dirichlet weights.
    Linear(Vec<f64>),
    /// They are the logarithms of amounts whose shares have these Dirichlet weights. The total
    /// amount is no parameter of the model, and is given a gamma distribution around 1.
    Amounts { weights: Vec<f64>, total_weight: f64, total_shape: f64 },
    /// They are the logarithms of amounts, and standard normal.
    Normal,
}

impl Diet {
    pub fn new(model: &Model, linear: bool) -> Self {
        match model.options.dirichlet.clone() {
            None => Self::Normal,
            Some(weights) if linear => Self::Linear(weights),
            Some(weights) => {
                let total_weight = weights.iter().sum();
                Self::Amounts { weights, total_weight, total_shape: f64::max(total_weight, 4.0) }
            }
        }
    }

    /// Writes the shares, and returns the total amount.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, x: &[Lanes<S>], shares: &mut [Lanes<S>]) -> Lanes<S> {
        let mut total = splat(x[0].simd, 0.0);
        for (share, &x) in shares.iter_mut().zip(x) {
            *share = if let Self::Linear(_) = self { x } else { exp(x) };
            total += *share;
        }
        if let Self::Linear(_) = self {
            shares[x.len()] = 1.0 - total;
        } else {
            let inverse = 1.0 / total;
            for share in shares {
                *share *= inverse;
            }
        }
        total
    }

    /// The log prior of the coordinates.
    #[inline(always)]
    pub fn log_prior<S: Simd>(&self, x: &[Lanes<S>], shares: &[Lanes<S>], total: Lanes<S>) -> Lanes<S> {
        match self {
            Self::Linear(weights) => {
                let mut sum = splat(total.simd, 0.0);
                for (&share, &weight) in shares.iter().zip(weights) {
                    if weight != 1.0 {
                        sum += (weight - 1.0) * ln(share);
                    }
                }
                sum
            }
            Self::Amounts { weights, total_weight, total_shape } => {
                dot(x, weights) + (total_shape - total_weight) * ln(total) - *total_shape * total
            }
            Self::Normal => -0.5 * dot(x, x),
        }
    }

    /// Turns the derivatives by the shares into those by the coordinates, and adds the prior's.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        x: &[Lanes<S>],
        (shares, total): (&[Lanes<S>], Lanes<S>),
        slopes: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        if let Self::Linear(weights) = self {
            for (k, &weight) in weights.iter().enumerate() {
                if weight != 1.0 {
                    slopes[k] += (weight - 1.0) / shares[k];
                }
            }
            for (k, gradient) in gradient.iter_mut().enumerate() {
                *gradient = slopes[k] - slopes[x.len()];
            }
            return;
        }
        let mean = dot(shares, slopes);
        for (k, gradient) in gradient.iter_mut().enumerate() {
            let prior = match self {
                Self::Amounts { weights, total_weight, total_shape } => {
                    weights[k] + shares[k] * ((total_shape - total_weight) - *total_shape * total)
                }
                _ => -x[k],
            };
            *gradient = shares[k] * (slopes[k] - mean) + prior;
        }
    }
}

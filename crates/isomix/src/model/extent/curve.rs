//! The distance as a function of the extent's logit, for four chains at once.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, exp, ln, splat};
use crate::model::slots::Slots;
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

    /// The distance of a cell whose extent has these `terms`, and its derivative by their sum.
    #[inline(always)]
    pub fn distance<S: Simd>(self, slots: &Slots, terms: &[(usize, f64)], inputs: &[Lanes<S>]) -> (Lanes<S>, Lanes<S>) {
        let mut sum = splat(inputs[0].simd, 0.0);
        for &(term, weight) in terms {
            sum = inputs[slots.extent + term - slots.effects].mul_add(weight, sum);
        }
        self.at(sum)
    }

    /// Passes on the derivative by that sum.
    #[inline(always)]
    pub fn pass_logit<S: Simd>(slots: &Slots, terms: &[(usize, f64)], by_sum: Lanes<S>, by_input: &mut [Lanes<S>]) {
        for &(term, weight) in terms {
            by_input[slots.extent + term - slots.effects] += by_sum * weight;
        }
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

    /// About the logit of a `distance`, and its derivative. Within the `softness` of the distance's limits and beyond
    /// them, it goes on as the posterior's would if the data pointed there.
    #[inline(always)]
    pub(super) fn soft_logit<S: Simd>(self, distance: Lanes<S>, softness: f64) -> (Lanes<S>, Lanes<S>) {
        let (low, high) = if let Self::Trophic = self { (0.0, TROPHIC_LEVELS) } else { (-1.0, 0.0) };
        let (below, by_below) = soft_positive(high - distance, softness);
        if let Self::Rayleigh = self {
            // With v = −g, the logit is −v − ln(1 − e^−v). Here v (2 + v) / (2 + 2v + v²) stands for 1 − e^−v.
            let (product, sum) = (below * (below + 2.0), below * (below + 2.0) + 2.0);
            return (ln(sum / product) - below, by_below * below * (1.0 + 4.0 * (below + 1.0) / (product * sum)));
        }
        let (above, by_above) = soft_positive(distance - low, softness);
        (ln(above / below), by_above + by_below)
    }
}

/// `s` and `1 − s`.
#[inline(always)]
pub(super) fn logistic<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let odds = exp(-x);
    let fraction = 1.0 / (odds + 1.0);
    (fraction, odds * fraction)
}

/// `(v + √(v² + softness²)) / 2`, and the derivative of its logarithm.
#[inline(always)]
fn soft_positive<S: Simd>(value: Lanes<S>, softness: f64) -> (Lanes<S>, Lanes<S>) {
    let root = value.mul_add(value, softness * softness).sqrt();
    let sum = root + value.abs();
    (value.simd_gt(0.0).select(sum, softness * softness / sum) * 0.5, 1.0 / root)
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

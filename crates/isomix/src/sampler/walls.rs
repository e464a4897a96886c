//! The walls that the shares must stay within: the simplex and the user's constraints.

use fearless_simd::prelude::*;

use crate::density::Density;
use crate::lanes::{Lanes, Mask, add_scaled, dot, ln, splat};
use crate::study::Constraint;

/// `weights · shares ≤ bound` for each wall.
#[derive(Debug, Clone)]
pub struct Walls {
    /// Whether the coordinates are the shares. Only then is the simplex among the walls: its come
    /// first, one for each source.
    pub linear: bool,
    pub all: Vec<Constraint>,
}

impl Walls {
    pub fn new<S: Simd>(density: &Density<'_, S>) -> Self {
        let (model, linear) = (density.model, density.coordinates.linear());
        let sources = model.study.sources.len();

        let positive = |k: usize| {
            let weights = (0..sources).map(|other| -f64::from(other == k)).collect();
            Constraint { text: String::new(), weights, bound: 0.0 }
        };
        let simplex = (0..if linear { sources } else { 0 }).map(positive);
        Self { linear, all: simplex.chain(model.constraints.iter().cloned()).collect() }
    }

    /// How far the shares are inside wall `index`.
    #[inline(always)]
    pub fn slack<S: Simd>(&self, index: usize, shares: &[Lanes<S>]) -> Lanes<S> {
        if self.linear && index < shares.len() {
            shares[index]
        } else {
            self.all[index].bound - dot(shares, &self.all[index].weights)
        }
    }

    /// The chains whose shares are within all walls.
    #[inline(always)]
    pub fn inside<S: Simd>(&self, simd: S, shares: &[Lanes<S>]) -> Mask<S> {
        let mut inside = Mask::splat(simd, true);
        for index in 0..self.all.len() {
            inside &= self.slack(index, shares).simd_gt(0.0);
        }
        inside
    }

    /// Adds `factor` times the outward normal of a wall to a vector of the shares' coordinates.
    #[inline(always)]
    pub fn add_normal<S: Simd>(&self, index: usize, shares: &[Lanes<S>], factor: Lanes<S>, sum: &mut [Lanes<S>]) {
        let weights = &self.all[index].weights;
        if self.linear {
            let last = weights.len() - 1;
            add_scaled(&mut sum[..last], factor, weights);
            for sum in &mut sum[..last] {
                *sum -= factor * weights[last];
            }
        } else {
            let mean = dot(shares, weights);
            for ((sum, &share), &weight) in sum.iter_mut().zip(shares).zip(weights) {
                *sum += factor * share * (weight - mean);
            }
        }
    }

    /// The sum of the logarithms of the slacks, which is NaN outside. Adds its gradient.
    #[inline(always)]
    pub fn barrier<S: Simd>(&self, simd: S, shares: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for index in 0..self.all.len() {
            let slack = self.slack(index, shares);
            sum += ln(slack);
            self.add_normal(index, shares, -1.0 / slack, gradient);
        }
        sum
    }
}

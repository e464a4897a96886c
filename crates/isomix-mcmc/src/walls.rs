//! Linear constraints on a point of a simplex.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, Mask, add_scaled, dot, ln, splat};

/// `weights · p ≤ bound`, for the proportions `p`.
#[derive(Debug, Clone)]
pub struct Wall {
    /// One for each proportion.
    pub weights: Vec<f64>,
    /// The upper bound.
    pub bound: f64,
}

/// The walls that [`Target::proportions`](crate::Target::proportions) must stay within.
#[derive(Debug, Clone, Default)]
pub struct Walls {
    /// Whether the first coordinates are proportions. Only then are the simplex's own faces among the walls, and first.
    pub(crate) linear: bool,
    /// The number of proportions in each simplex.
    size: usize,
    pub(crate) all: Vec<Wall>,
}

impl Walls {
    /// For a target whose first coordinates are all but the last of `size` proportions. They must be dense.
    pub fn linear(size: usize, walls: Vec<Wall>) -> Self {
        let face = |k: usize| Wall { weights: (0..size).map(|other| -f64::from(other == k)).collect(), bound: 0.0 };
        Self { linear: true, size, all: (0..size).map(face).chain(walls).collect() }
    }

    /// For a target whose proportions are the softmax of each run of `size` among its first coordinates. They must be
    /// dense.
    pub fn softmax(size: usize, walls: Vec<Wall>) -> Self {
        Self { linear: false, size, all: walls }
    }

    /// How far the proportions are inside wall `index`.
    #[inline(always)]
    pub(crate) fn slack<S: Simd>(&self, index: usize, p: &[Lanes<S>]) -> Lanes<S> {
        if self.linear && index < p.len() { p[index] } else { self.all[index].bound - dot(p, &self.all[index].weights) }
    }

    /// The chains whose proportions are within all walls.
    #[inline(always)]
    pub(crate) fn inside<S: Simd>(&self, simd: S, p: &[Lanes<S>]) -> Mask<S> {
        let mut inside = Mask::splat(simd, true);
        for index in 0..self.all.len() {
            inside &= self.slack(index, p).simd_gt(0.0);
        }
        inside
    }

    /// Adds `factor` times the outward normal of a wall to a vector of the coordinates.
    #[inline(always)]
    pub(crate) fn add_normal<S: Simd>(&self, index: usize, p: &[Lanes<S>], factor: Lanes<S>, sum: &mut [Lanes<S>]) {
        let weights = &self.all[index].weights;
        if self.linear {
            let last = weights.len() - 1;
            add_scaled(&mut sum[..last], factor, weights);
            for sum in &mut sum[..last] {
                *sum -= factor * weights[last];
            }
        } else {
            for ((sum, p), weights) in sum.chunks_mut(self.size).zip(p.chunks(self.size)).zip(weights.chunks(self.size))
            {
                let mean = dot(p, weights);
                for ((sum, &p), &weight) in sum.iter_mut().zip(p).zip(weights) {
                    *sum += factor * p * (weight - mean);
                }
            }
        }
    }

    /// The sum of the logarithms of the slacks, which is NaN outside. Adds its gradient.
    #[inline(always)]
    pub(crate) fn barrier<S: Simd>(&self, simd: S, p: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for index in 0..self.all.len() {
            let slack = self.slack(index, p);
            sum += ln(slack);
            self.add_normal(index, p, -1.0 / slack, gradient);
        }
        sum
    }
}

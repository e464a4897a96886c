//! Constraints on the diet's fractions, whose walls move with the concentrations that are sampled.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Coordinates;
use crate::lanes::{Lanes, splat, zeros};
use crate::model::slots::Slots;
use crate::model::{Model, weights};

/// Each wall is `h = Σ p_k c q ≤ 0`, summed over some terms.
#[derive(Clone)]
pub struct MovingWalls<S: Simd> {
    /// For each wall, each term's source, the slot of its concentration, and its `c`.
    terms: Vec<Vec<(usize, usize, f64)>>,
    /// The walls depend on this many coordinates, the first.
    pub reach: usize,
    /// The shares, and then for each wall `−h` and the gradient of `h`, as the sampler takes them.
    pub values: Vec<Lanes<S>>,
    by_input: Vec<Lanes<S>>,
}

impl<S: Simd> MovingWalls<S> {
    pub fn new(simd: S, model: &Model, coordinates: &Coordinates, slots: &Slots) -> Option<Self> {
        let routes = model.weights.routes.as_ref()?;
        let wall = |(level, weights): (usize, &[f64])| {
            let amounts = |fraction: usize| routes.concentration(level, fraction).iter().enumerate();
            let largest =
                (0..weights.len()).flat_map(amounts).map(|(_, &at)| routes.amounts[at].typical()).fold(0.0, f64::max);
            let of_fraction = |(f, c): (usize, &f64)| {
                let weight = c / largest;
                amounts(f).map(move |(k, &at)| (k, slots.amounts + at, weight))
            };
            weights.iter().enumerate().flat_map(of_fraction).collect()
        };
        let terms: Vec<_> = model.moving_constraints().into_iter().map(wall).collect();
        let reach = coordinates.shares + routes.uncertain.len();
        let values = zeros(simd, slots.sources + terms.len() * (1 + reach));
        (!terms.is_empty()).then(|| Self { terms, reach, values, by_input: zeros(simd, slots.size) })
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Sets the values after a forward pass. The shares are the softmax of their coordinates.
    #[simd]
    pub fn update(&mut self, simd: S, slots: &Slots, inputs: &[Lanes<S>], amounts: &weights::Pass<'_, S>) {
        let ((shares, walls), zero) = (self.values.split_at_mut(slots.sources), splat(simd, 0.0));
        shares.copy_from_slice(&inputs[..slots.sources]);
        for (terms, wall) in self.terms.iter().zip(walls.chunks_exact_mut(1 + self.reach)) {
            let (mut sum, normal) = (zero, &mut wall[1..]);
            normal.fill(zero);
            self.by_input[slots.amounts..].fill(zero);
            for &(k, slot, weight) in terms {
                let term = shares[k] * inputs[slot] * weight;
                (sum, normal[k]) = (sum + term, normal[k] + term);
                self.by_input[slot] += shares[k] * weight;
            }
            for (normal, &share) in normal.iter_mut().zip(&*shares) {
                *normal -= share * sum;
            }
            for (coordinate, slot, derivative) in amounts.derivatives() {
                normal[coordinate] = self.by_input[slot] * derivative;
            }
            wall[0] = -sum;
        }
    }
}

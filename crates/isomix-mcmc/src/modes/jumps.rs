//! Metropolis jumps between separate modes, which give each its right weight.
//!
//! A chain at `x` draws a mode `a` with probability `w_a(x)`, and proposes `x' = c_b + L_b L_a⁻¹ (x − c_a)` for
//! another mode `b`. It is accepted with probability `min(1, π(x') w_b(x') det L_b / (π(x) w_a(x) det L_a))`.
//! Several such steps use the approximate density, and one more corrects their result with the exact one.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::laplace::Mode;
use super::map::ModeMap;
use crate::chains::Chains;
use crate::constants::STEPS_PER_JUMP;
use crate::lanes::{CHAINS, Lanes, Mask, copy_where, dot, ln, splat, zeros};
use crate::target::Need;

pub struct Jumps<S: Simd> {
    maps: Vec<ModeMap>,
    /// Each chain's standard coordinates in its own mode.
    standard: Vec<Lanes<S>>,
    candidate: Vec<Lanes<S>>,
    scratch: [Vec<Lanes<S>>; 2],
    /// By mode, `w` of the last point weighed.
    weights: Vec<Lanes<S>>,
    /// The jumps that all chains have made.
    pub accepted: usize,
}

impl<S: Simd> Jumps<S> {
    pub fn new(simd: S, modes: &[Mode]) -> Self {
        let point = zeros(simd, modes[0].centre.len());
        let mut jumps = Self {
            maps: Vec::new(),
            standard: point.clone(),
            candidate: point.clone(),
            scratch: [point.clone(), point],
            weights: Vec::new(),
            accepted: 0,
        };
        jumps.add(simd, modes);
        jumps
    }

    /// Takes in those at the end of `modes` that are new. A single mode needs no map.
    pub fn add(&mut self, simd: S, modes: &[Mode]) {
        if modes.len() > 1 {
            self.maps.extend(modes[self.maps.len()..].iter().map(ModeMap::new));
            self.weights = zeros(simd, modes.len());
        }
    }

    /// The proposals after a trajectory of `steps` steps.
    fn proposals(&self, steps: f64) -> usize {
        ((1.0 + steps / STEPS_PER_JUMP) as usize).min(self.maps.len())
    }

    /// The approximate evaluations in one [`Self::attempt`].
    pub fn evaluations(&self, steps: f64) -> usize {
        if self.maps.is_empty() { 0 } else { self.proposals(steps) + 1 }
    }

    /// Proposes as many jumps as a trajectory of `steps` steps pays for.
    #[simd]
    pub fn attempt(&mut self, simd: S, chains: &mut Chains<'_, S>, steps: usize) {
        // The logarithm of the acceptance ratio's denominator.
        let (mut assigned, mut level) = self.assign(simd, chains);
        let Chains { density, layout, random, current, trial, .. } = chains;
        let first = density.evaluate(simd, &current.x, &mut trial.gradient, Need::Approximate);
        let (from, mut last, mut moved) = (assigned, first, Mask::splat(simd, false));
        trial.x.copy_from_slice(&current.x);
        level += first;
        for _ in 0..self.proposals(steps as f64) {
            let to = random.index(self.maps.len());
            let (map, elsewhere) = (&self.maps[to], !assigned.simd_eq(to as f64));
            if elsewhere.all_false() {
                continue;
            }
            map.invert(simd, &self.standard, &mut self.candidate);
            let value = density.evaluate(simd, &self.candidate, &mut trial.gradient, Need::Approximate);
            let (mut threshold, mut reached) = (level, value + map.log_volume);
            threshold.iter_mut().for_each(|threshold| *threshold -= random.exponential());
            // No weight is above 1, so most proposals fail without it.
            if (elsewhere & reached.simd_gt(threshold)).all_false() {
                continue;
            }
            self.weigh(simd, layout.dense);
            reached += ln(self.weights[to]);
            let accepted = elsewhere & reached.simd_gt(threshold) & reached.is_finite();
            copy_where(accepted, &mut trial.x, &self.candidate);
            (assigned, moved) = (accepted.select(splat(simd, to as f64), assigned), moved | accepted);
            (level, last) = (accepted.select(reached, level), accepted.select(value, last));
        }
        if moved.any_true() {
            let jumped = chains.propose(simd, first - last) & !assigned.simd_eq(from);
            self.accepted += jumped.to_bitmask().count_ones() as usize;
        }
    }

    /// Draws each chain's mode `a`, and finds its standard coordinates there. Returns `a` and `ln(w_a det L_a)`.
    #[inline(always)]
    fn assign(&mut self, simd: S, chains: &mut Chains<'_, S>) -> (Lanes<S>, Lanes<S>) {
        self.candidate.copy_from_slice(&chains.current.x);
        self.weigh(simd, chains.layout.dense);
        let (mut assigned, mut level) = (splat(simd, 0.0), splat(simd, 0.0));
        for chain in 0..CHAINS {
            let mut sums = self.weights.iter().scan(-chains.random.uniform(), |sum, weight| {
                *sum += weight[chain];
                Some(*sum)
            });
            let mode = sums.position(|sum| sum > 0.0).unwrap_or(0);
            assigned[chain] = mode as f64;
            level[chain] = libm::log(self.weights[mode][chain]) + self.maps[mode].log_volume;
        }
        for (index, map) in self.maps.iter().enumerate() {
            let (own, [scratch, standard]) = (assigned.simd_eq(index as f64), &mut self.scratch);
            if own.any_true() {
                map.standardise(simd, &chains.current.x, scratch, standard);
                copy_where(own, &mut self.standard, standard);
            }
        }
        (assigned, level)
    }

    /// Sets `w_a ∝ (|z_a|² + d)⁻⁶` for the candidate, over the `d` dense coordinates. The tails are heavy because a
    /// chain is often far from every mode's Gaussian, and should then have a choice.
    #[simd]
    fn weigh(&mut self, simd: S, dense: usize) {
        let ([scratch, standard], mut total) = (&mut self.scratch, splat(simd, 0.0));
        for (weight, map) in self.weights.iter_mut().zip(&self.maps) {
            map.standardise(simd, &self.candidate, scratch, standard);
            let square = dot(&standard[..dense], standard) + dense as f64;
            let cube = square * square * square;
            *weight = 1.0 / (cube * cube);
            total += *weight;
        }
        self.weights.iter_mut().for_each(|weight| *weight /= total);
    }
}

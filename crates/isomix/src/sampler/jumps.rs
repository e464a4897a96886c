//! Metropolis jumps between separate modes, which give each its right weight.
//!
//! Each chain draws a mode to belong to, the nearer the likelier. It then keeps its standard coordinates, and
//! tries other modes in place of that one. The estimated density decides each try, and the exact one the result.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use super::landing::Landing;
use super::modes::Mode;
use super::visits::Visits;
use crate::density::{Density, Need};
use crate::lanes::{CHAINS, Lanes, Mask, copy_where, dot, ln, splat, zeros};

/// The steps of a trajectory that pay for one evaluation in the tries, and for one in each bend.
const STEPS_FOR_A_TRY: f64 = 5.0;
const STEPS_FOR_A_BEND: f64 = 20.0;

/// A bend gains nothing from fewer evaluations than the least, or from more than the most.
const LEAST_EFFORT: usize = 3;
const MOST_EFFORT: usize = 20;

pub struct Jumps<S: Simd> {
    landings: Vec<Landing>,
    /// Where each chain stands in its own mode.
    standard: Vec<Lanes<S>>,
    candidate: Vec<Lanes<S>>,
    room: [Vec<Lanes<S>>; 2],
    /// By mode, the probability that the last point weighed belongs to it.
    weights: Vec<Lanes<S>>,
    pub visits: Visits,
}

impl<S: Simd> Jumps<S> {
    pub fn new(simd: S, modes: &[Mode]) -> Self {
        let point = zeros(simd, modes[0].centre.len());
        let mut jumps = Self {
            landings: Vec::new(),
            standard: point.clone(),
            candidate: point.clone(),
            room: [point.clone(), point],
            weights: Vec::new(),
            visits: Visits::default(),
        };
        jumps.add(simd, modes);
        jumps
    }

    /// Takes in those at the end of `modes` that are new. A single mode needs no landing.
    pub fn add(&mut self, simd: S, modes: &[Mode]) {
        if modes.len() > 1 {
            self.landings.extend(modes[self.landings.len()..].iter().map(Landing::new));
            self.weights = zeros(simd, modes.len());
        }
    }

    /// After a trajectory of `steps` steps: the evaluations for each bend, and the tries.
    fn plan(&self, steps: f64) -> (usize, usize) {
        let effort = ((steps / STEPS_FOR_A_BEND) as usize).min(MOST_EFFORT);
        let effort = if effort < LEAST_EFFORT { 0 } else { effort };
        (effort, ((1.0 + steps / STEPS_FOR_A_TRY) as usize / (1 + effort)).min(self.landings.len()))
    }

    /// Rough nanoseconds for one [`Self::attempt`].
    pub fn cost(&self, density: &Density<'_, S>, steps: f64) -> f64 {
        let (effort, tries) = self.plan(steps);
        if tries == 0 { 0.0 } else { ((1 + effort) * (tries + 1)) as f64 * density.cost(Need::Estimate) }
    }

    /// Tries as many jumps as a trajectory of `steps` steps pays for.
    #[simd]
    pub fn attempt(&mut self, simd: S, chains: &mut Chains<'_, S>, steps: usize) {
        let (effort, tries) = self.plan(steps as f64);
        let (mut homes, mut level) = self.leave(simd, chains, effort);
        let Chains { density, random, current, trial, .. } = chains;
        let first = density.evaluate(simd, &current.x, &mut trial.gradient, Need::Estimate);
        let (mut last, mut moved) = (first, Mask::splat(simd, false));
        trial.x.copy_from_slice(&current.x);
        level += first;
        for _ in 0..tries {
            let to = random.index(self.landings.len());
            let (landing, away) = (&self.landings[to], !homes.simd_eq(to as f64));
            if away.all_false() {
                continue;
            }
            landing.place(simd, &self.standard, &mut self.candidate);
            landing.bend(simd, density, &mut self.candidate, 1.0, effort);
            let estimate = density.evaluate(simd, &self.candidate, &mut trial.gradient, Need::Estimate);
            let (mut threshold, mut reached) = (level, estimate + landing.log_volume);
            threshold.iter_mut().for_each(|threshold| *threshold -= random.exponential());
            if (away & reached.simd_gt(threshold)).all_false() {
                continue;
            }
            self.weigh(simd, density.coordinates.dense);
            reached += ln(self.weights[to]);
            let accepted = away & reached.simd_gt(threshold) & reached.is_finite();
            copy_where(accepted, &mut trial.x, &self.candidate);
            (homes, moved) = (accepted.select(splat(simd, to as f64), homes), moved | accepted);
            (level, last) = (accepted.select(reached, level), accepted.select(estimate, last));
        }
        if moved.any_true() {
            chains.propose(simd, first - last);
        }
    }

    /// Draws each chain's mode, and finds its standard coordinates there. Returns the modes' numbers, and the
    /// logarithms of their weights times their volumes.
    #[inline(always)]
    fn leave(&mut self, simd: S, chains: &mut Chains<'_, S>, effort: usize) -> (Lanes<S>, Lanes<S>) {
        self.candidate.copy_from_slice(&chains.current.x);
        self.weigh(simd, chains.density.coordinates.dense);
        let (mut homes, mut level) = (splat(simd, 0.0), splat(simd, 0.0));
        for chain in 0..CHAINS {
            let mut sums = self.weights.iter().scan(-chains.random.uniform(), |sum, weight| {
                *sum += weight[chain];
                Some(*sum)
            });
            let home = sums.position(|sum| sum > 0.0).unwrap_or(0);
            self.visits.count(home);
            homes[chain] = home as f64;
            level[chain] = libm::log(self.weights[home][chain]) + self.landings[home].log_volume;
        }
        for (index, landing) in self.landings.iter().enumerate() {
            let at_home = homes.simd_eq(index as f64);
            if at_home.any_true() {
                let [room, standard] = &mut self.room;
                self.candidate.copy_from_slice(&chains.current.x);
                landing.bend(simd, &mut chains.density, &mut self.candidate, -1.0, effort);
                landing.standardise(simd, &self.candidate, room, standard);
                copy_where(at_home, &mut self.standard, standard);
            }
        }
        (homes, level)
    }

    /// Sets the weights for the candidate. They fall with a power of the distance, since a chain is often far
    /// from every Gaussian, and should then have a choice.
    #[simd]
    fn weigh(&mut self, simd: S, dense: usize) {
        let ([room, standard], mut total) = (&mut self.room, splat(simd, 0.0));
        for (weight, landing) in self.weights.iter_mut().zip(&self.landings) {
            landing.standardise(simd, &self.candidate, room, standard);
            let square = dot(&standard[..dense], standard) + dense as f64;
            let cube = square * square * square;
            *weight = 1.0 / (cube * cube);
            total += *weight;
        }
        self.weights.iter_mut().for_each(|weight| *weight /= total);
    }
}

//! The draws of a cut posterior, and the effort that is spent on each.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::drift::Drift;
use super::inner;
use super::starts::{self, Follower};
use crate::adapt::Tuning;
use crate::chains::Chains;
use crate::constants::{INNER_LENGTH, MOST_DOUBLINGS, PRECAUTIONARY_DOUBLINGS, SUSPECT_DRIFT};
use crate::draws::Pull;
use crate::hmc::Outcome;
use crate::kernel::Kernel;
use crate::lanes::{CHAINS, Lanes, Mask, copy_where, splat, zeros};
use crate::progress::Result;
use crate::target::Need;

/// What is spent on each draw from the first stage.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Effort {
    /// How often the inner chains have been doubled in length.
    doublings: usize,
    /// Whether each starts at a mode of its own, with its own metric, and not where the last one ended. That
    /// takes all four chains for one draw, but its cost does not grow with the precision of the second stage.
    pub at_mode: bool,
}

impl Effort {
    /// The iterations in each half of an inner chain.
    pub fn half(self, tuning: &Tuning) -> usize {
        let half = (INNER_LENGTH.0 / tuning.efficiency.max(0.01)).round() as usize;
        half.max(INNER_LENGTH.1) << self.doublings
    }
}

pub struct Nested<S: Simd> {
    /// The iterations in each half of an inner chain.
    pub half: usize,
    effort: Effort,
    /// The work for a draw that starts at a mode, if that is possible and not yet done.
    cost_at_mode: Option<f64>,
    pub drift: Drift<S>,
    follower: Follower<S>,
    /// The sums of the derivatives by what is cut and of their squares, and the number of draws in them.
    sums: Vec<[Lanes<S>; 2]>,
    scores: Vec<Lanes<S>>,
    draws: f64,
    /// The density's work before the first draw.
    work: f64,
}

impl<S: Simd> Nested<S> {
    /// The target has this many `scores`.
    pub fn new(kernel: &Kernel<'_, S>, tuning: &Tuning, effort: Effort, scores: usize) -> Self {
        let (simd, size) = (kernel.chains.simd, kernel.chains.layout.size);
        Self {
            half: effort.half(tuning),
            effort,
            cost_at_mode: starts::cost_at_mode(&kernel.chains, tuning.steps).filter(|_| !effort.at_mode),
            drift: Drift::new(size),
            follower: Follower::new(simd, size),
            sums: vec![[splat(simd, 0.0); 2]; scores],
            scores: zeros(simd, scores),
            draws: 0.0,
            work: kernel.work(),
        }
    }

    /// The greater effort that the draws so far call for, given whether the monitored quantities drift and whether too
    /// many have diverged.
    pub fn more_effort(&self, kernel: &Kernel<'_, S>, ess: f64, drifting: bool, diverging: bool) -> Option<Effort> {
        let Effort { doublings, at_mode } = self.effort;
        let is_suspect =
            || self.drift.in_density(ess) || self.draws >= ess && self.drift.in_monitored(SUSPECT_DRIFT, ess);
        let drifts = (drifting && doublings < MOST_DOUBLINGS) || (doublings < PRECAUTIONARY_DOUBLINGS && is_suspect());
        let doubled = 2.0 * (kernel.work() - self.work) / self.draws;
        let is_better = |cost: f64| diverging || (drifts && (doublings >= 2 || cost < doubled));
        if self.cost_at_mode.is_some_and(is_better) {
            return Some(Effort { doublings: 0, at_mode: true });
        }
        drifts.then_some(Effort { doublings: doublings + 1, at_mode })
    }

    /// Gives each chain a new draw from the first stage, and of the rest given those. Returns how the last trajectory
    /// went, with the steps of all.
    pub fn advance(&mut self, kernel: &mut Kernel<'_, S>, tuning: &Tuning, fraction: f64) -> Result<Outcome<S>> {
        let simd = kernel.chains.simd;
        let outcome = if self.effort.at_mode {
            self.advance_in_turn(simd, kernel, tuning, fraction)?
        } else {
            let failed =
                self.follower.follow(simd, &mut kernel.chains, &kernel.hamiltonian.metric, &kernel.modes[0].centre);
            let outcome = inner::run(kernel, tuning, self.half, fraction, |chains| self.drift.record(chains, 0))?;
            Outcome { diverged: outcome.diverged | failed, ..outcome }
        };
        self.drift.record(&mut kernel.chains, 1);
        self.add_scores(simd, &mut kernel.chains);
        Ok(outcome)
    }

    /// Runs all four chains on each one's first stage in turn, and keeps that one's points.
    fn advance_in_turn(
        &mut self,
        simd: S,
        kernel: &mut Kernel<'_, S>,
        tuning: &Tuning,
        fraction: f64,
    ) -> Result<Outcome<S>> {
        let (previous, zero) = (kernel.chains.current.x.clone(), splat(simd, 0.0));
        let (mut halves, mut ends) = (previous.clone(), previous.clone());
        let mut kept = Outcome { acceptance: zero, diverged: Mask::splat(simd, false), energy: zero, steps: 0 };
        kernel.chains.density.target.draw_cut(Some(&mut kernel.chains.random));
        for chain in 0..CHAINS {
            let own = Lanes::simd_from(simd, [0.0, 1.0, 2.0, 3.0]).simd_eq(chain as f64);
            kernel.chains.density.target.share_cut(Some(chain));
            if !starts::at_mode(kernel, &previous)? {
                kept.diverged |= own;
                continue;
            }
            let halfway = |chains: &mut Chains<'_, S>| copy_where(own, &mut halves, &chains.current.x);
            let outcome = inner::run(kernel, tuning, self.half, fraction, halfway)?;
            copy_where(own, &mut ends, &kernel.chains.current.x);
            (kept.acceptance[chain], kept.energy[chain]) = (outcome.acceptance[chain], outcome.energy[chain]);
            (kept.diverged, kept.steps) = (kept.diverged | (outcome.diverged & own), kept.steps.max(outcome.steps));
        }
        kernel.chains.density.target.share_cut(None);
        let place = |chains: &mut Chains<'_, S>, x| {
            chains.current.x = x;
            chains.evaluate_current(Need::Exact);
        };
        place(&mut kernel.chains, halves);
        self.drift.record(&mut kernel.chains, 0);
        place(&mut kernel.chains, ends);
        Ok(kept)
    }

    #[simd]
    fn add_scores(&mut self, _simd: S, chains: &mut Chains<'_, S>) {
        chains.density.target.cut_scores(&chains.current.x, &mut chains.trial.gradient, &mut self.scores);
        for (sums, &score) in self.sums.iter_mut().zip(&self.scores) {
            *sums = [sums[0] + score, score.mul_add(score, sums[1])];
        }
        self.draws += CHAINS as f64;
    }

    /// Moves what `other` has recorded into this one.
    pub fn absorb(&mut self, other: &mut Self) {
        self.drift.absorb(&mut other.drift);
        for (own, other) in self.sums.iter_mut().flatten().zip(other.sums.iter_mut().flatten()) {
            *own += std::mem::replace(other, splat(own.simd, 0.0));
        }
        self.draws += std::mem::take(&mut other.draws);
    }

    /// The mean and SD of each score.
    pub fn pulls(&self) -> Vec<Pull> {
        let pull = |sums: &[Lanes<S>; 2]| {
            let [mean, square] = sums.map(|sum| sum.iter().sum::<f64>() / self.draws);
            Pull { mean, sd: (square - mean * mean).max(0.0).sqrt() }
        };
        self.sums.iter().map(pull).collect()
    }
}

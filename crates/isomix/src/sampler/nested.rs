//! Nested sampling of a cut posterior: each draw is the end of a short chain that is conditioned on a new,
//! independent draw of the sources.
//!
//! A short chain's first half adapts the step size, and its second half is plain MCMC. The halves' ends have one
//! distribution only if the chain has forgotten its start, so [`Drift`] compares them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use super::drift::Drift;
use super::hamiltonian::Outcome;
use super::kernel::Kernel;
use super::starts::{self, Follower};
use super::tuning::Tuning;
use crate::density::Need;
use crate::error::Result;
use crate::fit::Pull;
use crate::lanes::{CHAINS, Lanes, Mask, copy_where, splat};
use crate::model::Model;

/// The fewest iterations in each half of a short chain.
const LEAST_HALF: usize = 2;

/// A half lasts this many times the iterations for an effective draw.
const EFFECTIVE_DRAWS: f64 = 0.4;

/// The short chains are doubled in length at most this often: when the shares drift, and when only the log
/// density does.
const MOST_DOUBLINGS: usize = 7;
const PRECAUTIONARY_DOUBLINGS: usize = 4;

/// The first half goes on until each chain's acceptance probabilities add up to this for each planned iteration,
/// but for at most this many more iterations.
const LEAST_ACCEPTANCE: f64 = 0.5;
const MOST_EXTRA: usize = 24;

/// The acceptance probabilities of a trajectory that failed, and of one that went well.
const POOR_ACCEPTANCE: f64 = 0.1;
const GOOD_ACCEPTANCE: f64 = 0.9;

/// Smaller steps are made up for by at most this many times as many.
const MOST_STRETCH: f64 = 8.0;

/// What is spent on each draw of the sources.
#[derive(Debug, Clone, Copy, Default)]
pub struct Effort {
    /// How often the short chains have been doubled in length.
    doublings: usize,
    /// Whether each starts at a mode of its own, with its own metric, and not where the last one ended. That
    /// takes all four chains for one draw, but its cost does not grow with the precision of the mixtures.
    pub at_mode: bool,
}

pub struct Nested<S: Simd> {
    /// The iterations in each half of a short chain.
    pub half: usize,
    effort: Effort,
    pub drift: Drift<S>,
    follower: Follower<S>,
    /// The sums of the derivatives by what is cut and of their squares, and the number of draws in them.
    scores: Vec<[Lanes<S>; 2]>,
    draws: f64,
    /// The density's work before the first draw.
    work: f64,
}

impl<S: Simd> Nested<S> {
    /// The drift of these `groups` is watched.
    pub fn new(kernel: &Kernel<'_, S>, tuning: &Tuning, effort: Effort, groups: &[usize]) -> Self {
        let density = &kernel.chains.density;
        let half = (EFFECTIVE_DRAWS / tuning.efficiency.max(0.01)).round() as usize;
        Self {
            half: half.max(LEAST_HALF) << effort.doublings,
            effort,
            drift: Drift::new(groups, density.coordinates.size),
            follower: Follower::new(density.simd, density.coordinates.size),
            scores: vec![[splat(density.simd, 0.0); 2]; density.model.cut_parameters().len()],
            draws: 0.0,
            work: density.work,
        }
    }

    /// The greater effort that the draws so far call for, given whether their shares drift and whether too
    /// many have diverged.
    pub fn more_effort(&self, kernel: &Kernel<'_, S>, ess: f64, shares_drift: bool, diverging: bool) -> Option<Effort> {
        let (density, Effort { doublings, at_mode }) = (&kernel.chains.density, self.effort);
        let drifts = (shares_drift && doublings < MOST_DOUBLINGS)
            || (doublings < PRECAUTIONARY_DOUBLINGS && self.drift.in_density(ess));
        let doubled = 2.0 * (density.work - self.work) / self.draws;
        let is_better = |cost: f64| diverging || (drifts && (doublings >= 2 || cost < doubled));
        if !at_mode && starts::cost_at_mode(density).is_some_and(is_better) {
            return Some(Effort { doublings: 0, at_mode: true });
        }
        drifts.then_some(Effort { doublings: doublings + 1, at_mode })
    }

    /// Gives each chain a new draw of the sources, and of the rest given those. Returns how the last trajectory
    /// went, with the steps of all.
    pub fn advance(&mut self, kernel: &mut Kernel<'_, S>, tuning: &Tuning, fraction: f64) -> Result<Outcome<S>> {
        let simd = kernel.chains.density.simd;
        let outcome = if self.effort.at_mode {
            self.advance_in_turn(simd, kernel, tuning, fraction)?
        } else {
            let failed = self.follower.follow(simd, &mut kernel.chains, &kernel.hamiltonian.metric);
            let outcome = short_chain(kernel, tuning, self.half, fraction, |chains| self.drift.record(chains, 0))?;
            Outcome { diverged: outcome.diverged | failed, ..outcome }
        };
        self.drift.record(&mut kernel.chains, 1);
        self.add_scores(simd, &mut kernel.chains);
        Ok(outcome)
    }

    /// Runs all four chains on each one's sources in turn, and keeps that one's points.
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
        kernel.chains.density.draw_sources(&mut kernel.chains.random);
        for chain in 0..CHAINS {
            let own = Lanes::simd_from(simd, [0.0, 1.0, 2.0, 3.0]).simd_eq(chain as f64);
            kernel.chains.density.share_sources(Some(chain));
            if !starts::at_mode(kernel, &previous)? {
                kept.diverged |= own;
                continue;
            }
            let halfway = |chains: &mut Chains<'_, S>| copy_where(own, &mut halves, &chains.current.x);
            let outcome = short_chain(kernel, tuning, self.half, fraction, halfway)?;
            copy_where(own, &mut ends, &kernel.chains.current.x);
            (kept.acceptance[chain], kept.energy[chain]) = (outcome.acceptance[chain], outcome.energy[chain]);
            (kept.diverged, kept.steps) = (kept.diverged | (outcome.diverged & own), kept.steps.max(outcome.steps));
        }
        kernel.chains.density.share_sources(None);
        let place = |Chains { density, current, .. }: &mut Chains<'_, S>, x| {
            current.x = x;
            current.value = density.evaluate(simd, &current.x, &mut current.gradient, Need::Exact);
        };
        place(&mut kernel.chains, halves);
        self.drift.record(&mut kernel.chains, 0);
        place(&mut kernel.chains, ends);
        Ok(kept)
    }

    #[simd]
    fn add_scores(&mut self, _simd: S, chains: &mut Chains<'_, S>) {
        let scores = chains.density.source_scores(&chains.current.x, &mut chains.trial.gradient);
        for (sums, score) in self.scores.iter_mut().zip(scores) {
            *sums = [sums[0] + score, score.mul_add(score, sums[1])];
        }
        self.draws += CHAINS as f64;
    }

    /// How the mixtures pull on each of [`Model::cut_parameters`].
    pub fn pulls(&self, model: &Model) -> Vec<Pull> {
        let pull = |(sums, (_, unit)): (&[Lanes<S>; 2], (_, f64))| {
            let [mean, square] = sums.map(|sum| sum.iter().sum::<f64>() / self.draws);
            Pull { mean: mean * unit, sd: (square - mean * mean).max(0.0).sqrt() * unit }
        };
        self.scores.iter().zip(model.cut_parameters()).map(pull).collect()
    }
}

/// Runs two halves of about `half` iterations, with a call of `halfway` between them.
fn short_chain<'m, S: Simd>(
    kernel: &mut Kernel<'m, S>,
    tuning: &Tuning,
    half: usize,
    fraction: f64,
    halfway: impl FnOnce(&mut Chains<'m, S>),
) -> Result<Outcome<S>> {
    let (mut accepted, mut steps) = ([0.0; CHAINS], 0);
    let mut iterate = |kernel: &mut Kernel<'_, S>| -> Result<Outcome<S>> {
        let stretch = kernel.hamiltonian.step_factors.iter().fold(1.0, |most, factor| factor.recip().max(most));
        let planned = tuning.draw_steps(&mut kernel.chains.random) * stretch.min(MOST_STRETCH) as usize;
        let outcome = kernel.iterate(tuning.step, planned);
        steps += outcome.steps;
        kernel.report("sampling", fraction).map(|()| Outcome { steps, ..outcome })
    };
    for done in 1..=2 * half + MOST_EXTRA {
        let (acceptance, factors) = (iterate(kernel)?.acceptance, &mut kernel.hamiltonian.step_factors);
        for chain in 0..CHAINS {
            accepted[chain] += acceptance[chain];
            factors[chain] = adapted(factors[chain], acceptance[chain]);
        }
        if done >= half && accepted.iter().all(|&sum| sum >= LEAST_ACCEPTANCE * half as f64) {
            break;
        }
    }
    halfway(&mut kernel.chains);
    for _ in 1..half {
        iterate(kernel)?;
    }
    let outcome = iterate(kernel)?;
    kernel.hamiltonian.step_factors = splat(kernel.chains.density.simd, 1.0);
    Ok(outcome)
}

/// A failed trajectory halves a chain's step, and a good one takes some of that back.
fn adapted(factor: f64, acceptance: f64) -> f64 {
    match acceptance {
        ..POOR_ACCEPTANCE => 0.5 * factor,
        GOOD_ACCEPTANCE.. => (1.2 * factor).min(1.0),
        _ => factor,
    }
}

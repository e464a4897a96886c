//! One inner chain for each of the four chains.
//!
//! Its first half adapts the step size, and its second half is plain MCMC. The halves' ends have one distribution only
//! if the chain has forgotten its start, so [`super::drift::Drift`] compares them.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::prelude::*;

use crate::adapt::Tuning;
use crate::chains::Chains;
use crate::constants::{INNER_ACCEPTANCE, MOST_STRETCH, SHORT_TRAJECTORIES, STILL_RISING};
use crate::hmc::Outcome;
use crate::kernel::Kernel;
use crate::lanes::{CHAINS, Lanes, splat};
use crate::progress::Result;

/// Runs two halves of about `half` iterations, with a call of `halfway` between them. Returns how the last trajectory
/// went, with the steps of all.
pub fn run<'t, S: Simd>(
    kernel: &mut Kernel<'t, S>,
    tuning: &Tuning,
    half: usize,
    fraction: f64,
    halfway: impl FnOnce(&mut Chains<'t, S>),
) -> Result<Outcome<S>> {
    let mut steps = short_trajectories(kernel, tuning, half);
    let mut iterate = |kernel: &mut Kernel<'_, S>| -> Result<Outcome<S>> {
        let stretch = kernel.hamiltonian.step_factors.iter().fold(1.0, |most, factor| factor.recip().max(most));
        let planned = tuning.draw_steps(&mut kernel.chains.random) * stretch.min(MOST_STRETCH) as usize;
        let outcome = kernel.iterate(tuning.step, planned, None);
        steps += outcome.steps;
        kernel.report("sampling", fraction).map(|()| Outcome { steps, ..outcome })
    };
    let large_rise = STILL_RISING.0 * (kernel.chains.layout.size as f64).sqrt();
    // By chain, what its acceptance probabilities have yet to add up to.
    let mut owed = [INNER_ACCEPTANCE.0 * half as f64; CHAINS];
    for done in 1..=2 * half + INNER_ACCEPTANCE.1 {
        let (before, acceptance) = (kernel.chains.current.value, iterate(kernel)?.acceptance);
        adapt_steps(kernel, acceptance);
        for (chain, owed) in owed.iter_mut().enumerate() {
            *owed -= acceptance[chain];
            if kernel.chains.current.value[chain] - before[chain] > large_rise {
                *owed = owed.max(STILL_RISING.1);
            }
        }
        if done >= half && owed.iter().all(|&owed| owed <= 0.0) {
            break;
        }
    }
    halfway(&mut kernel.chains);
    for _ in 1..half {
        iterate(kernel)?;
    }
    let outcome = iterate(kernel)?;
    kernel.hamiltonian.step_factors = splat(kernel.chains.simd, 1.0);
    Ok(outcome)
}

/// Runs the [`SHORT_TRAJECTORIES`], and returns their steps.
fn short_trajectories<S: Simd>(kernel: &mut Kernel<'_, S>, tuning: &Tuning, half: usize) -> usize {
    let length = FRAC_PI_2 / tuning.step.size;
    let count = (SHORT_TRAJECTORIES.0 * tuning.steps * half as f64 / length) as usize;
    let run = |_| {
        let (chains, steps) = (&mut kernel.chains, length.ceil() as usize);
        let outcome = kernel.hamiltonian.transition(chains.simd, chains, tuning.step, steps, None);
        adapt_steps(kernel, outcome.acceptance);
        outcome.steps
    };
    (0..count.min(SHORT_TRAJECTORIES.1)).map(run).sum()
}

/// A failed trajectory halves a chain's step, and a good one takes some of that back.
fn adapt_steps<S: Simd>(kernel: &mut Kernel<'_, S>, acceptance: Lanes<S>) {
    let factors = &mut kernel.hamiltonian.step_factors;
    for chain in 0..CHAINS {
        factors[chain] = match acceptance[chain] {
            ..0.1 => 0.5 * factors[chain],
            0.9.. => (1.2 * factors[chain]).min(1.0),
            _ => factors[chain],
        };
    }
}

//! The default sampler: tunes itself, samples until the stopping rule holds, and tunes again when
//! the draws show that it must.

use fearless_simd::prelude::*;

use super::budget::{Budget, Standing};
use super::chains::Chains;
use super::kernel::{Kernel, Straightening};
use super::nested::{Effort, Nested};
use super::record::Recorder;
use super::tuning::Tuning;
use crate::density::Density;
use crate::error::Result;
use crate::fit::{Convergence, Draws, Quantity, Run, TOLERATED_DIVERGENCES, Watcher};
use crate::lanes::{CHAINS, Mask, splat};
use crate::model::Model;

const MOST_RETUNES: usize = 4;

/// The divergences that an iteration of all chains may have.
const TOLERATED: f64 = TOLERATED_DIVERGENCES * CHAINS as f64;

/// Draws with this many times the tolerated divergences are discarded.
const SPOILING: f64 = 2.0;

/// A fit whose draws need to grow by less than this factor is worth a second budget.
const NEAR_END: f64 = 3.0;

/// The effective draws that the last window of warm-up must give, at the default `ess`.
const WARM_UP_DRAWS: f64 = 50.0;

/// Beyond about this many numbers, draws are thinned instead of adding up.
const MOST_VALUES: usize = 20_000_000;

/// The number of groups that are checked before all are.
const WATCHED_GROUPS: usize = 24;

/// The effective draws that one short chain of a cut posterior gives, about.
const NESTED_EFFICIENCY: f64 = 0.7;

/// What one tuning led to.
struct Attempt<S: Simd> {
    recorder: Recorder<S>,
    run: Run,
    /// The iterations of each chain, and the sum of their acceptance over all chains.
    iterations: usize,
    acceptance: f64,
    /// The groups that are likely to be the last to converge.
    watched: Vec<usize>,
    /// Under a cut posterior, each of the iterations is a short chain.
    nested: Option<Nested<S>>,
}

/// Why an attempt ended.
enum End {
    Done(Convergence),
    Divergent,
    /// By divergences too, but near the end and with no work left.
    Spoiled,
    Slow,
    /// The short chains of a cut posterior had not forgotten their starts.
    Drifting(Effort),
}

/// Starts over with straightened slabs if the fit fails without them.
pub fn sample<'m, S: Simd>(chains: Chains<'m, S>, watcher: Watcher<'m>) -> Result<(Draws, Run, Convergence)> {
    let mut kernel = Kernel::new(chains, Straightening::Fair, watcher)?;
    let (draws, run, convergence) = tune_and_sample(&mut kernel)?;
    if !kernel.is_trial || (convergence.converged() && !run.unexplored) {
        return Ok((draws, run, convergence));
    }
    let Chains { density, random, .. } = kernel.chains;
    let chains = Chains::new(Density::new(density.simd, density.model), random);
    tune_and_sample(&mut Kernel::new(chains, Straightening::Always, watcher)?)
}

fn tune_and_sample<S: Simd>(kernel: &mut Kernel<'_, S>) -> Result<(Draws, Run, Convergence)> {
    let model = kernel.chains.density.model;
    let mut tuning = Tuning::new(kernel.chains.density.coordinates.size);
    let mut effective = WARM_UP_DRAWS * (model.study.settings.ess() as f64 / 1000.0).sqrt().clamp(1.0, 4.0);
    let (mut retunes, mut budget) = (0, Budget::new(kernel));
    let mut effort = Effort::default();
    let allowance = 0.25 * budget.work;
    tuning.warm_up(kernel, effective, allowance)?;
    loop {
        let mut attempt = Attempt::new(kernel, &tuning, retunes, effort);
        match attempt.run(kernel, &mut tuning, budget)? {
            End::Drifting(more) => {
                // What warm-up learned belongs to its own metric.
                if more.at_mode && !effort.at_mode {
                    tuning = Tuning {
                        efficiency: 1.0,
                        iterations: tuning.iterations,
                        ..Tuning::new(kernel.chains.current.x.len())
                    };
                }
                effort = more;
                continue;
            }
            End::Done(convergence) => return Ok((attempt.recorder.draws, attempt.run, convergence)),
            End::Divergent => tuning.shorten_steps(),
            End::Spoiled => {
                tuning.shorten_steps();
                budget.renew(kernel.chains.density.work);
            }
            End::Slow => {
                kernel.search_again()?;
                tuning.target = 1.0 - 0.7 * (1.0 - tuning.target);
                effective *= 2.0;
                tuning.warm_up(kernel, effective, allowance)?;
            }
        }
        tuning.iterations += attempt.iterations;
        retunes = attempt.run.retunes + 1;
    }
}

impl<S: Simd> Attempt<S> {
    fn new(kernel: &Kernel<'_, S>, tuning: &Tuning, retunes: usize, effort: Effort) -> Self {
        let density = &kernel.chains.density;
        let groups = density.model.design.groups.len();
        let watched: Vec<usize> = (0..groups).step_by(groups.div_ceil(WATCHED_GROUPS).max(1)).collect();
        let nested = density.model.is_cut().then(|| Nested::new(kernel, tuning, effort, &watched));
        let thinning = if nested.is_some() { 1 } else { ((0.25 / tuning.efficiency) as usize).clamp(1, 16) };
        Self {
            recorder: Recorder::new(density.simd, density.model.parameters.len()),
            run: Run {
                warmup: tuning.iterations,
                thinning,
                retunes,
                maxima: kernel.modes.len(),
                unexplored: kernel.unexplored,
                inner_iterations: nested.as_ref().map_or(0, |nested| 2 * nested.half),
                ..Run::default()
            },
            iterations: 0,
            acceptance: 0.0,
            watched,
            nested,
        }
    }

    /// Samples in ever longer rounds until the rule holds, the limit is reached, or a new tuning is due.
    fn run(&mut self, kernel: &mut Kernel<'_, S>, tuning: &mut Tuning, budget: Budget) -> Result<End> {
        let (model, mut last_shortfall) = (kernel.chains.density.model, f64::INFINITY);
        let efficiency = if self.nested.is_some() { NESTED_EFFICIENCY } else { tuning.efficiency.clamp(0.02, 1.0) };
        let expected = budget.ess / (CHAINS as f64 * efficiency);
        let each = kernel.cost(tuning.steps - 1.0);
        let mut wanted = if self.nested.is_some() { expected } else { budget.first_check(expected, each) };
        let ess = budget.ess as usize;
        let longest = (MOST_VALUES / (CHAINS * model.parameters.len())).clamp(ess, 8 * ess).min(model.longest_chain);
        kernel.jumps.visits.begin_draws();
        if self.nested.is_some() {
            // Short chains that are plainly too short are found out before they have cost much.
            self.extend(kernel, tuning, ((0.25 * expected) as usize, longest), f64::INFINITY)?;
            if let Some(effort) = self.more_effort(kernel, budget) {
                return Ok(End::Drifting(effort));
            }
        }
        loop {
            let (work, iterations, divergences) = (kernel.chains.density.work, self.iterations, self.run.divergences);
            let can_retune = self.run.retunes < MOST_RETUNES && work < 0.4 * budget.work;
            let tolerated = if can_retune { TOLERATED } else { f64::INFINITY };
            let most = SPOILING * tolerated * wanted;
            self.extend(kernel, tuning, (wanted as usize, longest), most)?;
            if self.run.divergences as f64 > most {
                return Ok(End::Divergent);
            }
            if let Some(effort) = self.more_effort(kernel, budget) {
                return Ok(End::Drifting(effort));
            }
            let excess = self.dilute_divergences(tuning, tolerated, (iterations, divergences));
            let (convergence, whole) = self.check(model);
            let standing = Standing {
                iterations: self.iterations as f64,
                shortfall: convergence.shortfall().max(excess).max(kernel.jumps.visits.shortfall()),
                work: kernel.chains.density.work,
                each: (kernel.chains.density.work - work) / (self.iterations - iterations) as f64,
            };
            let is_over = standing.shortfall <= 1.0 || self.run.unexplored || self.run.drifting;
            let Some(next) = budget.next_check(standing, can_retune).filter(|_| !is_over) else {
                let is_spoiled = self.run.divergences as f64 > SPOILING * TOLERATED * standing.iterations;
                if !is_over && is_spoiled && last_shortfall < NEAR_END && budget.is_renewable {
                    return Ok(End::Spoiled);
                }
                self.run.unexplored |= convergence.converged() && kernel.jumps.visits.shortfall() > 1.0;
                return Ok(End::Done(if whole { convergence } else { Convergence::new(model, &self.recorder.draws) }));
            };
            let patience = 30.0 * (1 << (2 * self.run.retunes)) as f64;
            if can_retune && standing.iterations * standing.shortfall > patience * expected {
                return Ok(End::Slow);
            }
            (wanted, last_shortfall) = (next, standing.shortfall);
        }
    }

    /// The greater effort that the short chains of a cut posterior need, while there is work left for it.
    fn more_effort(&mut self, kernel: &Kernel<'_, S>, budget: Budget) -> Option<Effort> {
        let nested = self.nested.as_ref()?;
        self.run.drifting = nested.drift.in_shares(budget.ess);
        let diverging = self.run.divergences as f64 > 1.0 + TOLERATED * self.iterations as f64;
        let effort = nested.more_effort(kernel, budget.ess, self.run.drifting, diverging);
        effort.filter(|_| kernel.chains.density.work < 0.4 * budget.work)
    }

    /// Returns the divergences over what is `tolerated` for each iteration. If those of the last round, which
    /// began with these iterations and divergences, are too many as well, further draws get shorter steps.
    fn dilute_divergences(&mut self, tuning: &mut Tuning, tolerated: f64, before: (usize, usize)) -> f64 {
        let excess_since = |(iterations, divergences): (usize, usize)| {
            (self.run.divergences - divergences) as f64 / (tolerated * (self.iterations - iterations) as f64)
        };
        let excess = excess_since((0, 0));
        if excess > 1.0 && excess_since(before) > 1.0 {
            tuning.shorten_steps();
            self.run.retunes += 1;
        }
        excess
    }

    /// Runs until each chain has made about `iterations`, keeping at most `longest` draws of it, or
    /// until there are more divergences than are `tolerated`.
    fn extend(
        &mut self,
        kernel: &mut Kernel<'_, S>,
        tuning: &Tuning,
        (iterations, longest): (usize, usize),
        tolerated: f64,
    ) -> Result<()> {
        let simd = kernel.chains.density.simd;
        let stride = iterations.div_ceil(self.run.thinning * longest).max(1);
        self.run.thinning *= stride;
        let length = iterations.div_ceil(self.run.thinning).max(self.recorder.filled / stride + 1).next_multiple_of(10);
        self.recorder.resize(stride, length);
        while self.recorder.filled < length && self.run.divergences as f64 <= tolerated {
            let (mut energy, mut all_steps, mut diverged) = (splat(simd, 0.0), 0, Mask::splat(simd, false));
            for _ in 0..self.run.thinning {
                let fraction = self.recorder.filled as f64 / length as f64;
                let outcome = match &mut self.nested {
                    Some(nested) => nested.advance(kernel, tuning, fraction)?,
                    None => {
                        let steps = tuning.draw_steps(&mut kernel.chains.random);
                        kernel.iterate(tuning.step, steps)
                    }
                };
                (energy, all_steps, diverged) =
                    (outcome.energy, all_steps + outcome.steps, diverged | outcome.diverged);
                self.acceptance += outcome.acceptance.iter().sum::<f64>();
                self.run.divergences += outcome.diverged.to_bitmask().count_ones() as usize;
                self.iterations += 1;
                kernel.report("sampling", fraction)?;
            }
            self.recorder.push(&mut kernel.chains, energy, all_steps, diverged);
        }
        self.run.acceptance = self.acceptance / (CHAINS * self.iterations) as f64;
        self.run.gradients = kernel.chains.density.evaluations;
        let model = kernel.chains.density.model;
        self.run.pulls = self.nested.as_ref().map_or(Vec::new(), |nested| nested.pulls(model));
        Ok(())
    }

    /// Checks the watched groups, and all groups if those pass. Also says whether all were checked.
    fn check(&mut self, model: &Model) -> (Convergence, bool) {
        if self.watched.len() < model.design.groups.len() {
            let partial = Convergence::of_groups(model, &self.recorder.draws, &self.watched);
            if !partial.converged() {
                return (partial, false);
            }
        }
        let whole = Convergence::new(model, &self.recorder.draws);
        for (quantity, _) in whole.unsettled().into_iter().take(WATCHED_GROUPS) {
            match quantity {
                Quantity::Share { group, .. } if !self.watched.contains(&group) => self.watched.push(group),
                _ => {}
            }
        }
        (whole, true)
    }
}

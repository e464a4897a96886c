//! The default sampler: tunes itself, samples until the stopping rule holds, and tunes again when
//! the draws show that it must.

use fearless_simd::prelude::*;

use super::chains::Chains;
use super::kernel::Kernel;

use super::record::Recorder;
use super::tuning::Tuning;
use crate::density::Need;
use crate::error::Result;
use crate::fit::{Convergence, Draws, PARAMETER_ESS, Quantity, Run, TOLERATED_DIVERGENCES, Watcher};
use crate::lanes::{CHAINS, Mask, splat};
use crate::model::Model;

const MOST_RETUNES: usize = 4;

/// Draws with this many times the tolerated divergences are discarded.
const SPOILING: f64 = 2.0;

/// The effective draws that the last window of warm-up must give, at the default `ess`.
const WARM_UP_DRAWS: f64 = 50.0;

/// Rough nanoseconds of sampling that vanish beside starting a program.
const FREE_WORK: f64 = 8e5;

/// Rough nanoseconds of sampling that nobody waits for.
const BRIEF_WORK: f64 = 1e8;

/// The limit on each chain's iterations, for each effective draw that is asked for.
const MOST_ITERATIONS: f64 = 200.0;

/// The limit on the work for each effective draw that is asked for, in rough nanoseconds.
const MOST_WORK: f64 = 6e7;

/// However costly the gradient, each effective draw that is asked for may take this many.
const LEAST_GRADIENTS: f64 = 1000.0;
const LEAST_ITERATIONS: f64 = 20.0;

/// A fit gives up early when it seems to need this many times its limit.
const HOPELESS: f64 = 8.0;

/// It goes past its limit for as long as it seems to need less than this many times that.
const IN_SIGHT: f64 = 4.0;

/// Beyond about this many numbers, draws are thinned instead of adding up.
const MOST_VALUES: usize = 20_000_000;

/// The number of groups that are checked before all are.
const WATCHED_GROUPS: usize = 24;

/// What one tuning led to.
struct Attempt<S: Simd> {
    recorder: Recorder<S>,
    run: Run,
    /// The iterations of each chain, and the sum of their acceptance over all chains.
    iterations: usize,
    acceptance: f64,
    /// The groups that are likely to be the last to converge.
    watched: Vec<usize>,
}

/// Why an attempt ended.
enum End {
    Done(Convergence),
    Divergent,
    Slow,
}

pub fn sample<'m, S: Simd>(chains: Chains<'m, S>, watcher: Watcher<'m>) -> Result<(Draws, Run, Convergence)> {
    let (model, coordinates) = (chains.density.model, chains.density.coordinates.clone());
    let mut kernel = Kernel::new(chains, watcher)?;
    let mut tuning = Tuning::new(coordinates.size);
    let mut effective = WARM_UP_DRAWS * (model.study.settings.ess() as f64 / 1000.0).sqrt().clamp(1.0, 4.0);
    let (mut retunes, allowance) = (0, 0.25 * most_work(&kernel));
    tuning.warm_up(&mut kernel, effective, allowance)?;
    loop {
        let mut attempt = Attempt::new(&kernel, &tuning, retunes);
        match attempt.run(&mut kernel, &mut tuning)? {
            End::Done(convergence) => return Ok((attempt.recorder.draws, attempt.run, convergence)),
            End::Divergent => tuning.shorten_steps(),
            End::Slow => {
                kernel.search_again()?;
                tuning.target = 1.0 - 0.7 * (1.0 - tuning.target);
                effective *= 2.0;
                tuning.warm_up(&mut kernel, effective, allowance)?;
            }
        }
        tuning.iterations += attempt.iterations;
        retunes = attempt.run.retunes + 1;
    }
}

/// The effective draws that are asked for, of the shares or of the other parameters.
fn wanted_ess(model: &Model) -> f64 {
    (model.study.settings.ess() as f64).max(PARAMETER_ESS)
}

/// The limit on the work, in rough nanoseconds.
fn most_work<S: Simd>(kernel: &Kernel<'_, S>) -> f64 {
    let density = &kernel.chains.density;
    wanted_ess(density.model)
        * MOST_WORK.max(LEAST_GRADIENTS * density.cost(Need::Slope)).max(LEAST_ITERATIONS * density.cost(Need::Exact))
}

impl<S: Simd> Attempt<S> {
    fn new(kernel: &Kernel<'_, S>, tuning: &Tuning, retunes: usize) -> Self {
        let density = &kernel.chains.density;
        let groups = density.model.design.groups.len();
        let thinning = ((0.25 / tuning.efficiency) as usize).clamp(1, 16);
        let spaced = (0..groups).step_by(groups.div_ceil(WATCHED_GROUPS).max(1));
        Self {
            recorder: Recorder::new(density.simd, density.model.parameters.len()),
            run: Run {
                warmup: tuning.iterations,
                thinning,
                retunes,
                maxima: kernel.modes.len(),
                unexplored: kernel.unexplored,
                ..Run::default()
            },
            iterations: 0,
            acceptance: 0.0,
            watched: spaced.collect(),
        }
    }

    /// Samples in ever longer rounds until the rule holds, the limit is reached, or a new tuning is due.
    fn run(&mut self, kernel: &mut Kernel<'_, S>, tuning: &mut Tuning) -> Result<End> {
        let model = kernel.chains.density.model;
        let (ess, most_work) = (wanted_ess(model), most_work(kernel));
        let longest = (MOST_VALUES / (CHAINS * model.parameters.len())).clamp(ess as usize, 8 * ess as usize);
        let expected = ess / (CHAINS as f64 * tuning.efficiency.clamp(0.02, 1.0));
        let each = kernel.cost(tuning.steps - 1.0);
        // A costly fit checks early, in case warm-up was too gloomy. Where draws cost next to nothing,
        // more of them make the reported quantiles steadier.
        let first = (BRIEF_WORK / each).clamp(0.4 * expected, 1.6 * expected).max(0.4 * ess);
        let mut wanted = first.max((FREE_WORK / each).min(2.0 * ess)).min(0.5 * most_work / each);
        loop {
            let before = (kernel.chains.density.work, self.iterations, self.run.divergences);
            let can_retune = self.run.retunes < MOST_RETUNES && before.0 < 0.4 * most_work;
            // The divergences that an iteration of all chains may have.
            let tolerated = if can_retune { TOLERATED_DIVERGENCES * CHAINS as f64 } else { f64::INFINITY };
            let most = SPOILING * tolerated * wanted;
            self.extend(kernel, tuning, (wanted as usize, longest), most)?;
            if self.run.divergences as f64 > most {
                return Ok(End::Divergent);
            }
            // Further draws with shorter steps bring a few too many divergences within what is tolerated.
            let excess = self.run.divergences as f64 / (tolerated * self.iterations as f64);
            if excess > 1.0
                && (self.run.divergences - before.2) as f64 > tolerated * (self.iterations - before.1) as f64
            {
                tuning.shorten_steps();
                self.run.retunes += 1;
            }
            let (convergence, whole) = self.check(model);
            let shortfall = convergence.shortfall().max(excess);
            let done = self.iterations as f64;
            let work = kernel.chains.density.work;
            let each = (work - before.0) / (done - before.1 as f64);
            let mut limit = (MOST_ITERATIONS * ess).min(done + (most_work - work) / each);
            let hopeless = !can_retune && done > 0.15 * limit && done * shortfall > HOPELESS * limit;
            if limit < 1.1 * done && done * shortfall < IN_SIGHT * limit {
                limit *= IN_SIGHT;
            }
            if shortfall <= 1.0 || limit < 1.1 * done || hopeless || self.run.unexplored {
                return Ok(End::Done(if whole { convergence } else { Convergence::new(model, &self.recorder.draws) }));
            }
            if can_retune && done * shortfall > 30.0 * expected * (1 << (2 * self.run.retunes)) as f64 {
                return Ok(End::Slow);
            }
            let growth = if done * each > 10.0 * BRIEF_WORK { 1.4 } else { 2.0 };
            wanted = (done * (1.15 * shortfall).clamp(1.2, growth)).min(limit);
        }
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
                let steps = tuning.draw_steps(&mut kernel.chains.random);
                let outcome = kernel.glide(tuning.step, steps, None);
                kernel.leap(steps);
                (energy, all_steps, diverged) =
                    (outcome.energy, all_steps + outcome.steps, diverged | outcome.diverged);
                self.acceptance += outcome.acceptance.iter().sum::<f64>();
                self.run.divergences += outcome.diverged.to_bitmask().count_ones() as usize;
                self.iterations += 1;
                kernel.report("sampling", self.recorder.filled as f64 / length as f64)?;
            }
            self.recorder.push(&mut kernel.chains, energy, all_steps, diverged);
        }
        self.run.acceptance = self.acceptance / (CHAINS * self.iterations) as f64;
        self.run.gradients = kernel.chains.density.evaluations;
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

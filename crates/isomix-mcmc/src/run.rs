//! The whole control flow: search, choose coordinates, warm up, and sample in growing rounds.

use fearless_simd::prelude::*;

use crate::adapt::Tuning;
use crate::chains::Chains;
use crate::constants::{
    BRIEF_WORK, FIRST_ROUND, FREE_WORK, HOPELESS, INNER_DIVERGENCES, ITERATIONS_PER_DRAW, LEAST_ALLOWANCE,
    MOST_RETUNES, MOST_VALUES, NESTED_EFFICIENCY, NOTICEABLE_WORK, RESTART_SHARE, ROUND_GROWTH, ROUND_MARGIN, SLOW,
    STUCK, THINNING, TOLERATED_DIVERGENCES, WARM_UP_DRAWS, WARM_UP_SHARE, WORK_PER_DRAW,
};
use crate::cut::{Effort, Nested};
use crate::draws::{Draws, Recorder, Run};
use crate::kernel::{Kernel, Move};
use crate::lanes::{CHAINS, Mask, splat};
use crate::modes;
use crate::progress::{Result, Watcher};
use crate::stop::Stop;

/// Samples until `stop` is met or the cap on the work is reached. The draws can be trusted if they meet the rule
/// and [`Run::is_reliable`].
pub fn sample<'t, S: Simd>(
    mut chains: Chains<'t, S>,
    own_move: Option<&'t dyn Move<S>>,
    stop: &mut dyn Stop,
    watcher: Watcher<'t>,
) -> Result<(Draws, Run)> {
    let modes::Found { modes, unexplored } = modes::find(&mut chains, watcher)?;
    let kernel = &mut Kernel::new(chains, modes, own_move, watcher);
    // No number of draws can mend a search that failed.
    let allowance = WORK_PER_DRAW.max(LEAST_ALLOWANCE.0 * kernel.cost(LEAST_ALLOWANCE.1));
    let cap = kernel.work() + if unexplored { NOTICEABLE_WORK } else { allowance * stop.ess() };
    let mut tuning = Tuning::new(kernel.chains.layout.size);
    let mut warm_up_draws = WARM_UP_DRAWS * (stop.ess() / 1000.0).sqrt().clamp(1.0, 4.0);
    tuning.warm_up(kernel, warm_up_draws, WARM_UP_SHARE * cap)?;
    let (mut retunes, mut effort) = (0, Effort::default());
    loop {
        let run = Run { retunes, unexplored, maxima: kernel.modes.len(), ..Run::default() };
        let mut sampling = Sampling::new(kernel, &tuning, effort, run, cap);
        let end = sampling.run(kernel, &tuning, stop)?;
        if end != End::Done {
            tuning.iterations += sampling.iterations;
        }
        match end {
            End::Done => return Ok(sampling.finish(kernel)),
            End::Drifting(more) => {
                // What warm-up learned belongs to its own metric.
                if more.at_mode && !effort.at_mode {
                    tuning = Tuning {
                        efficiency: 1.0,
                        iterations: tuning.iterations,
                        ..Tuning::new(kernel.chains.layout.size)
                    };
                }
                effort = more;
                continue;
            }
            End::Divergent => tuning.shorten_steps(),
            End::Slow => {
                kernel.search_again()?;
                tuning.raise_target();
                warm_up_draws *= 2.0;
                tuning.warm_up(kernel, warm_up_draws, WARM_UP_SHARE * cap)?;
            }
        }
        retunes += 1;
    }
}

/// Why sampling with one tuning ended. All but the first discard its draws.
#[derive(PartialEq)]
enum End {
    /// The rule is met, or out of reach.
    Done,
    Divergent,
    Slow,
    /// The inner chains of a cut posterior had not forgotten their starts.
    Drifting(Effort),
}

/// Sampling with one tuning.
struct Sampling<S: Simd> {
    recorder: Recorder<S>,
    run: Run,
    /// The iterations of each chain.
    iterations: usize,
    /// Under a cut posterior, each of the iterations is an inner chain.
    nested: Option<Nested<S>>,
    /// The cap on the work of the whole run.
    cap: f64,
}

impl<S: Simd> Sampling<S> {
    fn new(kernel: &Kernel<'_, S>, tuning: &Tuning, effort: Effort, run: Run, cap: f64) -> Self {
        let nested = kernel.chains.layout.cut.map(|scores| Nested::new(kernel, tuning, effort, scores));
        let thinning =
            if nested.is_some() { 1 } else { ((THINNING.0 * tuning.efficiency).recip() as usize).clamp(1, THINNING.1) };
        let inner_iterations = nested.as_ref().map_or(0, |nested| 2 * nested.half);
        let run = Run { warmup: tuning.iterations, thinning, inner_iterations, ..run };
        Self { recorder: Recorder::new(&kernel.chains), run, iterations: 0, nested, cap }
    }

    /// Samples in ever longer rounds.
    fn run(&mut self, kernel: &mut Kernel<'_, S>, tuning: &Tuning, stop: &mut dyn Stop) -> Result<End> {
        let (ess, start) = (stop.ess(), kernel.work());
        let fitting = MOST_VALUES / (CHAINS * kernel.chains.layout.parameters);
        let longest = fitting.clamp(ess as usize, 8 * ess as usize).min(stop.longest_chain());
        let efficiency = if self.nested.is_some() { NESTED_EFFICIENCY } else { tuning.efficiency.clamp(STUCK, 1.0) };
        let expected = ess / (CHAINS as f64 * efficiency);
        let mut wanted = if self.nested.is_some() {
            // Inner chains that are plainly too short are found out before they have cost much.
            self.extend(kernel, tuning, 0.25 * expected, longest, f64::INFINITY)?;
            if let Some(effort) = self.more_effort(kernel, ess) {
                return Ok(End::Drifting(effort));
            }
            expected
        } else {
            let each = kernel.cost(tuning.steps - 1.0);
            first_round(ess, expected, each).min(0.5 * self.cap / each)
        };
        loop {
            let can_retune = self.run.retunes < MOST_RETUNES && self.can_restart(kernel);
            let rate = if can_retune { TOLERATED_DIVERGENCES * CHAINS as f64 } else { f64::INFINITY };
            // A count two Poisson SDs above what is tolerated will not come down again, so the round is cut short.
            let most = rate * wanted + 2.0 * (rate * wanted).sqrt();
            self.extend(kernel, tuning, wanted, longest, most)?;
            if self.run.divergences as f64 > most {
                return Ok(End::Divergent);
            }
            if let Some(effort) = self.more_effort(kernel, ess) {
                return Ok(End::Drifting(effort));
            }
            let (done, spent) = (self.iterations as f64, kernel.work() - start);
            let needed = done * stop.shortfall(&self.recorder.draws);
            if needed <= done || !self.run.is_reliable() {
                return Ok(if self.run.divergences as f64 > rate * done { End::Divergent } else { End::Done });
            }
            if can_retune && needed > SLOW * expected * 4f64.powi(self.run.retunes as i32) {
                return Ok(End::Slow);
            }
            let limit = (ITERATIONS_PER_DRAW * ess).min(done * (self.cap - start) / spent);
            let Some(next) = next_round(done, needed, limit, spent) else { return Ok(End::Done) };
            wanted = next;
        }
    }

    fn can_restart(&self, kernel: &Kernel<'_, S>) -> bool {
        !self.run.unexplored && kernel.work() < RESTART_SHARE * self.cap
    }

    /// The greater effort that the inner chains of a cut posterior need, while there is work left for it.
    fn more_effort(&mut self, kernel: &Kernel<'_, S>, ess: f64) -> Option<Effort> {
        let nested = self.nested.as_ref()?;
        let exceeds = |fraction: f64| self.run.divergences as f64 > 1.0 + fraction * (CHAINS * self.iterations) as f64;
        let (diverging, drifting) = (exceeds(TOLERATED_DIVERGENCES), nested.drift.in_monitored(ess));
        self.run.drifting = drifting || exceeds(INNER_DIVERGENCES);
        nested.more_effort(kernel, ess, drifting, diverging).filter(|_| self.can_restart(kernel))
    }

    /// Runs until each chain has made about `iterations`, keeping at most `longest` draws of it, or
    /// until there are more divergences than are `tolerated`.
    fn extend(
        &mut self,
        kernel: &mut Kernel<'_, S>,
        tuning: &Tuning,
        iterations: f64,
        longest: usize,
        tolerated: f64,
    ) -> Result<()> {
        let (simd, iterations) = (kernel.chains.simd, iterations as usize);
        let stride = iterations.div_ceil(self.run.thinning * longest).max(1);
        self.run.thinning *= stride;
        let length = iterations.div_ceil(self.run.thinning).max(self.recorder.filled / stride + 1).next_multiple_of(10);
        self.recorder.resize(stride, length);
        while self.recorder.filled < length && self.run.divergences as f64 <= tolerated {
            let (mut energy, mut steps, mut diverged) = (splat(simd, 0.0), 0, Mask::splat(simd, false));
            for _ in 0..self.run.thinning {
                let fraction = self.recorder.filled as f64 / length as f64;
                let outcome = match &mut self.nested {
                    Some(nested) => nested.advance(kernel, tuning, fraction)?,
                    None => {
                        let steps = tuning.draw_steps(&mut kernel.chains.random);
                        kernel.iterate(tuning.step, steps, None)
                    }
                };
                (energy, steps, diverged) = (outcome.energy, steps + outcome.steps, diverged | outcome.diverged);
                self.run.acceptance += outcome.acceptance.iter().sum::<f64>();
                self.run.divergences += outcome.diverged.to_bitmask().count_ones() as usize;
                self.iterations += 1;
                kernel.report("sampling", fraction)?;
            }
            self.recorder.push(&mut kernel.chains, energy, steps, diverged);
        }
        Ok(())
    }

    fn finish(self, kernel: &Kernel<'_, S>) -> (Draws, Run) {
        let run = Run {
            acceptance: self.run.acceptance / (CHAINS * self.iterations) as f64,
            gradients: kernel.chains.density.evaluations,
            jumps: kernel.jumps.accepted,
            pulls: self.nested.as_ref().map_or(Vec::new(), Nested::pulls),
            ..self.run
        };
        (self.recorder.draws, run)
    }
}

/// The iterations before the first check, when warm-up has `expected` so many in all and `each` is this much work.
/// A costly run checks early.
fn first_round(ess: f64, expected: f64, each: f64) -> f64 {
    let first = (BRIEF_WORK / each).clamp(FIRST_ROUND.0 * expected, FIRST_ROUND.1 * expected).max(FIRST_ROUND.0 * ess);
    first.max((FREE_WORK / each).min(2.0 * ess))
}

/// The iterations at the next check, or `None` to give up. So many are `done`, for the work `spent`, and so many seem
/// `needed` in all.
fn next_round(done: f64, needed: f64, limit: f64, spent: f64) -> Option<f64> {
    let is_hopeless = needed > HOPELESS * limit && HOPELESS * done > limit;
    let growth = if spent > NOTICEABLE_WORK { ROUND_GROWTH.1 } else { ROUND_GROWTH.2 };
    let least = ROUND_GROWTH.0 * done;
    (least <= limit && !is_hopeless).then(|| (ROUND_MARGIN * needed).clamp(least, growth * done).min(limit))
}

#[test]
fn rounds_end_at_what_is_needed_at_the_limit_or_early_when_hopeless() {
    let end = |needed: f64| {
        let next = |&done: &f64| next_round(done, needed, 1e4, 6e6 * done).filter(|_| done < needed);
        std::iter::successors(Some(400.0), next).last().unwrap()
    };
    assert!((3_000.0..=3_600.0).contains(&end(3_000.0)));
    assert!((9_000.0..=10_000.0).contains(&end(60_000.0)));
    assert!(end(1e6) < 2_000.0);
}

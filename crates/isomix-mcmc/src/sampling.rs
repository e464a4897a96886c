//! Sampling with one tuning, in ever longer rounds.

use std::sync::atomic::AtomicUsize;

use fearless_simd::prelude::*;

use crate::adapt::Tuning;
use crate::branch::{Branch, Round};
use crate::constants::{
    BRIEF_WORK, FIRST_ROUND, FREE_WORK, HOPELESS, INNER_DIVERGENCES, ITERATIONS_PER_DRAW, MOST_RETUNES, MOST_VALUES,
    NESTED_EFFICIENCY, NOTICEABLE_WORK, RESTART_SHARE, ROUND_GROWTH, ROUND_MARGIN, SIGNIFICANT_DRIFT, SLOW, STUCK,
    THINNING, TOLERATED_DIVERGENCES, TRIAL_ROUNDS,
};
use crate::cut::{Effort, Nested};
use crate::draws::{Draws, Run};
use crate::kernel::Kernel;
use crate::lanes::CHAINS;
use crate::progress::Result;
use crate::stop::Stop;
use crate::target::Join;

/// Why sampling with one tuning ended. All but the first discard its draws.
#[derive(PartialEq)]
pub enum End {
    /// The rule is met, or out of reach.
    Done,
    Divergent,
    Slow,
    /// The inner chains of a cut posterior had not forgotten their starts.
    Drifting(Effort),
}

/// Sampling with one tuning.
pub struct Sampling<'t, S: Simd> {
    /// The first branch, which has the counts of both.
    branch: Branch<S>,
    second: Option<Second<'t, S>>,
    run: Run,
    /// The cap on the work of the whole run.
    cap: f64,
}

/// The second branch of a long run.
struct Second<'t, S: Simd> {
    kernel: Kernel<'t, S>,
    branch: Branch<S>,
    join: Join,
    /// The draws of both, once they have been asked for.
    draws: Option<Draws>,
}

impl<'t, S: Simd> Sampling<'t, S> {
    /// It has a `second` branch if that has a kernel.
    pub fn new(
        (kernel, second): (&Kernel<'_, S>, Option<(Kernel<'t, S>, Join)>),
        tuning: &Tuning,
        effort: Effort,
        run: Run,
        cap: f64,
    ) -> Self {
        let nested = || kernel.chains.layout.cut.map(|scores| Nested::new(kernel, tuning, effort, scores));
        let new_branch = || Branch::new(kernel, nested());
        let branch = new_branch();
        let (thinning, inner_iterations) = match &branch.nested {
            Some(nested) => (1, 2 * nested.half),
            None => (((THINNING.0 * tuning.efficiency).recip() as usize).clamp(1, THINNING.1), 0),
        };
        let second = second.map(|(kernel, join)| Second { kernel, branch: new_branch(), join, draws: None });
        Self { branch, second, run: Run { warmup: tuning.iterations, thinning, inner_iterations, ..run }, cap }
    }

    /// Those of each chain.
    pub fn iterations(&self) -> usize {
        self.branch.iterations
    }

    fn draws(&mut self) -> &mut Draws {
        let first = &mut self.branch.recorder.draws;
        let Some(Second { branch, draws, .. }) = &mut self.second else { return first };
        draws.get_or_insert_with(|| Draws::back_to_back(first, &branch.recorder.draws))
    }

    /// Samples in ever longer rounds.
    pub fn run(&mut self, kernel: &mut Kernel<'_, S>, tuning: &Tuning, stop: &mut dyn Stop) -> Result<End> {
        let (ess, start) = (stop.ess(), kernel.work());
        let fitting = MOST_VALUES / (CHAINS * kernel.chains.layout.parameters);
        let longest = fitting.clamp(ess as usize, 8 * ess as usize).min(stop.longest_chain());
        let expected = expected_iterations(kernel, tuning, ess);
        let mut wanted = if self.branch.nested.is_some() {
            // Inner chains that are plainly too short are found out before they have cost much.
            for part in TRIAL_ROUNDS {
                self.extend(kernel, tuning, part * expected, longest, f64::INFINITY)?;
                if let Some(effort) = self.more_effort(kernel, ess) {
                    return Ok(End::Drifting(effort));
                }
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
            if self.branch.divergences as f64 > most {
                return Ok(End::Divergent);
            }
            if let Some(effort) = self.more_effort(kernel, ess) {
                return Ok(End::Drifting(effort));
            }
            let (done, spent) = (self.branch.iterations as f64, kernel.work() - start);
            let needed = done * stop.shortfall(self.draws());
            if needed <= done || !self.run.is_reliable() {
                return Ok(if self.branch.divergences as f64 > rate * done { End::Divergent } else { End::Done });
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
        let nested = self.branch.nested.as_ref()?;
        let exceeds =
            |fraction: f64| self.branch.divergences as f64 > 1.0 + fraction * (CHAINS * self.branch.iterations) as f64;
        let (diverging, drifting) = (exceeds(TOLERATED_DIVERGENCES), nested.drift.in_monitored(SIGNIFICANT_DRIFT, ess));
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
        let branches = 1 + usize::from(self.second.is_some());
        let (iterations, longest) = (iterations as usize / branches, longest / branches);
        let stride = iterations.div_ceil(self.run.thinning * longest).max(1);
        self.run.thinning *= stride;
        let (thinning, filled) = (self.run.thinning, self.branch.recorder.filled / stride);
        let length = iterations.div_ceil(thinning).max(filled + 1).next_multiple_of(10 / branches);
        let progress = (AtomicUsize::new(branches * filled), branches * length);
        let round = &Round { tuning, thinning, stride, length, tolerated, progress };
        let Some(second) = &mut self.second else { return self.branch.extend(kernel, round) };
        let (mut first_result, mut second_result) = (Ok(()), Ok(()));
        second.draws = None;
        (second.join)(&mut || first_result = self.branch.extend(kernel, round), &mut || {
            second_result = second.branch.extend(&mut second.kernel, round);
        });
        kernel.absorb(&mut second.kernel);
        self.branch.absorb(&mut second.branch);
        first_result.and(second_result)
    }

    pub fn finish(mut self, kernel: &Kernel<'_, S>) -> (Draws, Run) {
        let (draws, Branch { nested, iterations, divergences, acceptance, .. }) =
            (std::mem::take(self.draws()), self.branch);
        let run = Run {
            acceptance: acceptance / (CHAINS * iterations) as f64,
            divergences,
            gradients: kernel.chains.density.evaluations,
            jumps: kernel.jumps.accepted,
            pulls: nested.as_ref().map_or(Vec::new(), Nested::pulls),
            ..self.run
        };
        (draws, run)
    }
}

/// The iterations of each chain that warm-up foresees for `ess` effective draws.
pub fn expected_iterations<S: Simd>(kernel: &Kernel<'_, S>, tuning: &Tuning, ess: f64) -> f64 {
    let is_cut = kernel.chains.layout.cut.is_some();
    ess / (CHAINS as f64 * if is_cut { NESTED_EFFICIENCY } else { tuning.efficiency.clamp(STUCK, 1.0) })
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

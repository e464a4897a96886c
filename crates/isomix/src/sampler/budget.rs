//! How long a fit samples between checks, and when it gives up. Work is counted in rough nanoseconds,
//! so that no clock decides a result.

use fearless_simd::Simd;

use super::kernel::Kernel;
use crate::density::Need;
use crate::fit::PARAMETER_ESS;

/// Work that vanishes beside starting a program.
const FREE_WORK: f64 = 8e5;

/// Work that nobody waits for.
const BRIEF_WORK: f64 = 1e8;

/// The limits on each chain's iterations and on the work, for each effective draw that is asked for.
const MOST_ITERATIONS: f64 = 200.0;
const MOST_WORK: f64 = 6e7;

/// However costly they are, each effective draw that is asked for may take this many.
const LEAST_GRADIENTS: f64 = 1000.0;
const LEAST_ITERATIONS: f64 = 20.0;

/// The part of that work for a fit whose search has failed, which no number of draws can mend.
const UNEXPLORED: f64 = 0.1;

/// The part for coordinates that are on trial.
const TRIAL: f64 = 0.25;

/// A fit gives up early when it seems to need this many times its limit.
const HOPELESS: f64 = 8.0;

/// It goes past its limit for as long as it seems to need less than this many times that, or this many
/// iterations for each effective draw.
const IN_SIGHT: f64 = 4.0;

/// What a fit is to reach, and may spend on it.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// The effective draws that are asked for, of the shares or of the other parameters.
    pub ess: f64,
    /// The limit on the work.
    pub work: f64,
    pub is_renewable: bool,
}

/// Where the draws stand at a check.
#[derive(Debug, Clone, Copy)]
pub struct Standing {
    /// Of each chain.
    pub iterations: f64,
    /// By what factor they must grow to meet the stopping rule.
    pub shortfall: f64,
    /// The work of the whole fit, and of one iteration.
    pub work: f64,
    pub each: f64,
}

impl Budget {
    pub fn new<S: Simd>(kernel: &Kernel<'_, S>) -> Self {
        let density = &kernel.chains.density;
        let part = match (kernel.unexplored, kernel.is_trial) {
            (true, _) => UNEXPLORED,
            (false, true) => TRIAL,
            (false, false) => 1.0,
        };
        let ess = (density.model.study.settings.ess() as f64).max(PARAMETER_ESS);
        let least = (LEAST_GRADIENTS * density.cost(Need::Slope)).max(LEAST_ITERATIONS * density.cost(Need::Exact));
        Self { ess, work: part * ess * MOST_WORK.max(least), is_renewable: !kernel.is_trial }
    }

    /// Grants all the work once more, beyond what is `spent`.
    pub fn renew(&mut self, spent: f64) {
        (self.work, self.is_renewable) = (self.work + spent, false);
    }

    /// The iterations before the first check, when so many are `expected` in all and `each` is this much
    /// work. A costly fit checks early, in case warm-up was too gloomy. Where draws cost next to nothing,
    /// more of them make the reported quantiles steadier.
    pub fn first_check(self, expected: f64, each: f64) -> f64 {
        let first = (BRIEF_WORK / each).clamp(0.4 * expected, 1.6 * expected).max(0.4 * self.ess);
        first.max((FREE_WORK / each).min(2.0 * self.ess)).min(0.5 * self.work / each)
    }

    /// The iterations before the next check, or `None` to give up. While a fit `can_retune`, none is hopeless.
    pub fn next_check(self, standing: Standing, can_retune: bool) -> Option<f64> {
        let Standing { iterations, shortfall, work, each } = standing;
        let mut limit = (MOST_ITERATIONS * self.ess).min(iterations + (self.work - work) / each);
        let (needed, fair) = (iterations * shortfall, limit.max(self.ess));
        let is_hopeless = !can_retune && iterations > 0.15 * limit && needed > HOPELESS * fair;
        if limit < 1.1 * iterations && needed < IN_SIGHT * fair {
            limit = IN_SIGHT * fair;
        }
        let growth = if iterations * each > 10.0 * BRIEF_WORK { 1.4 } else { 2.0 };
        (limit >= 1.1 * iterations && !is_hopeless)
            .then(|| (iterations * (1.15 * shortfall).clamp(1.2, growth)).min(limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The iterations at which a fit that needs so many ends, when its work allows a `limit`.
    fn end_of(needed: f64, limit: f64) -> f64 {
        let (budget, each, mut iterations) =
            (Budget { ess: 1000.0, work: 6e10, is_renewable: false }, 6e10 / limit, 0.04 * limit);
        while iterations < needed {
            let standing = Standing { iterations, shortfall: needed / iterations, work: iterations * each, each };
            let Some(next) = budget.next_check(standing, false) else { break };
            iterations = next;
        }
        iterations
    }

    #[test]
    fn a_fit_goes_past_its_limit_only_when_the_end_is_in_sight() {
        assert!((30_000.0..=40_000.0).contains(&end_of(30_000.0, 1e4)));
        assert!((9_000.0..=10_000.0).contains(&end_of(60_000.0, 1e4)));
    }

    #[test]
    fn a_fit_that_needs_few_iterations_gets_them_whatever_they_cost() {
        assert!((3_000.0..=4_000.0).contains(&end_of(3_000.0, 200.0)));
        assert!(end_of(6_000.0, 200.0) <= 200.0);
    }

    #[test]
    fn a_hopeless_fit_gives_up_early() {
        assert!(end_of(1e6, 1e4) < 2_500.0);
    }
}

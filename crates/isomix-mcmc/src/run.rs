//! The whole control flow: search, choose coordinates, warm up, and sample in growing rounds.

use fearless_simd::prelude::*;

use crate::adapt::Tuning;
use crate::chains::Chains;
use crate::constants::{BRIEF_WORK, LEAST_ALLOWANCE, NOTICEABLE_WORK, WARM_UP_DRAWS, WARM_UP_SHARE, WORK_PER_DRAW};
use crate::cut::Effort;
use crate::draws::{Draws, Run};
use crate::kernel::{Kernel, Move};
use crate::modes;
use crate::progress::{Result, Watcher};
use crate::sampling::{End, Sampling, expected_iterations};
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
        let inner = kernel.chains.layout.cut.map_or(1, |_| 2 * effort.half(&tuning));
        let work = expected_iterations(kernel, &tuning, stop.ess()) * inner as f64 * kernel.cost(tuning.steps);
        let mut copy = if work > BRIEF_WORK { kernel.chains.density.target.fork() } else { None };
        let second = copy.as_mut().map(|(target, join)| (kernel.fork(target.as_mut()), *join));
        let mut sampling = Sampling::new((kernel, second), &tuning, effort, run, cap);
        let end = sampling.run(kernel, &tuning, stop)?;
        if end != End::Done {
            tuning.iterations += sampling.iterations();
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

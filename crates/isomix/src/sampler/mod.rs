//! Samplers. They see a density and its walls, never a table.

mod auto;
mod budget;
mod chains;
mod climb;
mod drift;
mod hamiltonian;
mod jumps;
mod kernel;
mod landing;
mod metric;
mod metropolis;
mod modes;
mod nested;
mod peaks;
mod record;
mod reflect;
mod search;
mod starts;
mod trades;
mod tuning;
mod visits;
mod walls;
mod window;

use fearless_simd::Simd;

pub(crate) use metropolis::metropolis_length;

use crate::base::parallel;
use crate::density::{self, Density};
use crate::error::Result;
use crate::fit::{Convergence, Draws, Run, Watcher};
use crate::lanes::with_lanes;
use crate::model::Model;
use crate::random::Random;
use crate::settings::Sampler;

/// Samples the posterior of `model`.
pub(crate) fn sample(model: &Model, random: Random, watcher: Watcher<'_>) -> Result<(Draws, Run, Convergence)> {
    let run = || with_lanes!(simd => sample_with(simd, model, random, watcher));
    // Threads that share each gradient hand work over much faster from inside their pool.
    if density::is_threaded(model) { parallel::in_pool(run) } else { run() }
}

fn sample_with<'m, S: Simd>(
    simd: S,
    model: &'m Model,
    random: Random,
    watcher: Watcher<'m>,
) -> Result<(Draws, Run, Convergence)> {
    let chains = chains::Chains::new(Density::new(simd, model), random);
    match model.study.settings.sampler {
        Some(Sampler::Metropolis) => metropolis::sample(chains, watcher),
        Some(Sampler::Auto) | None => auto::sample(chains, watcher),
    }
}

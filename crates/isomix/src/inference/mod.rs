//! Gives a model to the sampler of `isomix_mcmc`: its density as a target, its stopping rule, and moves of its own.

mod average;
mod convergence;
mod extents;
mod metropolis;
mod shares;
mod sparse;
mod target;

use fearless_simd::Simd;
use isomix_mcmc::{Chains, Draws, Move, Run, Watcher};

pub(crate) use average::{AVERAGE, Average, Blend, add_weighted, diets_differ};
pub use convergence::{Convergence, PARAMETER_ESS, Quantity};
pub(crate) use extents::{extents, logits};
pub(crate) use metropolis::metropolis_length;
pub(crate) use shares::{add_effects, shares};

use crate::base::parallel;
use crate::density;
use crate::error::Result;
use crate::lanes::with_lanes;
use crate::model::Model;
use crate::random::Random;
use crate::settings::Sampler;
use convergence::StoppingRule;
use sparse::SparseMoves;
use target::Posterior;

/// Samples the posterior of `model`.
pub(crate) fn sample(model: &Model, random: Random, watcher: Watcher<'_>) -> Result<(Draws, Run, Convergence)> {
    let mut rule = StoppingRule::new(model);
    let run = || with_lanes!(simd => sample_with(simd, model, random, &mut rule, watcher));
    // Threads that share each gradient hand work over much faster from inside their pool.
    let (draws, run) = if density::is_threaded(model) { parallel::in_pool(run) } else { run() }?;
    let convergence = rule.finish(&draws);
    Ok((draws, run, convergence))
}

fn sample_with<S: Simd>(
    simd: S,
    model: &Model,
    mut random: Random,
    rule: &mut StoppingRule<'_>,
    watcher: Watcher<'_>,
) -> Result<(Draws, Run)> {
    let mut posterior = Posterior::new(simd, model);
    if model.study.settings.sampler == Some(Sampler::Metropolis) {
        return metropolis::sample(model, Chains::new(simd, &mut posterior, random), watcher);
    }
    let sparse = SparseMoves::new(model, &mut random);
    let own_move = sparse.as_ref().map(|sparse| sparse as &dyn Move<S>);
    Ok(isomix_mcmc::sample(Chains::new(simd, &mut posterior, random), own_move, rule, watcher)?)
}

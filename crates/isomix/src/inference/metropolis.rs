//! Metropolis–Hastings with a Dirichlet proposal around the current shares: slow, simple, and
//! independent of everything that the default sampler tunes.

use fearless_simd::prelude::*;
use isomix_mcmc::{Chains, Draws, Recorder, Run, Watcher, report};

use super::target::random_diet;
use crate::error::{Error, Result};
use crate::lanes::{CHAINS, Mask, splat};
use crate::model::Model;
use crate::settings::Settings;

/// A proposal weight is at least this, so that a chain can come back from a wall.
const LEAST_WEIGHT: f64 = 1e-3;

/// Longer chains are thinned to about this many draws.
const LONGEST: usize = 100_000;

pub fn sample<S: Simd>(model: &Model, mut chains: Chains<'_, S>, watcher: Watcher<'_>) -> Result<(Draws, Run)> {
    let simd = chains.simd;
    let (settings, sources) = (&model.study.settings, model.study.sources.len());
    if let Some(other) = model.parameters.get(sources) {
        return Err(Error::input(
            "setting `sampler`",
            format!("the Metropolis sampler fits only the shares, and this model also has `{}`", other.name(model)),
            "Leave `sampler` out, or give `residual_sd`, sources without `n`, and no formula.",
        ));
    }
    let (kappa, (iterations, warmup)) = (settings.kappa.unwrap_or(600.0), iterations_and_warmup(settings));
    if iterations < warmup + 10 {
        let found = format!("{iterations} iterations leave too few draws after a warm-up of {warmup}");
        return Err(Error::input("setting `iterations`", found, "Raise `iterations`, which includes the warm-up."));
    }
    for chain in 0..CHAINS {
        let shares = random_diet(&model.shares.diets[0], 1.0, &mut chains.random);
        chains.trial.x.iter_mut().zip(shares).for_each(|(x, share)| x[chain] = libm::log(share));
    }
    chains.start();
    let thinning = (iterations - warmup).div_ceil(LONGEST);
    let mut recorder = Recorder::new(&chains);
    recorder.resize(1, (iterations - warmup) / thinning);
    let mut accepted = 0;
    for iteration in 1..=iterations {
        let moved = step(&mut chains, kappa);
        if iteration > warmup {
            accepted += moved.to_bitmask().count_ones() as usize;
            if (iteration - warmup).is_multiple_of(thinning) {
                recorder.push(&mut chains, splat(simd, f64::NAN), 0, Mask::splat(simd, false));
            }
        }
        if iteration.is_multiple_of(1000) {
            report(watcher, "sampling", iteration as f64 / iterations as f64)?;
        }
    }
    let acceptance = accepted as f64 / (CHAINS * (iterations - warmup)) as f64;
    Ok((recorder.draws, Run { warmup, thinning, acceptance, gradients: iterations, ..Run::default() }))
}

fn iterations_and_warmup(settings: &Settings) -> (usize, usize) {
    let iterations = settings.iterations.unwrap_or(60_000);
    (iterations, settings.warmup.unwrap_or(iterations / 5))
}

/// The most draws that each chain keeps.
pub(crate) fn metropolis_length(settings: &Settings) -> usize {
    let (iterations, warmup) = iterations_and_warmup(settings);
    iterations.saturating_sub(warmup).min(LONGEST)
}

/// The coordinates are the log shares, in which a Dirichlet density is `Π pᵅ / B(α)`.
fn step<S: Simd>(chains: &mut Chains<'_, S>, kappa: f64) -> Mask<S> {
    let simd = chains.simd;
    let around =
        |logs: &[f64]| -> Vec<f64> { logs.iter().map(|&log| (kappa * libm::exp(log)).max(LEAST_WEIGHT)).collect() };
    let density = |logs: &[f64], weights: &[f64]| {
        let terms = logs.iter().zip(weights).map(|(log, &weight)| weight * log - libm::lgamma(weight));
        terms.sum::<f64>() + libm::lgamma(weights.iter().sum())
    };
    let mut correction = splat(simd, 0.0);
    for chain in 0..CHAINS {
        let here: Vec<f64> = chains.current.x.iter().map(|x| x[chain]).collect();
        let weights = around(&here);
        let there = chains.random.log_dirichlet(&weights);
        correction[chain] = density(&here, &around(&there)) - density(&there, &weights);
        chains.trial.x.iter_mut().zip(there).for_each(|(x, log)| x[chain] = log);
    }
    chains.propose(simd, correction)
}

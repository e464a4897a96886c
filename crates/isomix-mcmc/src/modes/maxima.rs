//! Random starts, and the local maxima that L-BFGS reaches from them.

use fearless_simd::prelude::*;

use super::lbfgs::{STAGE, evaluate, maximise};
use crate::chains::Chains;
use crate::constants::{LBFGS_STEPS, SETTLING_STEPS, SPURIOUS};
use crate::lanes::{CHAINS, splat};
use crate::progress::{Result, Watcher, report};
use crate::target::Need;

/// A local maximum of the log density plus the barrier at the walls.
#[derive(Debug, Clone)]
pub struct Maximum {
    pub x: Vec<f64>,
    pub value: f64,
    /// Whether the target's approximation made it up. The value is then the exact one.
    pub is_spurious: bool,
}

/// Puts the highest first.
pub fn sort(maxima: &mut [Maximum]) {
    maxima.sort_by(|a, b| b.value.total_cmp(&a.value));
}

/// Puts the trial at random starts, which may be `extreme`.
pub fn randomise<S: Simd>(chains: &mut Chains<'_, S>, extreme: bool) {
    for i in 0..chains.layout.size {
        chains.trial.x[i] = chains.normal(chains.simd) * 0.5;
    }
    chains.density.target.initialise(&mut chains.trial.x, extreme, &mut chains.random);
    chains.layout.held.iter().for_each(|&(index, value)| chains.trial.x[index] = splat(chains.simd, value));
}

/// Maximises from four random starts. If `in_stages`, they are extreme, and the leading coordinates are held at first.
pub fn maximise_at_random<S: Simd>(
    chains: &mut Chains<'_, S>,
    in_stages: bool,
    watcher: Watcher<'_>,
) -> Result<Vec<Maximum>> {
    report(watcher, STAGE, 0.0)?;
    randomise(chains, in_stages);
    if in_stages {
        let leading = chains.layout.leading.clone();
        maximise(chains.simd, chains, &leading, SETTLING_STEPS, watcher)?;
        chains.trial.clone_from(&chains.current);
    }
    maximise_trial(chains, watcher)
}

/// Maximises from each of `starts`, and puts the highest first.
pub fn maximise_from<S: Simd>(
    chains: &mut Chains<'_, S>,
    starts: &[Vec<f64>],
    watcher: Watcher<'_>,
) -> Result<Vec<Maximum>> {
    let mut maxima = Vec::new();
    for starts in starts.chunks(CHAINS) {
        for (chain, start) in starts.iter().cycle().take(CHAINS).enumerate() {
            chains.trial.x.iter_mut().zip(start).for_each(|(x, &start)| x[chain] = start);
        }
        maxima.extend(maximise_trial(chains, watcher)?);
    }
    sort(&mut maxima);
    Ok(maxima)
}

/// Maximises from each chain's trial position, and puts the highest first. A chain gives none if its density is zero.
pub fn maximise_trial<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Vec<Maximum>> {
    maximise(chains.simd, chains, &[], LBFGS_STEPS, watcher)?;
    chains.trial.clone_from(&chains.current);
    if chains.density.target.is_approximate() {
        evaluate(chains.simd, chains, &[], Need::Exact);
    }
    let reached = |chain: usize| {
        let (approximate, exact) = (chains.current.value[chain], chains.trial.value[chain]);
        let is_spurious = approximate.is_nan() || (approximate - exact).abs() > SPURIOUS;
        let x = chains.current.x.iter().map(|x| x[chain]).collect();
        exact.is_finite().then_some(Maximum { x, value: if is_spurious { exact } else { approximate }, is_spurious })
    };
    let mut maxima: Vec<_> = (0..CHAINS).filter_map(reached).collect();
    sort(&mut maxima);
    Ok(maxima)
}

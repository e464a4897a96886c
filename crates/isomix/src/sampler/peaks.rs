//! Random starts, and the peaks that climbs from them reach.

use fearless_simd::prelude::*;

use super::chains::Chains;
use super::climb::{MOST_STEPS, STAGE, climb, evaluate};
use crate::density::{Density, Need};
use crate::error::Result;
use crate::fit::{Watcher, report};
use crate::lanes::{CHAINS, splat};

/// The steps in which everything else adjusts to a start's diets, before those may move.
const SETTLING_STEPS: usize = 60;

/// A hop takes at most this part of a new start's sources and noise.
const WIDEST_HOP: f64 = 0.6;

/// A local maximum of what [`climb`] climbs.
#[derive(Debug, Clone)]
pub struct Peak {
    pub x: Vec<f64>,
    pub value: f64,
    /// Whether the density's sketch made it up. The value is then the exact one.
    pub is_false: bool,
}

/// Where each chain's climb ended, unless the data have no probability there.
pub type Reached = [Option<Peak>; CHAINS];

/// Puts the highest first.
pub fn sort(peaks: &mut [Peak]) {
    peaks.sort_by(|a, b| b.value.total_cmp(&a.value));
}

/// Climbs from four random starts. The diets feel the data most, and tend to reach the same peak from
/// anywhere. If they are `patient`, the spreads and noise first adjust to them, which leads to others.
pub fn climb_at_random<S: Simd>(chains: &mut Chains<'_, S>, patient: bool, watcher: Watcher<'_>) -> Result<Reached> {
    scatter(chains, patient);
    settle(chains, patient, watcher)
}

/// Climbs from somewhere between each chain's peak and a random start. That keeps most of the peak's
/// choices of what was mismeasured, and tries others for the rest.
pub fn hop<S: Simd>(chains: &mut Chains<'_, S>, from: &[Peak], patient: bool, watcher: Watcher<'_>) -> Result<Reached> {
    scatter(chains, patient);
    let Chains { density, random, trial, .. } = chains;
    for (chain, peak) in from.iter().enumerate() {
        let (diet, rest, is_even) = (random.uniform().powi(2), WIDEST_HOP * random.uniform(), random.uniform() < 0.5);
        for (i, (x, &old)) in trial.x.iter_mut().zip(&peak.x).enumerate() {
            // The shares move together, which keeps them within their walls.
            let part = match (i < density.coordinates.shares, is_even) {
                (true, _) => diet,
                (false, true) => rest,
                (false, false) => f64::from(random.uniform() < rest),
            };
            x[chain] = old + part * (x[chain] - old);
        }
    }
    settle(chains, patient, watcher)
}

/// The coordinates of the effects that do not follow from the anchors.
fn effects<S: Simd>(density: &Density<'_, S>) -> Vec<usize> {
    let width = density.model.study.sources.len() - 1;
    density.coordinates.effects.iter().flat_map(|&(_, offset)| offset..offset + width).collect()
}

/// Puts the trial at random starts, whose diets may be `uneven`.
pub fn scatter<S: Simd>(chains: &mut Chains<'_, S>, uneven: bool) {
    let simd = chains.density.simd;
    for i in 0..chains.trial.x.len() {
        chains.trial.x[i] = chains.normal(simd) * 0.5;
    }
    effects(&chains.density).into_iter().for_each(|index| chains.trial.x[index] *= 2.0);
    (0..CHAINS).for_each(|chain| chains.scatter_shares(chain, if uneven { 0.3 } else { 1.0 }));
    chains.density.coordinates.held.iter().for_each(|&(index, value)| chains.trial.x[index] = splat(simd, value));
}

/// Climbs from the trial position, at first without moving the diets if they are `patient`.
fn settle<S: Simd>(chains: &mut Chains<'_, S>, patient: bool, watcher: Watcher<'_>) -> Result<Reached> {
    report(watcher, STAGE, 0.0)?;
    if patient {
        let diets: Vec<usize> = (0..chains.density.coordinates.shares).chain(effects(&chains.density)).collect();
        climb(chains.density.simd, chains, &diets, SETTLING_STEPS, watcher)?;
        chains.trial.clone_from(&chains.current);
    }
    climb_from_trial(chains, watcher)
}

/// Climbs from each of `starts`, and puts the highest peak first.
pub fn climb_from<S: Simd>(chains: &mut Chains<'_, S>, starts: &[Vec<f64>], watcher: Watcher<'_>) -> Result<Vec<Peak>> {
    let mut peaks = Vec::new();
    for starts in starts.chunks(CHAINS) {
        for (chain, start) in starts.iter().cycle().take(CHAINS).enumerate() {
            chains.trial.x.iter_mut().zip(start).for_each(|(x, &start)| x[chain] = start);
        }
        peaks.extend(climb_from_trial(chains, watcher)?.into_iter().flatten());
    }
    sort(&mut peaks);
    Ok(peaks)
}

/// Climbs from the trial position.
pub fn climb_from_trial<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Reached> {
    let simd = chains.density.simd;
    climb(simd, chains, &[], MOST_STEPS, watcher)?;
    chains.trial.clone_from(&chains.current);
    if chains.density.is_sketched() {
        evaluate(simd, chains, &[], Need::Exact);
    }
    Ok(std::array::from_fn(|chain| {
        let (estimate, exact) = (chains.current.value[chain], chains.trial.value[chain]);
        let is_false = (estimate - exact).abs() > 2.0;
        let x = chains.current.x.iter().map(|x| x[chain]).collect();
        exact.is_finite().then_some(Peak { x, value: if is_false { exact } else { estimate }, is_false })
    }))
}

//! Climbs from random starts to the density's peaks, for as long as there are signs of others.

use fearless_simd::prelude::*;

use super::chains::Chains;
use super::climb::{MOST_STEPS, STAGE, climb, evaluate};
use crate::density::Need;
use crate::error::{Error, Result};
use crate::fit::{Watcher, report};
use crate::lanes::{CHAINS, splat, zeros};

/// The steps in which everything else adjusts to a start's diets, before those may move.
const SETTLING_STEPS: usize = 60;

/// Mixtures this many SDs from the best diet of the measured sources can be explained in many ways:
/// one source was mismeasured, or another, or one tracer is noise.
const STRAIN: f64 = 5.0;

/// Peaks this many nats apart are a sign of others, far higher, that few starts lead to.
const RUGGED: f64 = 50.0;

/// Climbs that end within this many nats may have found the same peak.
const SAME_HEIGHT: f64 = 0.3;

/// More heights than this suggest that there are others.
const FEW_HEIGHTS: usize = 3;

/// A highest peak that fewer than one start in this many leads to may not be the highest.
const RARE: usize = 6;

/// The rounds of four starts when there may be other peaks, and when there likely are.
const MORE_ROUNDS: usize = 24;
const MOST_ROUNDS: usize = 256;

/// The rough nanoseconds after which a search ends, once it has made an eighth of the rounds that it wants.
const MOST_WORK: f64 = 1e9;

/// The longest search goes on until this many starts have come within this many nats of the highest
/// peak, or it has taken this many times as long.
const WITNESSES: usize = 3;
const NEAR: f64 = 5.0;
const OVERTIME: usize = 3;

/// A local maximum of what [`climb`] climbs.
#[derive(Debug, Clone)]
pub struct Peak {
    pub x: Vec<f64>,
    pub value: f64,
    /// Whether the density's sketch made it up. The value is then the exact one.
    is_false: bool,
}

/// What climbs from all over the simplex led to.
pub struct Search {
    /// The highest first.
    pub peaks: Vec<Peak>,
    /// Whether the mixtures lie far from the highest one's diets.
    pub is_strained: bool,
    /// Whether the longest search left it likely that there is a higher one.
    pub is_unfinished: bool,
}

pub fn search<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Search> {
    let first = if chains.density.cost(Need::Estimate) > 20_000.0 { 3 } else { 6 };
    let mut peaks = Vec::new();
    for round in 0..first {
        // The mixtures' own covariance can be put down to any one raw source.
        peaks.extend(climb_at_random(chains, round % 3 == 2 && chains.density.model.covaries(), watcher)?);
    }
    // The round at which the search would have ended, had more starts found its highest peak.
    let (mut due, mut is_unfinished) = (None, false);
    for round in first.. {
        let wanted = wanted_rounds(chains, &mut peaks);
        if round >= wanted || (8 * round >= wanted && chains.density.work > MOST_WORK) {
            is_unfinished = wanted == MOST_ROUNDS && is_lucky(&peaks);
            if !is_unfinished || round >= OVERTIME * *due.get_or_insert(round) {
                break;
            }
        }
        peaks.extend(climb_at_random(chains, round % 2 == 1, watcher)?);
    }
    if peaks.is_empty() {
        let found = "the model gives these data no probability at any diet that was tried";
        return Err(Error::input("", found, "Check that mixtures and sources are in the same units, and their SDs."));
    }
    if is_misled(&peaks) {
        chains.density.refine();
        return search(chains, watcher);
    }
    Ok(Search { is_strained: is_strained(chains, &peaks[0]), peaks, is_unfinished })
}

/// Whether so few starts came near the highest peak that a higher one could as easily have been missed.
fn is_lucky(peaks: &[Peak]) -> bool {
    peaks.get(WITNESSES - 1).is_none_or(|peak| peak.value < peaks[0].value - NEAR)
}

/// Whether the sketch is too coarse to search with.
fn is_misled(peaks: &[Peak]) -> bool {
    peaks[0].is_false || 2 * peaks.iter().filter(|peak| peak.is_false).count() > peaks.len()
}

/// Sorts the peaks, and says how many rounds of starts they call for. They are told apart by their heights.
fn wanted_rounds<S: Simd>(chains: &mut Chains<'_, S>, peaks: &mut [Peak]) -> usize {
    peaks.sort_by(|a, b| b.value.total_cmp(&a.value));
    if peaks.is_empty() || is_misled(peaks) {
        return 0;
    }
    let heights: Vec<f64> = peaks.iter().filter(|peak| !peak.is_false).map(|peak| peak.value).collect();
    let kinds: Vec<usize> = heights.chunk_by(|higher, lower| higher - lower < SAME_HEIGHT).map(<[f64]>::len).collect();
    let is_rugged = kinds.len() > 2 && heights[0] - heights[heights.len() - 1] > RUGGED;
    let is_strained = is_strained(chains, &peaks[0]);
    if (is_strained && kinds.len() > 1) || (is_rugged && RARE * kinds[0] < heights.len()) {
        MOST_ROUNDS
    } else if is_strained || is_rugged || kinds.len() > FEW_HEIGHTS {
        MORE_ROUNDS
    } else {
        0
    }
}

/// Whether the mixtures lie far from the diets of a peak.
fn is_strained<S: Simd>(chains: &mut Chains<'_, S>, peak: &Peak) -> bool {
    let (simd, model) = (chains.density.simd, chains.density.model);
    let mut parameters = zeros(simd, model.parameters.len());
    chains.density.parameters(simd, &peak.x.iter().map(|&x| splat(simd, x)).collect::<Vec<_>>(), &mut parameters);
    model.strain(parameters.iter().map(|value| value[0])) > STRAIN
}

/// Climbs from four random starts. The diets feel the data most, and tend to reach the same peak from
/// anywhere. If they are `patient`, the spreads and noise first adjust to them, which leads to others.
fn climb_at_random<S: Simd>(chains: &mut Chains<'_, S>, patient: bool, watcher: Watcher<'_>) -> Result<Vec<Peak>> {
    report(watcher, STAGE, 0.0)?;
    let (simd, coordinates) = (chains.density.simd, chains.density.coordinates.clone());
    for i in 0..chains.trial.x.len() {
        chains.trial.x[i] = chains.normal(simd) * 0.5;
    }
    let width = chains.density.model.study.sources.len() - 1;
    let effects = coordinates.effects.iter().flat_map(|&(_, offset)| offset..offset + width);
    effects.clone().for_each(|index| chains.trial.x[index] *= 2.0);
    (0..CHAINS).for_each(|chain| chains.scatter_shares(chain, if patient { 0.3 } else { 1.0 }));
    coordinates.held.iter().for_each(|&(index, value)| chains.trial.x[index] = splat(simd, value));
    if patient {
        climb(simd, chains, &(0..coordinates.shares).chain(effects).collect::<Vec<_>>(), SETTLING_STEPS, watcher)?;
        chains.trial.clone_from(&chains.current);
    }
    climb_from_trial(chains, watcher)
}

/// Climbs from each of `starts`.
pub fn climb_from<S: Simd>(chains: &mut Chains<'_, S>, starts: &[Vec<f64>], watcher: Watcher<'_>) -> Result<Vec<Peak>> {
    let mut peaks = Vec::new();
    for starts in starts.chunks(CHAINS) {
        for (chain, start) in starts.iter().cycle().take(CHAINS).enumerate() {
            chains.trial.x.iter_mut().zip(start).for_each(|(x, &start)| x[chain] = start);
        }
        peaks.extend(climb_from_trial(chains, watcher)?);
    }
    Ok(peaks)
}

/// Climbs from the trial position.
pub fn climb_from_trial<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Vec<Peak>> {
    let simd = chains.density.simd;
    climb(simd, chains, &[], MOST_STEPS, watcher)?;
    chains.trial.clone_from(&chains.current);
    if chains.density.is_sketched() {
        evaluate(simd, chains, &[], Need::Exact);
    }
    let peak = |chain: usize| {
        let (estimate, exact) = (chains.current.value[chain], chains.trial.value[chain]);
        let is_false = (estimate - exact).abs() > 2.0;
        let x = chains.current.x.iter().map(|x| x[chain]).collect();
        exact.is_finite().then_some(Peak { x, value: if is_false { exact } else { estimate }, is_false })
    };
    Ok((0..CHAINS).filter_map(peak).collect())
}

//! Looks for the density's peaks for as long as there are signs of others.

use fearless_simd::prelude::*;

use super::chains::Chains;
use super::peaks::{self, Peak, climb_at_random};
use crate::density::Need;
use crate::error::{Error, Result};
use crate::fit::Watcher;
use crate::lanes::{CHAINS, splat, zeros};

/// Mixtures this many SDs from the best diet of the measured sources can be explained in many ways:
/// one source was mismeasured, or another, or one tracer is noise.
const STRAIN: f64 = 5.0;

/// Peaks this many nats apart are a sign of others, far higher, that few starts lead to.
const RUGGED: f64 = 50.0;

/// Climbs that end within this many nats may have found the same peak.
const SAME_HEIGHT: f64 = 0.3;

/// More heights than this suggest that there are others.
const FEW_HEIGHTS: usize = 3;

/// A highest peak that fewer than one start in this many leads to may not be the highest. Nor may
/// any, when most starts end at a height of their own.
const RARE: usize = 6;

/// Hops go on until this many chains have come within this many nats of the highest peak, or they
/// have had this many times the rounds of the random starts.
const WITNESSES: usize = 3;
const NEAR: f64 = 5.0;
const OVERTIME: usize = 8;

/// The signs that there are other peaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Signs {
    None,
    Some,
    Strong,
}

impl Signs {
    /// Whether so many `rounds` of four random starts, which took this much `work`, are enough.
    fn are_met(self, rounds: usize, work: f64) -> bool {
        let (least, most, most_work) = match self {
            Self::None => return true,
            Self::Some => (3, 24, 4e8),
            Self::Strong => (16, 128, 1e9),
        };
        rounds >= most || (rounds >= least && work > most_work)
    }
}

/// What climbs from all over the simplex led to.
#[derive(Default)]
pub struct Search {
    /// The highest first.
    pub peaks: Vec<Peak>,
    /// Whether the mixtures lie far from the highest one's diets.
    pub is_strained: bool,
    /// Whether the signs of other peaks were strong, which calls for the longest search.
    pub is_rough: bool,
    /// Whether the longest search left it likely that there is a higher one.
    pub unexplored: bool,
}

impl Search {
    pub fn new<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Self> {
        let mut rounds = if chains.density.cost(Need::Estimate) > 20_000.0 { 3 } else { 6 };
        let (mut search, mut first, before) = (Self::default(), Vec::new(), chains.density.work);
        for round in 0..rounds {
            // The mixtures' own covariance can be put down to any one raw source.
            first.extend(climb_at_random(chains, round % 3 == 2 && chains.density.model.covaries(), watcher)?);
        }
        search.add(chains, first);
        while !search.signs().are_met(rounds, chains.density.work - before) {
            let reached = climb_at_random(chains, rounds % 2 == 1, watcher)?;
            search.add(chains, reached);
            rounds += 1;
        }
        if search.peaks.is_empty() {
            let found = "the model gives these data no probability at any diet that was tried";
            let remedy = "Check that mixtures and sources are in the same units, and their SDs.";
            return Err(Error::input("", found, remedy));
        }
        let is_misled = search.is_misled();
        search.is_rough = search.signs() == Signs::Strong;
        if search.is_rough {
            search.hop(chains, rounds, watcher)?;
        }
        if is_misled || search.peaks[0].is_false {
            chains.density.refine();
            return Self::new(chains, watcher);
        }
        Ok(search)
    }

    /// Basin hopping (Wales and Doye 1997). Each chain starts at one of the highest peaks, and keeps the
    /// highest that it has reached. The chains never share theirs, so that their meeting is evidence.
    fn hop<S: Simd>(&mut self, chains: &mut Chains<'_, S>, rounds: usize, watcher: Watcher<'_>) -> Result<()> {
        let mut best: Vec<Peak> = self.peaks.iter().cycle().take(CHAINS).cloned().collect();
        let first = best[0].value;
        for round in 1..=OVERTIME * rounds {
            let mut reached = peaks::hop(chains, &best, round % 2 == 0, watcher)?;
            for (best, peak) in best.iter_mut().zip(&mut reached) {
                // Most hops fall back, and their copies would crowd out the other peaks.
                peak.take_if(|peak| (peak.value - best.value).abs() < SAME_HEIGHT);
                if let Some(higher) = peak.as_ref().filter(|peak| peak.value > best.value) {
                    best.clone_from(higher);
                }
            }
            self.add(chains, reached);
            let (highest, is_false) = (self.peaks[0].value, self.peaks[0].is_false);
            // Where all the random starts fell this far short, the chains can meet well below the top too.
            let is_boundless = highest - first > RUGGED;
            let witnesses = best.iter().filter(|peak| peak.value > highest - NEAR).count();
            self.unexplored = is_boundless || witnesses < WITNESSES;
            if is_false || is_boundless || (2 * round >= rounds && witnesses >= WITNESSES) {
                break;
            }
        }
        Ok(())
    }

    fn add<S: Simd>(&mut self, chains: &mut Chains<'_, S>, reached: impl IntoIterator<Item = Option<Peak>>) {
        let before = self.peaks.first().map(|peak| peak.value);
        self.peaks.extend(reached.into_iter().flatten());
        peaks::sort(&mut self.peaks);
        if let Some(highest) = self.peaks.first().filter(|peak| Some(peak.value) != before) {
            self.is_strained = strain(chains, highest) > STRAIN;
        }
    }

    /// Whether the sketch is too coarse to search with.
    fn is_misled(&self) -> bool {
        self.peaks[0].is_false || 2 * self.peaks.iter().filter(|peak| peak.is_false).count() > self.peaks.len()
    }

    /// Peaks are told apart by their heights.
    fn signs(&self) -> Signs {
        if self.peaks.is_empty() || self.is_misled() {
            return Signs::None;
        }
        let heights: Vec<f64> = self.peaks.iter().filter(|peak| !peak.is_false).map(|peak| peak.value).collect();
        let kinds: Vec<_> = heights.chunk_by(|higher, lower| higher - lower < SAME_HEIGHT).map(<[f64]>::len).collect();
        let is_rugged = kinds.len() > 2 && heights[0] - heights[heights.len() - 1] > RUGGED;
        let is_open = RARE * kinds[0] < heights.len() || 2 * kinds.len() > heights.len();
        if (self.is_strained && kinds.len() > 1) || (is_rugged && is_open) {
            Signs::Strong
        } else if self.is_strained || is_rugged || kinds.len() > FEW_HEIGHTS {
            Signs::Some
        } else {
            Signs::None
        }
    }
}

/// How far the mixtures lie from the diets of a peak.
fn strain<S: Simd>(chains: &mut Chains<'_, S>, peak: &Peak) -> f64 {
    let (simd, model) = (chains.density.simd, chains.density.model);
    let mut parameters = zeros(simd, model.parameters.len());
    chains.density.parameters(
        simd,
        &peak.x.iter().map(|&x| splat(simd, x)).collect::<Vec<_>>(),
        &mut parameters,
        &mut chains.random,
    );
    model.strain(parameters.iter().map(|value| value[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signs(heights: &[f64]) -> Signs {
        let peaks = heights.iter().map(|&value| Peak { x: Vec::new(), value, is_false: false }).collect();
        Search { peaks, ..Search::default() }.signs()
    }

    #[test]
    fn starts_that_end_at_heights_of_their_own_call_for_the_longest_search_though_the_best_is_common() {
        assert_eq!(signs(&[0.0, 0.0, -9.0, -20.0, -40.0, -70.0]), Signs::Strong);
        assert_eq!(signs(&[0.0, 0.0, -9.0, -9.0, -70.0, -70.0]), Signs::Some);
        assert_eq!(signs(&[0.0; 6]), Signs::None);
    }
}

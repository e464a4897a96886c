//! Maximises from random starts for as long as there are signs of other maxima.

use fearless_simd::prelude::*;

use super::maxima::{Maximum, maximise_at_random, sort};
use crate::chains::Chains;
use crate::constants::{
    CONFIRMATION, CONFIRMING_STARTS, COSTLY_EVALUATION, FEW_HEIGHTS, FIRST_ROUNDS, LONG_SEARCH, LONGEST_SEARCH, RUGGED,
    SAME_HEIGHT,
};
use crate::progress::{Error, Result, Watcher};
use crate::target::Need;

/// Where the starts led. Maxima are told apart by their log densities, or heights.
pub struct Search {
    /// One for each start, the highest first.
    pub maxima: Vec<Maximum>,
}

impl Search {
    pub fn new<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Self> {
        let is_costly = chains.density.target.cost(Need::Approximate) > COSTLY_EVALUATION;
        let first = if is_costly { FIRST_ROUNDS / 2 } else { FIRST_ROUNDS };
        let (mut search, before) = (Self { maxima: Vec::new() }, chains.density.work);
        for round in 0.. {
            if round >= first && search.is_over(round, chains.density.work - before) {
                break;
            }
            let in_stages = if round < first { round % 3 == 2 && chains.layout.expects_modes } else { round % 2 == 1 };
            search.maxima.extend(maximise_at_random(chains, in_stages, watcher)?);
            sort(&mut search.maxima);
        }
        if search.maxima.is_empty() {
            return Err(Error::ZeroDensity);
        }
        if search.is_misled() {
            chains.density.target.refine();
            return Self::new(chains, watcher);
        }
        Ok(search)
    }

    /// Whether so many `rounds`, which took this much `work`, are enough.
    fn is_over(&self, rounds: usize, work: f64) -> bool {
        if self.maxima.is_empty() || self.is_misled() || (self.distinct() <= FEW_HEIGHTS && !self.is_rugged()) {
            return true;
        }
        let (most_rounds, most_work) = if self.is_in_doubt() { LONGEST_SEARCH } else { LONG_SEARCH };
        rounds >= most_rounds || work > most_work
    }

    /// Whether the target's approximation is too coarse to search with.
    fn is_misled(&self) -> bool {
        let spurious = self.maxima.iter().filter(|maximum| maximum.is_spurious).count();
        self.maxima[0].is_spurious || 2 * spurious > self.maxima.len()
    }

    fn heights(&self) -> Vec<f64> {
        self.maxima.iter().filter(|maximum| !maximum.is_spurious).map(|maximum| maximum.value).collect()
    }

    fn distinct(&self) -> usize {
        self.heights().chunk_by(|higher, lower| higher - lower < SAME_HEIGHT).count()
    }

    fn is_rugged(&self) -> bool {
        let heights = self.heights();
        self.distinct() > 2 && heights[0] - heights[heights.len() - 1] > RUGGED
    }

    /// The starts that ended near the highest maximum.
    fn confirmations(&self) -> usize {
        let heights = self.heights();
        heights.partition_point(|&height| height > heights[0] - CONFIRMATION.1)
    }

    fn is_in_doubt(&self) -> bool {
        self.is_rugged() && CONFIRMATION.0 * self.confirmations() < self.heights().len()
    }

    /// Whether there is likely a maximum far higher than any that was found.
    pub fn has_failed(&self) -> bool {
        self.is_in_doubt() && self.confirmations() < CONFIRMING_STARTS
    }
}

#[test]
fn the_highest_of_far_apart_maxima_has_failed_when_few_starts_come_near_it() {
    let has_failed = |heights: &[f64]| {
        let maxima = heights.iter().map(|&value| Maximum { x: Vec::new(), value, is_spurious: false }).collect();
        Search { maxima }.has_failed()
    };
    assert!(has_failed(&[0.0, -9.0, -9.0, -20.0, -40.0, -70.0, -70.0]));
    assert!(!has_failed(&[0.0, -1.0, -9.0, -20.0, -40.0, -70.0, -70.0]));
    assert!(!has_failed(&[0.0, -9.0, -9.0, -9.0, -10.0, -11.0, -12.0]));
    assert!(!has_failed(&[0.0; 7]));
}

//! What the likelihood takes, as one vector. Its adjoints are laid out alike.

use fearless_simd::prelude::*;

use super::Model;
use super::math::matrices::{pair_count, pairs};
use crate::lanes::Lanes;

/// The offsets within the likelihood's inputs. The shares of the diet without effects come first.
/// An entry of a mixture's covariance is `process × multiplier + addend`.
#[derive(Debug, Clone)]
pub struct Slots {
    pub sources: usize,
    pub tracers: usize,
    /// The number of effects on the shares.
    pub effects: usize,
    /// The two tracers of each covariance entry: the diagonal, then what is below it if tracers covary.
    pub pairs: Vec<(usize, usize)>,
    pub multipliers: usize,
    pub addends: usize,
    strata: usize,
    stratum_size: usize,
    /// How many of a stratum's tables come before those of the extent.
    directions: usize,
    /// Effect after effect of log ratios against the last source.
    pub ratios: usize,
    /// The log ratios of the diet without effects and then of each anchor, which the likelihood does not use.
    pub intercept: usize,
    /// The logit of the extent without effects, and then each effect on it.
    pub extent: usize,
    /// The concentrations and routing weights, where they are not in the tables.
    pub amounts: usize,
    pub size: usize,
}

impl Slots {
    pub fn new(model: &Model, anchors: usize) -> Self {
        let (sources, tracers) = (model.study.sources.len(), model.tracers());
        let below = pairs(0..if model.covaries() { tracers } else { 0 });
        let pairs: Vec<_> = (0..tracers).map(|j| (j, j)).chain(below).collect();
        let strata = sources + 2 * pairs.len();
        let directions = tracers + pairs.len() * (1 + usize::from(model.integrates_means()));
        let stratum_size = sources * (directions + if model.study.extent.is_some() { tracers } else { 0 });
        let ratios = strata + stratum_size * model.cells.strata.len();
        let intercept = ratios + model.design.effects.len() * (sources - 1);
        let extent = intercept + (1 + anchors) * (sources - 1);
        let amounts = extent + model.extent.inputs(&model.study);
        Self {
            sources,
            tracers,
            effects: model.design.effects.len(),
            multipliers: sources,
            addends: sources + pairs.len(),
            pairs,
            strata,
            stratum_size,
            ratios,
            intercept,
            directions,
            extent,
            amounts,
            size: amounts + model.weights.amounts().0,
        }
    }

    /// The layout of one stratum of a single source, with only its means and spreads.
    pub fn of_single_source(&self) -> Self {
        let (strata, stratum_size) = (1 + 2 * self.pairs.len(), self.tracers + self.pairs.len());
        let size = strata + stratum_size;
        Self {
            sources: 1,
            multipliers: 1,
            addends: 1 + self.pairs.len(),
            strata,
            stratum_size,
            ratios: size,
            intercept: size,
            extent: size,
            amounts: size,
            size,
            ..self.clone()
        }
    }

    /// The multipliers and the addends.
    #[inline(always)]
    pub fn noise(&self) -> std::ops::Range<usize> {
        self.multipliers..self.strata
    }

    /// The log ratios of one effect.
    #[inline(always)]
    pub fn effect(&self, effect: usize) -> usize {
        self.ratios + effect * (self.sources - 1)
    }

    /// The log ratios of one anchor.
    #[inline(always)]
    pub fn anchor(&self, anchor: usize) -> usize {
        self.intercept + (1 + anchor) * (self.sources - 1)
    }

    /// The entry of two tracers.
    #[inline(always)]
    pub fn entry(&self, j: usize, l: usize) -> usize {
        let (high, low) = (j.max(l), j.min(l));
        if j == l { j } else { self.tracers + pair_count(high) + low }
    }

    /// The correlation of two tracers, from the `entries` of their covariance.
    #[inline(always)]
    pub fn correlation<S: Simd>(&self, entries: &[Lanes<S>], j: usize, l: usize) -> Lanes<S> {
        entries[self.entry(j, l)] / (entries[j] * entries[l]).sqrt()
    }

    /// The values by source of `concentration × (mean + discrimination)` in one tracer.
    #[inline(always)]
    pub fn means(&self, stratum: usize, j: usize) -> usize {
        self.strata + stratum * self.stratum_size + j * self.sources
    }

    /// The values by source of `concentration × direction` of the extent in one tracer.
    #[inline(always)]
    pub fn directions(&self, stratum: usize, j: usize) -> usize {
        self.means(stratum, self.directions + j)
    }

    /// The values by source of a covariance entry, times both concentrations if they weigh it.
    #[inline(always)]
    pub fn spreads(&self, stratum: usize, entry: usize) -> usize {
        self.means(stratum, self.tracers + entry)
    }

    /// The values by source of an entry of its integrated mean's covariance, times both concentrations.
    #[inline(always)]
    pub fn uncertainties(&self, stratum: usize, entry: usize) -> usize {
        self.spreads(stratum, self.pairs.len() + entry)
    }
}

//! What the data did to each share of one diet.

use super::groupings::{Grouping, RESOLVED_RATIO, resolved_groupings};
use super::modes::{Modes, two_modes};
use super::spreads::means_only;
use crate::posterior::{Covariance, FitGroup, map_with_priors};

/// A share is uninformed when it keeps this fraction of its prior SD, and its mean moves less than
/// [`UNINFORMED_SHIFT`] prior SDs.
const UNINFORMED_RATIO: f64 = 0.75;
const UNINFORMED_SHIFT: f64 = 0.5;

/// A share rests on the assumed spreads when they leave it this fraction of the SD that the means do.
const SPREAD_RATIO: f64 = 0.6;

/// How much the data say of a share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Resolved,
    Informed,
    Uninformed,
    Constant,
}

/// The posterior of one diet beside its prior.
pub(crate) struct Resolution<'a> {
    pub diet: FitGroup<'a>,
    pub posterior: Covariance,
    pub prior: Covariance,
    pub groupings: Vec<Grouping>,
    /// By source.
    pub modes: Vec<Option<Modes>>,
    means_only: Option<Covariance>,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resolved => "resolved",
            Self::Informed => "informed",
            Self::Uninformed => "uninformed",
            Self::Constant => "constant",
        }
    }
}

impl<'a> Resolution<'a> {
    /// One for each of these diets.
    pub fn all(diets: &[FitGroup<'a>]) -> Vec<Self> {
        map_with_priors(diets, Self::new)
    }

    fn new(diet: FitGroup<'a>, prior: Covariance) -> Self {
        let shares = diet.shares();
        let posterior = Covariance::of(&shares);
        let favours_ends = diet.part.model.is_cut() || !diet.part.model.design.effects.is_empty();
        Self {
            diet,
            groupings: resolved_groupings(&posterior, &prior),
            modes: shares.iter().map(|draws| two_modes(draws, favours_ends)).collect(),
            means_only: means_only(diet, &shares, &posterior),
            posterior,
            prior,
        }
    }

    /// The posterior SD of a sum over its prior SD; NaN for a constant.
    pub fn sd_ratio(&self, sum: &[usize]) -> f64 {
        if self.prior.sd(sum) > 0.0 { self.posterior.sd(sum) / self.prior.sd(sum) } else { f64::NAN }
    }

    /// How far the data moved a share's mean, in prior SDs.
    pub fn shift(&self, source: usize) -> f64 {
        (self.posterior.means[source] - self.prior.means[source]) / self.prior.sd(&[source])
    }

    pub fn status(&self, source: usize) -> Status {
        match self.sd_ratio(&[source]) {
            ratio if ratio.is_nan() => Status::Constant,
            ratio if ratio <= RESOLVED_RATIO => Status::Resolved,
            ratio if ratio >= UNINFORMED_RATIO && self.shift(source).abs() < UNINFORMED_SHIFT => Status::Uninformed,
            _ => Status::Informed,
        }
    }

    /// The SD that the tracers' means alone leave a share; NaN where that is not computed.
    pub fn means_only_sd(&self, source: usize) -> f64 {
        self.means_only.as_ref().map_or(f64::NAN, |moments| moments.sd(&[source]))
    }

    /// Whether a share that the means do not resolve is much narrower than they leave it.
    pub fn rests_on_spreads(&self, source: usize) -> bool {
        let wide = self.means_only_sd(source);
        self.posterior.sd(&[source]) <= SPREAD_RATIO * wide && wide > RESOLVED_RATIO * self.prior.sd(&[source])
    }
}

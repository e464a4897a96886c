//! The prior density of a group's shares.

use super::curve::{self, Curve};
use super::selection::Share;
use crate::posterior::{FitGroup, Prior};

/// Enough for a curve that stands behind another.
const DRAWS: usize = 10_000;

/// Under constraints a draw can take a long search.
const CONSTRAINED_DRAWS: usize = 3000;

/// What gives the prior density of a share in a group: exact for a sum of Dirichlet shares, and
/// otherwise estimated from draws.
pub(super) fn prior_curves(group: &FitGroup<'_>) -> Box<dyn Fn(&Share) -> Curve> {
    let model = &group.part.model;
    let constrained = !model.study.constraints.is_empty();
    let prior = Prior::with_draws(model, if constrained { CONSTRAINED_DRAWS } else { DRAWS });
    if let Some(weights) = prior.dirichlet(group.group()) {
        return Box::new(move |share| {
            let weight =
                |inside| (0..weights.len()).filter(|k| share.members.contains(k) == inside).map(|k| weights[k]).sum();
            curve::beta(weight(true), weight(false))
        });
    }
    let draws = prior.shares(group.group());
    Box::new(move |share| curve::estimate(&share.sorted(&draws), constrained))
}

//! The prior density of a group's shares.

use std::cell::OnceCell;

use super::curve::{self, Curve};
use super::selection::Share;
use crate::answers::FitGroup;
use crate::fit::random;
use crate::model::draw_effect;

/// Enough for a curve that stands behind another.
const DRAWS: usize = 10_000;

/// Under constraints a draw can take a long search.
const CONSTRAINED_DRAWS: usize = 3000;

/// The prior of one group.
pub(super) struct PriorCurves<'a> {
    group: FitGroup<'a>,
    draws: OnceCell<Vec<Vec<f64>>>,
}

impl<'a> PriorCurves<'a> {
    pub fn new(group: FitGroup<'a>) -> Self {
        Self { group, draws: OnceCell::new() }
    }

    /// Exact for a sum of Dirichlet shares, and otherwise estimated from draws.
    pub fn of(&self, share: &Share) -> Curve {
        let (model, group) = (&self.group.part.model, self.group.group());
        match &model.options.dirichlet {
            Some(weights) if group.loadings.is_empty() && model.study.constraints.is_empty() => {
                let present = || (0..weights.len()).filter(|&k| group.present[k]);
                let weight =
                    |inside| present().filter(|k| share.members.contains(k) == inside).map(|k| weights[k]).sum();
                curve::beta(weight(true), weight(false))
            }
            _ => curve::estimate(
                &share.sorted(self.draws.get_or_init(|| self.draw())),
                !model.study.constraints.is_empty(),
            ),
        }
    }

    /// Draws by source. Only the group's own effects are drawn, since a study can have very many others.
    fn draw(&self) -> Vec<Vec<f64>> {
        let (model, group) = (&self.group.part.model, self.group.group());
        let (sources, random) = (group.present.len(), &mut random(model, 31));
        let (mut values, mut by_source) = (model.measured_values(vec![0.0; sources]), vec![Vec::new(); sources]);
        for p0 in model.prior_shares(if model.study.constraints.is_empty() { DRAWS } else { CONSTRAINED_DRAWS }, random)
        {
            values.p0 = p0;
            values.tau.fill_with(|| model.options.tau.draw(random));
            for &(effect, _) in &group.loadings {
                let sd = model.effect_scale(effect).map_or(model.fixed_effect_sd(effect), |scale| values.tau[scale]);
                draw_effect(&mut values.effects[effect * sources..][..sources], sd, random);
            }
            let shares = model.shares(&values, &group.loadings, |k| group.present[k]);
            // The far tail of a heavy prior on τ can overflow.
            if shares.iter().all(|share| share.is_finite()) {
                by_source.iter_mut().zip(shares).for_each(|(draws, share)| draws.push(share));
            }
        }
        by_source
    }
}

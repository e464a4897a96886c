//! What the prior alone says of a group's shares.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::covariance::Covariance;
use crate::fit::random;
use crate::formula::Group;
use crate::inference::{AVERAGE, Blend};
use crate::model::Model;
use crate::model::mixing::reference::shares_from_effects;
use crate::model::predictor::{EffectSd, draw_effect};

/// Enough for a prior SD to be within about 2%.
const DRAWS: usize = 2000;

/// The prior of the groups of one model.
#[derive(Debug)]
pub struct Prior<'a> {
    model: &'a Model,
    count: usize,
    draws: OnceLock<Vec<Draw>>,
    /// The moments that have been simulated. The levels of a grouping factor all have the same.
    moments: Mutex<HashMap<Vec<u64>, Covariance>>,
}

/// What all groups share in one draw.
#[derive(Debug)]
struct Draw {
    /// Those that have a prior.
    diets: Vec<Vec<f64>>,
    tau: Vec<f64>,
    /// An effect of unit SD.
    effect: Vec<f64>,
}

impl<'a> Prior<'a> {
    /// Draws nothing until a group needs it.
    pub fn new(model: &'a Model) -> Self {
        Self::with_draws(model, DRAWS)
    }

    /// With `count` draws wherever it is simulated.
    pub(crate) fn with_draws(model: &'a Model, count: usize) -> Self {
        Self { model, count, draws: OnceLock::new(), moments: Mutex::default() }
    }

    /// The moments of a group's shares: exact for a Dirichlet prior, and otherwise simulated.
    pub fn of(&self, group: &Group) -> Covariance {
        if let Some(weights) = self.dirichlet(group) {
            return Covariance::dirichlet(&weights);
        }
        let (key, known) = (self.likeness(group), || self.moments.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(moments) = known().get(&key) {
            return moments.clone();
        }
        let moments = Covariance::of(&self.shares(group));
        known().insert(key, moments.clone());
        moments
    }

    /// What is equal for groups that have one prior.
    fn likeness(&self, group: &Group) -> Vec<u64> {
        let (fixed, varying) = self.variances(group);
        let implied =
            group.loadings.iter().filter(|&&(effect, _)| self.model.predictor.sds[effect] == EffectSd::Implied);
        (group.present.iter().copied().chain([group.label == AVERAGE]).map(u64::from))
            .chain(varying.into_iter().chain([fixed]).map(f64::to_bits))
            .chain(implied.flat_map(|&(effect, weight)| [effect as u64, weight.to_bits()]))
            .collect()
    }

    /// The variance of the sum of a group's fixed effects, and the multiple of each τ² that its other effects add.
    fn variances(&self, group: &Group) -> (f64, Vec<f64>) {
        let (mut fixed, mut varying) = (0.0, vec![0.0; self.model.design.scales.len()]);
        for &(effect, weight) in &group.loadings {
            match self.model.predictor.sds[effect] {
                EffectSd::Tau(scale) => varying[scale] += weight * weight,
                EffectSd::Fixed(sd) => fixed += (weight * sd).powi(2),
                EffectSd::Implied => {}
            }
        }
        (fixed, varying)
    }

    /// The weights by source, if a group's prior is a Dirichlet. An absent source has none.
    pub(crate) fn dirichlet(&self, group: &Group) -> Option<Vec<f64>> {
        let [prior] = &self.model.shares.diets[..] else { return None };
        let is_plain = group.label != AVERAGE && group.loadings.is_empty() && prior.constraints.is_empty();
        let weights = prior.dirichlet.as_ref().filter(|_| is_plain)?;
        Some(weights.iter().zip(&group.present).map(|(weight, &has)| weight * f64::from(has)).collect())
    }

    /// A group's draws by source. Given τ, its effects add up to one normal effect.
    pub(crate) fn shares(&self, group: &Group) -> Vec<Vec<f64>> {
        if group.label == AVERAGE {
            return self.of_blend(&Blend::whole(self.model));
        }
        let (fixed, varying) = self.variances(group);
        let mut shares = vec![Vec::with_capacity(self.count); group.present.len()];
        let mut diet = vec![0.0; group.present.len()];
        for draw in self.draws.get_or_init(|| self.draw()) {
            let sd = (fixed + varying.iter().zip(&draw.tau).map(|(w, tau)| w * tau * tau).sum::<f64>()).sqrt();
            diet.iter_mut().zip(&draw.effect).for_each(|(effect, unit)| *effect = sd * unit);
            let base = self.model.shares.blend(&draw.diets, &group.loadings);
            shares_from_effects(|k| base[k].max(f64::MIN_POSITIVE) * f64::from(group.present[k]), &mut diet);
            shares.iter_mut().zip(&diet).for_each(|(draws, &share)| draws.push(share));
        }
        shares
    }

    /// The draws by source of a mean over mixtures, which share their effects and so need a draw of each.
    pub(super) fn of_blend(&self, blend: &Blend<'_>) -> Vec<Vec<f64>> {
        let (sources, sds) = (self.model.study.sources.len(), &self.model.predictor.sds);
        let (draws, mut effect) = (self.draws.get_or_init(|| self.draw()), vec![0.0; sources]);
        let bases: Vec<Vec<f64>> = draws.iter().map(|draw| self.model.shares.blend(&draw.diets, &[])).collect();
        let mut columns: Vec<Vec<f64>> =
            (0..sources).map(|k| bases.iter().map(|base| base[k].max(f64::MIN_POSITIVE)).collect()).collect();
        columns.resize(sources * (1 + sds.len()), Vec::new());
        let random = &mut random(self.model, 14);
        for index in blend.effects() {
            for draw in draws {
                match sds[index] {
                    EffectSd::Tau(scale) => draw_effect(&mut effect, draw.tau[scale], random),
                    EffectSd::Fixed(sd) => draw_effect(&mut effect, sd, random),
                    EffectSd::Implied => effect = self.model.shares.effect(index, &draw.diets),
                }
                columns[(1 + index) * sources..].iter_mut().zip(&effect).for_each(|(column, &x)| column.push(x));
            }
        }
        blend.shares(&columns)
    }

    fn draw(&self) -> Vec<Draw> {
        let (model, random) = (self.model, &mut random(self.model, 11));
        let diets = model.shares.draw_diets(self.count, random);
        let draw = |diets: Vec<Vec<f64>>| {
            let mut effect = vec![0.0; model.study.sources.len()];
            draw_effect(&mut effect, 1.0, random);
            let tau = model.design.scales.iter().map(|_| model.spec.tau.draw(random)).collect();
            Draw { diets, tau, effect }
        };
        diets.into_iter().map(draw).collect()
    }
}

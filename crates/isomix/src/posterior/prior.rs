//! What the prior alone says of a group's shares.

use std::sync::OnceLock;

use super::covariance::Covariance;
use crate::fit::random;
use crate::formula::Group;
use crate::model::{Model, draw_effect};
use crate::random::normalise_logs;

/// Enough for a prior SD to be within about 2%.
const DRAWS: usize = 2000;

/// The prior of the groups of one model.
#[derive(Debug)]
pub struct Prior<'a> {
    model: &'a Model,
    count: usize,
    draws: OnceLock<Vec<Draw>>,
}

/// What all groups share in one draw.
#[derive(Debug)]
struct Draw {
    log_shares: Vec<f64>,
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
        Self { model, count, draws: OnceLock::new() }
    }

    /// The moments of a group's shares: exact for a Dirichlet prior, and otherwise simulated.
    pub fn of(&self, group: &Group) -> Covariance {
        self.dirichlet(group)
            .map_or_else(|| Covariance::of(&self.shares(group)), |weights| Covariance::dirichlet(&weights))
    }

    /// The weights by source, if a group's prior is a Dirichlet. An absent source has none.
    pub(crate) fn dirichlet(&self, group: &Group) -> Option<Vec<f64>> {
        let is_plain = group.loadings.is_empty() && self.model.study.constraints.is_empty();
        let weights = self.model.options.dirichlet.as_ref().filter(|_| is_plain)?;
        Some(weights.iter().zip(&group.present).map(|(weight, &has)| weight * f64::from(has)).collect())
    }

    /// A group's draws by source. Given τ, its effects add up to one normal effect.
    pub(crate) fn shares(&self, group: &Group) -> Vec<Vec<f64>> {
        let (mut fixed, mut varying) = (0.0, vec![0.0; self.model.design.scales.len()]);
        for &(effect, weight) in &group.loadings {
            match self.model.effect_scale(effect) {
                Some(scale) => varying[scale] += weight * weight,
                None => fixed += (weight * self.model.fixed_effect_sd(effect)).powi(2),
            }
        }
        let mut shares = vec![Vec::with_capacity(self.count); group.present.len()];
        let mut logs = vec![0.0; group.present.len()];
        for draw in self.draws.get_or_init(|| self.draw()) {
            let sd = (fixed + varying.iter().zip(&draw.tau).map(|(w, tau)| w * tau * tau).sum::<f64>()).sqrt();
            for (k, log) in logs.iter_mut().enumerate() {
                *log = if group.present[k] { draw.log_shares[k] + sd * draw.effect[k] } else { f64::NEG_INFINITY };
            }
            normalise_logs(&mut logs);
            shares.iter_mut().zip(&logs).for_each(|(draws, &log)| draws.push(libm::exp(log)));
        }
        shares
    }

    fn draw(&self) -> Vec<Draw> {
        let (model, random) = (self.model, &mut random(self.model, 11));
        let diets = model.prior_shares(self.count, random);
        let draw = |mut effect: Vec<f64>| {
            let log_shares = effect.iter().map(|share| libm::log(share.max(f64::MIN_POSITIVE))).collect();
            draw_effect(&mut effect, 1.0, random);
            let tau = model.design.scales.iter().map(|_| model.options.tau.draw(random)).collect();
            Draw { log_shares, tau, effect }
        };
        diets.into_iter().map(draw).collect()
    }
}

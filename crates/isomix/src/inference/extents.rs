//! The extent of any group, from the draws of its intercept and effects.

use isomix_mcmc::Draws;

use super::add_effects;
use crate::model::{Model, extent};

/// The draws of the logit of the extent with these effects. There are none unless it is estimated.
pub fn logits(draws: &Draws, model: &Model, loadings: &[(usize, f64)]) -> Vec<f64> {
    let column = |parameter| model.parameters.iter().rposition(|&other| other == parameter);
    let Some(intercept) = column(extent::INTERCEPT.at([])) else { return Vec::new() };
    let (mut logits, first) = (draws.parameters[intercept].clone(), column(extent::EFFECT.at([0])).unwrap_or_default());
    add_effects(&mut logits, loadings, |effect| &draws.parameters[first + effect]);
    logits
}

/// Those of the fraction remaining or the trophic position itself.
pub fn extents(draws: &Draws, model: &Model, loadings: &[(usize, f64)]) -> Vec<f64> {
    let Some(extent) = &model.study.extent else { return Vec::new() };
    logits(draws, model, loadings).into_iter().map(|logit| extent.of_logit(logit)).collect()
}

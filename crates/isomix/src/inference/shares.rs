//! The shares of any diet, from the draws of the typical diet and the effects.

use isomix_mcmc::Draws;

use crate::lanes::exp_in_place;
use crate::model::Model;

/// The draws by source of the diet with these effects and these sources present.
pub fn shares(draws: &Draws, model: &Model, loadings: &[(usize, f64)], present: &[bool]) -> Vec<Vec<f64>> {
    debug_assert_eq!(present.len(), model.study.sources.len());
    shares_of(&draws.parameters, loadings, present)
}

/// As [`shares`], from any columns of draws that begin with the shares and the effects.
pub(super) fn shares_of(parameters: &[Vec<f64>], loadings: &[(usize, f64)], present: &[bool]) -> Vec<Vec<f64>> {
    let (sources, draws) = (present.len(), parameters[0].len());
    if loadings.is_empty() && present.iter().all(|&present| present) {
        return parameters[..sources].to_vec();
    }
    let mut shares = vec![vec![0.0; draws]; sources];
    let mut totals = vec![0.0; draws];
    for (k, column) in shares.iter_mut().enumerate().filter(|(k, _)| present[*k]) {
        add_effects(column, loadings, |effect| &parameters[(1 + effect) * sources + k]);
        exp_in_place(column);
        for ((share, total), base) in column.iter_mut().zip(&mut totals).zip(&parameters[k]) {
            *share *= base;
            *total += *share;
        }
    }
    for column in &mut shares {
        column.iter_mut().zip(&totals).for_each(|(share, total)| *share /= total);
    }
    shares
}

/// Adds the `draws` of each effect, times its loading, to the `sums`.
pub fn add_effects<'a>(sums: &mut [f64], loadings: &[(usize, f64)], draws: impl Fn(usize) -> &'a [f64]) {
    for &(effect, weight) in loadings {
        sums.iter_mut().zip(draws(effect)).for_each(|(sum, effect)| *sum += weight * effect);
    }
}

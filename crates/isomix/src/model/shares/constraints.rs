//! The user's limits on the shares, as limits on the diet that has every source.

use super::DietPrior;
use crate::study::{Constraint, Study, innermost};

/// Each constraint, and its form for each level that lacks sources: there it binds the renormalised
/// shares, so `Σ (weight − bound) × share ≤ 0` over the sources that are present.
pub(super) fn for_all_levels(study: &Study) -> Vec<Constraint> {
    let mut all = study.constraints.clone();
    for level in study.source_levels.iter().filter(|level| level.profiles.contains(&None)) {
        for constraint in &study.constraints {
            let present = constraint.weights.iter().zip(&level.profiles);
            let weights: Vec<f64> =
                present.map(|(weight, profile)| profile.map_or(0.0, |_| weight - constraint.bound)).collect();
            if weights.iter().any(|&weight| weight > 0.0) && all.iter().all(|other| other.weights != weights) {
                all.push(Constraint { weights, bound: 0.0, ..constraint.clone() });
            }
        }
    }
    all
}

impl DietPrior {
    /// Whether a diet meets the constraints.
    pub fn permits(&self, shares: &[f64]) -> bool {
        self.constraints.iter().all(|constraint| {
            constraint.weights.iter().zip(shares).map(|(weight, share)| weight * share).sum::<f64>() <= constraint.bound
        })
    }
}

/// The diet that is farthest inside the simplex and the constraints.
pub(super) fn inner_diet(sources: usize, constraints: &[Constraint]) -> Option<Vec<f64>> {
    if constraints.is_empty() {
        return Some(vec![1.0 / sources as f64; sources]);
    }
    let (margin, diet) = innermost(&Vec::from_iter(constraints), &vec![true; sources])?;
    (margin > 1e-12).then_some(diet)
}

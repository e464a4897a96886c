//! The user's limits on the shares, as limits on the diet that has every source.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::Model;
use crate::study::{Constraint, Study};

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
                all.push(Constraint { text: constraint.text.clone(), weights, bound: 0.0 });
            }
        }
    }
    all
}

impl Model {
    /// Whether a diet meets the constraints.
    pub fn allows(&self, shares: &[f64]) -> bool {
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
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let room = problem.add_var(1.0, (0.0, 1.0));
    let shares: Vec<_> = (0..sources).map(|_| problem.add_var(0.0, (0.0, 1.0))).collect();
    problem.add_constraint(shares.iter().map(|&share| (share, 1.0)).collect::<Vec<_>>(), ComparisonOp::Eq, 1.0);
    for &share in &shares {
        problem.add_constraint([(share, 1.0), (room, -1.0)], ComparisonOp::Ge, 0.0);
    }
    for constraint in constraints {
        let length = constraint.weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        let terms = shares.iter().copied().zip(constraint.weights.iter().copied()).chain([(room, length)]);
        problem.add_constraint(terms.collect::<Vec<_>>(), ComparisonOp::Le, constraint.bound);
    }
    let solution = problem.solve().ok()?.into_solution().ok()?;
    (solution[room] > 1e-12).then(|| shares.iter().map(|&share| solution[share]).collect())
}

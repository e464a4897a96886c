//! The diet that lies farthest inside some constraints.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::Constraint;

/// The greatest distance that a diet of the `present` sources can keep from every constraint and from a zero
/// share, and that diet's shares of them. When no diet meets the constraints it is negative, or `None`.
pub(crate) fn innermost(constraints: &[&Constraint], present: &[bool]) -> Option<(f64, Vec<f64>)> {
    let mut program = Problem::new(OptimizationDirection::Maximize);
    let slack = program.add_var(1.0, (-1.0, 1.0));
    let sources = (0..present.len()).filter(|&source| present[source]);
    let shares: Vec<_> = sources.map(|source| (source, program.add_var(0.0, (-1.0, 2.0)))).collect();
    program.add_constraint(shares.iter().map(|&(_, share)| (share, 1.0)), ComparisonOp::Eq, 1.0);
    for &(_, share) in &shares {
        program.add_constraint([(share, 1.0), (slack, -1.0)], ComparisonOp::Ge, 0.0);
    }
    for Constraint { weights, bound, .. } in constraints {
        let length = shares.iter().map(|&(source, _)| weights[source]).fold(0.0, libm::hypot);
        if length > 0.0 {
            let terms =
                shares.iter().map(|&(source, share)| (share, weights[source] / length)).filter(|term| term.1 != 0.0);
            program.add_constraint(terms.chain([(slack, 1.0)]), ComparisonOp::Le, bound / length);
        } else if *bound < 0.0 {
            return None;
        }
    }
    let solution = program.solve().ok()?.into_solution().ok()?;
    Some((solution[slack], shares.iter().map(|&(_, share)| solution[share]).collect()))
}

//! Indices of a diet's evenness and of two diets' overlap, draw by draw.

use crate::fit::thinned;

/// Levins' (1968) breadth `1 / Σ p²`: the number of sources that, eaten equally, would be as even a diet.
pub(super) fn breadth(shares: &[Vec<f64>]) -> Vec<f64> {
    squares(shares).map(f64::recip).collect()
}

/// The specialisation index of Newsome and others (2012, Journal of Mammalogy 93: 329–341): a diet's distance from
/// equal shares of the `K` sources that it can have, over that of one source alone. `None` if it can have only one.
pub(super) fn specialisation(shares: &[Vec<f64>]) -> Option<Vec<f64>> {
    let even = 1.0 / shares.iter().filter(|draws| draws.iter().any(|&share| share > 0.0)).count() as f64;
    // ε² = Σ (p − 1/K)² / (1 − 1/K), and Σ (p − 1/K)² = Σ p² − 1/K.
    (even < 1.0).then(|| squares(shares).map(|sum| ((sum - even).max(0.0) / (1.0 - even)).sqrt()).collect())
}

/// Schoener's (1968) overlap `Σ min(p, q)`, or proportional similarity: the part that two diets have in common.
pub(super) fn overlap(one: &[Vec<f64>], other: &[Vec<f64>]) -> Vec<f64> {
    let mut sums = vec![0.0; one[0].len().min(other[0].len())];
    for (one, other) in one.iter().zip(other) {
        let pairs = thinned(one, sums.len()).into_iter().zip(thinned(other, sums.len()));
        sums.iter_mut().zip(pairs).for_each(|(sum, (p, q))| *sum += p.min(q));
    }
    sums
}

fn squares(shares: &[Vec<f64>]) -> impl Iterator<Item = f64> {
    let mut sums = vec![0.0; shares[0].len()];
    for draws in shares {
        sums.iter_mut().zip(draws).for_each(|(sum, share)| *sum += share * share);
    }
    sums.into_iter()
}

#[test]
fn the_indices_run_from_the_generalist_to_the_specialist() {
    // The last source is absent. The draws are an even diet, one source alone, and two diets between them.
    let third = 1.0 / 3.0;
    let shares = [[third, 1.0, 0.5, 0.6], [third, 0.0, 0.5, 0.3], [third, 0.0, 0.0, 0.1], [0.0; 4]].map(Vec::from);
    let even = [[third; 4], [third; 4], [third; 4], [0.0; 4]].map(Vec::from);
    let near = |found: Vec<f64>, expected: [f64; 4]| found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7);
    assert!(near(specialisation(&shares).unwrap(), [0.0, 1.0, 0.5, 0.19_f64.sqrt()]));
    assert!(near(breadth(&shares), [3.0, 1.0, 2.0, 1.0 / 0.46]));
    assert!(near(overlap(&shares, &even), [1.0, third, 2.0 * third, third + 0.4]));
    assert_eq!(specialisation(&[vec![1.0; 4], vec![0.0; 4]]), None);
}

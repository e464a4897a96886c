//! The rises and falls of each share along a covariate, whatever the shape of its curve.

use super::comparison::{Comparisons, Level, means};

/// A turn of the curve is told when it goes this far beyond both ends.
const LEAST_TURN: f64 = 0.01;

/// Adds each share's change from one end of a curve to the other, in legs where it peaks or dips between them.
pub(super) fn add_legs(comparisons: &mut Comparisons<'_>, curve: &[Level<'_>]) {
    let draws = comparisons.draws(curve);
    for sum in 0..comparisons.combination.sums.len() {
        for &[from, to] in turns(&means(&draws, sum)).array_windows() {
            comparisons.add([&curve[to], &curve[from]], sum, [&draws[to], &draws[from]]);
        }
    }
}

/// The places of the two ends, and of the highest and the lowest value where those lie well beyond them.
fn turns(values: &[f64]) -> Vec<usize> {
    let last = values.len() - 1;
    let extreme = |sign: f64| {
        let place = (0..=last).max_by(|&a, &b| (sign * values[a]).total_cmp(&(sign * values[b])))?;
        [0, last].iter().all(|&end| sign * (values[place] - values[end]) > LEAST_TURN).then_some(place)
    };
    let mut places: Vec<usize> = [0, last].into_iter().chain(extreme(1.0)).chain(extreme(-1.0)).collect();
    places.sort_unstable();
    places.dedup();
    places
}

#[test]
fn a_hump_has_two_legs_and_a_rise_has_one() {
    assert_eq!(turns(&[0.1, 0.2, 0.305, 0.3]), [0, 3]);
    assert_eq!(turns(&[0.1, 0.6, 0.3, 0.1]), [0, 1, 3]);
    assert_eq!(turns(&[0.3, 0.1, 0.3, 0.6, 0.3]), [0, 1, 3, 4]);
}

//! The difference of two shares, in numbers and in words.

use super::interval::Estimate;
use crate::fit::thinned;

/// One share less another, draw by draw. Levels of `by` are independent, so any pairing of their draws will do.
pub(crate) fn difference(one: &[f64], other: &[f64]) -> Vec<f64> {
    let count = one.len().min(other.len());
    thinned(one, count).into_iter().zip(thinned(other, count)).map(|(a, b)| a - b).collect()
}

/// The fraction of draws above zero.
pub(crate) fn probability_positive(draws: &[f64]) -> f64 {
    draws.iter().filter(|&&draw| draw > 0.0).count() as f64 / draws.len() as f64
}

/// The size of a difference of shares with its interval, as in `12 (4 to 20) points`, and whether it is `higher` or
/// `lower`. Numbers have a decimal where whole points would hide the interval, or the side of zero that it lies on.
pub(crate) fn in_points(Estimate { mean, lower, upper, .. }: Estimate) -> (String, &'static str) {
    let (points, side) = if mean < 0.0 { ([-mean, -upper, -lower], "lower") } else { ([mean, lower, upper], "higher") };
    let points = points.map(|share| 100.0 * share);
    let is_fine = points[2] - points[1] < 4.0 || points.iter().any(|point| point.abs() < 0.5);
    let [mean, lower, upper] =
        points.map(|point| format!("{:.*}", usize::from(is_fine), point + 0.0).replace('-', "−"));
    (format!("{mean} ({lower} to {upper}) points"), side)
}

#[test]
fn a_fall_is_told_by_its_size() {
    let told = |mean, lower, upper| in_points(Estimate { mean, lower, upper, sd: 0.0, median: mean });
    assert_eq!(told(0.121, 0.04, 0.2), ("12 (4 to 20) points".into(), "higher"));
    assert_eq!(told(-0.03, -0.08, 0.02), ("3 (−2 to 8) points".into(), "lower"));
    assert_eq!(told(0.05, 0.002, 0.1), ("5.0 (0.2 to 10.0) points".into(), "higher"));
}

//! Intervals of any width, and the columns that show them.

use crate::base::vector::mean;
use crate::diagnostics::quantile;
use crate::error::{Error, Result};
use crate::table::{Format, Table};

/// The probability that a central interval holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Interval(pub f64);

/// One quantity's mean, SD, median and interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub mean: f64,
    pub sd: f64,
    pub lower: f64,
    pub median: f64,
    pub upper: f64,
}

impl Interval {
    /// The width that every table has unless the user asks for another.
    pub const USUAL: Self = Self(0.95);

    /// Reads a probability such as 0.9, or a percentage such as 90.
    pub fn new(width: f64) -> Result<Self> {
        match width {
            _ if width > 0.0 && width < 1.0 => Ok(Self(width)),
            _ if (10.0..100.0).contains(&width) => Ok(Self(width / 100.0)),
            _ => Err(Error::input(
                "option `interval`",
                format!("no interval holds a probability of {width}"),
                "Give a number between 0 and 1, such as 0.9.",
            )),
        }
    }

    /// The probabilities below its lower end, the median and its upper end.
    pub fn probabilities(self) -> [f64; 3] {
        let tail = (1.0 - self.0) / 2.0;
        [tail, 0.5, 1.0 - tail]
    }

    /// Summarises draws, and leaves them in another order.
    pub fn estimate(self, draws: &mut [f64]) -> Estimate {
        let mean = mean(draws);
        let squares: f64 = draws.iter().map(|draw| (draw - mean).powi(2)).sum();
        let [lower, median, upper] = unsorted_quantiles(draws, self.probabilities());
        Estimate { mean, sd: (squares / (draws.len() - 1) as f64).sqrt(), lower, median, upper }
    }

    /// Adds `mean`, `sd` and the three quantiles.
    pub fn columns(self, table: Table, estimates: impl Iterator<Item = Estimate>) -> Table {
        let estimates: Vec<Estimate> = estimates.collect();
        let [lower, upper] = self.names();
        table
            .with_numbers("mean", estimates.iter().map(|estimate| estimate.mean))
            .with_numbers("sd", estimates.iter().map(|estimate| estimate.sd))
            .formatted(Format::Spread)
            .with_numbers(&lower, estimates.iter().map(|estimate| estimate.lower))
            .with_numbers("q50", estimates.iter().map(|estimate| estimate.median))
            .with_numbers(&upper, estimates.iter().map(|estimate| estimate.upper))
    }

    /// The names of the columns of its two ends.
    pub fn names(self) -> [String; 2] {
        let [lower, _, upper] = self.probabilities();
        [lower, upper].map(|probability| format!("q{}", (probability * 1e12).round() / 1e10))
    }
}

/// Selects the two draws that each quantile lies between, which is quicker than sorting. The middle one comes first,
/// so that each of the others is sought in its own half.
fn unsorted_quantiles(draws: &mut [f64], probabilities: [f64; 3]) -> [f64; 3] {
    let ranks = probabilities.map(|probability| (draws.len() - 1) as f64 * probability);
    let [lower, middle, upper] = ranks.map(|rank| rank as usize);
    let (before, _, after) = draws.select_nth_unstable_by(middle, f64::total_cmp);
    if lower < middle {
        before.select_nth_unstable_by(lower, f64::total_cmp);
    }
    if upper > middle {
        after.select_nth_unstable_by(upper - middle - 1, f64::total_cmp);
    }
    ranks.map(|rank| {
        // The next draw in order lies no farther than the next that is in its place.
        let at = rank as usize;
        let end = [middle, upper].into_iter().find(|&placed| placed > at).unwrap_or(draws.len() - 1);
        let next = draws[at + 1..end + 1].iter().copied().min_by(f64::total_cmp);
        quantile(&[draws[at], next.unwrap_or(draws[at])], rank.fract())
    })
}

#[test]
fn selecting_gives_the_quantiles_of_sorting() {
    let random = &mut crate::random::Random::new(1, 0);
    for (count, width) in [1, 2, 3, 4, 41, 1000].into_iter().flat_map(|n| [1e-6, 0.5, 0.95].map(|width| (n, width))) {
        let mut draws: Vec<f64> = (0..count).map(|_| (100.0 * random.normal()).round()).collect();
        let found = unsorted_quantiles(&mut draws, Interval(width).probabilities());
        draws.sort_by(f64::total_cmp);
        assert_eq!(found, Interval(width).probabilities().map(|probability| quantile(&draws, probability)));
    }
}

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
        let [lower, median, upper] = self.probabilities().map(|p| unsorted_quantile(draws, p));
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

/// Selects the two draws that the quantile lies between, which is quicker than sorting.
fn unsorted_quantile(draws: &mut [f64], probability: f64) -> f64 {
    let rank = (draws.len() - 1) as f64 * probability;
    let (_, &mut below, rest) = draws.select_nth_unstable_by(rank as usize, f64::total_cmp);
    quantile(&[below, rest.iter().copied().reduce(f64::min).unwrap_or(below)], rank.fract())
}

//! Whether the inner chains of a cut posterior are long enough.
//!
//! If they are, their draws halfway and at the end have one distribution. A difference bounds the bias that is
//! left at the end, as long as the bias at least halves when the chains double.

use fearless_simd::prelude::*;

use crate::chains::Chains;
use crate::constants::{DENSITY_DRIFT, LARGE_CHANGE, NEGLIGIBLE_DRIFT, SIGNIFICANT_DRIFT};
use crate::lanes::Lanes;

pub struct Drift<S: Simd> {
    /// The number of coordinates.
    size: usize,
    /// Halfway and at the end: draw after draw of the log density and then the monitored quantities.
    series: [Vec<Lanes<S>>; 2],
    width: usize,
}

impl<S: Simd> Drift<S> {
    pub fn new(size: usize) -> Self {
        Self { size, series: Default::default(), width: 1 }
    }

    /// Adds the chains' state to the series of the halves (0) or the ends (1).
    pub fn record(&mut self, chains: &mut Chains<'_, S>, series: usize) {
        let series = &mut self.series[series];
        let before = series.len();
        series.push(chains.current.value);
        chains.density.target.monitored(&chains.current.x, series);
        self.width = series.len() - before;
    }

    /// Moves the series of `other` to the end of these.
    pub fn absorb(&mut self, other: &mut Self) {
        self.series.iter_mut().zip(&mut other.series).for_each(|(own, other)| own.append(other));
    }

    /// One quantity halfway and at the end.
    fn pairs(&self, quantity: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        let [halves, ends] = self.series.each_ref().map(|series| series[quantity..].iter().step_by(self.width));
        halves.zip(ends).flat_map(|(half, end)| half.iter().copied().zip(end.iter().copied()))
    }

    /// Whether the mean or the variance of a monitored quantity changes by more than so many standard `errors`, and by
    /// more than its Monte Carlo error at `ess` draws.
    pub fn in_monitored(&self, errors: f64, ess: f64) -> bool {
        (1..self.width).any(|quantity| {
            let pairs = self.pairs(quantity);
            let mean = average(pairs.clone().map(|(_, end)| end));
            let squares = pairs.clone().map(|(half, end)| ((half - mean).powi(2), (end - mean).powi(2)));
            let variance = average(squares.clone().map(|(_, end)| end));
            let spread = average(squares.clone().map(|(_, end)| (end - variance).powi(2)));
            let negligible = NEGLIGIBLE_DRIFT * (2.0 * variance.sqrt() + NEGLIGIBLE_DRIFT);
            changes(pairs, errors, (variance / ess).sqrt().max(NEGLIGIBLE_DRIFT))
                || changes(squares, errors, (spread / ess).sqrt().max(negligible))
        })
    }

    /// Whether the log density changes. It shows lags too small for any other quantity to, and lags that do not matter.
    pub fn in_density(&self, ess: f64) -> bool {
        // Given the first stage, the log density has a variance of about half the number of coordinates.
        changes(self.pairs(0), SIGNIFICANT_DRIFT, DENSITY_DRIFT * (0.5 * self.size as f64 / ess).sqrt())
            || has_stragglers(self.pairs(0), LARGE_CHANGE * (self.size as f64).sqrt())
    }
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// Whether the mean change within `pairs` is beyond both so many standard `errors` and the `tolerance`.
fn changes(pairs: impl Iterator<Item = (f64, f64)>, errors: f64, tolerance: f64) -> bool {
    let add = |(count, sum, squares): (f64, f64, f64), (half, end): (f64, f64)| {
        (count + 1.0, sum + (end - half), squares + (end - half).powi(2))
    };
    let (count, sum, squares) = pairs.fold((0.0, 0.0, 0.0), add);
    sum.abs() > (errors * squares.sqrt()).max(count * tolerance)
}

/// Whether rises by more than `large` outnumber such falls, by two standard errors of a sign test. A few chains that
/// are still far from their posterior widen its tails, and yet are too few to make the mean change significant.
fn has_stragglers(pairs: impl Iterator<Item = (f64, f64)> + Clone, large: f64) -> bool {
    let count = |sign: f64| pairs.clone().filter(|(half, end)| sign * (end - half) > large).count() as f64;
    let (rises, falls) = (count(1.0), count(-1.0));
    rises - falls > 2.0 * (rises + falls).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_few_large_rises_count_unless_falls_match_them() {
        let pairs = |rises: usize, falls: usize| {
            [vec![(0.0, 1.0); 1000], vec![(0.0, 99.0); rises], vec![(99.0, 0.0); falls]].concat().into_iter()
        };
        assert!(has_stragglers(pairs(6, 0), 20.0) && !changes(pairs(6, 0).skip(1000), SIGNIFICANT_DRIFT, 0.0));
        assert!(!has_stragglers(pairs(30, 25), 20.0) && !has_stragglers(pairs(0, 0), 20.0));
    }

    #[test]
    fn a_change_counts_when_it_is_both_sure_and_large() {
        let pairs = |shift: f64, noise: f64| {
            let mut random = Random::new(1, 0);
            (0..1000).map(move |_| (noise * random.normal(), shift + noise * random.normal()))
        };
        assert!(
            changes(pairs(0.4, 1.0), SIGNIFICANT_DRIFT, 0.03) && changes(pairs(-0.4, 1.0), SIGNIFICANT_DRIFT, 0.03)
        );
        assert!(!changes(pairs(0.0, 1.0), SIGNIFICANT_DRIFT, 0.0));
        assert!(!changes(pairs(0.01, 0.001), SIGNIFICANT_DRIFT, 0.03));
    }
}

//! Whether the short chains of a cut posterior are long enough.
//!
//! If they are, their draws halfway and at the end have one distribution. A difference bounds the bias that is
//! left at the end, as long as the bias at least halves when the chains double.

use fearless_simd::prelude::*;

use super::chains::Chains;
use crate::lanes::Lanes;

/// A mean change of fewer standard errors than this is taken for chance.
const SIGNIFICANT: f64 = 4.0;

/// The change in the log density that is tolerated, in Monte Carlo errors of its mean. Its excess is the mean
/// square of the chains' lag, which falls twice as fast as the lag does.
const DENSITY_ERRORS: f64 = 10.0;

/// A change of a share's mean or SD below this is tolerated, however small the share.
const NEGLIGIBLE: f64 = 5e-4;

pub struct Drift<S: Simd> {
    groups: Vec<usize>,
    /// The number of coordinates.
    size: usize,
    /// Halfway and at the end: draw after draw of the log density and then the groups' shares.
    series: [Vec<Lanes<S>>; 2],
    width: usize,
}

impl<S: Simd> Drift<S> {
    pub fn new(groups: &[usize], size: usize) -> Self {
        Self { groups: groups.to_vec(), size, series: Default::default(), width: 1 }
    }

    /// Adds the chains' state to the series of the halves (0) or the ends (1).
    pub fn record(&mut self, chains: &mut Chains<'_, S>, series: usize) {
        let (series, density) = (&mut self.series[series], &mut chains.density);
        self.width = 1 + self.groups.len() * density.model.study.sources.len();
        series.push(chains.current.value);
        density.push_shares(density.simd, &chains.current.x, &self.groups, series);
    }

    /// One quantity halfway and at the end.
    fn pairs(&self, quantity: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        let [halves, ends] = self.series.each_ref().map(|series| series[quantity..].iter().step_by(self.width));
        halves.zip(ends).flat_map(|(half, end)| half.iter().copied().zip(end.iter().copied()))
    }

    /// Whether the mean or the variance of a share changes by more than its Monte Carlo error at `ess` draws.
    pub fn in_shares(&self, ess: f64) -> bool {
        (1..self.width).any(|quantity| {
            let pairs = self.pairs(quantity);
            let mean = average(pairs.clone().map(|(_, end)| end));
            let squares = pairs.clone().map(|(half, end)| ((half - mean).powi(2), (end - mean).powi(2)));
            let variance = average(squares.clone().map(|(_, end)| end));
            let spread = average(squares.clone().map(|(_, end)| (end - variance).powi(2)));
            let negligible = NEGLIGIBLE * (2.0 * variance.sqrt() + NEGLIGIBLE);
            changes(pairs, (variance / ess).sqrt().max(NEGLIGIBLE))
                || changes(squares, (spread / ess).sqrt().max(negligible))
        })
    }

    /// Whether the log density changes. It shows lags too small for any share to, and lags that do not matter.
    pub fn in_density(&self, ess: f64) -> bool {
        // Given the sources, the log density has a variance of about half the number of coordinates.
        changes(self.pairs(0), DENSITY_ERRORS * (0.5 * self.size as f64 / ess).sqrt())
    }
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// Whether the mean change within `pairs` is beyond both chance and the `tolerance`.
fn changes(pairs: impl Iterator<Item = (f64, f64)>, tolerance: f64) -> bool {
    let add = |(count, sum, squares): (f64, f64, f64), (half, end): (f64, f64)| {
        (count + 1.0, sum + (end - half), squares + (end - half).powi(2))
    };
    let (count, sum, squares) = pairs.fold((0.0, 0.0, 0.0), add);
    sum.abs() > (SIGNIFICANT * squares.sqrt()).max(count * tolerance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_change_counts_when_it_is_both_sure_and_large() {
        let pairs = |shift: f64, noise: f64| {
            let mut random = Random::new(1, 0);
            (0..1000).map(move |_| (noise * random.normal(), shift + noise * random.normal()))
        };
        assert!(changes(pairs(0.4, 1.0), 0.03) && changes(pairs(-0.4, 1.0), 0.03));
        assert!(!changes(pairs(0.0, 1.0), 0.0));
        assert!(!changes(pairs(0.01, 0.001), 0.03));
    }
}

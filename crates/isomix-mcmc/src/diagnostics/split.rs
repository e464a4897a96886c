//! R-hat and the effective sample size of chains that are already split in two.

use super::autocovariance;

/// Past this lag one Fourier transform is cheaper than going on lag by lag.
const DIRECT_LAGS: usize = 160;

/// Half chains, each centred on its own mean.
pub(super) struct SplitChains<'a> {
    centred: &'a [f64],
    length: usize,
    /// The mean of the chains' variances.
    within: f64,
    /// The estimate of the posterior variance from within and between the chains.
    pooled: f64,
}

impl<'a> SplitChains<'a> {
    /// Centres chain after chain of `length` values in place.
    pub(super) fn new(values: &'a mut [f64], length: usize) -> Self {
        let mut means = Vec::with_capacity(values.len() / length);
        for chain in values.chunks_exact_mut(length) {
            let mean = sum_by(chain, |value| value) / length as f64;
            chain.iter_mut().for_each(|value| *value -= mean);
            means.push(mean);
        }
        let (chains, n) = (means.len() as f64, length as f64);
        let grand = means.iter().sum::<f64>() / chains;
        let between = sum_by(&means, |mean| (mean - grand) * (mean - grand)) / (chains - 1.0);
        let biased = autocovariance::at_lag(values, length, 0) / (chains * n);
        Self { centred: values, length, within: biased * n / (n - 1.0), pooled: biased + between }
    }

    pub(super) fn rhat(&self) -> f64 {
        (self.pooled / self.within).sqrt()
    }

    /// The number of draws over the autocorrelation time, which is summed in pairs of lags while they
    /// are positive and made to fall (Geyer's initial monotone sequence).
    pub(super) fn ess(&self) -> f64 {
        if self.length < 3 || !self.pooled.is_normal() {
            return f64::NAN;
        }
        let draws = self.centred.len() as f64;
        let mut all_lags = None;
        let mut correlation = |lag: usize| {
            let products = match lag {
                ..DIRECT_LAGS => autocovariance::at_lag(self.centred, self.length, lag),
                _ => all_lags.get_or_insert_with(|| autocovariance::at_all_lags(self.centred, self.length))[lag],
            };
            1.0 - (self.within - products / draws) / self.pooled
        };
        let (mut lag, mut even, mut odd) = (0, 1.0, correlation(1));
        let (mut sum, mut ceiling) = (0.0, f64::INFINITY);
        while lag + 5 < self.length && even + odd > 0.0 {
            ceiling = ceiling.min(even + odd);
            sum += ceiling;
            lag += 2;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
        let time = if lag == 0 { 2.0 } else { 2.0 * sum - 1.0 + last };
        draws / time.max(1.0 / libm::log10(draws))
    }
}

/// `Σ term(value)`, in independent lanes so that it vectorises.
pub(super) fn sum_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for block in blocks {
        for (lane, &value) in lanes.iter_mut().zip(block) {
            *lane += term(value);
        }
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

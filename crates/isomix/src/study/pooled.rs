//! A source's measurements, taken together with others or as their summaries.

use super::{Profile, ProfileData, Visit};

impl ProfileData {
    /// The measurements of `parts`, which are of one kind, as if they were of one source. Known sources count alike.
    pub(super) fn pooled(parts: &[&Self], tracers: usize) -> Self {
        let samples = parts.iter().map(|part| if let Self::Raw(samples) = part { Some(&samples[..]) } else { None });
        if let Some(samples) = samples.collect::<Option<Vec<_>>>() {
            return Self::Raw(samples.concat());
        }
        let pool = |j: usize| {
            let moments = || parts.iter().map(move |part| part.moments(j, tracers));
            let (total, weight) = (moments().map(|(.., n)| n).sum::<f64>(), |n: f64| if n.is_nan() { 1.0 } else { n });
            let weights: f64 = moments().map(|(.., n)| weight(n)).sum();
            if weights == 0.0 {
                return (0.0, 0.0, 0.0);
            }
            let centre = moments().map(|(mean, _, n)| mean * (weight(n) / weights)).sum::<f64>();
            // A sample has lost a degree of freedom to its mean, and a known distribution has not.
            let lost = f64::from(!total.is_nan());
            let squares =
                moments().map(|(mean, sd, n)| (weight(n) - lost) * sd * sd + weight(n) * (mean - centre).powi(2));
            (centre, (squares.sum::<f64>() / (weights - lost).max(1.0)).sqrt(), total)
        };
        if let [only] = parts { (*only).clone() } else { Self::summary((0..tracers).map(pool)) }
    }

    /// From a mean, an SD and a sample size for each tracer.
    fn summary(moments: impl Iterator<Item = (f64, f64, f64)>) -> Self {
        let (mean, sd, n): (Vec<f64>, Vec<f64>, Vec<f64>) = moments.collect();
        Self::Summary { mean, sd, n: Some(n).filter(|n| !n[0].is_nan()) }
    }

    /// Replaces samples by their means, SDs and numbers.
    pub(crate) fn summarise(&mut self, tracers: usize) {
        let or_nothing = |(mean, sd, n): (f64, f64, f64)| if n == 0.0 { (0.0, 0.0, n) } else { (mean, sd, n) };
        *self = Self::summary((0..tracers).map(|j| or_nothing(self.moments(j, tracers))));
    }

    /// Every value that says where the source lies, row after row by tracer.
    fn values_mut(&mut self) -> &mut [f64] {
        let (Self::Raw(values) | Self::Summary { mean: values, .. }) = self;
        values
    }
}

impl Profile {
    /// Its measurements as a whole, and then those of each visit.
    pub(crate) fn data_mut(&mut self) -> impl Iterator<Item = &mut ProfileData> {
        [&mut self.data].into_iter().chain(self.visits.iter_mut().map(|visit| &mut visit.data))
    }

    /// The profile of `source` that has the measurements of all `parts`. They all change, or none does.
    pub(super) fn pooled(source: usize, parts: &[&Self], tracers: usize) -> Self {
        let mut visits: Vec<&Visit> = parts.iter().flat_map(|part| &part.visits).collect();
        visits.sort_by(|a, b| a.at.total_cmp(&b.at));
        let visit = |same: &[&Visit]| Visit {
            at: same[0].at,
            data: ProfileData::pooled(&Vec::from_iter(same.iter().map(|visit| &visit.data)), tracers),
        };
        let data = ProfileData::pooled(&Vec::from_iter(parts.iter().map(|part| &part.data)), tracers);
        Self { source, data, visits: visits.chunk_by(|a, b| a.at == b.at).map(visit).collect() }
    }

    /// Moves it by an amount in each tracer.
    pub(super) fn shift(&mut self, amounts: &[f64]) {
        for data in self.data_mut() {
            data.values_mut().iter_mut().zip(amounts.iter().cycle()).for_each(|(value, amount)| *value += amount);
        }
    }
}

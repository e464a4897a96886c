//! A source's measurements, taken together with others or as their summaries.

use crate::base::sorting::SortShort;
use nalgebra::{DMatrix, DVector};

use super::{Profile, ProfileData, Visit};

impl ProfileData {
    /// The measurements of `parts`, which are of one kind, as if they were of one source. Known sources count alike.
    pub(super) fn pooled(parts: &[&Self], tracers: usize) -> Self {
        if let Some(samples) = parts.iter().map(|part| part.samples()).collect::<Option<Vec<_>>>() {
            let weights: Option<Vec<_>> = parts.iter().map(|part| part.weights()).collect();
            return Self::of_samples(samples.concat(), weights.map(|weights| weights.concat()));
        }
        if let [only] = parts {
            return (*only).clone();
        }
        // A sample has lost a degree of freedom to its mean, and a known distribution has not.
        let lost = f64::from(!parts[0].moments(0, tracers).2.is_nan());
        let pool = |j: usize| {
            let moments = || parts.iter().map(move |part| (part.moments(j, tracers), part.amount(j, tracers)));
            let (total, weights): (f64, f64) = (moments().map(|((.., n), _)| n).sum(), moments().map(|(_, n)| n).sum());
            if weights == 0.0 {
                return (0.0, 0.0, 0.0);
            }
            let centre = moments().map(|((mean, ..), n)| mean * (n / weights)).sum::<f64>();
            let squares = moments().map(|((mean, sd, _), n)| (n - lost) * sd * sd + n * (mean - centre).powi(2));
            (centre, (squares.sum::<f64>() / (weights - lost).max(1.0)).sqrt(), total)
        };
        let moments: Vec<_> = (0..tracers).map(pool).collect();
        let scatter = |part: &&Self| {
            let by_tracer = |value: &dyn Fn(usize, (f64, f64, f64), f64) -> f64| {
                DVector::from_fn(tracers, |j, _| value(j, part.moments(j, tracers), part.amount(j, tracers)))
            };
            let within = by_tracer(&|_, (_, sd, _), n| (n - lost).max(0.0).sqrt() * sd);
            let between = by_tracer(&|j, (mean, ..), n| n.sqrt() * (mean - moments[j].0));
            Some(
                part.stated_correlations()?.component_mul(&(&within * within.transpose()))
                    + &between * between.transpose(),
            )
        };
        let total = parts.iter().try_fold(DMatrix::zeros(tracers, tracers), |sum, part| Some(sum + scatter(part)?));
        let correlations = total.map(|sum| {
            let entry = |j, l, entry: f64| Some(entry / (sum[(j, j)] * sum[(l, l)]).sqrt()).filter(|r| r.is_finite());
            let matrix =
                sum.map_with_location(|j, l, own| entry(j, l, own).map_or(f64::from(j == l), |r| r.clamp(-1.0, 1.0)));
            matrix.as_slice().to_vec()
        });
        Self::summary(moments.into_iter(), correlations)
    }

    /// From a mean, an SD and a sample size for each tracer.
    fn summary(moments: impl Iterator<Item = (f64, f64, f64)>, correlations: Option<Vec<f64>>) -> Self {
        let (mean, sd, n): (Vec<f64>, Vec<f64>, Vec<f64>) = moments.collect();
        Self::Summary { mean, sd, n: Some(n).filter(|n| !n[0].is_nan()), correlations }
    }

    /// Replaces samples by their means, SDs and numbers.
    pub(crate) fn summarise(&mut self, tracers: usize) {
        let or_nothing = |(mean, sd, n): (f64, f64, f64)| if n == 0.0 { (0.0, 0.0, n) } else { (mean, sd, n) };
        if self.samples().is_some() {
            *self = Self::summary((0..tracers).map(|j| or_nothing(self.moments(j, tracers))), None);
        }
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
        visits.sort_short_by(|a, b| a.at.total_cmp(&b.at));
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

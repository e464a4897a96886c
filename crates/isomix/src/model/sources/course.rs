//! A source that changes along `sources_along`: its curve in every tracer, and where the mixtures meet it.

use std::collections::BTreeMap;

use nalgebra::DMatrix;

use super::curve::{Curve, Points};
use super::markov::Observation;
use super::sd::SdPriors;
use crate::random::Random;
use crate::study::{Profile, ProfileData, Study};

/// The curves of one profile, in the user's units.
#[derive(Debug, Clone)]
pub(crate) struct Course {
    /// The levels of `sources_along` at which mixtures meet it, in order.
    pub positions: Vec<usize>,
    /// For each of them, its index among the curves' points, and its share of those mixtures.
    meetings: Vec<(usize, f64)>,
    /// Each visit's index among the curves' points.
    visited: Vec<usize>,
    /// The index and the value of each further point.
    pub(super) steps: Vec<(usize, f64)>,
    /// By tracer.
    pub curves: Vec<Curve>,
}

impl Course {
    /// That of one of the study's profiles, if it changes. The `priors` are by tracer.
    pub(super) fn new(study: &Study, index: usize, priors: &[SdPriors]) -> Option<Self> {
        Self::with_steps(study, index, priors, 0)
    }

    /// The same, with so many more points at even steps from its first to its last.
    pub(super) fn with_steps(study: &Study, index: usize, priors: &[SdPriors], steps: usize) -> Option<Self> {
        let (profile, tracers) = (&study.profiles[index], study.tracers.len());
        let numbers = study.along().filter(|_| profile.changes())?.numbers.as_ref()?;
        let meets = |&row: &usize| study.source_levels[study.source_level(row)].profiles[profile.source] == Some(index);
        let mut met = BTreeMap::<usize, f64>::new();
        for row in (0..study.mixtures.len()).filter(meets) {
            *met.entry(study.position(row)).or_default() += study.mixtures.count(row);
        }
        let mut values: Vec<f64> =
            profile.visits.iter().map(|visit| visit.at).chain(met.keys().map(|&at| numbers[at])).collect();
        let (first, last) = (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
        let steps = (0..steps).map(|step| first + (last - first) * (step as f64 + 0.5) / steps as f64);
        values.extend(steps.clone());
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let point = |at: f64| values.partition_point(|&other| other < at);
        let (mut mixtures, total) = (vec![0.0; values.len()], met.values().sum::<f64>());
        met.iter().for_each(|(&at, count)| mixtures[point(numbers[at])] += count);
        let meetings = met.iter().map(|(&at, count)| (point(numbers[at]), count / total)).collect();
        let visited: Vec<usize> = profile.visits.iter().map(|visit| point(visit.at)).collect();
        let steps = steps.map(|at| (point(at), at)).collect();
        let points = Points { values, mixtures };
        let curve = |(j, priors): (usize, &SdPriors)| {
            let mut observations = vec![Observation::default(); points.values.len()];
            for (visit, &point) in profile.visits.iter().zip(&visited) {
                let (mean, _, count) = visit.data.moments(j, tracers);
                observations[point] = if count > 0.0 { Observation { mean, count } } else { Observation::default() };
            }
            Curve::new(&points, observations, priors.scatter(index), (priors.of(index), priors.typical))
        };
        let curves = priors.iter().enumerate().map(curve).collect();
        Some(Self { positions: met.into_keys().collect(), meetings, visited, steps, curves })
    }

    /// The mean and the variance of tracer `j` at the `index`th of the positions.
    pub fn moments(&self, index: usize, j: usize) -> (f64, f64) {
        self.curves[j].moments[self.meetings[index].0]
    }

    /// Likewise at a level of `sources_along`, if mixtures meet it there.
    pub fn moments_at(&self, position: usize, j: usize) -> Option<(f64, f64)> {
        Some(self.moments(self.positions.binary_search(&position).ok()?, j))
    }

    /// The mean over its mixtures of a value at each of the positions.
    pub fn average(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.meetings.iter().enumerate().map(|(index, (_, share))| share * value(index)).sum()
    }

    /// A raw source's samples less its curves.
    pub(super) fn residuals(&self, profile: &Profile) -> Option<ProfileData> {
        let mut residuals = Vec::new();
        for (visit, &point) in profile.visits.iter().zip(&self.visited) {
            let ProfileData::Raw(samples) = &visit.data else { return None };
            let curves = self.curves.iter().cycle();
            residuals.extend(samples.iter().zip(curves).map(|(value, curve)| value - curve.moments[point].0));
        }
        Some(ProfileData::Raw(residuals))
    }

    /// By tracer, one draw of the SD around the curve and of the value at each of the positions. The tracers' errors
    /// have the correlations whose Cholesky `factor` is given.
    pub(super) fn draw(&self, factor: Option<&DMatrix<f64>>, random: &mut Random) -> Vec<(f64, Vec<f64>)> {
        let mut deviates = DMatrix::from_fn(self.curves.len(), self.curves[0].deviates(), |_, _| random.normal());
        if let Some(factor) = factor {
            deviates = factor * deviates;
        }
        let draw = |(j, curve): (usize, &Curve)| {
            let (sd, values) = curve.draw(deviates.row(j).iter().copied(), random);
            (sd, self.meetings.iter().map(|&(point, _)| values[point]).collect())
        };
        self.curves.iter().enumerate().map(draw).collect()
    }
}

//! Each source's mean at evenly spaced values of `sources_along`, for a figure.

use super::course::Course;
use super::sd::SdPriors;
use crate::study::Study;

/// The steps along a curve.
const STEPS: usize = 150;

/// One profile from end to end.
pub(crate) struct Trace {
    /// The values of `sources_along`.
    pub values: Vec<f64>,
    /// By tracer, the mean and its variance at each.
    pub moments: Vec<Vec<(f64, f64)>>,
}

/// One for each profile of a study whose sources change. A constant one spans the mixtures.
pub(crate) fn traces(study: &Study) -> Vec<Trace> {
    let tracers = study.tracers.len();
    let priors: Vec<_> = (0..tracers).map(|j| SdPriors::new(study, j)).collect();
    let numbers = study.along().and_then(|along| along.numbers.as_deref()).unwrap_or_default();
    let trace = |profile: usize| {
        if let Some(course) = Course::with_steps(study, profile, &priors, STEPS) {
            let at_steps = |moments: &[(f64, f64)]| course.steps.iter().map(|&(point, _)| moments[point]).collect();
            let moments = course.curves.iter().map(|curve| at_steps(&curve.moments)).collect();
            return Trace { values: course.steps.iter().map(|&(_, value)| value).collect(), moments };
        }
        let values: Vec<f64> = numbers.first().into_iter().chain(numbers.last()).copied().collect();
        let level = |(j, priors): (usize, &SdPriors)| {
            let (mean, _, n) = study.profiles[profile].data.moments(j, tracers);
            vec![(mean, priors.posterior(profile).root_mean_square().powi(2) / n); values.len()]
        };
        Trace { moments: priors.iter().enumerate().map(level).collect(), values }
    };
    (0..study.profiles.len()).map(trace).collect()
}

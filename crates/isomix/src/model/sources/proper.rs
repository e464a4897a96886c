//! Refuses raw samples that leave a source's covariance singular, and so its posterior improper.

use crate::error::Problem;
use crate::model::Model;
use crate::model::data::sample::Sample;

/// Two tracers that are perfectly correlated in every raw source that can show it.
pub(super) fn copied_tracers(model: &Model) -> Option<Problem> {
    let tracers = &model.study.tracers;
    let blocks = || model.sources.profiles.iter().filter_map(|source| source.raw.as_ref());
    let pairs = (0..tracers.len()).flat_map(|l| (0..l).map(move |j| (j, l)));
    let (j, l) = pairs.into_iter().find(|&(j, l)| {
        let mut correlations = blocks().flat_map(|block| {
            let within = |tracer| block.tracers.iter().position(|&other| other == tracer);
            block.samples.iter().filter_map(move |sample| correlation(sample, within(j)?, within(l)?))
        });
        let perfect = |correlation: f64| correlation.abs() > 1.0 - 1e-12;
        correlations.next().is_some_and(perfect) && correlations.all(perfect)
    })?;
    Some(Problem::new(
        format!("tracers `{}` and `{}`", tracers[j], tracers[l]),
        "one is an exact copy of the other in the source samples",
        "Leave one of them out with the `tracers` setting.",
    ))
}

fn correlation(sample: &Sample, j: usize, l: usize) -> Option<f64> {
    let row = |tracer| sample.observed.iter().position(|&other| other == tracer);
    let (j, l) = (row(j)?, row(l)?);
    let product = |a: usize, b: usize| -> f64 {
        sample.scatter_root.chunks(sample.observed.len()).map(|column| column[a] * column[b]).sum()
    };
    Some(product(j, l) / (product(j, j) * product(l, l)).sqrt()).filter(|r| sample.rows >= 3.0 && r.is_finite())
}

/// The first source whose samples lie exactly in a plane.
pub(super) fn dependent_tracers(Model { study, spec, sources, .. }: &Model) -> Option<Problem> {
    sources.profiles.iter().zip(&study.profiles).find_map(|(source, profile)| {
        let place = format!("source `{}`", study.sources[profile.source]);
        Sample::dependent_tracers(&source.raw.as_ref()?.samples, spec.correlation_shape, place)
    })
}

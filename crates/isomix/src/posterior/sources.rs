//! The sources as they were measured, and as the fit has them.

use super::groups::{FitGroup, group_table};
use crate::base::vector::mean;
use crate::diagnostics::{normal_score, quantile};
use crate::fit::{Fit, Part};
use crate::model::sources::{self, MeanError};
use crate::study::Profile;
use crate::table::{Format, Table};

/// The draws of each chain from which the table is made, if the means were integrated out while sampling.
const TABLE_DRAWS: usize = 250;

/// One source's mean in one tracer.
pub(crate) struct FittedMean {
    pub profile: usize,
    pub tracer: usize,
    /// The level of `sources_along`, for a point of a curve.
    position: Option<usize>,
    /// Its draws, which are one for a known source.
    draws: Vec<f64>,
    /// How hard the mixtures pull it upwards, as a normal score that chance keeps within about ±2.
    pub strain: f64,
}

/// Every source's mean in every tracer. Means that were integrated out get `most` draws in each chain.
pub(crate) fn fitted_means(part: &Part, most: usize) -> Vec<FittedMean> {
    let (model, tracers) = (&part.model, part.model.tracers());
    let marginal = |(profile, tracer): (usize, usize)| model.sources.profiles[profile].marginals[tracer];
    let all =
        || (0..model.sources.profiles.len()).flat_map(|profile| (0..tracers).map(move |tracer| (profile, tracer)));
    let estimated = all().filter(|&at| marginal(at).mean_error != MeanError::None);
    let parameters: Vec<_> = estimated.map(|(profile, tracer)| sources::MEAN.at([profile, tracer])).collect();
    let (mut columns, pulls) = (part.columns(&parameters, most).into_iter(), part.pull_scores());
    let fitted = |(profile, tracer): (usize, usize)| {
        let (marginal, measured) =
            (marginal((profile, tracer)), model.study.profiles[profile].data.moments(tracer, tracers).0);
        if marginal.mean_error == MeanError::None {
            return FittedMean { profile, tracer, position: None, draws: vec![measured], strain: f64::NAN };
        }
        let draws = columns.next().unwrap_or_default();
        let strain = match pulls.get(&sources::MEAN.at([profile, tracer])) {
            Some(&score) => score,
            None => {
                let errors = (mean(&draws) - measured) / (marginal.standard_error() * model.scale.sd[tracer]);
                normal_score(errors, (marginal.count - 1.0).max(1.0))
            }
        };
        FittedMean { profile, tracer, position: None, draws, strain }
    };
    all().map(fitted).collect()
}

/// Every point of a changing source's curves.
fn fitted_curves(part: &Part) -> impl Iterator<Item = FittedMean> {
    let parameters = part.model.parameters.iter().zip(&part.draws.parameters);
    parameters.filter(|(parameter, _)| *parameter.block == sources::CURVE).map(|(parameter, draws)| {
        let ((profile, position), tracer) = (part.model.sources.point(parameter.index[0]), parameter.index[1]);
        FittedMean { profile, tracer, position: Some(position), draws: draws.to_vec(), strain: f64::NAN }
    })
}

/// A row for each source and tracer: `level` (of `sources_by`, where a source has several), `n`, the `measured`
/// mean and SD, the `fitted` mean with its SD and 95% interval, and the `strain`. A source that changes is fitted
/// as its mean over its mixtures, and has further rows at the end with each value of `sources_along` in `level`.
pub fn sources_table(fit: &Fit) -> Table {
    let of_part = |part| fitted_means(part, TABLE_DRAWS).into_iter().map(move |fitted| (part, fitted));
    let mut rows: Vec<(&Part, FittedMean)> = fit.parts.iter().flat_map(of_part).collect();
    rows.extend(fit.parts.iter().flat_map(|part| fitted_curves(part).map(move |fitted| (part, fitted))));
    rows.iter_mut().for_each(|(_, fitted)| fitted.draws.sort_unstable_by(f64::total_cmp));
    let profiles = || rows.iter().map(|(part, fitted)| (&part.model.study.profiles[fitted.profile], fitted.tracer));
    let moments = |((profile, j), (_, fitted)): ((&Profile, usize), &(_, FittedMean))| match fitted.position {
        Some(_) => (f64::NAN, f64::NAN, f64::NAN),
        None => profile.data.moments(j, fit.study.tracers.len()),
    };
    let measured = || profiles().zip(&rows).map(moments);
    let level = |(part, fitted): &(&Part, FittedMean)| {
        let position = part.model.study.along().zip(fitted.position).map(|(along, position)| along.label(position));
        let level = part.model.profile_level(fitted.profile).map(String::from);
        level.into_iter().chain(position).reduce(|level, position| format!("{level}/{position}"))
    };
    let draws = || rows.iter().map(|(_, fitted)| &fitted.draws[..]);
    let sd = |draws: &[f64]| {
        let centre = mean(draws);
        (draws.iter().map(|draw| (draw - centre).powi(2)).sum::<f64>() / (draws.len() - 1).max(1) as f64).sqrt()
    };
    group_table("sources", &rows.iter().map(|&(part, _)| FitGroup { part, index: 0 }).collect::<Vec<_>>())
        .with_text("source", profiles().map(|(profile, _)| &fit.study.sources[profile.source]))
        .with_optional_text("level", rows.iter().map(level))
        .with_text("tracer", profiles().map(|(_, j)| &fit.study.tracers[j]))
        .formatted(Format::Tracer)
        .with_numbers("n", measured().map(|(.., n)| n))
        .formatted(Format::Whole)
        .with_numbers("measured", measured().map(|(mean, ..)| mean))
        .with_numbers("measured_sd", measured().map(|(_, sd, _)| sd))
        .formatted(Format::Spread)
        .with_numbers("fitted", draws().map(mean))
        .with_numbers("fitted_sd", draws().map(sd))
        .with_numbers("q2.5", draws().map(|sorted| quantile(sorted, 0.025)))
        .with_numbers("q97.5", draws().map(|sorted| quantile(sorted, 0.975)))
        .with_numbers("strain", rows.iter().map(|(_, fitted)| fitted.strain))
        .formatted(Format::Unitless)
}

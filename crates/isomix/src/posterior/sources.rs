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
    let parameters = part.model.parameters.iter().enumerate();
    parameters.filter(|(_, parameter)| *parameter.block == sources::CURVE).map(|(column, parameter)| {
        let draws = part.draws.get().parameters[column].clone();
        let ((profile, position), tracer) = (part.model.sources.point(parameter.index[0]), parameter.index[1]);
        FittedMean { profile, tracer, position: Some(position), draws, strain: f64::NAN }
    })
}

/// The mean, the SD and the ends of the 95% interval.
fn summarise(mut draws: Vec<f64>) -> [f64; 4] {
    draws.sort_unstable_by(f64::total_cmp);
    let centre = mean(&draws);
    let variance = draws.iter().map(|draw| (draw - centre).powi(2)).sum::<f64>() / (draws.len() - 1).max(1) as f64;
    [centre, variance.sqrt(), quantile(&draws, 0.025), quantile(&draws, 0.975)]
}

/// A row for each source and tracer: `level` (of `sources_by`, where a source has several), `n`, the `measured`
/// mean and SD, the `fitted` mean with its SD and 95% interval, and the `strain`. A source that changes is fitted
/// as its mean over its mixtures, and has further rows at the end with each value of `sources_along` in `level`.
pub fn sources_table(fit: &Fit) -> Table {
    // Each mean's draws give way to their summary at once, since many levels of `by` have too many to hold.
    let row = |part, mut fitted: FittedMean| {
        let summary = summarise(std::mem::take(&mut fitted.draws));
        ((part, fitted), summary)
    };
    let means =
        fit.parts.iter().flat_map(|part| fitted_means(part, TABLE_DRAWS).into_iter().map(move |one| row(part, one)));
    let curves = fit.parts.iter().flat_map(|part| fitted_curves(part).map(move |one| row(part, one)));
    let (rows, summaries): (Vec<(&Part, FittedMean)>, Vec<[f64; 4]>) = means.chain(curves).unzip();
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
    let column = |index: usize| summaries.iter().map(move |summary| summary[index]);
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
        .with_numbers("fitted", column(0))
        .with_numbers("fitted_sd", column(1))
        .with_numbers("q2.5", column(2))
        .with_numbers("q97.5", column(3))
        .with_numbers("strain", rows.iter().map(|(_, fitted)| fitted.strain))
        .formatted(Format::Unitless)
}

//! Refuses data that leave the posterior improper, so that no sampler could converge on it.

use super::sample::Sample;
use super::sampled::is_cut;
use super::scale::mixtures_pool;
use super::sources::spread;
use super::{Model, Noise, PositivePrior};
use crate::error::{Error, Problem, Result};
use crate::settings::DiscriminationError;
use crate::study::Study;

/// From this many identical mixtures on, the multiplicative error would claim a precision that only
/// rounding supports.
const MANY_COPIES: usize = 8;

/// Whether some mixture's sources have no spread at all in tracer `j`.
fn is_still(study: &Study, j: usize) -> bool {
    let independent = study.settings.discrimination_error() == DiscriminationError::Independent;
    let tracers = study.tracers.len();
    !is_cut(study)
        && study.source_levels.iter().any(|level| {
            study.discrimination.iter().any(|discrimination| {
                level.profiles.iter().flatten().map(|&profile| &study.profiles[profile]).all(|profile| {
                    spread(study, profile, j) == 0.0
                        && !(independent && discrimination.sd[profile.source * tracers + j] > 0.0)
                })
            })
        })
}

/// A tracer in which the mixtures would have no variance: because no source has any spread, or
/// because they lie almost on a source that has none. There the process variance vanishes, so that the
/// least offset from that source would count as evidence against it.
pub(super) fn still_tracer(study: &Study) -> Option<usize> {
    let tracers = study.tracers.len();
    if let Some(j) = (0..tracers).find(|&j| is_still(study, j)) {
        return Some(j);
    }
    let spreads = |profile| (0..tracers).map(move |j| spread(study, profile, j));
    let points =
        study.profiles.iter().filter_map(|profile| Some((profile, spreads(profile).position(|sd| sd == 0.0)?)));
    let widest = |j: usize| study.profiles.iter().map(|profile| spread(study, profile, j)).fold(0.0, f64::max);
    points.filter(|_| study.settings.preset.is_none() && !is_cut(study)).find_map(|(profile, still)| {
        let reach: Vec<_> = (0..tracers).map(|j| (profile.data.moments(j, tracers).0, widest(j))).collect();
        let is_near = |&row: &usize| {
            let shifts = &study.discrimination[study.discrimination_level(row)].mean[profile.source * tracers..];
            let mut offsets = study.mixture(row).iter().zip(shifts).zip(&reach);
            offsets.all(|((value, shift), (mean, sd))| value.is_nan() || (value - shift - mean).abs() <= *sd)
        };
        let near = (0..study.mixtures.len()).filter(is_near).count();
        let enough = if study.settings.formula.is_some() { 1 } else { study.mixtures.len().div_ceil(2) };
        (near >= enough).then_some(still)
    })
}

pub(super) fn check(model: &Model) -> Result<()> {
    let mut problems: Vec<Problem> = (0..model.tracers()).filter_map(|j| without_variance(model, j)).collect();
    problems.extend(copied_tracers(model).or_else(|| dependent_tracers(model)));
    if problems.is_empty() { Ok(()) } else { Err(Error::Input(problems)) }
}

/// A tracer whose variance in the mixtures is zero, or can shrink to zero without limit.
fn without_variance(model: &Model, j: usize) -> Option<Problem> {
    let study = &model.study;
    if study.is_measured(j) {
        return None;
    }
    let still = is_still(study, j);
    let (absent, can_vanish) = match &model.noise {
        Noise::Known(sd) => (still && sd[j] == 0.0, false),
        Noise::Multiplicative(PositivePrior::Uniform(_)) => (still, true),
        // The prior keeps ξ above zero, but each further copy divides it by three.
        Noise::Multiplicative(_) => (still, study.mixtures.len() >= MANY_COPIES),
        Noise::Additive(priors) => (false, still && !matches!(priors[j], PositivePrior::Gamma { .. })),
        Noise::Moderated { .. } => (false, still),
        Noise::Residual => (false, true),
        Noise::InverseWishart { .. } => (false, false),
    };
    let place = format!("tracer `{}`", study.tracers[j]);
    if absent {
        let found = "the sources have no spread in it, and this error structure adds none";
        return Some(Problem::new(
            place,
            found,
            "Give the sources SDs, give `residual_sd`, or set `error = \"additive\"`.",
        ));
    }
    (can_vanish && is_repeated(model, j)).then(|| {
        let found = "the mixtures of each group have the same value, and nothing else supplies its variance";
        Problem::new(place, found, "Give `residual_sd`, such as the analytical precision, or leave the tracer out.")
    })
}

/// Whether all mixtures have one value of tracer `j`, or are mostly replicates that each agree exactly.
fn is_repeated(model: &Model, j: usize) -> bool {
    let (all, cells) = (mixtures_pool(&model.study, j), &model.cells);
    let (mut df, mut squares) = (0.0, 0.0);
    for statistic in cells.statistics.iter().skip(j).step_by(model.tracers()) {
        (df, squares) = (df + statistic.df, squares + statistic.squares);
    }
    for sample in &cells.samples {
        if let Some(row) = sample.observed.iter().position(|&other| other == j) {
            (df, squares) = (df + sample.rows - 1.0, squares + sample.root().row(row).norm_squared());
        }
    }
    (all.count > 1.0 && all.squares == 0.0) || (df >= cells.cells.len() as f64 && squares == 0.0)
}

/// Two tracers that are perfectly correlated in every raw source that can show it.
fn copied_tracers(model: &Model) -> Option<Problem> {
    let tracers = &model.study.tracers;
    let blocks = || model.sources.iter().filter_map(|source| source.raw.as_ref());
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

/// Samples that lie exactly in a plane although there are enough of them to fill the space, as
/// percentages that add to 100 do. The correlation prior outweighs only a few such rows.
fn dependent_tracers(model: &Model) -> Option<Problem> {
    let flat = |samples: &[Sample]| {
        let [sample] = samples else { return false };
        let root = sample.root();
        let varying = root.row_iter().filter(|row| row.norm() > 0.0).count();
        root.ncols() < varying && sample.rows - 1.0 - root.ncols() as f64 >= 2.0 * model.options.correlation_shape
    };
    let raw = model.sources.iter().position(|source| source.raw.as_ref().is_some_and(|block| flat(&block.samples)));
    let place = match raw {
        Some(profile) => format!("source `{}`", model.study.sources[model.study.profiles[profile].source]),
        None if model.noise == Noise::Residual && model.study.mixtures.sds.is_none() && flat(&model.cells.samples) => {
            "mixtures".into()
        }
        None => return None,
    };
    Some(Problem::new(
        place,
        "one tracer follows exactly from the others, as when percentages add to 100",
        "Leave one of those tracers out with the `tracers` setting.",
    ))
}

//! Whether the model describes the mixtures.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::misfit::{self, covered, excess_spread, unexplained_limit};
use super::surprise::Surprise;
use crate::base::vector::mean;
use crate::error::Result;
use crate::fit::{Fit, Watcher};
use crate::posterior::{Estimate, FitGroup, Interval, Thinned, grouped, in_study_order, map_all};
use crate::table::{Answer, Format, Note, NoteKind, Table};

/// The options of [`diagnose`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DiagnoseOptions {
    /// The probability that each predictive interval holds.
    pub interval: f64,
}

impl Default for DiagnoseOptions {
    fn default() -> Self {
        Self { interval: Interval::USUAL.0 }
    }
}

/// The draws with which each mixture is checked: fewer when there are many.
pub(crate) fn check_draws(fit: &Fit) -> usize {
    (2_000_000 / (fit.study.mixtures.len() + 20 * fit.parts.len())).clamp(200, 1000)
}

/// Posterior predictive checks.
///
/// - `tracers`: `tracer`, `mixtures`, `coverage_50`, `coverage_95`, `bias` (the mean of observed less
///   predicted), `rmse` and `variance_explained`.
/// - `mixtures`: `group` (the level of `by`), `row` (in the user's table), `probability` (of a mixture at
///   least as far from its prediction), `worst_tracer` and `unexplained`.
/// - `predictions` has a row for each measured value: `row`, `tracer`, `observed`, the predictive `mean`,
///   `sd` and quantiles, and `percentile`, the predictive probability of a smaller value.
pub fn diagnose(fit: &Fit, options: &DiagnoseOptions, watcher: Watcher<'_>) -> Result<Answer> {
    let interval = Interval::new(options.interval)?;
    let parts = map_all(&fit.parts, |part| {
        let thinned = Thinned::new(part, check_draws(fit));
        thinned.map(&thinned.rows(), watcher, |predictive, rows| {
            let estimates: Arc<[Estimate]> =
                predictive.marginals().iter().map(|marginal| marginal.estimate(interval)).collect();
            let surprises = Surprise::of_rows(&part.model.study, predictive, rows);
            surprises.into_iter().map(|surprise| (surprise, estimates.clone())).collect()
        })
    });
    let (surprises, estimates): (Vec<_>, Vec<_>) =
        in_study_order(fit, parts.into_iter().collect::<Result<_>>()?).into_iter().unzip();
    let mut notes = misfit::misfit_warnings(fit, &surprises);
    notes.extend(excess_spread(fit));
    if notes.is_empty() {
        let text = "The model explains every mixture, and its predictive intervals hold as many as they should.";
        notes.push(Note::new(NoteKind::Finding, "fits_well", text));
    }
    if fit.parts.len() == 1 && fit.parts[0].model.cells.cells.len() == 1 {
        let text = "All mixtures have one prediction, so none of the variance between them is explained.";
        notes.push(Note::new(NoteKind::Understood, "one_prediction", text));
    }
    let tables = vec![
        tracers(fit, &surprises, &estimates),
        mixtures(fit, &surprises),
        predictions(fit, &surprises, &estimates, interval),
    ];
    Ok(Answer { tables, notes })
}

fn tracers(fit: &Fit, surprises: &[Surprise], estimates: &[Arc<[Estimate]>]) -> Table {
    let tracers = || 0..fit.study.tracers.len();
    let coverage = |j: usize, probability: f64| {
        let (inside, all) = covered(surprises, j, probability);
        inside as f64 / all as f64
    };
    let errors = |j: usize| {
        let pairs = estimates.iter().enumerate().map(|(row, estimates)| (fit.study.mixture(row)[j], estimates[j].mean));
        let (observed, errors): (Vec<f64>, Vec<f64>) =
            pairs.filter(|(value, _)| !value.is_nan()).map(|(value, predicted)| (value, value - predicted)).unzip();
        let variance = |values: &[f64], centre: f64| {
            values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / values.len() as f64
        };
        let (bias, total) = (mean(&errors), variance(&observed, mean(&observed)));
        let explained = if total > 0.0 { (1.0 - variance(&errors, 0.0) / total).max(0.0) } else { f64::NAN };
        (bias, variance(&errors, 0.0).sqrt(), explained)
    };
    let errors: Vec<(f64, f64, f64)> = tracers().map(errors).collect();
    Table::new("tracers")
        .with_text("tracer", &fit.study.tracers)
        .formatted(Format::Tracer)
        .with_integers("mixtures", tracers().map(|j| covered(surprises, j, 1.0).1))
        .with_numbers("coverage_50", tracers().map(|j| coverage(j, 0.5)))
        .with_numbers("coverage_95", tracers().map(|j| coverage(j, 0.95)))
        .with_numbers("bias", errors.iter().map(|errors| errors.0))
        .with_numbers("rmse", errors.iter().map(|errors| errors.1))
        .formatted(Format::Spread)
        .with_numbers("variance_explained", errors.iter().map(|errors| errors.2))
}

fn mixtures(fit: &Fit, surprises: &[Surprise]) -> Table {
    let study = &fit.study;
    let by = study.covariate_of(&study.settings.by);
    let worst = |surprise: &Surprise| {
        let gaps = surprise.percentiles.iter().map(|percentile| (percentile - 0.5).abs()).zip(&study.tracers);
        gaps.filter(|(gap, _)| !gap.is_nan()).max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, name)| name)
    };
    grouped(
        "mixtures",
        (0..surprises.len())
            .map(|row| FitGroup { part: &fit.parts[by.map_or(0, |by| by.codes[row] as usize)], index: 0 }),
    )
    .with_integers("row", study.mixtures.rows.iter().map(|&row| row as usize))
    .with_numbers("probability", surprises.iter().map(|row| row.probability))
    .with_text("worst_tracer", surprises.iter().map(worst))
    .with_flags("unexplained", surprises.iter().map(|row| row.probability < unexplained_limit(fit)))
}

fn predictions(fit: &Fit, surprises: &[Surprise], estimates: &[Arc<[Estimate]>], interval: Interval) -> Table {
    let study = &fit.study;
    let cells = (0..surprises.len()).flat_map(|row| (0..study.tracers.len()).map(move |j| (row, j)));
    let cells: Vec<(usize, usize)> = cells.filter(|&(row, j)| !study.mixture(row)[j].is_nan()).collect();
    let table = Table::new("predictions")
        .with_integers("row", cells.iter().map(|&(row, _)| study.mixtures.rows[row] as usize))
        .with_text("tracer", cells.iter().map(|&(_, j)| &study.tracers[j]))
        .formatted(Format::Tracer)
        .with_numbers("observed", cells.iter().map(|&(row, j)| study.mixture(row)[j]));
    (interval.columns(table, cells.iter().map(|&(row, j)| estimates[row][j])))
        .with_numbers("percentile", cells.iter().map(|&(row, j)| surprises[row].percentiles[j]))
}

//! The signs that a model does not describe its mixtures, in sentences.

use super::conflict::prior_conflict;
use super::lack_of_fit::lack_of_fit;
use super::strain::{strained_discrimination, strained_sources};
use super::surprise::Surprise;
use crate::base::text::{count, percent, rough};
use crate::diagnostics::{binomial_tail, chi_squared_tail};
use crate::error::list;
use crate::fit::{Fit, Part};
use crate::model::noise;
use crate::posterior::{FitGroup, map_all};
use crate::settings::ErrorStructure;
use crate::table::{Note, NoteKind};

/// The chance, for a study that the model describes, that each warning here is allowed to fire.
pub(super) const FALSE_ALARMS: f64 = 0.01;

/// Spread is in excess when ξ is almost surely above this: twice the SD that the sources predict.
const EXCESS_XI: f64 = 4.0;

/// Whether a normal score is beyond what chance gives in so many tests.
pub(super) fn is_beyond_chance(score: f64, tests: usize) -> bool {
    score.abs() > 2.0 && chi_squared_tail(score * score, 1.0) < FALSE_ALARMS / tests as f64
}

/// Such as " in `Lake=Erie`" for a level of `by`; otherwise nothing.
pub(super) fn in_level(part: &Part) -> String {
    part.level().map_or(String::new(), |_| format!(" in `{}`", FitGroup { part, index: 0 }.label()))
}

/// Every warning that the model does not describe its mixtures. A prior that conflicts with the data would also
/// set off the rest, which would then blame the wrong thing. `surprises` follow the study's rows.
pub(crate) fn misfit_warnings(fit: &Fit, surprises: &[Surprise]) -> Vec<Note> {
    if let Some(conflict) = prior_conflict(fit) {
        return vec![conflict];
    }
    let all = [
        lack_of_fit(fit),
        strained_sources(fit),
        strained_discrimination(fit),
        unexplained(fit, surprises),
        poor_coverage(fit, surprises),
    ];
    all.into_iter().flatten().collect()
}

/// The probability below which a mixture of this fit is unexplained.
pub(crate) fn unexplained_limit(fit: &Fit) -> f64 {
    FALSE_ALARMS / fit.study.mixtures.len() as f64
}

/// How many values of tracer `j` lie within their central interval of this probability, and how many there are.
pub(super) fn covered(surprises: &[Surprise], j: usize, probability: f64) -> (usize, usize) {
    let distances = || surprises.iter().map(|row| (row.percentiles[j] - 0.5).abs()).filter(|gap| !gap.is_nan());
    (distances().filter(|&gap| gap <= probability / 2.0).count(), distances().count())
}

/// Names the mixtures that the model cannot explain.
fn unexplained(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
    let rows: Vec<usize> =
        (0..surprises.len()).filter(|&row| surprises[row].probability < unexplained_limit(fit)).collect();
    if rows.is_empty() {
        return None;
    }
    let text = format!(
        "The model cannot explain {}, in {}. Look for a typing error, a missing source or a group that the formula \
         lacks; `diagnose` shows which tracer is off.",
        count(rows.len(), "mixture"),
        fit.study.mixtures.rows_named(rows),
    );
    Some(Note::new(NoteKind::Warning, "unexplained_mixtures", text))
}

/// Names the tracers whose 95% predictive intervals hold too few mixtures.
fn poor_coverage(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
    let tracers = &fit.study.tracers;
    let poor = |(j, name): (usize, &String)| {
        let (inside, all) = covered(surprises, j, 0.95);
        let fraction = inside as f64 / all as f64;
        (fraction < 0.9 && binomial_tail(all - inside, all, 0.05) < FALSE_ALARMS / tracers.len() as f64)
            .then(|| format!("{} of the mixtures in `{name}`", percent(fraction)))
    };
    let poor: Vec<String> = tracers.iter().enumerate().filter_map(poor).collect();
    let text = format!(
        "The 95% predictive intervals hold only {}, so the shares' intervals cannot be trusted. Check the \
         discrimination and the list of sources, and let the model estimate its error.",
        poor[..poor.len().min(4)].join(" and "),
    );
    (!poor.is_empty()).then(|| Note::new(NoteKind::Warning, "poor_coverage", text))
}

/// By tracer, the draws of the mixtures' variance over what the sources predict; none if that is not estimated.
fn variance_ratios(part: &Part) -> Vec<Vec<f64>> {
    let model = &part.model;
    let predicted =
        (model.noise.error == ErrorStructure::Moderated).then(|| noise::predicted_covariance(model).diagonal());
    let ratios = |tracer: usize| match predicted
        .as_ref()
        .map(|variances| variances[tracer] * model.scale.sd[tracer].powi(2))
    {
        Some(0.0) => Vec::new(),
        Some(variance) => part.draws_of(noise::RESIDUAL_SD.at([tracer])).iter().map(|sd| sd * sd / variance).collect(),
        None => part.draws_of(noise::XI.at([tracer])),
    };
    (0..model.tracers()).map(ratios).collect()
}

/// Names the tracers in which the mixtures vary far more than their sources can make them.
pub(crate) fn excess_spread(fit: &Fit) -> Option<Note> {
    let (mut names, mut largest) = (Vec::new(), 0.0_f64);
    let level = FALSE_ALARMS / fit.parts.len() as f64;
    let sure_factor = |xi: &Vec<f64>| {
        let is_sure = (xi.iter().filter(|&&xi| xi < EXCESS_XI).count() as f64) < level * xi.len() as f64;
        is_sure.then(|| xi.iter().map(|xi| xi.sqrt()).sum::<f64>() / xi.len() as f64)
    };
    let factors = map_all(&fit.parts, |part| Vec::from_iter(variance_ratios(part).iter().map(sure_factor)));
    for (tracer, name) in fit.study.tracers.iter().enumerate() {
        if let Some(factor) = factors.iter().filter_map(|factors| factors[tracer]).reduce(f64::max) {
            names.push(name);
            largest = largest.max(factor);
        }
    }
    let text = format!(
        "In {} the mixtures scatter up to {} times as widely as one diet of these sources would. Their diets may \
         differ in a way that the formula lacks, or a source or the discrimination may be wrong.",
        list(&names),
        rough(largest),
    );
    (!names.is_empty()).then(|| Note::new(NoteKind::Finding, "excess_spread", text))
}

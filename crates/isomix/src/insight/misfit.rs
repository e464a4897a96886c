//! The signs that a model does not describe its mixtures, in sentences.

use super::surprise::Surprise;
use super::verdicts::{percent, rough};
use crate::diagnostics::binomial_tail;
use crate::error::list;
use crate::fit::Fit;
use crate::input::{count, rows_named};
use crate::model::Parameter;
use crate::table::{Note, NoteKind};

/// The chance, for a study that the model describes, that each warning here is allowed to fire.
const FALSE_ALARMS: f64 = 0.01;

/// Spread is in excess when ξ is almost surely above this: twice the SD that the sources predict.
const EXCESS_XI: f64 = 4.0;

/// The probability below which a mixture of this fit is unexplained.
pub(super) fn unexplained_limit(fit: &Fit) -> f64 {
    FALSE_ALARMS / fit.study.mixtures.len() as f64
}

/// How many values of tracer `j` lie within their central interval of this probability, and how many there are.
pub(super) fn covered(surprises: &[Surprise], j: usize, probability: f64) -> (usize, usize) {
    let distances = || surprises.iter().map(|row| (row.percentiles[j] - 0.5).abs()).filter(|gap| !gap.is_nan());
    (distances().filter(|&gap| gap <= probability / 2.0).count(), distances().count())
}

/// Names the mixtures that the model cannot explain. `surprises` follow the study's rows.
pub(super) fn unexplained(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
    let rows = fit.study.mixtures.rows.iter().zip(surprises);
    let rows: Vec<u32> =
        rows.filter(|(_, row)| row.probability < unexplained_limit(fit)).map(|(&row, _)| row).collect();
    if rows.is_empty() {
        return None;
    }
    let text = format!(
        "The model cannot explain {} ({}). Look for a typing error, a missing source or a group that the formula \
         lacks; `diagnose` shows which tracer is off.",
        count(rows.len(), "mixture"),
        rows_named(&rows),
    );
    Some(Note::new(NoteKind::Warning, "unexplained_mixtures", text))
}

/// Names the tracers whose 95% predictive intervals hold too few mixtures.
pub(super) fn poor_coverage(fit: &Fit, surprises: &[Surprise]) -> Option<Note> {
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

/// Names the tracers in which the mixtures vary far more than their sources can make them.
pub(super) fn excess_spread(fit: &Fit) -> Option<Note> {
    let (mut names, mut largest) = (Vec::new(), 0.0_f64);
    for (tracer, name) in fit.study.tracers.iter().enumerate() {
        let all = fit.parts.iter().map(|part| part.draws_of(Parameter::Xi { tracer }));
        let doubt = FALSE_ALARMS / fit.parts.len() as f64;
        let sure = |xi: &&[f64]| (xi.iter().filter(|&&xi| xi < EXCESS_XI).count() as f64) < doubt * xi.len() as f64;
        let factor = |xi: &[f64]| xi.iter().map(|xi| xi.sqrt()).sum::<f64>() / xi.len() as f64;
        if let Some(factor) = all.filter(sure).map(factor).reduce(f64::max) {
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

//! The warnings that the mixtures strain against a source or the discrimination.

use super::misfit::{in_level, is_beyond_chance};
use crate::base::sorting::SortShort;
use crate::base::vector::mean;
use crate::fit::{Fit, Part};
use crate::model::Parameter;
use crate::posterior::fitted_means;
use crate::table::{Note, NoteKind};

/// The draws of each chain that are looked at, of parameters that were integrated out while sampling.
const DRAWS: usize = 16;

/// How many strains a warning names.
const MOST_NAMED: usize = 3;

/// The clauses of the strongest strains, with a `joint` between them.
fn strongest(mut found: Vec<(f64, String)>, joint: &str) -> Option<String> {
    found.sort_short_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let named: Vec<String> = found.into_iter().take(MOST_NAMED).map(|(_, clause)| clause).collect();
    (!named.is_empty()).then(|| named.join(joint))
}

fn direction(strain: f64) -> &'static str {
    if strain > 0.0 { "higher" } else { "lower" }
}

/// Names the sources that the mixtures pull away from their samples.
pub(super) fn strained_sources(fit: &Fit) -> Option<Note> {
    let tests = fit.parts.len() * fit.study.tracers.len();
    let of_part = |part: &Part| {
        let strained = fitted_means(part, DRAWS).into_iter().filter(|fitted| is_beyond_chance(fitted.strain, tests));
        let describe = |profile: usize, tracer: usize, strain: f64| {
            let (model, study) = (&part.model, &part.model.study);
            let level = model.profile_level(profile).map_or_else(|| in_level(part), |level| format!(" in `{level}`"));
            let source = &study.sources[study.profiles[profile].source];
            (strain, format!("`{source}`{level} were {} in `{}`", direction(strain), study.tracers[tracer]))
        };
        strained.map(|fitted| describe(fitted.profile, fitted.tracer, fitted.strain)).collect::<Vec<_>>()
    };
    let outcome = match fit.parts[0].model.sources.is_cut {
        true => "The fit keeps each source where its samples put it",
        false => "The fit has moved it, so the shares rest on a source that was not measured",
    };
    let text = format!(
        "The mixtures strain against a source: they would fit better if {}, by more than its samples allow. {outcome}; \
         see the table `sources`. Look for a missing or mismeasured source, a wrong discrimination, or a formula that does not fit.",
        strongest(fit.parts.iter().flat_map(of_part).collect(), ", or ")?
    );
    Some(Note::new(NoteKind::Warning, "strained_source", text))
}

/// Names the tracers whose discrimination the mixtures pull by more than its SD allows.
pub(super) fn strained_discrimination(fit: &Fit) -> Option<Note> {
    let tests = fit.parts.len() * fit.parts[0].model.discrimination.errors.len();
    let of_part = |part: &Part| {
        let (study, errors, pulls) = (&part.model.study, &part.model.discrimination.errors, part.pull_scores());
        let describe = |(&parameter, draws): (&Parameter, Vec<f64>)| {
            let [level, tracer, _] = parameter.index;
            let z = pulls.get(&parameter).map_or_else(|| mean(&draws), |&score| score);
            let by = study.covariate_of(&study.settings.discrimination_by);
            let level = by.map_or_else(|| in_level(part), |by| format!(" in `{}`", by.levels[level]));
            is_beyond_chance(z, tests).then(|| (z, format!("{} for `{}`{level}", direction(z), study.tracers[tracer])))
        };
        errors.iter().zip(part.columns(errors, DRAWS)).filter_map(describe).collect::<Vec<_>>()
    };
    let text = format!(
        "The mixtures strain against the discrimination: they would fit better if it were {}, by more than its SD \
         allows. `discrimination_shift` in the table `parameters` shows what the fit assumed. Check the factors and \
         `trophic_steps`, and look for a missing source.",
        strongest(fit.parts.iter().flat_map(of_part).collect(), " and ")?
    );
    Some(Note::new(NoteKind::Warning, "strained_discrimination", text))
}

//! How the study was understood, in words.

use indexmap::IndexMap;

use crate::base::text::count;
use crate::error::list;
use crate::model::Model;
use crate::settings::DiscriminationError;
use crate::spec::Tool;
use crate::study::{ProfileData, Study};
use crate::table::{Note, NoteKind};

/// Where the levels of `by` differ, this many versions of a note are shown.
const MOST_VERSIONS: usize = 3;

/// What was read and what is assumed, given the study and the model of each of its levels of `by`.
pub fn understood_notes(study: &Study, models: &[&Model]) -> Vec<Note> {
    let mut notes = vec![understood("mixtures", mixtures(study))];
    notes.extend(models.first().map(|model| understood("sources", sources(study, model))));
    notes.extend(absent(study));
    let is_told = |note: &Note| study.notes.iter().any(|other| other.code == note.code);
    notes.extend(models.first().map(|model| discrimination(study, model)).filter(|note| !is_told(note)));
    notes.extend(study.notes.iter().cloned());
    notes.extend(models.first().and_then(|model| model.spec.tool).map(|tool| preset(tool, study)));
    notes.extend(across_levels(models));
    notes
}

fn understood(code: &str, text: String) -> Note {
    Note::new(NoteKind::Understood, code, text)
}

/// The notes of every model, each once. Those that hold for only some levels of `by` name them.
fn across_levels(models: &[&Model]) -> Vec<Note> {
    let mut by_code = IndexMap::<String, IndexMap<String, (NoteKind, Vec<&str>)>>::new();
    for model in models {
        let level = model.study.covariate_of(&model.study.settings.by).map_or("", |by| by.levels[0].as_str());
        for note in model.notes().into_iter().chain(model.design.notes()) {
            by_code.entry(note.code).or_default().entry(note.text).or_insert((note.kind, Vec::new())).1.push(level);
        }
    }
    let mut notes = Vec::new();
    for (code, versions) in by_code {
        let mut shown = 0;
        for (index, (text, (kind, levels))) in versions.iter().enumerate() {
            if levels.len() == models.len() {
                notes.push(Note::new(*kind, &code, text));
            } else if shown < MOST_VERSIONS {
                shown += 1;
                let hidden = versions.len() - index - 1;
                let rest = if shown == MOST_VERSIONS && hidden > 0 { " Other levels have their own." } else { "" };
                notes.push(Note::new(*kind, &code, format!("For {}: {text}{rest}", list(levels))));
            }
        }
    }
    notes
}

fn mixtures(study: &Study) -> String {
    let mixtures = &study.mixtures;
    let form = match (&mixtures.counts, &mixtures.sds) {
        (Some(_), _) => format!(", summarised in {},", count(mixtures.len(), "row")),
        (None, Some(_)) => ", each with its measurement error,".into(),
        (None, None) => String::new(),
    };
    let (total, tracers) = (count(mixtures.total() as usize, "mixture"), count(study.tracers.len(), "tracer"));
    let by = study.covariate_of(&study.settings.by);
    let by = by.map(|by| format!(" {}, one for each {}.", count(by.levels.len(), "independent fit"), by.name));
    format!("{total}{form} with {tracers}: {}.{}", study.tracers.join(", "), by.unwrap_or_default())
}

fn sources(study: &Study, model: &Model) -> String {
    let their = if study.sources.len() == 1 { "its" } else { "their" };
    let kind = match study.profiles.first().map(|profile| &profile.data) {
        Some(ProfileData::Raw(_) | ProfileData::Weighted { .. }) if model.spec.known_sources => {
            "from samples whose means and SDs are taken as known".into()
        }
        Some(ProfileData::Raw(_) | ProfileData::Weighted { .. }) if model.sources.is_cut => {
            format!("estimated from {their} own samples alone")
        }
        Some(ProfileData::Summary { .. }) if model.sources.is_cut => {
            format!("estimated from {their} own means, SDs and sample sizes alone")
        }
        Some(ProfileData::Raw(_) | ProfileData::Weighted { .. }) => format!("estimated from {their} samples"),
        Some(ProfileData::Summary { n: Some(_), .. }) if !model.spec.known_sources => {
            format!("estimated from {their} means, SDs and sample sizes")
        }
        _ => "with means and SDs taken as known".into(),
    };
    let by = study.covariate_of(&study.settings.sources_by).map(|by| format!(", for each {}", by.name));
    let weighted = study.source_levels.iter().any(|level| level.concentration.is_some());
    let concentration =
        if weighted && study.sources.len() > 1 { " Their concentrations weight the mixing." } else { "" };
    let (sources, names) = (count(study.sources.len(), "source"), study.sources.join(", "));
    format!("{sources} ({names}), {kind}{}.{concentration}", by.unwrap_or_default())
}

fn absent(study: &Study) -> Option<Note> {
    let by = study.covariate_of(&study.settings.sources_by)?;
    let describe = |(source, levels): (String, Vec<String>)| format!("{source} where {} is {}", by.name, list(&levels));
    let absences: Vec<String> = study.absences().into_iter().map(describe).collect();
    let text = format!("Absent, with a share of exactly zero: {}.", absences.join("; "));
    (!absences.is_empty()).then(|| understood("absent", text))
}

fn discrimination(study: &Study, model: &Model) -> Note {
    if !study.has_discrimination() {
        return understood("no_discrimination", "No discrimination was applied.".into());
    }
    let by = study.covariate_of(&study.settings.discrimination_by).map(|by| format!(" for each {}", by.name));
    let steps = study.settings.over_steps();
    let error = match model.spec.discrimination_error {
        _ if !study.has_discrimination_sd() => "and is taken as exact",
        DiscriminationError::Shared => "with an error that the mixtures share",
        DiscriminationError::Independent => "with an independent error for each mixture",
    };
    let text = format!("Discrimination is added to the sources{}{}, {error}.", by.unwrap_or_default(), steps);
    understood("discrimination", text)
}

fn preset(tool: Tool, study: &Study) -> Note {
    let text = match &tool.departures(&study.settings)[..] {
        [] => format!("The model and priors are those of {}.", tool.name),
        departures => format!("The model starts from {}'s, and departs from it in {}.", tool.name, list(departures)),
    };
    understood("preset", text)
}

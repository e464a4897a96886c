//! How far the shares move when an assumption changes.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::extents::{self, Estimates, ExtentMove};
use super::variants::{ASSUMPTIONS, KINDS, Variant, variants};
use crate::diagnostics::Summary;
use crate::error::{Error, Result, list};
use crate::fit::{Fit, Watcher};
use crate::mixing_space;
use crate::posterior::{FitGroup, group_table, kinds_note, reported};
use crate::refits::run_all;
use crate::study::Study;
use crate::table::{Answer, Note, NoteKind, Table};

/// A move is a reason for doubt when it is above this, and above the share's posterior SD.
const NOTABLE_SHIFT: f64 = 0.05;

/// The options of [`sensitivity`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SensitivityOptions {
    /// What to change: any of `discrimination`, `epsilon`, `prior`, `tracer` and `source`. The default is all.
    pub vary: Vec<String>,
    /// How far to move each tracer's discrimination up and down, in its unit. The default is its SD.
    pub shift: IndexMap<String, f64>,
    /// The Dirichlet weights of one more prior to try.
    pub other_prior: IndexMap<String, f64>,
}

impl SensitivityOptions {
    pub(super) fn varies(&self, kind: &str) -> bool {
        self.vary.is_empty() || self.vary.iter().any(|wanted| wanted == kind)
    }
}

/// One share of the user's fit, before and after a change.
#[derive(Debug, Clone, Copy)]
struct Move<'a> {
    group: FitGroup<'a>,
    source: usize,
    before: Summary,
    after: Summary,
}

/// The fit of one changed study.
#[derive(Debug)]
struct Refit<'a> {
    kind: &'static str,
    name: String,
    moves: Vec<Move<'a>>,
    extents: Vec<ExtentMove<'a>>,
    converged: bool,
    outside: bool,
}

/// Fits the study again under each change, one at a time.
///
/// - `sensitivity` has a row for each change, group and source: `group`, `kind`, `change`, `source`, the fit's own
///   `baseline` and `baseline_sd`, the changed `mean`, `sd`, `q2.5` and `q97.5`, their difference `shift`, its
///   `mcse_shift`, and `shift_sds`, the shift in baseline SDs. A source that is left out has no row.
/// - `changes` has each change's largest move: `group`, `kind`, `change`, `source`, `shift`, `shift_sds`,
///   `converged`, and `outside`, whether the mixtures then lie outside what the sources can make.
/// - `extent`, where one is estimated, is like `sensitivity`, with `parameter` in place of `source`.
pub fn sensitivity(fit: &Fit, options: &SensitivityOptions, watcher: Watcher<'_>) -> Result<Answer> {
    let (variants, own_extents) = (variants(&fit.study, options)?, extents::estimates(fit));
    let attempt = |index: usize, watcher: Watcher<'_>| match refit(fit, &own_extents, &variants[index], watcher) {
        Err(Error::Input(problems)) => {
            let (name, problem) = (variants[index].name(&fit.study), &problems[0]);
            let place = if problem.place.is_empty() { String::new() } else { format!(" ({})", problem.place) };
            let text = format!("Could not fit `{name}`{place}: {}.", problem.found);
            Ok(Err(Note::new(NoteKind::Understood, "change_skipped", text)))
        }
        other => other.map(Ok),
    };
    let (mut refits, mut notes) = (Vec::new(), Vec::new());
    for result in run_all(variants.len(), "refitting", watcher, attempt)? {
        match result {
            Ok(refit) => refits.push(refit),
            Err(note) => notes.push(note),
        }
    }
    if options.varies(KINDS[0]) && !variants.iter().any(|variant| variant.kind() == KINDS[0]) {
        let text = "The discrimination has no SD to be moved by. Give `shift` for each tracer to test it.";
        notes.push(Note::new(NoteKind::Understood, "no_discrimination_sd", text));
    }
    let has_shares = fit.study.sources.len() > 1;
    if has_shares && options.varies(KINDS[1]) && !variants.iter().any(|variant| variant.kind() == KINDS[1]) {
        notes.push(Note::new(NoteKind::Understood, "change_skipped", "This preset's prior has no weights to change."));
    }
    notes.extend(KINDS.iter().filter(|_| has_shares).filter_map(|kind| finding(&fit.study, kind, &refits)));
    let of_extent = refits.iter().flat_map(|refit| refit.extents.iter().map(|one| (refit.kind, &*refit.name, one)));
    let of_extent: Vec<extents::Row> = of_extent.collect();
    notes.extend(extents::finding(fit, of_extent.iter().copied().filter(|row| ASSUMPTIONS.contains(&row.0))));
    notes.extend(
        [needed_sources(&fit.study, &refits), unconverged(&refits), kinds_note(&reported(fit))].into_iter().flatten(),
    );
    let tables = [moves_table(&fit.study, &refits), changes_table(&fit.study, &refits)];
    Ok(Answer { tables: tables.into_iter().chain(extents::table(fit, &of_extent)).collect(), notes })
}

fn refit<'a>(fit: &'a Fit, own_extents: &Estimates<'a>, variant: &Variant, watcher: Watcher<'_>) -> Result<Refit<'a>> {
    let mut study = variant.apply(&fit.study);
    // A change that puts the mixtures outside is reported as such.
    study.settings.fit_outside = Some(true);
    if study.source_levels.iter().any(|level| level.profiles.iter().all(Option::is_none)) {
        return Err(Error::input("", "some level would have no source", ""));
    }
    let outside = !mixing_space::warnings(&study).is_empty();
    let changed = Fit::new(study, watcher)?;
    let after: HashMap<String, FitGroup> = reported(&changed).into_iter().map(|group| (group.label(), group)).collect();
    let mut moves = Vec::new();
    for group in reported(fit) {
        let Some(other) = after.get(&group.label()) else { continue };
        for (source, name) in fit.study.sources.iter().enumerate() {
            let Some(place) = changed.study.sources.iter().position(|other| other == name) else { continue };
            let (before, after) = (group.part.summary(group.index, source), other.part.summary(other.index, place));
            moves.push(Move { group, source, before, after });
        }
    }
    Ok(Refit {
        kind: variant.kind(),
        name: variant.name(&fit.study),
        moves,
        extents: extents::moves(own_extents, &changed),
        converged: changed.converged(),
        outside,
    })
}

impl Move<'_> {
    fn shift(&self) -> f64 {
        self.after.mean - self.before.mean
    }

    fn shift_sds(&self) -> f64 {
        if self.before.sd > 0.0 { self.shift() / self.before.sd } else { f64::NAN }
    }

    fn is_notable(&self) -> bool {
        self.shift().abs() > NOTABLE_SHIFT.max(self.before.sd)
    }
}

type Row<'r, 'a> = (&'r Refit<'a>, &'r Move<'a>);

fn rows<'r, 'a>(refit: &'r Refit<'a>) -> impl Iterator<Item = Row<'r, 'a>> + Clone {
    refit.moves.iter().map(move |one| (refit, one))
}

fn largest<'r, 'a>(rows: impl Iterator<Item = Row<'r, 'a>>) -> Option<Row<'r, 'a>> {
    rows.max_by(|a, b| a.1.shift().abs().total_cmp(&b.1.shift().abs()))
}

fn table(name: &str, study: &Study, rows: &[Row]) -> Table {
    group_table(name, &rows.iter().map(|row| row.1.group).collect::<Vec<_>>())
        .with_text("kind", rows.iter().map(|row| row.0.kind))
        .with_text("change", rows.iter().map(|row| &row.0.name))
        .with_text("source", rows.iter().map(|row| &study.sources[row.1.source]))
}

fn moves_table(study: &Study, refits: &[Refit]) -> Table {
    let rows: Vec<Row> = refits.iter().flat_map(rows).collect();
    let column = |value: fn(&Move) -> f64| rows.iter().map(move |row| value(row.1));
    table("sensitivity", study, &rows)
        .with_numbers("baseline", column(|one| one.before.mean))
        .with_numbers("baseline_sd", column(|one| one.before.sd))
        .with_numbers("mean", column(|one| one.after.mean))
        .with_numbers("sd", column(|one| one.after.sd))
        .with_numbers("q2.5", column(|one| one.after.lower))
        .with_numbers("q97.5", column(|one| one.after.upper))
        .with_numbers("shift", column(|one| one.shift()))
        .with_numbers("mcse_shift", column(|one| one.before.mcse_mean.hypot(one.after.mcse_mean)))
        .with_numbers("shift_sds", column(|one| one.shift_sds()))
}

fn changes_table(study: &Study, refits: &[Refit]) -> Table {
    let rows: Vec<Row> = refits.iter().filter_map(|refit| largest(rows(refit))).collect();
    table("changes", study, &rows)
        .with_numbers("shift", rows.iter().map(|row| row.1.shift()))
        .with_numbers("shift_sds", rows.iter().map(|row| row.1.shift_sds()))
        .with_flags("converged", rows.iter().map(|row| row.0.converged))
        .with_flags("outside", rows.iter().map(|row| row.0.outside))
}

/// The largest move under one kind of change. Leaving something out is expected to move the shares, so
/// only a changed assumption can give a warning.
fn finding(study: &Study, kind: &str, refits: &[Refit]) -> Option<Note> {
    let all = refits.iter().filter(|refit| refit.kind == kind && !(refit.outside && kind == KINDS[4])).flat_map(rows);
    let notable = largest(all.clone().filter(|row| row.1.is_notable() && ASSUMPTIONS.contains(&kind)));
    let (refit, one) = notable.or_else(|| largest(all))?;
    let group = Some(one.group.label()).filter(|label| !label.is_empty()).map(|label| format!(" in `{label}`"));
    let moved = format!(
        "`{}` takes `{}`{} from {:.2} to {:.2}, which is {:.1} posterior SDs",
        refit.name,
        study.sources[one.source],
        group.unwrap_or_default(),
        one.before.mean,
        one.after.mean,
        one.shift_sds().abs().max(0.0),
    );
    let change =
        if ASSUMPTIONS.contains(&kind) { format!("changing the {kind}") } else { format!("leaving out a {kind}") };
    Some(match notable {
        Some(_) => {
            let text = format!("The result depends on the {kind}: {moved}. Report this beside the estimate.");
            Note::new(NoteKind::Warning, &format!("sensitive_to_{kind}"), text)
        }
        None => {
            Note::new(NoteKind::Finding, &format!("{kind}_effect"), format!("The largest move from {change}: {moved}."))
        }
    })
}

fn needed_sources(study: &Study, refits: &[Refit]) -> Option<Note> {
    let names: Vec<&String> =
        refits.iter().filter(|one| one.kind == KINDS[4] && one.outside).map(|one| &one.name).collect();
    let text = format!(
        "The other sources cannot make the mixtures in these refits, so their shares mean little: {}.",
        list(&names)
    );
    (!names.is_empty() && mixing_space::warnings(study).is_empty())
        .then(|| Note::new(NoteKind::Finding, "needed_sources", text))
}

fn unconverged(refits: &[Refit]) -> Option<Note> {
    let names: Vec<&String> = refits.iter().filter(|refit| !refit.converged).map(|refit| &refit.name).collect();
    let text = format!("These refits did not converge, so their shifts are rough: {}.", list(&names));
    (!names.is_empty()).then(|| Note::new(NoteKind::Warning, "refit_not_converged", text))
}

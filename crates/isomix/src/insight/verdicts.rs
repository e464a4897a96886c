//! What the data resolve, in sentences.

use indexmap::IndexMap;

use super::resolution::{Resolution, Status};
use super::{Grouping, Sum};
use crate::error::list;
use crate::table::{Note, NoteKind};

/// The diets that the sentences speak of.
pub(super) struct Verdicts<'a> {
    diets: Vec<&'a Resolution<'a>>,
    names: &'a [String],
}

/// A number with two significant digits.
pub(super) fn rough(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (1.0 - (value.abs() / 0.995).log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

/// A fraction as a whole percentage.
pub(super) fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

impl<'a> Verdicts<'a> {
    /// Where there are groups, the typical diet is passed over: it is as wide as the groups are few.
    pub fn new(resolutions: &'a [Resolution<'a>], names: &'a [String]) -> Self {
        let has_groups = |found: &Resolution<'_>| found.diet.part.model.design.groups.len() > 1;
        let judged = |found: &&Resolution<'_>| found.diet.index > 0 || !has_groups(found) || resolutions.len() == 1;
        Self { diets: resolutions.iter().filter(judged).collect(), names }
    }

    /// Says that nothing is left unresolved, when that is so.
    pub fn all_resolved(&self) -> Option<Note> {
        let text = format!(
            "Every source is resolved{}: the data narrow each share to at most a quarter of its prior SD.",
            if self.diets.len() > 1 { " in every group" } else { "" }
        );
        self.having(|found, k| is_unresolved(found.status(k)))
            .is_none()
            .then(|| Note::new(NoteKind::Finding, "all_resolved", text))
    }

    /// What is not resolved, and the sums to report instead.
    pub fn unresolved(&self) -> Option<Note> {
        let (diets, sources) = self.having(|found, k| is_unresolved(found.status(k)))?;
        if let Some(note) = self.grouping(&diets) {
            return Some(note);
        }
        let ratios = diets.iter().flat_map(|found| (0..self.names.len()).map(|k| found.sd_ratio(&[k])));
        let text = format!(
            "{} do not resolve {sources}: the posterior SD is up to {} times the prior's{}. Report intervals, not means alone. \
             `plan` shows whether more mixtures, more source samples or another tracer would help.",
            self.opening(&diets, "the data"),
            rough(ratios.fold(0.0, f64::max)),
            if diets.iter().all(|found| found.groupings.is_empty()) { ", and no sum is resolved either" } else { "" },
        );
        Some(Note::new(NoteKind::Finding, "unresolved", text))
    }

    /// The grouping that most of the unresolved diets share, when it joins sources in a fair part of them.
    fn grouping(&self, unresolved: &[&Resolution<'_>]) -> Option<Note> {
        let mut sharing: IndexMap<String, Vec<(&Resolution<'_>, &Grouping)>> = IndexMap::new();
        for &found in unresolved {
            let finest = found.groupings.iter().filter(|other| other.sums.len() == found.groupings[0].sums.len());
            finest
                .for_each(|grouping| sharing.entry(grouping.combine(self.names)).or_default().push((found, grouping)));
        }
        let (combine, shared) = sharing.iter().rev().max_by_key(|(_, shared)| shared.len())?;
        let (first, grouping) = *shared.first().filter(|_| 4 * shared.len() >= unresolved.len())?;
        let joined = || grouping.sums.iter().filter(|sum| sum.len() > 1);
        let describe = |sum: &Vec<usize>| {
            let sum = Sum::of(sum.clone(), self.names);
            let (mean, sd) = (sum.total(&first.posterior.means), first.posterior.sd(&sum.sources));
            if shared.len() == 1 { format!("{} ({mean:.2}, SD {})", sum.name, rough(sd)) } else { sum.name }
        };
        let place = match shared.len() {
            all if all == unresolved.len() => String::new(),
            1 => format!("in `{}` ", first.diet.label()),
            some => format!("in {some} of them "),
        };
        let narrower = shared.iter().map(|(_, grouping)| grouping.narrower).sum::<f64>() / shared.len() as f64;
        // The shares add to one, so a lone sum is resolved as soon as the other sources are.
        let alone: Vec<&String> =
            grouping.sums.iter().filter(|sum| sum.len() == 1).map(|sum| &self.names[sum[0]]).collect();
        let (rest, what) = match joined().count() {
            1 => (format!(" That sum is only what is left after {}, which they resolve alone.", list(&alone)), "it"),
            _ => (String::new(), "these sums"),
        };
        let text = format!(
            "{} do not resolve every source, but {place}they do resolve {}, {} times narrower than the sources apart.{rest} \
             To report {what}, use `summary` with `combine`: '{combine}'.",
            self.opening(unresolved, "the data"),
            joined().map(describe).collect::<Vec<_>>().join(" and "),
            rough(narrower),
        );
        Some(Note::new(NoteKind::Finding, "resolved_grouping", text))
    }

    /// The shares that are still the prior's.
    pub fn uninformed(&self) -> Option<Note> {
        let (diets, sources) = self.having(|found, k| found.status(k) == Status::Uninformed)?;
        let text = format!(
            "{} say almost nothing about {sources}: the posterior is close to the prior, so do not report such a mean \
             as a result.",
            self.opening(&diets, "the data")
        );
        Some(Note::new(NoteKind::Finding, "uninformed", text))
    }

    /// The share whose two modes lie farthest apart.
    pub fn two_modes(&self) -> Option<Note> {
        let (diets, _) = self.having(|found, k| found.modes[k].is_some())?;
        let all = diets[0].modes.iter().zip(self.names).filter_map(|(modes, name)| Some(((*modes)?, name)));
        let gap = |peaks: [f64; 2]| peaks[1] - peaks[0];
        let (modes, name) = all.max_by(|a, b| gap(a.0.peaks).total_cmp(&gap(b.0.peaks)))?;
        let example = if diets.len() > 1 { format!("in `{}`, ", diets[0].diet.label()) } else { String::new() };
        let text = format!(
            "{} has two modes: {example}`{name}` is near {:.2} (probability {}) or near {:.2} ({}). A mean between \
             them describes neither, so show the whole posterior.",
            self.opening(&diets, "the posterior"),
            modes.peaks[0],
            percent(modes.lower_mass),
            modes.peaks[1],
            percent(1.0 - modes.lower_mass),
        );
        Some(Note::new(NoteKind::Warning, "two_modes", text))
    }

    /// The shares that owe their precision to the variance.
    pub fn narrow_by_spread(&self) -> Option<Note> {
        let (diets, sources) = self.having(Resolution::rests_on_spreads)?;
        let widening = |found: &Resolution<'_>, k: usize| found.means_only_sd(k) / found.posterior.sd(&[k]);
        let factors = diets.iter().flat_map(|found| (0..self.names.len()).map(move |k| widening(found, k)));
        let text = format!(
            "{} of {sources} comes from the assumed spreads of the sources: the tracers' means alone leave up to {} \
             times the SD. It holds only if the sources' SDs and the error structure are right.",
            self.opening(&diets, "the precision"),
            rough(factors.fold(0.0, f64::max)),
        );
        Some(Note::new(NoteKind::Warning, "narrow_by_spread", text))
    }

    /// The diets in which `test` holds for some source, and the list of those sources.
    fn having(&self, test: impl Fn(&Resolution<'a>, usize) -> bool) -> Option<(Vec<&'a Resolution<'a>>, String)> {
        let sources = 0..self.names.len();
        let diets: Vec<_> =
            self.diets.iter().copied().filter(|found| sources.clone().any(|k| test(found, k))).collect();
        let sources = sources.filter(|&k| diets.iter().any(|found| test(found, k)));
        let names: Vec<&String> = sources.map(|k| &self.names[k]).collect();
        (!diets.is_empty()).then(|| (diets, list(&names)))
    }

    /// The start of a sentence about some of the diets, up to its subject.
    fn opening(&self, diets: &[&Resolution<'_>], subject: &str) -> String {
        match diets {
            [only] if only.diet.label().is_empty() => subject[..1].to_uppercase() + &subject[1..],
            [only] => format!("In `{}`, {subject}", only.diet.label()),
            _ if diets.len() == self.diets.len() => format!("In every group, {subject}"),
            _ => format!("In {} of {} groups, {subject}", diets.len(), self.diets.len()),
        }
    }
}

fn is_unresolved(status: Status) -> bool {
    matches!(status, Status::Informed | Status::Uninformed)
}

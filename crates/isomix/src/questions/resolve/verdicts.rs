//! What the data resolve, in sentences.

use indexmap::IndexMap;

use super::groupings::Grouping;
use super::resolution::{Resolution, Status};
use crate::base::text::{percent, rough};
use crate::error::list;
use crate::posterior::Sum;
use crate::table::{Note, NoteKind};

/// Sums are advised when they are at least this many times narrower than their sources.
const WORTH_SUMMING: f64 = 1.2;

/// The diets that the sentences speak of.
pub(crate) struct Verdicts<'a> {
    diets: Vec<&'a Resolution<'a>>,
    /// The typical diet, when it is passed over.
    typical: Option<&'a Resolution<'a>>,
    names: &'a [String],
}

impl<'a> Verdicts<'a> {
    /// Where there are groups, the typical diet is passed over: it is as wide as the groups are few.
    pub fn new(resolutions: &'a [Resolution<'a>], names: &'a [String]) -> Self {
        let is_passed_over = |found: &&Resolution<'_>| resolutions.len() > 1 && found.diet.label().is_empty();
        let diets = resolutions.iter().filter(|found| !is_passed_over(found)).collect();
        Self { diets, typical: resolutions.iter().find(is_passed_over), names }
    }

    /// Says that nothing is left unresolved, when that is so.
    pub fn all_resolved(&self) -> Option<Note> {
        let is_wider = self.typical.is_some_and(|found| (0..self.names.len()).any(|k| is_unresolved(found.status(k))));
        let text = format!(
            "Every source is resolved{}: the data narrow each share to at most a quarter of its prior SD.{}",
            self.place(&self.diets),
            if is_wider { " The typical mixture is less certain than the groups." } else { "" }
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
            "The data fail to resolve {sources}. The posterior SD is up to {} times the prior's{}. Report intervals, not means alone. \
             `plan` shows whether more mixtures, more source samples or another tracer would help.",
            rough(ratios.fold(0.0, f64::max)),
            if diets.iter().all(|found| found.groupings.is_empty()) { ", and no sum is resolved either" } else { "" },
        );
        Some(Note::new(NoteKind::Finding, "unresolved", text))
    }

    /// The grouping that most of the unresolved diets share, when it joins sources in a fair part of them.
    fn grouping(&self, unresolved: &[&Resolution<'_>]) -> Option<Note> {
        let mut sharing: IndexMap<String, Vec<(&Resolution<'_>, &Grouping)>> = IndexMap::new();
        for &found in unresolved {
            let finest = found
                .groupings
                .iter()
                .filter(|other| other.sums.len() == found.groupings[0].sums.len() && other.narrower >= WORTH_SUMMING);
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
        let factors = || shared.iter().map(|(_, grouping)| grouping.narrower);
        let [least, most] = [factors().fold(f64::INFINITY, f64::min), factors().fold(0.0, f64::max)].map(rough);
        let narrower = if least == most { least } else { format!("{least} to {most}") };
        // The shares add to one, so a lone sum is resolved as soon as the other sources are.
        let alone: Vec<&String> =
            grouping.sums.iter().filter(|sum| sum.len() == 1).map(|sum| &self.names[sum[0]]).collect();
        let (rest, what) = match joined().count() {
            1 => (format!(" That sum is only what is left after {}, which they resolve alone.", list(&alone)), "it"),
            _ => (String::new(), "these sums"),
        };
        let text = format!(
            "{} leave some sources unresolved, but {place}they do resolve {}, {narrower} times narrower than the sources apart.{rest} \
             To report {what}, use `summary` with `combine`: '{combine}'.",
            self.opening(unresolved, "the data"),
            joined().map(describe).collect::<Vec<_>>().join(" and "),
        );
        Some(Note::new(NoteKind::Finding, "resolved_grouping", text))
    }

    /// The shares that are still the prior's.
    pub fn uninformed(&self) -> Option<Note> {
        let (_, sources) = self.having(|found, k| found.status(k) == Status::Uninformed)?;
        let text = format!(
            "The data say almost nothing about {sources}. The posterior is close to the prior, so do not report such \
             a mean as a result."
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
        let resting = diets
            .iter()
            .flat_map(|found| (0..self.names.len()).filter(|&k| found.rests_on_spreads(k)).map(move |k| (found, k)));
        let factors = resting.map(|(found, k)| widening(found, k));
        let text = format!(
            "The sources' SDs, more than their means, pin down {sources}. With the means alone, the posterior SD would \
             be up to {} times as large, so trust this precision only as far as those SDs and the error structure.",
            rough(factors.fold(0.0, f64::max)),
        );
        Some(Note::new(NoteKind::Warning, "narrow_by_spread", text))
    }

    /// The diets in which `test` holds for some source, and those sources, each with the diets where it does.
    fn having(&self, test: impl Fn(&Resolution<'a>, usize) -> bool) -> Option<(Vec<&'a Resolution<'a>>, String)> {
        let those = |holds: &dyn Fn(&Resolution<'a>) -> bool| -> Vec<_> {
            self.diets.iter().copied().filter(|found| holds(found)).collect()
        };
        let mut by_place = IndexMap::<String, Vec<&String>>::new();
        for (k, name) in self.names.iter().enumerate() {
            let diets = those(&|found| test(found, k));
            if !diets.is_empty() {
                by_place.entry(self.place(&diets)).or_default().push(name);
            }
        }
        let clauses: Vec<String> = by_place.iter().map(|(place, names)| list(names) + place).collect();
        let diets = those(&|found| (0..self.names.len()).any(|k| test(found, k)));
        (!diets.is_empty()).then(|| (diets, clauses.join("; ")))
    }

    /// Where something holds, as the end of a clause.
    fn place(&self, diets: &[&Resolution<'_>]) -> String {
        match diets {
            [only] if only.diet.label().is_empty() => String::new(),
            [only] => format!(" in `{}`", only.diet.label()),
            [_, _] if self.diets.len() == 2 => " in both groups".into(),
            _ if diets.len() == self.diets.len() => format!(" in all {} groups", diets.len()),
            _ => format!(" in {} of the {} groups", diets.len(), self.diets.len()),
        }
    }

    /// The start of a sentence about some of the diets, up to its subject.
    fn opening(&self, diets: &[&Resolution<'_>], subject: &str) -> String {
        match self.place(diets).strip_prefix(" in") {
            None => subject[..1].to_uppercase() + &subject[1..],
            Some(place) => format!("In{place}, {subject}"),
        }
    }
}

fn is_unresolved(status: Status) -> bool {
    matches!(status, Status::Informed | Status::Uninformed)
}

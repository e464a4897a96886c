//! Sources that change along a column: where each row of them was sampled.

use super::Outline;
use super::mixtures::is_measured;
use super::slips::extremes;
use super::sources::{Group, Table};
use crate::base::dates::Notation;
use crate::base::limits::{MAX_LEVELS, at_most};
use crate::base::names::{ALL, fold};
use crate::base::sorting::SortShort;
use crate::base::text::count;
use crate::findings::Findings;
use crate::input::{Column, Quantity, Sheet};
use crate::settings::{Settings, SourceMeans, place};
use crate::spec::Spec;
use crate::study::{Covariate, Mixtures, Profile, SourceLevel};

/// A column with no more values than this has a period for each.
const MOST_PERIODS: usize = 6;

/// How many sources a warning describes.
const MOST_DESCRIBED: usize = 3;

/// The mixtures' `sources_along` as a few periods, if it can be used.
pub fn periods(mixtures: &Mixtures, settings: &Settings, findings: &mut Findings) -> Option<Covariate> {
    let (along, setting) = (mixtures.covariate(settings.sources_along.as_deref()?)?, place("sources_along"));
    if Spec::of(settings).source_means != SourceMeans::Cut {
        let found = "a source's curve is estimated from its own samples alone, but here the mixtures move the sources";
        findings.problem(
            &setting,
            found,
            "Set `source_means = \"cut\"`, or give each period its sources with `sources_by`.",
        );
    }
    let Some(numbers) = &along.numbers else {
        let found = format!("the mixtures' `{}` holds labels, and a curve needs numbers, dates or times", along.name);
        findings.problem(
            setting,
            found,
            "Write it as numbers or as in 2020-06-01, or name it in `sources_by` instead.",
        );
        return None;
    };
    let few = at_most(numbers.len(), MAX_LEVELS, &format!("values of `{}` among the mixtures", along.name), &setting);
    if let Err(problem) = few {
        findings.problem(problem.place, problem.found, "Round them, as to the day or the week.");
    }
    // A blank has been reported.
    let values: Vec<f64> =
        along.codes.iter().map(|&code| numbers.get(code as usize).copied()).collect::<Option<_>>()?;
    Some(match numbers.len() <= MOST_PERIODS {
        true => along.clone(),
        false => Covariate::of_ranges(&along.name, &values, along.notation),
    })
}

/// A column's dates, times or numbers, with NaN for a blank.
pub fn scale_of(column: Column, findings: &mut Findings) -> (Vec<f64>, Notation) {
    let dated = column.as_days(&column.labels(findings), findings);
    let dated = dated.and_then(|(days, notation)| Some((days.values()?, notation)));
    dated.unwrap_or_else(|| (column.numbers(Quantity::Value, findings), Notation::Number))
}

/// Where each row of the sources lies on `sources_along`. It is NaN for a blank or `all`.
pub fn positions(sheet: &Sheet, outline: &Outline, findings: &mut Findings) -> Option<Vec<f64>> {
    outline.mixtures.periods.as_ref()?;
    let along = outline.covariate(&outline.settings.sources_along)?;
    let column = findings.keep(sheet.column(&along.name, "sources_along"))?;
    let is_placed = |row: usize| !column.is_blank(row) && fold(&column.text(row)) != ALL;
    let placed = sheet.filter(is_placed);
    if placed.len() == 0 {
        findings.problem(column.place(), "no source has a value here", "Fill it in, or remove `sources_along`.");
        return None;
    }
    let (values, notation) = scale_of(column.within(&placed), findings);
    if notation != along.notation {
        let kind = |notation| match notation {
            Notation::Number => "numbers",
            Notation::Date => "dates",
            Notation::Time => "times",
        };
        let found = format!("this holds {}, and the mixtures' holds {}", kind(notation), kind(along.notation));
        findings.problem(column.place(), found, "Write it the same way in both tables.");
        return None;
    }
    let mut values = values.into_iter();
    Some((0..sheet.len()).map(|row| is_placed(row).then(|| values.next()).flatten().unwrap_or(f64::NAN)).collect())
}

impl Table<'_> {
    /// The rows of a group at each of its positions, in order. There are none for a source that does not change.
    pub fn visits(&self, group: &Group, findings: &mut Findings) -> Vec<(f64, Group)> {
        let Some((positions, name)) = self.positions.as_ref().zip(self.outline.settings.sources_along.as_ref()) else {
            return Vec::new();
        };
        let measured = group.rows.iter().copied().filter(|&row| is_measured(&self.readings, row));
        let (blank, mut rows): (Vec<usize>, Vec<usize>) = measured.partition(|&row| positions[row].is_nan());
        if !blank.is_empty() && !rows.is_empty() {
            findings.problem(
                self.named.sheet.named(name)[0].place_of(&blank),
                format!("{} has a value here in other rows, but not in this one", self.title(group)),
                "Fill it in or, for a source that does not change, leave it blank in every row.",
            );
        }
        rows.sort_short_by(|&a, &b| positions[a].total_cmp(&positions[b]));
        let visit = |rows: &[usize]| (positions[rows[0]], Group { rows: rows.to_vec(), ..*group });
        rows.chunk_by(|&a, &b| positions[a] == positions[b]).map(visit).collect()
    }
}

/// Warns of mixtures that lie farther beyond a source's samples than those lie apart.
pub fn warn_of_extrapolation(profiles: &[Profile], levels: &[SourceLevel], outline: &Outline, findings: &mut Findings) {
    let Some(along) = outline.covariate(&outline.settings.sources_along) else { return };
    let (Some(numbers), by) = (&along.numbers, outline.covariate(&outline.settings.sources_by)) else { return };
    let level_of = |row: usize| by.map_or(levels.first(), |by| levels.get(by.codes[row] as usize));
    let describe = |(index, profile): (usize, &Profile)| {
        let (first, last) = extremes(profile.visits.iter().map(|visit| visit.at));
        let gap = (last - first) / (profile.visits.len().max(2) - 1) as f64;
        let is_beyond = |&row: &usize| {
            level_of(row).is_some_and(|level| level.profiles[profile.source] == Some(index))
                && numbers.get(along.codes[row] as usize).is_some_and(|&at| at < first - gap || at > last + gap)
        };
        let beyond = (0..outline.mixtures.len()).filter(is_beyond).count();
        let [first, last] = [first, last].map(|at| along.notation.show(at));
        let sampled = if first == last { format!("only at {first}") } else { format!("from {first} to {last}") };
        let name = &outline.sources[profile.source];
        (beyond > 0).then(|| format!("{} for `{name}`, sampled {sampled}", count(beyond, "mixture")))
    };
    let changing = profiles.iter().enumerate().filter(|(_, profile)| profile.changes());
    let found: Vec<String> = changing.filter_map(describe).collect();
    if !found.is_empty() {
        let text = format!(
            "Some mixtures lie beyond the sources' samples in `{}`: {}{}. The curves are extrapolated there, with an \
             uncertainty that grows with the distance but cannot foresee a change of another kind. Leave those mixtures \
             out with `keep_mixtures` or, if a source does not change, leave its `{0}` blank.",
            along.name,
            found[..found.len().min(MOST_DESCRIBED)].join("; "),
            if found.len() > MOST_DESCRIBED { "; and others" } else { "" }
        );
        findings.warn("sources_extrapolated", text);
    }
}

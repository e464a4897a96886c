//! Which groups and shares a figure shows.

use indexmap::IndexMap;

use super::FigureOptions;
use super::figure::{Axis, Figure, Series};
use crate::base::text::thousands;
use crate::error::{Error, Result, suggest};
use crate::fit::Fit;
use crate::posterior::{Combination, FitGroup, Sum, groups, select, which_diets};
use crate::study::Study;
use crate::table::{Note, NoteKind};

/// A source, or a sum of several.
#[derive(Debug, Clone)]
pub(super) struct Share {
    /// The indices of its sources.
    pub members: Vec<usize>,
    /// Its name and look.
    pub series: Series,
}

impl Share {
    pub fn source(study: &Study, source: usize) -> Self {
        Self { members: vec![source], series: Series::source(&study.sources[source], source) }
    }

    /// Sum number `index`, named after its sources.
    pub fn sum(study: &Study, members: Vec<usize>, index: usize) -> Self {
        let names: Vec<&str> = members.iter().map(|&k| study.sources[k].as_str()).collect();
        Self { series: Series::sum(&names.join(" + "), index), members }
    }

    pub fn name(&self) -> &str {
        &self.series.name
    }

    /// Its draws, from those of every source.
    pub fn draws(&self, by_source: &[Vec<f64>]) -> Vec<f64> {
        (0..by_source[0].len())
            .map(|draw| self.members.iter().map(|&k| by_source[k][draw]).sum::<f64>().min(1.0))
            .collect()
    }

    /// Its draws in ascending order.
    pub fn sorted(&self, by_source: &[Vec<f64>]) -> Vec<f64> {
        let mut draws = self.draws(by_source);
        draws.sort_unstable_by(f64::total_cmp);
        draws
    }

    /// Whether it can vary in a group: it has some of the sources that are present, but not all.
    pub fn varies(&self, present: &[bool]) -> bool {
        let own = self.members.iter().filter(|&&k| present[k]).count();
        own > 0 && own < present.iter().filter(|&&present| present).count()
    }

    /// Its true value in a group, when that is known.
    pub fn truth(&self, group: &FitGroup<'_>) -> Option<f64> {
        group.truth().map(|truth| self.members.iter().map(|&k| truth[k]).sum())
    }

    /// Upright lines at its true value, along an axis that has a row for each group. Neighbours with the same
    /// value share a line, and groups differ only in which sources they lack.
    pub fn truth_lines(&self, groups: &[FitGroup<'_>], axis: &Axis) -> Vec<([f64; 2], [f64; 2])> {
        let truths: Vec<f64> = groups.iter().filter_map(|group| self.truth(group)).collect();
        let (mut lines, mut rows) = (Vec::new(), 0);
        for run in truths.chunk_by(|a, b| a == b) {
            let top = axis.max + Axis::row(rows);
            rows += run.len();
            lines.push((
                [run[0], if rows == truths.len() { axis.min } else { axis.max + Axis::row(rows) }],
                [run[0], top],
            ));
        }
        lines
    }
}

/// The sums of `combine` and the sources that are in none, narrowed to `sources` if any are named.
pub(super) fn shares(study: &Study, options: &FigureOptions) -> Result<Vec<Share>> {
    let mut sums = 0..;
    let share = |Sum { name, sources: members }| match members[..] {
        [source] => Share { series: Series::source(&name, source), members },
        _ => Share { series: Series::sum(&name, sums.next().unwrap_or(0)), members },
    };
    let all: Vec<Share> = Combination::parse(&options.combine, &study.sources)?.sums.into_iter().map(share).collect();
    let names: Vec<&str> = all.iter().map(Share::name).collect();
    Ok(pick("sources", "source", &options.sources, &names)?.into_iter().map(|index| all[index].clone()).collect())
}

/// The places among `names` of those that an option names, each once, or all places if it names none.
pub(super) fn pick<S: AsRef<str>>(option: &str, noun: &str, wanted: &[String], names: &[S]) -> Result<Vec<usize>> {
    if wanted.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let find = |wanted: &String| {
        let place = |is: &dyn Fn(&str) -> bool| names.iter().position(|name| is(name.as_ref()));
        let loosely = || place(&|name| name.to_lowercase() == wanted.trim().to_lowercase());
        let unknown = || {
            Error::input(format!("option `{option}`"), format!("there is no {noun} `{wanted}`"), suggest(wanted, names))
        };
        place(&|name| name == wanted).or_else(loosely).ok_or_else(unknown)
    };
    Ok(wanted.iter().map(find).collect::<Result<indexmap::IndexSet<_>>>()?.into_iter().collect())
}

/// The groups of a fit under the columns that their labels have, such as `Region/Pack`.
pub(super) fn families(fit: &Fit) -> IndexMap<String, Vec<FitGroup<'_>>> {
    let mut families = IndexMap::<String, Vec<_>>::new();
    for group in groups(fit) {
        families.entry(family(&group)).or_default().push(group);
    }
    families
}

/// The groups that `groups` names by label or by family, or `None` if it names none.
pub(super) fn named<'a>(fit: &'a Fit, options: &FigureOptions) -> Result<Option<Vec<FitGroup<'a>>>> {
    if options.groups.is_empty() {
        return Ok(None);
    }
    let families = families(fit);
    let mut chosen = IndexMap::new();
    for name in &options.groups {
        let found: Vec<FitGroup> = match families.get(name) {
            Some(family) => family.clone(),
            // Any other name means what it does to the summary.
            None => select(fit, std::slice::from_ref(name))?,
        };
        chosen.extend(found.into_iter().map(|group| (group.label(), group)));
    }
    Ok(Some(chosen.into_values().collect()))
}

/// The columns of a group's label, such as `Region/Pack`.
pub(super) fn family(group: &FitGroup<'_>) -> String {
    group.values().map(|(column, _)| column).collect::<Vec<_>>().join("/")
}

/// Whole families, in order, as long as there are at most `most` groups in all.
pub(super) fn fitting(fit: &Fit, most: usize) -> Vec<FitGroup<'_>> {
    let mut chosen = Vec::new();
    for family in families(fit).into_values() {
        if chosen.len() + family.len() <= most {
            chosen.extend(family);
        }
    }
    chosen
}

/// The groups that are named, of which there may be `limit`, or else about `usual` of them.
pub(super) fn several<'a>(
    fit: &'a Fit,
    options: &FigureOptions,
    usual: usize,
    limit: usize,
) -> Result<Vec<FitGroup<'a>>> {
    match named(fit, options)? {
        Some(chosen) if chosen.len() > limit => Err(Error::input(
            "groups",
            format!("{} groups are named, and this figure has room for {limit}", thousands(chosen.len())),
            "Name fewer, or draw `intervals`, which takes any number.",
        )),
        Some(chosen) => Ok(chosen),
        None => Ok(Some(fitting(fit, usual))
            .filter(|chosen| !chosen.is_empty())
            .unwrap_or_else(|| groups(fit).into_iter().take(usual).collect())),
    }
}

/// The one group that is named, or else the first.
pub(super) fn one<'a>(fit: &'a Fit, options: &FigureOptions) -> Result<FitGroup<'a>> {
    Ok(several(fit, options, 1, 1)?[0])
}

/// A group's name on an axis.
pub(super) fn name(group: &FitGroup<'_>) -> String {
    Some(group.label()).filter(|label| !label.is_empty()).unwrap_or_else(|| "Typical mixture".into())
}

impl Figure {
    /// Says which of the fit's groups are shown, unless all are.
    pub(super) fn say_groups(&mut self, fit: &Fit, shown: &[FitGroup<'_>], options: &FigureOptions) {
        let total = groups(fit).len();
        which_diets(shown).into_iter().for_each(|text| self.say(&text));
        let text = match shown {
            _ if shown.len() >= total || shown.iter().all(FitGroup::is_average) && fit.parts.len() == 1 => return,
            [group] if group.label().is_empty() => "The shares are those of the typical mixture.".into(),
            [group] => format!("The shares are those of {}.", group.label()),
            _ => format!("{} of the fit's {} groups are shown.", thousands(shown.len()), thousands(total)),
        };
        self.say(&text);
        if options.groups.is_empty() {
            self.remark("groups_left_out", format!("{text} `groups` picks others."));
        }
    }

    /// Adds a note for the one who draws it.
    pub(super) fn remark(&mut self, code: &str, text: String) {
        self.notes.push(Note::new(NoteKind::Understood, code, format!("{}: {text}", self.title)));
    }
}

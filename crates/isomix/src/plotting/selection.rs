//! Which groups and shares a figure shows.

use indexmap::{IndexMap, IndexSet};

use super::FigureOptions;
use super::about::About;
use super::figure::{Axis, Figure, Series};
use crate::base::sorting::SortShort;
use crate::base::text::thousands;
use crate::error::{Error, Result, suggest};
use crate::fit::Fit;
use crate::inference::AVERAGE;
use crate::posterior::{Combination, Diet, FitGroup, Sum, groups, reported, select, which_diets};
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
    pub fn source(study: &Study, source: usize, options: &FigureOptions) -> Self {
        let name = &study.sources[source];
        Self { members: vec![source], series: options.styled(name, Series::source(name, source)) }
    }

    /// Sum number `index`, named after its sources.
    pub fn sum(study: &Study, members: Vec<usize>, index: usize, options: &FigureOptions) -> Self {
        let names: Vec<&str> = members.iter().map(|&k| options.label(&study.sources[k])).collect();
        Self { series: Series::sum(&names.join(" + "), index), members }
    }

    pub fn name(&self) -> &str {
        &self.series.name
    }

    /// What its panel is about.
    pub fn about(&self) -> About {
        About::of("source", self.name())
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

    /// Its true value, when those of the sources are known.
    pub fn truth(&self, truths: &Truths) -> Option<f64> {
        truths.as_ref().map(|truths| self.members.iter().map(|&k| truths[k]).sum())
    }

    /// Upright lines at its true value, along an axis that has a row for each group: one line for all, or else one
    /// about each group. Groups differ only in which sources they lack.
    pub fn truth_lines(&self, by_group: &[Truths], abouts: &[About], axis: &Axis) -> Vec<(About, [[f64; 2]; 2])> {
        let line = |truth: f64, bottom: f64, top: f64| [[truth, bottom], [truth, top]];
        let first = by_group[0].iter().flatten();
        if by_group.iter().all(|truths| truths.iter().flatten().zip(first.clone()).all(|(a, b)| (a - b).abs() < 1e-9)) {
            return Vec::from_iter(
                self.truth(&by_group[0]).map(|truth| (About::default(), line(truth, axis.min, axis.max))),
            );
        }
        let of_row = |(row, truths): (usize, &Truths)| {
            let top = axis.max + Axis::row(row);
            Some((abouts[row].clone(), line(self.truth(truths)?, (top - 1.0).max(axis.min), top)))
        };
        by_group.iter().enumerate().filter_map(of_row).collect()
    }
}

/// A group's true shares by source, when the study states them.
pub(super) type Truths = Option<Vec<f64>>;

/// The sums of `combine` and the sources that are in none, narrowed to `sources` if any are named.
pub(super) fn shares(study: &Study, options: &FigureOptions) -> Result<Vec<Share>> {
    let mut sums = 0..;
    let share = |Sum { name, sources: members }| match members[..] {
        [source] => Share { series: Series::source(&name, source), members },
        _ => Share { series: Series::sum(&name, sums.next().unwrap_or(0)), members },
    };
    let all: Vec<Share> = Combination::parse(&options.combine, &study.sources)?.sums.into_iter().map(share).collect();
    let names: Vec<&str> = all.iter().map(Share::name).collect();
    let mut chosen = pick("sources", "source", &options.sources, &names)?;
    chosen.sort_short_by_key(|&index| options.place(names[index]));
    let styled =
        |index: usize| Share { series: options.styled(names[index], all[index].series.clone()), ..all[index].clone() };
    Ok(chosen.into_iter().map(styled).collect())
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
    Ok(wanted.iter().map(find).collect::<Result<IndexSet<_>>>()?.into_iter().collect())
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
    Ok(Some(ordered(chosen.into_values().collect(), options)))
}

/// The groups, with the levels that `order` names first in each family. Nested levels stay with their parents.
pub(super) fn ordered<'a>(mut groups: Vec<FitGroup<'a>>, options: &FigureOptions) -> Vec<FitGroup<'a>> {
    for run in groups.chunk_by_mut(|a, b| family(a) == family(b)) {
        if run.iter().flat_map(FitGroup::values).all(|(column, level)| options.place_of_level(column, level).is_none())
        {
            continue;
        }
        let seen: IndexSet<(&str, &str)> = run.iter().flat_map(FitGroup::values).collect();
        let place = |value: (&str, &str)| {
            (
                options.place_of_level(value.0, value.1).unwrap_or(usize::MAX),
                seen.iter().position(|seen| *seen == value),
            )
        };
        run.sort_by_cached_key(|group| group.values().map(place).collect::<Vec<_>>());
    }
    groups
}

/// The columns of a group's label, such as `Region/Pack`.
pub(super) fn family(group: &dyn Diet) -> String {
    group.values().into_iter().map(|(column, _)| column).collect::<Vec<_>>().join("/")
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
        None => {
            let fitting = Some(fitting(fit, usual)).filter(|chosen| !chosen.is_empty());
            Ok(ordered(fitting.unwrap_or_else(|| groups(fit).into_iter().take(usual).collect()), options))
        }
    }
}

/// The one group that is named, or else the first.
pub(super) fn one<'a>(fit: &'a Fit, options: &FigureOptions) -> Result<FitGroup<'a>> {
    Ok(several(fit, options, 1, 1)?[0])
}

/// A group's name on an axis: its label in the summary, with the user's `labels` for the whole or its parts.
pub(super) fn name(group: &dyn Diet, options: &FigureOptions) -> String {
    let label = group.label();
    if label.is_empty() {
        return typical(options).into();
    }
    let (mut name, mut rest) = (String::new(), label.as_str());
    for (column, level) in group.values() {
        let Some(value) = rest.strip_prefix(&format!("{column}=")) else { break };
        // A covariate's label has `min` or `max` where its value is a number.
        let (shown, after) = match value.strip_prefix(level) {
            Some(after) => (options.level_name(column, level), after),
            None => (format!("{}=", options.label(column)), value),
        };
        rest = after.strip_prefix('/').unwrap_or(after);
        name += &(shown + &after[..after.len() - rest.len()]);
    }
    if rest == AVERAGE {
        rest = options.label_or(AVERAGE, if name.is_empty() { "Average" } else { AVERAGE });
    }
    options.label_or(&label, &(name + rest)).into()
}

/// The name of the typical mixture.
pub(super) fn typical(options: &FigureOptions) -> &str {
    options.label_or("typical", "Typical mixture")
}

/// Levels as a group's name has them.
pub(super) fn level_names<'a>(values: impl Iterator<Item = (&'a str, &'a str)>, options: &FigureOptions) -> String {
    values.map(|(column, level)| options.level_name(column, level)).collect::<Vec<_>>().join("/")
}

impl Figure {
    /// Says whether the diets are average or typical ones, and which of the fit's groups are shown, unless all are.
    pub(super) fn say_groups(&mut self, fit: &Fit, shown: &[FitGroup<'_>], options: &FigureOptions) {
        self.say_diets(shown);
        let (total, typical) = (groups(fit).len(), shown.iter().filter(|group| !group.is_average()).count());
        let text = match shown {
            _ if typical == total || typical == 0 && shown.len() == fit.parts.len() => return,
            [group] if group.label().is_empty() => "The shares are those of the typical mixture.".into(),
            [group] => format!("The shares are those of {}.", name(group, options)),
            _ => {
                format!("{} of the fit's {} groups are shown.", thousands(shown.len()), thousands(reported(fit).len()))
            }
        };
        self.say(&text);
        if options.groups.is_empty() {
            self.remark("groups_left_out", format!("{text} `groups` picks others."));
        }
    }

    /// Says whether the diets are average or typical ones, where the two differ.
    pub(super) fn say_diets(&mut self, shown: &[FitGroup<'_>]) {
        which_diets(shown).into_iter().for_each(|text| self.say(text));
    }

    /// Adds a note for the one who draws it.
    pub(super) fn remark(&mut self, code: &str, text: String) {
        self.notes.push(Note::new(NoteKind::Understood, code, format!("{}: {text}", self.title)));
    }
}

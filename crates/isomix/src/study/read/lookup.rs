//! The rows of a table that apply to each source at each level.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::{Outline, source_names};
use crate::base::dates::Notation;
use crate::base::names::{ALL, Names, fold};
use crate::base::sorting::SortShort;
use crate::error::{list, nearest};
use crate::findings::Findings;
use crate::input::{Column, Sheet};
use crate::study::Covariate;

/// What a row's label refers to, from the least specific to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// Something that the study does not have.
    Other,
    /// Every source or level.
    All,
    /// The levels with this index in [`Targets::several`], for a row that has `all` in only some columns.
    Several(usize),
    /// The source or level with this index.
    One(usize),
}

/// What each row of a table refers to.
#[derive(Default)]
pub struct Targets {
    pub of_row: Vec<Target>,
    /// The labels that refer to nothing in the study.
    pub unknown: Vec<String>,
    several: Vec<Vec<usize>>,
}

/// The columns of a table that hold `by`, each with its value at every level.
pub fn level_columns<'s, 'c>(sheet: &'s Sheet, by: Option<&'c Covariate>) -> Vec<(Column<'s>, &'c [String])> {
    let Some(by) = by else { return Vec::new() };
    let is_whole = sheet.names_in(&by.name).len() == 1;
    let wanted: Vec<(&str, &[String])> = if is_whole { vec![(&by.name, &by.levels)] } else { by.columns().collect() };
    wanted.into_iter().filter_map(|(name, values)| Some((*sheet.named(name).first()?, values))).collect()
}

/// Reports the columns of `by` that a table lacks, though `setting` needs them.
pub fn require_columns(sheet: &Sheet, by: &Covariate, setting: &str, findings: &mut Findings) -> Option<()> {
    let found: Vec<_> =
        sheet.names_in(&by.name).iter().map(|name| findings.keep(sheet.column(name, setting))).collect();
    found.iter().all(Option::is_some).then_some(())
}

impl Targets {
    /// Joins a column to `names`. Without a column, every row applies to all.
    pub fn join(sheet: &Sheet, column: Option<Column>, names: &[String], findings: &mut Findings) -> Self {
        let Some(column) = column else { return Self { of_row: vec![Target::All; sheet.len()], ..Self::default() } };
        let mut labels = column.required_labels("Fill it in, or write `all` for a row that applies to all.", findings);
        let index = Names::new(names);
        let is_dated = names.iter().all(|name| Notation::Date.read(name).is_some());
        if is_dated && labels.levels.iter().all(|label| index.find_exactly(label).is_none() && fold(label) != ALL) {
            labels = column.as_days(&labels, findings).map_or(labels, |(days, _)| days);
        }
        // Plot `01` is not plot `1` in a table that has both.
        let exact: HashSet<usize> = labels.levels.iter().filter_map(|label| index.find_exactly(label)).collect();
        let find =
            |label: &str| index.find_exactly(label).or_else(|| index.find(label).filter(|near| !exact.contains(near)));
        let target = |label: &String| match find(label) {
            Some(found) => Target::One(found),
            None if fold(label) == ALL => Target::All,
            None => Target::Other,
        };
        let targets: Vec<Target> = labels.levels.iter().map(target).collect();
        let respelled = labels.levels.iter().zip(&targets).filter_map(|(label, target)| match *target {
            Target::One(found) if names[found] != *label => Some((label.clone(), names[found].clone())),
            _ => None,
        });
        column.note_joined(&respelled.collect::<Vec<_>>(), findings);
        let unknown = labels.levels.iter().zip(&targets).filter(|(_, target)| **target == Target::Other);
        Self {
            unknown: unknown.map(|(label, _)| label.clone()).collect(),
            of_row: (0..sheet.len()).map(|row| labels.code(row).map_or(Target::Other, |code| targets[code])).collect(),
            several: Vec::new(),
        }
    }

    /// Joins a table to the levels of `by`, through those of its columns that the table has.
    pub fn of_levels(sheet: &Sheet, by: Option<&Covariate>, findings: &mut Findings) -> Self {
        let columns = level_columns(sheet, by);
        let levels = by.map_or(&[][..], |by| &by.levels);
        if columns.is_empty() || columns[0].1 == levels && columns.len() == 1 {
            return Self::join(sheet, columns.first().map(|&(column, _)| column), levels, findings);
        }
        // For each column, what every row and every level has in it.
        let join = |&(column, values): &(Column, &[String])| {
            let names: IndexSet<&String> = values.iter().collect();
            let of_level: Vec<Target> =
                values.iter().filter_map(|value| names.get_index_of(value)).map(Target::One).collect();
            (Self::join(sheet, Some(column), &Vec::from_iter(names.into_iter().cloned()), findings).of_row, of_level)
        };
        let joined: Vec<(Vec<Target>, Vec<Target>)> = columns.iter().map(join).collect();
        let (mut targets, mut known) = (Self::default(), HashMap::new());
        for row in 0..sheet.len() {
            let key: Vec<Target> = joined.iter().map(|(of_row, _)| of_row[row]).collect();
            let target = *known.entry(key).or_insert_with_key(|key| {
                let covers = |&level: &usize| {
                    key.iter().zip(&joined).all(|(own, (_, of_level))| [Target::All, of_level[level]].contains(own))
                };
                let covered: Vec<usize> = (0..levels.len()).filter(covers).collect();
                let label = || columns.iter().map(|(column, _)| column.text(row)).collect::<Vec<_>>().join("/");
                targets.target_of(key, covered, label)
            });
            targets.of_row.push(target);
        }
        targets
    }

    fn target_of(&mut self, key: &[Target], covered: Vec<usize>, label: impl Fn() -> String) -> Target {
        match covered[..] {
            [] => {
                self.unknown.push(label());
                Target::Other
            }
            _ if key.iter().all(|&target| target == Target::All) => Target::All,
            [level] if !key.contains(&Target::All) => Target::One(level),
            _ => {
                self.several.push(covered);
                Target::Several(self.several.len() - 1)
            }
        }
    }

    /// The targets that apply to a level, the most specific first.
    pub fn covering(&self, level: usize) -> Vec<Target> {
        let mut several: Vec<usize> =
            (0..self.several.len()).filter(|&id| self.several[id].binary_search(&level).is_ok()).collect();
        several.sort_short_by_key(|&id| self.several[id].len());
        [Target::One(level)].into_iter().chain(several.into_iter().map(Target::Several)).chain([Target::All]).collect()
    }

    /// A question that offers the unknown label that is nearest to `name`, if there is one.
    pub fn hint(&self, name: &str) -> String {
        let near = nearest(name, self.unknown.iter().map(String::as_str));
        near.map(|label| format!("Is `{label}` meant to be `{name}`? ")).unwrap_or_default()
    }
}

/// Where a message places a level: ` where Region is north`, or nothing without levels.
pub fn at_level(covariate: Option<&Covariate>, level: usize) -> String {
    let values = covariate.into_iter().flat_map(|column| column.values(level));
    let clauses: Vec<String> = values.map(|(name, value)| format!("`{name}` is `{value}`")).collect();
    if clauses.is_empty() { String::new() } else { format!(" where {}", clauses.join(" and ")) }
}

/// What it means when several rows of a table apply to the same source.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Mistakes,
    /// Samples, if the table names the sources.
    SamplesOfSources,
    Samples,
}

/// For a table with rows for each source, and perhaps each level of `by`: the rows that apply, level by level and
/// source by source. The most specific ones win. There are none where `needed` is false.
pub fn rows(
    sheet: &Sheet,
    by: Option<&Covariate>,
    needed: impl Fn(usize, usize) -> bool,
    repeats: Repeats,
    outline: &Outline,
    findings: &mut Findings,
) -> Vec<Vec<Vec<usize>>> {
    let level_columns: Vec<Column> = level_columns(sheet, by).into_iter().map(|(column, _)| column).collect();
    let source_column = source_column(sheet, &level_columns, outline);
    let sources = Targets::join(sheet, source_column, &outline.combining.names(), findings);
    let levels = Targets::of_levels(sheet, by, findings);
    let mut index = HashMap::<_, Vec<usize>>::new();
    for (row, key) in sources.of_row.iter().zip(&levels.of_row).enumerate() {
        let rows = index.entry((*key.0, *key.1)).or_default();
        rows.push(row);
        let is_mistake =
            repeats == Repeats::Mistakes || repeats == Repeats::SamplesOfSources && source_column.is_none();
        if rows.len() > 1 && is_mistake && *key.0 != Target::Other && *key.1 != Target::Other {
            let remedy = "Keep one row for each source. If they differ by tissue or site, name that column in `discrimination_by` or `sources_by`.";
            let place = source_column.map_or(format!("{}, row {}", sheet.place(), sheet.number(row)), |column| {
                column.place_of(&[rows[0], row])
            });
            findings.problem(place, "more than one row applies to the same source", remedy);
        }
    }
    let shared = sources.of_row.contains(&Target::All);
    report_unknown(sheet, &sources, shared, outline, findings);
    let aliases = Vec::from_iter((0..outline.sources.len()).map(|source| outline.combining.alias(source)));
    let mut rows_of = |level: usize, covering: &[Target], source: usize| {
        let mut keys = [Some(Target::One(source)), aliases[source].map(Target::One), Some(Target::All)]
            .into_iter()
            .flatten()
            .flat_map(|source| covering.iter().map(move |&at| (source, at)));
        let rows = keys.find_map(|key| index.get(&key).cloned());
        if rows.is_none() {
            let (name, by) = (&outline.sources[source], by.filter(|_| !level_columns.is_empty()));
            let hint = sources.hint(name) + &by.map(|by| levels.hint(&by.levels[level])).unwrap_or_default();
            findings.problem(
                sheet.place(),
                format!("there is no row for `{name}`{}", at_level(by, level)),
                hint + "Add one, or a row for `all`.",
            );
        }
        rows
    };
    let level = |level| {
        let covering = levels.covering(level);
        let rows =
            |source| needed(level, source).then(|| rows_of(level, &covering, source)).flatten().unwrap_or_default();
        (0..outline.sources.len()).map(rows).collect()
    };
    (0..by.map_or(1, |by| by.levels.len())).map(level).collect()
}

/// The column that names the sources. A table of one row, or of one for each level, needs none.
fn source_column<'s>(sheet: &'s Sheet, level_columns: &[Column<'s>], outline: &Outline) -> Option<Column<'s>> {
    let names = outline.combining.names();
    let names = Names::new(&names);
    let free = || sheet.columns().filter(|column| !level_columns.contains(column) && column.could_name_sources());
    let names_a_source =
        |column: &Column| (0..sheet.len().min(1000)).any(|row| names.find(&column.text(row)).is_some());
    // In a table of samples, `Source` may be where each came from.
    let headed = source_names::headed(sheet, outline.settings).filter(|column| !column.is_empty());
    let column = headed.filter(names_a_source).or_else(|| free().find(names_a_source)).or(headed);
    column.or_else(|| free().next().filter(|_| sheet.len() > 1 && level_columns.is_empty()))
}

/// Rows for sources that the study lacks are noted, unless a row for all could hide a misspelling.
fn report_unknown(sheet: &Sheet, sources: &Targets, shared: bool, outline: &Outline, findings: &mut Findings) {
    let left_out = Names::new(&outline.left_out);
    let unknown: Vec<&String> = sources.unknown.iter().filter(|name| left_out.find(name).is_none()).collect();
    if shared {
        for name in unknown {
            findings.problem(
                sheet.place(),
                format!("`{name}` is not a source"),
                Names::new(&outline.sources).suggest(name),
            );
        }
    } else if !unknown.is_empty() {
        findings.note(
            "rows_unused",
            format!("Not used, since they are not among the sources: {} in {}.", list(&unknown), sheet.place()),
        );
    }
}

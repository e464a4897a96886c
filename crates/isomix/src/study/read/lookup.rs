//! The rows of a table that apply to each source at each level.

use std::collections::HashMap;

use super::{Outline, source_names};
use crate::error::{list, nearest};
use crate::input::{ALL, Column, Findings, Labels, Names, Sheet, fold};
use crate::study::Covariate;

/// What a row's label refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// The source or level with this index.
    One(usize),
    /// Every source or level.
    All,
    /// Something that the study does not have.
    Other,
}

/// What each row of a column refers to.
pub struct Targets {
    pub of_row: Vec<Target>,
    /// The labels that refer to nothing in the study.
    pub unknown: Vec<String>,
}

impl Targets {
    /// Joins a column to `names`. Without a column, every row applies to all.
    pub fn join(sheet: &Sheet, column: Option<Column>, names: &[String], findings: &mut Findings) -> Self {
        let Some(column) = column else { return Self { of_row: vec![Target::All; sheet.len()], unknown: Vec::new() } };
        let labels = column.required_labels("Fill it in, or write `all` for a row that applies to all.", findings);
        let index = Names::new(names);
        let target = |label: &String| match index.find(label) {
            Some(found) => Target::One(found),
            None if fold(label) == ALL => Target::All,
            None => Target::Other,
        };
        let targets: Vec<Target> = labels.levels.iter().map(target).collect();
        let respelled = labels.levels.iter().zip(&targets).filter_map(|(label, target)| match *target {
            Target::One(found) if names[found] != *label && labels.numbers.is_none() => {
                Some((label.clone(), names[found].clone()))
            }
            _ => None,
        });
        column.note_joined(&respelled.collect::<Vec<_>>(), findings);
        let unknown = labels.levels.iter().zip(&targets).filter(|(_, target)| **target == Target::Other);
        Self { unknown: unknown.map(|(label, _)| label.clone()).collect(), of_row: Self::spread(&labels, &targets) }
    }

    fn spread(labels: &Labels, targets: &[Target]) -> Vec<Target> {
        (0..labels.codes.len()).map(|row| labels.code(row).map_or(Target::Other, |code| targets[code])).collect()
    }

    /// A question that offers the unknown label that is nearest to `name`, if there is one.
    pub fn hint(&self, name: &str) -> String {
        let near = nearest(name, self.unknown.iter().map(String::as_str));
        near.map(|label| format!("Is `{label}` meant to be `{name}`? ")).unwrap_or_default()
    }
}

/// Where a message places a level: ` where Region is north`, or nothing without levels.
pub fn at_level(covariate: Option<&Covariate>, level: usize) -> String {
    covariate.map(|column| format!(" where `{}` is `{}`", column.name, column.levels[level])).unwrap_or_default()
}

/// For a table with a row for each source, and perhaps each level of `by`: the row that applies,
/// level by level and source by source. The most specific row wins. `None` where `needed` is false.
pub fn rows(
    sheet: &Sheet,
    by: Option<&Covariate>,
    needed: impl Fn(usize, usize) -> bool,
    outline: &Outline,
    findings: &mut Findings,
) -> Vec<Vec<Option<usize>>> {
    let level_column = by.and_then(|by| sheet.named(&by.name).first().copied());
    let source_column = source_column(sheet, level_column, outline);
    let sources = Targets::join(sheet, source_column, &outline.sources, findings);
    let levels = Targets::join(sheet, level_column, by.map_or(&[], |by| &by.levels), findings);
    let mut index = HashMap::new();
    for (row, key) in sources.of_row.iter().zip(&levels.of_row).enumerate() {
        let first = *index.entry((*key.0, *key.1)).or_insert(row);
        if first != row && *key.0 != Target::Other && *key.1 != Target::Other {
            let remedy = "Keep one row for each source. If they differ by tissue or site, name that column in `discrimination_by` or `sources_by`.";
            let place = source_column.map_or(format!("{}, row {}", sheet.place(), sheet.number(row)), |column| {
                column.place_of(&[first, row])
            });
            findings.problem(place, "more than one row applies to the same source", remedy);
        }
    }
    let shared = sources.of_row.contains(&Target::All);
    report_unknown(sheet, &sources, shared, outline, findings);
    let mut row_of = |level: usize, source: usize| {
        let keys =
            [Target::One(source), Target::All].map(|source| [(source, Target::One(level)), (source, Target::All)]);
        let row = keys.as_flattened().iter().find_map(|key| index.get(key).copied());
        if row.is_none() {
            let (name, by) = (&outline.sources[source], by.filter(|_| level_column.is_some()));
            let hint = sources.hint(name) + &by.map(|by| levels.hint(&by.levels[level])).unwrap_or_default();
            findings.problem(
                sheet.place(),
                format!("there is no row for `{name}`{}", at_level(by, level)),
                hint + "Add one, or a row for `all`.",
            );
        }
        row
    };
    let level = |level| {
        (0..outline.sources.len()).map(|source| needed(level, source).then(|| row_of(level, source))?).collect()
    };
    (0..by.map_or(1, |by| by.levels.len())).map(level).collect()
}

/// The column that names the sources. A table of one row, or of one for each level, needs none.
fn source_column<'s>(sheet: &'s Sheet, level_column: Option<Column<'s>>, outline: &Outline) -> Option<Column<'s>> {
    let names = Names::new(&outline.sources);
    let free = || sheet.columns().filter(|column| Some(*column) != level_column && column.could_name_sources());
    let names_a_source =
        |column: &Column| (0..sheet.len().min(1000)).any(|row| names.find(&column.text(row)).is_some());
    let column = source_names::headed(sheet, outline.settings)
        .filter(|column| !column.is_empty())
        .or_else(|| free().find(names_a_source));
    column.or_else(|| free().next().filter(|_| sheet.len() > 1 && level_column.is_none()))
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

//! The rows that the settings keep, and the rows of a single table that are mixtures.

use super::tables::is_mixture_label;
use crate::input::{Column, Findings, Names, Sheet, count};
use crate::settings::{Lists, Settings, place};

/// For each row, whether it has one of `values` in this column.
pub fn has_value(column: Column, values: &[String], setting: &str, findings: &mut Findings) -> Vec<bool> {
    let labels = column.labels(findings);
    let names = Names::new(&labels.levels);
    let mut wanted = vec![false; labels.levels.len()];
    let blanks = values.iter().any(|value| value.is_empty() || value == "NA");
    for value in values.iter().filter(|value| !value.is_empty() && *value != "NA") {
        match names.find(value) {
            Some(level) => wanted[level] = true,
            None => findings.problem(
                column.place(),
                format!("no row has `{value}`, which `{setting}` names"),
                names.suggest(value),
            ),
        }
    }
    (0..labels.codes.len()).map(|row| labels.code(row).map_or(blanks, |code| wanted[code])).collect()
}

/// For each row, whether it has a listed value in `every` listed column, or else in any.
pub fn matching(sheet: &Sheet, lists: &Lists, every: bool, setting: &str, findings: &mut Findings) -> Vec<bool> {
    let mut matches = vec![every; sheet.len()];
    for (name, values) in lists {
        let Some(column) = findings.keep(sheet.column(name, setting)) else { continue };
        for (all, one) in matches.iter_mut().zip(has_value(column, values, setting, findings)) {
            *all = if every { *all && one } else { *all || one };
        }
    }
    matches
}

/// The rows that are kept and not dropped, of which there must be some.
pub fn select<'a>(
    sheet: &Sheet<'a>,
    keep: Option<Vec<bool>>,
    drop: Option<Vec<bool>>,
    role: &str,
    findings: &mut Findings,
) -> Option<Sheet<'a>> {
    let kept =
        sheet.filter(|row| keep.as_ref().is_none_or(|keep| keep[row]) && drop.as_ref().is_none_or(|drop| !drop[row]));
    if kept.len() == 0 {
        let found = format!("`keep_{role}` and `drop_{role}` leave no {role}");
        findings.problem(sheet.place(), found, "Keep more rows.");
        return None;
    }
    if kept.len() < sheet.len() {
        findings.note(
            "rows_selected",
            format!("The settings keep {} of the {} of {role}.", kept.len(), count(sheet.len(), "row")),
        );
    }
    Some(kept)
}

pub fn select_mixtures<'a>(sheet: &Sheet<'a>, settings: &Settings, findings: &mut Findings) -> Option<Sheet<'a>> {
    let keep = settings.keep_mixtures.as_ref().map(|lists| matching(sheet, lists, true, "keep_mixtures", findings));
    let drop = settings.drop_mixtures.as_ref().map(|lists| matching(sheet, lists, false, "drop_mixtures", findings));
    select(sheet, keep, drop, "mixtures", findings)
}

/// The mixtures and the sources of a single table, and the header of the column that parts them.
pub fn split<'a>(
    sheet: &Sheet<'a>,
    settings: &Settings,
    findings: &mut Findings,
) -> Option<(Sheet<'a>, Sheet<'a>, String)> {
    let (column, is_mixture) = match &settings.mixture_rows {
        Some(lists) => {
            let is_mixture = matching(sheet, lists, true, "mixture_rows", findings);
            (findings.keep(sheet.column(lists.keys().next()?, "mixture_rows"))?, is_mixture)
        }
        None => labelled_mixtures(sheet, findings)?,
    };
    let (mixtures, sources) = (sheet.filter(|row| is_mixture[row]), sheet.filter(|row| !is_mixture[row]));
    if mixtures.len() == 0 || sources.len() == 0 {
        let found = if mixtures.len() == 0 { "no row is a mixture" } else { "every row is a mixture" };
        findings.problem(
            column.place(),
            found,
            format!("Correct the {}, so that there are mixtures and sources.", place("mixture_rows")),
        );
        return None;
    }
    let text = format!(
        "Column `{}` marks {} as mixtures and {} as sources.",
        column.typed(),
        count(mixtures.len(), "row"),
        sources.len()
    );
    findings.note("single_table", text);
    Some((mixtures, sources, column.header().text.clone()))
}

/// The first column in which some rows say `mixture`, `consumer` or the like.
fn labelled_mixtures<'s>(sheet: &'s Sheet, findings: &mut Findings) -> Option<(Column<'s>, Vec<bool>)> {
    let texts = || sheet.columns().filter(|column| !column.is_numeric() && !column.is_empty());
    let marks = |column: Column<'s>| {
        (column, (0..sheet.len()).map(|row| is_mixture_label(&column.text(row))).collect::<Vec<_>>())
    };
    let found = texts().map(marks).find(|(_, marks)| marks.contains(&true));
    if found.is_none() {
        let example = texts().min_by_key(|column| column.labels(&mut Findings::default()).levels.len());
        let (column, value) = example.map_or(("Type", "wolf".into()), |column| (column.typed(), column.text(0)));
        let remedy = format!(
            "Say which they are, as in `mixture_rows = {{ \"{column}\" = \"{value}\" }}`, or give the sources a table of their own."
        );
        findings.problem(
            sheet.place(),
            "this table is to hold mixtures and sources, but no row says `mixture` or `consumer`",
            remedy,
        );
    }
    found
}

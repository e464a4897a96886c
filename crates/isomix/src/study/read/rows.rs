//! The rows that the settings keep, and the rows of a single table that are mixtures.

use super::filters::matching;
use super::tables::is_mixture_label;
use crate::base::text::{count, in_quotes, rows_named};
use crate::findings::Findings;
use crate::input::{Column, Sheet};
use crate::settings::{Settings, place};

/// The rows that are kept and not dropped, of which there must be some.
pub fn select<'a>(
    sheet: &Sheet<'a>,
    keep: Option<Vec<bool>>,
    drop: Option<Vec<bool>>,
    role: &str,
    findings: &mut Findings,
) -> Option<Sheet<'a>> {
    let is_kept =
        |row: usize| keep.as_ref().is_none_or(|keep| keep[row]) && drop.as_ref().is_none_or(|drop| !drop[row]);
    let kept = sheet.filter(is_kept);
    if kept.len() == 0 {
        let found = format!("`keep_{role}` and `drop_{role}` leave no {role}");
        findings.problem(sheet.place(), found, "Keep more rows.");
        return None;
    }
    if kept.len() < sheet.len() {
        let dropped: Vec<u32> = (0..sheet.len()).filter(|&row| !is_kept(row)).map(|row| sheet.number(row)).collect();
        let (all, dropped) = (count(sheet.len(), "row"), rows_named(&dropped));
        let text = format!(
            "The settings keep {} of the {all} of {role}, and leave out {dropped} ({}).",
            kept.len(),
            sheet.numbering()
        );
        findings.note("rows_selected", text);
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
            "Say which they are, as in `mixture_rows = {{ {} = {} }}`, or give the sources a table of their own.",
            in_quotes(column),
            in_quotes(&value)
        );
        findings.problem(
            sheet.place(),
            "this table is to hold mixtures and sources, but no row says `mixture` or `consumer`",
            remedy,
        );
    }
    found
}

//! The columns of the mixtures that no setting names, as far as a figure can be coloured by them.

use std::collections::HashSet;

use crate::base::dates::Notation;
use crate::findings::Findings;
use crate::input::{Column, Sheet};
use crate::study::Covariate;

/// The most levels that a figure tells apart.
pub const MOST_COLOURS: usize = 24;

/// A table with more cells than this is not slowed by columns that may never be asked for.
const MOST_CELLS: usize = 1_000_000;

/// Every column but those that are `used`, unless it has too many distinct words, as one of names or notes has.
pub fn read(sheet: &Sheet, used: &[Column]) -> Vec<Covariate> {
    let fits = sheet.len() * sheet.columns().count() <= MOST_CELLS;
    sheet
        .columns()
        .filter(|column| fits && !used.contains(column) && !column.header().text.is_empty())
        .filter_map(|column| read_one(column, sheet.len()))
        .collect()
}

fn read_one(column: Column, rows: usize) -> Option<Covariate> {
    let (name, unheard, mut seen) = (&column.header().text, &mut Findings::default(), HashSet::new());
    let has_many = (0..rows).any(|row| seen.insert(column.text(row)) && seen.len() > MOST_COLOURS);
    let labels = column.labels(unheard);
    let (values, notation) = match has_many.then(|| column.as_days(&labels, unheard)) {
        None => return Some(Covariate::with_blanks(name, labels.levels, labels.codes.into_iter())),
        Some(Some((days, notation))) => (days.values()?, notation),
        Some(None) => (labels.values()?, Notation::Number),
    };
    unheard.is_clean().then(|| Covariate::of_ranges(name, &values, notation))
}

//! The columns of the mixtures that no model uses, by which figures are coloured and diets averaged or weighted.

use crate::base::dates::Notation;
use crate::findings::Findings;
use crate::input::{Column, Labels, Sheet};
use crate::study::Covariate;

/// The most levels that a figure tells apart.
pub const MOST_COLOURS: usize = 24;

/// A table with more cells than this is not slowed by columns that may never be asked for.
const MOST_CELLS: usize = 1_000_000;

/// Every column but those that are `used`, and the `extra` ones in any case: first with few enough levels to be
/// coloured by, then in full where they have more. Words that seldom repeat, as names and notes, are left out.
pub fn read(sheet: &Sheet, used: &[Column], extra: &[Column]) -> (Vec<Covariate>, Vec<Covariate>) {
    let fits = sheet.len() * sheet.columns().count() <= MOST_CELLS;
    let is_kept = |column: &Column| extra.contains(column) || (fits && !used.contains(column));
    let (mut coloured, mut full) = (Vec::new(), Vec::new());
    for column in sheet.columns().filter(|column| is_kept(column) && !column.header().text.is_empty()) {
        let (name, labels) = (&column.header().text, column.labels(&mut Findings::default()));
        let whole = || Covariate::with_blanks(name, labels.levels.clone(), labels.codes.iter().copied());
        if labels.levels.len() + usize::from(labels.codes.contains(&Labels::BLANK)) <= MOST_COLOURS {
            coloured.push(whole());
            continue;
        }
        coloured.extend(in_ranges(column, &labels));
        if labels.numbers.is_some() || 2 * labels.levels.len() <= sheet.len() || extra.contains(&column) {
            full.push(whole());
        }
    }
    (coloured, full)
}

/// A column of numbers or dates, cut into a few ranges.
fn in_ranges(column: Column, labels: &Labels) -> Option<Covariate> {
    let unheard = &mut Findings::default();
    let (values, notation) = match column.as_days(labels, unheard) {
        Some((days, notation)) => (days.values()?, notation),
        None => (labels.values()?, Notation::Number),
    };
    unheard.is_clean().then(|| Covariate::of_ranges(&column.header().text, &values, notation))
}

//! Terms that repeat each other, so that only the prior could tell them apart.

use super::Loadings;
use super::partition::Partition;
use super::predictor::{Grouping, Predictor, Term};
use crate::error::{Error, Result, list};
use crate::study::Covariate;

/// A column whose part outside the earlier ones is below this share of its sum of squares repeats them.
const TOLERANCE: f64 = 1e-9;

pub(super) fn no_term_repeats(predictor: &Predictor, data: &[&Covariate], diets: &[Loadings]) -> Result<()> {
    if predictor.fixed.len() > 1 {
        fixed_terms_differ(predictor, diets)?;
    }
    (0..predictor.groupings.len()).try_for_each(|index| grouping_is_new(predictor, index, data))
}

/// A main effect must be wholly new. An interaction may lack some combinations, but must add something.
fn fixed_terms_differ(predictor: &Predictor, diets: &[Loadings]) -> Result<()> {
    let mut factor = Cholesky::of_design(predictor.fixed.iter().map(|term| term.width).sum(), diets);
    factor.add_column();
    for (index, term) in predictor.fixed.iter().enumerate() {
        let repeated: Vec<usize> = (term.first..term.first + term.width).filter(|_| !factor.add_column()).collect();
        if repeated.is_empty() || (term.parts.len() > 1 && repeated.len() < term.width) {
            continue;
        }
        let weights: Vec<Vec<f64>> = repeated.iter().take(20).map(|&effect| factor.combination(effect + 1)).collect();
        let involved = |other: &&Term| {
            weights.iter().any(|weights| weights[other.first + 1..][..other.width].iter().any(|w| w.abs() > 1e-6))
        };
        let others: Vec<String> =
            predictor.fixed[..index].iter().filter(involved).map(|other| predictor.term_name(&other.parts)).collect();
        let others = if others.is_empty() { "the intercept".into() } else { list(&others) };
        let found = format!(
            "`{}` repeats {others}: the data cannot tell their effects apart",
            predictor.term_name(&term.parts)
        );
        let remedy =
            "Leave one out. If one factor lies inside another, make it a group term, as in `~ Region + (1 | Pack)`.";
        return Err(Error::input("formula", found, remedy));
    }
    Ok(())
}

fn grouping_is_new(predictor: &Predictor, index: usize, data: &[&Covariate]) -> Result<()> {
    let grouping = &predictor.groupings[index];
    let name = predictor.grouping_name(grouping);
    let partition = |columns: &[usize]| Partition::new(data[0].codes.len(), columns.iter().map(|&column| data[column]));
    let lies_inside = |columns: &[usize]| {
        let finer = partition(columns);
        grouping.columns.iter().all(|&column| finer.determines(data[column]))
    };
    let shares_a_term =
        |other: &Grouping| other.terms.iter().any(|a| grouping.terms.iter().any(|b| a.parts == b.parts));
    for other in &predictor.groupings[..index] {
        if other.levels.len() == grouping.levels.len() && shares_a_term(other) && lies_inside(&other.columns) {
            let found = format!("`{name}` repeats `{}`: they make the same groups", predictor.grouping_name(other));
            return Err(Error::input("formula", found, "Keep only one of them."));
        }
    }
    let has_intercept = grouping.terms.iter().any(|term| term.parts.is_empty());
    for term in predictor.fixed.iter().filter(|term| has_intercept && term.parts.iter().all(|part| !part.slope)) {
        if lies_inside(&term.parts.iter().map(|part| part.column).collect::<Vec<_>>()) {
            let fixed = predictor.term_name(&term.parts);
            let found =
                format!("the group term `{name}` repeats `{fixed}`, whose levels each lie inside one of its groups");
            return Err(Error::input("formula", found, "Keep only one of them, or make the finer one the group term."));
        }
    }
    let levels = partition(&grouping.columns);
    for term in grouping.terms.iter().filter(|term| has_intercept && !term.parts.is_empty()) {
        if term.parts.iter().flat_map(|part| predictor.columns_of(part)).all(|column| levels.determines(data[column])) {
            let slope = predictor.term_name(&term.parts);
            let found =
                format!("`{slope}` never varies within a level of `{name}`, so its slope repeats their intercept");
            return Err(Error::input("formula", found, format!("Write `{slope} + (1 | {name})`.")));
        }
    }
    Ok(())
}

/// The lower triangle of `XᵀX`, with the intercept first, which becomes its Cholesky factor row by row.
struct Cholesky {
    rows: Vec<Vec<f64>>,
    done: usize,
}

impl Cholesky {
    fn of_design(effects: usize, diets: &[Loadings]) -> Self {
        let mut rows: Vec<Vec<f64>> = (0..=effects).map(|row| vec![0.0; row + 1]).collect();
        rows[0][0] = diets.len() as f64;
        for diet in diets {
            for (position, &(i, a)) in diet.iter().enumerate().take_while(|(_, (i, _))| *i < effects) {
                rows[i + 1][0] += a;
                diet[..=position].iter().for_each(|&(j, b)| rows[i + 1][j + 1] += a * b);
            }
        }
        Self { rows, done: 0 }
    }

    /// Factors the next column, and tells whether it is new. One that is not gets a zero pivot.
    fn add_column(&mut self) -> bool {
        let (earlier, later) = self.rows.split_at_mut(self.done);
        let row = &mut later[0];
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for (j, other) in earlier.iter().enumerate() {
            row[j] = if other[j] == 0.0 { 0.0 } else { (row[j] - dot(&row[..j], other)) / other[j] };
        }
        let left = row[self.done] - dot(&row[..self.done], row);
        let new = left > TOLERANCE * row[self.done];
        row[self.done] = if new { left.sqrt() } else { 0.0 };
        self.done += 1;
        new
    }

    /// The weights of the earlier columns that make up a column that is not new.
    fn combination(&self, column: usize) -> Vec<f64> {
        let mut weights = self.rows[column][..column].to_vec();
        for (j, row) in self.rows[..column].iter().enumerate().rev().filter(|(j, row)| row[*j] != 0.0) {
            let weight = weights[j] / row[j];
            weights[..j].iter_mut().zip(row).for_each(|(earlier, entry)| *earlier -= weight * entry);
            weights[j] = weight;
        }
        weights
    }
}

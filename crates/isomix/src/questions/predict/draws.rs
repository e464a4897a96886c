//! The draws of predicted diets.

use super::{PredictOptions, Predicted};
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::input::Tables;
use crate::posterior::{Combination, Diet, map_all, with_positions};
use crate::table::Answer;

/// The most rows of draws in one answer.
const MOST_ROWS: usize = 5_000_000;

/// The draws behind [`predict`](super::predict). The table `draws` names each diet as `predictions` does, then has
/// `chain`, `draw` and a column for each source.
pub fn predict_draws(fit: &Fit, options: &PredictOptions, tables: &Tables) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let predicted = Predicted::new(fit, options, tables)?;
    let targets = &predicted.targets;
    let rows: usize = targets.iter().map(|target| target.part.draws.len()).sum();
    if rows > MOST_ROWS {
        let found = format!("that is {} rows of draws, and the limit is {}", thousands(rows), thousands(MOST_ROWS));
        return Err(Error::input("", found, "Ask for fewer values or points."));
    }
    let named = predicted.table("draws", |target| target.part.draws.len());
    let table = with_positions(named, &targets.iter().map(|target| target.part).collect::<Vec<_>>());
    let shares = map_all(targets, |target| combination.draws(&target.shares()));
    let table = combination.sums.iter().enumerate().fold(table, |table, (index, sum)| {
        table.with_numbers(&sum.name, shares.iter().flat_map(|draws| draws[index].iter().copied()))
    });
    Ok(Answer { tables: vec![table], notes: predicted.notes })
}

//! The columns of a table of draws.

use super::combine::Combination;
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::fit::Draws;
use crate::table::Table;

/// The most rows of draws that are made to order.
const MOST_ROWS: usize = 5_000_000;

/// Adds `chain` and `draw`, counted from 1, for one quantity after another with these `counts` of draws.
pub(crate) fn with_positions(table: Table, counts: &[usize]) -> Table {
    let positions = || counts.iter().flat_map(|&count| (0..count).map(move |draw| (draw, count / Draws::CHAINS)));
    table
        .with_integers("chain", positions().map(|(draw, length)| draw / length + 1))
        .with_integers("draw", positions().map(|(draw, length)| draw % length + 1))
}

/// Adds those and a column for each sum, given each diet's draws by sum.
pub(crate) fn with_draws(table: Table, combination: &Combination, diets: &[Vec<Vec<f64>>]) -> Table {
    let table = with_positions(table, &diets.iter().map(|draws| draws[0].len()).collect::<Vec<_>>());
    combination.sums.iter().enumerate().fold(table, |table, (index, sum)| {
        table.with_numbers(&sum.name, diets.iter().flat_map(|draws| draws[index].iter().copied()))
    })
}

/// Refuses a table of draws that would fill the memory.
pub(crate) fn few_enough_draws(rows: usize) -> Result<()> {
    if rows <= MOST_ROWS {
        return Ok(());
    }
    let found = format!("that is {} rows of draws, and the limit is {}", thousands(rows), thousands(MOST_ROWS));
    Err(Error::input("", found, "Ask for fewer groups, values or points."))
}

//! The combinations of levels that the mixtures have.

use crate::study::Covariate;

/// The observed combinations of some columns, ordered by the first column's levels, then the next's.
pub(super) struct Partition {
    /// Each row's combination.
    pub level_of: Vec<u32>,
    /// The first row that has each combination.
    pub first_rows: Vec<usize>,
}

impl Partition {
    pub(super) fn new<'a>(rows: usize, columns: impl IntoIterator<Item = &'a Covariate>) -> Self {
        let (mut level_of, mut count) = (vec![0; rows], rows.min(1));
        let columns: Vec<&Covariate> = columns.into_iter().collect();
        if !columns.is_empty() {
            let order = columns.iter().rev().fold((0..rows as u32).collect(), |order, column| sorted_by(order, column));
            for pair in order.windows(2) {
                let (previous, row) = (pair[0] as usize, pair[1] as usize);
                count += usize::from(columns.iter().any(|column| column.codes[previous] != column.codes[row]));
                level_of[row] = count as u32 - 1;
            }
        }
        let mut first_rows = vec![0; count];
        for (row, &level) in level_of.iter().enumerate().rev() {
            first_rows[level as usize] = row;
        }
        Self { level_of, first_rows }
    }

    /// Whether `column` is constant within every combination.
    pub(super) fn determines(&self, column: &Covariate) -> bool {
        let first = |level: u32| column.codes[self.first_rows[level as usize]];
        self.level_of.iter().zip(&column.codes).all(|(&level, &code)| code == first(level))
    }
}

/// A stable counting sort of rows.
fn sorted_by(rows: Vec<u32>, column: &Covariate) -> Vec<u32> {
    let mut next = vec![0; column.levels.len() + 1];
    for &code in &column.codes {
        next[code as usize + 1] += 1;
    }
    for level in 1..next.len() {
        next[level] += next[level - 1];
    }
    let mut sorted = vec![0; rows.len()];
    for row in rows {
        let slot = &mut next[column.codes[row as usize] as usize];
        sorted[*slot] = row;
        *slot += 1;
    }
    sorted
}

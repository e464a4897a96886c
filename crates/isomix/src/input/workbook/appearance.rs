//! What a sheet shows besides its cells' values, and the grid that both make together.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use calamine::{Data, Dimensions};

use super::shown::{self, NumberStyle};
use crate::base::sorting::SortShort;
use crate::error::Problem;
use crate::input::grid::Grid;

/// A row and a column, counted from 0.
pub type Position = (u32, u32);

/// The columns that a sheet can have.
const SHEET_COLUMNS: u32 = 1 << 14;

#[derive(Debug, Default)]
pub struct Appearance {
    /// The rows that are hidden or filtered out, counted from 0.
    pub hidden: Vec<Range<u32>>,
    pub merged: Vec<Dimensions>,
    /// What cells show in place of their value: an error, or the mark of a formula that was never computed.
    pub errors: BTreeMap<Position, String>,
    /// The styles of numbers, in formats that do not give one with each cell.
    pub styles: HashMap<Position, NumberStyle>,
}

/// Makes the grid of a sheet whose cells arrive row by row, from left to right.
pub struct Painter<'a> {
    grid: Grid,
    appearance: Appearance,
    place: &'a str,
    /// The far corner of each merged block, under its first cell.
    corners: HashMap<Position, Position>,
    /// The merged blocks that reach the current row: their last row, their columns and their text.
    blocks: Vec<(u32, Range<u32>, String)>,
    row: u32,
    cells: Vec<(u32, String)>,
}

impl<'a> Painter<'a> {
    pub fn new(appearance: Appearance, place: &'a str) -> Self {
        let corners = appearance.merged.iter().map(|block| (block.start, block.end)).collect();
        Self { grid: Grid::new(None), appearance, place, corners, blocks: Vec::new(), row: 0, cells: Vec::new() }
    }

    pub fn push(&mut self, position: Position, value: &Data, style: Option<NumberStyle>) -> Result<(), Problem> {
        let is_error = self.appearance.errors.contains_key(&position);
        self.put_errors(position)?;
        if is_error {
            return Ok(());
        }
        let style = style.or_else(|| self.appearance.styles.get(&position).copied());
        self.put(
            position,
            shown::text(value, style.unwrap_or_default()),
            matches!(value, Data::Float(_) | Data::Int(_)),
        )
    }

    pub fn finish(mut self) -> Result<Grid, Problem> {
        self.put_errors((u32::MAX, u32::MAX))?;
        self.end_row()?;
        self.appearance.hidden.sort_short_by_key(|rows| rows.start);
        self.grid.hidden = self.appearance.hidden;
        Ok(self.grid)
    }

    fn put_errors(&mut self, up_to: Position) -> Result<(), Problem> {
        while let Some(error) = self.appearance.errors.first_entry().filter(|error| *error.key() <= up_to) {
            let (position, text) = error.remove_entry();
            self.put(position, text, false)?;
        }
        Ok(())
    }

    fn put(&mut self, (row, column): Position, text: String, is_number: bool) -> Result<(), Problem> {
        if text.is_empty() {
            return Ok(());
        }
        if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        if let Some(&(bottom, right)) = self.corners.get(&(row, column)) {
            // Words that span columns are a title or a heading over them, and not a value of each.
            let right = if is_number { right } else { column };
            self.blocks.push((bottom, column..right.min(SHEET_COLUMNS) + 1, text.clone()));
        }
        self.cells.push((column.min(SHEET_COLUMNS), text));
        Ok(())
    }

    /// A merged cell's text goes into each of its rows that holds anything else.
    fn end_row(&mut self) -> Result<(), Problem> {
        self.blocks.retain(|(bottom, ..)| *bottom >= self.row);
        let merged = self.blocks.iter().flat_map(|(_, columns, text)| columns.clone().map(|at| (at, text.clone())));
        self.cells.splice(..0, merged.take(SHEET_COLUMNS as usize));
        self.cells.sort_by_key(|&(column, _)| column);
        self.cells.dedup_by_key(|&mut (column, _)| column);
        for (column, text) in self.cells.drain(..) {
            self.grid.push(self.row.saturating_add(1), column as usize, &text);
            self.grid.check_size(self.place)?;
        }
        Ok(())
    }
}

//! The cells of a text file or a sheet, before any is known to be a header.

use std::ops::Range;

use crate::base::limits::{MAX_CELLS, MAX_ROWS, at_most, at_most_bytes};
use crate::base::text::trim;
use crate::error::Problem;

/// Rows of trimmed text, in one allocation. Empty rows, and empty cells that end a row, take no room.
#[derive(Debug)]
pub struct Grid {
    text: String,
    /// Where each cell starts in `text`, and where the last ends.
    cells: Vec<u32>,
    /// Where each row starts in `cells`, and where the last ends.
    rows: Vec<u32>,
    /// Each row's number as the user sees it.
    numbers: Vec<u32>,
    /// What separates the cells, in a text file.
    pub separator: Option<u8>,
    /// In a text file, the cells of each row with the empty ones that end it.
    pub lengths: Vec<u32>,
    /// In a sheet, the rows that are not shown, in order and counted from 0.
    pub hidden: Vec<Range<u32>>,
}

impl Grid {
    pub fn new(separator: Option<u8>) -> Self {
        let (numbers, lengths, hidden) = Default::default();
        Self { text: String::new(), cells: vec![0], rows: vec![0], numbers, separator, lengths, hidden }
    }

    /// Adds a cell. Cells arrive row by row, from left to right.
    pub fn push(&mut self, number: u32, column: usize, text: &str) {
        let text = trim(text);
        // Spreadsheets, and isomix itself, put an apostrophe before text that would otherwise be a formula.
        let text = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text);
        if text.is_empty() {
            return;
        }
        if self.numbers.last() != Some(&number) {
            self.numbers.push(number);
            self.rows.push(self.cells.len() as u32 - 1);
        }
        let row = self.len() - 1;
        let start = self.rows[row] as usize;
        self.cells.resize(self.cells.len().max(start + column + 1), self.text.len() as u32);
        self.text.push_str(text);
        self.cells.push(self.text.len() as u32);
        self.rows[row + 1] = self.cells.len() as u32 - 1;
    }

    /// Refuses a grid that has grown past the limits.
    pub fn check_size(&self, place: &str) -> Result<(), Problem> {
        at_most(self.len().saturating_sub(1), MAX_ROWS, "rows", place)?;
        at_most(self.cells.len(), MAX_CELLS, "cells", place)?;
        at_most_bytes(self.text.len() as u64, "MiB of text", place)
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// A row's number as the user sees it.
    pub fn number(&self, row: usize) -> u32 {
        self.numbers[row]
    }

    /// Whether a sheet does not show this row.
    pub fn is_hidden(&self, row: usize) -> bool {
        let index = self.number(row) - 1;
        self.hidden.get(self.hidden.partition_point(|rows| rows.end <= index)).is_some_and(|rows| rows.contains(&index))
    }

    /// The cells of a row up to the last that holds anything.
    pub fn width(&self, row: usize) -> usize {
        (self.rows[row + 1] - self.rows[row]) as usize
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let cell = self.rows[row] as usize + column;
        &self.text[self.cells[cell] as usize..self.cells[cell + 1] as usize]
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// Whether any cell from `row` on has a comma.
    pub fn has_comma_from(&self, row: usize) -> bool {
        self.text[self.cells[self.rows[row] as usize] as usize..].contains(',')
    }
}

//! Products of small matrices, a tile at a time so that the sums stay in registers.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, splat};

/// Nine sums and the entries that they share fit the sixteen registers of AVX2.
const TILE: usize = 3;

/// Repeats an expression for the smallest sizes, so that its loops unroll.
macro_rules! with_size {
    ($size:ident = $value:expr => $body:expr) => {
        match $value {
            $size @ 2 => $body,
            $size @ 3 => $body,
            $size => $body,
        }
    };
}
pub(super) use with_size;

/// A part of a matrix, with its diagonal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    Lower,
    Upper,
}

/// A matrix, row after row, that is zero outside one part.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    entries: &'a [T],
    count: usize,
    width: usize,
    part: Part,
}

impl<'a, T> Rows<'a, T> {
    #[inline(always)]
    pub fn new(entries: &'a [T], count: usize, width: usize) -> Self {
        Self { entries: &entries[..count * width], count, width, part: Part::Whole }
    }

    #[inline(always)]
    pub fn square(entries: &'a [T], size: usize, part: Part) -> Self {
        Self { part, ..Self::new(entries, size, size) }
    }

    /// The first and the last column, plus one, in which the tile from row `first` may not be zero.
    #[inline(always)]
    fn span(&self, first: usize) -> (usize, usize) {
        match self.part {
            Part::Whole => (0, self.width),
            Part::Lower => (0, self.width.min(first + TILE)),
            Part::Upper => (first, self.width),
        }
    }

    /// Some columns of the tile from row `first`. The last row fills up a tile that lacks some.
    #[inline(always)]
    fn tile(&self, first: usize, start: usize, length: usize) -> [&'a [T]; TILE] {
        let row = |i: usize| &self.entries[(first + i).min(self.count - 1) * self.width + start..][..length];
        [row(0), row(1), row(2)]
    }
}

/// Gives `store` the row, the column and the value of each entry of `left rightᵀ`, or only of its
/// `lower` triangle.
#[inline(always)]
pub fn products<S: Simd, L: Copy + SimdInto<Lanes<S>, S>, R: Copy + SimdInto<Lanes<S>, S>>(
    simd: S,
    (left, right): (Rows<'_, L>, Rows<'_, R>),
    lower: bool,
    mut store: impl FnMut(usize, usize, Lanes<S>),
) {
    for a in (0..left.count).step_by(TILE) {
        for b in (0..if lower { a + 1 } else { right.count }).step_by(TILE) {
            let (start, end) = (left.span(a).0.max(right.span(b).0), left.span(a).1.min(right.span(b).1));
            let length = end.saturating_sub(start);
            let (rows, columns) = (left.tile(a, start, length), right.tile(b, start, length));
            let mut sums = [[splat(simd, 0.0); TILE]; TILE];
            for c in 0..length {
                for i in 0..TILE {
                    let entry: Lanes<S> = rows[i][c].simd_into(simd);
                    for j in 0..TILE {
                        sums[i][j] = entry.mul_add(columns[j][c], sums[i][j]);
                    }
                }
            }
            // An iterator that owned the sums would copy them through memory.
            for (i, sums) in sums.iter().enumerate() {
                for (j, &sum) in sums.iter().enumerate() {
                    if a + i < left.count && b + j < if lower { a + i + 1 } else { right.count } {
                        store(a + i, b + j, sum);
                    }
                }
            }
        }
    }
}

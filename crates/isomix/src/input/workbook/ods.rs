//! The size of an ods workbook, and the appearance of its sheets.

use std::io::BufRead;
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::appearance::{Appearance, Position};
use super::shown::NumberStyle;
use super::{Failure, attribute, damaged};
use crate::base::limits::{MAX_ODS_CELLS, at_most, at_most_bytes};
use crate::error::Problem;
use crate::input::number::UNCOMPUTED;

/// The part that holds every sheet.
pub const CONTENT: &str = "content.xml";

/// A count of repeats or of cells spanned, which is 1 unless it is given.
fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

/// The appearance of sheet number `index`, in contents that have passed [`check_repeats`].
pub fn appearance(content: impl BufRead, index: usize) -> Result<Appearance, Failure> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let (mut appearance, mut tables) = (Appearance::default(), 0);
    // The rows and columns that the current cell is repeated over, and whether its text is an error.
    let (mut rows, mut columns, mut is_error) = (0..0u32, 0..0u32, false);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer)?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "table" => tables += 1,
                _ if tables != index + 1 => {}
                "table-row" => {
                    (rows, columns) = (rows.end..rows.end.saturating_add(count(tag, "number-rows-repeated")), 0..0);
                    let is_hidden = attribute(tag, "visibility").is_some_and(|visibility| visibility != "visible");
                    appearance.hidden.extend(is_hidden.then(|| rows.clone()));
                }
                "table-cell" | "covered-table-cell" => {
                    columns = columns.end..columns.end.saturating_add(count(tag, "number-columns-repeated"));
                    is_error = describe(tag, cells(&rows, &columns), (rows.start, columns.start), &mut appearance);
                    // A formula that gives empty text has no type either, but it has a paragraph.
                    let has = |name| attribute(tag, name).is_some();
                    if matches!(event, Event::Empty(_)) && has("formula") && !has("value-type") {
                        appearance.errors.extend(cells(&rows, &columns).map(|cell| (cell, UNCOMPUTED.into())));
                    }
                }
                _ => {}
            },
            Event::Text(text) if is_error && !text.trim_ascii().is_empty() => {
                appearance.errors.extend(cells(&rows, &columns).map(|cell| (cell, text.to_string())));
                is_error = false;
            }
            Event::Eof => return Ok(appearance),
            _ => {}
        }
    }
}

fn cells(rows: &Range<u32>, columns: &Range<u32>) -> impl Iterator<Item = Position> {
    rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column)))
}

/// Records what a cell's tag says of it, and tells whether it shows an error.
fn describe(
    tag: &BytesStart,
    copies: impl Iterator<Item = Position>,
    start: Position,
    appearance: &mut Appearance,
) -> bool {
    let far = |first: u32, name: &str| first.saturating_add(count(tag, name).saturating_sub(1));
    let end = (far(start.0, "number-rows-spanned"), far(start.1, "number-columns-spanned"));
    appearance.merged.extend((end != start).then(|| Dimensions::new(start, end)));
    // LibreOffice gives the type twice, and only its own attribute can say `error`.
    let kinds = tag.attributes().flatten().filter(|pair| pair.key.local_name().as_ref() == "value-type");
    let kinds: Vec<_> = kinds.map(|pair| pair.value).collect();
    if kinds.iter().any(|kind| kind == "percentage") {
        appearance.styles.extend(copies.map(|cell| (cell, NumberStyle::Percent)));
    }
    kinds.iter().any(|kind| kind == "error")
}

/// A few bytes of an ods sheet can repeat a cell millions of times, and the reader lays them all out.
pub fn check_repeats(content: impl BufRead, file: &str) -> Result<(), Problem> {
    let mut reader = quick_xml::Reader::from_reader(content);
    let mut buffer = Vec::new();
    // The ends of the current row and cell, the extent of the sheet's values, and what came before.
    let (mut row, mut column, mut height, mut width, mut earlier) = (0, 0, 0, 0, 0);
    let (mut row_copies, mut cell_copies, mut text) = (1usize, 1, 0u64);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| damaged(file, error))? {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "table" => (earlier, row, height, width) = (earlier + height * width, 0, 0, 0),
                "table-row" => {
                    row_copies = count(&tag, "number-rows-repeated") as usize;
                    (row, column) = (row + row_copies, 0);
                }
                "table-cell" | "covered-table-cell" => {
                    cell_copies = count(&tag, "number-columns-repeated") as usize;
                    column += cell_copies;
                    let fills = |name: &str| name.contains("value") || name == "formula";
                    if tag.attributes().flatten().any(|pair| fills(pair.key.local_name().as_ref())) {
                        (height, width) = (row, width.max(column));
                        at_most(height.saturating_mul(width).saturating_add(earlier), MAX_ODS_CELLS, "cells", file)?;
                    }
                }
                _ => {}
            },
            Event::Text(words) => {
                text = text.saturating_add(
                    words.len().saturating_mul(row_copies).saturating_mul(cell_copies) as u64
                        * u64::from(height == row && !words.trim_ascii().is_empty()),
                );
                at_most_bytes(text, "MiB of text", file)?;
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

//! The sheets of an xlsx, xls or ods workbook become grids.

use std::io::{BufReader, Cursor};

use calamine::{Data, Reader, SheetType, Sheets};
use quick_xml::events::{BytesStart, Event};

use super::grid::Grid;
use super::limits::{MAX_ODS_CELLS, at_most, at_most_bytes};
use crate::error::Problem;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// An open workbook.
pub struct Workbook<'a>(Sheets<Cursor<&'a [u8]>>);

impl<'a> Workbook<'a> {
    /// Whether a file's contents are a workbook, whatever its name.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
    }

    pub fn open(bytes: &'a [u8], file: &str) -> Result<Self, Problem> {
        if bytes.starts_with(ZIP) {
            check_unpacked_size(bytes, file)?;
        }
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map(Self).map_err(|error| damaged(file, error))
    }

    /// The names of the sheets that have cells.
    pub fn sheets(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter();
        sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect()
    }

    pub fn grid(&mut self, sheet: &str, place: &str) -> Result<Grid, Problem> {
        let mut grid = Grid::new(None);
        let mut push = |row: u32, column: u32, value: &Data| {
            grid.push(row.saturating_add(1), column.min(1 << 14) as usize, &text(value));
            grid.check_size(place)
        };
        // Streamed, an xlsx sheet costs only the cells that it has, however far apart they are.
        if let Sheets::Xlsx(workbook) = &mut self.0 {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(place, error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| damaged(place, error))? {
                let (row, column) = cell.get_position();
                push(row, column, &cell.get_value().clone().into())?;
            }
        } else {
            let range = self.0.worksheet_range(sheet).map_err(|error| damaged(place, error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                push(top + row as u32, left + column as u32, value)?;
            }
        }
        Ok(grid)
    }
}

/// A cell as text. A number keeps every digit, and a date is written year first.
fn text(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            // A sheet stores the fatty acid 16:0 as a time of day.
            (.., hour, minute, 0, _) if time.as_f64() < 1.0 => format!("{hour}:{minute}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        Data::Bool(flag) => flag.to_string().to_uppercase(),
        other => other.to_string(),
    }
}

fn damaged(place: &str, error: impl std::fmt::Display) -> Problem {
    let remedy = "Save it again as xlsx or CSV, without a password.";
    Problem::new(place, format!("this cannot be read as a workbook ({error})"), remedy)
}

fn check_unpacked_size(bytes: &[u8], file: &str) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(file, error))?;
    let mut size = 0u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index).map_err(|error| damaged(file, error))?.size());
    }
    at_most_bytes(size, "MiB in it once it is unpacked", file)?;
    match archive.by_name("content.xml") {
        Ok(content) => check_repeats(BufReader::new(content), file),
        Err(_) => Ok(()),
    }
}

/// A few bytes of an ods sheet can repeat a cell millions of times, and the reader lays them all out.
fn check_repeats(content: impl std::io::BufRead, file: &str) -> Result<(), Problem> {
    let repeats = |tag: &BytesStart, name: &str| -> usize {
        let value = || tag.try_get_attribute(name).ok()??.value.parse::<u32>().ok();
        value().unwrap_or(1) as usize
    };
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
                    row_copies = repeats(&tag, "table:number-rows-repeated");
                    (row, column) = (row + row_copies, 0);
                }
                "table-cell" | "covered-table-cell" => {
                    cell_copies = repeats(&tag, "table:number-columns-repeated");
                    column += cell_copies;
                    if tag.attributes().flatten().any(|pair| pair.key.local_name().as_ref().contains("value")) {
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

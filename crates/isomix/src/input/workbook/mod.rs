//! The sheets of an xlsx, xls or ods workbook become grids of what a spreadsheet program shows.
//!
//! calamine gives the cells' values. What it leaves out, such as hidden rows, is read by a module for each format.

mod appearance;
mod ods;
mod shown;
mod xls;
mod xlsx;

use std::io::{BufReader, Cursor};

use calamine::{Reader, SheetType, SheetVisible, Sheets};

use super::grid::Grid;
use crate::base::limits::at_most_bytes;
use crate::error::Problem;
use appearance::{Appearance, Painter};
use shown::NumberStyle;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

/// An open workbook.
pub struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    bytes: &'a [u8],
}

impl<'a> Workbook<'a> {
    /// Whether a file's contents are a workbook, whatever its name.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
    }

    pub fn open(bytes: &'a [u8], file: &str) -> Result<Self, Problem> {
        if bytes.starts_with(ZIP) {
            check_unpacked_size(bytes, file)?;
        }
        let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| damaged(file, error))?;
        Ok(Self { sheets, bytes })
    }

    /// The names of the sheets that have cells.
    pub fn sheets(&self) -> Vec<String> {
        let sheets = self.sheets.sheets_metadata().iter();
        sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect()
    }

    /// Whether a sheet has no tab.
    pub fn is_hidden(&self, name: &str) -> bool {
        self.sheets.sheets_metadata().iter().any(|sheet| sheet.name == name && sheet.visible != SheetVisible::Visible)
    }

    pub fn grid(&mut self, sheet: &str, place: &str) -> Result<Grid, Problem> {
        let mut painter = Painter::new(self.appearance(sheet, place)?, place);
        // Streamed, an xlsx sheet costs only the cells that it has, however far apart they are.
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(place, error))?;
            let codes = cells.styles().iter().map(|style| style.number_format.as_ref());
            let styles: Vec<NumberStyle> = codes
                .map(|format| format.map(|format| NumberStyle::of(&format.format_code)).unwrap_or_default())
                .collect();
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(|error| damaged(place, error))? {
                painter.push(cell.get_position(), &cell.get_value().clone().into(), styles.get(style).copied())?;
            }
        } else {
            let range = self.sheets.worksheet_range(sheet).map_err(|error| damaged(place, error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                painter.push((top + row as u32, left + column as u32), value, None)?;
            }
        }
        painter.finish()
    }

    fn appearance(&self, sheet: &str, place: &str) -> Result<Appearance, Problem> {
        let index = self.sheets.sheets_metadata().iter().position(|other| other.name == sheet).unwrap_or(0);
        let archive = || Archive::new(Cursor::new(self.bytes));
        let read = || -> Result<Appearance, Failure> {
            match &self.sheets {
                Sheets::Xlsx(_) => xlsx::appearance(&mut archive()?, index),
                Sheets::Ods(_) => ods::appearance(BufReader::new(archive()?.by_name(ods::CONTENT)?), index),
                Sheets::Xls(workbook) => Ok(Appearance {
                    merged: workbook.merge_cells_by_sheet_name(sheet)?,
                    ..xls::appearance(self.bytes, index)?
                }),
                Sheets::Xlsb(_) => Ok(Appearance::default()),
            }
        };
        read().map_err(|error| damaged(place, error))
    }
}

/// Why a part of a workbook cannot be read.
type Failure = Box<dyn std::error::Error>;

/// The value of an XML attribute, whatever its namespace.
fn attribute(tag: &quick_xml::events::BytesStart, name: &str) -> Option<String> {
    let mut pairs = tag.attributes();
    let pair = pairs.with_checks(false).flatten().find(|pair| pair.key.local_name().as_ref() == name)?;
    Some(pair.value.into_owned())
}

fn damaged(place: &str, error: impl std::fmt::Display) -> Problem {
    let remedy = "Save it again as xlsx or CSV, without a password.";
    Problem::new(place, format!("this cannot be read as a workbook ({error})"), remedy)
}

fn check_unpacked_size(bytes: &[u8], file: &str) -> Result<(), Problem> {
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(|error| damaged(file, error))?;
    let mut size = 0u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index).map_err(|error| damaged(file, error))?.size());
    }
    at_most_bytes(size, "MiB in it once it is unpacked", file)?;
    match archive.by_name(ods::CONTENT) {
        Ok(content) => ods::check_repeats(BufReader::new(content), file),
        Err(_) => Ok(()),
    }
}

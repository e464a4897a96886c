//! Answers as xlsx workbooks.

use std::ops::Range;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::storage::temporary_remedy;
use isomix::error::{Error, Result};
use isomix::table::{Answer, Table, Values};

/// What a sheet holds below its header, and what a cell holds.
const SHEET_ROWS: usize = (1 << 20) - 1;
const CELL_CHARS: usize = 32_767;

/// A longer sheet goes through a temporary file, if there can be one. In memory a row takes about 2 KB.
const ROWS_IN_MEMORY: usize = 20_000;

/// The number that a sheet has for 1970-01-01.
const DAYS_TO_1970: f64 = 25_569.0;

/// A workbook with a sheet for each table and one for the notes. Text is never a formula, and a table
/// that is too long for a sheet goes on in the next.
pub fn to_xlsx(answer: &Answer) -> Result<Vec<u8>> {
    workbook(answer).map_err(|error| {
        let remedy =
            if let XlsxError::IoError(_) = error { format!("\n  {}", temporary_remedy()) } else { String::new() };
        Error::Failed(format!("the workbook could not be made: {error}{remedy}"))
    })
}

fn workbook(answer: &Answer) -> std::result::Result<Vec<u8>, XlsxError> {
    let notes = Table::new("notes")
        .with_text("code", answer.notes.iter().map(|note| &note.code))
        .with_text("text", answer.notes.iter().map(|note| &note.text));
    let mut workbook = Workbook::new();
    for table in answer.tables.iter().chain([&notes]) {
        for (page, start) in (0..table.rows().max(1)).step_by(SHEET_ROWS).enumerate() {
            let name = if page == 0 { table.name.clone() } else { format!("{} {}", table.name, page + 1) };
            let rows = start..table.rows().min(start + SHEET_ROWS);
            let is_long = rows.len() > ROWS_IN_MEMORY && !cfg!(target_family = "wasm");
            let sheet = match is_long.then(|| workbook.add_worksheet_with_constant_memory()) {
                Some(Ok(sheet)) => sheet,
                _ => workbook.add_worksheet(),
            };
            fill(sheet.set_name(name)?, table, rows)?;
        }
    }
    workbook.save_to_buffer()
}

fn fill(sheet: &mut Worksheet, table: &Table, rows: Range<usize>) -> std::result::Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    let fitted = |text: &str| text.chars().take(CELL_CHARS).collect::<String>();
    for (header, across) in table.headers().into_iter().zip(0..) {
        sheet.write_string_with_format(0, across, fitted(&header), &bold)?;
    }
    // A sheet in a file takes its rows in order, and `autofit` sees only its last.
    for (column, across) in table.columns.iter().zip(0..).filter(|_| rows.len() > ROWS_IN_MEMORY) {
        let Values::Text(values) = &column.values else { continue };
        let longest = values[rows.clone()].iter().flatten().map(|text| text.chars().count()).max().unwrap_or(0);
        sheet.set_column_width(across, longest.clamp(8, 60) as f64 + 1.0)?;
    }
    for (row, down) in rows.zip(1..) {
        for (column, across) in table.columns.iter().zip(0..) {
            match &column.values {
                Values::Text(values) => sheet.write(down, across, values[row].as_deref().map(fitted))?,
                Values::Number(values) => {
                    sheet.write(down, across, Some(values[row]).filter(|value| !value.is_nan()))?
                }
                Values::Integer(values) => sheet.write(down, across, values[row] as f64)?,
                Values::Date(values) if values[row].is_nan() => continue,
                Values::Date(values) => {
                    let format = Format::new().set_num_format(if values[row].fract() == 0.0 {
                        "yyyy-mm-dd"
                    } else {
                        "yyyy-mm-dd hh:mm"
                    });
                    sheet
                        .write_with_format(down, across, values[row] + DAYS_TO_1970, &format)?
                        .set_column_width(across, 16)?
                }
                Values::Flag(values) => sheet.write(down, across, values[row])?,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?.autofit();
    Ok(())
}

#[test]
fn a_workbook_holds_text_and_no_formula() {
    use calamine::{Data, Reader};
    let table = Table::new("summary").with_text("source", ["=1+1", "b"]).with_numbers("mean", [0.1 + 0.2, f64::NAN]);
    let bytes = to_xlsx(&Answer { tables: vec![table], notes: Vec::new() }).unwrap();
    let mut workbook = calamine::Xlsx::new(std::io::Cursor::new(bytes)).unwrap();
    assert_eq!(workbook.sheet_names(), ["summary", "notes"]);
    let cells = workbook.worksheet_range("summary").unwrap();
    assert_eq!(cells[(1, 0)], Data::String("=1+1".into()));
    assert_eq!((&cells[(1, 1)], &cells[(2, 1)]), (&Data::Float(0.1 + 0.2), &Data::Empty));
    assert!(workbook.worksheet_formula("summary").unwrap().is_empty());
}

#[test]
fn a_long_sheet_has_every_row() {
    use calamine::{Data, Reader};
    let rows = 0..ROWS_IN_MEMORY + 1;
    let table =
        Table::new("summary").with_text("group", rows.clone().map(|row| format!("={row}"))).with_integers("n", rows);
    let bytes = to_xlsx(&Answer { tables: vec![table], notes: Vec::new() }).unwrap();
    let cells = calamine::Xlsx::new(std::io::Cursor::new(bytes)).unwrap().worksheet_range("summary").unwrap();
    assert_eq!(cells.get_size(), (ROWS_IN_MEMORY + 2, 2));
    let is_whole = |(row, cells): (usize, &[Data])| cells == [Data::String(format!("={row}")), Data::Float(row as f64)];
    assert!(cells.rows().skip(1).enumerate().all(is_whole));
}

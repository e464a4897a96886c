//! Delimited text becomes a grid.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::grid::Grid;
use super::layout;
use crate::base::limits::{MAX_COLUMNS, MAX_LINE_BYTES, MAX_ROWS, at_most};
use crate::error::Problem;
use crate::settings::{Encodings, Settings, place};

/// Where several read a file equally well, as with a single column, the last is taken.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// How much of a file decides its separator.
const SAMPLE_BYTES: usize = 1 << 17;

/// The cells of the text file called `file`.
pub fn read(bytes: &[u8], file: &str, settings: &Settings) -> Result<Grid, Problem> {
    let mut text = decode(bytes, file, settings)?;
    let lines = |end: u8| text.bytes().filter(|&byte| byte == end).count();
    let returns = lines(b'\r');
    at_most(lines(b'\n').max(returns).saturating_sub(1), MAX_ROWS, "rows", file)?;
    if returns > 0 {
        text = Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    at_most(text.split('\n').map(str::len).max().unwrap_or(0), MAX_LINE_BYTES, "bytes in one line", file)?;
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let mut merits = Vec::new();
    // All that do not occur read it alike.
    let absent = SEPARATORS.into_iter().rfind(|separator| !sample.as_bytes().contains(separator));
    for separator in SEPARATORS.into_iter().filter(|own| absent == Some(*own) || sample.as_bytes().contains(own)) {
        merits.push((layout::merit(&split(sample, separator, layout::SAMPLE_ROWS, file)?), separator));
    }
    let separator = merits.into_iter().max_by_key(|&(merit, _)| merit).map_or(b',', |(_, separator)| separator);
    let grid = split(&text, separator, usize::MAX, file)?;
    if text.contains('"') {
        check_quotes(&grid, file)?;
    }
    Ok(grid)
}

fn decode<'a>(bytes: &'a [u8], file: &str, settings: &Settings) -> Result<Cow<'a, str>, Problem> {
    let label = match &settings.encoding {
        // One name for all files stands for those that are not UTF-8, which it would garble.
        Some(Encodings::All(label)) if bytes.is_ascii() || bytes.contains(&0) || str::from_utf8(bytes).is_err() => {
            label
        }
        Some(Encodings::ByTable(labels)) => {
            labels.iter().find(|(key, _)| settings.path(key) == Some(file)).map_or("UTF-8", |(_, label)| label)
        }
        _ => "UTF-8",
    };
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        let remedy = "Use a name such as `utf-8`, `windows-1252`, `latin1`, `macintosh` or `shift_jis`.";
        Problem::new(place("encoding"), format!("`{label}` is not an encoding"), remedy)
    })?;
    let (text, used, malformed) = encoding.decode(bytes);
    match text.find('\0').or(malformed.then(|| text.find('\u{fffd}')).flatten()) {
        None => Ok(text),
        Some(at) => Err(Problem::new(
            format!("{file}, row {}", 1 + text[..at].matches('\n').count().max(text[..at].matches('\r').count())),
            format!("this is not {} text", used.name()),
            "Save the file as CSV UTF-8, or name its encoding, as in `encoding = \"windows-1252\"`.",
        )),
    }
}

fn split(text: &str, separator: u8, most_rows: usize, file: &str) -> Result<Grid, Problem> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut grid = Grid::new(Some(separator));
    let mut record = csv::StringRecord::new();
    while grid.len() < most_rows {
        // The reader's position is before the empty lines that it skips.
        let start = reader.position();
        let empty = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let number = (start.line() as usize + empty) as u32;
        let unreadable = |error: csv::Error| Problem::new(file, error.to_string(), "Save it again as CSV.");
        if !reader.read_record(&mut record).map_err(unreadable)? {
            break;
        }
        if record.len() > MAX_COLUMNS {
            at_most(record.iter().filter(|cell| !cell.is_empty()).count(), MAX_COLUMNS, "columns", file)?;
        }
        for (column, cell) in record.iter().enumerate() {
            // After a space, the reader takes quotes for part of the cell.
            let quoted = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
            grid.push(number, column, quoted.unwrap_or(cell));
        }
        grid.lengths.resize(grid.len(), record.len() as u32);
        grid.check_size(file)?;
    }
    Ok(grid)
}

/// A quote that is never closed swallows the rows after it.
fn check_quotes(grid: &Grid, file: &str) -> Result<(), Problem> {
    let separator = grid.separator.map_or(',', char::from);
    let width = (0..grid.len()).map(|row| grid.width(row)).max().unwrap_or(0).max(2);
    let swallows = |cell: &str| cell.lines().skip(1).any(|line| line.split(separator).count() >= width);
    match (0..grid.len()).find(|&row| grid.row(row).any(swallows)) {
        None => Ok(()),
        Some(row) => Err(Problem::new(
            format!("{file}, row {}", grid.number(row)),
            "a quote (\") opens here and takes in the rows after it",
            "Close the quote or remove it.",
        )),
    }
}

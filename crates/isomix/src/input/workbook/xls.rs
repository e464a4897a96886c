//! The hidden rows and the number formats of an xls sheet, from the records that [MS-XLS] describes.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use super::Failure;
use super::appearance::Appearance;
use super::shown::NumberStyle;

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000a;
const SHEET: u16 = 0x0085;
const NUMBERS: u16 = 0x00bd;
const CELL_FORMAT: u16 = 0x00e0;
const NUMBER: u16 = 0x0203;
const ROW: u16 = 0x0208;
const SHORT_NUMBER: u16 = 0x027e;
const FORMAT_CODE: u16 = 0x041e;

/// The flag of a row that has no height.
const HIDDEN: u16 = 0x20;

/// The appearance of sheet number `index`, apart from its merged cells.
pub fn appearance(bytes: &[u8], index: usize) -> Result<Appearance, Failure> {
    let (mut file, mut stream) = (cfb::CompoundFile::open(Cursor::new(bytes))?, Vec::new());
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;
    let built_in = [(2, "0.00"), (9, "0%"), (10, "0.00%")];
    let mut formats: HashMap<u16, NumberStyle> = built_in.map(|(id, code)| (id, NumberStyle::of(code))).into();
    let (mut starts, mut styles) = (Vec::new(), Vec::new());
    for (kind, data) in records(&stream) {
        match kind {
            SHEET => starts.push(usize::from(word(data, 0)) + (usize::from(word(data, 1)) << 16)),
            // The signs that matter in a code are ASCII, whether it has one byte or two for each.
            FORMAT_CODE => {
                let code: String =
                    data.iter().skip(5).filter(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect();
                formats.insert(word(data, 0), NumberStyle::of(&code));
            }
            CELL_FORMAT => styles.push(formats.get(&word(data, 1)).copied().unwrap_or_default()),
            _ => {}
        }
    }
    let mut appearance = Appearance::default();
    for (kind, data) in records(starts.get(index).and_then(|&start| stream.get(start..)).unwrap_or_default()) {
        let (row, column) = (u32::from(word(data, 0)), u32::from(word(data, 1)));
        let cells = match kind {
            NUMBER | SHORT_NUMBER | FORMULA => 1,
            NUMBERS => data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for cell in 0..cells {
            let style = styles.get(usize::from(word(data, 2 + 3 * cell))).filter(|&&style| style != NumberStyle::Plain);
            appearance.styles.extend(style.map(|&style| ((row, column + cell as u32), style)));
        }
        appearance.hidden.extend((kind == ROW && word(data, 6) & HIDDEN != 0).then(|| row..row + 1));
    }
    Ok(appearance)
}

/// The kind and the data of each record, up to the end of the workbook's own records or of a sheet's.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let next = move || {
        let head = rest.split_off(..4)?;
        Some((word(head, 0), rest.split_off(..usize::from(word(head, 1)))?))
    };
    std::iter::from_fn(next).take_while(|&(kind, _)| kind != END)
}

/// The 16-bit number at this index, or 0 past the end.
fn word(data: &[u8], index: usize) -> u16 {
    data.as_chunks().0.get(index).map_or(0, |&bytes| u16::from_le_bytes(bytes))
}

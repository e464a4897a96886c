//! The hidden rows, merged cells and uncomputed formulas of an xlsx sheet.

use std::io::BufReader;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::appearance::{Appearance, Position};
use super::{Archive, Failure, attribute};
use crate::base::limits::MAX_ROWS;
use crate::input::number::UNCOMPUTED;

/// What the XML has said so far of the current cell.
#[derive(Default)]
struct Cell {
    has_formula: bool,
    is_text: bool,
    has_value: bool,
    in_value: bool,
}

/// The appearance of sheet number `index`.
pub fn appearance(archive: &mut Archive, index: usize) -> Result<Appearance, Failure> {
    let (path, awaits_computing) = locate(archive, index)?;
    let (mut appearance, mut cell) = (Appearance::default(), Cell::default());
    // The row and the column of the current cell, counted from 1.
    let (mut row, mut column) = (0u32, 0u32);
    visit(archive, &path, |event| match event {
        Event::Start(tag) => match tag.local_name().as_ref() {
            "row" => {
                (row, column) = (attribute(tag, "r").and_then(|r| r.parse().ok()).unwrap_or(row.saturating_add(1)), 0);
                let is_flat = attribute(tag, "ht").is_some_and(|height| height.parse() == Ok(0.0));
                appearance.hidden.extend((is_flat || is_set(tag, "hidden")).then(|| row.saturating_sub(1)..row));
            }
            "c" => {
                let named = attribute(tag, "r").as_deref().and_then(position);
                (row, column) = named.map_or((row, column.saturating_add(1)), |(row, column)| (row + 1, column + 1));
                cell = Cell { is_text: attribute(tag, "t").is_some_and(|kind| kind == "str"), ..Cell::default() };
            }
            "f" => cell.has_formula = true,
            // A formula can give empty text.
            "v" => (cell.in_value, cell.has_value) = (true, cell.is_text),
            "is" => cell.has_value = true,
            "mergeCell" => appearance.merged.extend(attribute(tag, "ref").as_deref().and_then(block)),
            _ => {}
        },
        // Programs that write formulas without computing them leave a 0 and ask for everything to be computed.
        Event::Text(text) if cell.in_value => cell.has_value = !(awaits_computing && &**text == "0"),
        Event::End(tag) => {
            cell.in_value = false;
            let is_uncomputed = cell.has_formula && !cell.has_value && tag.local_name().as_ref() == "c";
            if is_uncomputed && appearance.errors.len() < MAX_ROWS {
                appearance.errors.insert((row.saturating_sub(1), column.saturating_sub(1)), UNCOMPUTED.into());
            }
        }
        _ => {}
    })?;
    Ok(appearance)
}

/// The path of sheet number `index`, and whether the workbook asks to be computed when it is opened.
fn locate(archive: &mut Archive, index: usize) -> Result<(String, bool), Failure> {
    let (mut ids, mut awaits_computing, mut target) = (Vec::new(), false, None);
    visit(archive, "/workbook.xml", |event| match event {
        Event::Start(tag) if tag.local_name().as_ref() == "sheet" => ids.push(attribute(tag, "id")),
        Event::Start(tag) => awaits_computing |= is_set(tag, "fullCalcOnLoad"),
        _ => {}
    })?;
    visit(archive, "/workbook.xml.rels", |event| match event {
        Event::Start(tag) if Some(&attribute(tag, "Id")) == ids.get(index) => target = attribute(tag, "Target"),
        _ => {}
    })?;
    Ok((target.ok_or("a sheet has no part")?.trim_start_matches(['/', '.']).into(), awaits_computing))
}

/// Visits the XML of the part whose path has this `ending`.
fn visit(archive: &mut Archive, ending: &str, mut visitor: impl FnMut(&Event)) -> Result<(), Failure> {
    let plain = |path: &str| path.to_lowercase().replace('\\', "/");
    let (parts, wanted) = (archive.len(), plain(ending));
    let is_wanted = |&index: &usize| {
        archive
            .by_index_raw(index)
            .is_ok_and(|part| plain(&String::from_utf8_lossy(part.name_raw())).ends_with(&wanted))
    };
    let index = (0..parts).find(is_wanted).ok_or_else(|| format!("it has no part {ending}"))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_index(index)?));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Eof => return Ok(()),
            event => visitor(&event),
        }
    }
}

fn is_set(tag: &BytesStart, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

/// The position of a cell such as `B7`.
fn position(name: &str) -> Option<Position> {
    let (letters, row) = name.split_at(name.find(|letter: char| !letter.is_ascii_uppercase()).filter(|&end| end <= 3)?);
    let column = letters.bytes().fold(0u32, |column, letter| 26 * column + u32::from(letter - b'A') + 1);
    Some((row.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

/// The corners of a block such as `C2:C4`.
fn block(name: &str) -> Option<Dimensions> {
    let (start, end) = name.split_once(':')?;
    Some(Dimensions::new(position(start)?, position(end)?))
}

//! One line of text as placed glyphs.

use std::ops::Range;

use rustybuzz::{Direction, UnicodeBuffer};
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::Font;

/// Shaped text. Lengths are in ems.
#[derive(Clone, Default)]
pub struct Line {
    /// The text.
    pub text: String,
    /// Its glyphs, left to right.
    pub glyphs: Vec<Glyph>,
    /// How far they reach.
    pub width: f64,
}

/// A glyph in a line.
#[derive(Clone)]
pub struct Glyph {
    /// Its font.
    pub font: &'static Font,
    /// Its number there; zero is the box that stands for a missing one.
    pub id: u16,
    /// How far right of the line's start it is, and how far above the baseline.
    pub at: [f64; 2],
    /// The bytes of the text that it shows.
    pub bytes: Range<usize>,
}

impl Line {
    /// Shapes `text`, each character in the first font that has it.
    pub fn new(text: &str) -> Self {
        let mut line = Self { text: text.into(), ..Self::default() };
        if text.is_empty() {
            return line;
        }
        let (levels, runs) = ParagraphBidiInfo::new(text, Some(Level::ltr())).visual_runs(0..text.len());
        for run in runs {
            let backwards = levels[run.start].is_rtl();
            let mut pieces = by_font(text, run);
            if backwards {
                pieces.reverse();
            }
            pieces.into_iter().for_each(|(font, bytes)| line.append(font, bytes, backwards));
        }
        line
    }

    fn append(&mut self, font: &'static Font, bytes: Range<usize>, backwards: bool) {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(&self.text[bytes.clone()]);
        buffer.set_direction(if backwards { Direction::RightToLeft } else { Direction::LeftToRight });
        let shaped = rustybuzz::shape(&font.face, &[], buffer);
        let start = |info: &rustybuzz::GlyphInfo| bytes.start + info.cluster as usize;
        let mut starts: Vec<usize> = shaped.glyph_infos().iter().map(start).collect();
        starts.sort_unstable();
        for (info, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let end = starts.get(starts.partition_point(|&other| other <= start(info))).copied().unwrap_or(bytes.end);
            let at = [self.width + font.ems(position.x_offset), font.ems(position.y_offset)];
            self.glyphs.push(Glyph { font, id: info.glyph_id as u16, at, bytes: start(info)..end });
            // The reader of an SVG may have the missing glyph, so it gets the room of a wide one.
            self.width += if info.glyph_id == 0 { 1.0 } else { font.ems(position.x_advance) };
        }
    }

    /// The characters that no font has.
    pub fn missing(&self) -> impl Iterator<Item = char> {
        self.glyphs.iter().filter(|glyph| glyph.id == 0).flat_map(|glyph| self.text[glyph.bytes.clone()].chars())
    }
}

/// Cuts a run where the font changes. Joiners and the like stay with the letter before them.
fn by_font(text: &str, run: Range<usize>) -> Vec<(&'static Font, Range<usize>)> {
    let mut pieces: Vec<(&'static Font, Range<usize>)> = Vec::new();
    for (offset, character) in text[run.clone()].char_indices() {
        let bytes = run.start + offset..run.start + offset + character.len_utf8();
        let joins = matches!(character, '\u{300}'..='\u{36f}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
        let before = pieces.last().map(|(font, _)| *font).filter(|font| joins && font.has(character));
        let font = before.or_else(|| Font::covering(character)).unwrap_or_else(Font::embedded);
        match pieces.last_mut() {
            Some((last, range)) if *last == font => range.end = bytes.end,
            _ => pieces.push((font, bytes)),
        }
    }
    pieces
}

//! Text broken into lines that fit.

use isomix::table::printable;

use super::Line;

/// The distance between baselines, in ems.
const LEADING: f64 = 1.2;

/// Lines of one size. Lengths are in points.
#[derive(Clone, Default)]
pub struct Block {
    /// The lines, top first; none for empty text.
    pub lines: Vec<Line>,
    /// The size of the type.
    pub size: f64,
}

impl Block {
    /// Text on one line.
    pub fn line(text: &str, size: f64) -> Self {
        Self::wrapped(text, size, f64::INFINITY)
    }

    /// Text in lines of at most `width`. They break between words, and inside a word that is too long.
    pub fn wrapped(text: &str, size: f64, width: f64) -> Self {
        let text = printable(text);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let line = Line::new(rest);
            if line.width * size <= width {
                lines.push(line);
                break;
            }
            let (head, tail) = rest.split_at(longest_fit(rest, width / size));
            lines.push(Line::new(head.trim_end()));
            rest = tail.trim_start();
        }
        Self { lines, size }
    }

    /// The width of its longest line.
    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| line.width * self.size).fold(0.0, f64::max)
    }

    /// The distance between its baselines.
    pub fn leading(&self) -> f64 {
        LEADING * self.size
    }

    /// The height of all its lines.
    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * self.leading()
    }
}

/// The length in bytes of the first line, which has at least one character.
fn longest_fit(text: &str, ems: f64) -> usize {
    let ends: Vec<usize> = text.char_indices().map(|(start, character)| start + character.len_utf8()).collect();
    let fitting = ends.partition_point(|&end| Line::new(text[..end].trim_end()).width <= ems).max(1);
    let breaks = |end: &&usize| text[..**end].ends_with([' ', '/', '-', '_', '=', ',']);
    *ends[..fitting].iter().rfind(breaks).unwrap_or(&ends[fitting - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str, width: f64) -> Vec<String> {
        Block::wrapped(text, 10.0, width).lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn lines_break_between_words_and_lose_nothing() {
        assert_eq!(lines("Marine particulate matter", 85.0), ["Marine particulate", "matter"]);
        assert_eq!(lines("Region=1/Pack=2", 50.0), ["Region=1/", "Pack=2"]);
        assert_eq!(lines("Enteromorpha", 30.0).concat(), "Enteromorpha");
        assert_eq!(lines("ab", 0.0), ["a", "b"]);
    }

    #[test]
    fn the_embedded_font_has_latin_greek_cyrillic_and_the_signs_of_isotopes() {
        let line = Line::new("Æøßłşệ δΔξω Жёї ⁰¹²³⁴⁵⁶⁷⁸⁹⁻₂ ‰±−×≤µ");
        assert!(line.glyphs.iter().all(|glyph| glyph.id != 0 && glyph.font == crate::text::Font::embedded()));
    }
}

//! The names of sources and levels: when two are the same, and how they are shown.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::error::suggest;
use crate::table::is_unprintable;

/// The name that stands for every level or source.
pub const ALL: &str = "all";

/// A name as the study keeps it: with a space for each character that [`crate::table::printable`] would spell
/// out, so that a header with a line break is the same as one without.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// The start of a cell or a line, for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// Without outer spaces, including those of no width.
pub fn trim(text: &str) -> &str {
    let ends = [text.as_bytes().first(), text.as_bytes().last()];
    if ends.into_iter().flatten().all(u8::is_ascii_graphic) {
        return text;
    }
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}'))
}

/// What is left of a name once case, outer spaces and the Unicode spelling are set aside.
pub fn fold(name: &str) -> String {
    let name = printable(name);
    let name = trim(&name);
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfkc().collect::<String>().to_lowercase() }
}

/// Whether two names differ as a slip of the finger does, and not as `Site 1` and `Site 2` or
/// `Grass A` and `Grass B` do.
pub fn is_slip(one: &str, other: &str) -> bool {
    let words = |name: &str| -> String {
        fold(name).split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 3).collect()
    };
    let short = one.len().max(other.len()) < 100;
    let edits = || strsim::osa_distance(&fold(one), &fold(other));
    let marks_only = || {
        fold(one).replace(|c: char| !c.is_alphanumeric(), "") == fold(other).replace(|c: char| !c.is_alphanumeric(), "")
    };
    short
        && words(one).len().max(words(other).len()) >= 5
        && edits() == 1
        && (words(one) != words(other) || marks_only())
}

/// A list of names in which others are looked up.
#[derive(Debug)]
pub struct Names<'a> {
    names: &'a [String],
    index: HashMap<String, usize>,
}

impl<'a> Names<'a> {
    /// An index of `names`.
    pub fn new(names: &'a [String]) -> Self {
        let mut index: HashMap<String, usize> =
            names.iter().enumerate().rev().map(|(i, name)| (key(name), i)).collect();
        index.extend(names.iter().enumerate().map(|(i, name)| (fold(name), i)));
        Self { names, index }
    }

    /// Where `name` is, whatever its case, and whether a number is written `1` or `1.0`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.get(&fold(name)).or_else(|| self.index.get(&key(name))).copied()
    }

    /// The remedy for a name that is not in the list.
    pub fn suggest(&self, name: &str) -> String {
        suggest(name, self.names)
    }
}

fn key(name: &str) -> String {
    let name = fold(name);
    name.parse::<f64>().ok().filter(|number| number.abs() < 1e15).map_or(name, |number| number.to_string())
}

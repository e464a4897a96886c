//! The names of sources and levels: when two are the same, and how they are shown.

use std::cell::OnceCell;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::dates::Notation;
use super::error::suggest;
use super::text::{trim, without_controls};

/// The name that stands for every level or source.
pub const ALL: &str = "all";

/// What is left of a name once case, outer spaces and the Unicode spelling are set aside.
pub fn fold(name: &str) -> String {
    let name = without_controls(name);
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
    /// The names by what they stand for, with `None` where several stand for the same.
    meanings: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> Names<'a> {
    /// An index of `names`.
    pub fn new(names: &'a [String]) -> Self {
        let index = names.iter().enumerate().map(|(i, name)| (fold(name), i)).collect();
        Self { names, index, meanings: OnceCell::new() }
    }

    /// Where `name` is, whatever its case.
    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        self.index.get(&fold(name)).copied()
    }

    /// Where `name` is or, failing that, the only name that is the same date or number. `1` finds `01` and `0.5`
    /// finds `0.50`, since programs drop such zeros, but `1.10` does not find `1.1`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| {
            let is_padded = name.ends_with('0') && name.parse().is_ok_and(|number: f64| number.fract() != 0.0);
            let meant = meaning(name).filter(|_| !is_padded)?;
            *self.meanings.get_or_init(|| meanings(self.names)).get(&meant)?
        })
    }

    /// The remedy for a name that is not in the list.
    pub fn suggest(&self, name: &str) -> String {
        suggest(name, self.names)
    }
}

fn meanings(names: &[String]) -> HashMap<String, Option<usize>> {
    let mut meanings = HashMap::new();
    for (index, meaning) in names.iter().enumerate().filter_map(|(index, name)| Some((index, meaning(name)?))) {
        meanings.entry(meaning).and_modify(|only| *only = None).or_insert(Some(index));
    }
    meanings
}

/// The date or the number that a name stands for. One with an exponent, such as `1E2`, is a code.
fn meaning(name: &str) -> Option<String> {
    let name = trim(name);
    let number = || name.parse::<f64>().ok().filter(|number| number.abs() < 1e15 && !name.contains(['e', 'E']));
    Notation::Date
        .read(name)
        .map(|days| Notation::Date.show(days))
        .or_else(|| number().map(|number| number.to_string()))
}

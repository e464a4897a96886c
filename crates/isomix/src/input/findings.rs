//! Everything that one pass over the input finds.

use serde_json::Value;

use super::limits::thousands;
use super::offers::Offers;
use super::printable;
use crate::error::{Error, Problem, Result};
use crate::settings::Settings;
use crate::table::{Note, NoteKind};

const MOST_PROBLEMS: usize = 100;

/// The problems that stop a study from being read, and the notes on one that is.
#[derive(Debug, Default)]
pub struct Findings {
    problems: Vec<Problem>,
    unlisted: usize,
    notes: Vec<Note>,
    offers: Offers,
    /// Whether a cell could not be read, so that something else stands in for it.
    pub has_stand_ins: bool,
}

impl Findings {
    /// Records a problem, unless it is known already.
    pub fn push(&mut self, problem: Problem) {
        let problem = Problem::new(printable(&problem.place), printable(&problem.found), printable(&problem.remedy));
        if self.problems.len() == MOST_PROBLEMS {
            self.unlisted += 1;
        } else if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// Records a problem at `place`.
    pub fn problem(&mut self, place: impl Into<String>, found: impl Into<String>, remedy: impl Into<String>) {
        self.push(Problem::new(place, found, remedy));
    }

    /// The value of a step that may have failed, whose problem is then recorded.
    pub fn keep<T>(&mut self, result: std::result::Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    /// Records the problems of an error, with their layout.
    pub fn absorb(&mut self, error: Error) {
        match error {
            Error::Input(problems) => self.problems.extend(problems),
            other => self.problem("", other.to_string(), "Correct it."),
        }
    }

    /// Records how something was understood.
    pub fn note(&mut self, code: &str, text: impl AsRef<str>) {
        self.add_note(NoteKind::Understood, code, text.as_ref());
    }

    /// Records a reason to doubt the result.
    pub fn warn(&mut self, code: &str, text: impl AsRef<str>) {
        self.add_note(NoteKind::Warning, code, text.as_ref());
    }

    fn add_note(&mut self, kind: NoteKind, code: &str, text: &str) {
        let note = Note::new(kind, code, printable(text));
        if self.notes.len() < MOST_PROBLEMS && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Offers an entry of a setting as a remedy, and returns the words that refer to it.
    pub fn offer(&mut self, setting: &'static str, name: &str, value: impl Into<Value>) -> String {
        self.offers.add(setting, name, value.into());
        format!("use the `{setting}` setting below")
    }

    /// Proposes to read the column `typed` as `meant`, and returns the remedy that says so.
    pub fn propose(&mut self, typed: &str, meant: &str) -> String {
        format!("If `{typed}` is `{meant}`, rename it or {}.", self.offer("columns", typed, meant))
    }

    /// Closes with a line to paste for each setting that was offered.
    pub fn close_with_offers(&mut self, settings: &Settings) {
        for (setting, line) in std::mem::take(&mut self.offers).lines(settings) {
            let found = format!("check this line, then paste it into the settings in place of any other `{setting}`");
            self.problems.push(Problem::new("", found, line));
        }
    }

    /// Whether there are no problems so far.
    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
    }

    /// What was read, with its notes, or else every problem. A step gives `None` only after it has
    /// recorded a problem.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<(T, Vec<Note>)> {
        if self.unlisted > 0 {
            let found = format!("and {} not shown", count(self.unlisted, "more problem"));
            self.problems.push(Problem::new("", found, "Correct those above and try again."));
        }
        match value {
            Some(value) if self.is_clean() => Ok((value, self.notes)),
            _ => Err(Error::Input(self.problems)),
        }
    }
}

/// A count with its noun, as in `1 row` and `2 rows`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// Row numbers for a message, cut short when there are many.
pub fn rows_named(numbers: &[u32]) -> String {
    const MOST: usize = 10;
    let shown: Vec<String> = numbers.iter().take(MOST).map(u32::to_string).collect();
    match numbers.len() {
        0 => "no row".into(),
        1 => format!("row {}", shown[0]),
        2..=MOST => format!("rows {}", shown.join(", ")),
        all => format!("rows {} and {} more", shown.join(", "), thousands(all - MOST)),
    }
}

#[test]
fn any_number_of_rows_can_be_named() {
    assert_eq!([&[][..], &[2], &[2, 5]].map(rows_named), ["no row", "row 2", "rows 2, 5"]);
    assert!(rows_named(&[7; 12]).ends_with("7 and 2 more"));
}

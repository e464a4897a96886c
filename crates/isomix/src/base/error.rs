//! Errors that name the place, what was found and the remedy.

use std::fmt;

use super::text::printable;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Its display is safe for a terminal, whatever names it quotes.
#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    /// Bad input or usage, with every problem that was found.
    Input(Vec<Problem>),
    /// The caller cancelled the work.
    Cancelled,
    /// Anything else, such as a full disk.
    Failed(String),
}

/// One thing wrong with the input.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    /// The file, sheet, row and column, or the setting. Empty when the whole study is meant.
    pub place: String,
    /// What is wrong there.
    pub found: String,
    /// What the user can do about it.
    pub remedy: String,
}

impl Problem {
    /// A problem at `place`.
    pub fn new(place: impl Into<String>, found: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { place: place.into(), found: found.into(), remedy: remedy.into() }
    }
}

impl Error {
    /// Bad input with a single problem.
    pub fn input(place: impl Into<String>, found: impl Into<String>, remedy: impl Into<String>) -> Self {
        Problem::new(place, found, remedy).into()
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Input(vec![problem])
    }
}

impl From<isomix_mcmc::Error> for Error {
    fn from(error: isomix_mcmc::Error) -> Self {
        match error {
            isomix_mcmc::Error::Cancelled => Self::Cancelled,
            isomix_mcmc::Error::ZeroDensity => Self::input(
                "",
                "the model gives these data no probability at any diet that was tried",
                "Check that mixtures and sources are in the same units, and their SDs.",
            ),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.is_empty() {
            write!(f, "{}: ", printable(&self.place))?;
        }
        write!(f, "{}\n  {}", printable_lines(&self.found), printable_lines(&self.remedy))
    }
}

/// A message keeps its own line breaks, but not those inside a back-quoted name.
fn printable_lines(message: &str) -> String {
    let pieces: Vec<&str> = message.split('`').collect();
    let show = |(index, piece): (usize, &&str)| match index % 2 == 1 && index + 1 < pieces.len() {
        true => printable(piece).into_owned(),
        false => piece.split('\n').map(printable).collect::<Vec<_>>().join("\n"),
    };
    pieces.iter().enumerate().map(show).collect::<Vec<_>>().join("`")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(problems) => {
                let lines: Vec<String> = problems.iter().map(Problem::to_string).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::Cancelled => f.write_str("cancelled"),
            Self::Failed(message) => f.write_str(&printable_lines(message)),
        }
    }
}

impl std::error::Error for Error {}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The remedy for an unknown name: the nearest candidate, or else the choices.
pub fn suggest<S: AsRef<str>>(name: &str, candidates: &[S]) -> String {
    match nearest(name, candidates.iter().map(AsRef::as_ref)) {
        Some(candidate) => format!("Did you mean `{candidate}`?"),
        None => format!("Use one of {}.", list(candidates)),
    }
}

/// Back-quoted names for a message, cut short when there are many.
pub fn list<S: AsRef<str>>(names: &[S]) -> String {
    const MOST: usize = 12;
    let mut shown: Vec<String> = names.iter().take(MOST).map(|name| format!("`{}`", name.as_ref())).collect();
    if names.len() > MOST {
        shown.push(format!("and {} more", names.len() - MOST));
    }
    shown.join(", ")
}

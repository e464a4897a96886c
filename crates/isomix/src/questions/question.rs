//! A question, and how it is asked.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{QUESTIONS, simulate};
use crate::error::{Error, Problem, Result, suggest};
use crate::fit::{Fit, Watcher};
use crate::input::Tables;
use crate::options::{QuestionOption, Shape};
use crate::posterior::convergence_warnings;
use crate::settings::Settings;
use crate::study::Study;
use crate::table::{Answer, Note, NoteKind};

/// What a question is asked of.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    /// A study that has not been fitted.
    Study(&'a Study),
    /// A fit. It can also be asked whatever its study can.
    Fit(&'a Fit),
    /// Fits, each with the name that the answer calls it by.
    Fits(&'a [(&'a str, &'a Fit)]),
}

impl Subject<'_> {
    /// The warnings that reading a study gave. A fit has given them already.
    pub(crate) fn reading_warnings(self) -> Vec<Note> {
        let Self::Study(study) = self else { return Vec::new() };
        study.notes.iter().filter(|note| note.kind == NoteKind::Warning).cloned().collect()
    }
}

/// The least that a question can be asked of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    /// A study that may lack mixtures, as [`simulate::read_study`] reads it.
    Sources,
    /// A study.
    Study,
    /// One fit.
    Fit,
    /// One or more fits.
    Fits,
}

impl Needs {
    /// The study of these settings and tables, which may lack mixtures if only its sources are needed.
    pub fn read(self, settings: Settings, tables: &Tables) -> Result<Study> {
        if self == Self::Sources { simulate::read_study(settings, tables) } else { Study::read(settings, tables) }
    }
}

/// Something that can be asked by name.
#[derive(Debug, Clone, Copy)]
pub struct Question {
    /// The name of the command, and of the function in R and Python.
    pub name: &'static str,
    /// What it answers, in one sentence.
    pub about: &'static str,
    /// What it is asked of.
    pub needs: Needs,
    /// Its options.
    pub options: &'static [QuestionOption],
    /// The tables that it can give, the main one first.
    pub tables: &'static [&'static str],
    /// How many of them are for reading at a glance. The others have the detail.
    pub leading: usize,
    pub(super) answer: fn(&Request<'_>) -> Result<Answer>,
}

/// A question as it was asked, with its options in their plain shapes.
pub(super) struct Request<'a> {
    name: &'static str,
    pub subject: Subject<'a>,
    options: Map<String, Value>,
    pub tables: &'a Tables,
    /// The one table that the caller wants, if it has said so.
    pub wanted: Option<&'a str>,
    pub watcher: Watcher<'a>,
}

/// The question called `name`.
pub fn question(name: &str) -> Result<&'static Question> {
    QUESTIONS.iter().find(|question| question.name == name).ok_or_else(|| {
        let names: Vec<&str> = QUESTIONS.iter().map(|question| question.name).collect();
        Error::input("", format!("there is no question `{name}`"), suggest(name, &names))
    })
}

/// Answers the question called `name`.
///
/// An option that is null or left out has its default. A list of one stands for its item, an item for a
/// list of one, and text for the number that it spells. An option that is a table gives its name in
/// `tables`; [`Question::files`] lists those names.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let analysis = isomix_host::files::write_example(folder.path())?;
/// # let study = isomix_host::files::load_study(Some(&analysis), Default::default(), Default::default())?;
/// # let fit = isomix::Fit::new(study, &isomix::fit::unwatched)?;
/// use isomix::questions::{Subject, ask};
/// let options = serde_json::json!({ "groups": "Season", "sources": "Seal" });
/// let (options, tables) = (options.as_object().unwrap(), Default::default());
/// let answer = ask("contrast", Subject::Fit(&fit), options, &tables, &isomix::fit::unwatched)?;
/// assert_eq!(answer.table("differences").unwrap().text("source").unwrap()[0], "Seal");
/// # Ok::<(), isomix::Error>(())
/// ```
pub fn ask(
    name: &str,
    subject: Subject<'_>,
    options: &Map<String, Value>,
    tables: &Tables,
    watcher: Watcher<'_>,
) -> Result<Answer> {
    ask_wanting(None, question(name)?, subject, options, tables, watcher)
}

/// As [`ask`], with any table that is made only when it is `wanted`.
pub(super) fn ask_wanting(
    wanted: Option<&str>,
    question: &Question,
    subject: Subject<'_>,
    options: &Map<String, Value>,
    tables: &Tables,
    watcher: Watcher<'_>,
) -> Result<Answer> {
    let options = question.convert(options)?;
    let request = Request { name: question.name, subject, options, tables, wanted, watcher };
    let mut answer = (question.answer)(&request)?;
    let mut warnings = subject.reading_warnings();
    if matches!(question.needs, Needs::Fit | Needs::Fits) {
        warnings.extend(request.convergence_warnings()?);
    }
    warnings.retain(|warning| !answer.notes.contains(warning));
    answer.notes.extend(warnings);
    Ok(answer)
}

impl Question {
    /// The tables that `options` name, which the caller must load.
    pub fn files(&self, options: &Map<String, Value>) -> Result<Vec<String>> {
        let options = self.convert(options)?;
        let tables = self.options.iter().filter(|option| option.shape == Shape::Table);
        Ok(tables.filter_map(|option| options.get(option.name)?.as_str().map(String::from)).collect())
    }

    fn convert(&self, options: &Map<String, Value>) -> Result<Map<String, Value>> {
        let (mut converted, mut problems) = (Map::new(), Vec::new());
        for (name, value) in options {
            let option = self.options.iter().find(|option| option.name == name).ok_or_else(|| self.unknown(name));
            match option.and_then(|option| option.convert(value)) {
                Ok(value) => converted.extend(value.map(|value| (name.clone(), value))),
                Err(problem) => problems.push(problem),
            }
        }
        if problems.is_empty() { Ok(converted) } else { Err(Error::Input(problems)) }
    }

    fn unknown(&self, name: &str) -> Problem {
        let names: Vec<&str> = self.options.iter().map(|option| option.name).collect();
        let remedy = if names.is_empty() { "Remove it.".into() } else { suggest(name, &names) };
        Problem::new(format!("option `{name}`"), format!("`{}` has no such option", self.name), remedy)
    }
}

impl<'a> Request<'a> {
    pub fn options<T: DeserializeOwned>(&self) -> Result<T> {
        let unfit = |error| Error::input(format!("the options of `{}`", self.name), format!("{error}"), "Correct it.");
        serde_json::from_value(self.options.clone().into()).map_err(unfit)
    }

    /// Whether every option has its default.
    pub fn is_plain(&self) -> bool {
        self.options.is_empty()
    }

    /// The warnings about the sampling of each fit, which bear on any answer from it.
    fn convergence_warnings(&self) -> Result<Vec<Note>> {
        let fits = self.fits()?;
        let of = |&(name, fit): &(&str, &Fit)| {
            let prefix = if fits.len() > 1 { format!("`{name}`: ") } else { String::new() };
            convergence_warnings(fit)
                .into_iter()
                .map(move |note| Note { text: format!("{prefix}{}", note.text), ..note })
        };
        Ok(fits.iter().flat_map(of).collect())
    }

    pub fn study(&self) -> Result<&'a Study> {
        match self.subject {
            Subject::Study(study) => Ok(study),
            _ => Ok(&self.fit()?.study),
        }
    }

    pub fn fit(&self) -> Result<&'a Fit> {
        match self.subject {
            Subject::Fit(fit) | Subject::Fits(&[(_, fit)]) => Ok(fit),
            Subject::Study(_) => Err(Error::input("", format!("`{}` needs a fit", self.name), "Fit the study first.")),
            Subject::Fits(_) => {
                Err(Error::input("", format!("`{}` takes one fit", self.name), "Ask it of each in turn."))
            }
        }
    }

    pub fn fits(&self) -> Result<Vec<(&'a str, &'a Fit)>> {
        match self.subject {
            Subject::Fits(fits) => Ok(fits.to_vec()),
            _ => Ok(vec![("fit", self.fit()?)]),
        }
    }
}

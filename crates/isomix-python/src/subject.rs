//! Questions about a study or about fits.

use std::path::PathBuf;

use isomix::questions::{Needs, Subject, question};
use isomix::{Result, whatif};
use isomix_host::files;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::fit::Fit;
use crate::input::{Analysis, Arguments};
use crate::output::{Reply, reply};
use crate::worker::Worker;

/// What a question is asked of, or a figure drawn from.
pub enum Topic {
    Study(Box<Analysis>),
    Fits(Vec<(String, Py<Fit>)>),
}

impl FromPyObject<'_, '_> for Topic {
    type Error = PyErr;

    fn extract(topic: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if topic.is_instance_of::<PyList>() {
            topic.extract().map(Self::Fits)
        } else {
            topic.extract().map(|analysis| Self::Study(Box::new(analysis)))
        }
    }
}

impl Topic {
    /// Reads the study, if there is one to read, and does `work` with the subject.
    pub fn with<T>(self, needs: Needs, work: impl FnOnce(Subject<'_>) -> Result<T>) -> Result<T> {
        match self {
            Self::Study(analysis) => work(Subject::Study(&analysis.read(needs)?)),
            Self::Fits(fits) => {
                let named: Vec<_> = fits.iter().map(|(name, fit)| (name.as_str(), &fit.get().0)).collect();
                work(Subject::Fits(&named))
            }
        }
    }
}

/// Answers the question called `name`, with `only` one table if that is given. With `out`, the answer is a
/// simulated study, which is also written into that folder.
#[pyfunction]
pub fn ask<'py>(
    py: Python<'py>,
    worker: Worker<'py>,
    name: &str,
    topic: Topic,
    options: Arguments,
    only: Option<&str>,
    out: Option<PathBuf>,
) -> PyResult<Reply<'py>> {
    let mut answer = worker.run(|watcher| {
        topic.with(question(name)?.needs, |subject| {
            let Arguments { values, frames } = options;
            let answer = isomix_host::answer(name, subject, &values, frames, only, watcher)?;
            if let Some(folder) = out {
                files::write_study(&folder, &whatif::simulated_files(&answer))?;
            }
            Ok(answer)
        })
    })?;
    answer.tables.retain(|table| only.is_none_or(|only| table.name == only));
    reply(py, answer)
}

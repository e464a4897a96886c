//! The library's work without the GIL, and its errors as exceptions.

use isomix::fit::Watcher;
use isomix::{Error, Result};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(isomix._errors, IsomixError);
import_exception!(isomix._errors, InputError);

/// How a call is run: its threads, and a function that shows each line of progress, then `None` to clear it.
#[derive(FromPyObject)]
pub struct Worker<'py> {
    threads: Option<usize>,
    #[pyo3(attribute("progress"))]
    show: Bound<'py, PyAny>,
}

impl Worker<'_> {
    /// Does `work`. An exception from a signal handler, such as that of Ctrl-C, cancels it and is raised.
    pub fn run<T: Send>(&self, work: impl FnOnce(Watcher<'_>) -> Result<T> + Send) -> PyResult<T> {
        let (threads, show) = (self.threads, self.show.as_unbound());
        let (mut interrupt, mut shown) = (None, false);
        let poll = |progress: Option<_>| {
            shown |= progress.is_some();
            interrupt = Python::attach(|py| {
                py.check_signals()?;
                progress.map(|progress| show.call1(py, (isomix_host::progress_line(progress),))).transpose()
            })
            .err();
            interrupt.is_none()
        };
        let result = self.show.py().detach(|| isomix_host::run(threads, work, poll));
        if shown {
            self.show.call1((None::<&str>,))?;
        }
        interrupt.map_or_else(|| result.map_err(raise), Err)
    }
}

/// The exception for an error.
pub fn raise(error: Error) -> PyErr {
    let error = isomix_host::Language::Python.reword_error(error);
    let message = error.to_string();
    let Error::Input(problems) = error else { return IsomixError::new_err(message) };
    let problems: Vec<_> = problems.into_iter().map(|problem| (problem.place, problem.found, problem.remedy)).collect();
    InputError::new_err((message, problems))
}

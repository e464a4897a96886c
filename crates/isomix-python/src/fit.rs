//! A fit, its files and its draws.

use std::borrow::Cow;
use std::path::PathBuf;

use isomix::answers::convergence_notes;
use isomix::insight::{self, fit_answer, fit_notes};
use isomix::plotting;
use isomix::questions::Needs;
use isomix_host::files;
use pyo3::prelude::*;

use crate::array::Array;
use crate::input::Analysis;
use crate::output::{Notes, notes};
use crate::worker::Worker;

/// A variable's name, its label along each dimension, and its draws.
type Scalar = (String, Vec<(&'static str, String)>, Array);

/// The sampler's statistics, under ArviZ's names.
type Statistics = Vec<(&'static str, Array)>;

/// The posterior of a study.
#[pyclass(frozen, module = "isomix._core")]
pub struct Fit(pub isomix::Fit);

#[pymethods]
impl Fit {
    /// Fits a study, and returns the fit with its notes.
    #[staticmethod]
    fn sample(worker: Worker<'_>, analysis: Analysis) -> PyResult<(Self, Notes)> {
        worker.run(|watcher| {
            let fit = files::fit(analysis.read(Needs::Study)?, watcher)?;
            let notes = notes(fit_notes(&fit));
            Ok((Self(fit), notes))
        })
    }

    /// Opens a saved fit, and returns it with the notes on its convergence.
    #[staticmethod]
    fn open(worker: Worker<'_>, path: PathBuf) -> PyResult<(Self, Notes)> {
        worker.run(|_| {
            let fit = files::open(&path)?;
            let notes = notes(convergence_notes(&fit));
            Ok((Self(fit), notes))
        })
    }

    #[staticmethod]
    fn from_bytes(worker: Worker<'_>, bytes: &[u8]) -> PyResult<Self> {
        worker.run(|_| isomix::files::from_bytes(bytes, "the pickled fit").map(Self))
    }

    fn to_bytes(&self, worker: Worker<'_>) -> PyResult<Cow<'static, [u8]>> {
        worker.run(|_| isomix::files::to_bytes(&self.0).map(Cow::Owned))
    }

    fn save(&self, worker: Worker<'_>, folder: PathBuf) -> PyResult<Notes> {
        worker.run(|watcher| {
            isomix_report::check_destination(&folder)?;
            isomix_report::save(&self.0, &fit_answer(&self.0), &folder, watcher).map(notes)
        })
    }

    fn report(&self, worker: Worker<'_>) -> PyResult<(String, Notes)> {
        let report = worker.run(|watcher| isomix_report::report(&self.0, &fit_answer(&self.0), watcher))?;
        Ok((report.html, notes(report.notes)))
    }

    fn methods(&self, worker: Worker<'_>) -> PyResult<String> {
        worker.run(|_| Ok(Vec::from_iter(isomix::methods::methods(&self.0).paragraphs()).join("\n\n")))
    }

    /// Each figure that suits the fit: its file's stem, its name, and its options as JSON.
    fn gallery(&self, worker: Worker<'_>) -> PyResult<Vec<(String, &'static str, String)>> {
        let describe = |exhibit: &plotting::Exhibit| {
            let options = serde_json::Value::from(exhibit.options.to_map());
            (isomix_report::file_stem(exhibit), exhibit.name, options.to_string())
        };
        worker.run(|_| Ok(plotting::gallery(&self.0).iter().map(describe).collect()))
    }

    fn converged(&self, worker: Worker<'_>) -> PyResult<bool> {
        worker.run(|_| Ok(self.0.converged()))
    }

    fn sources(&self) -> &[String] {
        &self.0.study.sources
    }

    fn tracers(&self) -> &[String] {
        &self.0.study.tracers
    }

    /// The settings as JSON.
    fn settings(&self) -> String {
        serde_json::json!(self.0.study.settings).to_string()
    }

    /// Each mixture's row in the user's table, and row after row of values by tracer.
    fn mixtures(&self) -> (Array, Array) {
        let mixtures = &self.0.study.mixtures;
        (mixtures.rows.as_slice().into(), mixtures.values.clone().into())
    }

    fn posterior(&self, worker: Worker<'_>, draws: Option<usize>) -> PyResult<(Vec<Scalar>, Statistics)> {
        let posterior = worker.run(|_| isomix::answers::posterior(&self.0, draws))?;
        let statistics = vec![
            ("lp", posterior.log_density.into()),
            ("energy", posterior.energy.into()),
            ("n_steps", posterior.steps.as_slice().into()),
            ("diverging", posterior.diverging.into()),
        ];
        let convert = |scalar: isomix::answers::Scalar| (scalar.variable, scalar.index, scalar.draws.into());
        Ok((posterior.scalars.into_iter().map(convert).collect(), statistics))
    }

    /// The number of draws, and mixture after mixture of them.
    fn log_likelihood(&self, worker: Worker<'_>, draws: Option<usize>) -> PyResult<(usize, Array)> {
        worker.run(|watcher| insight::log_likelihood(&self.0, draws, watcher).map(counted))
    }

    /// The number of draws, and tracer after tracer of mixture after mixture of them.
    fn posterior_predictive(&self, worker: Worker<'_>, draws: Option<usize>) -> PyResult<(usize, Array)> {
        worker.run(|watcher| insight::posterior_predictive(&self.0, draws, watcher).map(counted))
    }
}

fn counted(matrix: insight::DrawMatrix) -> (usize, Array) {
    (matrix.draws, matrix.values.into())
}

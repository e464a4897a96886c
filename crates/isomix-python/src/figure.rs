//! Figures, as files' bytes and as tables.

use std::borrow::Cow;

use isomix::plotting::{self, FigureOptions};
use isomix_report::{Size, render};
use pyo3::prelude::*;

use crate::input::Arguments;
use crate::output::{Notes, Reply, notes, reply};
use crate::subject::Topic;
use crate::worker::Worker;

/// The numbers behind a figure.
#[pyclass(frozen, module = "isomix._core")]
pub struct Figure(plotting::Figure);

/// Makes the figure called `name`.
#[pyfunction]
pub fn figure(worker: Worker<'_>, name: &str, topic: Topic, options: Arguments) -> PyResult<Figure> {
    worker.run(|watcher| {
        let (kind, options) = (plotting::kind(name)?, FigureOptions::from_map(options.values)?);
        topic.with(kind.needs(), |subject| plotting::figure(name, subject, &options, watcher).map(Figure))
    })
}

#[pymethods]
impl Figure {
    fn title(&self) -> &str {
        &self.0.title
    }

    fn caption(&self) -> &str {
        &self.0.caption
    }

    fn tables<'py>(&self, py: Python<'py>) -> PyResult<Reply<'py>> {
        reply(py, self.0.answer())
    }

    /// The file, its width in millimetres, and its notes. `size` is the width, height, dpi and font size.
    fn render(
        &self,
        worker: Worker<'_>,
        format: &str,
        size: [Option<f64>; 4],
    ) -> PyResult<(Cow<'static, [u8]>, f64, Notes)> {
        let [width, height, dpi, font_size] = size;
        let image = worker.run(|_| render(&self.0, format.parse()?, Size { width, height, dpi, font_size }))?;
        Ok((image.bytes.into(), image.width, notes(image.notes)))
    }
}

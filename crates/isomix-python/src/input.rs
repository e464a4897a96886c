//! Settings, options and data frames from Python.

use std::path::PathBuf;

use isomix::input::{Data, FrameColumn, Tables};
use isomix::questions::Needs;
use isomix::{Result, Study};
use isomix_host::files;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use serde_json::{Map, Value};

/// Settings or options, and the data frames that they name.
#[derive(FromPyObject)]
pub struct Arguments {
    #[pyo3(from_py_with = json)]
    pub values: Map<String, Value>,
    #[pyo3(from_py_with = frames)]
    pub frames: Tables,
}

/// A study that has not been read yet: its analysis file, and the settings that override it.
#[derive(FromPyObject)]
pub struct Analysis {
    file: Option<PathBuf>,
    settings: Arguments,
}

impl Analysis {
    /// The study, which may lack mixtures if only its sources are needed.
    pub fn read(self, needs: Needs) -> Result<Study> {
        let (settings, tables) =
            files::load_analysis(self.file.as_deref(), self.settings.values, self.settings.frames)?;
        needs.read(settings, &tables)
    }
}

fn json(text: &Bound<'_, PyAny>) -> PyResult<Map<String, Value>> {
    serde_json::from_str(text.extract()?).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn frames(frames: &Bound<'_, PyAny>) -> PyResult<Tables> {
    let frames: Vec<(String, Bound<'_, PyAny>)> = frames.extract()?;
    frames.into_iter().map(|(name, columns)| Ok((name, frame(&columns)?))).collect()
}

fn frame(columns: &Bound<'_, PyAny>) -> PyResult<Data> {
    let columns: Vec<(String, Bound<'_, PyAny>)> = columns.extract()?;
    columns.into_iter().map(|(name, cells)| Ok((name, column(&cells)?))).collect::<PyResult<_>>().map(Data::Frame)
}

/// An array of numbers, or a tuple of levels, an array of codes, and whether the levels are in order.
fn column(cells: &Bound<'_, PyAny>) -> PyResult<FrameColumn> {
    if !cells.is_instance_of::<PyTuple>() {
        return Ok(FrameColumn::Number(PyBuffer::get(cells)?.to_vec(cells.py())?));
    }
    let (levels, codes, ordered): (Bound<'_, PyList>, PyBuffer<i32>, _) = cells.extract()?;
    let mut texts = Vec::with_capacity(levels.len());
    for level in levels {
        texts.push(text(level)?);
    }
    Ok(FrameColumn::Text { levels: texts, codes: codes.to_vec(cells.py())?, ordered })
}

/// A level of any type, as `str` spells it.
fn text(level: Bound<'_, PyAny>) -> PyResult<String> {
    let text = level.cast_into_exact::<PyString>().or_else(|other| other.into_inner().str())?;
    text.to_str().map(String::from)
}

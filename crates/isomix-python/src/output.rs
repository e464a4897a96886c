//! Tables and notes for Python.

use isomix::table::{Extent, Note, NoteKind, Shown, Values};
use isomix::{Answer, Table};
use isomix_host::Language;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::array::{Array, Moment};

/// Each column's header with its array, or with its list of text.
pub type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// Each note's kind, code and text.
pub type Notes = Vec<(&'static str, String, String)>;

/// Each column's header and cells, as a reader sees them.
pub type Cells = Vec<Vec<String>>;

/// Each table's name, columns and cells, and the notes.
pub type Reply<'py> = (Vec<(String, Columns<'py>, Cells)>, Notes);

fn columns(py: Python<'_>, table: Table) -> PyResult<Columns<'_>> {
    let cells = |values| match values {
        Values::Text(values) => texts(py, &values).map(Bound::into_any),
        Values::Number(values) => Array::from(values).into_bound_py_any(py),
        Values::Integer(values) => Array::from(values).into_bound_py_any(py),
        Values::Date(days) => Array::from(Vec::from_iter(days.into_iter().map(Moment::of_days))).into_bound_py_any(py),
        Values::Flag(values) => Array::from(values).into_bound_py_any(py),
    };
    table.headers().into_iter().zip(table.columns).map(|(name, column)| Ok((name, cells(column.values)?))).collect()
}

/// A long table is shown by its ends, with dots between them.
fn cells(table: &Table) -> Cells {
    const END_ROWS: usize = 30;
    let count = table.rows();
    let is_shown = |&(place, _): &(usize, usize)| place < END_ROWS || place + END_ROWS >= count;
    let rows: Vec<usize> = table.reading_order().enumerate().filter(is_shown).map(|(_, row)| row).collect();
    let lines = |Shown { header, mut cells, .. }| {
        if rows.len() < count {
            cells.insert(END_ROWS, "...".into());
        }
        cells.insert(0, header);
        cells
    };
    table.shown(Extent::Detailed, &rows).into_iter().map(lines).collect()
}

/// A table of draws repeats each label thousands of times, so a run of them shares one string.
fn texts<'py>(py: Python<'py>, cells: &[Option<String>]) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for run in cells.chunk_by(|a, b| a == b) {
        let text = run[0].as_deref().map(|text| PyString::new(py, text));
        run.iter().try_for_each(|_| list.append(&text))?;
    }
    Ok(list)
}

/// The notes as tuples.
pub fn notes(notes: Vec<Note>) -> Notes {
    let kind = |kind| match kind {
        NoteKind::Understood => "understood",
        NoteKind::Finding => "finding",
        NoteKind::Warning => "warning",
    };
    notes.into_iter().map(|note| (kind(note.kind), note.code, Language::Python.reword(&note.text))).collect()
}

/// An answer's tables and notes.
pub fn reply(py: Python<'_>, answer: Answer) -> PyResult<Reply<'_>> {
    let tables = answer.tables.into_iter().map(|table| {
        let cells = cells(&table);
        Ok((table.name.clone(), columns(py, table)?, cells))
    });
    Ok((tables.collect::<PyResult<_>>()?, notes(answer.notes)))
}

//! Tables, notes and arrays for Python.

use isomix::table::{Note, NoteKind, Values};
use isomix::{Answer, Table};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// The name of a NumPy type, and the memory of an array of it.
pub type Array<'py> = (&'static str, Bound<'py, PyByteArray>);

/// Each column's header with its array, or with its list of text.
pub type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// Each note's kind, code and text.
pub type Notes = Vec<(&'static str, String, String)>;

/// The tables by name, and the notes.
pub type Reply<'py> = (Vec<(String, Columns<'py>)>, Notes);

/// An array of `values`, each of which becomes `N` bytes of the NumPy type `dtype`.
pub fn array<'py, T: Copy, const N: usize>(
    py: Python<'py>,
    dtype: &'static str,
    values: &[T],
    bytes: impl Fn(T) -> [u8; N],
) -> PyResult<Array<'py>> {
    let fill = |memory: &mut [u8]| {
        memory.as_chunks_mut().0.iter_mut().zip(values).for_each(|(cell, &value)| *cell = bytes(value));
        Ok(())
    };
    Ok((dtype, PyByteArray::new_with(py, N * values.len(), fill)?))
}

/// An array of real numbers.
pub fn numbers<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Array<'py>> {
    array(py, "float64", values, f64::to_ne_bytes)
}

/// An array of yes or no.
pub fn flags<'py>(py: Python<'py>, values: &[bool]) -> PyResult<Array<'py>> {
    array(py, "bool", values, |flag| [flag.into()])
}

fn columns<'py>(py: Python<'py>, table: &Table) -> PyResult<Columns<'py>> {
    let cells = |values: &Values| match values {
        Values::Text(values) => values.into_bound_py_any(py),
        Values::Number(values) => numbers(py, values)?.into_bound_py_any(py),
        Values::Integer(values) => array(py, "int64", values, i64::to_ne_bytes)?.into_bound_py_any(py),
        Values::Flag(values) => flags(py, values)?.into_bound_py_any(py),
    };
    table.headers().into_iter().zip(&table.columns).map(|(name, column)| Ok((name, cells(&column.values)?))).collect()
}

/// The notes as tuples.
pub fn notes(notes: Vec<Note>) -> Notes {
    let kind = |kind| match kind {
        NoteKind::Understood => "understood",
        NoteKind::Finding => "finding",
        NoteKind::Warning => "warning",
    };
    notes.into_iter().map(|note| (kind(note.kind), note.code, note.text)).collect()
}

/// An answer's tables and notes.
pub fn reply(py: Python<'_>, answer: Answer) -> PyResult<Reply<'_>> {
    let tables = answer.tables.iter().map(|table| Ok((table.name.clone(), columns(py, table)?)));
    Ok((tables.collect::<PyResult<_>>()?, notes(answer.notes)))
}

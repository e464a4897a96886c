//! Vectors that NumPy uses where they are, without a copy.

use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The memory of a flat array. NumPy keeps this object for as long as any view of it lives.
#[pyclass(frozen, module = "isomix._core")]
pub struct Array {
    /// It is only ever dropped, so NumPy may write to its elements.
    _vector: Box<dyn Send + Sync>,
    address: usize,
    length: usize,
    dtype: &'static str,
}

/// A type that NumPy lays out as Rust does.
pub trait Element: Send + Sync + 'static {
    /// NumPy's code for it.
    const DTYPE: &str;
}

impl Element for f64 {
    const DTYPE: &str = "=f8";
}

impl Element for i64 {
    const DTYPE: &str = "=i8";
}

impl Element for bool {
    const DTYPE: &str = "|b1";
}

/// Milliseconds since 1970-01-01, a unit that pandas and polars both take.
#[repr(transparent)]
pub struct Moment(i64);

impl Moment {
    /// The moment of a number of days, to the second. NaN becomes NumPy's `NaT`.
    pub fn of_days(days: f64) -> Self {
        Self(if days.is_nan() { i64::MIN } else { ((days * 86_400.0).round() * 1000.0) as i64 })
    }
}

impl Element for Moment {
    const DTYPE: &str = "=M8[ms]";
}

impl<T: Element> From<Vec<T>> for Array {
    fn from(mut values: Vec<T>) -> Self {
        let (address, length) = (values.as_mut_ptr().expose_provenance(), values.len());
        Self { _vector: Box::new(values), address, length, dtype: T::DTYPE }
    }
}

impl From<&[u32]> for Array {
    fn from(values: &[u32]) -> Self {
        values.iter().map(|&value| i64::from(value)).collect::<Vec<_>>().into()
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (interface, read_only) = (PyDict::new(py), false);
        interface.set_item("version", 3)?;
        interface.set_item("shape", (self.length,))?;
        interface.set_item("typestr", self.dtype)?;
        interface.set_item("data", (self.address, read_only))?;
        Ok(interface)
    }
}

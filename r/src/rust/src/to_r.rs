//! The library's answers become R's vectors and lists.

use std::sync::Arc;

use isomix::table::{Extent, Note, Values, printable};
use isomix::{Answer, Error, Fit, Table};
use isomix_host::Language;
use savvy::{IntoExtPtrSexp, Sexp, altrep::AltRaw};
use savvy::{NotAvailableValue, OwnedIntegerSexp, OwnedListSexp, OwnedLogicalSexp, OwnedRealSexp, OwnedStringSexp};
use serde_json::Value;

use crate::handle::{Handle, LazyBytes};

/// A value for R. It can be made on any thread, and only [`Object::into_sexp`] touches R.
pub enum Object {
    /// An atomic vector.
    Vector(Values),
    /// A named list.
    List(Vec<(String, Object)>),
    /// A pointer to a fit.
    Handle(Arc<Fit>),
    /// A fit's file as a raw vector.
    Bytes(Arc<Fit>),
}

/// A named list.
pub fn record<N: Into<String>>(entries: impl IntoIterator<Item = (N, Object)>) -> Object {
    Object::List(entries.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// A character vector.
pub fn texts<S: Into<String>>(values: impl IntoIterator<Item = S>) -> Object {
    Object::Vector(Values::Text(values.into_iter().map(|value| Some(value.into())).collect()))
}

/// An integer vector.
pub fn counts(values: impl IntoIterator<Item = usize>) -> Object {
    Object::Vector(Values::Integer(values.into_iter().map(|value| value as i64).collect()))
}

/// A double vector.
pub fn numbers(values: Vec<f64>) -> Object {
    Object::Vector(Values::Number(values))
}

/// One logical value.
pub fn flag(value: bool) -> Object {
    Object::Vector(Values::Flag(vec![value]))
}

impl From<Table> for Object {
    fn from(table: Table) -> Self {
        record(table.headers().into_iter().zip(table.columns.into_iter().map(|column| Self::Vector(column.values))))
    }
}

impl From<Vec<Note>> for Object {
    fn from(notes: Vec<Note>) -> Self {
        record([
            ("kind", texts(notes.iter().map(|note| format!("{:?}", note.kind).to_lowercase()))),
            ("code", texts(notes.iter().map(|note| &note.code))),
            ("text", texts(notes.iter().map(|note| printable(&Language::R.reword(&note.text)).into_owned()))),
        ])
    }
}

impl From<Answer> for Object {
    fn from(answer: Answer) -> Self {
        record(parts(answer))
    }
}

/// An answer that R can also print: it has each table's first rows as text, and the names of its brief columns.
pub fn printable_answer(answer: Answer) -> Object {
    const MOST_ROWS: usize = 1000;
    let text = |table: &Table| {
        let rows = Vec::from_iter(table.reading_order().take(MOST_ROWS));
        let shown = table.shown(Extent::Detailed, &rows);
        let brief = texts(shown.iter().filter(|one| one.column.is_shown(Extent::Brief)).map(|one| &one.header));
        let cells = record(shown.into_iter().map(|one| (one.header, texts(one.cells))));
        (
            table.name.clone(),
            record([("cells", cells), ("brief", brief), ("rows", counts(rows.iter().map(|row| row + 1)))]),
        )
    };
    let text = record(answer.tables.iter().map(text));
    record(parts(answer).into_iter().chain([("text", text)]))
}

fn parts(Answer { tables, notes }: Answer) -> [(&'static str, Object); 2] {
    let tables = record(tables.into_iter().map(|table| (table.name.clone(), table.into())));
    [("tables", tables), ("notes", notes.into())]
}

/// Settings as a user would type them. Their lists hold only text, and a seed that a double cannot hold is text too.
impl From<Value> for Object {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::List(Vec::new()),
            Value::Bool(value) => flag(value),
            Value::Number(seed) if seed.as_u64() > Some(1 << 53) => texts([seed.to_string()]),
            Value::Number(number) => numbers(number.as_f64().into_iter().collect()),
            Value::String(text) => texts([text]),
            Value::Array(items) => texts(items.iter().filter_map(Value::as_str)),
            Value::Object(entries) => record(entries.into_iter().map(|(name, value)| (name, value.into()))),
        }
    }
}

impl From<Error> for Object {
    fn from(error: Error) -> Self {
        let error = Language::R.reword_error(error);
        let problems = if let Error::Input(problems) = &error { problems.as_slice() } else { &[] };
        let table = Table::new("problems")
            .with_text("place", problems.iter().map(|problem| &problem.place))
            .with_text("found", problems.iter().map(|problem| &problem.found))
            .with_text("remedy", problems.iter().map(|problem| &problem.remedy));
        record([("message", texts([error.to_string()])), ("problems", table.into())])
    }
}

impl Object {
    /// The value in R's memory.
    pub fn into_sexp(self) -> savvy::Result<Sexp> {
        match self {
            Self::Vector(values) => vector(values),
            Self::Handle(fit) => Ok(Handle(fit).into_external_pointer()),
            Self::Bytes(fit) => LazyBytes::new(fit).into_altrep(),
            Self::List(entries) => {
                let mut list = OwnedListSexp::new(entries.len(), true)?;
                for (index, (name, value)) in entries.into_iter().enumerate() {
                    // The name comes first: making it can collect a value that is not yet in the list.
                    list.set_name(index, &name)?;
                    list.set_value(index, value.into_sexp()?)?;
                }
                list.into()
            }
        }
    }
}

fn vector(values: Values) -> savvy::Result<Sexp> {
    match values {
        Values::Number(mut values) => {
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = f64::na());
            OwnedRealSexp::try_from_slice(values)?.into()
        }
        Values::Integer(values) => {
            // Not `try_from_iter`, which makes a vector of one from no values.
            let values: Vec<i32> = values.iter().map(|&value| value.try_into().unwrap_or(i32::na())).collect();
            OwnedIntegerSexp::try_from_slice(values)?.into()
        }
        Values::Date(days) => {
            let has_times = days.iter().any(|day| day.fract().abs() > 0.0);
            let of = |day: f64| {
                if day.is_nan() {
                    f64::na()
                } else if has_times {
                    (day * 86_400.0).round()
                } else {
                    day
                }
            };
            let mut dates = OwnedRealSexp::try_from_slice(Vec::from_iter(days.into_iter().map(of)))?;
            dates.set_class(if has_times { &["POSIXct", "POSIXt"][..] } else { &["Date"] })?;
            if has_times {
                // The times are those that the clock showed, which any other zone would shift.
                dates.set_attrib("tzone", OwnedStringSexp::try_from_scalar("UTC")?.into())?;
            }
            dates.into()
        }
        Values::Flag(values) => OwnedLogicalSexp::try_from_slice(values)?.into(),
        Values::Text(values) => {
            let mut strings = OwnedStringSexp::new(values.len())?;
            for (index, value) in values.iter().enumerate() {
                match value {
                    // R's strings end at a NUL.
                    Some(text) if text.contains('\0') => strings.set_elt(index, &text.replace('\0', "\\0"))?,
                    Some(text) => strings.set_elt(index, text)?,
                    None => strings.set_na(index)?,
                }
            }
            strings.into()
        }
    }
}

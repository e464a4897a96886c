//! Tables, notes and answers.

use serde::{Deserialize, Serialize};

use super::Format;
use crate::base::dates::Notation;

/// The values of one column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Text; `None` is missing.
    Text(Vec<Option<String>>),
    /// Real numbers; NaN is missing.
    Number(Vec<f64>),
    /// Counts and row numbers.
    Integer(Vec<i64>),
    /// Yes or no.
    Flag(Vec<bool>),
    /// Dates, as days since 1970-01-01 with any time as a fraction; NaN is missing.
    Date(Vec<f64>),
}

/// A named column.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// The header.
    pub name: String,
    /// One value for each row.
    pub values: Values,
    /// One of the columns that spell a `group` label out factor by factor. JSON, R and Python have
    /// them; CSV and the terminal have the label alone.
    pub detail: bool,
    /// How a reader is shown it.
    pub format: Format,
}

/// A tidy table: named columns of equal length.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// What `--table` and the JSON key call it.
    pub name: String,
    /// The columns, left to right.
    pub columns: Vec<Column>,
    /// The row that a reader is shown first. Those before it follow the last.
    first_read: usize,
}

/// What a note is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    /// How the input was understood. Shown before the tables.
    Understood,
    /// What the result means. Shown after the tables.
    Finding,
    /// A reason to doubt the result.
    Warning,
}

/// A sentence or two for the reader.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// What it is for.
    pub kind: NoteKind,
    /// A stable snake-case name for programs and the manual, such as `outside_polygon`.
    pub code: String,
    /// The sentences.
    pub text: String,
}

/// The reply to one question: its tables, the main one first, and its notes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The tables.
    pub tables: Vec<Table>,
    /// The notes, in reading order.
    pub notes: Vec<Note>,
}

impl Note {
    /// A note of the given kind.
    pub fn new(kind: NoteKind, code: &str, text: impl Into<String>) -> Self {
        Self { kind, code: code.into(), text: text.into() }
    }
}

impl Values {
    /// The values of a covariate, in the type that suits how they are written.
    pub fn of(notation: Notation, values: Vec<f64>) -> Self {
        match notation {
            Notation::Number => Self::Number(values),
            Notation::Date => Self::Date(values),
            Notation::Time => {
                Self::Text(values.iter().map(|&time| (!time.is_nan()).then(|| notation.show(time))).collect())
            }
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Number(values) | Self::Date(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Flag(values) => values.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Table {
    /// A table with no columns yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), columns: Vec::new(), first_read: 0 }
    }

    /// Adds a column.
    pub fn with(mut self, name: &str, values: Values) -> Self {
        debug_assert!(self.columns.is_empty() || values.len() == self.rows());
        self.columns.push(Column { name: name.into(), values, detail: false, format: Format::Plain });
        self
    }

    /// Adds a [`detail`](Column::detail) column.
    pub fn with_detail(self, name: &str, values: Values) -> Self {
        let mut table = self.with(name, values);
        table.columns.last_mut().into_iter().for_each(|column| column.detail = true);
        table
    }

    /// Sets the format of the column that was added last.
    pub fn formatted(mut self, format: Format) -> Self {
        self.columns.last_mut().into_iter().for_each(|column| column.format = format);
        self
    }

    /// Has a reader shown the rows from `row` on before the others. Programs get all rows as they are.
    pub fn read_from(self, row: usize) -> Self {
        Self { first_read: row, ..self }
    }

    /// The rows in the order in which a reader is shown them.
    pub fn reading_order(&self) -> impl Iterator<Item = usize> + use<> {
        (self.first_read..self.rows()).chain(0..self.first_read.min(self.rows()))
    }

    /// Adds a column of text.
    pub fn with_text<S: Into<String>>(self, name: &str, values: impl IntoIterator<Item = S>) -> Self {
        self.with(name, Values::Text(values.into_iter().map(|value| Some(value.into())).collect()))
    }

    /// Adds a column of real numbers.
    pub fn with_numbers(self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Values::Number(values.into_iter().collect()))
    }

    /// Adds a column of counts.
    pub fn with_integers(self, name: &str, values: impl IntoIterator<Item = usize>) -> Self {
        self.with(name, Values::Integer(values.into_iter().map(|value| value as i64).collect()))
    }

    /// Adds a yes-or-no column.
    pub fn with_flags(self, name: &str, values: impl IntoIterator<Item = bool>) -> Self {
        self.with(name, Values::Flag(values.into_iter().collect()))
    }

    /// Adds a column of text in which some cells are missing.
    pub fn with_optional_text<S: Into<String>>(self, name: &str, values: impl IntoIterator<Item = Option<S>>) -> Self {
        self.with(name, Values::Text(values.into_iter().map(|value| value.map(Into::into)).collect()))
    }

    /// The headers of the columns. Where one of the user's names is also one of ours, the user's gets a
    /// trailing `_`, so that no reader loses a column.
    pub fn headers(&self) -> Vec<String> {
        let mut headers = vec![String::new(); self.columns.len()];
        let mut taken = std::collections::HashSet::new();
        for detail in [false, true] {
            for (header, column) in headers.iter_mut().zip(&self.columns).filter(|(_, column)| column.detail == detail)
            {
                header.clone_from(&column.name);
                while !taken.insert(header.clone()) {
                    header.push('_');
                }
            }
        }
        headers
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// The values of the column called `name`.
    pub fn column(&self, name: &str) -> Option<&Values> {
        let named = self.columns.iter().filter(|column| column.name == name);
        named.min_by_key(|column| column.detail).map(|column| &column.values)
    }

    /// The column of real numbers called `name`.
    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        match self.column(name)? {
            Values::Number(values) => Some(values),
            _ => None,
        }
    }

    /// The column of text called `name`, with missing cells empty.
    pub fn text(&self, name: &str) -> Option<Vec<&str>> {
        match self.column(name)? {
            Values::Text(values) => Some(values.iter().map(|value| value.as_deref().unwrap_or("")).collect()),
            _ => None,
        }
    }
}

impl Answer {
    /// The table called `name`.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }
}

//! One of the user's tables, whatever it came from.

use std::ops::Range;
use std::rc::Rc;

use super::FrameColumn;
use super::column::{Column, describe_error};
use super::grid::Grid;
use super::header::Header;
use super::layout::Layout;
use super::number::{Habits, is_error};
use crate::base::limits::{MAX_COLUMNS, MAX_ROWS, at_most};
use crate::base::names::fold;
use crate::base::text::rows_named;
use crate::error::{Problem, list, suggest};
use crate::findings::Findings;
use crate::options::split_names;
use crate::settings::{HiddenRows, Settings};

/// Where a table's cells are.
#[derive(Debug)]
pub(super) enum Store<'a> {
    Grid(Grid),
    Frame(&'a [(String, FrameColumn)]),
}

/// A column that has a header or holds anything.
#[derive(Debug)]
pub(super) struct Field {
    /// The header before any mapping.
    pub typed: String,
    pub header: Header,
    /// Its index in the store.
    pub position: usize,
}

/// What all selections of a table's rows share.
#[derive(Debug)]
pub(super) struct Contents<'a> {
    pub place: String,
    pub store: Store<'a>,
    pub fields: Vec<Field>,
    /// How numbers are written, when any has a comma.
    pub habits: Option<Habits>,
    /// The number of the row of headers. A data frame has none.
    pub header_row: Option<u32>,
    pub settings: &'a Settings,
}

/// Some or all of the rows of a table with headers.
#[derive(Debug, Clone)]
pub struct Sheet<'a> {
    pub(super) contents: Rc<Contents<'a>>,
    /// The index in the store of each row.
    pub(super) rows: Vec<u32>,
}

impl<'a> Sheet<'a> {
    pub(super) fn from_grid(
        grid: Grid,
        place: String,
        settings: &'a Settings,
        findings: &mut Findings,
    ) -> Result<Self, Problem> {
        let Layout { headers, rows, top } = Layout::find(&grid, &place, findings)?;
        if rows.is_empty() {
            return Err(no_rows(&place));
        }
        let named = |position: usize| headers.get(position).map_or("", String::as_str);
        let mut used: Vec<bool> = headers.iter().map(|header| !header.is_empty()).collect();
        for row in rows.clone() {
            used.resize(used.len().max(grid.width(row)), false);
            (0..grid.width(row)).for_each(|column| used[column] = used[column] || !grid.cell(row, column).is_empty());
        }
        let fields = fields((0..used.len()).filter(|&at| used[at]).map(|at| (at, named(at))), &place, settings)?;
        let habits = grid.has_comma_from(rows.start).then(|| {
            let mut habits = Habits::of(rows.clone().flat_map(|row| grid.row(row)));
            // Spreadsheets separate cells by semicolons where the comma is decimal.
            habits.decimal_comma |= grid.separator == Some(b';') && habits.doubtful_comma && !habits.decimal_point;
            habits
        });
        let (rows, header_row) = (rows_to_use(&grid, rows, &place, settings, findings)?, Some(grid.number(top)));
        let contents = Contents { place, store: Store::Grid(grid), fields, habits, header_row, settings };
        Ok(Self { contents: Rc::new(contents), rows })
    }

    pub(super) fn from_frame(
        frame: &'a [(String, FrameColumn)],
        place: &str,
        settings: &'a Settings,
    ) -> Result<Self, Problem> {
        let shape = |column: &FrameColumn| match column {
            FrameColumn::Number(values) => (values.len(), true),
            FrameColumn::Text { levels, codes, .. } => {
                (codes.len(), codes.iter().all(|&code| (code as i64) < levels.len() as i64))
            }
        };
        let rows = frame.first().map_or(0, |(_, column)| shape(column).0);
        if rows == 0 {
            return Err(no_rows(place));
        }
        at_most(rows, MAX_ROWS, "rows", place)?;
        if let Some((name, _)) = frame.iter().find(|(_, column)| shape(column) != (rows, true)) {
            let remedy = "Give a data frame whose columns are plain vectors of one length.";
            return Err(Problem::new(
                format!("{place}, column `{name}`"),
                "it does not have one value for each row",
                remedy,
            ));
        }
        let fields = fields(frame.iter().map(|(name, _)| name.as_str()).enumerate(), place, settings)?;
        let texts = frame.iter().flat_map(|(_, column)| match column {
            FrameColumn::Text { levels, .. } => levels.as_slice(),
            FrameColumn::Number(_) => &[],
        });
        let habits = texts.clone().any(|text| text.contains(',')).then(|| Habits::of(texts.map(String::as_str)));
        let contents =
            Contents { place: place.into(), store: Store::Frame(frame), fields, habits, header_row: None, settings };
        Ok(Self { contents: Rc::new(contents), rows: (0..rows as u32).collect() })
    }

    /// The file and sheet, for a message.
    pub fn place(&self) -> &str {
        &self.contents.place
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A row's number as the user sees it.
    pub fn number(&self, row: usize) -> u32 {
        match &self.contents.store {
            Store::Grid(grid) => grid.number(self.rows[row] as usize),
            Store::Frame(_) => self.rows[row] + 1,
        }
    }

    /// How [`Sheet::number`] counts, for a message.
    pub fn numbering(&self) -> String {
        self.contents.header_row.map_or("counting the data frame's rows from 1".into(), |row| {
            format!("counting the file's header as row {row}")
        })
    }

    /// The same table with only the rows that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let rows = (0..self.len()).filter(|&row| keep(row)).map(|row| self.rows[row]).collect();
        Self { contents: self.contents.clone(), rows }
    }

    /// The columns from left to right.
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> + Clone {
        self.contents.fields.iter().map(|field| Column { sheet: self, field })
    }

    /// The columns that a setting could mean by `name`: those that match it best.
    pub fn named(&self, name: &str) -> Vec<Column<'_>> {
        let wanted = Header::new(name);
        let folded = fold(name);
        let tests: [&dyn Fn(&Column) -> bool; 3] = [
            &|column| column.header().text == wanted.text,
            &|column| fold(&column.header().text) == folded || fold(column.typed()) == folded,
            &|column| !wanted.name.stem.is_empty() && column.header().name.matches(&wanted.name),
        ];
        let matches = tests.iter().map(|test| self.columns().filter(|column| test(column)).collect::<Vec<_>>());
        matches.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// The columns that a setting such as `by` names: one, or several with commas between them.
    pub fn names_in(&self, setting: &str) -> Vec<String> {
        let is_one = self.columns().any(|column| fold(&column.header().text) == fold(setting));
        if is_one { vec![setting.into()] } else { split_names(setting, ',') }
    }

    /// The column called `name`, which `setting` asks for.
    pub fn column(&self, name: &str, setting: &str) -> Result<Column<'_>, Problem> {
        self.only(&self.named(name), name)?.ok_or_else(|| {
            let found = format!("there is no column `{name}`, which `{setting}` names");
            Problem::new(self.place(), found, suggest(name, &self.headers()))
        })
    }

    /// The one column among `columns`, which all claim to be `what`.
    pub fn only<'s>(&self, columns: &[Column<'s>], what: &str) -> Result<Option<Column<'s>>, Problem> {
        if columns.len() < 2 {
            return Ok(columns.first().copied());
        }
        let names: Vec<&str> = columns.iter().map(Column::typed).collect();
        let found = format!("the columns {} could each be `{what}`", list(&names));
        Err(Problem::new(self.place(), found, "Rename or remove all but one."))
    }

    /// The headers that are not blank.
    pub fn headers(&self) -> Vec<&str> {
        self.columns().map(|column| column.header().text.as_str()).filter(|text| !text.is_empty()).collect()
    }
}

/// Rows are hidden to leave them out, and also just to look at the others, so the user must say which.
fn rows_to_use(
    grid: &Grid,
    rows: Range<usize>,
    place: &str,
    settings: &Settings,
    findings: &mut Findings,
) -> Result<Vec<u32>, Problem> {
    let hidden: Vec<u32> = rows.clone().filter(|&row| grid.is_hidden(row)).map(|row| grid.number(row)).collect();
    let named = rows_named(&hidden);
    match settings.hidden_rows {
        _ if hidden.is_empty() => {}
        Some(HiddenRows::Use) => findings.note("hidden_rows", format!("Used although hidden: {named} of {place}.")),
        Some(HiddenRows::Skip) => {
            findings.note("rows_left_out", format!("Left out for being hidden: {named} of {place}."))
        }
        None => findings.problem(
            format!("{place}, {named}"),
            "the sheet hides these rows or filters them out",
            "Set `hidden_rows = \"skip\"` to leave them out, or `hidden_rows = \"use\"` to use them.",
        ),
    }
    let is_used = |&row: &usize| settings.hidden_rows != Some(HiddenRows::Skip) || !grid.is_hidden(row);
    Some(Vec::from_iter(rows.filter(is_used).map(|row| row as u32)))
        .filter(|rows| !rows.is_empty())
        .ok_or_else(|| no_rows(place))
}

fn no_rows(place: &str) -> Problem {
    Problem::new(place, "the table has no rows of data", "Add them below the headers.")
}

fn fields<'h>(
    headers: impl Iterator<Item = (usize, &'h str)>,
    place: &str,
    settings: &Settings,
) -> Result<Vec<Field>, Problem> {
    let headers: Vec<_> = headers.collect();
    at_most(headers.len(), MAX_COLUMNS, "columns", place)?;
    let field = |(position, typed): (usize, &str)| {
        let own = Header::new(typed);
        let mapped = settings.columns.as_ref().and_then(|columns| {
            columns
                .get(&own.text)
                .or_else(|| columns.iter().find(|(from, _)| fold(from) == fold(typed)).map(|(_, to)| to))
        });
        // What R, readr and pandas call a first column that has no header.
        let nameless = position == 0 && ["X", "...1", "Unnamed: 0"].contains(&typed);
        let header = mapped.map(String::as_str).or(nameless.then_some("")).map(Header::new);
        if header.is_none() && is_error(typed) {
            let (found, remedy) = describe_error(typed);
            return Err(Problem::new(format!("{place}, the header of column {}", position + 1), found, remedy));
        }
        Ok(Field { typed: own.text.clone(), header: header.unwrap_or(own), position })
    };
    headers.into_iter().map(field).collect()
}

//! The one rule for showing a table to a reader. The terminal, the report, R and Python only lay its cells out.

use super::{Column, Table, Values};
use crate::base::dates::date_text;
use crate::base::text::{printable, readable};

/// How the label of the typical mixture, which is empty, is shown.
pub const TYPICAL: &str = "(typical)";

/// The decimals of a number, unless its row's spread needs more.
const DECIMALS: usize = 3;

/// How a column is shown to a reader. CSV, JSON and data frames have the values themselves.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// As suits its type. A number has three decimals, and fewer from 100 up.
    #[default]
    Plain,
    /// The label of a group.
    Group,
    /// The name of a tracer, whose units the row's numbers are in.
    Tracer,
    /// The spread of the row's numbers. In a tracer's units they get the decimals that show it: three would hide that
    /// of a strontium ratio.
    Spread,
    /// A number without units, whose decimals do not follow the spread.
    Unitless,
    /// A number without decimals.
    Whole,
    /// A Monte Carlo error, which has one decimal more.
    MonteCarloError,
}

/// Which columns a reader is shown. Each has those of the one before it, and none has a column that is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Those for reading at a glance.
    Brief,
    /// Also the Monte Carlo errors.
    Full,
    /// Also the [`detail`](Column::detail) columns.
    Detailed,
}

impl Column {
    /// Whether it is among the columns of `extent`.
    pub fn is_shown(&self, extent: Extent) -> bool {
        let least = match self.format {
            _ if self.detail => Extent::Detailed,
            Format::MonteCarloError => Extent::Full,
            _ => Extent::Brief,
        };
        extent >= least
            && match &self.values {
                Values::Text(values) => values.iter().flatten().any(|text| !text.is_empty()),
                Values::Number(values) | Values::Date(values) => values.iter().any(|value| !value.is_nan()),
                Values::Integer(_) | Values::Flag(_) => true,
            }
    }
}

impl Table {
    /// The columns of `extent`, with the cells of `rows` as text that is safe for a terminal. A missing value is empty.
    ///
    /// ```
    /// use isomix::table::{Extent, Format, Table};
    /// let table = Table::new("t").with_numbers("mean", [2.0 / 3.0, f64::NAN]).with_numbers("ess", [1043.7, 980.2]);
    /// let table = table.formatted(Format::Whole);
    /// let shown = table.shown(Extent::Brief, &[0, 1]);
    /// assert_eq!(shown[0].cells, ["0.667", ""]);
    /// assert_eq!(shown[1].cells, ["1044", "980"]);
    /// ```
    pub fn shown(&self, extent: Extent, rows: &[usize]) -> Vec<Shown<'_>> {
        let decimals: Vec<usize> = rows.iter().map(|&row| self.decimals(row)).collect();
        let columns = self.columns.iter().zip(self.headers()).filter(|(column, _)| column.is_shown(extent));
        let show = |(column, header): (_, String)| Shown {
            column,
            header: printable(&header).into_owned(),
            cells: rows.iter().zip(&decimals).map(|(&row, &decimals)| cell(column, row, decimals)).collect(),
        };
        columns.map(show).collect()
    }

    fn decimals(&self, row: usize) -> usize {
        let values = |format| self.columns.iter().find(|column| column.format == format).map(|column| &column.values);
        match (values(Format::Tracer), values(Format::Spread)) {
            (Some(Values::Text(tracers)), Some(Values::Number(spreads)))
                if tracers[row].is_some() && spreads[row] > 0.0 =>
            {
                (1.0 - spreads[row].log10().floor()).clamp(DECIMALS as f64, 12.0) as usize
            }
            _ => DECIMALS,
        }
    }
}

/// One column as a reader sees it.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown<'a> {
    /// The column.
    pub column: &'a Column,
    /// Its header.
    pub header: String,
    /// The text of each row that was asked for.
    pub cells: Vec<String>,
}

fn cell(column: &Column, row: usize, decimals: usize) -> String {
    match &column.values {
        Values::Text(labels) if column.format == Format::Group && labels[row].as_deref() == Some("") => TYPICAL.into(),
        Values::Text(values) => printable(values[row].as_deref().unwrap_or_default()).into_owned(),
        Values::Number(values) => number(values[row], column.format, decimals),
        Values::Integer(values) => values[row].to_string(),
        Values::Date(values) => date_text(values[row]).unwrap_or_default(),
        Values::Flag(values) => if values[row] { "yes" } else { "no" }.into(),
    }
}

fn number(value: f64, format: Format, decimals: usize) -> String {
    match (format, value.abs()) {
        _ if value.is_nan() => String::new(),
        (Format::Whole, _) => format!("{value:.0}"),
        (Format::MonteCarloError, _) => format!("{value:.*}", decimals + 1),
        _ if decimals > DECIMALS && format != Format::Unitless => format!("{value:.decimals$}"),
        (_, 1000.0..) => readable(value),
        (_, 100.0..) => format!("{value:.1}"),
        (_, ..0.0005) => "0.000".into(),
        _ => format!("{value:.DECIMALS$}"),
    }
}

//! What `s()` adds to its line: effects that share a τ, or one such set for each level of a factor.

use super::Loadings;
use super::basis::Input;
use super::column::{Column, Value};
use super::spline::Spline;
use crate::base::dates::Notation;
use crate::error::{Error, Result};
use crate::study::Mixtures;
use crate::syntax::quoted;
use crate::syntax::terms::{self, Period};

const DAYS_A_YEAR: f64 = 365.25;

#[derive(Debug, Clone)]
pub(super) struct Curve {
    pub input: Input,
    /// The column of the factor whose levels each have a curve.
    pub by: Option<usize>,
    /// The number of those levels, or 1.
    pub levels: usize,
    pub period: Option<f64>,
    pub spline: Spline,
    /// The index of the first effect.
    pub first: usize,
}

impl Curve {
    pub fn new(written: &terms::Curve, columns: &[Column], mixtures: &Mixtures) -> Result<Self> {
        let input = Input::new(&written.along, columns);
        let by = written.by.as_ref().and_then(|by| columns.iter().position(|column| by.columns() == [&column.name]));
        let period = match written.period {
            Some(Period::Calendar) => Some(calendar_period(&input, columns)?),
            Some(Period::Of(period)) => Some(period),
            None => None,
        };
        let Some(spline) = Spline::new(&input.observed(mixtures)?, input.at(&[]), period, written.knots) else {
            let within = if period.is_some() { " within its cycle" } else { "" };
            let found = format!("a curve needs three distinct values of `{}`{within}", written.along);
            return Err(Error::input("formula", found, "Fit a slope or a factor: leave out the `s()`."));
        };
        Ok(Self { input, by, levels: by.map_or(1, |by| columns[by].levels.len()), period, spline, first: 0 })
    }

    /// The number of effects over all levels.
    pub fn width(&self) -> usize {
        self.levels * self.spline.width()
    }

    /// The name of each level's τ, such as `s(Day)` or `s(Day):Sex=F`.
    pub fn scales(&self, columns: &[Column]) -> Vec<String> {
        let period = self.period.map(|period| format!(", period = {period}")).unwrap_or_default();
        let name = format!("s({}{period})", self.input.expression);
        match self.by.map(|by| &columns[by]) {
            Some(by) => by.levels.iter().map(|level| format!("{name}:{}", by.level_name(level))).collect(),
            None => vec![name],
        }
    }

    /// In words, without an article.
    pub fn describe(&self, columns: &[Column]) -> String {
        let kind = self.period.map_or("curve".into(), |period| format!("cycle of period {period}"));
        let each = self.by.map(|by| format!(" for each {}", quoted(&columns[by].name))).unwrap_or_default();
        format!("{kind} in {}{each} ({} knots)", self.input.expression, self.spline.knots())
    }

    /// The spline's functions, which are all zero at a point that names none of its columns.
    pub fn at(&self, point: &[Value]) -> Vec<f64> {
        if self.input.is_named(point) { self.spline.at(self.input.at(point)) } else { vec![0.0; self.spline.width()] }
    }

    /// A point that names no level has the mean of the levels' curves.
    pub fn loadings(&self, point: &[Value]) -> Loadings {
        let levels = match self.by.and_then(|by| point[by].level) {
            Some(level) => level as usize..level as usize + 1,
            None => 0..self.levels,
        };
        let (values, count) = (self.at(point), levels.len() as f64);
        let of_level =
            |level: usize| (self.first + level * values.len()..).zip(values.iter().map(|value| value / count));
        levels.flat_map(of_level).filter(|&(_, weight)| weight != 0.0).collect()
    }
}

/// A year for dates, and a day for times.
fn calendar_period(input: &Input, columns: &[Column]) -> Result<f64> {
    let along = input.expression.to_string();
    let column = columns.iter().find(|column| quoted(&column.name) == along);
    match column.and_then(|column| column.scaling).map(|scaling| scaling.notation) {
        Some(Notation::Date) => Ok(DAYS_A_YEAR),
        Some(Notation::Time) => Ok(1.0),
        _ => {
            let remedy =
                format!("Give it, as in `s({along}, period = 12)` for months, or 365.25 for days of the year.");
            Err(Error::input("formula", format!("the cycle in `{along}` has no known length"), remedy))
        }
    }
}

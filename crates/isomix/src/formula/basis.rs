//! A function of covariates, such as `log(Mass)` or `poly(Length, 2)`, as columns of the design.
//!
//! The columns are orthogonal over the mixtures, with SD 1, and zero where the covariates are at their means. They are
//! also orthogonal to the simpler terms beside them. Otherwise the priors of `Year + I(Year^2)`, two columns that are
//! nearly equal, would allow almost no bend.

use nalgebra::DVector;

use super::column::{Column, Value};
use crate::error::{Error, Result};
use crate::study::Mixtures;
use crate::syntax::expression::Expression;
use crate::syntax::terms::distinct;

/// A column repeats the earlier ones if its new part is below this share of its length.
const TOLERANCE: f64 = 1e-9;

/// An expression with its columns found.
#[derive(Debug, Clone)]
pub(super) struct Input {
    pub expression: Expression,
    /// Each column's name, index and mean.
    columns: Vec<(String, usize, f64)>,
}

impl Input {
    /// The expression's columns must be among `columns`, as covariates.
    pub fn new(expression: &Expression, columns: &[Column]) -> Self {
        let find = |name: &str| {
            let index = columns.iter().position(|column| column.name == name)?;
            Some((name.to_owned(), index, columns[index].scaling?.centre))
        };
        let columns = distinct(expression.columns().into_iter()).into_iter().map(find).collect::<Option<_>>();
        Self { expression: expression.clone(), columns: columns.expect("a function's columns are bound as covariates") }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|&(_, index, _)| index)
    }

    /// Whether a point gives any of its columns a value.
    pub fn is_named(&self, point: &[Value]) -> bool {
        self.columns().any(|column| point[column].number.is_some())
    }

    /// Its value, with the columns that the point lacks at their means.
    pub fn at(&self, point: &[Value]) -> f64 {
        self.expression.value(&|name| {
            let column = self.columns.iter().find(|column| column.0 == name);
            column.map_or(f64::NAN, |&(_, index, mean)| point.get(index).and_then(|value| value.number).unwrap_or(mean))
        })
    }

    /// Its value for each mixture, with that mixture's count.
    pub fn observed(&self, mixtures: &Mixtures) -> Result<Vec<(f64, f64)>> {
        let number = |name: &str, row: usize| {
            let column = mixtures.covariate(name)?;
            Some(column.numbers.as_ref()?[column.codes[row] as usize])
        };
        let value = |row: usize| self.expression.value(&|name| number(name, row).unwrap_or(f64::NAN));
        let values: Vec<(f64, f64)> = (0..mixtures.len()).map(|row| (value(row), mixtures.count(row))).collect();
        let undefined: Vec<usize> = (0..values.len()).filter(|&row| !values[row].0.is_finite()).collect();
        let place = match undefined.first() {
            None if self.at(&[]).is_finite() => return Ok(values),
            None => "at the mean of its columns".into(),
            Some(&first) => {
                let show = |(name, ..): &(String, _, _)| Some(format!("`{name}` is {}", number(name, first)?));
                let columns: Vec<String> = self.columns.iter().filter_map(show).collect();
                format!("where {}; see the mixtures' {}", columns.join(" and "), mixtures.rows_named(undefined))
            }
        };
        let remedy = "Use a function that every mixture has a value of, such as `log(x + 1)` where there are zeros.";
        Err(Error::input("formula", format!("`{}` has no finite value {place}", self.expression.as_term()), remedy))
    }
}

/// A power of a standardised input.
#[derive(Debug, Clone)]
struct Feature {
    input: Input,
    centre: f64,
    scale: f64,
    power: usize,
}

impl Feature {
    fn of(&self, value: f64) -> f64 {
        std::iter::repeat_n((value - self.centre) / self.scale, self.power).product()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Basis {
    pub input: Input,
    /// The number of columns.
    pub degree: usize,
    features: Vec<Feature>,
    /// For each column, the weight of each feature.
    weights: Vec<DVector<f64>>,
}

impl Basis {
    /// As yet without [`Self::orthogonalise`].
    pub fn new(input: Input, degree: usize) -> Self {
        Self { input, degree, features: Vec::new(), weights: Vec::new() }
    }

    pub fn name(&self) -> String {
        match self.degree {
            1 => self.input.expression.as_term(),
            degree => format!("poly({}, {degree})", self.input.expression),
        }
    }

    /// Finds the columns by Gram–Schmidt, after a constant and the columns of the `simpler` terms.
    pub fn orthogonalise(&mut self, simpler: &[Self], mixtures: &Mixtures) -> Result<()> {
        let mut columns = Vec::new();
        let roots = DVector::from_fn(mixtures.len(), |row, _| mixtures.count(row).sqrt());
        for Self { input, degree, .. } in simpler.iter().chain([&self.clone()]) {
            let (values, centre) = (input.observed(mixtures)?, input.at(&[]));
            let scale = values.iter().map(|(value, _)| (value - centre).abs()).fold(f64::MIN_POSITIVE, f64::max);
            for feature in (1..=*degree).map(|power| Feature { input: input.clone(), centre, scale, power }) {
                columns.push(DVector::from_fn(values.len(), |row, _| roots[row] * feature.of(values[row].0)));
                self.features.push(feature);
            }
        }
        let (size, root_df) = (columns.len(), (mixtures.total() - 1.0).sqrt());
        let mut units = vec![(roots.normalize(), DVector::zeros(size))];
        for (index, mut column) in columns.into_iter().enumerate() {
            let (length, mut weights) = (column.norm(), DVector::from_fn(size, |at, _| f64::from(at == index)));
            for (unit, its_weights) in units.iter().chain(&units) {
                let overlap = unit.dot(&column);
                column.axpy(-overlap, unit, 1.0);
                weights.axpy(-overlap, its_weights, 1.0);
            }
            let (left, is_own) = (column.norm(), index + self.degree >= size);
            if left > TOLERANCE * length {
                self.weights.extend(is_own.then(|| &weights * (root_df / left)));
                units.push((column / left, weights / left));
            } else if is_own {
                return Err(self.adds_nothing(!simpler.is_empty()));
            }
        }
        Ok(())
    }

    fn adds_nothing(&self, has_others: bool) -> Error {
        let (found, remedy) = match (has_others, self.degree) {
            (true, _) => ("repeats the other terms in its columns", "Leave it out, or keep it alone."),
            (false, 1) => ("is the same for every mixture", "Leave it out of the formula: a constant has no slope."),
            (false, _) => ("needs more distinct values than its degree", "Lower the degree."),
        };
        Error::input("formula", format!("`{}` {found}", self.name()), remedy)
    }

    /// The value of each column.
    pub fn at(&self, point: &[Value]) -> Vec<f64> {
        let features = self.features.iter().map(|feature| feature.of(feature.input.at(point)));
        let features = DVector::from_iterator(self.features.len(), features);
        self.weights.iter().map(|weights| weights.dot(&features)).collect()
    }
}

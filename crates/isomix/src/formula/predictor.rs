//! The terms of a design, and how the columns' values become loadings on their effects.

use indexmap::IndexSet;

use super::Loadings;
use super::basis::{Basis, Input};
use super::column::{Column, Value};
use super::curve::Curve;
use crate::study::Covariate;

/// One column's part in a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Part {
    /// For a function, its first column.
    pub column: usize,
    /// Whether it is continuous.
    pub slope: bool,
    /// For a function, its index into [`Predictor::bases`].
    pub basis: Option<usize>,
}

/// The products of its parts' contrasts. With no parts it is an intercept.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub parts: Vec<Part>,
    /// The number of effects; in a grouping, for each level.
    pub width: usize,
    /// The index of the first effect.
    pub first: usize,
}

/// A grouping factor and the terms that vary with it, each with its own scale.
#[derive(Debug, Clone)]
pub(super) struct Grouping {
    pub columns: Vec<usize>,
    /// The observed combinations of the columns' levels.
    pub levels: IndexSet<Vec<u32>>,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone)]
pub(super) struct Predictor {
    pub columns: Vec<Column>,
    pub fixed: Vec<Term>,
    pub groupings: Vec<Grouping>,
    pub bases: Vec<Basis>,
    pub curves: Vec<Curve>,
}

impl Predictor {
    /// The number of a part's contrasts.
    pub(super) fn width(&self, part: &Part) -> usize {
        match part.basis {
            Some(basis) => self.bases[basis].degree,
            None if part.slope => 1,
            None => self.columns[part.column].levels.len() - 1,
        }
    }

    pub(super) fn columns_of(&self, part: &Part) -> Vec<usize> {
        part.basis.map_or(vec![part.column], |basis| self.bases[basis].input.columns().collect())
    }

    /// What the functions and the curves are of.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.bases.iter().map(|basis| &basis.input).chain(self.curves.iter().map(|curve| &curve.input))
    }

    /// Whether a column enters through a function or a curve.
    pub(super) fn bends(&self, column: usize) -> bool {
        self.inputs().flat_map(Input::columns).any(|other| other == column)
    }

    /// Each scale's grouping and term.
    pub(super) fn varying(&self) -> impl Iterator<Item = (&Grouping, &Term)> {
        self.groupings.iter().flat_map(|grouping| grouping.terms.iter().map(move |term| (grouping, term)))
    }

    /// The parts of every term, fixed or varying.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.fixed.iter().chain(self.varying().map(|(_, term)| term)).flat_map(|term| &term.parts)
    }

    /// The values that a row has in the columns that are `known`.
    pub(super) fn point(&self, data: &[&Covariate], row: usize, known: impl Fn(usize) -> bool) -> Vec<Value> {
        let value = |column: &Covariate| {
            let code = column.codes[row];
            Value { level: Some(code), number: column.numbers.as_ref().map(|numbers| numbers[code as usize]) }
        };
        data.iter()
            .enumerate()
            .map(|(index, column)| if known(index) { value(column) } else { Value::default() })
            .collect()
    }

    pub(super) fn loadings(&self, point: &[Value]) -> Loadings {
        let mut loadings = Loadings::new();
        let mut add = |term: &Term, first: usize| {
            loadings.extend(self.weights(term, point).into_iter().map(|(index, weight)| (first + index, weight)));
        };
        self.fixed.iter().for_each(|term| add(term, term.first));
        for grouping in &self.groupings {
            if let Some(level) = grouping.level_at(point) {
                grouping.terms.iter().for_each(|term| add(term, term.first + level * term.width));
            }
        }
        loadings.extend(self.curves.iter().flat_map(|curve| curve.loadings(point)));
        loadings
    }

    /// A term's loadings, counted from its first effect.
    pub(super) fn weights(&self, term: &Term, point: &[Value]) -> Loadings {
        self.product(term, point, |part| match part.basis {
            Some(basis) => self.bases[basis].at(point).into_iter().enumerate().collect(),
            None => vec![(0, self.columns[part.column].standardised(point[part.column]).unwrap_or(0.0))],
        })
    }

    /// The products of the parts' contrasts, with `slope` giving those of each continuous part.
    pub(super) fn product(&self, term: &Term, point: &[Value], slope: impl Fn(&Part) -> Loadings) -> Loadings {
        let mut product = vec![(0, 1.0)];
        for part in &term.parts {
            let (column, width) = (&self.columns[part.column], self.width(part));
            let contrasts = if part.slope { slope(part) } else { column.contrasts(point[part.column].level) };
            let times = |&(i, a): &(usize, f64)| contrasts.iter().map(move |&(j, b)| (i * width + j, a * b));
            product = product.iter().flat_map(times).collect();
        }
        product.retain(|&(_, weight)| weight != 0.0);
        product
    }
}

impl Grouping {
    /// The level that a point is in, if it names one that the study has.
    pub(super) fn level_at(&self, point: &[Value]) -> Option<usize> {
        let codes: Option<Vec<u32>> = self.columns.iter().map(|&column| point[column].level).collect();
        self.levels.get_index_of(&codes?)
    }
}

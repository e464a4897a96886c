//! What a formula expands to: lists of terms without repeats.

use indexmap::IndexSet;

use super::expression::Expression;

/// A column as the formula names it, or a function of columns.
#[derive(Debug, Clone, PartialEq)]
pub enum Variable {
    Column(String),
    /// A column in `factor()`.
    Factor(String),
    /// A polynomial of this degree in an expression.
    Function(Expression, usize),
}

impl Variable {
    /// A straight line in an expression.
    pub fn of(expression: Expression) -> Self {
        if let Expression::Column(name) = expression { Self::Column(name) } else { Self::Function(expression, 1) }
    }

    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Column(name) | Self::Factor(name) => vec![name],
            Self::Function(expression, _) => expression.columns(),
        }
    }
}

/// What `s()` says.
#[derive(Debug, Clone)]
pub struct Curve {
    pub along: Expression,
    /// The factor whose levels each have a curve.
    pub by: Option<Variable>,
    /// Present for a cycle.
    pub period: Option<Period>,
    pub knots: Option<usize>,
}

/// The length of a cycle.
#[derive(Debug, Clone, Copy)]
pub enum Period {
    /// The one that goes with dates or times.
    Calendar,
    Of(f64),
}

impl Curve {
    /// The terms that its penalty leaves free: a line unless it is a cycle, for each level if it has a factor.
    pub fn free_terms(&self) -> Vec<Term> {
        let line = self.period.is_none().then(|| Variable::of(self.along.clone()));
        let both: Term = distinct(self.by.iter().cloned().chain(line));
        both.iter().map(|variable| vec![variable.clone()]).chain((both.len() > 1).then(|| both.clone())).collect()
    }
}

/// Variables that interact.
pub type Term = Vec<Variable>;

/// What varies between the levels of a grouping factor.
#[derive(Debug, Clone)]
pub struct GroupTerm {
    pub columns: Vec<String>,
    pub intercept: bool,
    pub slopes: Vec<Term>,
}

/// A formula or any part of one, without repeats.
#[derive(Debug, Clone, Default)]
pub struct Formula {
    pub terms: Vec<Term>,
    pub groups: Vec<GroupTerm>,
    pub curves: Vec<Curve>,
    /// What a `0` or `1` said about the intercept, and where.
    pub intercept: Option<(bool, usize)>,
}

/// Whether two lists without repeats hold the same items.
pub fn same_set<T: PartialEq>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && a.iter().all(|item| b.contains(item))
}

pub fn add_term(terms: &mut Vec<Term>, term: Term) {
    if !terms.iter().any(|known| same_set(known, &term)) {
        terms.push(term);
    }
}

/// The items in order of first appearance.
pub fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

impl Formula {
    /// The columns in order of first use.
    pub fn columns(&self) -> IndexSet<&str> {
        let grouping = self.groups.iter().flat_map(|group| &group.columns);
        self.variables()
            .flat_map(Variable::columns)
            .chain(self.calculated())
            .chain(grouping.map(String::as_str))
            .collect()
    }

    /// The columns inside functions and along curves, which must hold numbers.
    pub fn calculated(&self) -> impl Iterator<Item = &str> {
        let functions = self.variables().filter(|variable| matches!(variable, Variable::Function(..)));
        functions.flat_map(Variable::columns).chain(self.curves.iter().flat_map(|curve| curve.along.columns()))
    }

    /// Every use of a column but as a grouping factor or along a cycle.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.terms.iter().chain(self.groups.iter().flat_map(|group| &group.slopes)).flatten()
    }

    pub fn add(&mut self, other: Formula) {
        self.intercept = other.intercept.or(self.intercept);
        other.terms.into_iter().for_each(|term| add_term(&mut self.terms, term));
        self.curves.extend(other.curves);
        for group in other.groups {
            match self.groups.iter_mut().find(|known| same_set(&known.columns, &group.columns)) {
                Some(known) => {
                    known.intercept |= group.intercept;
                    group.slopes.into_iter().for_each(|term| add_term(&mut known.slopes, term));
                }
                None => self.groups.push(group),
            }
        }
    }

    pub fn size(&self) -> usize {
        self.terms.len() + self.curves.len() + self.groups.iter().map(|group| 1 + group.slopes.len()).sum::<usize>()
    }
}

//! What a formula expands to: lists of terms without repeats.

use indexmap::IndexSet;

/// A column as the formula names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Whether it is wrapped in `factor()`.
    pub factor: bool,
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
        self.variables().map(|variable| &variable.name).chain(grouping).map(String::as_str).collect()
    }

    /// Every use of a column but as a grouping factor.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.terms.iter().chain(self.groups.iter().flat_map(|group| &group.slopes)).flatten()
    }

    pub fn add(&mut self, other: Formula) {
        self.intercept = other.intercept.or(self.intercept);
        other.terms.into_iter().for_each(|term| add_term(&mut self.terms, term));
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
        self.terms.len() + self.groups.iter().map(|group| 1 + group.slopes.len()).sum::<usize>()
    }
}

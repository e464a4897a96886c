//! A formula's terms are bound to a study's columns.

use indexmap::IndexSet;

use super::baseline::baseline;
use super::basis::{Basis, Input};
use super::column::Column;
use super::curve::Curve;
use super::partition::Partition;
use super::predictor::{Grouping, Part, Predictor, Term};
use crate::base::sorting::SortShort;
use crate::error::{Error, Problem, Result, suggest};
use crate::study::{Covariate, Mixtures, Study};
use crate::syntax::expression::Expression;
use crate::syntax::quoted;
use crate::syntax::terms::{Formula, GroupTerm, Variable, distinct, same_set};

/// The most fixed effects that a formula may have. Group effects do not count.
const MAX_FIXED_EFFECTS: usize = 2000;
/// The most effects of one grouping factor, counting one for each source. Their draws would fill 32 GB.
const MAX_GROUP_EFFECTS: usize = 1_000_000;

impl Predictor {
    /// The predictor, and the study's data for each of its columns.
    pub(super) fn new<'a>(formula: &Formula, study: &'a Study) -> Result<(Self, Vec<&'a Covariate>)> {
        let (columns, data) = bind_columns(formula, study)?;
        let basis = |variable: &Variable| match variable {
            Variable::Function(expression, degree) => Some(Basis::new(Input::new(expression, &columns), *degree)),
            _ => None,
        };
        let bases = distinct(formula.variables()).into_iter().filter_map(basis).collect();
        let curves = bind_curves(formula, &columns, &study.mixtures)?;
        let mut predictor = Self { columns, fixed: Vec::new(), groupings: Vec::new(), bases, curves };
        predictor.fixed = predictor.terms(&formula.terms, &data)?;
        for group in &formula.groups {
            predictor.groupings.push(predictor.grouping(group, &data, study.sources.len())?);
        }
        for index in 0..predictor.bases.len() {
            let simpler = predictor.simpler_than(index);
            predictor.bases[index].orthogonalise(&simpler, &study.mixtures)?;
        }
        let mut next = 0;
        for term in &mut predictor.fixed {
            (term.first, next) = (next, next + term.width);
        }
        for grouping in &mut predictor.groupings {
            for term in &mut grouping.terms {
                (term.first, next) = (next, next + term.width * grouping.levels.len());
            }
        }
        for curve in &mut predictor.curves {
            (curve.first, next) = (next, next + curve.width());
        }
        Ok((predictor, data))
    }

    fn part(&self, variable: &Variable, data: &[&Covariate]) -> Part {
        let column = self.index_of(variable.columns()[0]);
        let is_it = |basis: &Basis| *variable == Variable::Function(basis.input.expression.clone(), basis.degree);
        Part { column, slope: is_slope(variable, data[column]), basis: self.bases.iter().position(is_it) }
    }

    /// The slopes and the earlier functions of a basis's columns that the formula has wherever it has that basis.
    /// Taking them off it therefore leaves the same diets possible.
    fn simpler_than(&self, index: usize) -> Vec<Basis> {
        let columns: Vec<usize> = self.bases[index].input.columns().collect();
        let is_beside = |other: &Part, terms: &Vec<Term>| {
            terms.iter().all(|term| {
                let replaced = term.parts.iter().map(|part| if part.basis == Some(index) { *other } else { *part });
                let replaced: Vec<Part> = replaced.collect();
                terms.iter().any(|term| same_set(&replaced, &term.parts) && same_set(&term.parts, &replaced))
            })
        };
        let lists = || self.groupings.iter().map(|grouping| &grouping.terms).chain([&self.fixed]);
        let mut parts = distinct(self.parts().filter(|part| part.slope && part.basis < Some(index)));
        parts.retain(|part| self.columns_of(part).iter().all(|column| columns.contains(column)));
        parts.retain(|part| lists().all(|terms| is_beside(part, terms)));
        let line = |column: &Column| Basis::new(Input::new(&Expression::Column(column.name.clone()), &self.columns), 1);
        let basis =
            |part: &Part| part.basis.map_or_else(|| line(&self.columns[part.column]), |at| self.bases[at].clone());
        parts.into_iter().map(basis).collect()
    }

    /// The terms without repeats, main effects first.
    fn terms(&self, written: &[Vec<Variable>], data: &[&Covariate]) -> Result<Vec<Term>> {
        let mut terms: Vec<Term> = Vec::new();
        for variables in written {
            let parts = distinct(variables.iter().map(|variable| self.part(variable, data)));
            if !terms.iter().any(|term| same_set(&term.parts, &parts)) {
                let width = parts.iter().fold(1, |width: usize, part| width.saturating_mul(self.width(part)));
                terms.push(Term { parts, width, first: 0 });
            }
        }
        terms.sort_short_by_key(|term| term.parts.len());
        terms.iter().try_for_each(|term| self.has_margins(term, &terms))?;
        if terms.iter().fold(0, |sum: usize, term| sum.saturating_add(term.width)) > MAX_FIXED_EFFECTS {
            let found = format!("its factors make more than the limit of {MAX_FIXED_EFFECTS} fixed effects");
            return Err(Error::input(
                "formula",
                found,
                "Make a factor with many levels a group term, as in `(1 | ID)`.",
            ));
        }
        Ok(terms)
    }

    fn has_margins(&self, term: &Term, terms: &[Term]) -> Result<()> {
        for left_out in term.parts.iter().rev().filter(|_| term.parts.len() > 1) {
            let margin: Vec<Part> = term.parts.iter().filter(|part| *part != left_out).copied().collect();
            if !terms.iter().any(|other| same_set(&other.parts, &margin)) {
                let (name, margin) = (self.term_name(&term.parts), self.term_name(&margin));
                let remedy = "Write `a * b` for both columns and their interaction, `(1 | a/b)` for nested groups, \
                              or put a column's name that has a sign in back-quotes.";
                return Err(Error::input(
                    "formula",
                    format!("the interaction `{name}` needs the term `{margin}`"),
                    remedy,
                ));
            }
        }
        Ok(())
    }

    fn grouping(&self, group: &GroupTerm, data: &[&Covariate], sources: usize) -> Result<Grouping> {
        let columns: Vec<usize> = group.columns.iter().map(|name| self.index_of(name)).collect();
        let partition = Partition::new(data[0].codes.len(), columns.iter().map(|&column| data[column]));
        let codes = |&row: &usize| columns.iter().map(|&column| data[column].codes[row]).collect();
        let levels: IndexSet<Vec<u32>> = partition.first_rows.iter().map(codes).collect();
        let mut terms = self.terms(&group.slopes, data)?;
        // In `(0 + factor | g)` every level of the factor varies, and its contrasts alone leave out their mean.
        if group.intercept || terms.iter().any(|term| term.parts.iter().all(|part| !part.slope)) {
            terms.insert(0, Term { parts: Vec::new(), width: 1, first: 0 });
        }
        let width: usize = terms.iter().map(|term| term.width).sum();
        if levels.len().saturating_mul(width).saturating_mul(sources) > MAX_GROUP_EFFECTS {
            let name = group.columns.join("/");
            let found = format!("`{name}` has more than the limit of {MAX_GROUP_EFFECTS} effects over all sources");
            return Err(Error::input(
                "formula",
                found,
                "Give it fewer levels or slopes, or fit the study in parts with `by`.",
            ));
        }
        Ok(Grouping { columns, levels, terms })
    }

    fn index_of(&self, name: &str) -> usize {
        self.columns.iter().position(|column| column.name == name).expect("every column of the formula is bound")
    }
}

fn is_slope(variable: &Variable, data: &Covariate) -> bool {
    data.numbers.is_some() && !matches!(variable, Variable::Factor(_))
}

/// The curves, each once.
fn bind_curves(formula: &Formula, columns: &[Column], mixtures: &Mixtures) -> Result<Vec<Curve>> {
    let mut curves: Vec<Curve> = Vec::new();
    for written in &formula.curves {
        if let Some(Variable::Column(name)) = &written.by
            && mixtures.covariate(name).is_some_and(|by| by.numbers.is_some())
        {
            let remedy = format!("For a curve for each of its values, write `by = factor({})`.", quoted(name));
            return Err(Error::input(
                "formula",
                format!("a curve's `by` is a factor, but `{name}` holds numbers"),
                remedy,
            ));
        }
        let curve = Curve::new(written, columns, mixtures)?;
        match curves.iter_mut().find(|other| other.scales(columns) == curve.scales(columns)) {
            Some(other) if written.knots.is_some() => *other = curve,
            Some(_) => {}
            None => curves.push(curve),
        }
    }
    if curves.iter().map(Curve::width).sum::<usize>() > MAX_FIXED_EFFECTS {
        let found = format!("its curves have more than the limit of {MAX_FIXED_EFFECTS} effects");
        return Err(Error::input("formula", found, "Use fewer levels or knots, or `s(Day) + (1 + Day | ID)`."));
    }
    Ok(curves)
}

/// Finds and codes every column, with all their problems at once.
fn bind_columns<'a>(formula: &Formula, study: &'a Study) -> Result<(Vec<Column>, Vec<&'a Covariate>)> {
    let (mut columns, mut all_data, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for name in formula.columns() {
        let Some(data) = study.mixtures.covariate(name) else {
            let known: Vec<&str> = study.mixtures.covariates.iter().map(|column| column.name.as_str()).collect();
            problems.push(Problem::new(
                "formula",
                format!("the mixtures have no column `{name}`"),
                suggest(name, &known),
            ));
            continue;
        };
        let is_calculated = formula.calculated().any(|used| used == name);
        if is_calculated && data.numbers.is_none() {
            let found = format!("`{name}` is in a function or a curve, but holds labels such as `{}`", data.levels[0]);
            problems.push(Problem::new("formula", found, "Give it as numbers or dates, or name it alone as a factor."));
            continue;
        }
        let used_as =
            |slope: bool| formula.variables().any(|used| used.columns() == [name] && is_slope(used, data) == slope);
        let mut column = Column::new(name);
        if used_as(false) || formula.groups.iter().flat_map(|group| &group.columns).any(|used| used == name) {
            problems.extend(
                baseline(data, &study.settings).and_then(|baseline| column.use_as_factor(data, baseline)).err(),
            );
        }
        if let Some(numbers) = data.numbers.as_ref().filter(|_| is_calculated || used_as(true)) {
            problems.extend(column.use_as_slope(data, numbers, &study.mixtures).err());
        }
        columns.push(column);
        all_data.push(data);
    }
    if problems.is_empty() { Ok((columns, all_data)) } else { Err(Error::Input(problems)) }
}

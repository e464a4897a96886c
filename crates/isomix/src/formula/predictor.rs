//! A formula's terms bound to a study's columns: from the columns' values to loadings on the effects.

use indexmap::IndexSet;

use super::column::{Column, Value};
use super::lexer::quoted;
use super::parser::{Formula, GroupTerm, Variable, same_set};
use super::partition::Partition;
use super::{Effect, EffectKind, Loadings};
use crate::error::{Error, Problem, Result, suggest};
use crate::settings::Preset;
use crate::study::{Covariate, Study};

/// The most fixed effects that a formula may have. Group effects do not count.
pub const MAX_FIXED_EFFECTS: usize = 2000;

/// One fixed term's contribution at one level of its factors, for one SD of its covariates.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// Such as `Season=winter`, `Length` or `Sex=F:Length`.
    pub label: String,
    /// Its effects.
    pub loadings: Loadings,
}

/// One column's part in a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Part {
    pub column: usize,
    pub slope: bool,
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
}

impl Predictor {
    /// The predictor, and the study's data for each of its columns.
    pub(super) fn new<'a>(formula: &Formula, study: &'a Study) -> Result<(Self, Vec<&'a Covariate>)> {
        let (columns, data) = bind_columns(formula, study)?;
        let mut predictor = Self { columns, fixed: Vec::new(), groupings: Vec::new() };
        predictor.fixed = predictor.terms(&formula.terms, &data)?;
        for group in &formula.groups {
            predictor.groupings.push(predictor.grouping(group, &data)?);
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
        Ok((predictor, data))
    }

    /// The terms without repeats, main effects first.
    fn terms(&self, written: &[Vec<Variable>], data: &[&Covariate]) -> Result<Vec<Term>> {
        let mut terms: Vec<Term> = Vec::new();
        for variables in written {
            let mut parts = Vec::new();
            for variable in variables {
                let column = self.index_of(&variable.name);
                let part = Part { column, slope: is_slope(variable, data[column]) };
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
            if !terms.iter().any(|term| same_set(&term.parts, &parts)) {
                let width = parts.iter().fold(1, |width: usize, part| width.saturating_mul(self.width(part)));
                terms.push(Term { parts, width, first: 0 });
            }
        }
        terms.sort_by_key(|term| term.parts.len());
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

    fn grouping(&self, group: &GroupTerm, data: &[&Covariate]) -> Result<Grouping> {
        let columns: Vec<usize> = group.columns.iter().map(|name| self.index_of(name)).collect();
        let partition = Partition::new(data[0].codes.len(), columns.iter().map(|&column| data[column]));
        let codes = |&row: &usize| columns.iter().map(|&column| data[column].codes[row]).collect();
        let levels: IndexSet<Vec<u32>> = partition.first_rows.iter().map(codes).collect();
        let mut terms = self.terms(&group.slopes, data)?;
        // In `(0 + factor | g)` every level of the factor varies, and its contrasts alone leave out their mean.
        if group.intercept || terms.iter().any(|term| term.parts.iter().all(|part| !part.slope)) {
            terms.insert(0, Term { parts: Vec::new(), width: 1, first: 0 });
        }
        const MAX_GROUP_EFFECTS: usize = 5_000_000;
        if levels.len().saturating_mul(terms.iter().map(|term| term.width).sum()) > MAX_GROUP_EFFECTS {
            let found = format!("`{}` has more than the limit of {MAX_GROUP_EFFECTS} effects", group.columns.join("/"));
            return Err(Error::input("formula", found, "Give it fewer slopes."));
        }
        Ok(Grouping { columns, levels, terms })
    }

    fn index_of(&self, name: &str) -> usize {
        self.columns.iter().position(|column| column.name == name).expect("every column of the formula is bound")
    }

    fn width(&self, part: &Part) -> usize {
        if part.slope { 1 } else { self.columns[part.column].levels.len() - 1 }
    }

    /// Each scale's grouping and term.
    pub(super) fn varying(&self) -> impl Iterator<Item = (&Grouping, &Term)> {
        self.groupings.iter().flat_map(|grouping| grouping.terms.iter().map(move |term| (grouping, term)))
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
        loadings
    }

    /// A term's loadings, counted from its first effect.
    pub(super) fn weights(&self, term: &Term, point: &[Value]) -> Loadings {
        self.product(term, point, |column, value| match (column.scaling, value.number) {
            (Some(scaling), Some(number)) => (number - scaling.centre) / scaling.scale,
            _ => 0.0,
        })
    }

    fn product(&self, term: &Term, point: &[Value], slope: impl Fn(&Column, Value) -> f64) -> Loadings {
        let mut product = vec![(0, 1.0)];
        for part in &term.parts {
            let (column, value) = (&self.columns[part.column], point[part.column]);
            if part.slope {
                product.iter_mut().for_each(|(_, weight)| *weight *= slope(column, value));
            } else {
                let (contrasts, width) = (column.contrasts(value.level), self.width(part));
                let times = |&(i, a): &(usize, f64)| contrasts.iter().map(move |&(j, b)| (i * width + j, a * b));
                product = product.iter().flat_map(times).collect();
            }
        }
        product.retain(|&(_, weight)| weight != 0.0);
        product
    }

    pub(super) fn coefficients(&self) -> Vec<Coefficient> {
        let mut coefficients = Vec::new();
        for term in &self.fixed {
            let sizes: Vec<usize> = term.parts.iter().map(|part| self.width(part) + usize::from(!part.slope)).collect();
            for cell in 0..sizes.iter().product() {
                let (mut point, mut names) = (vec![Value::default(); self.columns.len()], Vec::new());
                for (part, level) in term.parts.iter().zip(digits(cell, &sizes)) {
                    let Column { name, levels, .. } = &self.columns[part.column];
                    names.push(if part.slope { name.clone() } else { format!("{name}={}", levels[level]) });
                    point[part.column].level = Some(level as u32);
                }
                let mut loadings = self.product(term, &point, |_, _| 1.0);
                loadings.iter_mut().for_each(|(index, _)| *index += term.first);
                coefficients.extend((!loadings.is_empty()).then(|| Coefficient { label: names.join(":"), loadings }));
            }
        }
        coefficients
    }

    pub(super) fn effects(&self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for term in &self.fixed {
            let kind = if term.parts.iter().any(|part| part.slope) { EffectKind::Slope } else { EffectKind::Contrast };
            effects.extend((0..term.width).map(|index| Effect {
                name: self.contrast_name(term, index),
                kind,
                term: self.term_name(&term.parts),
                level: String::new(),
            }));
        }
        for ((scale, (grouping, term)), scale_name) in self.varying().enumerate().zip(self.scales()) {
            for codes in &grouping.levels {
                let columns = grouping.columns.iter().map(|&column| &self.columns[column]);
                let levels: Vec<_> =
                    columns.zip(codes).map(|(column, &code)| (column, &*column.levels[code as usize])).collect();
                let label: Vec<String> =
                    levels.iter().map(|(column, level)| format!("{}={level}", column.name)).collect();
                effects.extend((0..term.width).map(|index| Effect {
                    name: self.group_effect_name(term, index, &levels),
                    kind: EffectKind::Group(scale),
                    term: scale_name.clone(),
                    level: label.join("/"),
                }));
            }
        }
        effects
    }

    pub(super) fn scales(&self) -> Vec<String> {
        let name = |(grouping, term): (&Grouping, &Term)| match term.parts.as_slice() {
            [] => self.grouping_name(grouping),
            parts => format!("{}|{}", self.term_name(parts), self.grouping_name(grouping)),
        };
        self.varying().map(name).collect()
    }

    pub(super) fn grouping_name(&self, grouping: &Grouping) -> String {
        grouping.columns.iter().map(|&column| quoted(&self.columns[column].name)).collect::<Vec<_>>().join("/")
    }

    pub(super) fn term_name(&self, parts: &[Part]) -> String {
        let name = |part: &Part| match &self.columns[part.column] {
            Column { name, scaling: Some(_), .. } if !part.slope => format!("factor({})", quoted(name)),
            Column { name, .. } => quoted(name),
        };
        parts.iter().map(name).collect::<Vec<_>>().join(":")
    }

    pub(super) fn group_effect_name(&self, term: &Term, index: usize, levels: &[(&Column, &str)]) -> String {
        let levels: Vec<String> = levels.iter().map(|(column, level)| column.level_name(level)).collect();
        let varying = if term.parts.is_empty() { "1".into() } else { self.contrast_name(term, index) };
        format!("{varying}|{}", levels.join("/"))
    }

    fn contrast_name(&self, term: &Term, index: usize) -> String {
        let widths: Vec<usize> = term.parts.iter().map(|part| self.width(part)).collect();
        let name = |(part, contrast): (&Part, usize)| match &self.columns[part.column] {
            column if part.slope => quoted(&column.name),
            column => column.contrast_name(contrast),
        };
        term.parts.iter().zip(digits(index, &widths)).map(name).collect::<Vec<_>>().join(":")
    }
}

impl Grouping {
    /// The level that a point is in, if it names one that the study has.
    pub(super) fn level_at(&self, point: &[Value]) -> Option<usize> {
        let codes: Option<Vec<u32>> = self.columns.iter().map(|&column| point[column].level).collect();
        self.levels.get_index_of(&codes?)
    }
}

/// The digits of `index` when they have these bases, the last changing fastest.
fn digits(index: usize, bases: &[usize]) -> impl Iterator<Item = usize> {
    (0..bases.len()).map(move |place| index / bases[place + 1..].iter().product::<usize>() % bases[place])
}

fn is_slope(variable: &Variable, data: &Covariate) -> bool {
    data.numbers.is_some() && !variable.factor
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
        let used_as = |slope: bool| formula.variables().any(|used| used.name == name && is_slope(used, data) == slope);
        let mut column = Column::new(name);
        if used_as(false) || formula.groups.iter().flat_map(|group| &group.columns).any(|used| used == name) {
            problems.extend(column.use_as_factor(data, study.settings.preset == Some(Preset::Mixsiar)).err());
        }
        if let Some(numbers) = data.numbers.as_ref().filter(|_| used_as(true)) {
            problems.extend(column.use_as_slope(data, numbers, &study.mixtures).err());
        }
        columns.push(column);
        all_data.push(data);
    }
    if problems.is_empty() { Ok((columns, all_data)) } else { Err(Error::Input(problems)) }
}

//! The design at values that a user names.

use super::Loadings;
use super::column::{Column, Value};
use super::predictor::{Grouping, Predictor};
use crate::base::dates::Notation;
use crate::base::names::Names;
use crate::error::{Error, Result, list, suggest};

/// The linear predictor at some values of the formula's columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The effects that the fit has draws of.
    pub loadings: Loadings,
    /// The effects of levels that the study does not have.
    pub new_effects: Vec<NewEffect>,
}

/// A group effect of a new level: each of its coefficients is drawn from Normal(0, τ²).
#[derive(Debug, Clone, PartialEq)]
pub struct NewEffect {
    /// Predictions that have the same name here share one draw.
    pub name: String,
    /// The index of its τ in [`Design::scales`](super::Design::scales).
    pub scale: usize,
    /// Its weight in the predictor.
    pub weight: f64,
}

pub(super) fn at<S: AsRef<str>>(predictor: &Predictor, values: &[(S, S)]) -> Result<Prediction> {
    let names: Vec<&str> = predictor.columns.iter().map(|column| column.name.as_str()).collect();
    let (mut point, mut typed) = (vec![Value::default(); names.len()], vec![None; names.len()]);
    for (name, text) in values.iter().map(|(name, text)| (name.as_ref(), text.as_ref().trim())) {
        let Some(index) = names.iter().position(|known| *known == name) else {
            let remedy =
                if names.is_empty() { "Fit with a `formula` that has it.".into() } else { suggest(name, &names) };
            return Err(Error::input("", format!("the formula has no column `{name}`"), remedy));
        };
        point[index] = read(predictor, index, text)?;
        typed[index] = Some(text);
    }
    nested_levels_have_parents(predictor, &typed)?;
    let mut new_effects = Vec::new();
    for (scale, (grouping, term)) in predictor.varying().enumerate() {
        let level = |&column: &usize| Some((&predictor.columns[column], typed[column]?));
        let levels: Option<Vec<(&Column, &str)>> = grouping.columns.iter().map(level).collect();
        if let Some(levels) = levels.filter(|_| grouping.level_at(&point).is_none()) {
            new_effects.extend(predictor.weights(term, &point).into_iter().map(|(index, weight)| NewEffect {
                name: predictor.group_effect_name(term, index, &levels),
                scale,
                weight,
            }));
        }
    }
    let loadings = predictor.loadings(&point);
    if loadings.iter().any(|(_, weight)| !weight.is_finite()) {
        return Err(undefined(predictor, &point, &typed));
    }
    Ok(Prediction { loadings, new_effects })
}

fn undefined(predictor: &Predictor, point: &[Value], typed: &[Option<&str>]) -> Error {
    let input = predictor.inputs().find(|input| !input.at(point).is_finite());
    let term = input.map_or("the formula".into(), |input| format!("`{}`", input.expression.as_term()));
    let named = predictor.columns.iter().zip(typed).filter(|(column, _)| column.scaling.is_some());
    let values: Vec<String> =
        named.filter_map(|(column, text)| Some(format!("{}={}", column.name, (*text)?))).collect();
    Error::input(
        "",
        format!("{term} has no finite value at {}", list(&values)),
        "Give values like those of the mixtures.",
    )
}

/// The least and the greatest value of the covariate `index` at those of `points` that have the named levels.
pub(super) fn range<S: AsRef<str>>(
    predictor: &Predictor,
    points: &[Vec<Value>],
    index: usize,
    values: &[(S, S)],
) -> (f64, f64) {
    let level = |(name, text): &(S, S)| {
        let column = predictor.columns.iter().position(|column| column.name == name.as_ref())?;
        Some((column, read(predictor, column, text.as_ref().trim()).ok()?.level?))
    };
    let levels: Vec<(usize, u32)> = values.iter().filter_map(level).collect();
    let alike = points.iter().filter(|point| levels.iter().all(|&(column, level)| point[column].level == Some(level)));
    let numbers = alike.filter_map(|point| point[index].number);
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), number| (min.min(number), max.max(number)))
}

fn read(predictor: &Predictor, index: usize, text: &str) -> Result<Value> {
    let column = &predictor.columns[index];
    let notation = column.scaling.map_or(Notation::Number, |scaling| scaling.notation);
    let number = notation.read(text);
    let loosely = || Names::new(&Vec::from_iter(column.levels.iter().cloned())).find(text);
    let level = column.levels.get_index_of(text).or_else(loosely);
    if column.scaling.is_some() && number.is_none() {
        let (kind, remedy) = match notation {
            Notation::Number => ("number", "Give a number."),
            Notation::Date => ("date", "Give a date with its year first, as in 2020-06-01."),
            Notation::Time => ("time", "Give a time, as in 12:30."),
        };
        return Err(Error::input(
            "",
            format!("`{}` is a covariate, but `{text}` is not a {kind}", column.name),
            remedy,
        ));
    }
    if level.is_none() && predictor.parts().any(|part| part.column == index && !part.slope) {
        let levels: Vec<&String> = column.levels.iter().collect();
        return Err(Error::input(
            "",
            format!("the fixed factor `{}` has no level `{text}`", column.name),
            suggest(text, &levels),
        ));
    }
    Ok(Value { level: level.map(|level| level as u32), number })
}

/// A pack without its region would otherwise have no effect at all.
fn nested_levels_have_parents(predictor: &Predictor, typed: &[Option<&str>]) -> Result<()> {
    let complete = |grouping: &Grouping| grouping.columns.iter().all(|&column| typed[column].is_some());
    let counts = |column: usize| {
        predictor.parts().any(|part| part.column == column)
            || predictor.groupings.iter().any(|grouping| grouping.columns.contains(&column) && complete(grouping))
    };
    for grouping in &predictor.groupings {
        if let Some(&alone) = grouping.columns.iter().find(|&&column| typed[column].is_some() && !counts(column)) {
            let missing = grouping.columns.iter().filter(|&&column| typed[column].is_none());
            let missing: Vec<&String> = missing.map(|&column| &predictor.columns[column].name).collect();
            let found =
                format!("`{}` names a group only together with {}", predictor.columns[alone].name, list(&missing));
            return Err(Error::input("", found, "Give a value for each."));
        }
    }
    Ok(())
}

//! R's lists become settings and options, and its data frames become tables.

use isomix::Error;
use isomix::input::{Data, FrameColumn};
use savvy::{ListSexp, NotAvailableValue, Sexp, TypedSexp};
use serde_json::{Map, Value};

use crate::request::Outcome;
use crate::text;

/// A value with names is a map, a vector of one is its item, and any other is a list. A missing value is the
/// text `NA`, so that the library refuses it where it would take a null for the default.
pub fn json(value: Sexp, place: &str) -> Outcome<Value> {
    let (names, is_list) = (text::attribute(&value, "names", place)?, value.is_list());
    let mut items: Vec<Value> = match value.into_typed() {
        TypedSexp::Null(_) => return Ok(Value::Null),
        TypedSexp::Real(values) => values.iter().map(|&value| number(value)).collect(),
        TypedSexp::Integer(values) => values.iter().map(|&value| number(real(value))).collect(),
        TypedSexp::Logical(values) => values.as_slice_raw().iter().map(|&value| flag(value)).collect(),
        TypedSexp::String(values) => text::strings(&values, place)?.into_iter().map(Value::from).collect(),
        TypedSexp::List(values) => {
            let place = |index: usize| match &names {
                Some(names) if place.is_empty() => format!("`{}`", names[index]),
                _ => place.into(),
            };
            values.values_iter().enumerate().map(|(index, item)| json(item, &place(index))).collect::<Outcome<_>>()?
        }
        _ => return Err(Error::input(place, "this is not data", "Give text, numbers or a list of them.").into()),
    };
    match names {
        Some(names) => map(names, items, place),
        None if items.len() == 1 && !is_list => Ok(items.remove(0)),
        None => Ok(items.into()),
    }
}

fn map(names: Vec<String>, items: Vec<Value>, place: &str) -> Outcome<Value> {
    let mut map = Map::new();
    for (name, item) in names.into_iter().zip(items) {
        if map.contains_key(&name) {
            let found =
                if name.is_empty() { "some values have no name".into() } else { format!("`{name}` is given twice") };
            return Err(Error::input(place, found, "Give each value a name of its own.").into());
        }
        map.insert(name, item);
    }
    Ok(map.into())
}

fn number(value: f64) -> Value {
    match value {
        _ if value.is_nan() => "NA".into(),
        _ if value.is_infinite() => value.to_string().into(),
        _ => value.into(),
    }
}

fn flag(value: i32) -> Value {
    if value.is_na() { "NA".into() } else { (value != 0).into() }
}

fn real(value: i32) -> f64 {
    if value.is_na() { f64::NAN } else { value.into() }
}

/// A named list of numeric, character and factor columns.
pub fn frame(columns: Sexp, table: &str) -> Outcome<Data> {
    let names = text::attribute(&columns, "names", table)?.unwrap_or_default();
    let convert = |(name, values): (String, Sexp)| {
        let values = column(values, &format!("{table}, column `{name}`"))?;
        Ok((name, values))
    };
    let columns = ListSexp::try_from(columns)?;
    Ok(Data::Frame(names.into_iter().zip(columns.values_iter()).map(convert).collect::<Outcome<_>>()?))
}

fn column(values: Sexp, place: &str) -> Outcome<FrameColumn> {
    let levels = text::attribute(&values, "levels", place)?;
    Ok(match (values.into_typed(), levels) {
        (TypedSexp::Integer(codes), Some(levels)) => {
            let codes = codes.iter().map(|code| code.saturating_sub(1).max(-1)).collect();
            FrameColumn::Text { levels, codes, ordered: true }
        }
        (TypedSexp::Integer(values), None) => FrameColumn::Number(values.iter().map(|&value| real(value)).collect()),
        (TypedSexp::Real(values), _) => FrameColumn::Number(values.to_vec()),
        (TypedSexp::String(values), _) => text::column(&values, place)?,
        _ => return Err(Error::input(place, "this is neither numbers nor text", "Leave the column out.").into()),
    })
}

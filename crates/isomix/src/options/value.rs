//! Values from any interface become typed ones.
//!
//! R has no scalars and a flag has no types, so a list of one stands for its item, an item for a
//! list of one, and text for the number that it spells.

use indexmap::IndexMap;
use serde_json::Value;

use crate::base::names::ALL;
use crate::base::text::{excerpt, parse_plain};
use crate::error::Problem;

/// A type that a setting or an option can have.
pub trait FromValue: Sized {
    /// The typed value, unless `value` cannot be read as one.
    fn parse(value: &Value) -> Option<Self>;
}

/// What `parse` makes of the value at `place`, or `None` if that is null or empty, which asks for the default.
pub fn convert<T>(
    place: &str,
    value: &Value,
    parse: impl FnOnce(&Value) -> Option<T>,
    remedy: impl FnOnce(&Value) -> String,
) -> Result<Option<T>, Problem> {
    if value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
    {
        return Ok(None);
    }
    let shown = || excerpt(&String::parse(value).unwrap_or_else(|| value.to_string()));
    let refusal = || Problem::new(place, format!("`{}` is not a value that it takes", shown()), remedy(value));
    parse(value).map(Some).ok_or_else(refusal)
}

/// The item of a list of one, or else the value itself.
pub fn single(value: &Value) -> &Value {
    match value {
        Value::Array(items) if items.len() == 1 => &items[0],
        _ => value,
    }
}

/// The items of a list, or else the value as the only one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The names of a map with their typed values.
pub fn entries<T: FromValue>(value: &Value) -> Option<IndexMap<String, T>> {
    value.as_object()?.iter().map(|(name, value)| Some((name.clone(), T::parse(value)?))).collect()
}

/// A number for each name. One number alone is for all of them.
pub fn amounts(value: &Value) -> Option<IndexMap<String, f64>> {
    entries(value).or_else(|| Some([(ALL.into(), f64::parse(value)?)].into()))
}

impl FromValue for String {
    fn parse(value: &Value) -> Option<Self> {
        match single(value) {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) if number.is_f64() => Some(number.as_f64()?.to_string()),
            value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
            _ => None,
        }
    }
}

/// As in a table, a sign for per cent is a unit: `45%` is 45.
impl FromValue for f64 {
    fn parse(value: &Value) -> Option<Self> {
        parse_plain(&String::parse(value)?.trim().trim_end_matches('%').replace('−', "-"))
    }
}

impl FromValue for u64 {
    fn parse(value: &Value) -> Option<Self> {
        String::parse(value)?.trim().parse().ok()
    }
}

impl FromValue for usize {
    fn parse(value: &Value) -> Option<Self> {
        u64::parse(value)?.try_into().ok()
    }
}

impl FromValue for bool {
    fn parse(value: &Value) -> Option<Self> {
        String::parse(value)?.trim().to_lowercase().parse().ok()
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn parse(value: &Value) -> Option<Self> {
        items(value).iter().map(T::parse).collect()
    }
}

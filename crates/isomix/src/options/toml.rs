//! TOML as the JSON values that every interface gives.

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

/// The keys and values in `text`. A key that `has_labels` keeps numbers as they were typed, since the label `1.10` is
/// not `1.1`.
pub fn parse_toml(text: &str, has_labels: impl Fn(&str) -> bool) -> Result<Map<String, Value>, toml::de::Error> {
    let mut map: Map<String, Value> =
        text.parse::<toml::Table>()?.into_iter().map(|(key, value)| (key, json(value))).collect();
    for (key, typed) in DeTable::parse(text)?.get_ref() {
        if let Some(value) = map.get_mut(key.get_ref().as_ref()).filter(|_| has_labels(key.get_ref())) {
            restore_spelling(value, typed.get_ref());
        }
    }
    Ok(map)
}

/// Puts the text that was typed in place of each number that has a point or an exponent.
fn restore_spelling(value: &mut Value, typed: &DeValue) {
    match (value, typed) {
        (value, DeValue::Float(number)) => *value = number.as_str().into(),
        (Value::Array(items), DeValue::Array(typed)) => {
            items.iter_mut().zip(typed.iter()).for_each(|(item, typed)| restore_spelling(item, typed.get_ref()));
        }
        (Value::Object(entries), DeValue::Table(typed)) => {
            for (name, typed) in typed {
                entries
                    .get_mut(name.get_ref().as_ref())
                    .into_iter()
                    .for_each(|entry| restore_spelling(entry, typed.get_ref()));
            }
        }
        _ => {}
    }
}

/// Dates, and numbers that JSON lacks, become their text.
fn json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Array(items) => items.into_iter().map(json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, json(value))).collect(),
        other => other.to_string().into(),
    }
}

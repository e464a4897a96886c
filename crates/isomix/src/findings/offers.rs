//! Settings that would put problems right, gathered so that each can be pasted as one line.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::text::{in_quotes, toml};

/// For each setting, the entries that are offered.
#[derive(Debug, Default)]
pub struct Offers(IndexMap<&'static str, Map<String, Value>>);

impl Offers {
    /// Adds an entry. A list is joined to the one that the entry has, and anything else replaces it.
    pub fn add(&mut self, setting: &'static str, name: &str, value: Value) {
        merge(self.0.entry(setting).or_default(), name.into(), value);
    }

    /// Each setting with its line of an analysis file, which keeps the entries that the user has given.
    pub fn lines(self, settings: &impl Serialize) -> Vec<(&'static str, String)> {
        let given = serde_json::to_value(settings).unwrap_or_default();
        let line = |(setting, offered): (&'static str, Map<String, Value>)| {
            let mut entries = given[setting].as_object().cloned().unwrap_or_default();
            offered.into_iter().for_each(|(name, value)| merge(&mut entries, name, value));
            let pairs: Vec<String> =
                entries.iter().map(|(name, value)| format!("{} = {}", in_quotes(name), toml(value))).collect();
            (setting, format!("{setting} = {{ {} }}", pairs.join(", ")))
        };
        self.0.into_iter().map(line).collect()
    }
}

fn merge(entries: &mut Map<String, Value>, name: String, value: Value) {
    match (entries.entry(name).or_insert(Value::Null), value) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (slot, value) => *slot = value,
    }
}

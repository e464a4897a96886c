//! Settings as they are typed: in an analysis file, or after a flag.

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use super::shorthand::{FILTERS, spelled_out};
use super::value::Shape;
use super::{Settings, place};
use crate::base::text::{excerpt, without_controls};
use crate::error::{Error, Result};

/// The settings whose values are labels, among which `1.10` is not `1.1`.
const LABELLED: [&str; 9] = [
    "absent",
    "baseline",
    "keep_mixtures",
    "drop_mixtures",
    "keep_sources",
    "drop_sources",
    "mixture_rows",
    "sheets",
    "columns",
];

impl Settings {
    /// The settings in the text of an analysis file called `file`, not yet checked.
    pub fn parse_toml(text: &str, file: &str) -> Result<Map<String, Value>> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        parse(&text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let number = text.bytes().take(start).filter(|&byte| byte == b'\n').count();
            let line = text.lines().nth(number).unwrap_or_default();
            let found = format!("`{}` cannot be read: {}", excerpt(line), without_controls(error.message()));
            Error::input(format!("{file}, line {}", number + 1), found, toml_remedy(line))
        })
    }

    /// The value of setting `key` when it is typed after a command-line flag: as in the analysis
    /// file, or without its brackets and quotes, as in `d13C,d15N` or `Deer=2,Salmon=1`.
    pub fn parse_flag(key: &str, text: &str) -> Result<Value> {
        let shape = Self::shape(key)?;
        let trimmed = text.trim();
        let inline = || parse(&format!("{key} = {trimmed}")).ok()?.remove(key);
        let malformed = || {
            let remedy = "Write each name once, as in `Deer=2,Salmon=1`, or write the value as in analysis.toml.";
            Error::input(place(key), format!("`{}` cannot be read", excerpt(text)), remedy)
        };
        // In `Size=<60` the sign belongs to the value, and in `Size<=60` to a comparison.
        let compares = trimmed
            .find(['<', '>', '≤', '≥', '≠', '!', '='])
            .is_some_and(|at| !trimmed[at..].starts_with('=') || trimmed[at..].starts_with("=="));
        let value = match shape {
            Shape::Text if key.ends_with("by") && trimmed.starts_with('[') => inline().ok_or_else(malformed),
            Shape::Text => Ok(text.into()),
            Shape::Number => Ok(inline().unwrap_or_else(|| text.into())),
            Shape::Path => Ok(match (trimmed.to_lowercase().parse::<bool>(), inline(), pairs(trimmed)) {
                (Ok(flag), ..) => flag.into(),
                (_, Some(value @ (Value::Object(_) | Value::Number(_))), _) => value,
                (.., Some(pairs)) if pairs.values().all(spells_number) => pairs.into(),
                _ => text.into(),
            }),
            Shape::List | Shape::Map if trimmed.starts_with(['[', '{']) => inline().ok_or_else(malformed),
            // A constraint keeps its back-quotes, which its own parser needs.
            Shape::List if key == "constraints" => Ok(split_quoted(trimmed, ',').into()),
            Shape::Map if compares && FILTERS.contains(&key) => Ok(split_quoted(trimmed, ',').into()),
            Shape::Map if !compares && split_quoted(trimmed, '=').len() > 1 => {
                pairs(trimmed).map(Value::from).ok_or_else(malformed)
            }
            Shape::List | Shape::Map => Ok(split_names(trimmed, ',').into()),
        }?;
        Ok(spelled_out(key, &value).into_owned())
    }
}

/// The names in `text` between each `separator`, without their back-quotes.
///
/// ```
/// assert_eq!(isomix::settings::split_names("`Chl+Cya` + Dino", '+'), ["Chl+Cya", "Dino"]);
/// ```
pub fn split_names(text: &str, separator: char) -> Vec<String> {
    split_quoted(text, separator).into_iter().map(|name| unquote(name).into()).collect()
}

/// The parts of `text` between each `separator` that is outside back-quotes.
pub(crate) fn split_quoted(text: &str, separator: char) -> Vec<&str> {
    let mut quoted = false;
    let parts = text.split(|letter| {
        quoted ^= letter == '`';
        letter == separator && !quoted
    });
    parts.map(str::trim).collect()
}

pub(super) fn unquote(name: &str) -> &str {
    ['`', '"', '\''].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(name)
}

/// `a=1,b=x,y` as a map. An item with no name joins the one before it.
fn pairs(text: &str) -> Option<Map<String, Value>> {
    let mut lists = indexmap::IndexMap::<String, Vec<String>>::new();
    for item in split_quoted(text, ',') {
        match split_names(item, '=').as_slice() {
            [name, value] if !lists.contains_key(name) => drop(lists.insert(name.clone(), vec![value.clone()])),
            [value] => lists.last_mut()?.1.push(value.clone()),
            _ => return None,
        }
    }
    let value = |mut list: Vec<String>| if list.len() == 1 { list.remove(0).into() } else { Value::from(list) };
    Some(lists.into_iter().map(|(name, list)| (name, value(list))).collect())
}

fn spells_number(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.parse::<f64>().is_ok())
}

fn parse(text: &str) -> std::result::Result<Map<String, Value>, toml::de::Error> {
    let mut map: Map<String, Value> =
        text.parse::<toml::Table>()?.into_iter().map(|(key, value)| (key, json(value))).collect();
    for (key, typed) in DeTable::parse(text)?.get_ref() {
        if let Some(value) = map.get_mut(key.get_ref().as_ref()).filter(|_| LABELLED.contains(&key.get_ref().as_ref()))
        {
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

fn toml_remedy(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "Use straight quotes (\") in place of curly ones."
    } else if line.contains('\u{a0}') {
        "The line has a no-break space, as pasted text often does. Type its spaces again."
    } else if line
        .split([' ', '=', '[', ','])
        .any(|word| word.starts_with('0') && word[1..].starts_with(|next: char| next.is_ascii_digit()))
    {
        "Put a label that starts with a zero in quotes, as in \"01\"."
    } else if line.contains('\\') {
        "Write a path with / in place of \\, or in single quotes."
    } else {
        "Write each setting once, as `key = value`. Text, and names with spaces, signs or letters such as δ, go in quotes."
    }
}

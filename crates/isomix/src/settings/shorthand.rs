//! Shorter ways to give some settings: several columns as a list, and filters as comparisons or row numbers.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::Lists;
use crate::options::{FromValue, split_names, unquote};

/// What a filter calls the numbers of the rows.
pub const ROW: &str = "row";

/// The settings that name one column or several.
const PARTINGS: [&str; 3] = ["by", "sources_by", "discrimination_by"];

/// The settings that pick rows of the mixtures.
pub(super) const FILTERS: [&str; 3] = ["keep_mixtures", "drop_mixtures", "mixture_rows"];

/// How a filter compares a cell with a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Below,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Above,
}

impl Comparison {
    /// Each sign comes before those that it starts with.
    const SIGNS: [(&str, Self); 10] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("≤", Self::AtMost),
        ("≥", Self::AtLeast),
        ("≠", Self::Unequal),
        ("<", Self::Below),
        (">", Self::Above),
        ("=", Self::Equal),
    ];

    /// The comparison that `text` starts with, and the value after it.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        Self::SIGNS
            .iter()
            .find_map(|&(sign, comparison)| Some((comparison, unquote(text.trim_start().strip_prefix(sign)?.trim()))))
    }

    /// Whether it holds. It never does for NaN.
    pub fn holds(self, value: f64, bound: f64) -> bool {
        value.partial_cmp(&bound).is_some_and(|order| match self {
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Above => order.is_gt(),
        })
    }
}

/// Texts such as `Chloride < 60` as each column's comparisons, if all are of that form. R's `~` may lead.
pub fn conditions(texts: &[String]) -> Option<Lists> {
    let mut lists = Lists::new();
    for text in texts.iter().map(|text| text.trim().trim_start_matches('~').trim_start()) {
        let name_ends = text.strip_prefix('`').and_then(|rest| rest.find('`')).unwrap_or(0);
        let start = (name_ends.max(1)..text.len()).find(|&at| text.get(at..).and_then(Comparison::parse).is_some())?;
        lists.entry(unquote(text[..start].trim()).into()).or_default().push(text[start..].trim().into());
    }
    Some(lists)
}

/// Several columns as one setting, in the form that a flag has them.
pub fn joined_names(names: &[String]) -> String {
    let quoted = |name: &String| {
        if names.len() > 1 && split_names(name, ',').len() > 1 { format!("`{name}`") } else { name.clone() }
    };
    names.iter().map(quoted).collect::<Vec<_>>().join(", ")
}

/// The value of setting `key` in its full form.
pub(super) fn spelled_out<'v>(key: &str, value: &'v Value) -> Cow<'v, Value> {
    let full = Vec::<String>::parse(value).filter(|items| !items.is_empty()).and_then(|items| match key {
        _ if PARTINGS.contains(&key) => Some(joined_names(&items).into()),
        _ if !FILTERS.contains(&key) => None,
        _ if items.iter().all(|item| item.parse::<u32>().is_ok()) => Some(json!({ ROW: items })),
        _ => conditions(&items).map(|lists| json!(lists)),
    });
    full.map_or(Cow::Borrowed(value), Cow::Owned)
}

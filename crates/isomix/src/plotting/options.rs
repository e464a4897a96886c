//! What can be chosen about a figure.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::questions::{QuestionOption, Shape};

/// What a figure shows. Each figure takes the options that its [`Kind`](super::Kind) lists, and an option that
/// is empty has its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FigureOptions {
    /// The groups, as the summary labels them. A column stands for its levels, and `typical` for the typical mixture.
    #[serde(deserialize_with = "names")]
    pub groups: Vec<String>,
    /// The sources or sums, in this order.
    #[serde(deserialize_with = "names")]
    pub sources: Vec<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    #[serde(deserialize_with = "names")]
    pub combine: Vec<String>,
    /// The tracers, in this order.
    #[serde(deserialize_with = "names")]
    pub tracers: Vec<String>,
    /// The continuous covariate to follow.
    pub along: Option<String>,
    /// The column whose levels get their own symbols in isospace.
    pub colour_by: Option<String>,
    /// The options of the question that a figure draws, such as `plan`.
    #[serde(flatten)]
    pub question: Map<String, Value>,
}

/// The options that several figures have, as interfaces list them.
pub const FIGURE_OPTIONS: &[QuestionOption] = {
    const fn option(name: &'static str, shape: Shape, help: &'static str) -> QuestionOption {
        QuestionOption { name, shape, help }
    }
    &[
        option(
            "groups",
            Shape::Names,
            "The groups to show, as the summary labels them. A column stands for its levels.",
        ),
        option("sources", Shape::Names, "The sources or sums to show. The default is all."),
        option("combine", Shape::Sums, "Sources to show as their sum, as in 'depleted=C3+SPOM'."),
        option("tracers", Shape::Names, "The tracers to show. The default is all."),
        option("along", Shape::Text, "The continuous covariate to follow. The default is the formula's first."),
        option("colour_by", Shape::Text, "The column whose levels get their own symbols in isospace."),
    ]
};

impl FigureOptions {
    /// Converts options from any interface. One name stands for a list of one, and null for the default.
    pub fn from_map(map: Map<String, Value>) -> Result<Self> {
        let remedy = "Give names as text, and several as a list.";
        serde_json::from_value(map.into())
            .map_err(|error| Error::input("the figure's options", error.to_string(), remedy))
    }

    /// The options that are not at their default.
    pub fn to_map(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut map)) = serde_json::to_value(self) else { return Map::new() };
        map.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
        map
    }
}

fn names<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    let list = match Value::deserialize(deserializer)? {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        item => vec![item],
    };
    let name = |item: Value| match item {
        Value::String(name) => Ok(name),
        Value::Number(number) => Ok(number.as_f64().unwrap_or(f64::NAN).to_string()),
        other => Err(serde::de::Error::custom(format!("`{other}` is not a name"))),
    };
    list.into_iter().map(name).collect()
}

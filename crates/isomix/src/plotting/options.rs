//! What can be chosen about a figure.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::options::{QuestionOption, Shape, option};

/// What a figure shows. Each figure takes the options that its [`Kind`](super::Kind) lists, and an option that
/// is empty has its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FigureOptions {
    /// The groups, as the summary labels them. A column stands for its levels, and `typical` for the typical mixture.
    pub groups: Vec<String>,
    /// The sources or sums, in this order.
    pub sources: Vec<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The tracers, in this order.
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
pub const FIGURE_OPTIONS: &[QuestionOption] = &[
    option("groups", Shape::Names, "The groups to show, as the summary labels them. A column stands for its levels."),
    option("sources", Shape::Names, "The sources or sums to show. The default is all."),
    option("combine", Shape::Sums, "Sources to show as their sum, as in 'depleted=C3+SPOM'."),
    option("tracers", Shape::Names, "The tracers to show. The default is all."),
    option("along", Shape::Text, "The continuous covariate to follow. The default is the formula's first."),
    option("colour_by", Shape::Text, "The column whose levels get their own symbols in isospace."),
];

impl FigureOptions {
    /// Converts options from any interface. One name stands for a list of one, and null for the default.
    pub fn from_map(map: Map<String, Value>) -> Result<Self> {
        let mut converted = Map::new();
        for (name, value) in map {
            let value = match FIGURE_OPTIONS.iter().find(|option| option.name == name) {
                Some(option) => option.convert(&value)?,
                None => Some(value),
            };
            converted.extend(value.map(|value| (name, value)));
        }
        let unfit = |error: serde_json::Error| Error::input("the figure's options", error.to_string(), "Correct it.");
        serde_json::from_value(converted.into()).map_err(unfit)
    }

    /// The options that are not at their default.
    pub fn to_map(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut map)) = serde_json::to_value(self) else { return Map::new() };
        map.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
        map
    }
}

//! What can be chosen about a figure.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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
    /// The columns in each of whose levels the average diet is shown, in place of typical diets.
    pub average: Vec<String>,
    /// The column that weights those averages.
    pub weights: Option<String>,
    /// The tracers, in this order.
    pub tracers: Vec<String>,
    /// The covariate or factor to follow.
    pub along: Option<String>,
    /// The column whose levels get their own symbols in isospace.
    pub colour_by: Option<String>,
    /// The colour of each source, sum or level that is named.
    pub colours: IndexMap<String, String>,
    /// What to show in place of each name.
    pub labels: IndexMap<String, String>,
    /// The sources, sums and levels that come first, in this order.
    pub order: Vec<String>,
    /// The options of the question that a figure draws, such as `plan`.
    #[serde(flatten)]
    pub question: Map<String, Value>,
}

/// The options that several figures have, as interfaces list them.
pub const FIGURE_OPTIONS: &[QuestionOption] = &[
    option("groups", Shape::Names, "The groups to show, as the summary labels them. A column stands for its levels."),
    option("sources", Shape::Names, "The sources or sums to show. The default is all."),
    option("combine", Shape::Sums, "Sources to show as their sum, as in 'depleted=C3+SPOM'."),
    option("average", Shape::Names, "Columns in each of whose levels `intervals` shows the average diet."),
    option("weights", Shape::Text, "The column that weights those averages, such as discharge."),
    option("tracers", Shape::Names, "The tracers to show. The default is all."),
    option("along", Shape::Text, "The covariate or factor to follow. The default is the formula's first covariate."),
    option("colour_by", Shape::Text, "The column whose levels get their own symbols in isospace."),
    option("colours", Shape::Texts, "Colours of sources, sums and levels, as in 'Seal=#0072b2,Goose=orange'."),
    option("labels", Shape::Texts, "What to show for sources, tracers, columns, levels and groups, as in 'F=Female'."),
    option("order", Shape::Names, "The sources, sums and levels to put first, in this order."),
];

/// The options that every figure takes.
pub(super) const STYLE: [&str; 3] = ["colours", "labels", "order"];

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
        map.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
        map
    }
}

//! Options from any interface become the plain JSON that their structs are read from.

use serde_json::{Map, Value};

use crate::base::text::excerpt;
use crate::error::{Problem, Result};
use crate::settings::{spelled, split_names};

/// What an option takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A name.
    Text,
    /// The name of a table: a path, or the name under which a data frame is passed.
    Table,
    /// A number.
    Number,
    /// A whole number that is not negative.
    Count,
    /// Yes or no.
    Switch,
    /// A list of names.
    Names,
    /// A list of whole numbers.
    Counts,
    /// Sums such as `depleted=C3+SPOM`, or names with the list of each one's sources.
    Sums,
    /// Columns, each with one or more values.
    Levels,
    /// Names, each with a number.
    Amounts,
}

/// One option of a question.
#[derive(Debug, Clone, Copy)]
pub struct QuestionOption {
    /// The name in R and Python. The flag has `-` for `_`.
    pub name: &'static str,
    /// What it takes.
    pub shape: Shape,
    /// What it does, with its default.
    pub help: &'static str,
}

pub(crate) const fn option(name: &'static str, shape: Shape, help: &'static str) -> QuestionOption {
    QuestionOption { name, shape, help }
}

impl QuestionOption {
    /// Its value when these texts are typed after its flag, each time that the flag is given.
    pub fn from_flags(&self, texts: &[String]) -> Result<Value> {
        let items = || texts.iter().flat_map(|text| split_names(text, ','));
        Ok(match self.shape {
            Shape::Text | Shape::Table | Shape::Number | Shape::Count | Shape::Switch => texts.last().cloned().into(),
            Shape::Sums => texts.into(),
            Shape::Names | Shape::Counts => items().collect(),
            Shape::Levels | Shape::Amounts => pairs(items()).ok_or_else(|| self.refuse(&texts.join(",").into()))?,
        })
    }

    /// The value in its plain shape; `None` for the default.
    pub(crate) fn convert(&self, value: &Value) -> std::result::Result<Option<Value>, Problem> {
        if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let converted = match self.shape {
            Shape::Text | Shape::Table => text(value),
            Shape::Number => number(value),
            Shape::Count => count(value),
            Shape::Switch => spelled(value).and_then(|text| text.to_lowercase().parse::<bool>().ok()).map(Value::from),
            Shape::Names => each(value, text),
            Shape::Counts => each(value, count),
            Shape::Sums => named_sums(value).or_else(|| each(value, text)),
            Shape::Levels => entries(value, |values| each(values, text)),
            Shape::Amounts => entries(value, number),
        };
        converted.map(Some).ok_or_else(|| self.refuse(value))
    }

    fn refuse(&self, value: &Value) -> Problem {
        let remedy = match self.shape {
            Shape::Text => "Give one name.",
            Shape::Table => "Give one table.",
            Shape::Number => "Give one number.",
            Shape::Count => "Give one whole number.",
            Shape::Switch => "Give true or false.",
            Shape::Names => "Give a list of names.",
            Shape::Counts => "Give whole numbers, such as 20,200.",
            Shape::Sums => "Give sums such as `depleted=C3+SPOM`.",
            Shape::Levels => "Give columns with their values, such as Sex=F,Length=50,100.",
            Shape::Amounts => "Give a number for each name, such as one=0.5,other=0.4.",
        };
        let shown = spelled(value).unwrap_or_else(|| value.to_string());
        Problem::new(
            format!("option `{}`", self.name),
            format!("`{}` is not a value that it takes", excerpt(&shown)),
            remedy,
        )
    }
}

/// `a=1`, `b=x`, `y` as names with lists. An item with no name joins the one before it.
fn pairs(items: impl Iterator<Item = String>) -> Option<Value> {
    let (mut lists, mut last) = (Map::new(), None);
    for item in items {
        let value = match &split_names(&item, '=')[..] {
            [name, value] => {
                last = Some(name.clone());
                value.clone()
            }
            _ => item,
        };
        lists.entry(last.clone()?).or_insert(Value::Array(Vec::new())).as_array_mut()?.push(value.into());
    }
    Some(lists.into())
}

fn text(value: &Value) -> Option<Value> {
    spelled(value).map(Value::from)
}

fn number(value: &Value) -> Option<Value> {
    let number: f64 = spelled(value)?.trim().trim_end_matches('%').replace('−', "-").parse().ok()?;
    number.is_finite().then(|| number.into())
}

fn count(value: &Value) -> Option<Value> {
    spelled(value)?.trim().parse::<u64>().ok().map(Value::from)
}

fn each(value: &Value, convert: fn(&Value) -> Option<Value>) -> Option<Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(convert).collect()
}

fn entries(value: &Value, convert: fn(&Value) -> Option<Value>) -> Option<Value> {
    value.as_object()?.iter().map(|(name, value)| Some((name.clone(), convert(value)?))).collect()
}

/// `{ depleted = ["C3", "SPOM"] }` or `{ depleted = "C3+SPOM" }` as it would be typed.
fn named_sums(value: &Value) -> Option<Value> {
    let spell = |(name, terms): (&String, &Value)| {
        let quoted =
            || terms.as_array()?.iter().map(|term| Some(format!("`{}`", spelled(term)?))).collect::<Option<Vec<_>>>();
        let terms = spelled(terms).or_else(|| Some(quoted()?.join("+")))?;
        Some(if name.is_empty() { terms } else { format!("`{name}`={terms}") })
    };
    value.as_object()?.iter().map(spell).collect()
}

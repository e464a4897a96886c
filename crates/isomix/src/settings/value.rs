//! Values from any interface become typed settings.
//!
//! R has no scalars and a flag has no types, so a list of one stands for its item, an item for a
//! list of one, and text for the number that it spells.

use indexmap::IndexMap;
use serde_json::Value;

use super::kinds::*;
use super::place;
use crate::base::names::ALL;
use crate::base::text::excerpt;
use crate::error::{Problem, suggest};

/// How the text after a flag is read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// As it is.
    Text,
    /// As a number.
    Number,
    /// As items with commas between them.
    List,
    /// As `name=value` pairs.
    Map,
    /// As a path, unless it is `true`, `false`, a number or pairs of names and numbers.
    Path,
}

pub(super) trait Setting: Sized {
    const SHAPE: Shape;

    fn parse(value: &Value) -> Option<Self>;

    /// What to write in place of `value`, which did not parse.
    fn remedy(value: &Value) -> String;
}

/// The setting `key` with this value, which is `None` for the default.
pub(super) fn convert<T: Setting>(key: &str, value: &Value) -> Result<Option<T>, Problem> {
    if value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
    {
        return Ok(None);
    }
    let found =
        || format!("`{}` is not a value that it takes", excerpt(&String::parse(value).unwrap_or(value.to_string())));
    T::parse(value).map(Some).ok_or_else(|| Problem::new(place(key), found(), T::remedy(value)))
}

fn single(value: &Value) -> &Value {
    match value {
        Value::Array(items) if items.len() == 1 => &items[0],
        _ => value,
    }
}

/// The text of a single value of any type.
pub(crate) fn spelled(value: &Value) -> Option<String> {
    match single(value) {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) if number.is_f64() => Some(number.as_f64()?.to_string()),
        value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
        _ => None,
    }
}

fn entries<T: Setting>(value: &Value) -> Option<IndexMap<String, T>> {
    value.as_object()?.iter().map(|(name, value)| Some((name.clone(), T::parse(value)?))).collect()
}

macro_rules! setting {
    ($type:ty, $shape:ident, $remedy:literal, |$value:ident| $parse:expr) => {
        impl Setting for $type {
            const SHAPE: Shape = Shape::$shape;

            fn parse($value: &Value) -> Option<Self> {
                $parse
            }

            fn remedy(_: &Value) -> String {
                $remedy.into()
            }
        }
    };
}

setting!(String, Text, "Give one piece of text, in quotes.", |value| spelled(value));
setting!(f64, Number, "Give a number, such as 2.5.", |value| {
    String::parse(value)?.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
});

setting!(u64, Number, "Give a whole number that is not negative.", |value| String::parse(value)?.trim().parse().ok());

setting!(bool, Text, "Give true or false.", |value| String::parse(value)?.trim().to_lowercase().parse().ok());

setting!(usize, Number, "Give a positive whole number.", |value| u64::parse(value)?.try_into().ok());

setting!(Vec<String>, List, "Give a list, such as [\"one\", \"two\"].", |value| match value {
    Value::Array(items) => items.iter().map(String::parse).collect(),
    _ => Some(vec![String::parse(value)?]),
});

setting!(Lists, Map, "Give names with their values, such as { Site = [\"north\", \"south\"] }.", |value| entries(
    value
));

setting!(IndexMap<String, String>, Map, "Give pairs of names, such as { one = \"other\" }.", |value| entries(value));

setting!(IndexMap<String, f64>, Map, "Give a number for each name, such as { one = 0.5, other = 0.4 }.", |value| {
    entries(value).or_else(|| Some([(ALL.into(), f64::parse(value)?)].into()))
});

setting!(Numbers, Map, "Give a number for each name, such as { one = 2, other = 1 }.", |value| {
    entries(value).map(Self::Named).or_else(|| f64::parse(value).map(Self::One))
});

setting!(Selection, Map, "Give a list of sources, or columns with their values, such as { Year = [2020] }.", |value| {
    entries(value).map(Self::Values).or_else(|| Vec::parse(value).map(Self::Names))
});

setting!(
    DiscriminationInput,
    Path,
    "Give a table's path, or a number for each tracer, such as { d13C = 1, d15N = 3.4 }.",
    |value| match single(value) {
        Value::String(path) => Some(Self::Table(path.clone())),
        _ => Numbers::parse(value).map(Self::Numbers),
    }
);

setting!(ConcentrationInput, Path, "Give a table's path, or false.", |value| match single(value) {
    Value::String(path) => Some(Self::Table(path.clone())),
    value => value.as_bool().map(Self::Used),
});

setting!(
    Encodings,
    Map,
    "Give an encoding's name, or one for each table, such as { mixtures = \"latin1\" }.",
    |value| match value {
        Value::Object(_) => entries(value).map(Self::ByTable),
        _ => String::parse(value).map(Self::All),
    }
);

setting!(Decimal, Text, "Use `point` or `comma`.", |value| match String::parse(value)?.to_lowercase().as_str() {
    "point" | "." => Some(Self::Point),
    "comma" | "," => Some(Self::Comma),
    _ => None,
});

macro_rules! choice {
    ($type:ty, $names:expr) => {
        impl Setting for $type {
            const SHAPE: Shape = Shape::Text;

            fn parse(value: &Value) -> Option<Self> {
                serde_json::from_value(String::parse(value)?.trim().to_lowercase().into()).ok()
            }

            fn remedy(value: &Value) -> String {
                suggest(&String::parse(value).unwrap_or_default(), &$names)
            }
        }
    };
}

choice!(ErrorStructure, ["moderated", "multiplicative", "additive", "process", "residual"]);
choice!(SourceMeans, ["cut", "free"]);
choice!(DiscriminationError, ["shared", "independent"]);
choice!(Preset, ["mixsiar", "siar", "mixsir", "simmr"]);
choice!(DateOrder, ["dmy", "mdy", "ymd"]);
choice!(HiddenRows, ["use", "skip"]);
choice!(Sampler, ["auto", "metropolis"]);

//! A flag for each option of a question or a figure.

use clap::{Arg, ArgAction, ArgMatches, ValueHint};
use isomix::Result;
use isomix::questions::{QuestionOption, Shape};
use serde_json::{Map, Value};

/// Each option that was given, with the text after each of its flags.
#[derive(Debug)]
pub struct OptionFlags(Vec<(&'static QuestionOption, Vec<String>)>);

impl OptionFlags {
    /// Those of `options` that the command line has.
    pub fn given(options: impl IntoIterator<Item = &'static QuestionOption>, matches: &ArgMatches) -> Self {
        let given = |option: &'static QuestionOption| Some((option, matches.get_many(option.name)?.cloned().collect()));
        Self(options.into_iter().filter_map(given).collect())
    }

    /// The options as the library takes them.
    pub fn read(&self) -> Result<Map<String, Value>> {
        self.0.iter().map(|(option, texts)| Ok((option.name.into(), option.from_flags(texts)?))).collect()
    }
}

/// The flag of an option.
pub fn flag(option: &QuestionOption) -> Arg {
    let flag = Arg::new(option.name).long(option.name.replace('_', "-")).help(option.help).action(ArgAction::Append);
    match option.shape {
        Shape::Switch => flag.num_args(0).default_missing_value("true"),
        Shape::Table => flag.value_name("FILE").value_hint(ValueHint::FilePath),
        Shape::Text => flag.value_name("NAME"),
        Shape::Number => flag.value_name("NUMBER").allow_negative_numbers(true),
        Shape::Count => flag.value_name("N").allow_negative_numbers(true),
        Shape::Names => flag.value_name("NAMES"),
        Shape::Counts => flag.value_name("N,…"),
        Shape::Sums => flag.value_name("SUM"),
        Shape::Levels | Shape::Amounts | Shape::Texts => flag.value_name("NAME=VALUE,…"),
    }
}

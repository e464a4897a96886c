//! Options whose numbers are checked against a study.

use indexmap::IndexMap;

use crate::base::limits::MAX_MAGNITUDE;
use crate::base::names::{ALL, Names, fold};
use crate::error::{Error, Result};

/// The number that an option gives for each of `names`. An entry called `all` stands for the rest.
pub fn join(given: &IndexMap<String, f64>, names: &[String], option: &str) -> Result<Vec<Option<f64>>> {
    let (index, mut joined) = (Names::new(names), vec![None; names.len()]);
    for (name, &value) in given {
        let (found, remedy) = match index.find(name) {
            _ if value.is_nan() || value.abs() > MAX_MAGNITUDE => {
                (format!("the entry for `{name}` is not a number of a usual size"), "Give it one number.".into())
            }
            Some(at) if joined[at].replace(value).is_none() => continue,
            Some(at) => (format!("`{}` is given twice", names[at]), "Give it once.".into()),
            None if fold(name) == ALL => continue,
            None => (format!("the study has no `{name}`"), index.suggest(name)),
        };
        return Err(Error::input(format!("option `{option}`"), found, remedy));
    }
    let rest = given.iter().find(|(name, _)| fold(name) == ALL && index.find(name).is_none()).map(|(_, &value)| value);
    Ok(joined.into_iter().map(|value| value.or(rest)).collect())
}

/// An option that must be a positive number.
pub fn positive(value: f64, option: &str) -> Result<f64> {
    let remedy = "Give a positive number from 1e-6 to 1e9.";
    let problem = || Error::input(format!("option `{option}`"), format!("{value} is out of range"), remedy);
    Some(value).filter(|value| (1e-6..=1e9).contains(value)).ok_or_else(problem)
}

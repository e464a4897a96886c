//! Sources that are reported as one.

use crate::base::names::{Names, fold};
use crate::base::sorting::SortShort;
use crate::base::text::without_controls;
use crate::error::{Error, Result};
use crate::options::{split_names, split_quoted};

/// A source, or several that are added draw by draw.
#[derive(Debug, Clone, PartialEq)]
pub struct Sum {
    /// What the tables call it.
    pub name: String,
    /// The indices of its sources.
    pub sources: Vec<usize>,
}

/// Every source, each in exactly one sum.
#[derive(Debug, Clone, PartialEq)]
pub struct Combination {
    /// The sums, in the order of their first sources.
    pub sums: Vec<Sum>,
}

const PLACE: &str = "option `combine`";

impl Sum {
    /// The sum of these sources, named as `combine` would spell it.
    pub fn of(sources: Vec<usize>, names: &[String]) -> Self {
        let spell = |&source: &usize| match &names[source] {
            name if sources.len() == 1 || !name.contains(['+', '=', ',', ' ']) => name.clone(),
            name => format!("`{name}`"),
        };
        Self { name: sources.iter().map(spell).collect::<Vec<_>>().join("+"), sources }
    }

    /// The total of a value by source.
    pub fn total(&self, values: &[f64]) -> f64 {
        self.sources.iter().map(|&source| values[source]).sum()
    }

    /// Its draws, from the draws by source.
    pub fn draws(&self, shares: &[Vec<f64>]) -> Vec<f64> {
        let mut totals = shares[self.sources[0]].clone();
        if self.sources.len() == shares.len() {
            totals.fill(1.0);
            return totals;
        }
        for &source in &self.sources[1..] {
            totals.iter_mut().zip(&shares[source]).for_each(|(total, share)| *total += share);
        }
        totals
    }
}

impl Combination {
    /// Reads sums such as `depleted=C3+SPOM`, or `C3+SPOM` without a name. One text can hold several,
    /// with commas between them. A source that none of them has stays by itself.
    ///
    /// ```
    /// let sources = ["C3", "C4", "SPOM"].map(String::from);
    /// let sums = isomix::insight::Combination::parse(&["depleted=C3+SPOM".into()], &sources).unwrap().sums;
    /// assert_eq!((sums[0].name.as_str(), sums[1].name.as_str()), ("depleted", "C4"));
    /// ```
    pub fn parse(texts: &[String], sources: &[String]) -> Result<Self> {
        let names = Names::new(sources);
        let mut sums: Vec<Sum> = Vec::new();
        for text in texts.iter().flat_map(|text| split_quoted(text, ',')).filter(|text| !text.is_empty()) {
            let sum = read_sum(text, &names, sources)?;
            for (position, source) in sum.sources.iter().enumerate() {
                let found = match sums.iter().find(|other| other.sources.contains(source)) {
                    Some(other) => format!("is in both `{}` and `{}`", other.name, sum.name),
                    None if sum.sources[..position].contains(source) => format!("is in `{}` twice", sum.name),
                    None => continue,
                };
                let remedy = "Use each source once, so that the shares still add to one.";
                return Err(Error::input(PLACE, format!("`{}` {found}", sources[*source]), remedy));
            }
            sums.push(sum);
        }
        for source in 0..sources.len() {
            if !sums.iter().any(|sum| sum.sources.contains(&source)) {
                sums.push(Sum::of(vec![source], sources));
            }
        }
        sums.sort_short_by_key(|sum| sum.sources.iter().copied().min());
        let repeats = |&index: &usize| sums[..index].iter().any(|other| fold(&other.name) == fold(&sums[index].name));
        if let Some(index) = (0..sums.len()).find(repeats) {
            let found = format!("`{}` would name two different shares", sums[index].name);
            return Err(Error::input(PLACE, found, "Give the sum another name."));
        }
        Ok(Self { sums })
    }

    /// The draws of each sum, from the draws by source.
    pub fn draws(&self, shares: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.sums.iter().map(|sum| sum.draws(shares)).collect()
    }

    /// The sums' names.
    pub fn names(&self) -> Vec<String> {
        self.sums.iter().map(|sum| sum.name.clone()).collect()
    }
}

fn read_sum(text: &str, names: &Names<'_>, sources: &[String]) -> Result<Sum> {
    let malformed = || {
        let remedy = "Write a sum as `depleted=C3+SPOM`, with back-quotes around a name that has `+`, `=` or a comma.";
        Error::input(PLACE, format!("`{}` cannot be read", text.replace('`', "'")), remedy)
    };
    let (name, terms) = match split_quoted(text, '=')[..] {
        [terms] => (None, terms),
        [name, terms] if !fold(name.trim_matches('`')).is_empty() => {
            (Some(without_controls(name.trim_matches('`'))), terms)
        }
        _ => return Err(malformed()),
    };
    let find = |term: &String| match names.find(term) {
        Some(source) => Ok(source),
        None if term.is_empty() || term.contains('`') => Err(malformed()),
        None => Err(Error::input(PLACE, format!("there is no source `{term}`"), names.suggest(term))),
    };
    let sum = Sum::of(split_names(terms, '+').iter().map(find).collect::<Result<_>>()?, sources);
    Ok(Sum { name: name.unwrap_or(sum.name), ..sum })
}

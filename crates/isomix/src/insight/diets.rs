//! The groups that a fit reports, across all its parts.

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::error::{Error, Result, suggest};
use crate::fit::{Fit, Part};
use crate::formula::Group;
use crate::input::{Names, fold};
use crate::table::{Column, Table, Values};

/// What the `group` column calls a diet, with the same factor by factor.
#[derive(Debug, Clone, Default)]
pub(super) struct Label {
    pub text: String,
    pub values: Vec<(String, String)>,
}

/// One group of one part.
#[derive(Debug, Clone)]
pub(super) struct Diet<'a> {
    pub part: &'a Part,
    /// The index into the fit's parts.
    pub part_index: usize,
    /// The index into the design's groups.
    pub index: usize,
    pub label: Label,
}

impl Label {
    /// The label of a part's level of `by`, followed by `text`.
    pub fn within(part: &Part, text: &str, values: &[(String, String)]) -> Self {
        let level = part.model.study.settings.by.clone().zip(part.level().map(String::from));
        let pieces = level.iter().map(|(name, level)| format!("{name}={level}"));
        let pieces: Vec<String> = pieces.chain((!text.is_empty()).then(|| text.into())).collect();
        Self { text: pieces.join("/"), values: level.into_iter().chain(values.iter().cloned()).collect() }
    }
}

impl Diet<'_> {
    pub fn group(&self) -> &Group {
        &self.part.model.design.groups[self.index]
    }

    /// The draws by source.
    pub fn shares(&self) -> Vec<Vec<f64>> {
        self.part.shares(self.group())
    }
}

/// Every reported group, in the summary's order.
pub(super) fn diets(fit: &Fit) -> Vec<Diet<'_>> {
    let mut diets = Vec::new();
    for (part_index, part) in fit.parts.iter().enumerate() {
        for (index, group) in part.model.design.groups.iter().enumerate() {
            diets.push(Diet { part, part_index, index, label: Label::within(part, &group.label, &group.values) });
        }
    }
    diets
}

/// The groups with these labels, or all when there are none. A column stands for its levels, and a
/// level that only one column has stands for its group.
pub(super) fn select<'a>(fit: &'a Fit, labels: &[String]) -> Result<Vec<Diet<'a>>> {
    let all = diets(fit);
    if labels.is_empty() {
        return Ok(all);
    }
    let known: Vec<String> = all.iter().map(|diet| diet.label.text.clone()).collect();
    let names = Names::new(&known);
    let mut chosen = IndexSet::new();
    for label in labels {
        let wanted = fold(&label.replace('`', ""));
        let matching = |test: &dyn Fn(&[(String, String)]) -> bool| -> Vec<usize> {
            (0..all.len()).filter(|&index| test(&all[index].label.values)).collect()
        };
        let levels = || {
            let nested = matching(&|values| values.last().is_some_and(|(column, _)| fold(column) == wanted));
            let depth = nested.iter().map(|&index| all[index].label.values.len()).min()?;
            Some(nested.into_iter().filter(|&index| all[index].label.values.len() == depth).collect())
        };
        let level = || {
            Some(matching(&|values| matches!(values, [(_, level)] if fold(level) == wanted)))
                .filter(|found| found.len() == 1)
        };
        let found = names.find(&wanted).map(|index| vec![index]).or_else(levels).or_else(level);
        chosen.extend(found.ok_or_else(|| unknown_group(label, &known))?);
    }
    Ok(chosen.into_iter().map(|index| all[index].clone()).collect())
}

fn unknown_group(label: &str, known: &[String]) -> Error {
    let known: Vec<&String> = known.iter().filter(|label| !label.is_empty()).collect();
    let remedy = match known.is_empty() {
        true => "This fit has one diet. Fit with a `formula` or `by` to have groups.".into(),
        false => suggest(label, &known),
    };
    Error::input("option `groups`", format!("the fit has no group `{label}`"), remedy)
}

/// A table that starts with the `group` of each row, followed by its detail columns.
pub(super) fn grouped<'a>(name: &str, labels: impl Iterator<Item = &'a Label>) -> Table {
    let labels: Vec<&Label> = labels.collect();
    let mut table = Table::new(name).with_text("group", labels.iter().map(|label| &label.text));
    let factors: IndexSet<&String> = labels.iter().flat_map(|label| &label.values).map(|(name, _)| name).collect();
    for factor in factors {
        let level = |label: &&Label| label.values.iter().find(|(name, _)| name == factor).map(|pair| pair.1.clone());
        let values = Values::Text(labels.iter().map(level).collect());
        table.columns.push(Column { name: factor.clone(), values, detail: true });
    }
    table
}

/// Maps `items` in order, on several threads when there are enough to pay for starting them.
pub(super) fn map_all<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 16 { items.par_iter().map(map).collect() } else { items.iter().map(map).collect() }
}

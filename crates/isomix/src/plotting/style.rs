//! The colours, labels and order that the user asks for.

use indexmap::{IndexMap, IndexSet};

use super::figure::{Figure, Series};
use super::typeset::tracer_label;
use super::{FigureOptions, SHARE, about, colours, selection};
use crate::error::{Error, Result, list, suggest};
use crate::fit::Fit;
use crate::posterior::{Combination, reported};
use crate::study::Study;

/// What `labels` calls the figures' own words. `colours` takes the first.
const WORDS: [&str; 4] = ["mixtures", "share", "average", "typical"];

/// The entry for a level, under `Column=level` or the level alone.
fn of_level<'a>(entries: &'a IndexMap<String, String>, column: &str, level: &str) -> Option<&'a str> {
    entries.get(&format!("{column}={level}")).or_else(|| entries.get(level)).map(String::as_str)
}

impl FigureOptions {
    /// What is shown for a name.
    pub(super) fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.label_or(name, name)
    }

    /// What is shown for a name, or else the `usual` words.
    pub(super) fn label_or<'a>(&'a self, name: &str, usual: &'a str) -> &'a str {
        self.labels.get(name).map_or(usual, String::as_str)
    }

    /// The label of a tracer's axis.
    pub(super) fn tracer_label(&self, name: &str) -> String {
        self.label_or(name, &tracer_label(name)).into()
    }

    /// The label of a level, if it has one.
    pub(super) fn level_label(&self, column: &str, level: &str) -> Option<&str> {
        of_level(&self.labels, column, level)
    }

    /// A level where its column is not named beside it: its label, or else `Column=level`.
    pub(super) fn level_name(&self, column: &str, level: &str) -> String {
        self.level_label(column, level).map_or_else(|| format!("{}={level}", self.label(column)), String::from)
    }

    /// The place of a source or a sum in `order`. Those that it does not name come last.
    pub(super) fn place(&self, name: &str) -> usize {
        self.order.iter().position(|known| known == name).unwrap_or(usize::MAX)
    }

    /// The place of a level in `order`, if it is there.
    pub(super) fn place_of_level(&self, column: &str, level: &str) -> Option<usize> {
        self.order.iter().position(|name| name == level || *name == format!("{column}={level}"))
    }

    /// A series with the label and the colour that are given for `name`.
    pub(super) fn styled(&self, name: &str, series: Series) -> Series {
        restyled(series, self.labels.get(name).map(String::as_str), self.colours.get(name).map(String::as_str))
    }

    /// The series of one of a column's levels, with its label and colour.
    pub(super) fn styled_level(&self, column: &str, series: Series) -> Series {
        let (label, colour) = (self.level_label(column, &series.name), of_level(&self.colours, column, &series.name));
        restyled(series, label, colour)
    }

    /// The names of the sums of `combine`.
    pub(super) fn sum_names(&self, study: &Study) -> Result<Vec<String>> {
        let sums = Combination::parse(&self.combine, &study.sources)?.sums;
        Ok(sums.into_iter().map(|sum| sum.name).filter(|name| !study.sources.contains(name)).collect())
    }

    /// Refuses names that the study does not have, colours that cannot be read, and labels that are alike.
    pub(super) fn check_style(&self, study: &Study, fit: Option<&Fit>) -> Result<()> {
        if self.colours.is_empty() && self.labels.is_empty() && self.order.is_empty() {
            return Ok(());
        }
        let shares: Vec<String> = study.sources.iter().cloned().chain(self.sum_names(study)?).collect();
        let groups = fit.map(reported).unwrap_or_default();
        let words = WORDS.map(String::from);
        let labelled: Vec<String> = (shares.iter().chain(&study.tracers).chain(&words).cloned())
            .chain(about::columns(study).map(|column| column.name.clone()))
            .chain(groups.iter().map(|group| group.label()).filter(|label| !label.is_empty()))
            .collect();
        self.order.iter().try_for_each(|name| known("order", name, &shares, study))?;
        self.labels.keys().try_for_each(|name| known("labels", name, &labelled, study))?;
        for (name, colour) in &self.colours {
            known("colours", name, &[&shares, &words[..1]].concat(), study)?;
            colours::read(colour)?;
        }
        distinct(shares.iter().map(|name| self.label(name).into()))?;
        distinct(study.tracers.iter().map(|name| self.tracer_label(name)))?;
        for column in about::columns(study) {
            distinct(column.levels.iter().map(|level| self.level_label(&column.name, level).unwrap_or(level).into()))?;
        }
        distinct(groups.iter().map(|group| selection::name(group, self)))
    }
}

fn restyled(series: Series, label: Option<&str>, colour: Option<&str>) -> Series {
    let colour = colour.and_then(|colour| colours::read(colour).ok()).unwrap_or(series.colour);
    Series { name: label.map_or(series.name, String::from), colour, ..series }
}

/// Accepts one of `names`, a `Column=level`, or a level that only one of the model's columns has.
fn known(option: &str, name: &str, names: &[String], study: &Study) -> Result<()> {
    let levels = || about::columns(study).flat_map(|column| column.levels.iter().map(move |level| (column, level)));
    let spelt: Vec<String> = levels().map(|(column, level)| format!("{}={level}", column.name)).collect();
    if names.iter().chain(&spelt).any(|known| known == name) {
        return Ok(());
    }
    let meant: Vec<_> = levels().zip(&spelt).filter(|((_, level), _)| *level == name).collect();
    let in_model = meant.iter().filter(|((column, _), _)| study.mixtures.covariate(&column.name).is_some());
    let (found, remedy) = match in_model.map(|(_, spelt)| spelt).collect::<Vec<_>>() {
        _ if meant.is_empty() => {
            let all: Vec<&String> = names.iter().chain(&spelt).chain(levels().map(|(_, level)| level)).collect();
            (format!("the study has no `{name}`"), suggest(name, &all))
        }
        several if several.len() > 1 => {
            (format!("`{name}` is a level of several columns"), format!("Name the one of {}.", list(&several)))
        }
        _ => return Ok(()),
    };
    Err(Error::input(format!("option `{option}`"), found, remedy))
}

fn distinct(mut labels: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = IndexSet::new();
    labels.find(|label| !seen.insert(label.clone())).map_or(Ok(()), |label| {
        let remedy = "Give each a label of its own. To add sources up, use `combine`.";
        Err(Error::input("option `labels`", format!("two things would both be shown as `{label}`"), remedy))
    })
}

impl Figure {
    /// Gives the axes of shares their column and the user's label.
    pub(super) fn name_share_axes(&mut self, options: &FigureOptions) {
        let axes = self.panels.iter_mut().flat_map(|panel| [&mut panel.x, &mut panel.y]);
        for axis in axes.filter(|axis| axis.variable == SHARE) {
            (axis.variable, axis.label) = ("share".into(), options.label_or("share", SHARE).into());
        }
    }
}

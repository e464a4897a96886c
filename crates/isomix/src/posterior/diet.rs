//! Anything that has a label and draws of the shares, and the choice among those that a fit can give.

use super::averages::{LevelAverage, level_averages};
use super::covariance::Covariance;
use super::groups::{FitGroup, named_table, reported};
use super::selection::{map_all, map_with_priors, select};
use crate::error::Result;
use crate::fit::Fit;
use crate::inference::diets_differ;
use crate::table::{Note, NoteKind, Table, Values};

/// A typical, an average or a predicted diet.
pub(crate) trait Diet: Sync {
    /// What the column `group` calls it.
    fn label(&self) -> String;

    /// The label's columns and values.
    fn values(&self) -> Vec<(&str, &str)>;

    /// Its draws by source.
    fn shares(&self) -> Vec<Vec<f64>>;

    /// Whether it is a mean over mixtures, and not the diet of a typical one.
    fn is_average(&self) -> bool {
        false
    }

    /// What the column `diet` calls it.
    fn kind(&self) -> &'static str {
        if self.is_average() { "average" } else { "typical" }
    }
}

impl Diet for FitGroup<'_> {
    fn label(&self) -> String {
        FitGroup::label(self)
    }

    fn values(&self) -> Vec<(&str, &str)> {
        FitGroup::values(self).collect()
    }

    fn shares(&self) -> Vec<Vec<f64>> {
        FitGroup::shares(self)
    }

    fn is_average(&self) -> bool {
        FitGroup::is_average(self)
    }
}

/// The diets that the options `groups`, `average` and `weights` ask for.
pub(crate) enum Chosen<'a> {
    /// Rows of the summary.
    Groups(Vec<FitGroup<'a>>),
    /// Averages within levels, with the note that says what they are.
    Averages(Vec<LevelAverage<'a>>, Note),
}

impl<'a> Chosen<'a> {
    /// With none of the options, every row of the summary.
    pub fn new(fit: &'a Fit, groups: &[String], average: &[String], weights: Option<&str>) -> Result<Self> {
        if average.is_empty() && weights.is_none() {
            return Ok(Self::Groups(if groups.is_empty() { reported(fit) } else { select(fit, groups)? }));
        }
        level_averages(fit, average, weights, groups).map(|(averages, note)| Self::Averages(averages, note))
    }

    pub fn diets(&self) -> Vec<&dyn Diet> {
        match self {
            Self::Groups(groups) => groups.iter().map(|group| group as &dyn Diet).collect(),
            Self::Averages(averages, _) => averages.iter().map(|average| average as &dyn Diet).collect(),
        }
    }

    /// The moments of each one's prior.
    pub fn priors(&self) -> Vec<Covariance> {
        match self {
            Self::Groups(groups) => map_with_priors(groups, |_, prior| prior),
            Self::Averages(averages, _) => map_all(averages, LevelAverage::prior),
        }
    }

    /// Each one's true shares, when the study states them.
    pub fn truths(&self) -> Option<Vec<Vec<f64>>> {
        match self {
            Self::Groups(groups) => groups.iter().map(FitGroup::truth).collect(),
            Self::Averages(averages, _) => averages.iter().map(LevelAverage::truth).collect(),
        }
    }

    /// Says which are typical diets and which are averages, where that matters.
    pub fn note(&self) -> Option<Note> {
        match self {
            Self::Groups(groups) => kinds_note(groups),
            Self::Averages(_, note) => Some(note.clone()),
        }
    }
}

/// A sentence on whether these are typical or average diets. `None` where the two are the same.
pub fn which_diets(groups: &[FitGroup<'_>]) -> Option<String> {
    const TYPICAL: &str = "that of one mixture in the middle of its group";
    const AVERAGE: &str = "the mean over the sampled mixtures";
    let is_typical = |group: &FitGroup<'_>| !group.is_average() && diets_differ(&group.part.model);
    match (groups.iter().any(FitGroup::is_average), groups.iter().any(is_typical)) {
        (true, true) => Some(format!("The average diet is {AVERAGE}. Every other is a typical diet, {TYPICAL}.")),
        (true, false) => Some(format!("An average diet is {AVERAGE}.")),
        (false, true) => Some(format!("Each diet is a typical one, {TYPICAL}, and not {AVERAGE}.")),
        (false, false) => None,
    }
}

/// [`which_diets`] as a note.
pub(crate) fn kinds_note(groups: &[FitGroup<'_>]) -> Option<Note> {
    which_diets(groups).map(|text| Note::new(NoteKind::Understood, "which_diet", text))
}

/// A table that starts with the `group` of each row, and a detail column for each column in the labels.
pub(crate) fn diet_table<'a>(name: &str, fit: &Fit, rows: impl Iterator<Item = &'a dyn Diet>) -> Table {
    let (labels, values): (Vec<_>, Vec<_>) = rows.map(|row| (row.label(), row.values())).unzip();
    named_table(name, fit.parts.first(), labels, &values)
}

/// Ends a table with the detail column `diet`, if a typical diet can differ from an average one.
pub(crate) fn with_kinds<'a>(table: Table, fit: &Fit, rows: impl Iterator<Item = &'a dyn Diet> + Clone) -> Table {
    if !rows.clone().any(Diet::is_average) && !fit.parts.iter().any(|part| diets_differ(&part.model)) {
        return table;
    }
    table.with_detail("diet", Values::Text(rows.map(|row| Some(row.kind().into())).collect()))
}

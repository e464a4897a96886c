//! The groups of a whole fit, across the levels of `by`, and the columns that name them.

use indexmap::IndexSet;

use crate::base::dates::Notation;
use crate::fit::{Fit, Part};
use crate::formula::Group;
use crate::study::Covariate;
use crate::table::{Format, Table, Values};

/// One group of one part of a fit.
#[derive(Debug, Clone, Copy)]
pub struct FitGroup<'a> {
    /// The part.
    pub part: &'a Part,
    /// The index into its design's groups; 0 is the typical mixture.
    pub index: usize,
}

/// Every reported group, in the order of the summary.
pub fn groups(fit: &Fit) -> Vec<FitGroup<'_>> {
    let of_part = |part| (0..Part::groups(part).len()).map(move |index| FitGroup { part, index });
    fit.parts.iter().flat_map(of_part).collect()
}

impl Part {
    fn groups(&self) -> &[Group] {
        &self.model.design.groups
    }
}

impl<'a> FitGroup<'a> {
    /// The group as its part's design has it.
    pub fn group(&self) -> &'a Group {
        &self.part.groups()[self.index]
    }

    /// Its label, which begins with its level of `by`.
    pub fn label(&self) -> String {
        self.labelled().label()
    }

    /// The label's columns and values.
    pub fn values(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.labelled().values()
    }

    /// The true shares among the sources that it has, when the study states them.
    pub fn truth(&self) -> Option<Vec<f64>> {
        Some(self.group().restrict(self.part.model.study.truth.as_ref()?))
    }

    /// Its draws by source.
    pub fn shares(&self) -> Vec<Vec<f64>> {
        self.part.shares(self.group())
    }

    fn labelled(&self) -> Labelled<'a> {
        Labelled { part: self.part, label: &self.group().label, values: &self.group().values }
    }
}

/// What names a diet within its part, whether or not the summary reports it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Labelled<'a> {
    pub part: &'a Part,
    pub label: &'a str,
    pub values: &'a [(String, String)],
}

impl<'a> Labelled<'a> {
    pub fn label(&self) -> String {
        let by = self.by().map(|by| by.label(0));
        by.into_iter().chain((!self.label.is_empty()).then(|| self.label.into())).collect::<Vec<_>>().join("/")
    }

    fn values(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.by()
            .into_iter()
            .flat_map(|by| by.values(0))
            .chain(self.values.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    fn by(&self) -> Option<&'a Covariate> {
        let study = &self.part.model.study;
        study.covariate_of(&study.settings.by)
    }
}

/// A table with a row for each of `rows`, which has the `group` column and a detail column for each factor
/// or covariate in the labels.
pub fn group_table(name: &str, rows: &[FitGroup<'_>]) -> Table {
    labelled_table(name, &rows.iter().map(FitGroup::labelled).collect::<Vec<_>>())
}

/// As [`group_table`], for any diets.
pub(crate) fn labelled_table(name: &str, rows: &[Labelled<'_>]) -> Table {
    let mut table = Table::new(name).with_text("group", rows.iter().map(Labelled::label)).formatted(Format::Group);
    let names: IndexSet<&str> = rows.iter().flat_map(Labelled::values).map(|(name, _)| name).collect();
    for name in names {
        let cells = rows.iter().map(|row| row.values().find(|(column, _)| *column == name).map(|(_, value)| value));
        let values = match notation(rows[0].part, name) {
            Some(notation) => Values::of(
                notation,
                cells.map(|cell| cell.and_then(|text| notation.read(text)).unwrap_or(f64::NAN)).collect(),
            ),
            None => Values::Text(cells.map(|cell| cell.map(String::from)).collect()),
        };
        table = table.with_detail(name, values);
    }
    table
}

/// How a column's values are written, if it is a continuous covariate.
fn notation(part: &Part, name: &str) -> Option<Notation> {
    part.model.design.covariates().iter().find(|(covariate, _)| *covariate == name).map(|(_, scaling)| scaling.notation)
}

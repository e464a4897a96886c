//! How a column of the mixtures is coded: a factor by contrasts, a covariate by standardising.

use indexmap::IndexSet;

use super::Loadings;
use crate::base::dates::Notation;
use crate::base::text::readable;
use crate::error::Problem;
use crate::study::{Covariate, Mixtures};
use crate::syntax::quoted;

/// Where a continuous covariate lies. A slope is the change for one `scale`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scaling {
    /// The mean over the mixtures.
    pub centre: f64,
    /// The sample SD.
    pub scale: f64,
    /// The smallest value.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The largest value.
    pub max: f64,
    /// The number of distinct values, when all are whole numbers.
    pub whole_values: Option<usize>,
    /// How its values are written.
    pub notation: Notation,
}

/// A column that the formula uses. A year can be both a slope and a grouping factor.
#[derive(Debug, Clone)]
pub(super) struct Column {
    pub name: String,
    /// Empty unless it is used as a factor.
    pub levels: IndexSet<String>,
    /// Under treatment coding, the level that has no effect.
    pub baseline: Option<usize>,
    /// Present when it is used as a slope.
    pub scaling: Option<Scaling>,
}

/// What is known of a column at some point of the design. With neither, it is averaged over.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Value {
    pub level: Option<u32>,
    pub number: Option<f64>,
}

impl Column {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), levels: IndexSet::new(), baseline: None, scaling: None }
    }

    pub(super) fn use_as_factor(&mut self, data: &Covariate, baseline: Option<usize>) -> Result<(), Problem> {
        if let [level] = data.levels.as_slice() {
            let found = format!("`{}` has only one level, `{level}`", self.name);
            return Err(Problem::new("formula", found, "Leave it out of the formula: there is nothing to compare."));
        }
        self.levels = data.levels.iter().cloned().collect();
        self.baseline = baseline;
        Ok(())
    }

    pub(super) fn use_as_slope(
        &mut self,
        data: &Covariate,
        numbers: &[f64],
        mixtures: &Mixtures,
    ) -> Result<(), Problem> {
        let scaling = Scaling::new(data, numbers, mixtures, 0..mixtures.len());
        if scaling.min == scaling.max {
            let found = format!("`{}` is {} for every mixture", self.name, scaling.notation.show(scaling.min));
            return Err(Problem::new("formula", found, "Leave it out of the formula: a constant has no slope."));
        }
        if !scaling.scale.is_normal() {
            let found = format!("the values of `{}` are too large or too small to standardise", self.name);
            return Err(Problem::new("formula", found, "Give the column in another unit."));
        }
        self.scaling = Some(scaling);
        Ok(())
    }

    /// A covariate's distance from its mean, in SDs.
    pub(super) fn standardised(&self, value: Value) -> Option<f64> {
        self.scaling.zip(value.number).map(|(scaling, number)| (number - scaling.centre) / scaling.scale)
    }

    /// The factor's contrasts at a level, or their mean over the levels.
    pub(super) fn contrasts(&self, level: Option<u32>) -> Loadings {
        let count = self.levels.len();
        match (self.baseline, level.map(|level| level as usize)) {
            (None, None) => Vec::new(),
            (None, Some(level)) => halving_contrasts(level, count),
            (Some(_), None) => (0..count - 1).map(|contrast| (contrast, 1.0 / count as f64)).collect(),
            (Some(baseline), Some(level)) if level == baseline => Vec::new(),
            (Some(baseline), Some(level)) => vec![(level - usize::from(level > baseline), 1.0)],
        }
    }

    pub(super) fn contrast_name(&self, contrast: usize) -> String {
        match self.baseline {
            Some(baseline) => self.level_name(&self.levels[contrast + usize::from(contrast >= baseline)]),
            None => format!("{}[{}]", quoted(&self.name), contrast + 1),
        }
    }

    /// `name=level`, quoted so that no two are alike.
    pub(super) fn level_name(&self, level: &str) -> String {
        format!("{}={}", quoted(&self.name), quoted(level))
    }
}

/// Orthonormal sum-to-zero contrasts that halve the levels again and again; contrast `c` sets the levels
/// up to `c` against those after it, within its range. Every such basis gives the same prior, and in this one a
/// level loads on only log₂ of the contrasts. Saved fits hold coefficients in it, so it must not change.
fn halving_contrasts(level: usize, count: usize) -> Loadings {
    let (mut start, mut end, mut loadings) = (0, count, Vec::new());
    while end - start > 1 {
        let middle = (start + end) / 2;
        let (left, right) = ((middle - start) as f64, (end - middle) as f64);
        if level < middle {
            loadings.push((middle - 1, (right / (left * (left + right))).sqrt()));
            end = middle;
        } else {
            loadings.push((middle - 1, -(left / (right * (left + right))).sqrt()));
            start = middle;
        }
    }
    loadings.sort_unstable_by_key(|&(contrast, _)| contrast);
    loadings
}

impl Scaling {
    /// One of its values, for a sentence.
    pub fn readable(&self, value: f64) -> String {
        match self.notation {
            Notation::Number => readable(value),
            Notation::Date if self.scale > 1.0 => self.notation.show(value.floor()),
            _ => self.notation.show(value),
        }
    }

    /// A value as finely as the data have it: dates that have no times give a whole day.
    pub fn as_measured(&self, value: f64) -> f64 {
        if self.notation == Notation::Date && self.whole_values.is_some() { value.floor() } else { value }
    }

    /// Of some rows. One that summarises several mixtures counts as all of them.
    pub(super) fn new(
        data: &Covariate,
        numbers: &[f64],
        mixtures: &Mixtures,
        rows: impl Iterator<Item = usize>,
    ) -> Self {
        let mut counted: Vec<(f64, f64)> = numbers.iter().map(|&number| (number, 0.0)).collect();
        for row in rows {
            counted[data.codes[row] as usize].1 += mixtures.count(row);
        }
        counted.retain(|&(_, count)| count > 0.0);
        counted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = counted.iter().map(|(_, count)| count).sum();
        let centre = counted.iter().map(|(value, count)| value * count).sum::<f64>() / total;
        let squares: f64 = counted.iter().map(|(value, count)| count * (value - centre) * (value - centre)).sum();
        let at_rank = |rank: f64| {
            let mut seen = 0.0;
            let reached = counted.iter().find(|(_, count)| {
                seen += count;
                seen > rank
            });
            reached.or(counted.last()).map_or(f64::NAN, |&(value, _)| value)
        };
        let middle = (total - 1.0) / 2.0;
        let scaling = Self {
            centre,
            scale: (squares / (total - 1.0)).sqrt(),
            min: at_rank(0.0),
            median: at_rank(middle.floor()).midpoint(at_rank(middle.ceil())),
            max: at_rank(total),
            whole_values: numbers.iter().all(|number| number.fract() == 0.0).then_some(numbers.len()),
            notation: data.notation,
        };
        Self { median: scaling.as_measured(scaling.median), ..scaling }
    }
}

//! `tabulate`: the shares as a paper prints them.

use serde::{Deserialize, Serialize};

use crate::base::sorting::SortShort;
use crate::base::text::readable;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::posterior::{Chosen, Combination, Diet, Estimate, Interval, map_all};
use crate::table::{Answer, Note, NoteKind, Table};

/// More decimals than this would show only the sampler's noise.
const MOST_DIGITS: usize = 6;

/// The options of [`tabulate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TabulateOptions {
    /// The groups to show; all by default.
    pub groups: Vec<String>,
    /// Columns of the mixtures in whose levels their diets are averaged, or `all`.
    pub average: Vec<String>,
    /// A column of the mixtures that weights those averages.
    pub weights: Option<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
    /// Whether shares are percentages.
    pub percent: bool,
    /// The decimals of each number; by default 2, or none for a percentage.
    pub digits: Option<usize>,
}

impl Default for TabulateOptions {
    fn default() -> Self {
        let (groups, average, weights, combine) = Default::default();
        Self { groups, average, weights, combine, interval: Interval::USUAL.0, percent: false, digits: None }
    }
}

/// The table `manuscript` has a row for each diet, the averages first: `group`, whether the `diet` is `average` or
/// `typical`, and for each source a text such as `0.23 (0.17 to 0.30)`. The note `caption` says what they are.
pub fn tabulate(fit: &Fit, options: &TabulateOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let interval = Interval::new(options.interval)?;
    let (scale, usual_digits) = if options.percent { (100.0, 0) } else { (1.0, 2) };
    let digits = options.digits.unwrap_or(usual_digits);
    if digits > MOST_DIGITS {
        let found = format!("{digits} decimals are more than the draws can give");
        return Err(Error::input("option `digits`", found, format!("Give a number from 0 to {MOST_DIGITS}.")));
    }
    let chosen = Chosen::new(fit, &options.groups, &options.average, options.weights.as_deref())?;
    let mut diets = chosen.diets();
    if options.groups.is_empty() {
        diets.sort_short_by_key(|diet| !diet.is_average());
    }
    let cell = |draws: &mut Vec<f64>| {
        let Estimate { mean, lower, upper, .. } = interval.estimate(draws);
        let [centre, lower, upper] = [mean, lower, upper].map(|share| format!("{:.digits$}", scale * share));
        if mean == 0.0 { "absent".into() } else { format!("{centre} ({lower} to {upper})") }
    };
    let rows: Vec<Vec<String>> =
        map_all(&diets, |diet| combination.draws(&diet.shares()).iter_mut().map(cell).collect());
    let mut table = Table::new("manuscript")
        .with_text("group", diets.iter().map(|diet| name(fit, *diet)))
        .with_text("diet", diets.iter().map(|diet| diet.kind()));
    for (index, sum) in combination.sums.iter().enumerate() {
        table = table.with_text(&sum.name, rows.iter().map(|cells| &cells[index]));
    }
    let caption = format!(
        "The share of each source{}: posterior mean ({}% credible interval).{}",
        if options.percent { ", in per cent" } else { "" },
        readable(100.0 * interval.0),
        chosen.note().map_or(String::new(), |note| format!(" {}", note.text.replace('`', "")))
    );
    Ok(Answer { tables: vec![table], notes: vec![Note::new(NoteKind::Finding, "caption", caption)] })
}

/// A diet's label without what the column `diet` says, and with the value of a covariate beside its `min` or `max`.
fn name(fit: &Fit, diet: &dyn Diet) -> String {
    let (label, values) = (diet.label(), diet.values());
    let Some(&(column, value)) = values.last() else { return "All".into() };
    if diet.is_average() {
        return label.rsplit_once('/').unwrap_or_default().0.into();
    }
    let covariates = fit.parts[0].model.design.covariates();
    let scaling = covariates.iter().find(|(name, _)| *name == column && !label.ends_with(&format!("={value}")));
    match scaling.and_then(|(_, scaling)| Some(scaling.readable(scaling.notation.read(value)?))) {
        Some(value) => format!("{label} ({value})"),
        None => label,
    }
}

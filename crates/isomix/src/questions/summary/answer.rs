//! The summary of sums of sources, with any interval.

use serde::{Deserialize, Serialize};

use crate::diagnostics::{Summariser, Summary};
use crate::error::Result;
use crate::fit::{Draws, Fit};
use crate::posterior::{
    Chosen, Combination, Interval, diet_table, few_enough_draws, groups, map_all, with_draws, with_kinds,
    with_summaries,
};
use crate::table::Answer;

/// The options of [`summary`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SummaryOptions {
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
    /// The groups to show; all by default.
    pub groups: Vec<String>,
    /// Columns of the mixtures in whose levels their diets are averaged, or `all`.
    pub average: Vec<String>,
    /// A column of the mixtures that weights those averages.
    pub weights: Option<String>,
}

impl Default for SummaryOptions {
    fn default() -> Self {
        let interval = Interval::USUAL.0;
        Self { combine: Vec::new(), interval, groups: Vec::new(), average: Vec::new(), weights: None }
    }
}

/// Sums sources draw by draw, for every group.
///
/// The table `summary` has the columns of a fit's, then `prior_mean`, `prior_sd` and, when the study
/// has a true diet, `truth`.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let analysis = isomix_host::files::write_example(folder.path())?;
/// # let study = isomix_host::files::load_study(Some(&analysis), Default::default(), Default::default())?;
/// # let fit = isomix::Fit::new(study, &isomix::fit::unwatched)?;
/// use isomix::insight::{SummaryOptions, summary};
/// let options = SummaryOptions { combine: vec!["land=Lemming+Goose".into()], interval: 0.9, ..Default::default() };
/// let table = &summary(&fit, &options)?.tables[0];
/// assert_eq!(table.text("source").unwrap()[..2], ["land", "Seal"]);
/// assert!(table.numbers("q5").unwrap()[0] < table.numbers("q95").unwrap()[0]);
/// # Ok::<(), isomix::Error>(())
/// ```
pub fn summary(fit: &Fit, options: &SummaryOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let interval = Interval::new(options.interval)?;
    let chosen = Chosen::new(fit, &options.groups, &options.average, options.weights.as_deref())?;
    let (diets, priors, sums) = (chosen.diets(), chosen.priors(), &combination.sums);
    let summaries = map_all(&diets, |diet| {
        let shares = combination.draws(&diet.shares());
        let mut summariser = Summariser::new(Draws::CHAINS, shares[0].len() / Draws::CHAINS);
        shares.iter().map(|draws| summariser.summarise_with_interval(draws, interval.0)).collect::<Vec<Summary>>()
    });
    let rows = || (0..diets.len()).flat_map(|diet| sums.iter().map(move |sum| (diet, sum)));
    let row_diets = || rows().map(|(diet, _)| diets[diet]);
    let table = diet_table("summary", fit, row_diets()).with_text("source", rows().map(|(_, sum)| &sum.name));
    let mut table = with_summaries(table, &summaries.concat())
        .with_numbers("prior_mean", rows().map(|(diet, sum)| sum.total(&priors[diet].means)))
        .with_numbers("prior_sd", rows().map(|(diet, sum)| priors[diet].sd(&sum.sources)));
    let usual = Interval::USUAL.names();
    let ends = table.columns.iter_mut().filter(|column| !column.detail && usual.contains(&column.name));
    ends.zip(interval.names()).for_each(|(column, name)| column.name = name);
    if let Some(truths) = chosen.truths() {
        table = table.with_numbers("truth", rows().map(|(diet, sum)| sum.total(&truths[diet])));
    }
    if options.groups.is_empty() && matches!(chosen, Chosen::Groups(_)) {
        table = table.read_from(groups(fit).len() * sums.len());
    }
    Ok(Answer { tables: vec![with_kinds(table, fit, row_diets())], notes: chosen.note().into_iter().collect() })
}

/// The draws behind [`summary`]: the table `draws`, with `group`, `chain`, `draw` and a column for each sum.
pub fn summary_draws(fit: &Fit, options: &SummaryOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let chosen = Chosen::new(fit, &options.groups, &options.average, options.weights.as_deref())?;
    let diets = chosen.diets();
    few_enough_draws(diets.len() * fit.parts[0].draws.len())?;
    let shares = map_all(&diets, |diet| combination.draws(&diet.shares()));
    let rows = diets.iter().zip(&shares).flat_map(|(&diet, draws)| std::iter::repeat_n(diet, draws[0].len()));
    let table = with_draws(diet_table("draws", fit, rows), &combination, &shares);
    Ok(Answer { tables: vec![table], notes: chosen.note().into_iter().collect() })
}

//! The summary of sums of sources, with any interval.

use serde::{Deserialize, Serialize};

use crate::diagnostics::{Summariser, Summary};
use crate::error::Result;
use crate::fit::{Draws, Fit};
use crate::posterior::{Combination, Interval, grouped, map_with_priors, select, with_summaries};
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
}

impl Default for SummaryOptions {
    fn default() -> Self {
        Self { combine: Vec::new(), interval: Interval::USUAL.0, groups: Vec::new() }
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
    let diets = select(fit, &options.groups)?;
    let summarised = map_with_priors(&diets, |diet, prior| {
        let mut summariser = Summariser::new(Draws::CHAINS, diet.part.draws.chain_length());
        let summarise = |draws: &Vec<f64>| summariser.summarise_with_interval(draws, interval.0);
        (diet, prior, combination.draws(&diet.shares()).iter().map(summarise).collect::<Vec<Summary>>())
    });
    let rows =
        || summarised.iter().flat_map(|(diet, prior, _)| combination.sums.iter().map(move |sum| (*diet, prior, sum)));
    let table =
        grouped("summary", rows().map(|(diet, ..)| diet)).with_text("source", rows().map(|(.., sum)| &sum.name));
    let summaries: Vec<Summary> = summarised.iter().flat_map(|(.., summaries)| summaries).copied().collect();
    let mut table = with_summaries(table, &summaries)
        .with_numbers("prior_mean", rows().map(|(_, prior, sum)| sum.total(&prior.means)))
        .with_numbers("prior_sd", rows().map(|(_, prior, sum)| prior.sd(&sum.sources)));
    let usual = Interval::USUAL.names();
    let ends = table.columns.iter_mut().filter(|column| !column.detail && usual.contains(&column.name));
    ends.zip(interval.names()).for_each(|(column, name)| column.name = name);
    if fit.study.truth.is_some() {
        table = table.with_numbers("truth", rows().filter_map(|(diet, _, sum)| Some(sum.total(&diet.truth()?))));
    }
    Ok(Answer { tables: vec![table], notes: Vec::new() })
}

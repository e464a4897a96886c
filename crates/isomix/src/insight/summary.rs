//! The summary of sums of sources, with any interval.

use serde::{Deserialize, Serialize};

use super::diets::{Diet, grouped, map_all, select};
use super::interval::{Estimate, Interval};
use super::{Combination, Prior};
use crate::diagnostics::{Summariser, Summary};
use crate::error::Result;
use crate::fit::{Draws, Fit};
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
pub fn summary(fit: &Fit, options: &SummaryOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let interval = Interval::new(options.interval)?;
    let diets = select(fit, &options.groups)?;
    let priors: Vec<Prior<'_>> = fit.parts.iter().map(|part| Prior::new(&part.model)).collect();
    let summarised = map_all(&diets, |diet| {
        let mut summariser = Summariser::new(Draws::CHAINS, diet.part.draws.chain_length());
        let summarise = |draws: &Vec<f64>| summariser.summarise_with_interval(draws, interval.0);
        let summaries: Vec<Summary> = combination.draws(&diet.shares()).iter().map(summarise).collect();
        (summaries, priors[diet.part_index].of(diet.group()))
    });
    let rows = || {
        let sums = &combination.sums;
        diets.iter().zip(&summarised).flat_map(move |(diet, (summaries, prior))| {
            sums.iter().zip(summaries).map(move |(sum, summary)| (diet, sum, summary, prior))
        })
    };
    let summaries = || rows().map(|(_, _, summary, _)| summary);
    let estimate = |&Summary { mean, sd, lower, median, upper, .. }| Estimate { mean, sd, lower, median, upper };
    let table = grouped("summary", rows().map(|row| &row.0.label)).with_text("source", rows().map(|row| &row.1.name));
    let mut table = (interval.columns(table, summaries().map(estimate)))
        .with_numbers("mcse_mean", summaries().map(|summary| summary.mcse_mean))
        .with_numbers("rhat", summaries().map(|summary| summary.rhat))
        .with_numbers("ess_bulk", summaries().map(|summary| summary.ess_bulk))
        .with_numbers("ess_tail", summaries().map(|summary| summary.ess_tail))
        .with_numbers("prior_mean", rows().map(|(_, sum, _, prior)| sum.total(&prior.means)))
        .with_numbers("prior_sd", rows().map(|(_, sum, _, prior)| prior.sd(&sum.sources)));
    if let Some(truth) = &fit.study.truth {
        let typical = |diet: &Diet<'_>| diet.index == 0;
        let truths = rows().map(|(diet, sum, ..)| if typical(diet) { sum.total(truth) } else { f64::NAN });
        table = table.with_numbers("truth", truths);
    }
    Ok(Answer { tables: vec![table], notes: Vec::new() })
}

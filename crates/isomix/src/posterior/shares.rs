//! The summary of the shares.

use super::diet::{Diet, with_kinds};
use super::groups::{FitGroup, group_table, groups, reported};
use crate::base::parallel;
use crate::diagnostics::Summary;
use crate::fit::Fit;
use crate::table::{Format, Table};

/// A row for each group and source, with the true share when it is known. The averages are the last rows, and the
/// first that a reader is shown.
pub fn summary_table(fit: &Fit) -> Table {
    summarise_averages(fit);
    let (sources, reported) = (&fit.study.sources, reported(fit));
    let rows: Vec<FitGroup> = reported.iter().flat_map(|&group| std::iter::repeat_n(group, sources.len())).collect();
    let source_of = || (0..sources.len()).cycle().take(rows.len());
    let summaries: Vec<Summary> = rows.iter().zip(source_of()).map(|(row, k)| row.part.summary(row.index, k)).collect();
    let table = group_table("summary", &rows).with_text("source", source_of().map(|k| &sources[k]));
    let mut table = with_summaries(table, &summaries);
    if fit.study.truth.is_some() {
        table = table.with_numbers("truth", reported.iter().filter_map(FitGroup::truth).flatten());
    }
    with_kinds(table, fit, rows.iter().map(|row| row as &dyn Diet)).read_from(groups(fit).len() * sources.len())
}

/// Adds the columns from `mean` to `ess_tail`, with 95% intervals.
pub fn with_summaries(table: Table, summaries: &[Summary]) -> Table {
    let column = |statistic: fn(&Summary) -> f64| summaries.iter().map(statistic);
    table
        .with_numbers("mean", column(|summary| summary.mean))
        .with_numbers("sd", column(|summary| summary.sd))
        .formatted(Format::Spread)
        .with_numbers("q2.5", column(|summary| summary.lower))
        .with_numbers("q50", column(|summary| summary.median))
        .with_numbers("q97.5", column(|summary| summary.upper))
        .with_numbers("mcse_mean", column(|summary| summary.mcse_mean))
        .formatted(Format::MonteCarloError)
        .with_numbers("rhat", column(|summary| summary.rhat))
        .formatted(Format::Unitless)
        .with_numbers("ess_bulk", column(|summary| summary.ess_bulk))
        .formatted(Format::Whole)
        .with_numbers("ess_tail", column(|summary| summary.ess_tail))
        .formatted(Format::Whole)
}

/// The parts of a fit that was read back are summarised on first use. This does them all at once.
pub(super) fn summarise_parts(fit: &Fit) {
    parallel::map_if(fit.parts.len() > 1, &fit.parts, |part| _ = part.convergence());
}

/// The same, with their average diets.
pub(super) fn summarise_averages(fit: &Fit) {
    parallel::map_if(fit.parts.len() > 1, &fit.parts, |part| _ = part.average());
}

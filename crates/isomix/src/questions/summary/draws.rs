//! The draws themselves, as tables.

use std::io::{self, Write};

use crate::base::parallel;
use crate::fit::Fit;
use crate::posterior::{FitGroup, for_each_parameter, group_table, name_table, reported, with_positions};
use crate::table::{BYTE_ORDER_MARK, Table};

/// The number of groups whose draws are turned into text at a time.
const GROUPS_AT_ONCE: usize = 16;

/// Fewer groups are, if they would have more values than this.
const VALUES_AT_ONCE: usize = 4_000_000;

/// A row for each group and draw, and a column for each source.
pub fn draws_table(fit: &Fit) -> Table {
    let groups = reported(fit);
    let rows: Vec<FitGroup> =
        groups.iter().flat_map(|&group| std::iter::repeat_n(group, group.part.draws.len())).collect();
    with_shares(group_table("draws", &rows), &groups, &fit.study.sources)
}

/// Writes [`draws_table`] as a CSV file, a few groups at a time, so that a large fit is not in memory twice.
pub fn write_draws(fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let groups = reported(fit);
    if !fit.study.sources.iter().all(|name| name.is_ascii()) || !groups.iter().all(|group| group.label().is_ascii()) {
        out.write_all(BYTE_ORDER_MARK)?;
    }
    out.write_all(&group_draws(groups[0]).to_csv())?;
    let values = fit.parts[0].draws.len() * fit.study.sources.len();
    for batch in groups[1..].chunks((VALUES_AT_ONCE / values).clamp(1, GROUPS_AT_ONCE)) {
        let rows = |&group| {
            let mut text = Vec::new();
            group_draws(group).push_csv_rows(&mut text);
            text
        };
        parallel::map(batch, rows).iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// One group's rows of [`draws_table`] without the detail columns.
fn group_draws(group: FitGroup<'_>) -> Table {
    let table = Table::new("draws").with_text("group", std::iter::repeat_n(group.label(), group.part.draws.len()));
    with_shares(table, &[group], &group.part.model.study.sources)
}

/// A row for each row of the `parameters` table and each draw.
pub fn parameter_draws_table(fit: &Fit) -> Table {
    let (mut names, mut counts, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for part in &fit.parts {
        for_each_parameter(part, usize::MAX, |name, draws| {
            names.extend(std::iter::repeat_n((part, name), draws.len()));
            counts.push(part.draws.len());
            values.extend_from_slice(draws);
        });
    }
    with_positions(name_table("parameter_draws", &names), &counts).with_numbers("value", values)
}

fn with_shares(table: Table, groups: &[FitGroup<'_>], sources: &[String]) -> Table {
    let mut columns = vec![Vec::new(); sources.len()];
    for group in groups {
        columns.iter_mut().zip(group.shares()).for_each(|(column, shares)| column.extend(shares));
    }
    let table = with_positions(table, &groups.iter().map(|group| group.part.draws.len()).collect::<Vec<_>>());
    sources.iter().zip(columns).fold(table, |table, (source, column)| table.with_numbers(source, column))
}

//! Concentrations in mixed units.

use super::super::Outline;
use super::super::contents::Content;
use super::{Samples, Slip, Verdict, extremes, median, report, samples, span};
use crate::base::sorting::SortShort;
use crate::findings::Findings;
use crate::input::{Header, Quantity, Statistic};

/// How many times the next one a concentration must be for the gap to be odd, and to be beyond belief. Living things
/// are all much alike in carbon, but fruit has a thirtieth of the nitrogen of meat, and waters differ without limit.
fn gaps(tracer: &Header) -> (f64, f64) {
    match tracer.delta_of() {
        Some("c") => (7.0, 30.0),
        Some("n") => (30.0, 60.0),
        _ => (500.0, f64::INFINITY),
    }
}

/// Checks one column, given the `rows` of each source at each level.
pub fn in_concentrations(
    content: Content,
    rows: &[Vec<Vec<usize>>],
    tracer: &Header,
    outline: &Outline,
    findings: &mut Findings,
) {
    let is_tracer = outline.tracers.iter().any(|tracer| {
        content
            .column
            .header()
            .without(Statistic::Mean)
            .as_ref()
            .unwrap_or(content.column.header())
            .name
            .matches(&tracer.name)
    });
    // A column that is a tracer too has been checked as one.
    if findings.has_stand_ins || is_tracer && !content.in_own_table {
        return;
    }
    let numbers = content.column.numbers(Quantity::Concentration, findings);
    let distinct: indexmap::IndexSet<(usize, &Vec<usize>)> =
        rows.iter().flat_map(|level| level.iter().enumerate()).collect();
    let named = |(source, rows): (usize, &Vec<usize>)| {
        let given = rows.iter().map(|&row| (row, numbers[row])).filter(|(_, number)| !number.is_nan());
        (format!("`{}`", outline.sources[source]), given.collect::<Vec<_>>())
    };
    let sources: Vec<Samples> = distinct.into_iter().map(named).filter(|(_, samples)| !samples.is_empty()).collect();
    let mut slips = samples::find(&sources, &Header::new(""));
    slips.extend(across_a_gap(&sources, tracer));
    if content.column.header().name.unit.contains('%') {
        let is_new = |row: &usize| !slips.iter().any(|(rows, _)| rows.contains(row));
        let over = sources.iter().flat_map(|(_, samples)| samples).filter(|(row, value)| *value > 100.0 && is_new(row));
        let slip = |&(row, value): &(usize, f64)| {
            (vec![row], Slip::new(Verdict::BeyondBelief, "is more than 100%", Some(value / 10.0)))
        };
        let over: Vec<_> = over.map(slip).collect();
        slips.extend(over);
    }
    let table = if content.in_own_table { "concentration" } else { "sources" };
    report(table, content.column, slips, outline.settings, findings);
}

/// The sources on the smaller side of the widest gap, if it is too wide.
fn across_a_gap(sources: &[Samples], tracer: &Header) -> Vec<(Vec<usize>, Slip)> {
    let centre = |source: usize| (median(sources[source].1.iter().map(|&(_, value)| value).collect()), source);
    let mut centres: Vec<(f64, usize)> = (0..sources.len()).map(centre).collect();
    centres.sort_short_by(|a, b| a.0.total_cmp(&b.0));
    let gap = |split: usize| centres[split].0 / centres[split - 1].0;
    let (odd, beyond_belief) = gaps(tracer);
    let Some(split) = (1..centres.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).filter(|&split| gap(split) >= odd)
    else {
        return Vec::new();
    };
    let (low, high) = centres.split_at(split);
    // Fractions lie below 1 and percentages below 100, so a gap across either is one of units.
    let crosses = |limit: f64| low[split - 1].0 <= limit && high[0].0 > limit;
    let is_units = gap(split) >= beyond_belief && crosses(1.0) || beyond_belief.is_finite() && crosses(100.0);
    let (few, rest) = if low.len() <= high.len() { (low, high) } else { (high, low) };
    let rest = extremes(rest.iter().map(|&(value, _)| value));
    let slip = |&(_, source): &(f64, usize)| {
        let (name, samples) = &sources[source];
        let reason = format!(
            "for {name} seems to be in another unit than the other sources' concentrations, which are {}",
            span(rest)
        );
        let verdict = if is_units { Verdict::BeyondBelief } else { Verdict::Odd };
        (samples.iter().map(|&(row, _)| row).collect(), Slip::new(verdict, reason, None))
    };
    few.iter().map(slip).collect()
}

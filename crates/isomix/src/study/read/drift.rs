//! The warning that sources which are taken as constant change along a column that the mixtures have too.

use super::pooling::{is_identifier, is_trait};
use super::slips::extremes;
use super::sources::{Group, Table};
use super::visits::scale_of;
use crate::base::sorting::SortShort;
use crate::base::text::{in_quotes, list_in_quotes, percent};
use crate::base::vector::mean;
use crate::diagnostics::chi_squared_tail;
use crate::findings::Findings;
use crate::input::{Column, Sheet, Statistic};

/// The chance of a false alarm in a study.
const FALSE_ALARMS: f64 = 0.002;

/// A change that is less than this part of a source's variance is not worth a warning.
const LEAST_EXPLAINED: f64 = 0.25;

/// A column's numbers, dates or times, if it has them and they differ.
pub fn varying_scale(column: Column) -> Option<Vec<f64>> {
    let trial = &mut Findings::default();
    let (values, _) = scale_of(column, trial);
    let (least, most) = extremes(values.iter().copied());
    (trial.is_clean() && least < most).then_some(values)
}

/// Warns of the plainest change of a source's samples along a column that no setting speaks of.
pub fn warn(table: &Table, groups: &[Group], mixtures: &Sheet, findings: &mut Findings) {
    let (sheet, outline, settings) = (&table.named.sheet, table.outline, table.outline.settings);
    if settings.sources_along.is_some() || !outline.has_mixtures() {
        return;
    }
    let pooled = settings.pool_sources.clone().unwrap_or_default();
    let parting = table.by.into_iter().flat_map(|by| by.columns().map(|(name, _)| name));
    let settled = pooled.iter().map(String::as_str).chain(parting).flat_map(|name| sheet.named(name));
    let taken: Vec<Column> = settled
        .chain(table.measures.iter().flat_map(|measure| measure.columns()))
        .chain(table.weights.iter().map(|weights| weights.column))
        .collect();
    let is_open = |column: &Column| {
        let header = column.header();
        let is_measurement =
            header.is_tracer() || header.bare.is_some() || header.readings(Statistic::Concentration).next().is_some();
        !taken.contains(column) && !is_measurement && !is_trait(&header.text) && !is_identifier(&header.text)
    };
    let mut tests = Vec::new();
    for column in sheet.columns().filter(|column| !column.header().text.is_empty()).filter(is_open) {
        let shared = mixtures.named(&column.header().text).first().and_then(|&own| varying_scale(own));
        let Some(positions) = shared.and_then(|_| varying_scale(column)) else { continue };
        for group in groups {
            for (tracer, reading) in outline.tracers.iter().zip(&table.readings) {
                let samples = group.rows.iter().map(|&row| (positions[row], reading.values[row]));
                let found = change(samples.filter(|(at, value)| !(at + value).is_nan()).collect());
                tests.extend(found.map(|(chance, explained)| (chance, explained, column, group, tracer)));
            }
        }
    }
    let limit = FALSE_ALARMS / tests.len() as f64;
    let plain = tests.into_iter().filter(|&(chance, explained, ..)| chance < limit && explained > LEAST_EXPLAINED);
    if let Some((_, explained, column, group, tracer)) = plain.min_by(|a, b| a.0.total_cmp(&b.0)) {
        let name = &column.header().text;
        let text = format!(
            "The sources change along `{name}`, which the mixtures have too: it explains {} of the variance of {} in \
             `{}`. Every mixture now meets the sources' overall means, so that change is taken for one of the shares. \
             Set `sources_along = {}`, or `pool_sources = {}` if the overall means are meant.",
            percent(explained),
            table.title(group),
            tracer.text,
            in_quotes(name),
            list_in_quotes(&[pooled, vec![name.clone()]].concat())
        );
        findings.warn("sources_drift", text);
    }
}

/// An analysis of variance between runs of neighbouring samples, which finds a change of any shape: the chance of so
/// large a one, by Bartlett's approximation, and the part of the variance that it explains.
fn change(mut samples: Vec<(f64, f64)>) -> Option<(f64, f64)> {
    samples.sort_short_by(|a, b| a.0.total_cmp(&b.0));
    let size = samples.len() as f64;
    let mut runs: Vec<Vec<f64>> = Vec::new();
    for same in samples.chunk_by(|a, b| a.0 == b.0) {
        if runs.last().is_none_or(|run| run.len() as f64 >= (0.6 * size.sqrt()).max(3.0)) {
            runs.push(Vec::new());
        }
        runs.last_mut()?.extend(same.iter().map(|&(_, value)| value));
    }
    let squares = |values: &[f64]| {
        let centre = mean(values);
        values.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
    };
    let (count, left) = (runs.len() as f64, runs.iter().map(|run| squares(run)).sum::<f64>() / squares(&runs.concat()));
    (count > 1.0 && left > 0.0).then(|| {
        let chance = chi_squared_tail(-(size - 1.0 - count / 2.0) * libm::log(left.min(1.0)), count - 1.0);
        (chance, 1.0 - left * (size - 1.0) / (size - count))
    })
}

//! The table of mixtures.

use super::covariates::{self, Wanted};
use super::measures::{self, Measure, Readings};
use super::{other_columns, unused};
use crate::base::text::{count, rows_named};
use crate::findings::Findings;
use crate::input::{Column, Header, Sheet};
use crate::settings::Settings;
use crate::study::Mixtures;

pub fn read(
    sheet: &Sheet,
    tracers: &[Header],
    wanted: &[Wanted],
    settings: &Settings,
    findings: &mut Findings,
) -> Mixtures {
    let measures = measures::all(sheet, tracers, findings);
    let readings: Vec<Readings> = measures.iter().map(|measure| measure.read(sheet.len(), findings)).collect();
    let measured = measured_rows(sheet, &measures, &readings, findings);
    note_missing(sheet, tracers, &readings, &measured, findings);
    let counts = summary_counts(&measures, &readings, &measured, findings);
    let sd = |reading: &Readings, row: usize| match &reading.sds {
        Some(sds) if !sds[row].is_nan() && !reading.values[row].is_nan() => sds[row],
        _ => 0.0,
    };
    let has_sds = readings.iter().any(|reading| reading.sds.is_some());
    if counts.is_none() && sheet.headers().contains(&"n") && !tracers.iter().any(|tracer| tracer.text == "n") {
        findings.warn(
            "count_unused",
            "Column `n` of the mixtures is not used: a row stands for n mixtures only when it has SDs too.",
        );
    }
    unused::spreads(sheet, &measures, tracers, unused::Concern::Warn, findings);
    let kept = sheet.filter(|row| is_measured(&readings, row));
    let named = wanted.iter().flat_map(|wanted| kept.named(&wanted.name));
    let used: Vec<Column> = measures.iter().flat_map(Measure::columns).chain(named).collect();
    let extra = settings.extra_columns.iter().flatten();
    let extra: Vec<Column> = extra.filter_map(|name| findings.keep(kept.column(name, "extra_columns"))).collect();
    let (other_columns, full_columns) = other_columns::read(&kept, &used, &extra);
    Mixtures {
        rows: measured.iter().map(|&row| sheet.number(row)).collect(),
        values: interleave(&readings, &measured, |reading, row| reading.values[row]),
        sds: has_sds.then(|| interleave(&readings, &measured, sd)),
        counts,
        covariates: covariates::read(&kept, wanted, settings, findings),
        other_columns,
        full_columns,
        periods: None,
        numbering: sheet.numbering(),
    }
}

/// Row after row of one number for each tracer.
pub fn interleave(readings: &[Readings], rows: &[usize], number: impl Fn(&Readings, usize) -> f64) -> Vec<f64> {
    let mut numbers = Vec::with_capacity(rows.len() * readings.len());
    for &row in rows {
        numbers.extend(readings.iter().map(|reading| number(reading, row)));
    }
    numbers
}

pub fn is_measured(readings: &[Readings], row: usize) -> bool {
    readings.iter().any(|reading| !reading.values[row].is_nan())
}

/// The rows with a value for some tracer. The others are named in a note.
pub fn measured_rows(
    sheet: &Sheet,
    measures: &[Measure],
    readings: &[Readings],
    findings: &mut Findings,
) -> Vec<usize> {
    let (measured, empty): (Vec<usize>, Vec<usize>) = (0..sheet.len()).partition(|&row| is_measured(readings, row));
    if !empty.is_empty() {
        let numbers: Vec<u32> = empty.iter().map(|&row| sheet.number(row)).collect();
        findings.note(
            "rows_left_out",
            format!("Left out for having no tracer: {} of {}.", rows_named(&numbers), sheet.place()),
        );
    }
    for column in measures.iter().filter_map(|measure| measure.value).filter(|column| column.is_empty()) {
        findings.problem(
            column.place(),
            "this tracer has no values",
            "Fill them in, or list the other tracers in `tracers`.",
        );
    }
    measured
}

/// Counts the missing values of these rows in a note.
pub fn note_missing(sheet: &Sheet, tracers: &[Header], readings: &[Readings], rows: &[usize], findings: &mut Findings) {
    let missing = readings.iter().map(|reading| rows.iter().filter(|&&row| reading.values[row].is_nan()).count());
    let missing: Vec<(usize, &Header)> = missing.zip(tracers).filter(|&(missing, _)| missing > 0).collect();
    if !missing.is_empty() {
        let total = count(missing.iter().map(|(missing, _)| missing).sum(), "missing value");
        let each: Vec<String> =
            missing.iter().map(|(missing, tracer)| format!("{missing} of {}", tracer.text)).collect();
        let text =
            format!("{} has {total} ({}). The other tracers of those rows are used.", sheet.place(), each.join(", "));
        findings.note("missing_values", text);
    }
}

/// How many mixtures each row summarises, when the table has SDs and sample sizes.
fn summary_counts(
    measures: &[Measure],
    readings: &[Readings],
    rows: &[usize],
    findings: &mut Findings,
) -> Option<Vec<f64>> {
    let has = |wanted: fn(&Readings) -> bool| readings.iter().any(wanted);
    if !has(|reading| reading.sds.is_some()) || !has(|reading| reading.counts.is_some()) {
        return None;
    }
    let given = |reading: &Readings, row: usize| {
        Some(reading.counts.as_ref()?[row]).filter(|n| !n.is_nan() && !reading.values[row].is_nan())
    };
    let counts: Vec<Option<f64>> =
        rows.iter().map(|&row| readings.iter().find_map(|reading| given(reading, row))).collect();
    for (measure, reading) in measures.iter().zip(readings) {
        let sd = |row: usize| reading.sds.as_ref().map_or(f64::NAN, |sds| sds[row]);
        let rows_where = |test: &dyn Fn(usize, Option<f64>) -> bool| -> Vec<usize> {
            rows.iter()
                .zip(&counts)
                .filter(|&(&row, &n)| !reading.values[row].is_nan() && test(row, n))
                .map(|(&row, _)| row)
                .collect()
        };
        if !rows_where(&|row, n| sd(row) > 0.0 && n == Some(1.0)).is_empty() {
            findings.warn(
                "sd_unused",
                "The SD of a mixture with n = 1 is not used. To have SDs read as measurement errors, remove `n`.",
            );
        }
        let zeros = rows_where(&|row, n| sd(row) == 0.0 && n > Some(1.0));
        if let Some(column) = measure.sd.or(measure.se).filter(|_| !zeros.is_empty()) {
            // Taken at its word, it would say that the mixtures cannot vary at all.
            let text = format!(
                "In {}, an SD of 0 is taken as rounded or unknown: the mean counts for its n mixtures, \
                 and says nothing of their spread. Give more digits if you have them.",
                column.place_of(&zeros)
            );
            findings.warn("zero_sd", text);
        }
        let faults = [
            (
                rows_where(&|row, n| sd(row).is_nan() && n > Some(1.0)),
                "this mean of several mixtures has no SD",
                "Give its SD, or give the mixtures a row each.",
            ),
            (
                rows_where(&|row, n| sd(row) > 0.0 && n.is_none()),
                "this has an SD but no sample size",
                "Fill in `n`. Without that column, an SD is a mixture's measurement error.",
            ),
            (
                rows_where(&|row, n| given(reading, row).is_some_and(|own| Some(own) != n)),
                "the sample size differs between tracers",
                "Give each tracer a row of its own, with the others blank.",
            ),
        ];
        for (rows, found, remedy) in faults.into_iter().filter(|(rows, ..)| !rows.is_empty()) {
            findings.problem(measure.value?.place_of(&rows), found, remedy);
        }
    }
    Some(counts.into_iter().map(|count| count.unwrap_or(1.0)).collect())
}

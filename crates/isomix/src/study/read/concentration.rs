//! Concentrations, from the sources table or from a table of their own.

use super::measures::{find, find_value, report_missing, report_strays};
use super::source_names::NamedSources;
use super::sources::Group;
use super::{Outline, lookup};
use crate::error::{Problem, list};
use crate::input::{Column, Findings, Header, Quantity, Sheet, Statistic};
use crate::settings::{ConcentrationInput, Preset, place};
use crate::study::SourceLevel;

/// Gives each level its concentrations, if the study has any.
pub fn fill(
    levels: &mut [SourceLevel],
    groups: &[Group],
    named: &NamedSources,
    own_table: Option<&Sheet>,
    outline: &Outline,
    findings: &mut Findings,
) {
    let settings = outline.settings;
    if settings.concentration == Some(ConcentrationInput::Used(false)) {
        return;
    }
    let sheet = own_table.unwrap_or(&named.sheet);
    let columns = columns(sheet, own_table.is_some(), outline, findings);
    if columns.iter().all(Option::is_none) {
        if settings.concentration == Some(ConcentrationInput::Used(true)) {
            let remedy = format!(
                "Add columns such as `Conc {}` to the sources, or name a table of them.",
                outline.tracers[0].text
            );
            findings.problem(place("concentration"), "the sources give no concentrations", remedy);
        }
        return;
    }
    // Level by level and source by source, the rows to average.
    let mut rows: Vec<Vec<Vec<usize>>> = match own_table {
        Some(sheet) => {
            let present = |level: usize, source: usize| levels[level].profiles[source].is_some();
            let rows = lookup::rows(sheet, outline.covariate(&settings.sources_by), present, outline, findings);
            rows.into_iter().map(|level| level.into_iter().map(Vec::from_iter).collect()).collect()
        }
        None => {
            let rows = |profile: &Option<usize>| profile.map(|group| groups[group].rows.clone()).unwrap_or_default();
            levels.iter().map(|level| level.profiles.iter().map(rows).collect()).collect()
        }
    };
    if settings.preset == Some(Preset::Mixsiar) {
        let pooled = |source: usize| match own_table {
            Some(_) => rows.iter().flat_map(|level| &level[source]).copied().collect(),
            None => named.rows_of(source),
        };
        rows = vec![(0..outline.sources.len()).map(pooled).collect()];
    }
    let means = averages(&rows, &columns, findings);
    for (level, means) in levels.iter_mut().zip(means.iter().cycle()) {
        let by_source = level.profiles.iter().zip(means.chunks(columns.len()));
        let values = by_source.flat_map(|(profile, means)| means.iter().map(|&mean| profile.map_or(1.0, |_| mean)));
        level.concentration = Some(values.collect());
    }
}

/// Each tracer's column of concentrations.
fn columns<'s>(
    sheet: &'s Sheet,
    own_table: bool,
    outline: &Outline,
    findings: &mut Findings,
) -> Vec<Option<Column<'s>>> {
    let column = |tracer: &Header| -> Result<Option<Column<'s>>, Problem> {
        // The concentration of δ13C is that of carbon, and may be headed so.
        let element = tracer.name.isotope().map(|(_, element)| Header::new(element));
        for name in [Some(tracer), element.as_ref()].into_iter().flatten() {
            let plain = || if own_table { find_value(sheet, name) } else { Ok(None) };
            match find(sheet, name, Some(Statistic::Concentration))?.filter(|column| !column.is_empty()) {
                None if plain()?.is_none() => {}
                found => return Ok(found.or(plain()?.map(|(column, _)| column))),
            }
        }
        Ok(None)
    };
    let columns: Vec<Option<Column>> =
        outline.tracers.iter().map(|tracer| findings.keep(column(tracer)).flatten()).collect();
    let lacking: Vec<&Header> =
        outline.tracers.iter().zip(&columns).filter(|(_, column)| column.is_none()).map(|(tracer, _)| tracer).collect();
    if own_table {
        lacking.iter().for_each(|tracer| report_missing(sheet, tracer, &outline.tracers, findings));
    } else if !lacking.is_empty() {
        let elements =
            outline.tracers.iter().filter_map(|tracer| tracer.name.isotope()).map(|(_, element)| Header::new(element));
        let owners: Vec<Header> = outline.tracers.iter().cloned().chain(elements).collect();
        report_strays(sheet, Statistic::Concentration, &lacking, &owners, findings);
        if lacking.len() < columns.len() {
            let names: Vec<&String> = lacking.iter().map(|tracer| &tracer.text).collect();
            findings.note(
                "concentration_partial",
                format!("No concentrations are given for {}, so they are the same in every source.", list(&names)),
            );
        }
    }
    columns
}

/// For each level, source after source of means by tracer; 1 where there is no column or no row.
fn averages(rows: &[Vec<Vec<usize>>], columns: &[Option<Column>], findings: &mut Findings) -> Vec<Vec<f64>> {
    let numbers: Vec<_> = columns
        .iter()
        .map(|column| column.map(|column| (column, column.numbers(Quantity::Concentration, findings))))
        .collect();
    let mut mean = |rows: &[usize], tracer: usize| {
        let Some((column, numbers)) = &numbers[tracer] else { return 1.0 };
        let given: Vec<f64> = rows.iter().map(|&row| numbers[row]).filter(|number| !number.is_nan()).collect();
        if given.is_empty() {
            column.report_blank(rows, "Give every source a concentration, or set `concentration = false`.", findings);
            return 1.0;
        }
        given.iter().sum::<f64>() / given.len() as f64
    };
    let mut level = |sources: &Vec<Vec<usize>>| {
        let cells = sources.iter().flat_map(|rows| (0..columns.len()).map(move |tracer| (rows, tracer)));
        cells.map(|(rows, tracer)| mean(rows, tracer)).collect()
    };
    rows.iter().map(&mut level).collect()
}

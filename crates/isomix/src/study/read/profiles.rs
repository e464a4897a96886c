//! The numbers of each group of source rows: its summaries, or its samples.

use std::collections::HashSet;

use super::lookup::{Target, at_level};
use super::measures::Readings;
use super::mixtures::{interleave, measured_rows, note_missing};
use super::sources::{Group, Table};
use super::{Outline, routing};
use crate::error::list;
use crate::findings::Findings;
use crate::input::{Column, Name, Statistic};
use crate::settings::SourceMeans;
use crate::spec::Spec;
use crate::study::{Profile, ProfileData, Visit};

impl Table<'_> {
    /// In a table that also holds the mixtures, SDs beside repeated rows are measurement errors.
    pub fn is_summary(&self, groups: &[Group], combined: bool) -> bool {
        let has_spread = self.readings.iter().any(|reading| reading.sds.is_some());
        self.measures.iter().any(|measure| measure.is_mean || measure.has_only_ranges())
            || has_spread && !combined
            || groups.iter().all(|group| group.rows.len() == 1)
    }

    pub fn title(&self, group: &Group) -> String {
        let at = if let Target::One(level) = group.level { at_level(self.by, level) } else { String::new() };
        format!("`{}`{at}", self.outline.sources[group.source])
    }

    /// Refuses summaries that have several rows, and names the column of the mixtures that tells them apart if there is one.
    fn report_repeated(&self, repeated: Vec<&Group>, findings: &mut Findings) {
        let Some(first) = repeated.first() else { return };
        let is_tracer = |name: &Name| self.outline.tracers.iter().any(|tracer| tracer.name.matches(name));
        let parts_rows = |column: &Column| {
            let levels = |group: &Group| group.rows.iter().map(|&row| column.text(row)).collect::<HashSet<_>>().len();
            let (header, is_shared) = (column.header(), |own: Column| own.header().text == column.header().text);
            header.bare.is_none()
                && !header.readings(Statistic::Sd).chain([&header.name]).any(is_tracer)
                && self.mixtures.columns().any(is_shared)
                && repeated.iter().all(|group| levels(group) == group.rows.len())
        };
        let is_unparted = self.by.is_none() && self.positions.is_none();
        if let Some(column) = self.named.sheet.columns().filter(|_| is_unparted).find(parts_rows) {
            let (name, value) = (&column.header().text, toml::Value::from(column.header().text.as_str()));
            let found = format!("{} has more than one row, and they differ in `{name}`", self.title(first));
            let remedy = format!(
                "To give each level its own sources, set `sources_by = {value}`. If they change with a date or a number, name the column in `sources_along`."
            );
            return findings.problem(column.place(), found, remedy);
        }
        for group in repeated {
            let parted = "A table of means and SDs has one row for each source. If they differ by site or season, name that \
                          column in `sources_by`, and if they change with a date or a number, in `sources_along`.";
            let routed =
                routing::column(&self.named.sheet).map(|_| " If they are fractions such as protein, set `routing`.");
            findings.problem(
                self.named.column().place_of(&group.rows),
                format!("{} has more than one row", self.title(group)),
                format!("{parted}{}", routed.unwrap_or_default()),
            );
        }
    }

    pub fn summaries(&self, groups: &[Group], findings: &mut Findings) -> Vec<Profile> {
        let visits: Vec<_> = groups.iter().map(|group| self.visits(group, findings)).collect();
        // Each is a source as a whole, or at one of its positions.
        let entries: Vec<&Group> = (groups.iter().zip(&visits))
            .flat_map(|(group, visits)| visits.iter().map(|(_, visit)| visit).chain(visits.is_empty().then_some(group)))
            .collect();
        self.report_repeated(entries.iter().copied().filter(|group| group.rows.len() > 1).collect(), findings);
        for (measure, reading) in self.measures.iter().zip(&self.readings) {
            let is_blank = |group: &&Group| group.rows.iter().all(|&row| reading.values[row].is_nan());
            let blank: Vec<usize> = groups.iter().filter(is_blank).map(|group| group.rows[0]).collect();
            measure.value.or(measure.range.map(|[least, _]| least)).inspect(|column| {
                column.report_blank(
                    &blank,
                    "Every source needs a mean for every tracer. Fill it in, or leave out the source with `drop_sources` or the tracer with `tracers`.",
                    findings,
                )
            });
        }
        // A curve cannot be known, so its rows are samples even without `n`.
        let has_counts = self.positions.is_some() || self.readings.iter().any(|reading| reading.counts.is_some());
        let given = |numbers: &Option<Vec<f64>>, row: usize| {
            numbers.as_ref().map(|numbers| numbers[row]).filter(|number| !number.is_nan())
        };
        let lacking = |numbers: fn(&Readings) -> &Option<Vec<f64>>| -> Vec<&String> {
            let lacks_in = |row: usize, reading: &Readings| {
                !reading.values[row].is_nan() && given(numbers(reading), row).is_none()
            };
            let lacks = |group: &&&Group| self.readings.iter().any(|reading| lacks_in(group.rows[0], reading));
            let sources: indexmap::IndexSet<usize> = entries.iter().filter(lacks).map(|group| group.source).collect();
            sources.into_iter().map(|source| &self.outline.sources[source]).collect()
        };
        let (no_sd, no_count) = (lacking(|reading| &reading.sds), lacking(|reading| &reading.counts));
        let is_cut = has_counts && Spec::of(self.outline.settings).source_means == SourceMeans::Cut;
        if !no_sd.is_empty() {
            // A gap in a table that has SDs is more likely an oversight.
            let has_sds = self.readings.iter().any(|reading| reading.sds.is_some());
            let record = if has_sds { Findings::warn } else { Findings::note };
            let taken = if is_cut { "it is estimated from the other sources'" } else { "its mean is taken as exact" };
            record(findings, "source_without_sd", format!("Where a source has no SD, {taken}: {}.", list(&no_sd)));
        }
        if has_counts && !no_count.is_empty() {
            let taken = if is_cut { "it counts as one sample" } else { "its mean and SD are taken as known" };
            findings.note("source_without_n", format!("Where a source has no n, {taken}: {}.", list(&no_count)));
        }
        let pairs = self.pairs(findings);
        let mut summary = |group: &Group| {
            let by_tracer = |number: &dyn Fn(&Readings, usize) -> f64| {
                let or_zero = |reading: &Readings, row: usize| {
                    if reading.values[row].is_nan() { 0.0 } else { number(reading, row) }
                };
                interleave(&self.readings, &group.rows[..1], or_zero)
            };
            ProfileData::Summary {
                mean: by_tracer(&|reading, row| reading.values[row]),
                sd: by_tracer(&|reading, row| given(&reading.sds, row).unwrap_or(0.0)),
                n: has_counts.then(|| by_tracer(&|reading, row| given(&reading.counts, row).unwrap_or(1.0))),
                correlations: self.correlations(&pairs, group, findings),
            }
        };
        let profile = |(group, visits): (&Group, &Vec<(f64, Group)>)| {
            let visits: Vec<Visit> = visits.iter().map(|(at, visit)| Visit { at: *at, data: summary(visit) }).collect();
            let parts: Vec<&ProfileData> = visits.iter().map(|visit| &visit.data).collect();
            let data = if parts.is_empty() { summary(group) } else { ProfileData::pooled(&parts, self.readings.len()) };
            Profile { source: group.source, data, visits }
        };
        groups.iter().zip(&visits).map(profile).collect()
    }

    pub fn samples(&self, groups: &[Group], findings: &mut Findings) -> Vec<Profile> {
        let sheet = &self.named.sheet;
        let measured = measured_rows(sheet, &self.measures, &self.readings, findings);
        note_missing(sheet, &self.outline.tracers, &self.readings, &measured, findings);
        if self.readings.iter().any(|reading| reading.sds.is_some()) {
            findings.note(
                "source_sd_unused",
                "The SDs of single source samples are not used: the samples' own spread includes that error.",
            );
        }
        self.note_idle_correlations(findings);
        let samples = |group: &Group| {
            let rows: Vec<usize> =
                group.rows.iter().copied().filter(|row| measured.binary_search(row).is_ok()).collect();
            let values = interleave(&self.readings, &rows, |reading, row| reading.values[row]);
            ProfileData::of_samples(values, self.weights_of(&rows))
        };
        let profile = |group: &Group| {
            for (measure, reading) in self.measures.iter().zip(&self.readings) {
                if let Some(column) =
                    measure.value.filter(|_| group.rows.iter().all(|&row| reading.values[row].is_nan()))
                {
                    let remedy = "Add one, or leave out the source with `drop_sources` or the tracer with `tracers`.";
                    findings.problem(
                        column.place_of(&group.rows),
                        format!("{} has no value for this tracer", self.title(group)),
                        remedy,
                    );
                }
            }
            let visits =
                self.visits(group, findings).into_iter().map(|(at, visit)| Visit { at, data: samples(&visit) });
            Profile { source: group.source, data: samples(group), visits: visits.collect() }
        };
        let profiles: Vec<Profile> = groups.iter().map(profile).collect();
        self.note_weights(groups, &profiles, findings);
        profiles
    }
}

/// Replaces samples by their summaries, if `summarise_sources` asks for that.
pub fn summarise(profiles: &mut [Profile], outline: &Outline, findings: &mut Findings) {
    let is_raw = profiles.iter().any(|profile| profile.data.samples().is_some());
    if is_raw && outline.settings.summarise_sources == Some(true) {
        profiles.iter_mut().flat_map(Profile::data_mut).for_each(|data| data.summarise(outline.tracers.len()));
        let text = "The sources' samples are taken as their means, SDs and numbers, so their tracers are uncorrelated.";
        findings.note("sources_summarised", text);
    }
}

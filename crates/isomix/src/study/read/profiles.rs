//! The numbers of each group of source rows: its summaries, or its samples.

use super::lookup::{Target, at_level};
use super::measures::Readings;
use super::mixtures::{interleave, measured_rows, note_missing};
use super::sources::{Group, Table};
use crate::error::list;
use crate::findings::Findings;
use crate::settings::SourceMeans;
use crate::spec::Spec;
use crate::study::ProfileData;

impl Table<'_> {
    /// In a table that also holds the mixtures, SDs beside repeated rows are measurement errors.
    pub fn is_summary(&self, groups: &[Group], combined: bool) -> bool {
        let has_spread = self.readings.iter().any(|reading| reading.sds.is_some());
        self.measures.iter().any(|measure| measure.is_mean)
            || has_spread && !combined
            || groups.iter().all(|group| group.rows.len() == 1)
    }

    pub fn title(&self, group: &Group) -> String {
        let at = if let Target::One(level) = group.level { at_level(self.by, level) } else { String::new() };
        format!("`{}`{at}", self.outline.sources[group.source])
    }

    pub fn summaries(&self, groups: &[Group], findings: &mut Findings) -> Vec<ProfileData> {
        for group in groups.iter().filter(|group| group.rows.len() > 1) {
            let remedy = "A table of means and SDs has one row for each source. If they differ by site or season, name that column in `sources_by`.";
            findings.problem(
                self.named.column().place_of(&group.rows),
                format!("{} has more than one row", self.title(group)),
                remedy,
            );
        }
        let rows: Vec<usize> = groups.iter().map(|group| group.rows[0]).collect();
        for (measure, reading) in self.measures.iter().zip(&self.readings) {
            let blank: Vec<usize> = rows.iter().copied().filter(|&row| reading.values[row].is_nan()).collect();
            measure.value.inspect(|column| {
                column.report_blank(
                    &blank,
                    "Every source needs a mean for every tracer. Fill it in, or leave out the source with `drop_sources` or the tracer with `tracers`.",
                    findings,
                )
            });
        }
        let has_counts = self.readings.iter().any(|reading| reading.counts.is_some());
        let given = |numbers: &Option<Vec<f64>>, row: usize| {
            numbers.as_ref().map(|numbers| numbers[row]).filter(|number| !number.is_nan())
        };
        let lacking = |numbers: fn(&Readings) -> &Option<Vec<f64>>| -> Vec<&String> {
            let lacks =
                |group: &&Group| self.readings.iter().any(|reading| given(numbers(reading), group.rows[0]).is_none());
            let sources: indexmap::IndexSet<usize> = groups.iter().filter(lacks).map(|group| group.source).collect();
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
        let summary = |&row: &usize| ProfileData::Summary {
            mean: interleave(&self.readings, &[row], |reading, row| reading.values[row]),
            sd: interleave(&self.readings, &[row], |reading, row| given(&reading.sds, row).unwrap_or(0.0)),
            n: has_counts
                .then(|| interleave(&self.readings, &[row], |reading, row| given(&reading.counts, row).unwrap_or(1.0))),
        };
        rows.iter().map(summary).collect()
    }

    pub fn samples(&self, groups: &[Group], findings: &mut Findings) -> Vec<ProfileData> {
        let sheet = &self.named.sheet;
        let measured = measured_rows(sheet, &self.measures, &self.readings, findings);
        note_missing(sheet, &self.outline.tracers, &self.readings, &measured, findings);
        if self.readings.iter().any(|reading| reading.sds.is_some()) {
            findings.note(
                "source_sd_unused",
                "The SDs of single source samples are not used: the samples' own spread includes that error.",
            );
        }
        let mut samples = |group: &Group| {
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
            let rows: Vec<usize> =
                group.rows.iter().copied().filter(|row| measured.binary_search(row).is_ok()).collect();
            ProfileData::Raw(interleave(&self.readings, &rows, |reading, row| reading.values[row]))
        };
        groups.iter().map(&mut samples).collect()
    }
}

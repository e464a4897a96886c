//! The rows of the sources table that make each profile, and the profiles that each level meets.

use std::collections::BTreeMap;

use super::lookup::{Target, Targets, at_level};
use super::measures::{self, Measure, Readings};

use super::source_names::NamedSources;
use super::tables::StudyTables;
use super::{Outline, concentration};
use crate::error::list;
use crate::input::{Column, Findings, Names};
use crate::settings::place;
use crate::study::subset::{pick, renumber_profiles};
use crate::study::{Covariate, Profile, SourceLevel};

/// The rows that describe one source at one level, or at all.
#[derive(Clone)]
pub struct Group {
    pub source: usize,
    /// `None` for rows that all levels share.
    pub level: Option<usize>,
    pub rows: Vec<usize>,
}

/// The sources table with its numbers read.
pub struct Table<'a> {
    pub named: &'a NamedSources<'a>,
    pub outline: &'a Outline<'a>,
    pub by: Option<&'a Covariate>,
    pub measures: Vec<Measure<'a>>,
    pub readings: Vec<Readings>,
}

pub fn read(
    named: &NamedSources,
    tables: &StudyTables,
    outline: &Outline,
    findings: &mut Findings,
) -> Option<(Vec<Profile>, Vec<SourceLevel>)> {
    let sheet = &named.sheet;
    let measures = measures::all(sheet, &outline.tracers, findings);
    let readings = measures.iter().map(|measure| measure.read(sheet.len(), findings)).collect();
    if outline.lacks(&outline.settings.sources_by) {
        return None;
    }
    let table = Table { named, outline, by: outline.covariate(&outline.settings.sources_by), measures, readings };
    let targets = table.targets(findings)?;
    table.note_pooling(findings);
    let groups = table.groups(&targets);
    let mut levels = table.levels(&groups, &targets, findings);
    // A source can be declared absent wherever some of its rows apply.
    let groups = pick(&groups, &renumber_profiles(&mut levels));
    let data = if table.is_summary(&groups, tables.kind_column.is_some()) {
        table.summaries(&groups, findings)
    } else {
        table.samples(&groups, findings)
    };
    concentration::fill(&mut levels, &groups, named, tables.concentration.as_ref(), outline, findings);
    Some((groups.iter().zip(data).map(|(group, data)| Profile { source: group.source, data }).collect(), levels))
}

impl Table<'_> {
    /// The level that each row applies to.
    fn targets(&self, findings: &mut Findings) -> Option<Targets> {
        let sheet = &self.named.sheet;
        // With `absent`, the same sources can serve every level.
        let by = self.by.filter(|by| self.outline.settings.absent.is_none() || !sheet.named(&by.name).is_empty());
        let column = findings.keep(by.map(|by| sheet.column(&by.name, "sources_by")).transpose())?;
        let targets = Targets::join(sheet, column, by.map_or(&[], |by| &by.levels), findings);
        if let Some(by) = by.filter(|_| !targets.unknown.is_empty()) {
            let text = format!(
                "Not used, since no mixture has them: the sources where `{}` is {}.",
                by.name,
                list(&targets.unknown)
            );
            findings.note("rows_unused", text);
        }
        Some(targets)
    }

    /// Says so when a column parts the mixtures but not the sources, which have it too.
    fn note_pooling(&self, findings: &mut Findings) {
        let settings = self.outline.settings;
        let subsets =
            [&settings.keep_mixtures, &settings.drop_mixtures].into_iter().flatten().flat_map(|lists| lists.keys());
        for name in subsets.chain(&settings.by).filter(|&name| Some(name) != settings.sources_by.as_ref()) {
            let varies = |column: &Column| {
                let levels = column.labels(&mut Findings::default()).levels.len();
                *column != self.named.column() && 1 < levels && levels < self.named.sheet.len()
            };
            if self.named.sheet.named(name).iter().any(varies) {
                let text = format!(
                    "Every mixture meets the sources of every `{name}`. `sources_by` or `keep_sources` would part them."
                );
                findings.note("sources_pooled", text);
            }
        }
    }

    /// Shared rows first, then level by level, so that the order of the rows does not matter.
    fn groups(&self, targets: &Targets) -> Vec<Group> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (row, target) in targets.of_row.iter().enumerate() {
            match (self.named.labels.code(row), *target) {
                (Some(source), Target::One(level)) => groups.entry((Some(level), source)).or_default().push(row),
                (Some(source), Target::All) => groups.entry((None, source)).or_default().push(row),
                _ => {}
            }
        }
        groups.into_iter().map(|((level, source), rows)| Group { source, level, rows }).collect()
    }

    /// Level by level and source by source, whether `absent` declares it.
    fn absences(&self, findings: &mut Findings) -> Vec<Vec<bool>> {
        let Outline { sources, left_out, settings, .. } = self.outline;
        let Some(by) = self.by else { return vec![vec![false; sources.len()]] };
        let mut absent = vec![vec![false; sources.len()]; by.levels.len()];
        let (sources, levels) = (Names::new(sources), Names::new(&by.levels));
        let has_subset = settings.keep_mixtures.is_some() || settings.drop_mixtures.is_some();
        for (name, lacking) in
            settings.absent.iter().flatten().filter(|(name, _)| Names::new(left_out).find(name).is_none())
        {
            let Some(source) = sources.find(name) else {
                findings.problem(place("absent"), format!("`{name}` is not a source"), sources.suggest(name));
                continue;
            };
            for label in lacking {
                match levels.find(label) {
                    Some(level) => absent[level][source] = true,
                    None if has_subset => findings.note(
                        "absent_unused",
                        format!("`absent` names `{label}`, which none of the mixtures kept has."),
                    ),
                    None => findings.problem(
                        place("absent"),
                        format!("no mixture has `{label}` for `{}`", by.name),
                        levels.suggest(label),
                    ),
                }
            }
        }
        absent
    }

    /// The group that each level uses for each source.
    fn levels(&self, groups: &[Group], targets: &Targets, findings: &mut Findings) -> Vec<SourceLevel> {
        let find =
            |level, source| groups.binary_search_by_key(&(level, source), |group| (group.level, group.source)).ok();
        let mut levels = Vec::new();
        for (level, absent) in self.absences(findings).iter().enumerate() {
            let mut profile = |source: usize| {
                let (own, shared) = (find(Some(level), source), find(None, source));
                if let (Some(own), Some(shared)) = (own, shared) {
                    let found = format!(
                        "`{}` has rows for `all` levels and rows of its own{}",
                        self.outline.sources[source],
                        at_level(self.by, level)
                    );
                    let place = self.named.column().place_of(&[groups[shared].rows[0], groups[own].rows[0]]);
                    findings.problem(place, found, "Give it shared rows, or rows for each level.");
                }
                own.or(shared).filter(|_| !absent[source])
            };
            let profiles: Vec<Option<usize>> = (0..absent.len()).map(&mut profile).collect();
            self.report_gaps(level, &profiles, absent, targets, findings);
            levels.push(SourceLevel { profiles, concentration: None });
        }
        levels
    }

    fn report_gaps(
        &self,
        level: usize,
        profiles: &[Option<usize>],
        absent: &[bool],
        targets: &Targets,
        findings: &mut Findings,
    ) {
        let Some(by) = self.by else { return };
        let (label, at, place) = (&by.levels[level], at_level(self.by, level), self.named.sheet.place());
        if profiles.iter().all(Option::is_none) {
            let remedy = format!(
                "Add them, or leave those mixtures out with `drop_mixtures = {{ \"{}\" = \"{label}\" }}`.",
                by.name
            );
            return findings.problem(
                place,
                format!("there are no sources for the mixtures{at}"),
                targets.hint(label) + &remedy,
            );
        }
        for (_, name) in
            self.outline.sources.iter().enumerate().filter(|&(source, _)| profiles[source].is_none() && !absent[source])
        {
            let remedy =
                format!("Add a row, or if it does not occur there set `absent = {{ \"{name}\" = [\"{label}\"] }}`.");
            findings.problem(place, format!("there is no row for `{name}`{at}"), targets.hint(label) + &remedy);
        }
    }
}

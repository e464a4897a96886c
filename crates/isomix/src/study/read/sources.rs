//! The rows of the sources table that make each profile, and the profiles that each level meets.

use std::collections::BTreeMap;

use super::lookup::{self, Target, Targets, at_level};
use super::measures::{self, Measure, Readings};
use super::mixtures::is_measured;
use super::sample_weights::SampleWeights;
use super::source_names::NamedSources;
use super::tables::StudyTables;
use super::{Outline, concentration, drift, ranges, slips, unused, visits};
use crate::base::names::Names;
use crate::error::list;
use crate::findings::Findings;
use crate::input::Sheet;
use crate::settings::{ROW, place};
use crate::study::subset::{pick, renumber_profiles};
use crate::study::{Covariate, Profile, SourceLevel};

/// The rows that describe one source at one level, or at all.
#[derive(Clone)]
pub struct Group {
    pub source: usize,
    pub level: Target,
    pub rows: Vec<usize>,
}

/// The sources table with its numbers read.
pub struct Table<'a> {
    pub named: &'a NamedSources<'a>,
    pub outline: &'a Outline<'a>,
    pub mixtures: &'a Sheet<'a>,
    pub by: Option<&'a Covariate>,
    pub measures: Vec<Measure<'a>>,
    pub readings: Vec<Readings>,
    /// Each row's value of `sources_along`.
    pub positions: Option<Vec<f64>>,
    pub weights: Option<SampleWeights<'a>>,
}

pub fn read(
    named: &NamedSources,
    tables: &StudyTables,
    outline: &Outline,
    findings: &mut Findings,
) -> Option<(Vec<Profile>, Vec<SourceLevel>)> {
    let sheet = &named.sheet;
    let measures = measures::with_ranges(sheet, &outline.tracers, |tracer| ranges::find(sheet, tracer), findings);
    let mut readings: Vec<Readings> = measures.iter().map(|measure| measure.read(sheet.len(), findings)).collect();
    ranges::fill(sheet, &measures, &mut readings, findings);
    let weights = SampleWeights::read(sheet, outline.settings, findings);
    if outline.lacks(&outline.settings.sources_by) {
        return None;
    }
    let positions = visits::positions(sheet, outline, findings);
    if outline.settings.sources_along.is_some() && positions.is_none() {
        return None;
    }
    let table = Table {
        named,
        outline,
        mixtures: &tables.mixtures,
        by: outline.covariate(&outline.settings.sources_by),
        measures,
        readings,
        positions,
        weights,
    };
    let targets = table.targets(tables.concentration.as_ref(), findings)?;
    unused::discrimination(
        sheet,
        &table.measures,
        &outline.tracers,
        outline.settings,
        tables.discrimination.is_some(),
        findings,
    );
    let groups = table.groups(&targets);
    let mut levels = table.levels(&groups, &targets, findings);
    // A source can be declared absent wherever some of its rows apply.
    let mut groups = pick(&groups, &renumber_profiles(&mut levels));
    if outline.settings.routing.is_some() {
        unused::spreads(sheet, &table.measures, &outline.tracers, unused::Concern::Refuse, findings);
        return Some((table.routed(outline.routing.as_ref()?, &groups, &mut levels, findings)?, levels));
    }
    let is_summary = table.is_summary(&groups, tables.kind_column.is_some());
    table.weigh(&mut groups, is_summary, findings);
    let profiles = if is_summary {
        unused::spreads(sheet, &table.measures, &outline.tracers, unused::Concern::Refuse, findings);
        table.summaries(&groups, findings)
    } else {
        drift::warn(&table, &groups, &tables.mixtures, findings);
        table.samples(&groups, findings)
    };
    slips::in_sources(&table, &groups, findings);
    concentration::fill(&mut levels, &groups, &table, tables.concentration.as_ref(), findings);
    Some((profiles, levels))
}

impl Table<'_> {
    /// The level that each row applies to.
    fn targets(&self, concentrations: Option<&Sheet>, findings: &mut Findings) -> Option<Targets> {
        let sheet = &self.named.sheet;
        // With `absent`, or concentrations for each level, the same sources can serve every level.
        let has_levels = |sheet: &Sheet| !lookup::level_columns(sheet, self.by).is_empty();
        let may_share = self.outline.settings.absent.is_some() || concentrations.is_some_and(has_levels);
        let by = self.by.filter(|_| !may_share || has_levels(sheet));
        by.map_or(Some(()), |by| lookup::require_columns(sheet, by, "sources_by", findings))?;
        let targets = Targets::of_levels(sheet, by, findings);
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

    /// Shared rows first, then level by level, so that the order of the rows does not matter.
    fn groups(&self, targets: &Targets) -> Vec<Group> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (row, target) in targets.of_row.iter().enumerate() {
            if let Some(source) = self.named.labels.code(row).filter(|_| *target != Target::Other) {
                groups.entry((*target, source)).or_default().push(row);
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
            let covering = targets.covering(level);
            let mut profile = |source: usize| {
                let mut found = covering.iter().filter_map(|&target| find(target, source));
                let (own, shared) = (found.next(), found.next());
                if let (Some(own), Some(shared)) = (own, shared) {
                    let found = format!(
                        "`{}` has rows for `all` levels and rows of its own{}",
                        self.outline.sources[source],
                        at_level(self.by, level)
                    );
                    let place = self.named.column().place_of(&[groups[shared].rows[0], groups[own].rows[0]]);
                    findings.problem(place, found, "Give it shared rows, or rows for each level.");
                }
                // A row with no numbers at all is how a table says that the source does not occur there.
                let is_blank = |&group: &usize| {
                    self.by.is_some() && groups[group].rows.iter().all(|&row| !is_measured(&self.readings, row))
                };
                own.filter(|group| !absent[source] && !is_blank(group))
            };
            let profiles: Vec<Option<usize>> = (0..absent.len()).map(&mut profile).collect();
            self.report_gaps(level, &profiles, absent, targets, findings);
            levels.push(SourceLevel { profiles, ..SourceLevel::default() });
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
            let rows = (0..by.codes.len()).filter(|&row| by.codes[row] as usize == level);
            let offer = match by.parts.is_empty() {
                true => findings.offer("drop_mixtures", &by.name, [label.as_str()]),
                false => findings.offer(
                    "drop_mixtures",
                    ROW,
                    Vec::from_iter(rows.map(|row| self.outline.mixtures.rows[row].to_string())),
                ),
            };
            let remedy = format!("Add them or, to leave those mixtures out, {offer}.");
            return findings.problem(
                place,
                format!("there are no sources for the mixtures{at}"),
                targets.hint(label) + &remedy,
            );
        }
        // A combined source is there if any of its members is.
        let is_lacking = |source: usize| self.outline.combining.fellows(source).iter().all(|&k| profiles[k].is_none());
        for (_, name) in
            self.outline.sources.iter().enumerate().filter(|&(source, _)| !absent[source] && is_lacking(source))
        {
            let remedy = format!(
                "Add them or, if it does not occur there, {}.",
                findings.offer("absent", name, [label.as_str()])
            );
            findings.problem(place, format!("there are no values for `{name}`{at}"), targets.hint(label) + &remedy);
        }
    }
}

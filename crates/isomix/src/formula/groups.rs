//! The rows of the summary.

use super::Group;
use super::column::Value;
use super::partition::Partition;
use super::predictor::{Predictor, Term};
use crate::study::{Covariate, Study};

/// What ends the label of a row that is the typical diet without the sources that its level lacks.
pub(super) const RESCALED: &str = " (rescaled)";

/// The typical mixture, the levels of each set of factors, then each covariate at three values.
pub(super) fn reported(predictor: &Predictor, data: &[&Covariate], study: &Study) -> Vec<Group> {
    let anywhere = |source: usize| study.source_levels.iter().any(|level| level.profiles[source].is_some());
    let present: Vec<bool> = (0..study.sources.len()).map(anywhere).collect();
    let mut point = vec![Value::default(); data.len()];
    let typical = Group { label: String::new(), values: Vec::new(), loadings: predictor.loadings(&point), present };
    let mut groups = vec![typical];
    let sets = factor_sets(predictor, data);
    for factors in &sets {
        groups.extend(levels(factors, predictor, data, study));
    }
    // Where levels of `sources_by` lack different sources their shares differ, even if no term tells them apart.
    if let Some(by) = uneven_sources_by(study) {
        let columns: Vec<&Covariate> = by.columns().filter_map(|(name, _)| study.mixtures.covariate(name)).collect();
        let partition = Partition::new(study.mixtures.len(), [by]);
        let suffix = if data.iter().any(|column| partition.determines(column)) { "" } else { RESCALED };
        let relabel = |group: Group| Group { label: group.label + suffix, ..group };
        if !sets.iter().any(|set| same_columns(set, &columns)) {
            groups.extend(levels(&columns, predictor, data, study).into_iter().map(relabel));
        }
    }
    for (index, column) in predictor.columns.iter().enumerate() {
        let Some(scaling) = column.scaling else { continue };
        for (name, number) in [("min", scaling.min), ("median", scaling.median), ("max", scaling.max)] {
            point[index].number = Some(number);
            groups.push(Group {
                label: format!("{}={name}", column.name),
                values: vec![(column.name.clone(), scaling.notation.show(number))],
                loadings: predictor.loadings(&point),
                present: groups[0].present.clone(),
            });
        }
        point[index].number = None;
    }
    groups
}

/// Each fixed factor, those that interact, all of them together, and each grouping factor.
fn factor_sets<'a>(predictor: &Predictor, data: &[&'a Covariate]) -> Vec<Vec<&'a Covariate>> {
    let factors = |term: &Term| -> Vec<&Covariate> {
        term.parts.iter().filter(|part| !part.slope).map(|part| data[part.column]).collect()
    };
    let fixed = predictor.fixed.iter().map(factors);
    let all_fixed = predictor.fixed.iter().filter(|term| term.parts.len() == 1).flat_map(factors).collect();
    let grouping =
        predictor.groupings.iter().map(|grouping| grouping.columns.iter().map(|&index| data[index]).collect());
    let mut sets: Vec<Vec<&Covariate>> = Vec::new();
    for set in fixed.chain([all_fixed]).chain(grouping) {
        if !set.is_empty() && !sets.iter().any(|other| same_columns(other, &set)) {
            sets.push(set);
        }
    }
    sets
}

fn same_columns(one: &[&Covariate], other: &[&Covariate]) -> bool {
    one.len() == other.len() && one.iter().all(|a| other.iter().any(|b| a.name == b.name))
}

/// The `sources_by` column, if its levels do not all have the same sources.
fn uneven_sources_by(study: &Study) -> Option<&Covariate> {
    let has = |level: usize| study.source_levels[level].profiles.iter().map(Option::is_some);
    let differ = (1..study.source_levels.len()).any(|level| has(level).ne(has(0)));
    study.covariate_of(&study.settings.sources_by).filter(|_| differ)
}

/// A group for each observed combination. A column that is constant within every one of them counts too.
fn levels(factors: &[&Covariate], predictor: &Predictor, data: &[&Covariate], study: &Study) -> Vec<Group> {
    let partition = Partition::new(study.mixtures.len(), factors.iter().copied());
    let implied: Vec<bool> = data.iter().map(|column| partition.determines(column)).collect();
    let group = |&row: &usize| {
        let value = |column: &&Covariate| (column.name.clone(), column.levels[column.codes[row] as usize].clone());
        let values: Vec<(String, String)> = factors.iter().map(value).collect();
        Group {
            label: values.iter().map(|(name, level)| format!("{name}={level}")).collect::<Vec<_>>().join("/"),
            values,
            loadings: predictor.loadings(&predictor.point(data, row, |column| implied[column])),
            present: study.source_levels[study.source_level(row)].profiles.iter().map(Option::is_some).collect(),
        }
    };
    let mut groups: Vec<Group> = partition.first_rows.iter().map(group).collect();
    if let Some(sources_by) = uneven_sources_by(study) {
        for (&level, &sources) in partition.level_of.iter().zip(&sources_by.codes) {
            let profiles = &study.source_levels[sources as usize].profiles;
            groups[level as usize]
                .present
                .iter_mut()
                .zip(profiles)
                .for_each(|(has, profile)| *has |= profile.is_some());
        }
    }
    groups
}

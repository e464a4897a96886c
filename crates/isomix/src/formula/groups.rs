//! The rows of the summary.

use super::Group;
use super::column::{Scaling, Value};
use super::partition::Partition;
use super::predictor::{Predictor, Term};
use crate::study::{Covariate, Study};
use crate::syntax::terms::distinct;

/// What ends the label of a row that is the typical diet without the sources that its level lacks.
pub(super) const RESCALED: &str = " (rescaled)";

/// The typical mixture, the levels of each set of factors, then each covariate at three values: overall, and
/// within each level that has a curve of its own.
pub(super) fn reported(predictor: &Predictor, data: &[&Covariate], study: &Study) -> Vec<Group> {
    let anywhere = |source: usize| study.source_levels.iter().any(|level| level.profiles[source].is_some());
    let present: Vec<bool> = (0..study.sources.len()).map(anywhere).collect();
    let point = vec![Value::default(); data.len()];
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
        groups.extend(along(&groups[0], point.clone(), (index, scaling), predictor));
        let curves = predictor.curves.iter().filter(|curve| curve.input.columns().any(|column| column == index));
        for by in distinct(curves.filter_map(|curve| curve.by)).into_iter().filter(|&by| by != index) {
            groups.extend(along_each_level(index, by, predictor, data, study));
        }
    }
    // A function of several columns may have no value where only one of them leaves its mean.
    groups.retain(|group| group.loadings.iter().all(|(_, weight)| weight.is_finite()));
    groups
}

/// A group, which lies at `point`, at the least, the median and the greatest value of a covariate.
fn along(group: &Group, mut point: Vec<Value>, (index, range): (usize, Scaling), predictor: &Predictor) -> [Group; 3] {
    let (column, separator) = (&predictor.columns[index].name, if group.label.is_empty() { "" } else { "/" });
    [("min", range.min), ("median", range.median), ("max", range.max)].map(|(name, number)| {
        point[index].number = Some(number);
        Group {
            label: format!("{}{separator}{column}={name}", group.label),
            values: group.values.iter().cloned().chain([(column.clone(), range.notation.show(number))]).collect(),
            loadings: predictor.loadings(&point),
            present: group.present.clone(),
        }
    })
}

/// Each level of the column `by` along its own range of a covariate.
fn along_each_level(index: usize, by: usize, predictor: &Predictor, data: &[&Covariate], study: &Study) -> Vec<Group> {
    let (partition, numbers) = (Partition::new(study.mixtures.len(), [data[by]]), data[index].numbers.as_deref());
    let implied: Vec<bool> = data.iter().map(|column| partition.determines(column)).collect();
    let of_level = |(group, &first): (Group, &usize)| {
        let rows = (0..study.mixtures.len()).filter(|&row| partition.level_of[row] == partition.level_of[first]);
        let range = Scaling::new(data[index], numbers.unwrap_or_default(), &study.mixtures, rows);
        along(&group, predictor.point(data, first, |column| implied[column]), (index, range), predictor)
    };
    levels(&[data[by]], predictor, data, study).into_iter().zip(&partition.first_rows).flat_map(of_level).collect()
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

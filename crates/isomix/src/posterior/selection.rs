//! Choosing among the groups that a fit reports, and working through them.

use indexmap::IndexSet;

use super::covariance::Covariance;
use super::groups::{FitGroup, group_table, groups, reported};
use super::prior::Prior;
use crate::base::names::{Names, fold};
use crate::base::parallel;
use crate::error::{Error, Result, suggest};
use crate::fit::{Fit, Part};
use crate::inference::{AVERAGE, diets_differ};
use crate::table::Table;

/// What `groups` calls the typical mixture, whose label is empty, or that of each level of `by`.
const TYPICAL: &str = "typical";

/// A label's columns and values.
type Levels<'a> = [(&'a str, &'a str)];

/// The groups with these labels, or all but the averages when there are none. A column stands for its levels, a
/// level that only one column has stands for its group, and a nested level needs no parent if only one has it.
pub(crate) fn select<'a>(fit: &'a Fit, labels: &[String]) -> Result<Vec<FitGroup<'a>>> {
    if labels.is_empty() {
        return Ok(groups(fit));
    }
    let all = reported(fit);
    let known: Vec<String> = all.iter().map(FitGroup::label).collect();
    let values: Vec<Vec<(&str, &str)>> = all.iter().map(|group| group.values().collect()).collect();
    let names = Names::new(&known);
    let mut chosen = IndexSet::new();
    for label in labels {
        let wanted = fold(&label.replace('`', ""));
        let matching = |test: &dyn Fn(&Levels<'_>) -> bool| -> Vec<usize> {
            (0..all.len()).filter(|&index| !all[index].is_average() && test(&values[index])).collect()
        };
        let levels = || {
            let nested = matching(&|values| values.last().is_some_and(|(column, _)| fold(column) == wanted));
            let depth = nested.iter().map(|&index| values[index].len()).min()?;
            Some(nested.into_iter().filter(|&index| values[index].len() == depth).collect())
        };
        let level = || {
            Some(matching(&|values| matches!(values, [(_, level)] if fold(level) == wanted)))
                .filter(|found| found.len() == 1)
        };
        let typical = || (wanted == TYPICAL).then(|| (0..all.len()).filter(|&index| all[index].index == 0).collect());
        // Where all mixtures have one diet, that is their average.
        let is_average =
            |group: &FitGroup<'_>| group.is_average() || (group.index == 0 && !diets_differ(&group.part.model));
        let average = || (wanted == AVERAGE).then(|| (0..all.len()).filter(|&index| is_average(&all[index])).collect());
        // A label can end in a remark, such as `(rescaled)`, that need not be typed.
        let spelt = |values: &Levels<'_>| {
            values.iter().map(|(column, level)| format!("{column}={level}")).collect::<Vec<_>>().join("/")
        };
        let unmarked = || Some(matching(&|values| fold(&spelt(values)) == wanted)).filter(|found| found.len() == 1);
        let nested = || {
            let is_last = |values: &Levels<'_>| fold(&spelt(&values[values.len().saturating_sub(1)..])) == wanted;
            Some(matching(&|values| values.len() > 1 && is_last(values))).filter(|found| found.len() == 1)
        };
        let found = names
            .find(&wanted)
            .filter(|_| wanted != AVERAGE)
            .map(|index| vec![index])
            .or_else(typical)
            .or_else(levels)
            .or_else(level)
            .or_else(unmarked)
            .or_else(nested)
            .or_else(average);
        chosen.extend(found.ok_or_else(|| unknown_group(label, &known))?);
    }
    Ok(chosen.into_iter().map(|index| all[index]).collect())
}

fn unknown_group(label: &str, known: &[String]) -> Error {
    let known: Vec<&String> = known.iter().filter(|label| !label.is_empty()).collect();
    let remedy = match known.is_empty() {
        true => "This fit has one diet. Fit with a `formula` or `by` to have groups.".into(),
        false => suggest(label, &known),
    };
    Error::input("option `groups`", format!("the fit has no group `{label}`"), remedy)
}

/// A table that starts with the `group` of each row.
pub(crate) fn grouped<'a>(name: &str, rows: impl Iterator<Item = FitGroup<'a>>) -> Table {
    group_table(name, &rows.collect::<Vec<_>>())
}

/// Maps each group, given the moments of its prior.
pub(crate) fn map_with_priors<'a, U: Send>(
    diets: &[FitGroup<'a>],
    map: impl Fn(FitGroup<'a>, Covariance) -> U + Sync + Send,
) -> Vec<U> {
    map_by_part(diets, |part| Prior::new(&part.model), |diet, prior| map(diet, prior.of(diet.group())))
}

/// Maps each group, given what `prepare` makes once for all groups of its part.
pub(crate) fn map_by_part<'a, S: Sync, U: Send>(
    diets: &[FitGroup<'a>],
    prepare: impl Fn(&'a Part) -> S + Sync + Send,
    map: impl Fn(FitGroup<'a>, &S) -> U + Sync + Send,
) -> Vec<U> {
    let by_part: Vec<&[FitGroup<'a>]> = diets.chunk_by(|a, b| std::ptr::eq(a.part, b.part)).collect();
    let mapped = map_all(&by_part, |diets| {
        let shared = prepare(diets[0].part);
        map_all(diets, |&diet| map(diet, &shared))
    });
    mapped.into_iter().flatten().collect()
}

/// Maps `items` in order, on several threads when there are enough to pay for starting them.
pub(crate) fn map_all<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    parallel::map_if(items.len() > 16, items, map)
}

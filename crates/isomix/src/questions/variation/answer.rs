//! The tables of `variation`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::components::components;
use super::indices::{breadth, overlap, specialisation};
use crate::error::{Result, list};
use crate::fit::{Fit, thinned};
use crate::posterior::{
    Combination, Diet, Estimate, FitGroup, Interval, LevelAverage, grouped, kinds_note, map_all, reported, select,
    with_kinds,
};
use crate::table::{Answer, Note, NoteKind, Table};

/// The most levels of one factor whose every pair is compared unasked, and the most groups that can be asked for.
const MOST_PAIRED: [usize; 2] = [40, 300];

/// The diets whose draws are in memory at a time.
const AT_ONCE: usize = 32;

/// The options of [`variation`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VariationOptions {
    /// The groups to describe; all by default.
    pub groups: Vec<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
}

impl Default for VariationOptions {
    fn default() -> Self {
        Self { groups: Vec::new(), combine: Vec::new(), interval: Interval::USUAL.0 }
    }
}

/// Describes the diets by indices that are computed draw by draw. Each table ends with `mean`, `sd` and quantiles.
///
/// - `indices`: `group` and `index`, which is `specialisation`, `breadth`, or `similarity` to the average diet.
/// - `population`: `term`, its number of `levels`, and the mean of each `index` over them.
/// - `components`: `group` (the level of `by`), `term`, and `quantity`, which is `sd`, `variance` or `share`.
/// - `overlap`: `group` and `other_group`, for each pair of a factor's levels, or of the groups that are named.
pub fn variation(fit: &Fit, options: &VariationOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let interval = Interval::new(options.interval)?;
    let diets = if options.groups.is_empty() { reported(fit) } else { select(fit, &options.groups)? };
    let whole = (fit.parts.len() > 1).then(|| combination.draws(&LevelAverage::whole(fit).shares()));
    let describer = Describer { fit, combination: &combination, interval, whole };
    let (indices, population) = describer.indices(&diets);
    let (sets, crowded) = paired(&diets, &options.groups);
    Ok(Answer {
        tables: vec![indices, population, components(fit, interval), describer.overlaps(&sets)],
        notes: kinds_note(&diets).into_iter().chain(crowded).collect(),
    })
}

struct Describer<'a> {
    fit: &'a Fit,
    combination: &'a Combination,
    interval: Interval,
    /// The average diet across the levels of `by`, if there are several.
    whole: Option<Vec<Vec<f64>>>,
}

impl Describer<'_> {
    fn shares(&self, diet: &FitGroup<'_>) -> Vec<Vec<f64>> {
        self.combination.draws(&diet.shares())
    }

    /// The draws of each index of a diet. A group is set against the average of its fit, and a level of `by`
    /// against that of the study.
    fn draws(&self, diet: &FitGroup<'_>) -> Vec<(&'static str, Vec<f64>)> {
        let shares = self.shares(diet);
        let similarity = match diet.part.average() {
            Some(average) if !diet.group().values.is_empty() => {
                Some(overlap(&shares, &self.combination.draws(&average.shares)))
            }
            _ => self.whole.as_ref().map(|whole| overlap(&shares, whole)),
        };
        let indices = [
            ("specialisation", specialisation(&shares)),
            ("breadth", Some(breadth(&shares))),
            ("similarity", similarity),
        ];
        indices.into_iter().filter_map(|(index, draws)| Some((index, draws?))).collect()
    }

    /// The tables `indices` and `population`.
    fn indices(&self, diets: &[FitGroup<'_>]) -> (Table, Table) {
        let (mut rows, mut sums) = (Vec::new(), IndexMap::<(String, &str), (usize, Vec<f64>)>::new());
        let describe = |diet: &FitGroup<'_>| -> Vec<_> {
            let estimated = |(index, draws): (_, Vec<f64>)| (index, self.interval.estimate(&mut draws.clone()), draws);
            self.draws(diet).into_iter().map(estimated).collect()
        };
        for some in diets.chunks(AT_ONCE) {
            for (diet, indices) in some.iter().zip(map_all(some, describe)) {
                for (index, estimate, draws) in indices {
                    rows.push((*diet, index, estimate));
                    let Some(term) = factor(diet) else { continue };
                    let (levels, sum) = sums.entry((term, index)).or_insert((0, vec![0.0; draws.len()]));
                    let count = sum.len().min(draws.len());
                    *sum = thinned(sum, count).into_iter().zip(thinned(&draws, count)).map(|(a, b)| a + b).collect();
                    *levels += 1;
                }
            }
        }
        sums.retain(|_, (levels, _)| *levels > 1);
        let indices = grouped("indices", rows.iter().map(|row| row.0)).with_text("index", rows.iter().map(|row| row.1));
        let indices = self.interval.columns(indices, rows.iter().map(|row| row.2));
        let population = Table::new("population")
            .with_text("term", sums.keys().map(|(term, _)| term))
            .with_integers("levels", sums.values().map(|(levels, _)| *levels))
            .with_text("index", sums.keys().map(|(_, index)| *index));
        let mean = |(levels, sum): &(usize, Vec<f64>)| {
            self.interval.estimate(&mut sum.iter().map(|sum| sum / *levels as f64).collect::<Vec<_>>())
        };
        (
            with_kinds(indices, self.fit, rows.iter().map(|row| &row.0 as &dyn Diet)),
            self.interval.columns(population, sums.values().map(mean)),
        )
    }

    /// The table `overlap`, of every pair within each set.
    fn overlaps(&self, sets: &[Vec<FitGroup<'_>>]) -> Table {
        let mut rows: Vec<(FitGroup, FitGroup, Estimate)> = Vec::new();
        for set in sets {
            let shares = map_all(set, |diet| self.shares(diet));
            let pairs: Vec<_> = (0..set.len()).flat_map(|a| (a + 1..set.len()).map(move |b| (a, b))).collect();
            let estimates = map_all(&pairs, |&(a, b)| self.interval.estimate(&mut overlap(&shares[a], &shares[b])));
            rows.extend(pairs.into_iter().zip(estimates).map(|((a, b), estimate)| (set[a], set[b], estimate)));
        }
        let table = grouped("overlap", rows.iter().map(|row| row.0));
        let table = table.with_text("other_group", rows.iter().map(|row| row.1.label()));
        self.interval.columns(table, rows.iter().map(|row| row.2))
    }
}

/// The columns of which a diet is a level, such as `Region/Pack`. `None` for an average or a value of a covariate.
fn factor(diet: &FitGroup<'_>) -> Option<String> {
    let is_level = |(column, level): (&str, &str)| diet.label().contains(&format!("{column}={level}"));
    let columns: Vec<&str> = diet.values().map(|(column, _)| column).collect();
    (!diet.is_average() && !columns.is_empty() && diet.values().all(is_level)).then(|| columns.join("/"))
}

/// The sets of diets whose pairs are compared: the levels of each factor, or all that were `named`. A note tells of
/// those that are too large.
fn paired<'a>(diets: &[FitGroup<'a>], named: &[String]) -> (Vec<Vec<FitGroup<'a>>>, Option<Note>) {
    let mut sets = IndexMap::<String, Vec<_>>::new();
    for diet in diets {
        let set = if named.is_empty() { factor(diet) } else { Some("groups".into()) };
        set.into_iter().for_each(|set| sets.entry(set).or_default().push(*diet));
    }
    let most = MOST_PAIRED[usize::from(!named.is_empty())];
    let (few, many): (IndexMap<_, _>, IndexMap<_, _>) = sets.into_iter().partition(|(_, set)| set.len() <= most);
    let text = format!(
        "The table `overlap` leaves out the many pairs of {}. Name up to {} levels in `groups`.",
        list(&Vec::from_iter(many.keys())),
        MOST_PAIRED[1]
    );
    (few.into_values().collect(), (!many.is_empty()).then(|| Note::new(NoteKind::Finding, "pairs_left_out", text)))
}

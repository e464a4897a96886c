//! Differences between sources or groups, and the ranking of the sources.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::base::names::Names;
use crate::base::text::readable;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::input::Tables;
use crate::model::math::matrices::pair_count;
use crate::posterior::{
    Chosen, Combination, Diet, Estimate, Interval, diet_table, difference, in_points, map_all, probability_positive,
    select,
};
use crate::questions::predict::{PredictOptions, Predicted};
use crate::table::{Answer, Note, NoteKind, Table};

/// The most differences that are also put into words.
const MOST_TOLD: usize = 6;

/// The most differences in one answer.
const MOST_DIFFERENCES: usize = 200_000;

/// The most probable orders that are listed for each group.
const ORDERS: usize = 5;

/// The options of [`contrast`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContrastOptions {
    /// The sources or sums to compare; all by default.
    pub sources: Vec<String>,
    /// Two or more groups to compare with each other, or one in which to compare the sources. A
    /// column stands for its levels. By default the sources are compared within every group.
    pub groups: Vec<String>,
    /// Values of the mixtures' columns, at every combination of which the diets are compared.
    pub at: IndexMap<String, Vec<String>>,
    /// Columns of the mixtures whose levels' average diets are compared.
    pub average: Vec<String>,
    /// A column of the mixtures that weights those averages.
    pub weights: Option<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
}

impl Default for ContrastOptions {
    fn default() -> Self {
        let (sources, groups, at, average, weights, combine) = Default::default();
        Self { sources, groups, at, average, weights, combine, interval: Interval::USUAL.0 }
    }
}

/// One share less another, each as the index of a group and of a source.
struct Difference {
    first: (usize, usize),
    second: (usize, usize),
    estimate: Estimate,
    probability: f64,
}

/// How the sources of one group rank.
struct Ranking {
    /// By source, the mean rank and the probability of being first.
    sources: Vec<(f64, f64)>,
    /// The most probable orders, the largest share first.
    orders: Vec<(Vec<u8>, f64)>,
}

/// Compares sources within groups, or groups with each other, draw by draw.
///
/// - `differences`: `group`, `source`, `other_group`, `other_source`, the first less the other as
///   `mean`, `sd` and quantiles, and `p_larger`, the probability that the first is larger.
/// - `ranking`, among all sources: `group`, `source`, `mean_rank` (1 is the largest), `p_largest`.
/// - `orders`, the most probable: `group`, `order`, `probability`.
pub fn contrast(fit: &Fit, options: &ContrastOptions) -> Result<Answer> {
    let (groups, weights) = (&options.groups, options.weights.as_deref());
    let averages = !options.average.is_empty() || weights.is_some();
    if options.at.is_empty() {
        let chosen = Chosen::new(fit, groups, &options.average, weights)?;
        let notes = chosen.note().into_iter().collect();
        return compare(fit, &chosen.diets(), averages || !groups.is_empty(), options, notes);
    }
    if averages {
        let found = "an average diet is over the mixtures as they were sampled, so it has no other values";
        return Err(Error::input("option `at`", found, "Give `at` or `average`, not both."));
    }
    let groups = if groups.is_empty() { Vec::new() } else { select(fit, groups)? };
    let at = PredictOptions { at: options.at.clone(), ..PredictOptions::default() };
    let Predicted { targets, notes, .. } = Predicted::of_groups(fit, &at, &Tables::new(), &groups)?;
    compare(fit, &targets.iter().map(|target| target as &dyn Diet).collect::<Vec<_>>(), true, options, notes)
}

/// Compares several diets with each other if they `are_named`, and otherwise the sources within each.
fn compare(
    fit: &Fit,
    diets: &[&dyn Diet],
    are_named: bool,
    options: &ContrastOptions,
    mut notes: Vec<Note>,
) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let (names, interval) = (combination.names(), Interval::new(options.interval)?);
    let between_groups = are_named && diets.len() > 1;
    let sources = choose_sources(&options.sources, &names, between_groups)?;
    let shares = |diet: &&dyn Diet| combination.draws(&diet.shares());
    let count = |items: usize, times: usize| pair_count(items) * times;
    refuse_too_many(if between_groups {
        count(diets.len(), sources.len())
    } else {
        count(sources.len(), diets.len())
    })?;
    let (differences, rankings): (Vec<Vec<Difference>>, Vec<Ranking>) = if between_groups {
        let all = map_all(diets, shares);
        let differences = map_all(&pairs(&(0..diets.len()).collect::<Vec<_>>()), |&(a, b)| {
            sources.iter().map(|&k| Difference::new((a, k), (b, k), &all[a][k], &all[b][k], interval)).collect()
        });
        (differences, map_all(&all, |draws| Ranking::new(draws)))
    } else {
        let within = |&group: &usize| {
            let draws = shares(&diets[group]);
            let difference = |(k, l)| Difference::new((group, k), (group, l), &draws[k], &draws[l], interval);
            (pairs(&sources).into_iter().map(difference).collect(), Ranking::new(&draws))
        };
        map_all(&(0..diets.len()).collect::<Vec<_>>(), within).into_iter().unzip()
    };
    let differences: Vec<Difference> = differences.into_iter().flatten().collect();
    let table = diet_table("differences", fit, differences.iter().map(|row| diets[row.first.0]))
        .with_text("source", differences.iter().map(|row| &names[row.first.1]))
        .with_text("other_group", differences.iter().map(|row| diets[row.second.0].label()))
        .with_text("other_source", differences.iter().map(|row| &names[row.second.1]));
    let table = (interval.columns(table, differences.iter().map(|row| row.estimate)))
        .with_numbers("p_larger", differences.iter().map(|row| row.probability));
    let told = differences.iter().filter(|row| differences.len() <= MOST_TOLD && row.estimate.sd > 0.0);
    notes.extend(told.map(|row| row.note(diets, &names, interval)));
    Ok(Answer { tables: [vec![table], ranking_tables(fit, diets, &rankings, &names)].concat(), notes })
}

fn pairs(items: &[usize]) -> Vec<(usize, usize)> {
    items.iter().enumerate().flat_map(|(index, &a)| items[index + 1..].iter().map(move |&b| (a, b))).collect()
}

fn refuse_too_many(count: usize) -> Result<()> {
    if count <= MOST_DIFFERENCES {
        return Ok(());
    }
    let found = format!("that is {count} differences, and the limit is {MOST_DIFFERENCES}");
    Err(Error::input("", found, "Name fewer `groups` or `sources`."))
}

fn choose_sources(wanted: &[String], names: &[String], between_groups: bool) -> Result<Vec<usize>> {
    let index = Names::new(names);
    let find = |name: &String| {
        let unknown = || Error::input("option `sources`", format!("there is no source `{name}`"), index.suggest(name));
        index.find(name).ok_or_else(unknown)
    };
    let sources: IndexSet<usize> =
        if wanted.is_empty() { names } else { wanted }.iter().map(find).collect::<Result<_>>()?;
    if sources.len() < 2 && !between_groups {
        let remedy = "Name two `sources`, or two `groups` in which to compare this one.";
        return Err(Error::input("option `sources`", "one source has nothing to be compared with", remedy));
    }
    Ok(sources.into_iter().collect())
}

impl Difference {
    fn new(first: (usize, usize), second: (usize, usize), one: &[f64], other: &[f64], interval: Interval) -> Self {
        let mut draws = difference(one, other);
        Self { first, second, probability: probability_positive(&draws), estimate: interval.estimate(&mut draws) }
    }

    fn note(&self, diets: &[&dyn Diet], names: &[String], interval: Interval) -> Note {
        let place = |group: usize| match diets[group].label().as_str() {
            "" if diets.len() == 1 => String::new(),
            "" => " in the typical mixture".into(),
            label => format!(" in `{label}`"),
        };
        let ((group, source), (other_group, other_source)) = (self.first, self.second);
        let against = match group == other_group {
            true => format!(" than `{}`{}", names[other_source], place(group)),
            false => format!("{} than{}", place(group), place(other_group)),
        };
        let (size, side) = in_points(self.estimate);
        let text = format!(
            "`{}` is {size} {side}{against} ({}% interval), and is {side} with probability {:.3}.",
            names[source],
            readable(100.0 * interval.0),
            if self.estimate.mean < 0.0 { 1.0 - self.probability } else { self.probability },
        );
        Note::new(NoteKind::Finding, "difference", text)
    }
}

impl Ranking {
    fn new(shares: &[Vec<f64>]) -> Self {
        let (mut sources, mut orders) = (vec![(0.0, 0.0); shares.len()], IndexMap::<Vec<u8>, f64>::new());
        let (mut order, total, mut last): (Vec<u8>, _, _) = (Vec::new(), shares[0].len() as f64, 0);
        for draw in 0..shares[0].len() {
            let share = |source: u8| shares[source as usize][draw];
            // The last draw's order often holds still.
            if draw == 0 || !order.is_sorted_by(|&a, &b| share(a) > share(b)) {
                order.clear();
                order.extend(0..shares.len() as u8);
                order.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
                last = orders.get_index_of(&order).unwrap_or_else(|| orders.insert_full(order.clone(), 0.0).0);
            }
            orders[last] += 1.0;
        }
        for (order, count) in &orders {
            order.iter().zip(1..).for_each(|(&source, rank)| sources[source as usize].0 += count * f64::from(rank));
            sources[order[0] as usize].1 += count;
        }
        orders.sort_by(|_, a, _, b| b.total_cmp(a));
        Self {
            sources: sources.into_iter().map(|(ranks, firsts)| (ranks / total, firsts / total)).collect(),
            orders: orders.into_iter().take(ORDERS).map(|(order, count)| (order, count / total)).collect(),
        }
    }
}

fn ranking_tables(fit: &Fit, diets: &[&dyn Diet], rankings: &[Ranking], names: &[String]) -> Vec<Table> {
    let all = || diets.iter().copied().zip(rankings);
    let ranks = || all().flat_map(|(diet, ranking)| ranking.sources.iter().zip(names).map(move |row| (diet, row)));
    let orders = || all().flat_map(|(diet, ranking)| ranking.orders.iter().map(move |row| (diet, row)));
    let spell = |order: &[u8]| order.iter().map(|&k| names[k as usize].as_str()).collect::<Vec<_>>().join(" > ");
    vec![
        diet_table("ranking", fit, ranks().map(|(diet, _)| diet))
            .with_text("source", ranks().map(|(_, (_, name))| name))
            .with_numbers("mean_rank", ranks().map(|(_, (&(rank, _), _))| rank))
            .with_numbers("p_largest", ranks().map(|(_, (&(_, first), _))| first)),
        diet_table("orders", fit, orders().map(|(diet, _)| diet))
            .with_text("order", orders().map(|(_, (order, _))| spell(order)))
            .with_numbers("probability", orders().map(|(_, &(_, probability))| probability)),
    ]
}

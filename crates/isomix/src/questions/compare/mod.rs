//! Which of several fits of the same mixtures predicts them best.

use serde::{Deserialize, Serialize};

use crate::base::names::fold;
use crate::base::sorting::SortShort;
use crate::base::text::{count, rough};
use crate::base::vector::mean;
use crate::error::{Error, Result, list};
use crate::fit::{Fit, Watcher};
use crate::questions::loo::{LooMethod, LooPoint, loo};
use crate::study::Study;
use crate::table::{Answer, Note, NoteKind, Table};

/// A difference is clear when it is at least this large and twice its standard error.
const CLEAR_DIFFERENCE: f64 = 4.0;

/// The options of [`compare`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareOptions {
    /// The most refits of each model for mixtures whose Pareto k is too high. By default, as many as
    /// take a few seconds.
    pub refits: Option<usize>,
}

/// One fit's cross-validation.
struct Entry<'a> {
    name: &'a str,
    fit: &'a Fit,
    points: Vec<LooPoint>,
    /// Each mixture's `elpd`, in an order that all fits share.
    aligned: Vec<f64>,
}

/// Leave-one-out cross-validation of one or more named fits of the same mixtures.
///
/// - `comparison`, the best fit first: `fit`, `elpd`, `se`, `elpd_diff`, `se_diff`, `p_loo`, `looic`,
///   `weight` (by stacking), `max_pareto_k`, `refits` and `unreliable`.
/// - `pointwise`: `fit`, `row`, `elpd`, `pareto_k` and `method` (`psis`, `integrated` or `refit`).
pub fn compare(fits: &[(&str, &Fit)], options: &CompareOptions, watcher: Watcher<'_>) -> Result<Answer> {
    let Some(&(first_name, first)) = fits.first() else {
        return Err(Error::input("", "there is no fit to compare", "Give one or more fits."));
    };
    let mixtures: Vec<Vec<(Vec<u64>, usize)>> = fits.iter().map(|(_, fit)| sorted_mixtures(&fit.study)).collect();
    for ((name, fit), own) in fits.iter().zip(&mixtures) {
        if let Some(cause) = difference((&first.study, &mixtures[0]), (&fit.study, own)) {
            let found = format!("`{first_name}` and `{name}` are fits of different data: {cause}");
            return Err(Error::input(
                "",
                found,
                "Fit both to the same mixtures and tracers. Sources and settings may differ.",
            ));
        }
    }
    let mut entries = Vec::new();
    for (&(name, fit), own) in fits.iter().zip(&mixtures) {
        let points = loo(fit, options.refits, watcher)?.points;
        entries.push(Entry { name, fit, aligned: own.iter().map(|(_, row)| points[*row].elpd).collect(), points });
    }
    entries.sort_short_by(|a, b| b.elpd().total_cmp(&a.elpd()));
    let notes = verdict(&entries).into_iter().chain(entries.iter().flat_map(Entry::warnings)).collect();
    Ok(Answer { tables: vec![comparison(&entries), pointwise(&entries)], notes })
}

/// The indices of the tracers in the order of their names.
fn sorted_tracers(study: &Study) -> Vec<usize> {
    let mut tracers: Vec<usize> = (0..study.tracers.len()).collect();
    tracers.sort_short_by_key(|&j| fold(&study.tracers[j]));
    tracers
}

/// What each row observes, with its index, in an order that does not depend on the table's.
fn sorted_mixtures(study: &Study) -> Vec<(Vec<u64>, usize)> {
    let tracers = sorted_tracers(study);
    let observed = |row: usize| {
        let values = tracers.iter().flat_map(|&j| [study.mixture(row)[j], study.spread_within(row, j).1]);
        let bits = |value: f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
        (values.chain([study.mixtures.count(row)]).map(bits).collect(), row)
    };
    let mut rows: Vec<(Vec<u64>, usize)> = (0..study.mixtures.len()).map(observed).collect();
    rows.sort();
    rows
}

type Sorted<'a> = (&'a Study, &'a [(Vec<u64>, usize)]);

fn difference((one, rows): Sorted<'_>, (other, other_rows): Sorted<'_>) -> Option<String> {
    let names = |study: &Study| sorted_tracers(study).iter().map(|&j| fold(&study.tracers[j])).collect::<Vec<_>>();
    if names(one) != names(other) {
        return Some(format!("one has the tracers {}, and the other {}", list(&one.tracers), list(&other.tracers)));
    }
    if rows.len() != other_rows.len() {
        return Some(format!("one has {}, and the other {}", count(rows.len(), "mixture"), other_rows.len()));
    }
    let (own, theirs) = rows.iter().zip(other_rows).find(|(a, b)| a.0 != b.0)?;
    let (study, row, which) = if own.0 < theirs.0 { (one, own.1, "first") } else { (other, theirs.1, "second") };
    Some(format!("only the {which} has the values of its row {}", study.mixtures.rows[row]))
}

/// A sum over the mixtures, with its standard error.
fn total(values: &[f64]) -> (f64, f64) {
    let (size, mean) = (values.len() as f64, mean(values));
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (values.iter().sum(), (size * squares / (size - 1.0)).sqrt())
}

impl Entry<'_> {
    fn elpd(&self) -> f64 {
        self.aligned.iter().sum()
    }

    fn behind(&self, best: &Self) -> (f64, f64) {
        total(&self.aligned.iter().zip(&best.aligned).map(|(own, best)| own - best).collect::<Vec<_>>())
    }

    fn unreliable(&self) -> usize {
        self.points.iter().filter(|point| !point.reliable).count()
    }

    fn warnings(&self) -> Option<Note> {
        let text = format!(
            "In `{}` the Pareto k is too high for {}, so its `elpd` is probably too good. Raise `refits` to fit the \
             model without each of them.",
            self.name,
            count(self.unreliable(), "mixture"),
        );
        (self.unreliable() > 0).then(|| Note::new(NoteKind::Warning, "high_pareto_k", text))
    }
}

/// The weights of the mixture of fits that predicts best (Yao, Vehtari, Simpson and Gelman 2018). The
/// objective is concave, and each step of expectation-maximisation raises it.
fn stacking_weights(entries: &[Entry<'_>]) -> Vec<f64> {
    let relative = |row: usize| {
        let top = entries.iter().map(|entry| entry.aligned[row]).fold(f64::NEG_INFINITY, f64::max);
        entries.iter().map(move |entry| libm::exp(entry.aligned[row] - top))
    };
    let rows = entries[0].aligned.len();
    let densities: Vec<f64> = (0..rows).flat_map(relative).collect();
    let mut weights = vec![1.0 / entries.len() as f64; entries.len()];
    for _ in 0..(50_000_000 / densities.len()).clamp(100, 100_000) {
        let mut gains = vec![0.0; weights.len()];
        for row in densities.chunks(weights.len()) {
            let mixed: f64 = row.iter().zip(&weights).map(|(density, weight)| density * weight).sum();
            gains.iter_mut().zip(row).for_each(|(gain, density)| *gain += density / (mixed * rows as f64));
        }
        weights.iter_mut().zip(&gains).for_each(|(weight, gain)| *weight *= gain);
        if gains.iter().all(|gain| *gain < 1.0 + 1e-9) {
            break;
        }
    }
    weights
}

fn verdict(entries: &[Entry<'_>]) -> Option<Note> {
    let (best, next) = (entries.first()?, entries.get(1)?);
    let is_close = |entry: &&Entry<'_>| {
        let (difference, error) = entry.behind(best);
        -difference < CLEAR_DIFFERENCE.max(2.0 * error)
    };
    let close: Vec<&str> = entries[1..].iter().filter(is_close).map(|entry| entry.name).collect();
    let (difference, error) = next.behind(best);
    let error = if error.is_nan() { String::new() } else { format!(" (SE {})", rough(error)) };
    let (name, lead) = (best.name, format!("{} in `elpd`{error}", rough(difference.abs())));
    Some(if close.is_empty() {
        let text = format!("`{name}` predicts the mixtures best, ahead of `{}` by {lead}.", next.name);
        Note::new(NoteKind::Finding, "best_fit", text)
    } else {
        let text = format!(
            "The mixtures do not tell `{name}` from {}: it leads by only {lead}. Choose on other grounds, or \
             report each.",
            list(&close)
        );
        Note::new(NoteKind::Finding, "no_clear_best", text)
    })
}

fn comparison(entries: &[Entry<'_>]) -> Table {
    let each = |value: &dyn Fn(&Entry<'_>) -> f64| entries.iter().map(value).collect::<Vec<f64>>();
    let refits = |entry: &Entry<'_>| entry.points.iter().filter(|point| point.method == LooMethod::Refit).count();
    Table::new("comparison")
        .with_text("fit", entries.iter().map(|entry| entry.name))
        .with_numbers("elpd", each(&|entry| entry.elpd()))
        .with_numbers("se", each(&|entry| total(&entry.aligned).1))
        .with_numbers("elpd_diff", each(&|entry| entry.behind(&entries[0]).0))
        .with_numbers("se_diff", each(&|entry| entry.behind(&entries[0]).1))
        .with_numbers("p_loo", each(&|entry| entry.points.iter().map(|point| point.lpd - point.elpd).sum()))
        .with_numbers("looic", each(&|entry| -2.0 * entry.elpd()))
        .with_numbers("weight", stacking_weights(entries))
        .with_numbers("max_pareto_k", each(&|entry| entry.points.iter().map(|p| p.pareto_k).fold(f64::NAN, f64::max)))
        .with_integers("refits", entries.iter().map(refits))
        .with_integers("unreliable", entries.iter().map(Entry::unreliable))
}

fn pointwise(entries: &[Entry<'_>]) -> Table {
    let points = || entries.iter().flat_map(|entry| &entry.points);
    Table::new("pointwise")
        .with_text("fit", entries.iter().flat_map(|entry| entry.points.iter().map(|_| entry.name)))
        .with_integers("row", entries.iter().flat_map(|entry| &entry.fit.study.mixtures.rows).map(|&row| row as usize))
        .with_numbers("elpd", points().map(|point| point.elpd))
        .with_numbers("pareto_k", points().map(|point| point.pareto_k))
        .with_text("method", points().map(|point| point.method.name()))
}

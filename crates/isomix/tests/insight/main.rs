//! What fits say about themselves: against exact values, planted problems and R's `loo`.

mod answers;
mod averages;
mod cross_validation;
mod effects;
mod false_alarms;
mod manuscript;
mod questions;
#[path = "../support/recipe.rs"]
mod recipe;
mod resolution;
mod sentences;
mod warnings;

use isomix::fit::unwatched;
use isomix::input::Tables;
use isomix::questions::{Subject, ask, ask_for};
use isomix::random::Random;
use isomix::table::Note;
use isomix::{Answer, Fit, Result, Table};
use recipe::{Rows, Simulated};
use serde_json::{Value, json};

fn fit(simulated: &Simulated) -> Fit {
    Fit::new(simulated.study(), &unwatched).unwrap()
}

fn try_ask(fit: &Fit, name: &str, options: Value) -> Result<Answer> {
    ask(name, Subject::Fit(fit), options.as_object().unwrap(), &Tables::new(), &unwatched)
}

fn answer(fit: &Fit, name: &str, options: Value) -> Answer {
    try_ask(fit, name, options).unwrap_or_else(|error| panic!("{error}"))
}

/// The table `draws` of a question, which is made only when it is asked for.
fn draws(fit: &Fit, name: &str, options: Value) -> Table {
    let (options, tables) = (options.as_object().unwrap(), Tables::new());
    ask_for(Some("draws"), name, Subject::Fit(fit), options, &tables, &unwatched).unwrap().tables.remove(0)
}

/// The message with which a question is refused as bad input.
fn refusal(fit: &Fit, name: &str, options: Value) -> String {
    let error = try_ask(fit, name, options).unwrap_err();
    assert!(matches!(error, isomix::Error::Input(_)));
    error.to_string()
}

fn codes(notes: &[Note]) -> Vec<&str> {
    notes.iter().map(|note| note.code.as_str()).collect()
}

/// The number in `column` of the first row that has all these texts.
#[track_caller]
fn cell(table: &Table, keys: &[(&str, &str)], column: &str) -> f64 {
    let matches = |&row: &usize| keys.iter().all(|(name, value)| table.text(name).unwrap()[row] == *value);
    table.numbers(column).unwrap()[(0..table.rows()).find(matches).expect("no such row")]
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

fn rows(text: &str) -> Rows {
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

fn study_of(mixtures: Rows, sources: Rows, settings: Value) -> Simulated {
    Simulated { mixtures, sources, discrimination: None, settings, diet: Vec::new(), shares: Vec::new() }
}

const THREE: &str = include_str!("../posterior/tutorial/consumers_3.csv");
const FOUR: &str = include_str!("../posterior/tutorial/consumers_4.csv");
const FOUR_MANY: &str = include_str!("../posterior/tutorial/consumers_4_n200.csv");

/// One of the tutorial's problems.
fn tutorial(sources: usize, mixtures: &str, mut settings: Value) -> Simulated {
    settings["residual_sd"] = json!({ "d13C": 0.5, "d15N": 0.4 });
    study_of(rows(mixtures), rows(include_str!("../posterior/tutorial/sources.csv"))[..=sources].to_vec(), settings)
}

/// Source `k` lies in cluster `k % clusters`, and each cluster but the first stands out in one tracer.
/// The clusters have equal shares.
fn clustered(sources: usize, clusters: usize, seed: u64) -> Simulated {
    let (random, tracers) = (&mut Random::new(seed, 0), 0..clusters - 1);
    let mut place =
        |k: usize| tracers.clone().map(|j| 12.0 * f64::from(k % clusters == j + 1) + 0.3 * random.normal()).collect();
    let means: Vec<Vec<f64>> = (0..sources).map(&mut place).collect();
    let names = |prefix: &str| tracers.clone().map(|j| format!("{prefix}t{j}x")).collect::<Vec<_>>();
    let mut table = vec![[vec!["Source".into()], names("Mean"), names("SD")].concat()];
    for (k, means) in means.iter().enumerate() {
        table.push(
            [vec![format!("S{k}")], means.iter().map(f64::to_string).collect(), vec!["1".into(); clusters - 1]]
                .concat(),
        );
    }
    let mut mixtures = vec![names("")];
    for _ in 0..30 {
        let mut mix = |j: usize| means.iter().map(|means| means[j] + random.normal()).sum::<f64>() / sources as f64;
        mixtures.push(tracers.clone().map(|j| mix(j).to_string()).collect());
    }
    study_of(mixtures, table, json!({ "seed": seed }))
}

/// The grouping that [`clustered`] plants, as `combine` spells it.
fn planted(sources: usize, clusters: usize) -> String {
    let sum = |first| (first..sources).step_by(clusters).map(|k| format!("S{k}")).collect::<Vec<_>>().join("+");
    (0..clusters).map(sum).collect::<Vec<_>>().join(",")
}

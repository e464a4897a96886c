//! Fits random awkward studies with the defaults, twice each, and counts those that fail to converge
//! and the pairs that converge to different answers.
//!
//! `cargo run --release -p isomix --example awkward -- [COUNT [FIRST]]`

#[path = "../tests/support/recipe.rs"]
mod recipe;

use std::time::Instant;

use isomix::fit::{Part, Quantity, unwatched};
use isomix::random::Random;
use isomix::{Fit, Study};
use rayon::prelude::*;
use recipe::{Kind, Recipe};
use serde_json::json;

/// Log-uniform from `low` to `high`.
fn between(random: &mut Random, low: f64, high: f64) -> f64 {
    low * (high / low).powf(random.uniform())
}

fn awkward(seed: u64) -> Recipe {
    let random = &mut Random::new(seed, 0);
    let (sources, tracers) = (between(random, 2.0, 16.0) as usize, between(random, 1.0, 21.0) as usize);
    let (mixtures, samples) = (between(random, 1.0, 5001.0) as usize, between(random, 3.0, 60.0) as usize);
    let formulas = ["~ Sex", "~ Length", "~ (1 | Region)", "~ Region", "~ Sex + (1 | Region/Pack)"];
    let formula = (mixtures >= 12 && random.uniform() < 0.5).then(|| formulas[random.index(formulas.len())]);
    let effect =
        |column: &str, size: f64| if formula.is_some_and(|formula| formula.contains(column)) { size } else { 0.0 };
    let spread = between(random, 0.03, 10.0);
    Recipe {
        sources,
        tracers,
        mixtures,
        kind: [Kind::Known, Kind::Summarised(samples), Kind::Raw(samples)][random.index(3)],
        spread,
        correlation: 0.6 * random.uniform(),
        xi: between(random, 0.2, 4.0),
        separation: if random.uniform() < 0.2 { between(random, 1e-4, 0.1) } else { 1.0 },
        offset: if random.uniform() < 0.15 { between(random, 1.0, 12.0) } else { 0.0 },
        regions: 2 + random.index(7),
        imbalance: 1.0 + 3.0 * random.uniform(),
        sex: effect("Sex", random.uniform()),
        length: effect("Length", random.uniform()),
        region: effect("Region", random.uniform()),
        pack: effect("Pack", 0.5 * random.uniform()),
        concentration: random.uniform() < 0.25,
        discrimination: (random.uniform() < 0.5).then(|| between(random, 0.05, 1.0)),
        settings: formula.map_or(json!({}), |formula| json!({ "formula": formula })),
        seed,
        ..Recipe::default()
    }
}

fn fit(mut study: Study, seed: u64) -> Part {
    study.settings.seed = Some(seed);
    Fit::new(study, &unwatched).expect("the study has a posterior").parts.remove(0)
}

/// The largest difference of two fits' mean shares, over what Monte Carlo error allows.
fn disagreement(a: &Part, b: &Part) -> f64 {
    let pairs = a.convergence().summaries.iter().zip(&b.convergence().summaries);
    let shares = pairs.filter(|((quantity, _), _)| matches!(quantity, Quantity::Share { .. }));
    shares
        .map(|((_, a), (_, b))| (a.mean - b.mean).abs() / (0.002 + 5.0 * a.mcse_mean.hypot(b.mcse_mean)))
        .fold(0.0, f64::max)
}

/// Fits one study twice. Returns how many fits converged, whether they disagree, and the seconds each.
fn trial(seed: u64) -> (usize, bool, f64) {
    let (recipe, start) = (awkward(seed), Instant::now());
    let [a, b] = [1, 2].map(|seed| fit(recipe.study(), seed));
    let converged = [&a, &b].iter().filter(|part| part.convergence().converged()).count();
    let (differs, seconds) = (converged == 2 && disagreement(&a, &b) > 1.0, start.elapsed().as_secs_f64() / 2.0);
    if converged < 2 || differs || seconds > 5.0 {
        let Recipe { sources, tracers, mixtures, kind, spread, offset, settings, .. } = recipe;
        println!(
            "study {seed}: {converged} of 2 converged{} in {seconds:.1} s; {sources} sources, {tracers} tracers, {mixtures} \
             mixtures, {kind:?}, spread {spread:.2}, offset {offset:.1}, {settings}",
            if differs { " AND DISAGREE" } else { "" }
        );
    }
    (converged, differs, seconds)
}

fn main() {
    let argument = |index: usize, default: u64| {
        std::env::args().nth(index).map_or(default, |text| text.parse().expect("a whole number"))
    };
    let seeds: Vec<u64> = (argument(2, 0)..).take(argument(1, 1000) as usize).collect();
    // Each study keeps to one thread, so that its time is its own.
    let alone = |&seed: &u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
        std::thread::scope(|scope| scope.spawn(|| pool.install(|| trial(seed))).join().expect("no panic"))
    };
    let trials: Vec<_> = seeds.iter().par_bridge().map(alone).collect();
    let mut seconds: Vec<f64> = trials.iter().map(|trial| trial.2).collect();
    seconds.sort_by(f64::total_cmp);
    let converged: usize = trials.iter().map(|trial| trial.0).sum();
    println!("{converged} of {} fits converged", 2 * trials.len());
    println!("{} of {} pairs converged and disagree", trials.iter().filter(|trial| trial.1).count(), trials.len());
    let quantile = |fraction: f64| seconds[((seconds.len() - 1) as f64 * fraction) as usize];
    println!(
        "seconds a fit: median {:.3}, 90% {:.2}, 99% {:.1}, most {:.1}",
        quantile(0.5),
        quantile(0.9),
        quantile(0.99),
        quantile(1.0)
    );
}

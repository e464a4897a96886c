//! Fits random awkward studies with the defaults, twice each, and counts those that fail to converge
//! and the pairs that converge to different answers.
//!
//! `cargo run --release -p isomix --example awkward -- [COUNT [FIRST [PATIENCE]]] [--joint]`
//!
//! `--joint` fits free source means with the multiplicative error, and refuses no mixtures, as the presets do.
//!
//! With `PATIENCE`, a study is set aside once a fit has reported its progress that many times. Reports
//! follow the work and not the clock, so the same studies are set aside on any machine.

#[path = "../tests/support/awkward.rs"]
mod awkward;
#[path = "../tests/support/recipe.rs"]
mod recipe;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use awkward::awkward;
use isomix::fit::{Part, Quantity};
use isomix::{Error, Fit, Study};
use rayon::prelude::*;
use recipe::Recipe;

/// A fit that converged within `patience` reports.
fn fit(mut study: Study, seed: u64, patience: u64) -> Result<Part, Outcome> {
    study.settings.seed = Some(seed);
    let reports = AtomicU64::new(0);
    match Fit::new(study, &|_| reports.fetch_add(1, Ordering::Relaxed) < patience) {
        Ok(mut fit) => fit.parts.pop().filter(|part| part.converged()).ok_or(Outcome::Unconverged),
        Err(Error::Cancelled) => Err(Outcome::SetAside),
        Err(_) => Err(Outcome::Refused),
    }
}

/// The largest difference of two fits' mean shares, over what Monte Carlo error allows.
fn disagreement(a: &Part, b: &Part) -> f64 {
    let pairs = a.convergence().summaries.iter().zip(&b.convergence().summaries);
    let shares = pairs.filter(|((quantity, _), _)| matches!(quantity, Quantity::Share { .. }));
    shares
        .map(|((_, a), (_, b))| (a.mean - b.mean).abs() / (0.002 + 5.0 * a.mcse_mean.hypot(b.mcse_mean)))
        .fold(0.0, f64::max)
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Agree,
    Disagree,
    Unconverged,
    SetAside,
    Refused,
}

/// Fits one study twice, unless its first fit fails. Also returns the seconds for each fit.
fn trial(seed: u64, patience: u64, joint: bool) -> (Outcome, f64) {
    let recipe = if joint { awkward(seed).joint() } else { awkward(seed) };
    let (start, mut fits) = (Instant::now(), 0.0);
    let parts = (1..=2).inspect(|_| fits += 1.0).map(|seed| fit(recipe.study(), seed, patience));
    let outcome = match parts.collect::<Result<Vec<Part>, Outcome>>() {
        Ok(parts) if disagreement(&parts[0], &parts[1]) > 1.0 => Outcome::Disagree,
        Ok(_) => Outcome::Agree,
        Err(failure) => failure,
    };
    let seconds = start.elapsed().as_secs_f64() / fits;
    let Recipe { sources, tracers, mixtures, kind, spread, offset, settings, .. } = recipe;
    eprintln!(
        "study {seed}: {outcome:?}, {seconds:.2} s a fit; {sources} sources, {tracers} tracers, {mixtures} mixtures, \
         {kind:?}, spread {spread:.2}, offset {offset:.1}, {settings}"
    );
    (outcome, seconds)
}

fn main() {
    let (joint, numbers): (Vec<_>, Vec<_>) = std::env::args().partition(|argument| argument == "--joint");
    let argument =
        |index: usize, default: u64| numbers.get(index).map_or(default, |text| text.parse().expect("a whole number"));
    let seeds: Vec<u64> = (argument(2, 0)..).take(argument(1, 1000) as usize).collect();
    // Each study keeps to one thread, so that its time is its own.
    let alone = |&seed: &u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
        let run = || pool.install(|| trial(seed, argument(3, u64::MAX), !joint.is_empty()));
        std::thread::scope(|scope| scope.spawn(run).join().expect("no panic"))
    };
    let (outcomes, mut seconds): (Vec<_>, Vec<f64>) = seeds.iter().par_bridge().map(alone).unzip();
    for outcome in [Outcome::Agree, Outcome::Disagree, Outcome::Unconverged, Outcome::SetAside, Outcome::Refused] {
        println!("{outcome:?}: {} studies", outcomes.iter().filter(|&&other| other == outcome).count());
    }
    seconds.sort_by(f64::total_cmp);
    let [median, most] = [0.5, 0.9].map(|fraction| seconds[((seconds.len() - 1) as f64 * fraction) as usize]);
    println!("Seconds a fit: median {median:.3}, 90% {most:.2}");
}

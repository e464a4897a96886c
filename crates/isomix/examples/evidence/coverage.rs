//! How often 95% intervals hold the truth when the model is a little wrong, and how often a fit says so.
//! The studies are simulated here, without the library's model.

use isomix::fit::unwatched;
use isomix::random::Random;
use isomix::{Fit, Study, insight};
use rayon::prelude::*;
use serde_json::json;

use crate::recipe::{Rows, Simulated};

const MIXTURES: usize = 40;
const SOURCE_SAMPLES: usize = 20;

/// The SD of the discrimination. Sources have SDs near 1, and their means have SD 4.
const DISCRIMINATION_SD: f64 = 0.5;

/// The numbers of sources and tracers.
const DESIGNS: [(usize, usize); 3] = [(4, 2), (3, 2), (3, 5)];

/// The notes of a plain fit that say that the model does not suit the data.
const CHECKS: [&str; 4] = ["outside_polygon", "unexplained_mixtures", "poor_coverage", "excess_spread"];

/// How the world differs from the default model.
#[derive(Clone, Copy)]
struct World {
    /// The mixtures' variance over what the sources predict.
    spread: f64,
    /// Whether mixtures follow Student's t with three degrees of freedom, with the same variance.
    heavy_tails: bool,
    /// The size of the discrimination's error in its SDs, with a random sign. Otherwise it is standard normal.
    error: Option<f64>,
    /// The SD of the discrimination that the fit is told.
    stated_sd: f64,
    discrimination_error: &'static str,
    /// Whether one more source is eaten than the fit knows of.
    missing_source: bool,
    /// Whether the fit gets the samples of the sources, and not their summaries.
    raw: bool,
}

const RIGHT: World = World {
    spread: 1.0,
    heavy_tails: false,
    error: None,
    stated_sd: DISCRIMINATION_SD,
    discrimination_error: "shared",
    missing_source: false,
    raw: false,
};

const WORLDS: [(&str, World); 10] = [
    ("nothing", RIGHT),
    ("nothing, raw sources", World { raw: true, ..RIGHT }),
    ("variance × 0.15", World { spread: 0.15, ..RIGHT }),
    ("variance × 4", World { spread: 4.0, ..RIGHT }),
    ("heavy tails", World { heavy_tails: true, ..RIGHT }),
    ("discrimination off by its SD", World { error: Some(1.0), ..RIGHT }),
    ("the same, fitted as independent", World { error: Some(1.0), discrimination_error: "independent", ..RIGHT }),
    ("the same, with no SD given", World { error: Some(1.0), stated_sd: 0.0, ..RIGHT }),
    ("discrimination off by 3 SDs", World { error: Some(3.0), ..RIGHT }),
    ("a missing source", World { missing_source: true, ..RIGHT }),
];

/// What one study gave.
struct Trial {
    coverage: f64,
    width: f64,
    fired: [bool; CHECKS.len()],
    converged: bool,
}

/// Prints a table for each design, with a row for each world whose name has `word`.
pub fn print(studies: usize, word: &str) {
    for (sources, tracers) in DESIGNS {
        println!("\n**{sources} sources, {tracers} tracers**\n");
        println!(
            "| What is wrong | Coverage | Width | Outside | Unexplained | Predictive | Spread | Any | Unconverged |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (name, world) in WORLDS.iter().filter(|(name, _)| name.contains(word)) {
            let trial = |index: usize| world.trial(sources, tracers, &mut Random::new(1, index as u64));
            println!("| {name} | {} |", row(&(0..studies).into_par_iter().map(trial).collect::<Vec<_>>()));
        }
    }
}

fn row(trials: &[Trial]) -> String {
    let mean = |value: &dyn Fn(&Trial) -> f64| trials.iter().map(value).sum::<f64>() / trials.len() as f64;
    let rate = |test: &dyn Fn(&Trial) -> bool| format!("{:.1}%", 100.0 * mean(&|trial| f64::from(test(trial))));
    let coverage = mean(&|trial| trial.coverage);
    let error = (mean(&|trial| (trial.coverage - coverage).powi(2)) / trials.len() as f64).sqrt();
    let mut cells =
        vec![format!("{:.1} ± {:.1}%", 100.0 * coverage, 100.0 * error), format!("{:.2}", mean(&|trial| trial.width))];
    cells.extend((0..CHECKS.len()).map(|check| rate(&|trial| trial.fired[check])));
    cells.push(rate(&|trial| trial.fired.contains(&true)));
    cells.push(trials.iter().filter(|trial| !trial.converged).count().to_string());
    cells.join(" | ")
}

/// A source's mean and SD by tracer.
type Source = Vec<(f64, f64)>;

impl World {
    fn trial(&self, sources: usize, tracers: usize, random: &mut Random) -> Trial {
        let (study, diet) = self.simulate(sources, tracers, random);
        let fit = Fit::new(study, &unwatched).expect("the simulated study is valid");
        let notes = insight::findings(&fit);
        let summaries: Vec<_> = (0..sources).map(|source| fit.parts[0].summary(0, source)).collect();
        let held =
            summaries.iter().zip(&diet).filter(|(summary, share)| (summary.lower..=summary.upper).contains(share));
        Trial {
            coverage: held.count() as f64 / sources as f64,
            width: summaries.iter().map(|summary| summary.upper - summary.lower).sum::<f64>() / sources as f64,
            fired: CHECKS.map(|code| notes.iter().any(|note| note.code == code)),
            converged: fit.converged(),
        }
    }

    /// A study, and each listed source's true share of what the listed sources supply.
    fn simulate(&self, listed: usize, tracers: usize, random: &mut Random) -> (Study, Vec<f64>) {
        let diet = random.dirichlet(&vec![1.0; listed + usize::from(self.missing_source)]);
        let mut source = || (0..tracers).map(|_| (4.0 * random.normal(), 0.6 + 0.8 * random.uniform())).collect();
        let sources: Vec<Source> = diet.iter().map(|_| source()).collect();
        let names: Vec<String> = (0..tracers).map(|j| format!("t{j}x")).collect();
        let simulated = Simulated {
            mixtures: [vec![names.clone()], self.mixtures(&sources, &diet, random)].concat(),
            sources: self.sources(&sources[..listed], &names, random),
            discrimination: None,
            settings: json!({
                "tracers": names,
                "discrimination": { "all": 0 },
                "discrimination_sd": self.stated_sd,
                "discrimination_error": self.discrimination_error,
            }),
            diet: diet[..listed].iter().map(|share| share / diet[..listed].iter().sum::<f64>()).collect(),
            shares: Vec::new(),
        };
        (simulated.study(), simulated.diet)
    }

    fn mixtures(&self, sources: &[Source], diet: &[f64], random: &mut Random) -> Rows {
        let blend = |j: usize| {
            let parts = || sources.iter().zip(diet).map(|(source, share)| (share * source[j].0, share * source[j].1));
            let z = random.normal();
            let error = DISCRIMINATION_SD * self.error.map_or(z, |size| size.copysign(z));
            (parts().map(|part| part.0).sum::<f64>() + error, parts().map(|part| part.1.powi(2)).sum::<f64>())
        };
        let blends: Vec<(f64, f64)> = (0..sources[0].len()).map(blend).collect();
        let mixture = |_| {
            let factor = self.spread / if self.heavy_tails { random.chi_squared(3.0) } else { 1.0 };
            blends
                .iter()
                .map(|(mean, variance)| (mean + (factor * variance).sqrt() * random.normal()).to_string())
                .collect()
        };
        (0..MIXTURES).map(mixture).collect()
    }

    fn sources(&self, sources: &[Source], tracers: &[String], random: &mut Random) -> Rows {
        let summary =
            || tracers.iter().flat_map(|name| [format!("Mean{name}"), format!("SD{name}")]).chain(["n".into()]);
        let header = if self.raw { tracers.to_vec() } else { summary().collect() };
        let mut rows = vec![[vec!["Source".to_owned()], header].concat()];
        for (k, source) in sources.iter().enumerate() {
            let sample = |_| source.iter().map(|(mean, sd)| mean + sd * random.normal()).collect();
            let samples: Vec<Vec<f64>> = (0..SOURCE_SAMPLES).map(sample).collect();
            let bodies = if self.raw { samples } else { vec![summarise(&samples)] };
            rows.extend(
                bodies
                    .iter()
                    .map(|body| [format!("S{k}")].into_iter().chain(body.iter().map(f64::to_string)).collect()),
            );
        }
        rows
    }
}

/// Each tracer's mean and SD, then the sample size.
fn summarise(samples: &[Vec<f64>]) -> Vec<f64> {
    let n = samples.len() as f64;
    let moments = |j: usize| {
        let mean = samples.iter().map(|sample| sample[j]).sum::<f64>() / n;
        [mean, (samples.iter().map(|sample| (sample[j] - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt()]
    };
    (0..samples[0].len()).flat_map(moments).chain([n]).collect()
}

//! Posteriors that can be computed without a Markov chain.

use isomix::fit::Part;
use isomix::model::{Model, Moments, Parameter, discrimination, shares, sources};
use isomix::random::Random;
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe, Simulated};
use crate::{assert_agree, assert_moments, part, rows, summarise};

/// One of the tutorial's problems.
fn tutorial(sources: usize, mixtures: &str, mut settings: Value) -> Simulated {
    settings["residual_sd"] = json!({ "d13C": 0.5, "d15N": 0.4 });
    let sources = rows(include_str!("tutorial/sources.csv"))[..=sources].to_vec();
    Simulated {
        mixtures: rows(mixtures),
        sources,
        discrimination: None,
        settings,
        diet: Vec::new(),
        shares: Vec::new(),
    }
}

const THREE: &str = include_str!("tutorial/consumers_3.csv");
const FOUR: &str = include_str!("tutorial/consumers_4.csv");
const FOUR_MANY: &str = include_str!("tutorial/consumers_4_n200.csv");

/// Sums for the weighted mean and SD of each share.
#[derive(Default)]
struct Weighted {
    total: f64,
    squared_weights: f64,
    sums: Vec<(f64, f64)>,
}

impl Weighted {
    fn add(&mut self, weight: f64, values: &[f64]) {
        self.sums.resize(values.len(), (0.0, 0.0));
        (self.total, self.squared_weights) = (self.total + weight, self.squared_weights + weight * weight);
        self.sums
            .iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum = (sum.0 + weight * value, sum.1 + weight * value * value));
    }

    fn effective(&self) -> f64 {
        self.total * self.total / self.squared_weights
    }

    /// `random` says that the points were random, and so have an error of their own.
    fn assert_matches(&self, draws: &[Vec<f64>], random: bool) {
        let effective = self.effective();
        assert!(!random || effective > 500.0, "only {effective} effective points");
        for (sum, draws) in self.sums.iter().zip(draws) {
            let mean = sum.0 / self.total;
            let sd = (sum.1 / self.total - mean * mean).sqrt();
            assert_moments(summarise(draws), mean, sd, if random { sd / effective.sqrt() } else { 0.0 });
        }
    }
}

/// Integrates the tutorial's model over a grid on the simplex, with its own formula for the likelihood.
fn quadrature(study: &Simulated, steps: usize, prior: impl Fn(&[f64]) -> f64) -> Weighted {
    let numbers = |row: &[String]| row.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let sources: Vec<_> = study.sources[1..].iter().map(|row| numbers(&row[1..])).collect();
    let mixtures: Vec<_> = study.mixtures[1..].iter().map(|row| numbers(row)).collect();
    let n = mixtures.len() as f64;
    let means = [0, 1].map(|j| mixtures.iter().map(|row| row[j]).sum::<f64>() / n);
    let variances = [0, 1].map(|j| mixtures.iter().map(|row| (row[j] - means[j]).powi(2)).sum::<f64>() / n);
    let mut sums = Weighted::default();
    for index in 0..steps.pow(sources.len() as u32 - 1) {
        let mut shares: Vec<f64> = (0..sources.len() as u32 - 1)
            .map(|k| ((index / steps.pow(k) % steps) as f64 + 0.5) / steps as f64)
            .collect();
        shares.push(1.0 - shares.iter().sum::<f64>());
        if shares[shares.len() - 1] > 1e-9 {
            let tracer = |j: usize| {
                let mean: f64 = shares.iter().zip(&sources).map(|(p, source)| p * source[2 * j]).sum();
                let process: f64 = shares.iter().zip(&sources).map(|(p, source)| (p * source[2 * j + 1]).powi(2)).sum();
                let ratio = variances[j] / (process + [0.25, 0.16][j]);
                0.5 * n * (ratio.ln() + 1.0 - ratio * (1.0 + (means[j] - mean).powi(2) / variances[j]))
            };
            sums.add(prior(&shares) * (tracer(0) + tracer(1)).exp(), &shares);
        }
    }
    sums
}

fn shares(part: &Part) -> Vec<Vec<f64>> {
    part.shares(&part.model.design.groups[0])
}

#[test]
fn the_tutorials_posteriors_match_quadrature() {
    for (sources, mixtures, steps) in [(3, THREE, 400), (4, FOUR, 120), (4, FOUR_MANY, 200)] {
        let study = tutorial(sources, mixtures, json!({ "ess": 10_000 }));
        quadrature(&study, steps, |_| 1.0).assert_matches(&shares(&part(study.study())), false);
    }
}

#[test]
fn a_prior_and_constraints_match_quadrature() {
    let prior = json!({ "C3": 4, "C4": 1.5, "Algae": 1, "SPOM": 2 });
    let study = tutorial(4, FOUR, json!({ "ess": 10_000, "prior": prior, "constraints": ["C3 <= 0.4", "C4 <= 0.2"] }));
    let density = |p: &[f64]| f64::from(p[0] < 0.4 && p[1] < 0.2) * p[0].powi(3) * p[1].sqrt() * p[3];
    quadrature(&study, 160, density).assert_matches(&shares(&part(study.study())), false);
}

#[test]
fn metropolis_has_the_tutorials_acceptance_and_the_same_posterior() {
    for (sources, mixtures, steps, acceptance) in [(3, THREE, 400, 0.396), (4, FOUR, 120, 0.468)] {
        let study = tutorial(sources, mixtures, json!({ "sampler": "metropolis", "iterations": 400_000, "ess": 400 }));
        let part = part(study.study());
        assert!((part.run.acceptance - acceptance).abs() < 0.01, "{}", part.run.acceptance);
        quadrature(&study, steps, |_| 1.0).assert_matches(&shares(&part), false);
    }
}

/// Weighs prior draws by the row-by-row likelihood, until there are enough effective ones.
fn importance(model: &Model, parameters: &[Parameter]) -> Weighted {
    let (mut random, mut moments, mut sums) = (Random::new(7, 0), Moments::new(model), Weighted::default());
    let mut diets = Random::new(7, 1);
    let batches = (0..100).flat_map(|_| model.shares.draw(50_000, &mut diets));
    for (index, p0) in batches.enumerate() {
        if index % 50_000 == 0 && sums.effective() > 600.0 {
            break;
        }
        let values = model.prior_values(p0, &mut random);
        let row = |row| {
            moments.set(model, &values, row, &model.row_shares(&values, row));
            moments.log_likelihood(model, row)
        };
        let weight = (0..model.study.mixtures.len()).map(row).sum::<f64>().exp();
        sums.add(weight, &parameters.iter().map(|&parameter| values.get(parameter)).collect::<Vec<_>>());
    }
    sums
}

#[test]
fn small_posteriors_match_importance_sampling_from_the_prior() {
    let sparse = json!({ "S0": 0.05, "S1": 0.5, "S2": 1, "S3": 2 });
    let all = [
        json!({}),
        json!({ "error": "moderated" }),
        json!({ "error": "additive" }),
        json!({ "error": "residual" }),
        json!({ "error": "process", "discrimination_error": "independent" }),
        json!({ "family": "student" }),
        json!({ "family": "student", "error": "moderated" }),
        json!({ "preset": "mixsiar" }),
        json!({ "prior": sparse }),
        json!({ "prior": sparse, "constraints": ["S3 <= 0.3", "S1 > S2"] }),
        json!({ "formula": "~ Sex + (1 | Region)", "error": "process" }),
    ];
    let mut parameters: Vec<_> = (0..4).map(|source| shares::SHARE.at([source])).collect();
    parameters.push(sources::MEAN.at([3, 1]));
    for mut settings in all {
        settings["ess"] = json!(4000);
        let recipe = Recipe {
            sources: 4,
            mixtures: 3,
            spread: 3.0,
            concentration: true,
            discrimination: Some(1.0),
            settings,
            ..Recipe::default()
        };
        println!("{}", recipe.settings);
        let part = part(recipe.joint().study());
        importance(&part.model, &parameters).assert_matches(&draws_of(&part, &parameters), true);
    }
}

fn draws_of(part: &Part, parameters: &[Parameter]) -> Vec<Vec<f64>> {
    let values: Vec<_> = (0..part.draws.len()).map(|draw| part.values(draw)).collect();
    parameters.iter().map(|&parameter| values.iter().map(|values| values.get(parameter)).collect()).collect()
}

#[test]
fn integrating_the_means_out_changes_nothing() {
    let parameters = [
        shares::SHARE.at([0]),
        shares::SHARE.at([2]),
        sources::MEAN.at([1, 0]),
        sources::SD.at([1, 1]),
        discrimination::ERROR.at([0, 1]),
    ];
    for kind in [Kind::Summarised(10), Kind::Raw(10)] {
        let recipe =
            Recipe { kind, correlation: 0.6, concentration: true, discrimination: Some(0.3), ..Recipe::default() };
        let mut study = Recipe { settings: json!({ "ess": 5000 }), ..recipe }.joint().study();
        let integrated = part(study.clone());
        // A negligible measurement error in one row makes a second cell, and so sampled means.
        study.mixtures.sds = Some((0..study.mixtures.values.len()).map(|i| if i == 0 { 1e-9 } else { 0.0 }).collect());
        let sampled = part(study);
        assert!(sampled.model.parameters.len() > integrated.model.parameters.len());
        for (a, b) in draws_of(&integrated, &parameters).iter().zip(draws_of(&sampled, &parameters)) {
            assert_agree(summarise(a), summarise(&b));
        }
    }
}

#[test]
fn the_prior_comes_back_when_the_data_say_nothing() {
    for weights in [[1.0, 1.0, 1.0], [4.0, 1.5, 2.0], [0.3, 0.5, 2.0]] {
        let prior = json!({ "S0": weights[0], "S1": weights[1], "S2": weights[2] });
        let settings = json!({ "prior": prior, "residual_sd": { "t0x": 1e6, "t1x": 1e6 }, "ess": 10_000 });
        let part = part(Recipe { settings, ..Recipe::default() }.study());
        let total: f64 = weights.iter().sum();
        for (source, mean) in weights.iter().map(|weight| weight / total).enumerate() {
            assert_moments(part.summary(0, source), mean, (mean * (1.0 - mean) / (total + 1.0)).sqrt(), 0.0);
        }
    }
}

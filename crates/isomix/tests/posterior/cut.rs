//! The default model against computations that share none of its sampler.

use isomix::fit::{Part, unwatched};
use isomix::model::noise::Prior;
use isomix::model::{Model, sources};
use isomix::random::Random;
use isomix::study::ProfileData;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};
use crate::{assert_agree, assert_moments, part, summarise};

/// Asserts that a share is the even mixture of posteriors with these means and variances.
#[track_caller]
fn assert_pools(found: isomix::diagnostics::Summary, given: &[(f64, f64)]) {
    let count = given.len() as f64;
    let mean = given.iter().map(|(mean, _)| mean).sum::<f64>() / count;
    let between = given.iter().map(|(own, _)| (own - mean).powi(2)).sum::<f64>() / count;
    let within = given.iter().map(|(_, variance)| variance).sum::<f64>() / count;
    assert_moments(found, mean, (between + within).sqrt(), (between / count).sqrt());
}

/// The mean and variance of each of three shares given the sources' `means` in two tracers, on a grid. With Σ
/// integrated out, the likelihood is `|Ψ + Σ r rᵀ|^(−(ν + N) / 2)`.
fn on_a_grid(model: &Model, means: &[f64]) -> [(f64, f64); 3] {
    const STEPS: usize = 100;
    let (Prior::Moderated { weight, centre }, study, units) = (&model.noise.prior, &model.study, &model.scale.sd)
    else {
        panic!("the error is not moderated")
    };
    let (rows, n) = (|| (0..study.mixtures.len()).map(|row| study.mixture(row)), study.mixtures.len() as f64);
    let observed = [0, 1].map(|j| rows().map(|row| row[j]).sum::<f64>() / n);
    let scatter = |j: usize, l: usize| rows().map(|row| (row[j] - observed[j]) * (row[l] - observed[l])).sum::<f64>();
    let fixed = [(0, 0), (1, 1), (0, 1)].map(|(j, l)| weight * centre[2 * j + l] * units[j] * units[l] + scatter(j, l));
    // The centres of the triangles that tile the simplex.
    let corners =
        (0..STEPS).flat_map(|a| (0..STEPS - a).flat_map(move |b| [1.0, 2.0].map(|third| (a, b, third / 3.0))));
    let points = corners.map(|(a, b, shift)| [a, b].map(|step| (step as f64 + shift) / STEPS as f64));
    let (mut total, mut sums) = (0.0, [(0.0, 0.0); 3]);
    for shares in points.map(|[a, b]| [a, b, 1.0 - a - b]).filter(|shares| shares[2] > 0.0) {
        let r = [0, 1].map(|j| observed[j] - (0..3).map(|k| shares[k] * means[2 * k + j]).sum::<f64>());
        let determinant =
            (fixed[0] + n * r[0] * r[0]) * (fixed[1] + n * r[1] * r[1]) - (fixed[2] + n * r[0] * r[1]).powi(2);
        let density = (determinant / (fixed[0] * fixed[1])).powf(-(1.0 + weight + n) / 2.0);
        total += density;
        sums.iter_mut().zip(shares).for_each(|(sum, p)| *sum = (sum.0 + density * p, sum.1 + density * p * p));
    }
    sums.map(|(sum, squares)| (sum / total, squares / total - (sum / total).powi(2)))
}

fn drawn_means(model: &Model, index: usize) -> Vec<f64> {
    model.prior_values(vec![0.0; model.study.sources.len()], &mut Random::new(7, index as u64)).sources.means
}

#[test]
fn one_diet_matches_quadrature_for_each_draw_of_the_sources() {
    let with = |kind, diet: [f64; 3], mixtures| Recipe {
        kind,
        mixtures,
        diet: Some(diet.to_vec()),
        correlation: 0.5,
        settings: json!({ "ess": 4000 }),
        ..Recipe::default()
    };
    let recipes = [
        with(Kind::Summarised(12), [0.5, 0.3, 0.2], 20),
        with(Kind::Summarised(2), [0.3, 0.3, 0.4], 3),
        // Half of the sources' draws put these mixtures outside.
        with(Kind::Raw(4), [0.6, 0.4, 0.0], 60),
    ];
    for recipe in recipes {
        let part = part(recipe.study());
        let given: Vec<_> =
            (0..2000).into_par_iter().map(|draw| on_a_grid(&part.model, &drawn_means(&part.model, draw))).collect();
        for source in 0..3 {
            assert_pools(part.summary(0, source), &given.iter().map(|moments| moments[source]).collect::<Vec<_>>());
        }
    }
}

/// A whole fit with the sources known to have these means.
fn given(model: &Model, means: &[f64], seed: u64) -> Part {
    let (mut study, tracers) = (model.study.clone(), model.tracers());
    for (profile, mean) in study.profiles.iter_mut().zip(means.chunks(tracers)) {
        profile.data =
            ProfileData::Summary { mean: mean.to_vec(), sd: vec![1.0; tracers], n: None, correlations: None };
    }
    (study.settings.seed, study.settings.ess) = (Some(seed), Some(100));
    let mut known = Model::with_scale(study, model.scale.clone()).unwrap();
    known.noise.prior = model.noise.prior.clone();
    Part::sample(known, &unwatched).unwrap()
}

#[track_caller]
fn assert_matches_separate_fits(part: &Part, draws: usize) {
    let moments = |draw: usize| {
        let known = given(&part.model, &drawn_means(&part.model, draw), draw as u64);
        known.convergence().summaries.iter().map(|(_, summary)| (summary.mean, summary.sd * summary.sd)).collect()
    };
    let all: Vec<Vec<(f64, f64)>> = (0..draws).into_par_iter().map(moments).collect();
    let sources = part.model.study.sources.len();
    for at in 0..part.model.design.groups.len() * sources {
        let given: Vec<_> = all.iter().map(|moments| moments[at]).collect();
        assert_pools(part.summary(at / sources, at % sources), &given);
    }
}

#[test]
fn formulas_match_a_separate_fit_for_each_draw_of_the_sources() {
    let with = |formula: &str| Recipe {
        mixtures: 60,
        kind: Kind::Summarised(4),
        xi: 0.2,
        settings: json!({ "formula": formula, "ess": 2000 }),
        ..Recipe::default()
    };
    let recipes = [
        // The regions' diets differ, which this formula does not fit.
        Recipe { length: 1.0, region: 0.5, ..with("~ Length") },
        Recipe { sources: 4, region: 0.7, concentration: true, discrimination: Some(0.2), ..with("~ (1 | Region)") },
    ];
    for recipe in recipes {
        assert_matches_separate_fits(&part(recipe.study()), 200);
    }
}

/// These three sources lie almost on a line, so each draw of them moves the diets by dozens of their SDs, and often to an
/// edge. The density can then not always be computed where the last inner chain ended.
#[test]
fn precisely_measured_groups_follow_sources_that_lie_almost_on_a_line() {
    let recipe = Recipe {
        mixtures: 600,
        kind: Kind::Summarised(8),
        diet: Some(vec![0.4, 0.3, 0.3]),
        xi: 0.1,
        sex: 0.4,
        settings: json!({ "formula": "~ Sex" }),
        ..Recipe::default()
    };
    assert_matches_separate_fits(&part(recipe.study()), 1000);
}

#[test]
fn integrating_the_covariance_out_changes_nothing() {
    let settings: [Value; 2] = ["~ 1", "~ Sex"].map(|formula| json!({ "formula": formula, "ess": 5000 }));
    for (settings, kind) in settings.into_iter().zip([Kind::Known, Kind::Raw(10)]) {
        let recipe = Recipe { tracers: 3, sex: 0.5, correlation: 0.6, concentration: true, ..Recipe::default() };
        let mut study = Recipe { kind, settings, ..recipe }.study();
        let integrated = part(study.clone());
        // A negligible measurement error in one row makes the sampler move the covariance.
        study.mixtures.sds = Some((0..study.mixtures.values.len()).map(|i| if i == 0 { 1e-9 } else { 0.0 }).collect());
        let sampled = part(study);
        assert_eq!(integrated.model.noise.has_group_spreads(), kind != Kind::Known);
        for (index, parameter) in integrated.model.parameters.iter().enumerate() {
            if *parameter.block != sources::MEAN {
                let [a, b] = [&integrated, &sampled].map(|part| summarise(&part.draws.get().parameters[index]));
                assert_agree(a, b);
            }
        }
    }
}

use fearless_simd::prelude::*;
use serde_json::{Value, json};

use super::Density;
use crate::lanes::{Lanes, splat, with_lanes, zeros};
use crate::model::{Model, Moments, Values};
use crate::random::Random;
use crate::recipe::{Kind, Recipe};

/// Every kind of source with every error structure, preset, term and irregularity of the data.
fn models() -> Vec<(String, Model)> {
    let with = |settings: Value, recipe: Recipe| Recipe { settings, ..recipe };
    let plain = Recipe::default;
    let rich = || Recipe { concentration: true, discrimination: Some(0.4), sources: 4, tracers: 3, ..plain() };
    let mut recipes = Vec::new();
    for error in ["multiplicative", "additive", "process", "residual"] {
        for formula in ["~ 1", "~ Sex"] {
            let settings = json!({ "error": error, "formula": formula });
            recipes.extend([plain(), rich()].map(|recipe| with(settings.clone(), recipe)));
            recipes.push(with(json!({ "error": error, "formula": formula, "preset": "mixsiar" }), rich()));
        }
        let settings = json!({ "error": error });
        let irregular = [
            Recipe { blanks: 0.3, tracers: 4, ..rich() },
            Recipe { sds: true, ..rich() },
            Recipe { sds: true, counts: true, ..rich() },
            Recipe { by_region: true, by_tissue: true, ..rich() },
            Recipe { tracers: 1, sources: 2, ..plain() },
            Recipe { mixtures: 1, tracers: 5, sources: 9, ..rich() },
        ];
        recipes.extend(irregular.map(|recipe| with(settings.clone(), recipe)));
    }
    let formulas = [
        "~ Sex * Length",
        "~ (1 | Region/Pack)",
        "~ (1 | Region) + (1 | Pack)",
        "~ Length + (1 + Length + Sex | Region)",
    ];
    recipes.extend(formulas.map(|formula| with(json!({ "formula": formula }), rich())));
    recipes.extend(["siar", "mixsir", "simmr"].map(|preset| with(json!({ "preset": preset }), rich())));
    recipes.extend([0.3, 2.5].map(|weight| with(json!({ "prior": { "S0": weight, "S1": 1, "S2": 3 } }), plain())));
    recipes.push(with(json!({ "formula": "~ (1 | Region)", "preset": "mixsiar" }), Recipe { sources: 18, ..plain() }));
    recipes.push(with(json!({ "discrimination_error": "independent" }), rich()));
    let kinds = [Kind::Known, Kind::Summarised(6), Kind::Raw(6)];
    let all = recipes.iter().flat_map(|recipe| kinds.map(|kind| Recipe { kind, ..recipe.clone() }));
    let model = |recipe: &Recipe| {
        let mut study = recipe.study();
        if recipe.mixtures == 1 {
            study.mixtures.values[1] = f64::NAN;
        }
        Model::new(study).unwrap()
    };
    all.map(|recipe| (format!("{recipe:?}"), model(&recipe))).collect()
}

/// A density with some centring, and a point of it.
fn somewhere<S: Simd>(simd: S, model: &Model, seed: u64) -> (Density<'_, S>, Vec<Lanes<S>>) {
    let (mut density, mut random) = (Density::new(simd, model), Random::new(seed, 0));
    density.centre(|coordinate| (coordinate % 5 * 4) as f64);
    let mut x: Vec<_> = (0..density.coordinates.size).map(|_| splat(simd, 0.5 * random.normal())).collect();
    if density.coordinates.linear() {
        let shares = random.dirichlet(&vec![5.0; model.study.sources.len()]);
        x.iter_mut().zip(&shares[1..]).for_each(|(x, &share)| *x = splat(simd, share));
    }
    (density, x)
}

#[test]
fn every_gradient_matches_finite_differences() {
    fn check<S: Simd>(simd: S, name: &str, model: &Model) {
        let (mut density, x) = somewhere(simd, model, 1);
        let (mut gradient, mut scratch) = (zeros(simd, x.len()), zeros(simd, x.len()));
        density.evaluate(simd, &x, &mut gradient, false);
        for i in 0..x.len() {
            let (mut moved, step) = (x.clone(), 1e-4);
            moved[i] += Lanes::simd_from(simd, [-2.0 * step, -step, step, 2.0 * step]);
            let values = density.evaluate(simd, &moved, &mut scratch, true);
            let numeric = (values[0] - 8.0 * values[1] + 8.0 * values[2] - values[3]) / (12.0 * step);
            let tolerance = 1e-6 * (1.0 + numeric.abs()) + 1e-8 * values[0].abs();
            assert!(
                (gradient[i][0] - numeric).abs() < tolerance,
                "{} is not {numeric} at {i} of {name}",
                gradient[i][0]
            );
        }
    }
    for (name, model) in models() {
        with_lanes!(simd => check(simd, &name, &model));
    }
}

fn row_by_row(model: &Model, values: &Values) -> f64 {
    let mut moments = Moments::new(model);
    let each = |row| {
        moments.set(model, values, row, &model.row_shares(values, row));
        moments.log_likelihood(model, row)
    };
    (0..model.study.mixtures.len()).map(each).sum()
}

/// The cells' log likelihood at a random point, and the named parameters there.
fn at_random<S: Simd>(simd: S, model: &Model, seed: u64) -> (f64, Vec<f64>) {
    let (mut density, x) = somewhere(simd, model, seed);
    let mut parameters = zeros(simd, model.parameters.len());
    density.evaluate(simd, &x, &mut x.clone(), true);
    density.parameters(simd, &x, &mut parameters);
    (density.blocks.iter().map(|block| block.value[0]).sum(), parameters.iter().map(|value| value[0]).collect())
}

#[test]
fn the_cell_likelihood_matches_the_row_by_row_one() {
    let mut compared = 0;
    for (name, model) in models() {
        if model.integrates_means() && !model.gaussian_parameters().is_empty() {
            continue;
        }
        let [first, second] = [1, 2].map(|seed| {
            let (cells, parameters) = with_lanes!(simd => at_random(simd, &model, seed));
            (cells, row_by_row(&model, &model.values(parameters, &mut Random::new(0, 0))))
        });
        let (cells, rows) = (first.0 - second.0, first.1 - second.1);
        assert!(
            (cells - rows).abs() < 1e-8 * (1.0 + first.0.abs() + second.0.abs()),
            "{cells} is not {rows} for {name}"
        );
        compared += 1;
    }
    assert!(compared > 100);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn processors_differ_only_by_rounding() {
    let baseline = fearless_simd::Level::new().as_sse2().unwrap();
    for (name, model) in models() {
        let (best, oldest) = (with_lanes!(simd => at_random(simd, &model, 3)), at_random(baseline, &model, 3));
        for (a, b) in best.1.iter().zip(&oldest.1).chain([(&best.0, &oldest.0)]) {
            assert!((a - b).abs() < 1e-10 * (1.0 + a.abs()), "{a} is not {b} for {name}");
        }
    }
}

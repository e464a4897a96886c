//! PSIS-LOO against R's `loo` and against exact refits.

use isomix::insight::{CompareOptions, LooMethod, compare, loo, psis};
use isomix::model::predictor::draw_effect;
use isomix::model::{Model, Moments};
use serde_json::json;

use crate::recipe::{Kind, Recipe};
use crate::*;

#[test]
fn psis_gives_the_values_of_r() {
    for row in &rows(include_str!("loo.csv"))[1..] {
        let [draws, tail, elpd, pareto_k] = [0, 1, 2, 3].map(|column| row[column].parse::<f64>().unwrap());
        let log_likelihood = |draw: f64| tail * (draw * 0.6180339887498949).fract().ln() + 0.2 * draw.sin() - 3.0;
        let found = psis((1..=draws as u32).map(|draw| log_likelihood(draw.into())).collect());
        assert_near(found.elpd, elpd, 1e-9);
        assert_near(found.pareto_k, pareto_k, 1e-9);
    }
}

/// A row's log predictive density under a fit of the other rows, with a new effect where it has its own.
fn exact(fit: &Fit, row: usize) -> f64 {
    let (whole, random) = (&fit.parts[0].model, &mut Random::new(1, row as u64));
    let others: Vec<usize> = (0..whole.study.mixtures.len()).filter(|&other| other != row).collect();
    let model = Model::with_scale(whole.study.subset(&others), whole.scale.clone()).unwrap();
    let part = isomix::fit::Part::sample(model, &unwatched).unwrap();
    let (mut moments, mut total) = (Moments::new(whole), 0.0);
    for draw in 0..part.draws.len() {
        let mut values = part.values(draw);
        values.predictor.effects.resize(whole.design.effects.len() * values.shares.len(), 0.0);
        for _ in 0..10 {
            values
                .predictor
                .effects
                .chunks_mut(3)
                .for_each(|effect| draw_effect(effect, values.predictor.tau[0], random));
            moments.set(whole, &values, row, &whole.row_shares(&values, row));
            total += moments.log_likelihood(whole, row).exp();
        }
    }
    (total / (10 * part.draws.len()) as f64).ln()
}

/// Asserts that the mixtures' densities, and their total, are within Monte Carlo error of the exact ones.
fn assert_exact(fit: &Fit, method: LooMethod) {
    let points = loo(fit, Some(100), &unwatched).unwrap().points;
    assert!(points.iter().all(|point| point.reliable) && points.iter().any(|point| point.method == method));
    let errors: Vec<f64> = points.iter().enumerate().map(|(row, point)| point.elpd - exact(fit, row)).collect();
    println!("errors {errors:.3?}, in all {:.3}", errors.iter().sum::<f64>());
    // With a Pareto k up to 0.7, a thousand draws leave an error of up to about 0.1.
    errors.iter().for_each(|&error| assert_near(error, 0.0, 0.3));
    assert_near(errors.iter().sum(), 0.0, 0.5);
}

#[test]
fn loo_agrees_with_exact_refits() {
    let recipe =
        Recipe { mixtures: 12, discrimination: Some(0.3), settings: json!({ "ess": 4000 }), ..Recipe::default() };
    assert_exact(&fit(&recipe.simulate()), LooMethod::Psis);
}

#[test]
fn a_mixtures_own_effect_is_integrated_out() {
    let settings = json!({ "formula": "~ (1 | Region)", "error": "process" });
    let recipe = Recipe {
        mixtures: 12,
        regions: 12,
        region: 0.7,
        spread: 0.5,
        kind: Kind::Known,
        settings,
        ..Recipe::default()
    };
    assert_exact(&fit(&recipe.simulate()), LooMethod::Integrated);
}

#[test]
fn an_influential_mixture_is_refitted_or_warned_of() {
    for kind in [Kind::Summarised(12), Kind::Raw(12)] {
        let mut study = Recipe { mixtures: 12, kind, settings: json!({ "ess": 4000 }), ..Recipe::default() }.simulate();
        study.mixtures[3][5] = (study.mixtures[3][5].parse::<f64>().unwrap() + 12.0).to_string();
        let fit = fit(&study);
        assert_eq!(codes(&answer(&fit, "compare", json!({ "refits": 0 })).notes), ["high_pareto_k"]);
        let refitted = answer(&fit, "compare", json!({}));
        assert_eq!((refitted.tables[1].text("method").unwrap()[2], refitted.notes.len()), ("refit", 0));
    }
}

#[test]
fn a_refit_is_the_fit_of_the_other_rows() {
    for kind in [Kind::Summarised(12), Kind::Raw(12)] {
        let fit = fit(&Recipe { mixtures: 3, kind, settings: json!({ "ess": 4000 }), ..Recipe::default() }.simulate());
        for row in 0..3 {
            let refitted = isomix::insight::refit(&fit.parts[0], row, &unwatched).unwrap().unwrap();
            assert_near(refitted, exact(&fit, row), 0.2);
        }
    }
}

#[test]
fn mixtures_that_share_nothing_are_refitted_exactly() {
    let settings = json!({ "ess": 4000, "formula": "~ factor(Region)", "error": "process" });
    let fit = fit(&Recipe { mixtures: 2, spread: 0.7, kind: Kind::Known, settings, ..Recipe::default() }.simulate());
    let (model, random) = (&fit.parts[0].model, &mut Random::new(1, 0));
    let points = loo(&fit, None, &unwatched).unwrap().points;
    assert!(points.iter().any(|point| point.method == LooMethod::Refit));
    // Importance sampling from the prior: p(row | others) = E[all likelihoods] / E[the others'].
    let (mut moments, mut all, mut others) = (Moments::new(model), 0.0, [0.0; 2]);
    for diet in model.shares.draw(400_000, random) {
        let values = model.prior_values(diet, random);
        let logs = [0, 1].map(|row| {
            moments.set(model, &values, row, &model.row_shares(&values, row));
            moments.log_likelihood(model, row)
        });
        all += logs.iter().sum::<f64>().exp();
        (0..2).for_each(|row| others[row] += (logs.iter().sum::<f64>() - logs[row]).exp());
    }
    let refitted = points.iter().zip(others).filter(|(point, _)| point.method == LooMethod::Refit);
    refitted.for_each(|(point, others)| assert_near(point.elpd, (all / others).ln(), 0.3));
}

#[test]
fn the_true_formula_wins_whatever_the_order_of_rows() {
    let study = |formula: &str| {
        Recipe { mixtures: 60, sex: 0.8, spread: 0.5, settings: json!({ "formula": formula }), ..Recipe::default() }
            .simulate()
    };
    let mut reversed = study("~ Sex");
    reversed.mixtures[1..].reverse();
    let fits = [fit(&study("~ 1")), fit(&study("~ Sex")), fit(&reversed)];
    let compared = |a: usize, b: usize| {
        compare(&[("a", &fits[a]), ("b", &fits[b])], &CompareOptions::default(), &unwatched).unwrap()
    };
    let clear = compared(0, 2);
    assert_eq!((clear.tables[0].text("fit").unwrap(), codes(&clear.notes)), (vec!["b", "a"], vec!["best_fit"]));
    assert!(cell(&clear.tables[0], &[("fit", "b")], "weight") > 0.9);
    assert_near(clear.tables[0].numbers("weight").unwrap().iter().sum(), 1.0, 1e-9);
    let same = compared(1, 2);
    assert_eq!(codes(&same.notes), ["no_clear_best"]);
    assert!(same.tables[0].numbers("se_diff").unwrap()[1] < 0.3);
}

#[test]
fn fits_of_different_data_are_refused() {
    let study = Recipe::default().simulate();
    let refused = |change: &dyn Fn(&mut Simulated)| {
        let mut other = study.clone();
        change(&mut other);
        compare(&[("a", &fit(&study)), ("b", &fit(&other))], &CompareOptions::default(), &unwatched)
            .unwrap_err()
            .to_string()
    };
    assert!(refused(&|other| drop(other.mixtures.pop())).contains("20 mixtures, and the other 19"));
    assert!(refused(&|other| other.mixtures[4][6] = "0.5".into()).contains("row 5"));
    assert!(refused(&|other| other.settings["tracers"] = json!(["t0x"])).contains("tracers"));
}

//! Contrasts and predictions, and every question on every kind of model.

use isomix::input::Data;
use isomix::insight::{findings, log_likelihood, posterior_predictive};
use isomix::model::Moments;
use isomix::questions::QUESTIONS;
use serde_json::json;

use crate::recipe::{Kind, Recipe};
use crate::*;

fn structured() -> Fit {
    let settings = json!({ "formula": "~ Sex + Length + (1 | Region/Pack)" });
    fit(&Recipe { mixtures: 80, sex: 0.6, length: 0.5, region: 0.5, spread: 0.5, settings, ..Recipe::default() }
        .simulate())
}

#[test]
fn contrasts_agree_with_the_summary() {
    let fit = structured();
    let summary = answer(&fit, "summary", json!({})).tables.remove(0);
    let mean = |group, source| cell(&summary, &[("group", group), ("source", source)], "mean");
    let sexes = answer(&fit, "contrast", json!({ "groups": ["Sex=M", "F"], "sources": "S0" }));
    assert_near(cell(&sexes.tables[0], &[], "mean"), mean("Sex=M", "S0") - mean("Sex=F", "S0"), 1e-12);
    assert!(cell(&sexes.tables[0], &[], "p_larger") > 0.99);
    assert_eq!(codes(&sexes.notes), ["which_diet", "difference"]);
    let sources = answer(&fit, "contrast", json!({ "groups": "Sex=F", "sources": ["S2", "S1"] }));
    assert_near(cell(&sources.tables[0], &[], "mean"), mean("Sex=F", "S2") - mean("Sex=F", "S1"), 1e-12);
    assert_near(sources.table("ranking").unwrap().numbers("p_largest").unwrap().iter().sum(), 1.0, 1e-12);
    assert_near(sources.table("ranking").unwrap().numbers("mean_rank").unwrap().iter().sum(), 6.0, 1e-12);
    assert_eq!(answer(&fit, "contrast", json!({ "groups": "Region" })).tables[0].rows(), 3 * 3);
    assert!(refusal(&fit, "contrast", json!({ "groups": ["Sex=M", "Sex=FF"] })).contains("Did you mean `Sex=F`?"));
    assert!(refusal(&fit, "contrast", json!({ "sources": "S0" })).contains("nothing to be compared with"));
}

#[test]
fn the_ranking_follows_clear_shares() {
    let recipe = Recipe { diet: Some(vec![0.3, 0.1, 0.6]), spread: 0.05, tracers: 3, ..Recipe::default() };
    let orders = answer(&fit(&recipe.simulate()), "contrast", json!({})).tables.remove(2);
    assert!(cell(&orders, &[("order", "S2 > S0 > S1")], "probability") > 0.99);
}

#[test]
fn predictions_meet_the_summary_where_it_has_a_row() {
    let fit = structured();
    let summary = answer(&fit, "summary", json!({})).tables.remove(0);
    let predict = |options| answer(&fit, "predict", options);
    let summarised = |group, column| cell(&summary, &[("group", group), ("source", "S0")], column);
    let pack = predict(json!({ "at": { "Region": "r1", "Pack": "p0" } })).tables.remove(0);
    for column in ["mean", "sd", "q2.5", "q50", "q97.5"] {
        assert_near(cell(&pack, &[], column), summarised("Region=r1/Pack=p0", column), 1e-9);
    }
    let curve = predict(json!({ "along": "Length", "points": 5 })).tables.remove(0);
    assert_near(curve.numbers("mean").unwrap()[0], summarised("Length=min", "mean"), 1e-9);
    assert_near(curve.numbers("mean").unwrap()[12], summarised("Length=max", "mean"), 1e-9);
    assert_eq!(predict(json!({ "at": { "Sex": "all", "Region": "all", "Pack": "all" } })).tables[0].rows(), 12 * 3);

    let new = predict(json!({ "at": { "Region": "elsewhere", "Pack": "new" } }));
    assert!(codes(&new.notes).contains(&"new_level") && cell(&new.tables[0], &[], "sd") > summarised("", "sd"));
    assert!(!codes(&predict(json!({ "at": { "Length": 50 } })).notes).contains(&"extrapolation"));
    let far = predict(json!({ "at": { "Length": 1e9 } }));
    assert!(codes(&far.notes).contains(&"extrapolation"));
    assert_near(far.tables[0].numbers("mean").unwrap().iter().sum(), 1.0, 1e-12);

    let tables = Tables::from([("new.csv".into(), Data::Bytes(b"Sex;Length;Note\nF;45,5;a\nM;60;b\n".into()))]);
    let options = json!({ "newdata": "new.csv" });
    let read = ask("predict", Subject::Fit(&fit), options.as_object().unwrap(), &tables, &unwatched).unwrap();
    assert_eq!(
        cell(&read.tables[0], &[], "mean"),
        cell(&predict(json!({ "at": { "Sex": "F", "Length": 45.5 } })).tables[0], &[], "mean")
    );

    assert!(refusal(&fit, "predict", json!({ "at": { "Lenght": 3 } })).contains("Did you mean `Length`?"));
    assert!(refusal(&fit, "predict", json!({ "at": { "Sex": "X" } })).contains("no level `X`"));
    assert!(refusal(&fit, "predict", json!({ "along": "Sex" })).contains("not a continuous covariate"));
}

fn with_absent_source(mut settings: Value) -> Simulated {
    settings["absent"] = json!({ "S2": ["r1"] });
    let mut study = Recipe { by_region: true, mixtures: 24, settings, ..Recipe::default() }.simulate();
    study.sources.retain(|row| row[..2] != ["S2", "r1"]);
    study
}

#[test]
fn figures_mark_the_truth_among_the_sources_that_a_group_has() {
    let fit = fit(&with_absent_source(json!({ "by": "Region", "truth": { "S0": 0.2, "S1": 0.3, "S2": 0.5 } })));
    let marked = |name: &str, options: Value| -> Vec<f64> {
        let options = isomix::plotting::FigureOptions::from_map(options.as_object().unwrap().clone()).unwrap();
        let figure = isomix::plotting::figure(name, Subject::Fit(&fit), &options, &unwatched).unwrap();
        figure.answer().table("truth").unwrap().numbers("x").unwrap().to_vec()
    };
    for name in ["densities", "intervals"] {
        assert_eq!(marked(name, json!({ "groups": ["r0", "r1"], "sources": "S0" })), [0.2, 0.4]);
        assert_eq!(marked(name, json!({ "groups": "r1", "sources": "S0" })), [0.4]);
    }
    assert_eq!(marked("tradeoff", json!({ "groups": "r1" })), [0.4]);
}

#[test]
fn an_absent_source_is_zero_and_is_in_no_grouping() {
    for settings in [json!({}), json!({ "by": "Region" }), json!({ "formula": "~ (1 | Region)" })] {
        let fit = fit(&with_absent_source(settings));
        let predicted = answer(&fit, "predict", json!({ "at": { "Region": "r1" } })).tables.remove(0);
        assert_eq!(cell(&predicted, &[("source", "S2")], "q97.5"), 0.0);
        let resolved = answer(&fit, "resolve", json!({ "groups": "Region=r1" }));
        assert_eq!(resolved.tables[1].text("status").unwrap()[2], "constant");
        assert!(resolved.tables[0].text("sum").unwrap().iter().all(|sum| !sum.contains("S2")));
    }
}

#[test]
fn every_question_answers_for_every_kind_of_model() {
    let with = |settings| Recipe { mixtures: 12, settings, ..Recipe::default() };
    let recipes = [
        with(json!({ "by": "Region", "formula": "~ Length" })),
        with(json!({ "prior": 0.05, "constraints": ["S0 <= 0.9"] })),
        with(json!({ "error": "residual" })),
        Recipe { sources: 4, ..with(json!({ "preset": "simmr" })) },
        Recipe { mixtures: 1, sources: 4, ..with(json!({})) },
        Recipe { mixtures: 1, kind: Kind::Raw(8), ..with(json!({})) },
        Recipe { kind: Kind::Raw(8), blanks: 0.2, concentration: true, discrimination: Some(0.3), ..with(json!({})) },
        Recipe { sds: true, counts: true, ..with(json!({})) },
        Recipe { sds: true, tracers: 1, ..with(json!({})) },
    ];
    for recipe in recipes {
        let fit = fit(&recipe.simulate());
        assert!(findings(&fit).iter().all(|note| !note.text.contains("NaN")));
        for question in QUESTIONS
            .iter()
            .filter(|question| !matches!(question.name, "sensitivity" | "simulate" | "plan" | "validate"))
        {
            let answer = answer(&fit, question.name, json!({}));
            let numbers =
                answer.tables.iter().flat_map(|table| ["mean", "elpd", "probability"].map(|name| table.numbers(name)));
            assert!(numbers.flatten().flatten().all(|number| number.is_finite()), "{} of {recipe:?}", question.name);
            assert!(answer.notes.iter().all(|note| !note.text.contains("NaN")));
        }
    }
}

#[test]
fn matrices_follow_the_rows_of_the_study_across_levels() {
    let fit =
        fit(&Recipe { region: 2.0, spread: 0.1, settings: json!({ "by": "Region" }), ..Recipe::default() }.simulate());
    let (logs, replicates) =
        (log_likelihood(&fit, None, &unwatched).unwrap(), posterior_predictive(&fit, Some(400), &unwatched).unwrap());
    assert_eq!((replicates.draws, replicates.values.len()), (400, 400 * 20 * 2));
    for (part, rows) in fit.parts.iter().zip(fit.study.parts()) {
        let (model, values, mut moments) = (&part.model, part.values(0), Moments::new(&part.model));
        for (within, row) in rows.into_iter().enumerate() {
            moments.set(model, &values, within, &model.row_shares(&values, within));
            assert_near(logs.values[row * logs.draws], moments.log_likelihood(model, within), 1e-12);
            let second_tracer = &replicates.values[(20 + row) * 400..][..400];
            let observed = fit.study.mixture(row)[1];
            assert!(second_tracer.iter().any(|&x| x < observed) && second_tracer.iter().any(|&x| x > observed));
        }
    }
}

#[test]
fn a_nested_level_needs_its_parent_only_if_several_have_it() {
    let settings = json!({ "formula": "~ (1 | Region/Pack)", "ess": 400 });
    let mut simulated = Recipe { mixtures: 80, region: 0.5, settings, ..Recipe::default() }.simulate();
    for row in simulated.mixtures.iter_mut().filter(|row| row[2..4] == ["r1", "p0"]) {
        row[3] = "own".into();
    }
    let fit = fit(&simulated);
    let summary = |group: &str| answer(&fit, "summary", json!({ "groups": group })).tables[0].to_csv();
    assert_eq!(summary("Pack=own"), summary("Region=r1/Pack=own"));
    assert!(refusal(&fit, "summary", json!({ "groups": "Pack=p1" })).contains("has no group"));
}

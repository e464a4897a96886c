//! Each warning fires where its problem is planted, and not in the same study without it.

use isomix::insight::findings;
use serde_json::{Value, json};

use crate::recipe::Recipe;
use crate::*;

/// Whether both the findings and the question's own notes have this code. They must agree.
#[track_caller]
fn fires(simulated: &Simulated, question: &str, code: &str) -> bool {
    let fit = fit(simulated);
    let asked = codes(&answer(&fit, question, json!({})).notes).contains(&code);
    assert_eq!(codes(&findings(&fit)).contains(&code), asked);
    asked
}

#[test]
fn a_mistyped_value_is_unexplained_although_it_inflates_the_variance() {
    let mut study = tutorial(3, THREE, json!({}));
    study.settings = json!({});
    assert!(!fires(&study, "diagnose", "unexplained_mixtures"));
    study.mixtures[7][1] = "16.9".into();
    assert!(fires(&study, "diagnose", "unexplained_mixtures"));
    let checked = answer(&fit(&study), "diagnose", json!({}));
    assert!(checked.notes[0].text.contains("1 mixture, in row 8 ("), "{}", checked.notes[0].text);
    assert_eq!(checked.tables[1].text("worst_tracer").unwrap()[6], "d15N");
}

#[test]
fn spread_that_the_error_cannot_hold_is_poor_coverage() {
    let study = |xi| {
        Recipe {
            mixtures: 60,
            xi,
            kind: recipe::Kind::Known,
            settings: json!({ "error": "process" }),
            ..Recipe::default()
        }
        .simulate()
    };
    assert!(!fires(&study(1.0), "diagnose", "poor_coverage"));
    assert!(fires(&study(16.0), "diagnose", "poor_coverage"));
}

#[test]
fn spread_beyond_the_sources_is_in_excess() {
    let study = |xi| {
        let mut study = Recipe { mixtures: 60, xi, spread: 0.1, diet: Some(vec![0.4, 0.3, 0.3]), ..Recipe::default() };
        study.kind = recipe::Kind::Known;
        study.simulate()
    };
    assert!(!fires(&study(1.0), "diagnose", "excess_spread"));
    assert!(fires(&study(16.0), "diagnose", "excess_spread"));
}

#[test]
fn two_modes_are_seen() {
    assert!(!fires(&tutorial(4, FOUR, json!({})), "resolve", "two_modes"));
    assert!(fires(&tutorial(4, FOUR_MANY, json!({})), "resolve", "two_modes"));
}

#[test]
fn precision_that_only_the_variance_gives_is_named() {
    let study = |count: usize| {
        let (random, mut study) = (&mut Random::new(1, 0), tutorial(4, FOUR, json!({})));
        // The tutorial's sources at a diet of 0.5, 0.01, 0.32, 0.17, near one end of the free direction.
        let mixture =
            |_| vec![(-24.19 + 0.789 * random.normal()).to_string(), (7.6 + 0.684 * random.normal()).to_string()];
        study.mixtures.splice(1.., (0..count).map(mixture));
        study
    };
    assert!(!fires(&study(10), "resolve", "narrow_by_spread"));
    assert!(fires(&study(20_000), "resolve", "narrow_by_spread"));
}

#[test]
fn sources_that_the_tracers_cannot_see_are_uninformed() {
    let study = |gap: f64| {
        let sources = format!("Source,Meand13C,SDd13C\nA,{},1\nB,{},1", -20.0 - gap, -20.0 + gap);
        study_of(rows("d13C\n-20.5\n-19.4\n-20.1\n-19.3\n-20.8\n-20"), rows(&sources), json!({}))
    };
    for code in ["uninformed", "unresolved"] {
        assert!(!fires(&study(8.0), "resolve", code));
        assert!(fires(&study(0.01), "resolve", code));
    }
}

#[test]
fn predictive_intervals_cover_as_they_should() {
    let recipe = Recipe {
        mixtures: 1000,
        length: 0.8,
        blanks: 0.1,
        settings: json!({ "formula": "~ Length" }),
        ..Recipe::default()
    };
    let simulated = recipe.simulate();
    let checked = answer(&fit(&simulated), "diagnose", json!({}));
    let tracers = &checked.tables[0];
    for (column, expected) in [("coverage_50", 0.5_f64), ("coverage_95", 0.95)] {
        let error = (expected * (1.0 - expected) / 900.0).sqrt();
        tracers.numbers(column).unwrap().iter().for_each(|&value| assert_near(value, expected, 4.0 * error));
    }
    let values = simulated.mixtures[1..].iter().flat_map(|row| &row[5..]).filter(|cell| !cell.is_empty());
    assert_eq!(checked.table("predictions").unwrap().rows(), values.count());
    let explained = |answer: &Answer| answer.tables[0].numbers("variance_explained").unwrap().iter().sum::<f64>();
    let without = Recipe { settings: json!({}), ..recipe }.simulate();
    assert!(explained(&checked) > 0.3 && explained(&answer(&fit(&without), "diagnose", json!({}))) < 0.01);
}

/// The text of the finding with this code.
#[track_caller]
fn text_of(simulated: &Simulated, code: &str) -> String {
    findings(&fit(simulated)).into_iter().find(|note| note.code == code).expect("it does not fire").text
}

/// Thirty mixtures around `centre`, between sources at 0 and 10 whose standard errors are 0.5.
fn around(centre: f64, settings: Value) -> Simulated {
    let mixtures = (0..30).map(|i| format!("\n{}", centre + f64::from(i % 5 - 2) * 0.6)).collect::<String>();
    study_of(rows(&format!("d15N{mixtures}")), rows("Source,Meand15N,SDd15N,n\nVole,0,2,16\nFish,10,2,16"), settings)
}

#[test]
fn mixtures_beyond_a_source_strain_against_it() {
    for settings in [json!({}), json!({ "source_means": "free" })] {
        assert!(!fires(&around(10.3, settings.clone()), "diagnose", "strained_source"));
        assert!(text_of(&around(12.4, settings), "strained_source").contains("`Fish` were higher in `d15N`"));
    }
}

#[test]
fn mixtures_that_need_another_discrimination_strain_against_it() {
    let study = |centre| around(centre, json!({ "discrimination": { "d15N": 3 }, "discrimination_sd": 1 }));
    assert!(!fires(&study(13.5), "diagnose", "strained_discrimination"));
    assert!(text_of(&study(-1.5), "strained_discrimination").contains("lower for `d15N`"));
    let parameters = isomix::answers::parameters_table(&fit(&study(-1.5)));
    // The mixtures are 4.5 below the lowest source, and no diet can be on its far side.
    let row = parameters.text("parameter").unwrap().iter().position(|name| *name == "discrimination_shift").unwrap();
    assert_near(parameters.numbers("mean").unwrap()[row], -4.6, 0.4);
}

#[test]
fn a_missing_interaction_is_a_lack_of_fit() {
    let study = |formula: &str| {
        let mut study =
            Recipe { mixtures: 90, spread: 0.3, settings: json!({ "formula": formula }), ..Recipe::default() };
        study.diet = Some(vec![0.4, 0.3, 0.3]);
        let mut study = study.simulate();
        // One combination of levels has a diet of its own, halfway to the first source.
        let first: Vec<f64> = study.sources[1][1..3].iter().map(|cell| cell.parse().unwrap()).collect();
        for row in study.mixtures[1..].iter_mut().filter(|row| row[0] == "M" && row[2] == "r1") {
            row[5..]
                .iter_mut()
                .zip(&first)
                .for_each(|(cell, mean)| *cell = mean.midpoint(cell.parse().unwrap()).to_string());
        }
        study
    };
    assert!(!fires(&study("~ Sex * Region"), "diagnose", "lack_of_fit"));
    assert!(text_of(&study("~ Sex + Region"), "lack_of_fit").contains("the interaction"));
}

#[test]
fn a_prior_that_the_data_contradict_is_named_in_place_of_a_typing_error() {
    let fixed = |mut settings: Value| {
        settings["residual_sd"] = json!(0.3);
        settings
    };
    let (prior, constraints) =
        (json!({ "prior": { "Vole": 900, "Fish": 100 } }), json!({ "constraints": ["Fish < 0.2"] }));
    for settings in [fixed(prior.clone()), prior, fixed(constraints.clone()), constraints] {
        assert!(!fires(&around(1.5, settings.clone()), "diagnose", "prior_conflict"));
        let notes = findings(&fit(&around(8.0, settings)));
        assert!(notes[0].code == "prior_conflict" && notes[0].text.contains("higher in `d15N`"), "{notes:?}");
        assert!(notes.iter().all(|note| !note.text.contains("typing")), "{notes:?}");
    }
}

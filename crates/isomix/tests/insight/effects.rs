//! Effects and contrasts against the summary, predictions and planted truths.

use isomix::table::Values;

use crate::recipe::Recipe;
use crate::*;

fn fitted(formula: &str, recipe: Recipe) -> Fit {
    fit(&Recipe { mixtures: 80, spread: 0.5, settings: json!({ "formula": formula }), ..recipe }.simulate())
}

fn verdict<'a>(answer: &'a Answer, term: &str) -> &'a Note {
    answer.notes.iter().find(|note| note.text.contains(&format!(" `{term}`"))).expect("no sentence has the term")
}

#[test]
fn effects_are_differences_of_the_summary_in_points() {
    let fit = fitted("~ Sex + Length + (1 | Region/Pack)", Recipe { sex: 0.6, length: 0.5, ..Recipe::default() });
    let (summary, effects) = (answer(&fit, "summary", json!({})).tables.remove(0), answer(&fit, "effects", json!({})));
    let points = |group| 100.0 * cell(&summary, &[("group", group), ("source", "S0")], "mean");
    let effect = |term| cell(&effects.tables[0], &[("term", term), ("source", "S0")], "mean");
    assert_near(effect("Sex"), points("Sex=M") - points("Sex=F"), 1e-7);
    assert_near(effect("Length"), points("Length=max") - points("Length=min"), 1e-7);
    assert_near(effect("Region/Pack"), points("Region=r0/Pack=p1") - points("Region=r0/Pack=p0"), 1e-7);
    let averages = answer(&fit, "contrast", json!({ "average": "Region", "groups": ["r2", "r0"] })).tables.remove(0);
    let keys = [("group", "Region=r2/average"), ("other_group", "Region=r0/average")];
    assert_near(cell(&effects.tables[0], &keys, "mean"), 100.0 * cell(&averages, &[], "mean"), 1e-7);
    let found = ["Sex", "Length", "Region", "Region/Pack"].map(|term| verdict(&effects, term).code.as_str());
    assert_eq!(found, ["diets_differ", "diets_differ", "no_clear_difference", "no_clear_difference"]);
    let text = &verdict(&effects, "Sex").text;
    assert!(text.contains(&format!("`S0` is {:.0} (", effect("Sex"))), "{text}");
    assert!(text.contains(") points higher in `Sex=M` than in `Sex=F`"), "{text}");
    assert_eq!(answer(&fit, "effects", json!({ "terms": "sex" })).tables[0].rows(), 3);
    assert!(refusal(&fit, "effects", json!({ "terms": "Lenght" })).contains("Did you mean `Length`?"));
}

#[test]
fn opposite_slopes_do_not_cancel() {
    let fit = fitted("~ Sex * Length", Recipe { sex_by_length: 0.7, ..Recipe::default() });
    let table = answer(&fit, "effects", json!({ "terms": "Length" })).tables.remove(0);
    let (groups, sources) = (table.text("group").unwrap(), table.text("source").unwrap());
    let Some(Values::Flag(clear)) = table.column("clear") else { panic!() };
    for (sex, sign) in [("Sex=F/", -1.0), ("Sex=M/", 1.0)] {
        let row = (0..table.rows()).find(|&row| groups[row].starts_with(sex) && sources[row] == "S0").unwrap();
        assert!(clear[row] && sign * table.numbers("mean").unwrap()[row] > 20.0);
    }
}

#[test]
fn a_dip_is_told_in_two_legs_that_match_the_truth() {
    let settings = json!({ "formula": "~ s(Day)" });
    let mut study = Recipe { mixtures: 80, spread: 0.5, length: 0.8, settings, ..Recipe::default() }.simulate();
    study.mixtures[0].push("Day".into());
    // `S0` rises with the length, which is the distance from day 0.
    for (row, cells) in study.mixtures[1..].iter_mut().enumerate() {
        let distance = (cells[1].parse::<f64>().unwrap() - 30.0).max(0.0);
        cells.push((if row % 2 == 0 { distance } else { -distance }).to_string());
    }
    let table = answer(&fit(&study), "effects", json!({})).tables.remove(0);
    let truth = |column: &str, row: usize| {
        let day: f64 = table.text(column).unwrap()[row].trim_start_matches("Day=").parse().unwrap();
        let is_there = |cells: &Vec<String>| (cells.last().unwrap().parse::<f64>().unwrap() - day).abs() < 1e-6;
        100.0 * study.shares[study.mixtures[1..].iter().position(is_there).unwrap()][0]
    };
    let (means, sds) = (table.numbers("mean").unwrap(), table.numbers("sd").unwrap());
    let legs: Vec<usize> = (0..table.rows()).filter(|&row| table.text("source").unwrap()[row] == "S0").collect();
    assert!(matches!(legs[..], [fall, rise] if means[fall] < 0.0 && means[rise] > 0.0), "{means:?}");
    for row in legs {
        assert_near(means[row], truth("group", row) - truth("other_group", row), 3.0 * sds[row]);
    }
}

#[test]
fn many_levels_are_set_against_their_mean() {
    let fit = fitted("~ (1 | Region)", Recipe { regions: 12, region: 1.0, ..Recipe::default() });
    let effects = answer(&fit, "effects", json!({}));
    assert_eq!((effects.tables[0].rows(), verdict(&effects, "Region").code.as_str()), (12 * 3, "diets_differ"));
    assert_near(effects.tables[0].numbers("mean").unwrap().iter().step_by(3).sum(), 0.0, 1e-9);
}

#[test]
#[ignore = "measures how often a difference is called clear where there is none"]
fn false_differences() {
    for formula in ["~ Sex", "~ Region", "~ Length", "~ (1 | Region)"] {
        let differ = |&seed: &u64| {
            let fit = fitted(formula, Recipe { regions: 8, seed, ..Recipe::default() });
            codes(&answer(&fit, "effects", json!({})).notes).contains(&"diets_differ")
        };
        let count = (100..200).filter(differ).count();
        println!("{formula}: {count} of 100");
        // Chance exceeds this at a rate of 5% in under 1% of runs.
        assert!(count <= 11);
    }
}

#[test]
fn contrasts_at_any_values_are_differences_of_predicted_draws() {
    let fit = fitted("~ Sex * Length", Recipe { sex: 0.4, length: 0.5, ..Recipe::default() });
    let predicted = |at: Value| draws(&fit, "predict", json!({ "at": at })).numbers("S1").unwrap().to_vec();
    let cases = [
        (json!({ "at": { "Length": [43.5, 61] } }), json!({ "Length": [43.5, 61] })),
        (json!({ "at": { "Length": 58 }, "groups": "Sex" }), json!({ "Sex": "all", "Length": 58 })),
    ];
    for (options, at) in cases {
        let (contrast, both) = (answer(&fit, "contrast", options), predicted(at.clone()));
        let (one, other) = both.split_at(fit.parts[0].draws.len());
        let mean =
            |of: fn(f64, f64) -> f64| one.iter().zip(other).map(|(&a, &b)| of(a, b)).sum::<f64>() / one.len() as f64;
        assert_near(cell(&contrast.tables[0], &[("source", "S1")], "mean"), mean(|a, b| a - b), 1e-12);
        assert_near(cell(&contrast.tables[0], &[("source", "S1")], "p_larger"), mean(|a, b| f64::from(a > b)), 1e-12);
        let predicted = answer(&fit, "predict", json!({ "at": at })).tables.remove(0);
        assert_near(cell(&predicted, &[("source", "S1")], "mean"), mean(|a, _| a), 1e-12);
    }
    let averages = answer(&fit, "contrast", json!({ "average": "Sex", "groups": ["M", "Sex=F"] })).tables.remove(0);
    assert_eq!((averages.rows(), averages.text("other_group").unwrap()[0]), (3, "Sex=F/average"));
    assert!(refusal(&fit, "contrast", json!({ "at": { "Sex": "F" }, "groups": "Sex" })).contains("its own values"));
    assert!(refusal(&fit, "contrast", json!({ "at": { "Length": 50 }, "average": "Sex" })).contains("not both"));
}

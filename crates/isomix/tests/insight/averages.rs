//! Average diets against the mean of every mixture's own shares.

use isomix::fit::Part;
use isomix::insight::fit_answer;

use crate::recipe::Recipe;
use crate::*;

/// A study in which `S2` is absent from one region, with the unused columns `Flow` and `Year`.
fn uneven(mut settings: Value, counts: bool) -> Simulated {
    settings["absent"] = json!({ "S2": ["r1"] });
    let recipe = Recipe { by_region: true, mixtures: 60, imbalance: 2.0, sex: 1.0, length: 0.8, ..Recipe::default() };
    let mut study = Recipe { settings, sds: counts, counts, ..recipe }.simulate();
    study.sources.retain(|row| row[..2] != ["S2", "r1"]);
    study.mixtures[0].extend(["Flow".into(), "Year".into()]);
    for (row, cells) in study.mixtures[1..].iter_mut().enumerate() {
        cells.extend([flow(row).to_string(), (2020 + row % 2).to_string()]);
    }
    study
}

fn flow(row: usize) -> f64 {
    (row * row) as f64 / 8.0
}

/// The posterior mean of each mixture's share of `S0`, through the model's plain path.
fn own_shares(fit: &Fit) -> Vec<f64> {
    let mut means = vec![0.0; fit.study.mixtures.len()];
    for (part, rows) in fit.parts.iter().zip(fit.study.parts()) {
        let Part { model, draws, .. } = part;
        for values in (0..draws.len()).map(|draw| part.values(draw)) {
            for (within, &row) in rows.iter().enumerate() {
                means[row] += model.row_shares(&values, within)[0] / draws.len() as f64;
            }
        }
    }
    means
}

fn weighted(shares: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let rows = || 0..shares.len();
    rows().map(|row| weight(row) * shares[row]).sum::<f64>() / rows().map(&weight).sum::<f64>()
}

#[test]
fn an_average_is_the_mean_over_mixtures_of_any_level_with_any_weights() {
    for counts in [false, true] {
        let study = uneven(json!({ "formula": "~ Sex + Length + (1 | Region)" }), counts);
        let (fit, is_in) = (fit(&study), |row: usize, level: &str| study.mixtures[row + 1].iter().any(|c| c == level));
        let (shares, n) = (own_shares(&fit), |row| fit.study.mixtures.count(row));
        let check = |options: Value, group: &str, weight: &dyn Fn(usize) -> f64| {
            let found = cell(&answer(&fit, "summary", options).tables[0], &[("group", group)], "mean");
            assert_near(found, weighted(&shares, |row| n(row) * weight(row)), 1e-9);
        };
        check(json!({}), "average", &|_| 1.0);
        check(json!({ "groups": "average" }), "average", &|_| 1.0);
        check(json!({ "average": "all" }), "average", &|_| 1.0);
        check(json!({ "average": "region" }), "Region=r1/average", &|row| f64::from(is_in(row, "r1")));
        check(json!({ "weights": "Flow" }), "weighted average", &flow);
        let options = json!({ "average": ["Year", "Sex"], "weights": "Flow" });
        check(options, "Year=2021/Sex=F/weighted average", &|row| {
            flow(row) * f64::from(row % 2 == 1 && is_in(row, "F"))
        });
    }
}

#[test]
fn an_average_can_span_the_levels_of_by() {
    let fit = fit(&uneven(json!({ "by": "Region", "formula": "~ Sex" }), false));
    let pooled = answer(&fit, "summary", json!({ "weights": "Flow" })).tables.remove(0);
    // Longer chains are thinned to the shortest, so the means differ by Monte Carlo error.
    assert_near(cell(&pooled, &[], "mean"), weighted(&own_shares(&fit), flow), 4.0 * cell(&pooled, &[], "mcse_mean"));
    let drawn = draws(&fit, "summary", json!({ "weights": "Flow" }));
    assert_near(weighted(drawn.numbers("S0").unwrap(), |_| 1.0), cell(&pooled, &[], "mean"), 1e-12);
    let own = |options| cell(&answer(&fit, "summary", options).tables[0], &[("group", "Region=r2/average")], "q2.5");
    assert_near(own(json!({})), own(json!({ "average": "Region" })), 1e-12);
    assert_eq!(answer(&fit, "contrast", json!({ "groups": "Region" })).tables[0].rows(), 3 * 3);
}

#[test]
fn averages_are_read_first_stored_last_and_converge_like_any_share() {
    let fit = fit(&uneven(json!({ "formula": "~ Length", "truth": { "S0": 0.2, "S1": 0.3, "S2": 0.5 } }), false));
    let table = fit_answer(&fit).tables.remove(0);
    let (groups, first) = (table.text("group").unwrap(), table.reading_order().next().unwrap());
    assert_eq!((groups[0], groups[first], first + 3), ("", "average", table.rows()));
    assert_eq!((table.text("diet").unwrap()[0], table.text("diet").unwrap()[first]), ("typical", "average"));
    for column in ["ess_bulk", "ess_tail"] {
        assert!(table.numbers(column).unwrap()[first..].iter().all(|&ess| ess >= fit.study.settings.ess() as f64));
    }
    let lacking = fit.study.mixtures.covariate("Region").unwrap().codes.iter().filter(|&&code| code == 1).count();
    assert_near(table.numbers("truth").unwrap()[first], 0.2 + 0.2 * lacking as f64 / 60.0, 1e-12);
}

#[test]
fn one_diet_has_no_row_of_its_own_but_is_its_own_average() {
    let fit = fit(&Recipe::default().simulate());
    let plain = fit_answer(&fit).tables.remove(0);
    assert!(plain.rows() == 3 && plain.column("diet").is_none());
    for options in [json!({ "groups": "average" }), json!({ "average": "Sex" })] {
        assert_near(cell(&answer(&fit, "summary", options).tables[0], &[], "mean"), cell(&plain, &[], "mean"), 1e-12);
    }
}

#[test]
fn the_prior_of_an_average_is_that_of_a_group_when_it_is_one() {
    let fit = fit(&Recipe { settings: json!({ "formula": "~ (1 | Region)" }), ..Recipe::default() }.simulate());
    let prior = |options| cell(&answer(&fit, "summary", options).tables[0], &[], "prior_sd");
    let group = prior(json!({ "groups": "Region=r0" }));
    // Each is within about 2% of the exact SD.
    assert_near(prior(json!({ "average": "Region" })), group, 0.06 * group);
    assert!(prior(json!({ "groups": "average" })) < 0.94 * group);
}

#[test]
fn unusable_columns_are_refused_with_their_rows() {
    let mut study = uneven(json!({ "formula": "~ Sex" }), false);
    let column = study.mixtures[0].len() - 2;
    (study.mixtures[3][column], study.mixtures[7][column]) = (String::new(), "-1".into());
    let fit = fit(&study);
    let refused = |options| refusal(&fit, "summary", options);
    assert!(refused(json!({ "weights": "Flow" })).contains("blank, negative or no number in rows 4, 8"));
    assert!(refused(json!({ "weights": "Sex" })).contains("no numbers for `Sex`"));
    assert!(refused(json!({ "average": "Yaer" })).contains("Did you mean `Year`?"));
    assert!(refused(json!({ "average": "Sex", "groups": "Sex=X" })).contains("there is no average `Sex=X`"));
    study.settings["extra_columns"] = json!("Depth");
    assert!(study.try_study().unwrap_err().to_string().contains("no column `Depth`, which `extra_columns` names"));
}

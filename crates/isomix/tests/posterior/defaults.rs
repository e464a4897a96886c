//! Studies that do not follow the model get honest shares from the defaults, or none.

use isomix::answers::{fit_table, summary_table};
use isomix::fit::{Part, Run, unwatched};
use isomix::insight::{findings, fit_notes};
use isomix::{Error, Fit};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe, Rows, Simulated};
use crate::{fit, part, rows, share};

macro_rules! study {
    ($name:literal, $settings:expr) => {
        Simulated {
            mixtures: rows(include_str!(concat!("defaults/", $name, "-mixtures.csv"))),
            sources: rows(include_str!(concat!("defaults/", $name, "-sources.csv"))),
            discrimination: None,
            settings: $settings,
            diet: Vec::new(),
            shares: Vec::new(),
        }
    };
}

/// The greatest distance of a fitted source mean from the measured one, in the SDs of its samples.
fn largest_move(fit: &Fit) -> f64 {
    let table = fit_table(fit, "sources").unwrap();
    let [fitted, measured, sds] = ["fitted", "measured", "measured_sd"].map(|name| table.numbers(name).unwrap());
    (0..table.rows()).map(|row| (fitted[row] - measured[row]).abs() / sds[row]).fold(0.0, f64::max)
}

fn has_finding(fit: &Fit, code: &str) -> bool {
    findings(fit).iter().any(|note| note.code == code)
}

#[test]
fn a_slope_that_does_not_fit_moves_no_source() {
    let cut = fit(study!("stream-slope", json!({ "formula": "~ Day" })).study());
    let deep = share(&cut.parts[0], "Day=median", "Deep");
    assert!(deep.lower < 0.36 && 0.36 < deep.upper && deep.sd < 0.05, "{deep:?}");
    assert!(largest_move(&cut) < 0.1 && has_finding(&cut, "lack_of_fit"));

    let joint = json!({ "formula": "~ Day", "source_means": "free", "error": "multiplicative" });
    let joint = fit(study!("stream-slope", joint).study());
    assert!(share(&joint.parts[0], "Day=median", "Deep").mean > 0.8);
    assert!(largest_move(&joint) > 3.0 && has_finding(&joint, "strained_source"));
}

#[test]
fn the_spread_of_a_group_does_not_decide_its_diet() {
    let part = part(study!("unequal-spread", json!({ "formula": "~ Season" })).study());
    for (group, diet) in [("Season=dry", [0.34, 0.34, 0.09, 0.23]), ("Season=wet", [0.22, 0.12, 0.37, 0.29])] {
        for (source, truth) in ["A", "B", "C", "D"].into_iter().zip(diet) {
            let found = share(&part, group, source);
            assert!((found.lower..found.upper).contains(&truth), "{source} in {group}: {found:?}");
        }
    }
}

#[test]
fn a_level_for_each_mixture_keeps_its_residual_spread() {
    for formula in ["~ Region", "~ (1 | Region)"] {
        let settings = json!({ "formula": formula });
        let fit = fit(Recipe { mixtures: 30, regions: 30, region: 0.6, settings, ..Recipe::default() }.study());
        let table = fit_table(&fit, "parameters").unwrap();
        let names = table.text("parameter").unwrap();
        let lowest = names.iter().zip(table.numbers("q2.5").unwrap()).filter(|(name, _)| **name == "residual_sd");
        // The true SDs are above 0.35, whatever the diet.
        assert_eq!(lowest.filter(|(_, sd)| **sd > 0.2).count(), 2);
    }
}

/// The width of the first source's 95% interval in `d13C`, and that of its share.
fn widths(first: &str, others: f64) -> [f64; 2] {
    let mut study = study!("one-sample-with-sd", json!({ "ess": 4000 }));
    let others = format!("Fish,-20,{others},12,{others},20\nMaize,-14,{others},6,{others},20");
    study.sources.splice(1.., rows(&format!("{first}\n{others}")));
    let fit = fit(study.study());
    [fit_table(&fit, "sources").unwrap(), summary_table(&fit)]
        .map(|table| table.numbers("q97.5").unwrap()[0] - table.numbers("q2.5").unwrap()[0])
}

#[test]
fn thinner_data_never_make_a_source_more_certain() {
    for (sd, others) in [(0.8, 0.8), (3.0, 0.3), (0.1, 1.0), (0.0, 0.8)] {
        let all = [1, 2, 3, 6, 20].map(|n| widths(&format!("Vole,-26,{sd},4,{sd},{n}"), others));
        assert!(all.is_sorted_by(|thin, thick| thin[0] > thick[0]), "{sd} beside {others}: {all:?}");
        assert!(all[0][1] > all[4][1], "{sd} beside {others}: {all:?}");
    }
    let [missing, zero, stated] = ["", "0", "0.8"].map(|sd| widths(&format!("Vole,-26,{sd},4,{sd},3"), 0.8)[0]);
    assert!(missing == zero && zero > stated, "{missing}, {zero}, {stated}");
}

#[test]
fn raw_sources_give_the_shares_of_their_summaries_when_tracers_are_unrelated() {
    let raw = Recipe { kind: Kind::Raw(200), settings: json!({ "ess": 4000 }), ..Recipe::default() }.study();
    let mut summarised = raw.clone();
    for profile in &mut summarised.profiles {
        let (mean, sd, n) = (0..2).map(|j| profile.data.moments(j, 2)).collect();
        profile.data = isomix::study::ProfileData::Summary { mean, sd, n: Some(n), correlations: None };
    }
    let [raw, summarised] = [raw, summarised].map(part);
    (0..3).for_each(|source| crate::assert_agree(raw.summary(0, source), summarised.summary(0, source)));
}

#[test]
fn mixtures_that_no_diet_can_make_are_refused() {
    let attempt = |settings: Value| Fit::new(study!("far-outside", settings).study(), &|_| false).unwrap_err();
    let refusal = attempt(json!({ "formula": "~ (1 | G)" })).to_string();
    for part in ["no diet of these sources can make the mean of `G=g", "SDs outside", "`t2` at", "`fit_outside = true`"]
    {
        assert!(refusal.contains(part), "{refusal}");
    }
    // These begin to sample, and so are cancelled.
    for settings in [json!({ "fit_outside": true }), json!({ "preset": "mixsiar" })] {
        assert_eq!(attempt(settings), Error::Cancelled);
    }
}

#[test]
fn under_by_only_the_levels_outside_are_refused() {
    let mut study = Recipe { mixtures: 45, settings: json!({ "by": "Region" }), ..Recipe::default() }.simulate();
    let whole = fit(study.study());
    let shifted = |row: &Vec<String>| match row[2].as_str() {
        "r1" => [&row[..6], &[(row[6].parse::<f64>().unwrap() + 25.0).to_string()]].concat(),
        _ => row.clone(),
    };
    study.mixtures = study.mixtures.iter().map(shifted).collect::<Rows>();
    let rest = fit(study.study());
    assert_eq!(rest.parts.iter().map(|part| part.level().unwrap()).collect::<Vec<_>>(), ["r0", "r2"]);
    assert_eq!(rest.parts[1].draws.get().parameters, whole.parts[2].draws.get().parameters);
    assert!(rest.has_refused_levels() && !whole.has_refused_levels());
    let warning = fit_notes(&rest).into_iter().find(|note| note.code == "refused_levels").unwrap();
    assert!(warning.text.contains("`Region` is `r1`") && warning.text.contains("`t1x`"), "{}", warning.text);
}

#[test]
fn draws_that_are_not_numbers_or_never_move_have_not_converged() {
    let sound = Fit::new(Recipe::default().study(), &unwatched).unwrap();
    let Part { model, draws, run, .. } = &sound.parts[0];
    let verdict = |column: usize, spoil: fn(&mut Vec<f64>), run: &Run| {
        let mut draws = (*draws.get()).clone();
        spoil(&mut draws.parameters[column]);
        let fit = Fit { study: sound.study.clone(), parts: vec![Part::restore(model.clone(), draws, run.clone())] };
        let note = isomix::answers::convergence_notes(&fit).pop().unwrap();
        assert_eq!(fit.converged(), note.code == "converged");
        note.text
    };
    assert!(verdict(0, |_| (), run).starts_with("Converged"));
    // A share, and a residual SD.
    for column in [0, 3] {
        assert!(verdict(column, |draws| draws[7] = f64::NAN, run).contains("some draws are not numbers"));
        assert!(verdict(column, |draws| draws.fill(0.3), run).contains("its draws never move"));
    }
    assert!(verdict(0, |_| (), &Run { drifting: true, ..run.clone() }).contains("did not settle"));
}

#[test]
fn a_shared_error_of_the_discrimination_grows_with_each_step() {
    let sd = |error: &str| {
        let settings = json!({ "trophic_steps": 4, "discrimination_error": error });
        Recipe { discrimination: Some(0.5), settings, ..Recipe::default() }.study().discrimination[0].sd[0]
    };
    assert_eq!([sd("shared"), sd("independent")], [2.0, 1.0]);
}

use isomix::fit::unwatched;
use isomix::whatif::{plan, simulate, simulated_files};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};
use crate::*;

fn tutorial_diet() -> Value {
    json!({ "C3": 0.4, "C4": 0.1, "Algae": 0.2, "SPOM": 0.3 })
}

fn sources_alone() -> Study {
    try_study(None, TUTORIAL_SOURCES, json!({ "residual_sd": { "d13C": 0.5, "d15N": 0.4 } })).unwrap()
}

/// The study that a user gets by fitting the simulated files.
fn read_back(answer: &Answer) -> Study {
    let mut tables: Tables =
        simulated_files(answer).into_iter().map(|(name, bytes)| (name, Data::Bytes(bytes))).collect();
    let Some(Data::Bytes(analysis)) = tables.shift_remove("analysis.toml") else { panic!("no analysis") };
    let map = Settings::parse_toml(std::str::from_utf8(&analysis).unwrap(), "analysis.toml").unwrap();
    Study::read(Settings::from_map(map).unwrap(), &tables).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn simulated_mixtures_have_the_mean_and_the_spread_of_the_model() {
    let answer =
        simulate(&sources_alone(), &options(json!({ "diet": tutorial_diet(), "n": 20_000, "xi": 2 }))).unwrap();
    // Σ p μ, and 2 Σ p² σ² + ω².
    for (tracer, mean, variance) in [("d13C", -24.3, 2.0 * 0.3157 + 0.25), ("d15N", 7.6, 2.0 * 0.2337 + 0.16)] {
        let values = numbers(&answer, "mixtures", tracer);
        let moment = |power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / 20_000.0;
        assert_close(&[moment(1)], &[0.0], 4.0 * f64::sqrt(variance / 20_000.0));
        assert_close(&[moment(2)], &[variance], 4.0 * variance * 0.01);
    }
    let read = read_back(&answer);
    assert_close(&read.truth.unwrap(), &[0.4, 0.1, 0.2, 0.3], 1e-12);
    assert_eq!((read.residual_sd, read.mixtures.len()), (Some(vec![0.5, 0.4]), 20_000));
}

#[test]
fn the_simulated_files_keep_everything_but_the_mixtures() {
    for kind in [Kind::Known, Kind::Summarised(8), Kind::Raw(6)] {
        let settings = json!({ "formula": "~ Sex", "trophic_steps": 2, "prior_counts": { "S0": 5, "S1": 1, "S2": 0 } });
        let (by_region, by_tissue, discrimination) = (true, true, Some(0.4));
        let recipe = Recipe { kind, by_region, by_tissue, discrimination, blanks: 0.2, settings, ..Recipe::default() };
        let before = recipe.study();
        let after = read_back(&simulate(&before, &options(json!({ "diet": { "S0": 70, "S2": 30 } }))).unwrap());
        let kept = |study: &Study| {
            format!("{:?}", (&study.profiles, &study.source_levels, &study.discrimination, &study.prior))
        };
        assert_eq!(kept(&after), kept(&before));
        assert_eq!((after.truth, after.mixtures.len()), (Some(vec![0.7, 0.0, 0.3]), 20));
    }
}

#[test]
fn sources_alone_can_have_levels_concentrations_and_samples() {
    let sources =
        "Source,Site,Mean x,SD x,n,Conc x\nA,all,0,1,9,0.2\nB,coast,10,1,9,0.5\nB,inland,20,1,9,0.4\nC,coast,5,1,9,1\n";
    let before = try_study(None, sources, json!({ "sources_by": "Site", "absent": { "C": ["inland"] } })).unwrap();
    let after = read_back(&simulate(&before, &options(json!({ "diet": { "A": 0.5, "B": 0.5 } }))).unwrap());
    assert_eq!(format!("{:?}", after.source_levels), format!("{:?}", before.source_levels));
    assert_eq!(after.mixtures.len(), 40);
    let raw = try_study(None, "Prey,d13C,d15N\nA,1,2\nA,2,1\nA,2,3\nB,7,8\nB,8,6\nB,9,9\n", json!({})).unwrap();
    assert_eq!(raw.tracers, ["d13C", "d15N"]);
}

#[test]
fn what_cannot_be_simulated_is_refused_with_its_cause() {
    let error = |asked| simulate(&sources_alone(), &options(asked)).unwrap_err().to_string();
    assert!(error(json!({})).starts_with("option `diet`: there is no diet to simulate"));
    assert!(error(json!({ "diet": { "Alga": 1 } })).ends_with("Did you mean `Algae`?"));
    assert!(error(json!({ "diet": { "C3": 0.5 } })).contains("the shares add up to 0.5"));
    assert!(error(json!({ "diet": { "C3": 1 }, "n": 0 })).starts_with("option `n`: 0 is out of range"));
    let still = try_study(None, "Source,Mean x\nA,0\nB,1\n", json!({ "truth": { "A": 1 } })).unwrap();
    assert!(simulate(&still, &options(json!({}))).unwrap_err().to_string().contains("give `residual_sd`"));
    let error = |asked| plan(&sources_alone(), &options(asked), &unwatched).unwrap_err().to_string();
    assert!(error(json!({ "studies": 1_000_000 })).starts_with("option `studies`"));
    assert!(error(json!({ "tracer_means": { "C3": 1 } })).contains("there is nothing for `C4`, `Algae`, `SPOM`"));
    assert_eq!(plan(&sources_alone(), &options(json!({})), &|_| false), Err(isomix::Error::Cancelled));
}

#[test]
fn the_plan_for_the_tutorial_has_its_exact_widths() {
    let asked =
        json!({ "diet": tutorial_diet(), "n": [20, 200, 2000], "studies": 60, "combine": ["depleted=C3+SPOM"] });
    let answer = plan(&sources_alone(), &options(asked), &unwatched).unwrap();
    let (sds, errors) = (numbers(&answer, "scenarios", "sd"), numbers(&answer, "scenarios", "sd_error"));
    for (index, exact) in [0.086, 0.065, 0.034].into_iter().enumerate() {
        assert_close(&[sds[index]], &[exact], 4.0 * errors[index].hypot(0.001));
    }
    assert_eq!(text(&answer, "plan", "source")[..5], ["C3", "C4", "Algae", "SPOM", "depleted"]);
    assert!(numbers(&answer, "plan", "sd")[4] < sds[0] / 3.0);
}

#[test]
fn a_tracer_that_splits_the_free_direction_helps_more_than_mixtures_do() {
    let means = json!({ "C3": 0, "C4": 10, "Algae": 0, "SPOM": 10 });
    let asked = json!({ "n": [20, 80], "tracer_means": means, "tracer_sd": 1, "studies": 12 });
    let answer = plan(&tutorial(), &options(asked), &unwatched).unwrap();
    let ratios = numbers(&answer, "scenarios", "ratio");
    assert!(ratios[1] > 0.6 && ratios[2] < 0.3, "{ratios:?}");
}

#[test]
fn by_default_it_tries_each_remedy_and_finds_the_one_that_helps() {
    // With four samples of each source, their means are what limits the study.
    let sources = "Source,Mean x,SD x,n\nA,0,1,4\nB,10,1,4\n";
    let answer =
        plan(&try_study(None, sources, json!({})).unwrap(), &options(json!({ "studies": 20 })), &unwatched).unwrap();
    let scenarios = ["20 mixtures", "80 mixtures", "16 samples of each source", "one more tracer"];
    assert_eq!(text(&answer, "scenarios", "scenario"), scenarios);
    let ratios = numbers(&answer, "scenarios", "ratio");
    assert!(ratios[1] > 0.8 && ratios[2] < 0.65, "{ratios:?}");
}

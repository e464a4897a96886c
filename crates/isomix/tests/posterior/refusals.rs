//! Models that have no posterior are refused, in these words.

use isomix::fit::unwatched;
use isomix::settings::ErrorStructure;
use isomix::{Error, Fit};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe, Rows, Simulated};

fn refusal(study: &Simulated) -> String {
    match Fit::new(study.study(), &unwatched) {
        Err(error @ Error::Input(_)) => error.to_string(),
        other => panic!("not refused: {:?}", other.map(|fit| fit.converged())),
    }
}

fn fill(table: &mut Rows, header: &str, value: impl Fn(&[String]) -> String) {
    let column = table[0].iter().position(|name| name == header).unwrap();
    table[1..].iter_mut().for_each(|row| row[column] = value(row));
}

/// A study whose known sources have no spread in the first tracer.
fn still(mixtures: usize, settings: Value) -> Simulated {
    let mut study = Recipe { mixtures, settings, kind: Kind::Known, ..Recipe::default() }.simulate();
    fill(&mut study.sources, "SDt0x", |_| "0".into());
    study
}

#[test]
fn the_design_picks_the_error() {
    let error = |study: Simulated| isomix::model::Model::new(study.study()).unwrap().noise.error;
    assert_eq!(error(Recipe::default().simulate()), ErrorStructure::Moderated);
    assert_eq!(error(Recipe { mixtures: 1, ..Recipe::default() }.simulate()), ErrorStructure::Process);
    assert_eq!(
        error(Recipe { mixtures: 1, sds: true, counts: true, ..Recipe::default() }.simulate()),
        ErrorStructure::Moderated
    );
    assert_eq!(error(still(5, json!({}))), ErrorStructure::Moderated);
    assert_eq!(error(still(5, json!({ "preset": "mixsiar" }))), ErrorStructure::Additive);
}

#[test]
fn a_constant_tracer() {
    let mut study = still(5, json!({}));
    fill(&mut study.sources, "Meant0x", |_| "0.1".into());
    fill(&mut study.mixtures, "t0x", |_| "0.1".into());
    assert_eq!(
        refusal(&study),
        "tracer `t0x`: it has the same value in every mixture and source, so it says nothing about the shares\n  Leave it out with the `tracers` setting."
    );
}

#[test]
fn identical_mixtures_with_no_other_variance() {
    let mut study = still(5, json!({}));
    fill(&mut study.mixtures, "t0x", |_| "0.1".into());
    assert_eq!(
        refusal(&study),
        "tracer `t0x`: the mixtures of each group have the same value, and nothing else supplies its variance\n  Give `residual_sd`, such as the analytical precision, or leave the tracer out."
    );
}

#[test]
fn one_mixture_of_sources_without_spread() {
    assert_eq!(
        refusal(&still(2, json!({ "by": "Sex" }))),
        "where `Sex` is `F`, `M`: the nearest sources have no spread in `t0x`, and a single mixture cannot show its own\n  Give `residual_sd` for each tracer, such as the analytical precision, or SDs for the sources."
    );
}

#[test]
fn an_error_structure_that_leaves_no_variance() {
    assert_eq!(
        refusal(&still(5, json!({ "error": "process" }))),
        "tracer `t0x`: the sources have no spread in it, and this error structure adds none\n  Give the sources SDs, give `residual_sd`, or set `error = \"additive\"`."
    );
}

#[test]
fn raw_tracers_that_follow_from_others() {
    let mut study = Recipe { kind: Kind::Raw(10), tracers: 3, ..Recipe::default() }.joint().simulate();
    let number = |cell: &String| cell.parse::<f64>().unwrap();
    fill(&mut study.sources, "t2x", |row| (2.0 * number(&row[1]) + 1.0).to_string());
    assert_eq!(
        refusal(&study),
        "tracers `t0x` and `t2x`: one is an exact copy of the other in the source samples\n  Leave one of them out with the `tracers` setting."
    );
    fill(&mut study.sources, "t2x", |row| (100.0 - number(&row[1]) - number(&row[2])).to_string());
    assert_eq!(
        refusal(&study),
        "source `S0`: one tracer follows exactly from the others, as when percentages add to 100\n  Leave one of those tracers out with the `tracers` setting."
    );
}

#[test]
fn metropolis_with_other_unknowns() {
    assert_eq!(
        refusal(&Recipe { settings: json!({ "sampler": "metropolis" }), ..Recipe::default() }.simulate()),
        "setting `sampler`: the Metropolis sampler fits only the shares, and this model also has `residual_sd[t0x]`\n  Leave `sampler` out, or give `residual_sd`, sources without `n`, and no formula."
    );
}

#[test]
fn a_watcher_can_cancel() {
    assert_eq!(Fit::new(Recipe::default().study(), &|_| false).err(), Some(Error::Cancelled));
}

#[test]
fn replicates_that_agree_exactly() {
    let mut study = Recipe { settings: json!({ "formula": "~ Sex" }), ..Recipe::default() }.joint().simulate();
    fill(&mut study.mixtures, "t0x", |row| if row[0] == "F" { "0.1" } else { "0.7" }.into());
    assert!(refusal(&study).starts_with("tracer `t0x`: the mixtures of each group have the same value"));
}

#[test]
fn mixtures_almost_on_a_source_without_spread() {
    let near = |mixtures: usize| {
        let mut study = Recipe { mixtures, kind: Kind::Known, ..Recipe::default() }.simulate();
        study.sources[1][1..].clone_from_slice(&["30", "30", "0", "0"].map(String::from));
        fill(&mut study.mixtures, "t0x", |row| (30.1 + row[1].parse::<f64>().unwrap() / 500.0).to_string());
        fill(&mut study.mixtures, "t1x", |row| (30.2 - row[1].parse::<f64>().unwrap() / 400.0).to_string());
        study
    };
    assert!(refusal(&near(1)).starts_with("the nearest sources have no spread in `t0x`"));
    assert!(crate::part(near(4).study()).summary(0, 0).lower > 0.9);
}

//! Effects that were put into a study come back out.

use isomix::diagnostics::Summary;
use isomix::fit::Part;
use isomix::model::{noise, predictor};
use serde_json::json;

use crate::recipe::{Kind, Recipe, Simulated};
use crate::{part, share, summarise};

fn precise(formula: &str) -> Recipe {
    let diet = Some(vec![0.4, 0.35, 0.25]);
    Recipe {
        tracers: 4,
        mixtures: 300,
        kind: Kind::Known,
        spread: 0.5,
        diet,
        settings: json!({ "formula": formula }),
        ..Recipe::default()
    }
}

/// Asserts that the truth is within four posterior SDs, and that those are at most `widest`.
#[track_caller]
fn assert_recovers(summary: Summary, truth: f64, widest: f64) {
    assert!((summary.mean - truth).abs() < 4.0 * summary.sd && summary.sd < widest, "{truth} is not {summary:?}");
}

/// Every mixture's shares are recovered.
fn assert_recovers_rows(part: &Part, study: &Simulated, widest: f64) {
    for row in (0..study.shares.len()).step_by(17) {
        let loadings = &part.model.design.diets[part.model.design.diet_of[row] as usize];
        let shares = part.shares_at(loadings, &[true; 3]);
        (0..3).for_each(|k| assert_recovers(summarise(&shares[k]), study.shares[row][k], widest));
    }
}

fn tau(part: &Part, scale: usize) -> Summary {
    summarise(
        &part.draws.get().parameters
            [part.model.parameters.iter().position(|&p| p == predictor::TAU.at([scale])).unwrap()],
    )
}

#[test]
fn effects_and_their_interaction() {
    let study = Recipe { sex: 0.4, length: -0.5, sex_by_length: 0.3, ..precise("~ Sex * Length") }.simulate();
    let part = part(study.study());
    assert_recovers_rows(&part, &study, 0.02);
    assert!(share(&part, "Length=min", "S0").lower > share(&part, "Length=max", "S0").upper);
}

#[test]
fn the_spread_of_nested_groups() {
    let study =
        Recipe { regions: 25, packs: 4, region: 0.6, pack: 0.2, mixtures: 600, ..precise("~ (1 | Region/Pack)") }
            .simulate();
    let part = part(study.study());
    assert_recovers(tau(&part, 0), 0.6, 0.1);
    assert_recovers(tau(&part, 1), 0.2, 0.04);
}

#[test]
fn group_slopes() {
    let recipe = Recipe { regions: 15, region: 0.2, region_slope: 0.5, ..precise("~ Length + (1 + Length | Region)") };
    let study = recipe.simulate();
    let part = part(study.study());
    assert_recovers_rows(&part, &study, 0.05);
    assert_recovers(tau(&part, 1), 0.5, 0.12);
}

#[test]
fn discrimination_by_tissue() {
    let study = Recipe { discrimination: Some(0.01), by_tissue: true, ..precise("~ 1") }.joint().simulate();
    let part = part(study.study());
    (0..3).for_each(|k| assert_recovers(part.summary(0, k), study.diet[k], 0.01));
    let xi = part.model.parameters.iter().position(|&p| p == noise::XI.at([0])).unwrap();
    assert_recovers(summarise(&part.draws.get().parameters[xi]), 1.0, 0.15);
}

#[test]
fn a_pack_is_not_its_namesake_in_another_region() {
    let study = Recipe { regions: 2, packs: 3, pack: 0.8, ..precise("~ (1 | Region/Pack)") }.simulate();
    let part = part(study.study());
    let truths = ["r0", "r1"].map(|region| {
        let row = study.mixtures[1..].iter().position(|row| row[2] == region && row[3] == "p1").unwrap();
        assert_recovers(share(&part, &format!("Region={region}/Pack=p1"), "S0"), study.shares[row][0], 0.02);
        study.shares[row][0]
    });
    assert!((truths[0] - truths[1]).abs() > 0.1, "{truths:?} are too close to tell apart");
}

#[test]
fn an_absent_sources_share_is_exactly_zero() {
    let settings = json!({ "formula": "~ Region", "absent": { "S1": ["r2"] } });
    let mut study = Recipe { by_region: true, settings, ..Recipe::default() }.simulate();
    study.sources.retain(|row| row[..2] != ["S1", "r2"]);
    let part = part(study.study());
    let shares = part.shares(part.model.design.groups.iter().find(|group| group.label == "Region=r2").unwrap());
    assert!(shares[1].iter().all(|&share| share == 0.0));
    assert!(shares[0].iter().zip(&shares[2]).all(|(a, b)| (a + b - 1.0).abs() < 1e-12));
    assert!(share(&part, "Region=r0", "S1").mean > 0.0);
}

#[test]
fn constraints_bind_the_shares_of_a_level_that_lacks_a_source() {
    let settings = json!({ "absent": { "S1": ["r2"] }, "constraints": ["S0 <= 0.4"] });
    let mut study =
        Recipe { by_region: true, diet: Some(vec![0.6, 0.3, 0.1]), settings, ..Recipe::default() }.simulate();
    study.sources.retain(|row| row[..2] != ["S1", "r2"]);
    let part = part(study.study());
    assert!(part.model.design.groups.iter().any(|group| !group.present[1]));
    assert!(part.model.design.groups.iter().all(|group| part.shares(group)[0].iter().all(|&share| share <= 0.4)));
}

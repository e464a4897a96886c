//! Awkward studies converge, and two seeds agree.

use isomix::Fit;
use isomix::answers::convergence_notes;
use isomix::fit::Part;
use serde_json::json;

use crate::awkward::awkward;
use crate::recipe::{Kind, Recipe};
use crate::{assert_agree, part};

fn twice(recipe: &Recipe) -> [Part; 2] {
    [1, 2].map(|seed| {
        let mut study = recipe.study();
        study.settings.seed = Some(seed);
        part(study)
    })
}

fn assert_settles(recipe: Recipe) {
    let [a, b] = twice(&recipe);
    for source in 0..recipe.sources {
        assert_agree(a.summary(0, source), b.summary(0, source));
    }
}

fn of_each_kind(recipe: Recipe) {
    for kind in [Kind::Known, Kind::Summarised(10), Kind::Raw(10)] {
        assert_settles(Recipe { kind, ..recipe.clone() });
        assert_settles(Recipe { kind, ..recipe.clone() }.joint());
    }
}

#[test]
fn twenty_thousand_mixtures() {
    of_each_kind(Recipe { sources: 4, mixtures: 20_000, ..Recipe::default() });
    let settings = json!({ "error": "process" });
    assert_settles(Recipe { sources: 4, mixtures: 20_000, kind: Kind::Known, settings, ..Recipe::default() });
}

#[test]
fn twelve_sources_on_two_tracers() {
    of_each_kind(Recipe { sources: 12, ..Recipe::default() });
}

#[test]
fn six_sources_on_twenty_tracers() {
    assert_settles(Recipe { sources: 6, tracers: 20, ..Recipe::default() });
}

#[test]
fn six_raw_samples_on_twenty_tracers() {
    let study =
        Recipe { sources: 4, tracers: 20, kind: Kind::Raw(6), correlation: 0.3, ..Recipe::default() }.simulate();
    let part = part(study.study());
    for (source, truth) in study.diet.iter().enumerate() {
        let summary = part.summary(0, source);
        assert!((summary.mean - truth).abs() < 4.0 * summary.sd, "{truth} is not {summary:?}");
    }
}

#[test]
fn one_mixture() {
    of_each_kind(Recipe { sources: 4, mixtures: 1, ..Recipe::default() });
}

#[test]
fn two_nearly_identical_sources() {
    of_each_kind(Recipe { separation: 1e-4, mixtures: 200, ..Recipe::default() });
}

#[test]
fn mixtures_far_outside_the_sources() {
    of_each_kind(Recipe { sources: 4, offset: 40.0, settings: json!({ "fit_outside": true }), ..Recipe::default() });
}

#[test]
fn precise_nested_groups() {
    let settings = json!({ "formula": "~ Sex + (1 | Region/Pack)" });
    let effects = Recipe { sex: 0.5, region: 0.05, pack: 0.3, regions: 7, settings, ..Recipe::default() };
    assert_settles(Recipe { sources: 2, tracers: 11, mixtures: 200, spread: 0.1, kind: Kind::Known, ..effects });
}

#[test]
fn precise_groups_with_more_sources_than_tracers() {
    let settings = json!({ "formula": "~ (1 | Region)" });
    assert_settles(Recipe {
        sources: 8,
        mixtures: 300,
        spread: 0.1,
        region: 0.5,
        regions: 6,
        settings,
        ..Recipe::default()
    });
}

#[test]
fn a_steep_covariate_in_many_mixtures() {
    let settings = json!({ "formula": "~ Length" });
    assert_settles(Recipe { mixtures: 600, spread: 0.3, length: 5.0, settings, ..Recipe::default() });
}

#[test]
fn groups_so_far_outside_the_sources_that_the_density_has_many_peaks() {
    let settings = json!({ "formula": "~ (1 | Region)" });
    let far = Recipe { offset: 9.5, discrimination: Some(0.6), regions: 2, region: 0.5, settings, ..Recipe::default() };
    assert_settles(
        Recipe { sources: 4, tracers: 8, mixtures: 270, kind: Kind::Summarised(44), spread: 0.34, ..far }.joint(),
    );
}

/// Rare modes give these shares tails far heavier than the comparison of SDs allows for.
fn assert_same_means([a, b]: &[Part; 2]) {
    for (a, b) in (0..a.model.study.sources.len()).map(|source| (a.summary(0, source), b.summary(0, source))) {
        assert!((a.mean - b.mean).abs() < 5.0 * a.mcse_mean.hypot(b.mcse_mean), "{a:?} is not {b:?}");
    }
}

#[test]
fn a_mode_for_each_of_many_sources() {
    assert_same_means(&twice(&awkward(161).joint()));
}

#[test]
fn a_mode_for_each_raw_source_that_may_have_been_mismeasured() {
    assert_same_means(&twice(&awkward(408).joint()));
}

#[test]
fn groups_keep_a_mode_for_each_source_that_may_have_been_mismeasured() {
    let part = part(awkward(930).joint().study());
    for shares in part.shares(&part.model.design.groups[0]) {
        let dominant = shares.iter().filter(|&&share| share > 0.5).count();
        assert!(dominant > shares.len() / 30, "{dominant} of {}", shares.len());
    }
}

#[test]
fn a_highest_mode_that_few_starts_find_is_not_convergence() {
    for study in [489, 889] {
        let fit = Fit::new(awkward(study).joint().study(), &|_| true).unwrap();
        let verdict = convergence_notes(&fit).pop().unwrap();
        assert!(!fit.converged() && verdict.code == "not_converged", "{verdict:?}");
        assert!(verdict.text.contains("far outside the sources"), "{verdict:?}");
    }
}

#[test]
fn a_raw_covariance_that_many_mixtures_pull_far_from_its_samples() {
    assert_same_means(&twice(&awkward(111).joint()));
}

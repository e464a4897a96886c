//! A quick, seeded run of the calibration and the coverage in `examples/evidence`.

#[path = "../../examples/evidence/calibration.rs"]
mod calibration;
#[path = "../../examples/evidence/cases.rs"]
mod cases;
#[path = "../../examples/evidence/changing.rs"]
mod changing;
#[path = "../../examples/evidence/coverage.rs"]
mod coverage;
#[path = "../../examples/evidence/nature.rs"]
mod nature;
#[path = "../support/recipe.rs"]
mod recipe;
#[path = "../../examples/evidence/scenarios.rs"]
mod scenarios;

use calibration::Calibration;
use coverage::Coverage;

#[test]
fn every_kind_of_model_is_calibrated() {
    let (cases, mut coverage, mut unconverged) = (cases::right(), 0.0, 0);
    for case in &cases {
        let is_slow = ["formula", "sparse"].iter().any(|word| case.name.starts_with(word));
        let found = Calibration::of(case, if is_slow { 12 } else { 50 });
        assert!(found.passes(), "{}: {:?}, of {:?}", case.name, found.worst(), found.chances());
        coverage += found.coverage / cases.len() as f64;
        unconverged += found.unconverged;
    }
    // Over these more than 1,400 studies its standard error is about 0.005.
    assert!((coverage - 0.95).abs() < 0.02, "{coverage}");
    assert!(unconverged <= 10, "{unconverged} is more than 1%");
}

#[test]
fn a_dropped_jacobian_or_an_sd_used_as_a_variance_fails() {
    for case in cases::wrong() {
        let found = Calibration::of(&case, 300);
        assert!(!found.passes(), "{}: {:?}", case.name, found.worst());
    }
}

#[test]
fn intervals_cover_in_sound_studies_and_few_are_warned() {
    let found = scenarios::SOUND.map(|(_, scenario)| Coverage::of(&scenario, 10, 1, &Default::default()));
    let mean = |value: fn(&Coverage) -> f64| found.iter().map(value).sum::<f64>() / found.len() as f64;
    let (coverage, warned) = (mean(|one| one.accuracy.coverage), mean(|one| one.warned));
    // Over these 280 studies the standard errors are about 0.008 and 0.012.
    assert!(coverage > 0.93 && warned < 0.08, "{coverage}, {warned}");
    assert!(found.iter().all(|one| one.refused + one.unconverged == 0), "{found:?}");
}

#[test]
fn a_bent_trend_is_reported_and_does_no_more_harm_than_with_fixed_sources() {
    // Over 200 studies the rate of the warning has a standard error of 0.03.
    let [cut, fixed] = [0, 1].map(|index| Coverage::of(&scenarios::FLAWED[index].1, 200, 1, &Default::default()));
    assert!(
        cut.accuracy.score <= fixed.accuracy.score && cut.accuracy.width > fixed.accuracy.width,
        "{cut:?} {fixed:?}"
    );
    assert!(cut.accuracy.error <= fixed.accuracy.error && cut.warnings["lack_of_fit"] > 0.7, "{cut:?} {fixed:?}");
}

#[test]
fn intervals_cover_the_shares_and_the_curves_when_sources_change() {
    let (mut shares, mut curves, each) = (0.0, 0.0, 1.0 / changing::CHANGING.len() as f64);
    for (name, scenario) in changing::CHANGING {
        let found = scenario.coverage(6, 1, &Default::default());
        assert!(found.refused + found.unconverged == 0, "{name}: {found:?}");
        (shares, curves) = (shares + each * found.accuracy.coverage, curves + each * scenario.curve_coverage(6, 1));
    }
    // Over these 96 studies the standard errors are about 0.017 and 0.006.
    assert!(shares > 0.9 && curves > 0.88, "{shares}, {curves}");
}

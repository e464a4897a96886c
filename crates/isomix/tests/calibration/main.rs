//! A quick, seeded run of the calibration in `examples/evidence`.

#[path = "../../examples/evidence/calibration.rs"]
mod calibration;
#[path = "../../examples/evidence/cases.rs"]
mod cases;
#[path = "../support/recipe.rs"]
mod recipe;

use calibration::Calibration;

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
    // Over these 1,058 studies its standard error is about 0.005.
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

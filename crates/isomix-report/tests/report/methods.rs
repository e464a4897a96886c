//! The methods paragraph says what each fit did, and nothing that it did not.

use isomix::Fit;
use isomix::methods::methods;
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};
use crate::studies::{PLAIN, RICH, fit};

fn says(fit: &Fit, present: &[&str], absent: &[&str]) {
    let paragraph = methods(fit).paragraph;
    present.iter().for_each(|phrase| assert!(paragraph.contains(phrase), "`{phrase}` is not in: {paragraph}"));
    absent.iter().for_each(|phrase| assert!(!paragraph.contains(phrase), "`{phrase}` is in: {paragraph}"));
}

fn with(kind: Kind, settings: Value) -> Fit {
    fit(Recipe { kind, settings, ..Recipe::default() }.study())
}

#[test]
fn defaults_are_described() {
    let draws = format!("kept {} draws", isomix::plotting::thousands(PLAIN.parts[0].draws.chain_length()));
    let present = [
        "4 sources",
        "20 mixtures from δ¹³C and δ¹⁵N",
        "taken as known",
        "No discrimination",
        "inverse Wishart prior worth 2 mixtures",
        "flat Dirichlet",
        "(seed 1)",
        &draws,
        "chains converged",
        env!("CARGO_PKG_VERSION"),
    ];
    says(&PLAIN, &present, &["formula", "concentration", "preset", "standardised"]);
    let present = [
        "~ Sex + Length + (1 | Region)",
        "each level of Region",
        "concentrations",
        "all sources and mixtures shared",
        "sum-to-zero",
        "slopes",
        "half-t(3, 0, 1)",
    ];
    says(&RICH, &present, &["taken as known", "No discrimination"]);
}

#[test]
fn presets_and_settings_change_it() {
    let siar = with(Kind::Summarised(10), json!({ "preset": "siar", "seed": 7 }));
    says(
        &siar,
        &[
            "SIAR (Parnell et al. 2010)",
            "uniform(0, 1000) prior in the tracer's own unit",
            "taken as known",
            "(seed 7)",
        ],
        &["multiplicative"],
    );
    assert_eq!((methods(&siar).references.len(), methods(&PLAIN).references.len()), (6, 5));
    says(
        &with(Kind::Known, json!({ "preset": "simmr" })),
        &["0.001 + gamma(shape 3, rate 0.06)", "softmax"],
        &["Dirichlet"],
    );
    says(
        &with(Kind::Raw(10), json!({ "error": "residual" })),
        &["standardised by", "LKJ(2)", "residual error"],
        &["known"],
    );
    let short =
        with(Kind::Known, json!({ "error": "process", "sampler": "metropolis", "iterations": 200, "kappa": 50 }));
    says(&short, &["Metropolis–Hastings", "was 50", "process error", "did NOT converge"], &["Hamiltonian"]);
}

#[test]
fn it_names_what_was_left_out_and_what_departs_from_a_preset() {
    let settings =
        json!({ "drop_mixtures": [3, 5], "drop_sources": "S2", "preset": "mixsiar", "discrimination_error": "shared" });
    let phrases = ["leave out rows 3, 5 (", "Sources left out: S2.", "but changed it by setting discrimination_error."];
    says(&with(Kind::Known, settings), &phrases, &[]);
    says(&PLAIN, &[], &["Not all data"]);
}

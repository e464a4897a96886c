//! A formula, through to its design and its model under both codings of factors.

#![no_main]

use std::collections::HashSet;
use std::sync::LazyLock;

use isomix::formula::{Design, columns};
use isomix::input::Tables;
use isomix::settings::Preset;
use isomix::{Settings, Study};
use isomix_fuzz::{accepted, analysis, assert_reopens};

/// Its own formula names every column, so that the study has them all.
static ANALYSIS: LazyLock<(Settings, Tables)> =
    LazyLock::new(|| analysis(include_bytes!("../studies/covariates.txt")).unwrap());
static STUDY: LazyLock<Study> = LazyLock::new(|| Study::read(ANALYSIS.0.clone(), &ANALYSIS.1).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    if accepted(columns(text)).is_none() {
        return;
    }
    for preset in [None, Some(Preset::Mixsiar)] {
        let settings = Settings { formula: Some(text.into()), preset, ..ANALYSIS.0.clone() };
        // Reading the tables is slow, so it waits until the formula is known to make a design.
        let Some(design) = accepted(Design::new(&Study { settings: settings.clone(), ..STUDY.clone() })) else {
            return;
        };
        check(&design);
        assert_reopens(Study::read(settings, &ANALYSIS.1).expect("the design has found its columns"));
    }
});

fn check(design: &Design) {
    let names: HashSet<&String> = design.effects.iter().map(|effect| &effect.name).collect();
    assert_eq!(names.len(), design.effects.len(), "two effects have one name");
    let (coefficients, groups) = (design.coefficients(), design.groups.iter());
    let reported = groups.map(|group| &group.loadings).chain(coefficients.iter().map(|each| &each.loadings));
    for loadings in design.diets.iter().chain(reported) {
        assert!(loadings.is_sorted_by(|a, b| a.0 < b.0));
        assert!(loadings.iter().all(|&(effect, weight)| effect < names.len() && weight.is_normal()));
    }
    for group in &design.groups {
        accepted(design.at(&group.values));
    }
    assert!(design.notes().iter().all(|note| !note.text.is_empty()));
}

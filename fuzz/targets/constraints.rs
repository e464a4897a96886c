//! Constraints, one on each line, through the study's reader to its model.

#![no_main]

use std::sync::LazyLock;

use isomix::input::Tables;
use isomix::settings::Constraints;
use isomix::{Settings, Study};
use isomix_fuzz::{accepted, analysis, assert_reopens};

/// Its sources have awkward names, and one is absent from a level.
static ANALYSIS: LazyLock<(Settings, Tables)> =
    LazyLock::new(|| analysis(include_bytes!("../studies/sources.txt")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let constraints = Some(Constraints::Shared(text.lines().map(String::from).collect()));
    let settings = Settings { constraints, ..ANALYSIS.0.clone() };
    if let Some(study) = accepted(Study::read(settings, &ANALYSIS.1)) {
        assert!(study.constraints.len() >= text.lines().count(), "a constraint was lost");
        assert_reopens(study);
    }
});

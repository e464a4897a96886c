//! Delimited tables with their headers and numbers, through a checked study to its model.

#![no_main]

use isomix::Study;
use isomix_fuzz::{accepted, analysis, assert_reopens};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(study) = analysis(bytes).and_then(|(settings, tables)| accepted(Study::read(settings, &tables))) {
        assert_reopens(study);
    }
});

//! Sums of sources as `--combine` takes them, and the lists and pairs that other flags take.

#![no_main]

use isomix::Settings;
use isomix::insight::{Combination, Sum};
use isomix_fuzz::accepted;

const SOURCES: [&str; 10] = ["A", "B", "C3", "1", "δ", "Sea grass", "Chl+Cya", "a=b", "x,y", "'Opihi"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (sources, texts) = (SOURCES.map(String::from), Vec::from_iter(text.lines().map(String::from)));
    if let Some(combination) = accepted(Combination::parse(&texts, &sources)) {
        check(&combination, &sources);
    }
    for key in ["tracers", "prior", "absent", "discrimination", "constraints"] {
        if let Some(value) = accepted(Settings::parse_flag(key, text)) {
            accepted(Settings::from_map([(key.into(), value)].into_iter().collect()));
        }
    }
});

fn check(combination: &Combination, sources: &[String]) {
    let mut used: Vec<usize> = combination.sums.iter().flat_map(|sum| sum.sources.clone()).collect();
    used.sort_unstable();
    assert!(used.into_iter().eq(0..sources.len()), "each source is in exactly one sum");
    for sum in &combination.sums {
        assert!(!sum.name.trim().is_empty() && !sum.name.contains(char::is_control), "{sum:?}");
        if sum.sources.len() > 1 {
            let spelled = Sum::of(sum.sources.clone(), sources);
            let again = Combination::parse(std::slice::from_ref(&spelled.name), sources).expect("it reads back");
            assert!(again.sums.contains(&spelled));
        }
    }
}

//! How often each note fires in studies that the model describes. docs/evidence.md has the figures:
//!
//!     cargo test -p isomix --test insight false_alarms -- --ignored --nocapture

use std::collections::BTreeMap;

use isomix::insight::findings;
use rayon::prelude::*;
use serde_json::json;

use crate::recipe::{Kind, Recipe};
use crate::*;

const STUDIES: u64 = 200;

#[test]
#[ignore = "a measurement that takes a minute"]
fn warnings_are_rare_in_clean_studies() {
    let with = |settings| Recipe { settings, ..Recipe::default() };
    let designs = [
        ("3 sources, 20 mixtures", with(json!({}))),
        ("4 sources, 200 mixtures", Recipe { sources: 4, mixtures: 200, ..with(json!({})) }),
        ("raw sources", Recipe { kind: Kind::Raw(10), correlation: 0.3, ..with(json!({})) }),
        (
            "formula",
            Recipe { mixtures: 40, sex: 0.5, region: 0.5, ..with(json!({ "formula": "~ Sex + (1 | Region)" })) },
        ),
        ("10 single mixtures", Recipe { mixtures: 10, regions: 10, ..with(json!({ "by": "Region" })) }),
    ];
    for (name, recipe) in designs {
        let notes = |seed| {
            let fit = fit(&Recipe { seed, ..recipe.clone() }.simulate());
            let asked = [("resolve", json!({})), ("compare", json!({ "refits": 0 }))];
            let asked = asked.into_iter().flat_map(|(name, options)| answer(&fit, name, options).notes);
            let codes = asked.chain(findings(&fit)).map(|note| note.code);
            codes.collect::<std::collections::BTreeSet<String>>()
        };
        let mut counts = BTreeMap::<String, u64>::new();
        let all: Vec<String> = (1..=STUDIES).into_par_iter().flat_map_iter(notes).collect();
        all.into_iter().for_each(|code| *counts.entry(code).or_default() += 1);
        println!("{name}, of {STUDIES}: {counts:?}");
        for code in ["unexplained_mixtures", "poor_coverage", "excess_spread"] {
            // Four standard errors above the 1% that each is allowed.
            assert!(counts.get(code).is_none_or(|&count| count <= 8), "{code}");
        }
    }
}

#[test]
#[ignore = "a measurement that takes a minute"]
fn planted_groupings_come_first() {
    for (sources, clusters) in [(8, 4), (20, 4)] {
        let is_found = |&seed: &u64| {
            let resolved = answer(&fit(&clustered(sources, clusters, seed)), "resolve", json!({}));
            resolved.tables[0].text("combine").unwrap().first() == Some(&planted(sources, clusters).as_str())
        };
        let found = (1..=20_u64).into_par_iter().filter(is_found).count();
        println!("{sources} sources in {clusters} clusters: found first in {found} of 20");
        assert!(found >= 18);
    }
}

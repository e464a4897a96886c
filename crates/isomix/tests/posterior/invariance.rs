//! What the posterior must not depend on.

use isomix::random::Random;
use isomix::{Fit, Study};
use serde_json::json;

use crate::recipe::{Kind, Recipe, Rows, Simulated};
use crate::{assert_agree, fit, part, share};

/// Studies of every kind of source, with and without a formula.
fn studies() -> impl Iterator<Item = Simulated> {
    let kinds = [Kind::Known, Kind::Summarised(8), Kind::Raw(8)];
    let settings = [json!({}), json!({ "error": "additive" }), json!({ "formula": "~ Sex + Length + (1 | Region)" })];
    (0..9).map(move |i| {
        let (kind, settings, seed) = (kinds[i % 3], settings[i / 3].clone(), i as u64);
        let recipe =
            Recipe { sources: 4, mixtures: 24, sex: 0.5, region: 0.4, discrimination: Some(0.3), ..Recipe::default() };
        Recipe { kind, settings, seed, concentration: i % 2 == 0, by_region: i >= 6, ..recipe }.simulate()
    })
}

/// Asserts that `change` leaves each share as it was, in the group that `relabel` names.
fn assert_invariant(change: impl Fn(&mut Simulated), relabel: impl Fn(&str) -> String) {
    for mut study in studies() {
        let before = part(study.study());
        change(&mut study);
        let after = part(study.study());
        for group in &before.model.design.groups {
            for source in &before.model.study.sources {
                assert_agree(share(&before, &group.label, source), share(&after, &relabel(&group.label), source));
            }
        }
    }
}

fn tables(study: &mut Simulated) -> impl Iterator<Item = &mut Rows> {
    [&mut study.mixtures, &mut study.sources].into_iter().chain(&mut study.discrimination)
}

fn rescale(table: &mut Rows, header: &str, factor: f64, offset: f64) {
    if let Some(column) = table[0].iter().position(|name| name == header) {
        table[1..]
            .iter_mut()
            .for_each(|row| row[column] = (row[column].parse::<f64>().unwrap() * factor + offset).to_string());
    }
}

#[test]
fn units_and_offsets_do_not_matter() {
    let change = |study: &mut Simulated| {
        for (index, table) in tables(study).enumerate() {
            let offset = if index < 2 { 0.7 } else { 0.0 };
            for (header, factor, offset) in [("t0x", 1e-4, offset), ("Meant0x", 1e-4, offset), ("SDt0x", 1e-4, 0.0)] {
                rescale(table, header, factor, offset);
            }
            rescale(table, "Conct1x", 100.0, 0.0);
            rescale(table, "Length", 25.4, -3.0);
        }
    };
    assert_invariant(change, str::to_owned);
}

#[test]
fn the_order_of_rows_sources_and_levels_does_not_matter() {
    let shuffle = |study: &mut Simulated| {
        let mut random = Random::new(3, 0);
        for table in tables(study) {
            (2..table.len()).for_each(|row| table.swap(row, 1 + random.index(row)));
        }
    };
    assert_invariant(shuffle, str::to_owned);
}

#[test]
fn the_order_of_columns_and_tracers_does_not_matter() {
    let reverse = |study: &mut Simulated| {
        tables(study).flatten().for_each(|row| row[1..].reverse());
        study.settings["tracers"].as_array_mut().unwrap().reverse();
    };
    assert_invariant(reverse, str::to_owned);
}

#[test]
fn the_names_of_levels_do_not_matter() {
    let rename = |name: &str| match name {
        "r0" => "west".to_owned(),
        "r2" => "east".to_owned(),
        "F" => "vixen".to_owned(),
        other => other.to_owned(),
    };
    let relabel = |label: &str| {
        label.split_once('=').map_or(String::new(), |(column, level)| format!("{column}={}", rename(level)))
    };
    assert_invariant(|study| tables(study).flatten().flatten().for_each(|cell| *cell = rename(cell)), relabel);
}

fn on_threads(threads: usize, study: Study) -> Fit {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| fit(study))
}

#[test]
fn one_thread_and_four_give_the_same_draws() {
    let by = Recipe { mixtures: 30, settings: json!({ "by": "Region" }), ..Recipe::default() };
    let many_cells = Recipe {
        mixtures: 4000,
        length: 0.5,
        settings: json!({ "formula": "~ Length", "ess": 100 }),
        ..Recipe::default()
    };
    for recipe in [Recipe::default(), by, many_cells] {
        let [one, four] = [1, 4].map(|threads| on_threads(threads, recipe.study()));
        assert!(one.parts.iter().zip(&four.parts).all(|(a, b)| a.draws == b.draws));
    }
}

#[test]
fn a_level_of_by_gets_the_draws_of_its_rows_alone() {
    let mut study =
        Recipe { mixtures: 30, by_region: true, settings: json!({ "by": "Region" }), ..Recipe::default() }.simulate();
    let together = fit(study.study());
    study.mixtures.retain(|row| ["Region", "r1"].contains(&row[2].as_str()));
    study.settings.as_object_mut().unwrap().remove("by");
    assert_eq!(together.parts[1].level(), Some("r1"));
    assert!(together.parts[1].draws == part(study.study()).draws);
}

#[test]
fn another_seed_gives_other_draws() {
    let [a, b] = [1, 2].map(|seed| part(Recipe { settings: json!({ "seed": seed }), ..Recipe::default() }.study()));
    assert_ne!(a.draws.get().parameters[0][..10], b.draws.get().parameters[0][..10]);
    assert_agree(a.summary(0, 0), b.summary(0, 0));
}

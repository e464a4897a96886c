//! The indices, the wide table and the citation, against the tables that they come from.

use std::sync::LazyLock;

use isomix::answers::{draws_table, parameters_table};
use isomix::methods::{Citation, methods};

use crate::recipe::Recipe;
use crate::*;

static PACKS: LazyLock<Fit> = LazyLock::new(|| {
    let settings = json!({ "formula": "~ (1 | Region/Pack)" });
    let recipe = Recipe { mixtures: 60, region: 1.0, pack: 0.5, spread: 0.5, ..Recipe::default() };
    fit(&Recipe { discrimination: Some(0.3), by_tissue: true, settings, ..recipe }.simulate())
});

/// A group's diet at each draw.
fn diets(group: &str) -> Vec<[f64; 3]> {
    let table = draws_table(&PACKS);
    let rows = table.text("group").unwrap().into_iter().enumerate().filter(|(_, label)| *label == group);
    rows.map(|(row, _)| ["S0", "S1", "S2"].map(|source| table.numbers(source).unwrap()[row])).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn indices_follow_their_definitions_draw_by_draw() {
    let found = answer(&PACKS, "variation", json!({}));
    let index = |group, index| cell(&found.tables[0], &[("group", group), ("index", index)], "mean");
    let from_even = |diet: &[f64; 3]| diet.iter().map(|share| (share - 1.0 / 3.0).powi(2)).sum::<f64>().sqrt();
    let expected = mean(diets("Region=r1").iter().map(|diet| from_even(diet) / from_even(&[1.0, 0.0, 0.0])));
    assert_near(index("Region=r1", "specialisation"), expected, 1e-9);
    let overlap = |one, other| {
        let apart = |(p, q): ([f64; 3], [f64; 3])| (0..3).map(|k| (p[k] - q[k]).abs()).sum::<f64>();
        1.0 - mean(diets(one).into_iter().zip(diets(other)).map(apart)) / 2.0
    };
    assert_near(index("Region=r1", "similarity"), overlap("Region=r1", "average"), 1e-9);
    let pairs = found.table("overlap").unwrap();
    let pair = cell(pairs, &[("group", "Region=r0"), ("other_group", "Region=r2")], "mean");
    assert_near(pair, overlap("Region=r0", "Region=r2"), 1e-9);
    assert_eq!(pairs.rows(), 3 + 15);
    let breadths = ["Region=r0", "Region=r1", "Region=r2"].map(|group| index(group, "breadth"));
    let population = cell(found.table("population").unwrap(), &[("term", "Region"), ("index", "breadth")], "mean");
    assert_near(population, mean(breadths.into_iter()), 1e-9);
    for (quantity, parameter) in [("sd", "tau"), ("share", "variance_share")] {
        let component = cell(found.table("components").unwrap(), &[("term", "Region"), ("quantity", quantity)], "q50");
        let keys = [("term", "Region"), ("parameter", parameter)];
        assert_near(component, cell(&parameters_table(&PACKS), &keys, "q50"), 1e-12);
    }
}

#[test]
fn the_wide_table_has_the_summarys_numbers() {
    let summary = answer(&PACKS, "summary", json!({})).tables.remove(0);
    let of = |group| ["mean", "q2.5", "q97.5"].map(|name| cell(&summary, &[("group", group), ("source", "S1")], name));
    let table = answer(&PACKS, "tabulate", json!({})).tables.remove(0);
    assert_eq!(table.headers(), ["group", "diet", "S0", "S1", "S2"]);
    let row = |table: &Table, row: usize| ["group", "diet", "S1"].map(|name| table.text(name).unwrap()[row]).join("|");
    let [mean, lower, upper] = of("average");
    assert_eq!(row(&table, 0), format!("All|average|{mean:.2} ({lower:.2} to {upper:.2})"));
    let options = json!({ "groups": "Region", "percent": true, "digits": 1 });
    let [mean, lower, upper] = of("Region=r0").map(|share| 100.0 * share);
    let expected = format!("Region=r0|typical|{mean:.1} ({lower:.1} to {upper:.1})");
    assert_eq!(row(&answer(&PACKS, "tabulate", options).tables[0], 0), expected);
    assert!(row(&answer(&PACKS, "tabulate", json!({ "average": "Sex" })).tables[0], 1).starts_with("Sex=M|average|"));
    assert!(refusal(&PACKS, "tabulate", json!({ "digits": 30 })).contains("from 0 to 6"));
}

#[test]
fn the_methods_give_the_discrimination_and_cite_the_release() {
    let found = methods(&PACKS);
    for phrase in ["for S0 where Tissue was hair, 1 ± 0.3 in t0x and", "for S2 where Tissue was blood, 3 ± 0.36 in"] {
        assert!(found.paragraph.contains(phrase), "{}", found.paragraph);
    }
    let citation = Citation::CURRENT.to_string();
    assert!(found.references.contains(&citation));
    for field in ["title: ", "version: ", "  - name: "] {
        let value = include_str!("../../../../CITATION.cff").lines().find_map(|line| line.strip_prefix(field)).unwrap();
        assert!(citation.contains(value.trim_matches('"')), "{value}");
    }
}

use isomix::geometry::warnings;
use isomix::random::Random;
use serde_json::json;

use crate::recipe::{Kind, Recipe};
use crate::*;

/// Rows of `label,x,y` scattered around a point.
fn cloud(label: &str, rows: usize, (x, y): (f64, f64)) -> String {
    let random = &mut Random::new(1, rows as u64);
    (0..rows).map(|_| format!("{label},{},{}\n", x + 0.35 * random.normal(), y + 0.35 * random.normal())).collect()
}

fn warning(rows: &str, settings: serde_json::Value) -> Option<String> {
    warnings(&study(&format!("G,x,y\n{rows}"), TRIANGLE, settings)).pop().map(|note| note.text)
}

#[test]
fn scatter_across_an_edge_is_no_cause_for_a_warning() {
    for rows in [1, 2, 20, 20_000] {
        assert_eq!(warning(&cloud("a", rows, (5.0, 0.0)), json!({})), None);
    }
}

#[test]
fn a_mean_outside_is_named_with_its_tracer() {
    let text = warning(&cloud("a", 20, (5.0, -1.0)), json!({})).unwrap();
    assert!(text.starts_with("No diet of these sources can make the mean of the mixtures. It is "), "{text}");
    assert!(text.contains("too low in `y`. Look for a missing source"), "{text}");
}

#[test]
fn one_group_outside_is_named_under_by_and_under_a_formula() {
    let rows = cloud("a", 20, (3.0, 3.0)) + &cloud("b", 10, (-1.0, 3.0));
    for settings in [json!({ "by": "G" }), json!({ "formula": "~ G" })] {
        assert!(warning(&rows, settings).unwrap().contains("make the mean of `G=b`. "));
    }
}

#[test]
fn a_mistyped_mixture_is_named_by_its_row() {
    let text = warning(&(cloud("a", 20, (3.0, 3.0)) + "a,3,30\n"), json!({})).unwrap();
    assert!(text.contains("make the mixtures in row 22 (") && text.contains("too high in `y`"), "{text}");
    assert!(warning("a,-4,3\n", json!({})).unwrap().contains("row 2 "));
}

#[test]
fn doubtful_discrimination_and_measurement_error_excuse_a_gap() {
    let doubtful = json!({ "discrimination": { "x": 0, "y": 0 }, "discrimination_sd": { "x": 1, "y": 1 } });
    assert_eq!(warning(&cloud("a", 200, (5.0, -1.0)), doubtful), None);
    assert_eq!(warnings(&study("x,SD x,y,SD y\n-4,3,3,3\n", TRIANGLE, json!({}))), []);
}

#[test]
fn clean_studies_seldom_raise_it() {
    let recipe = |seed: u64| {
        let random = &mut Random::new(seed, 0);
        let (sources, kind) = (2 + random.index(5), [Kind::Known, Kind::Summarised(5), Kind::Raw(10)][random.index(3)]);
        Recipe {
            sources,
            kind,
            tracers: [1, 2, 2, 3, 10][random.index(5)],
            mixtures: [5, 20, 200][random.index(3)],
            correlation: if kind == Kind::Raw(10) { 0.6 } else { 0.0 },
            xi: [0.2, 1.0, 4.0][random.index(3)],
            diet: Some(random.dirichlet(&vec![0.3; sources])),
            concentration: seed.is_multiple_of(2),
            seed,
            ..Recipe::default()
        }
    };
    let alarms = (0..600).filter(|&seed| !warnings(&recipe(seed).study()).is_empty()).count();
    // The warning allows itself 1%; this is that plus three binomial SDs.
    assert!(alarms <= 13, "{alarms} false alarms");
}

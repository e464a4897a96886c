use isomix::diagnostics::chi_squared_tail;
use isomix::geometry::{check, placements};
use isomix::random::Random;
use isomix::table::Values;
use serde_json::json;

use crate::recipe::Recipe;
use crate::*;

#[test]
fn the_tutorial_has_its_exact_values() {
    let answer = check(&tutorial()).unwrap();
    assert_close(numbers(&answer, "ranges", "solution"), &[0.3616, 0.1372, 0.1593, 0.3419], 5e-5);
    assert_close(numbers(&answer, "directions", "loading"), &[-0.463, 0.429, -0.531, 0.565], 5e-4);
    assert_close(numbers(&answer, "ranges", "min"), &[0.223, 0.0, 0.0, 0.161], 5e-4);
    assert_close(numbers(&answer, "ranges", "max"), &[0.510, 0.266, 0.329, 0.511], 5e-4);
    assert_eq!(text(&answer, "ranges", "solution_kind"), ["minimum norm"; 4]);
    let codes: Vec<&str> = answer.notes.iter().map(|note| note.code.as_str()).collect();
    assert_eq!(codes, ["no_discrimination", "free_directions", "arbitrary_solution", "polygon"]);
}

#[test]
fn a_triangle_has_one_diet_inside_and_a_nearest_one_outside() {
    let answer = check(&study("G,x,y\nin,2,3\nout,-4,3\n", TRIANGLE, json!({ "by": "G" }))).unwrap();
    assert_eq!(text(&answer, "ranges", "group")[2..4], ["G=in", "G=out"]);
    assert_eq!(text(&answer, "ranges", "solution_kind")[2..4], ["exact", "nearest"]);
    assert_close(numbers(&answer, "ranges", "solution"), &[0.5, 0.2, 0.3, 0.7, 0.0, 0.3], 1e-9);
    assert_close(&numbers(&answer, "ranges", "max")[..3], &[0.5, 0.2, 0.3], 1e-9);
    assert!(numbers(&answer, "ranges", "min")[3..].iter().all(|min| min.is_nan()));
    assert_eq!(flags(&answer, "mixtures", "inside"), [true, false]);
    assert_close(numbers(&answer, "mixtures", "distance"), &[0.0, 4.0 / (0.5 * 0.7f64.hypot(0.3))], 1e-9);
    assert!(["determined", "no_exact_solution", "outside_polygon"].iter().all(|code| has_note(&answer, code)));
}

#[test]
fn the_probability_of_being_inside_is_the_normal_one_at_an_edge() {
    // With one tracer, a mixture near the low source is inside when that source falls below it.
    let sources = "Source,Mean x,SD x\nA,0,0.6\nB,50,1\n";
    let settings = json!({ "discrimination": { "x": 2 }, "discrimination_sd": { "x": 0.8 } });
    let answer = check(&study("x\n1\n2\n3\n20\n-9\n", sources, settings)).unwrap();
    assert_close(
        numbers(&answer, "mixtures", "probability"),
        &[0.1587, 0.5, 0.8413, 1.0, 0.0],
        4.0 * 0.5 / 1000f64.sqrt(),
    );
    let answer = check(&study("x,y\n5,0\n3,3\n", TRIANGLE, json!({}))).unwrap();
    assert_close(numbers(&answer, "mixtures", "probability"), &[0.5, 1.0], 4.0 * 0.5 / 1000f64.sqrt());
}

#[test]
fn concentration_bends_the_polygon() {
    let sources = "Source,Mean x,Mean y,Conc x,Conc y\nA,0,0,1,1\nB,10,0,9,1\nC,0,10,1,9\n";
    // Half B and half C make (9, 9), far beyond the straight edge.
    let mixtures = "G,x,y\na,8.9,8.9\nb,9.1,9.1\nc,6,1\n";
    let answer = check(&study(mixtures, sources, json!({ "by": "G" }))).unwrap();
    assert!(numbers(&answer, "mixtures", "distance").iter().map(|&distance| distance > 0.0).eq([false, true, false]));
    assert_eq!(numbers(&answer, "mixtures", "probability"), [1.0, 0.0, 1.0]);
    let solution = numbers(&answer, "ranges", "solution");
    assert_close(&solution[3..6], &[0.0, 0.5, 0.5], 1e-4);
    let [a, b, c] = solution[6..] else { panic!() };
    assert_close(&[90.0 * b / (a + 9.0 * b + c), 90.0 * c / (a + b + 9.0 * c)], &[6.0, 1.0], 1e-9);
    let straight = placements(&study(mixtures, sources, json!({ "concentration": false })));
    assert_eq!(straight.iter().map(|place| place.inside).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn sources_that_span_fewer_dimensions_than_the_tracers_use_the_distance() {
    let sources = "Source,Mean x,SD x,Mean y,SD y\nA,0,1,0,1\nB,10,1,0,1\n";
    let answer = check(&study("x,y\n5,0.7\n5,-0.7\n5,3\n5,\n", sources, json!({}))).unwrap();
    assert_eq!(flags(&answer, "mixtures", "inside"), [true, true, false, true]);
    assert_close(&numbers(&answer, "mixtures", "probability")[..1], &[chi_squared_tail(0.98, 1.0)], 1e-9);
    assert_close(&[chi_squared_tail(3.0, 2.0), chi_squared_tail(31.41043, 20.0)], &[(-1.5f64).exp(), 0.05], 1e-7);
}

#[test]
fn every_diet_lies_within_the_ranges_of_its_own_mixture_in_any_dimension() {
    let random = &mut Random::new(1, 0);
    for (sources, tracers, seed) in [(5, 1, 1), (6, 3, 2), (9, 5, 3), (4, 3, 4), (3, 6, 5), (20, 2, 6)] {
        let mut study =
            Recipe { sources, tracers, mixtures: 1, concentration: true, seed, ..Recipe::default() }.study();
        let diet = random.dirichlet(&vec![3.0; sources]);
        let amounts = study.source_levels[0].concentration.clone().unwrap();
        let means: Vec<f64> = (0..sources * tracers)
            .map(|at| study.profiles[at / tracers].data.moments(at % tracers, tracers).0)
            .collect();
        let mix = |diet: &[f64]| -> Vec<f64> {
            let sum = |j: usize, power: i32| {
                (0..sources)
                    .map(|k| diet[k] * amounts[k * tracers + j] * means[k * tracers + j].powi(power))
                    .sum::<f64>()
            };
            (0..tracers).map(|j| sum(j, 1) / sum(j, 0)).collect()
        };
        study.mixtures.values = mix(&diet);
        let answer = check(&study).unwrap();
        let (min, max) = (numbers(&answer, "ranges", "min"), numbers(&answer, "ranges", "max"));
        assert!((0..sources).all(|k| min[k] - 1e-7 <= diet[k] && diet[k] <= max[k] + 1e-7), "{min:?} {max:?} {diet:?}");
        assert_close(&mix(numbers(&answer, "ranges", "solution")), &mix(&diet), 1e-7);
        let directions = numbers(&answer, "directions", "loading");
        assert_eq!(directions.len() / sources, (sources - 1).saturating_sub(tracers));
        for direction in directions.chunks(sources) {
            let moved: Vec<f64> = diet.iter().zip(direction).map(|(share, step)| share + 0.01 * step).collect();
            assert_close(&mix(&moved), &mix(&diet), 1e-7);
        }
    }
}

#[test]
fn constraints_narrow_the_ranges_or_exclude_them() {
    let limited =
        |constraint| check(&study("d13C,d15N\n-24,7.5\n", TUTORIAL_SOURCES, json!({ "constraints": [constraint] })));
    assert_close(&numbers(&limited("C4 <= 0.1").unwrap(), "ranges", "max")[1..2], &[0.1], 1e-9);
    assert!(has_note(&limited("C4 >= 0.6").unwrap(), "constraints_exclude"));
}

#[test]
fn alike_sources_and_useless_tracers_are_named() {
    let sources = "Source,Mean x,SD x,Mean y,SD y\nA,0,1,5,1\nB,10,1,5.1,1\nC,11,1,5.1,1\n";
    let answer = check(&study("x,y\n5,5\n6,5.2\n", sources, json!({}))).unwrap();
    assert_eq!(flags(&answer, "pairs", "alike"), [true, false, false]);
    assert_close(&numbers(&answer, "pairs", "distance")[..1], &[1.0], 1e-9);
    let said = |code: &str| &answer.notes.iter().find(|note| note.code == code).unwrap().text;
    assert!(said("alike_sources").contains("`B` from `C`") && said("weak_tracers").contains("in `y`."));
    let widening = numbers(&answer, "tracers", "widening");
    assert!(widening[0] > 1.2 && widening[1] < 1.01, "{widening:?}");
}

#[test]
fn groups_follow_the_formula_and_each_level_has_its_own_sources() {
    let sources = "Source,Site,Mean x,SD x\nA,all,0,1\nB,coast,10,1\nB,inland,20,1\nC,coast,5,1\n";
    let mixtures = "Site,Age,Size,x\ncoast,F,1,4\ncoast,M,2,6\ninland,F,4,4\ninland,M,3,8\n";
    let settings = json!({ "formula": "~ Age + Size", "sources_by": "Site", "absent": { "C": ["inland"] } });
    let answer = check(&study(mixtures, sources, settings)).unwrap();
    let mut groups = text(&answer, "ranges", "group");
    groups.dedup();
    assert_eq!(groups[..4], ["Site=coast", "Site=inland", "Age=F/Site=coast", "Age=F/Site=inland"]);
    assert_close(&numbers(&answer, "ranges", "solution")[3..5], &[0.7, 0.3], 1e-9);
    assert_eq!(answer.table("freedom").unwrap().column("free"), Some(&Values::Integer(vec![1, 0])));
}

#[test]
fn units_and_offsets_change_nothing() {
    let rescaled = "Source,Mean x,SD x,Mean y,SD y\nA,0.7,5e-5,0,5e5\nB,0.701,5e-5,0,5e5\nC,0.7,5e-5,1e7,5e5\n";
    let one = check(&study("x,y\n2,3\n-0.3,3\n", TRIANGLE, json!({}))).unwrap();
    let other = check(&study("x,y\n0.7002,3e6\n0.69997,3e6\n", rescaled, json!({}))).unwrap();
    for (table, column) in
        [("ranges", "solution"), ("mixtures", "probability"), ("mixtures", "distance"), ("tracers", "widening")]
    {
        assert_close(numbers(&one, table, column), numbers(&other, table, column), 1e-6);
    }
}

#[test]
fn sources_without_sds_draw_no_polygons() {
    let says_drawn = |sources: &str| {
        let answer = check(&study("x,y\n2,2\n3,1\n", sources, json!({}))).unwrap();
        answer.notes.iter().any(|note| note.text.contains("polygons"))
    };
    assert!(says_drawn(TRIANGLE) && !says_drawn("Source,Mean x,Mean y\nA,0,0\nB,10,0\nC,0,10\n"));
}

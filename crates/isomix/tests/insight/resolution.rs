//! Sums, priors and resolved groupings.

use isomix::insight::{Covariance, findings, resolved_groupings};
use isomix::random::Random;
use serde_json::json;

use crate::*;

#[test]
fn the_tutorials_four_sources_resolve_as_two_sums() {
    let fit = fit(&tutorial(4, FOUR, json!({ "ess": 20000 })));
    let resolved = answer(&fit, "resolve", json!({}));
    let groupings = resolved.table("groupings").unwrap();
    assert_eq!(groupings.text("combine").unwrap(), [["C3+SPOM,C4+Algae"; 2], ["C3+C4,Algae+SPOM"; 2]].concat());
    // The exact values are by quadrature, and are given to the digits shown.
    assert_near(cell(groupings, &[("sum", "C3+SPOM")], "mean"), 0.700, 0.001);
    assert_near(cell(groupings, &[("sum", "C3+SPOM")], "sd"), 0.0194, 0.0005);
    assert_near(cell(groupings, &[("sum", "C3+SPOM")], "narrower"), 3.9, 0.12);
    assert_near(cell(groupings, &[("sum", "C3+C4")], "sd"), 0.025, 0.001);
    let correlations = resolved.table("correlations").unwrap();
    assert_near(cell(correlations, &[("source", "C3"), ("other", "SPOM")], "correlation"), -0.989, 0.0012);
    assert_eq!(codes(&findings(&fit)), ["resolved_grouping"]);
}

#[test]
fn the_tutorials_three_sources_are_all_resolved() {
    let fit = fit(&tutorial(3, THREE, json!({})));
    assert_eq!(codes(&answer(&fit, "resolve", json!({})).notes), ["all_resolved"]);
    assert_eq!(findings(&fit), []);
}

#[test]
fn planted_groupings_are_found() {
    for (sources, clusters) in [(8, 4), (8, 2), (20, 4), (20, 5)] {
        let resolved = answer(&fit(&clustered(sources, clusters, 1)), "resolve", json!({}));
        assert_eq!(resolved.tables[0].text("combine").unwrap()[0], planted(sources, clusters));
    }
}

#[test]
fn groupings_are_found_among_more_sources_than_can_be_enumerated() {
    let (random, mut draws) = (&mut Random::new(1, 0), vec![Vec::new(); 60]);
    for _ in 0..4000 {
        for (cluster, total) in random.dirichlet(&[5000.0; 6]).into_iter().enumerate() {
            let members = draws.iter_mut().skip(cluster).step_by(6);
            members.zip(random.dirichlet(&[1.0; 10])).for_each(|(draws, share)| draws.push(total * share));
        }
    }
    let found = resolved_groupings(&Covariance::of(&draws), &Covariance::dirichlet(&[1.0; 60]));
    assert_eq!(found[0].sums, (0..6).map(|first| (first..60).step_by(6).collect()).collect::<Vec<Vec<usize>>>());
}

#[test]
fn the_prior_alone_resolves_no_sum_however_large() {
    for weight in [0.01, 1.0, 50.0] {
        let prior = Covariance::dirichlet(&[weight; 16]);
        assert_eq!(resolved_groupings(&prior, &prior), []);
    }
}

#[test]
fn a_sum_shows_the_prior_that_it_implies_and_the_truth() {
    let truth = json!({ "C3": 0.4, "C4": 0.1, "Algae": 0.2, "SPOM": 0.3 });
    let fit = fit(&tutorial(4, FOUR, json!({ "truth": truth })));
    let table =
        answer(&fit, "summary", json!({ "combine": "depleted = c3 + `SPOM`", "interval": 0.5 })).tables.remove(0);
    assert_eq!(table.text("source").unwrap(), ["depleted", "C4", "Algae"]);
    assert_near(table.numbers("mean").unwrap().iter().sum(), 1.0, 1e-12);
    let depleted = |column| cell(&table, &[("source", "depleted")], column);
    // Two of four flat shares add to a Beta(2, 2).
    assert_near(depleted("prior_mean"), 0.5, 1e-12);
    assert_near(depleted("prior_sd"), 0.05_f64.sqrt(), 1e-12);
    assert_near(depleted("truth"), 0.7, 1e-12);
    let shares = &fit.parts[0].draws.get().parameters;
    let inside =
        shares[0].iter().zip(&shares[3]).filter(|(a, b)| (depleted("q25")..depleted("q75")).contains(&(*a + *b)));
    assert_near(inside.count() as f64 / shares[0].len() as f64, 0.5, 0.002);
}

#[test]
fn a_constraint_is_part_of_the_prior() {
    let fit = fit(&tutorial(3, THREE, json!({ "constraints": ["C3 > Algae"] })));
    let shares = answer(&fit, "resolve", json!({})).tables.remove(1);
    // C3 is the larger of a uniform split of two thirds; the error of 2,000 draws is 0.005.
    assert_near(cell(&shares, &[("source", "C3")], "prior_mean"), 0.5, 0.02);
}

#[test]
fn bad_sums_are_refused_with_the_cause() {
    let fit = fit(&tutorial(4, FOUR, json!({})));
    let refused = |combine| refusal(&fit, "summary", json!({ "combine": combine }));
    assert!(refused(json!("a=C3+SPON")).contains("Did you mean `SPOM`?"));
    assert!(refused(json!(["a=C3+SPOM", "b=C3+C4"])).contains("`C3` is in both `a` and `b`"));
    assert!(refused(json!("C3+C3")).contains("twice"));
    assert!(refused(json!("C4=C3+SPOM")).contains("two different shares"));
    for malformed in ["a=", "=C3", "a=b=C3", "C3+", "`C3+C4"] {
        assert!(refused(json!(malformed)).contains("cannot be read"), "{malformed}");
    }
    assert!(refusal(&fit, "summary", json!({ "interval": 1 })).contains("between 0 and 1"));
}

#[test]
fn a_lone_sum_is_said_to_be_the_rest() {
    let notes = answer(&fit(&clustered(3, 2, 1)), "resolve", json!({})).notes;
    assert!(notes[0].text.contains("resolve S0+S2 (") && notes[0].text.contains("left after `S1`"), "{notes:?}");
}

#[test]
fn a_difference_names_its_interval_exactly() {
    let asked = json!({ "sources": ["S0", "S1"], "interval": 0.975 });
    assert!(answer(&fit(&clustered(3, 2, 1)), "contrast", asked).notes[0].text.contains("(97.5% interval)"));
}

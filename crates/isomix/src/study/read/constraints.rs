//! Constraints on the shares, and whether any diet can meet them.

use std::collections::BTreeMap;

use super::lookup::at_level;
use super::{Outline, inequality};
use crate::base::limits::{MAX_CONSTRAINTS, MAX_FORMULA_CHARS, at_most};
use crate::findings::Findings;
use crate::settings::place;
use crate::study::{Constraint, SourceLevel, innermost};

/// The least slack, in shares, that the constraints must leave. It is above the solver's tolerance.
const LEAST_SLACK: f64 = 1e-6;

pub fn read(outline: &Outline, levels: Option<&[SourceLevel]>, findings: &mut Findings) -> Vec<Constraint> {
    let settings = outline.settings;
    let mut constraints = Vec::new();
    for text in settings.constraints.iter().flatten().take(MAX_CONSTRAINTS) {
        let short = at_most(text.chars().count(), MAX_FORMULA_CHARS, "characters in one", &place("constraints"));
        constraints.extend(
            findings.keep(short.and_then(|()| inequality::parse(text, &outline.sources))).into_iter().flatten(),
        );
    }
    // A chain such as `A < B < C` holds several, and naming a conflict solves a program for each.
    let few = at_most(constraints.len(), 2 * MAX_CONSTRAINTS, "comparisons in all", &place("constraints"));
    if constraints.is_empty() || findings.keep(few).is_none() {
        return constraints;
    }
    // Each level's diet must be able to meet them with the sources that it has.
    let mut menus = BTreeMap::from([(vec![true; outline.sources.len()], String::new())]);
    for (index, level) in levels.unwrap_or_default().iter().enumerate() {
        let present = level.profiles.iter().map(Option::is_some).collect();
        menus.entry(present).or_insert_with(|| at_level(outline.covariate(&settings.sources_by), index));
    }
    if let Some((present, at)) = menus
        .iter()
        .rev()
        .find(|(present, _)| present.contains(&true) && slack(&Vec::from_iter(&constraints), present) < LEAST_SLACK)
    {
        report_conflict(&constraints, present, at, findings);
    }
    constraints
}

/// Names a set of constraints that conflict, and would not if any one were removed.
fn report_conflict(constraints: &[Constraint], present: &[bool], at: &str, findings: &mut Findings) {
    let mut conflict: Vec<&Constraint> = constraints.iter().collect();
    for index in (0..conflict.len()).rev() {
        let removed = conflict.remove(index);
        if slack(&conflict, present) >= LEAST_SLACK {
            conflict.insert(index, removed);
        }
    }
    let mut texts: Vec<String> = conflict.iter().map(|constraint| format!("\"{}\"", constraint.text)).collect();
    texts.dedup();
    let named = texts.join(" together with ");
    if slack(&conflict, present) > -LEAST_SLACK {
        let remedy = "Leave some room for every share to vary, or remove a source with `drop_sources`.";
        findings.problem(place("constraints"), format!("only an exact boundary meets {named}{at}"), remedy);
    } else {
        findings.problem(
            place("constraints"),
            format!("no diet meets {named}{at}"),
            "Shares lie from 0 to 1 and add up to 1. Loosen or remove a constraint.",
        );
    }
}

fn slack(constraints: &[&Constraint], present: &[bool]) -> f64 {
    innermost(constraints, present).map_or(-1.0, |(slack, _)| slack)
}

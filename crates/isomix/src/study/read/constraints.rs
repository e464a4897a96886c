//! Constraints on the shares, and whether any diet can meet them.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection};

use super::lookup::at_level;
use super::{Outline, inequality};
use crate::input::Findings;
use crate::input::limits::{MAX_CONSTRAINTS, MAX_FORMULA_CHARS, at_most};
use crate::settings::place;
use crate::study::{Constraint, SourceLevel};

/// The least room, in shares, that the constraints must leave. It is above the solver's tolerance.
const ROOM: f64 = 1e-6;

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
        .find(|(present, _)| present.contains(&true) && room(&Vec::from_iter(&constraints), present) < ROOM)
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
        if room(&conflict, present) >= ROOM {
            conflict.insert(index, removed);
        }
    }
    let mut texts: Vec<String> = conflict.iter().map(|constraint| format!("\"{}\"", constraint.text)).collect();
    texts.dedup();
    let named = texts.join(" together with ");
    if room(&conflict, present) > -ROOM {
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

/// The greatest distance that a diet can keep from every constraint and from a zero share. It is
/// negative when no diet meets them.
fn room(constraints: &[&Constraint], present: &[bool]) -> f64 {
    let mut program = microlp::Problem::new(OptimizationDirection::Maximize);
    let room = program.add_var(1.0, (-1.0, 1.0));
    let shares: Vec<_> = (0..present.len())
        .filter(|&source| present[source])
        .map(|source| (source, program.add_var(0.0, (-1.0, 2.0))))
        .collect();
    program.add_constraint(shares.iter().map(|&(_, share)| (share, 1.0)), ComparisonOp::Eq, 1.0);
    for &(_, share) in &shares {
        program.add_constraint([(share, 1.0), (room, -1.0)], ComparisonOp::Ge, 0.0);
    }
    for Constraint { weights, bound, .. } in constraints {
        let scale = shares.iter().map(|&(source, _)| weights[source].abs()).fold(0.0, f64::max);
        if scale == 0.0 && *bound < 0.0 {
            return -1.0;
        } else if scale > 0.0 {
            let terms =
                shares.iter().map(|&(source, share)| (share, weights[source] / scale)).filter(|term| term.1 != 0.0);
            program.add_constraint(terms.chain([(room, 1.0)]), ComparisonOp::Le, bound / scale);
        }
    }
    program.solve().ok().and_then(|outcome| outcome.into_solution().ok()).map_or(-1.0, |solution| solution.objective())
}

//! What one term does, in words.

use super::comparison::Effect;
use super::terms::{Kind, Term};
use crate::base::sorting::SortShort;
use crate::posterior::in_points;
use crate::table::{Note, NoteKind};

/// The most differences in one sentence.
const MOST_TOLD: usize = 4;

/// Says whether the diets differ by a term, with the largest clear difference of each source, or else the largest
/// difference that the data leave possible. `None` if the term has no differences.
pub(super) fn verdict(term: &Term<'_>, clear: &[bool]) -> Option<Note> {
    let (effects, sums) = (&term.comparisons.effects, &term.comparisons.combination.sums);
    let told = |effect: &Effect| {
        let ((size, side), [one, other]) = (in_points(effect.estimate), &effect.places);
        format!("`{}` is {size} {side} {one} than {other}", sums[effect.sum].name)
    };
    let within = if term.within.is_empty() { String::new() } else { format!(" within `{}`", term.within) };
    let subject = match term.kind {
        Kind::Levels => format!("between levels of `{}`{within}", term.name),
        Kind::Covariate => format!("along `{}`{within}", term.name),
        Kind::Averages => format!("on average between the sampled mixtures of each `{}`{within}", term.name),
    };
    let mut largest: Vec<&Effect> = effects.iter().zip(clear).filter(|(_, clear)| **clear).map(|both| both.0).collect();
    if largest.is_empty() {
        let reach = |effect: &Effect| effect.estimate.upper.max(-effect.estimate.lower);
        let widest = effects.iter().max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
        let text = format!("No clear difference {subject}. The data leave most room for this one: {}.", told(widest));
        return Some(Note::new(NoteKind::Finding, "no_clear_difference", text));
    }
    largest.sort_short_by(|a, b| b.estimate.mean.abs().total_cmp(&a.estimate.mean.abs()));
    let (count, mut seen) = (largest.len(), vec![false; sums.len()]);
    largest.retain(|effect| !std::mem::replace(&mut seen[effect.sum], true));
    let clauses: Vec<String> = largest.into_iter().take(MOST_TOLD).map(told).collect();
    let rest = match count > clauses.len() {
        true => format!(" In all, {count} of its {} differences are clear.", effects.len()),
        false => String::new(),
    };
    let scope = match term.kind {
        Kind::Averages => " That describes these mixtures, and not others that could have been sampled.",
        Kind::Levels | Kind::Covariate => "",
    };
    let text = format!("The diets differ {subject}: {}.{rest}{scope}", clauses.join("; "));
    Some(Note::new(NoteKind::Finding, "diets_differ", text))
}

//! How a formula was read, in words.

use super::Group;
use super::column::Column;
use super::groups::RESCALED;
use super::predictor::Predictor;
use crate::base::dates::Notation;
use crate::base::text::readable;
use crate::syntax::quoted;
use crate::syntax::terms::distinct;
use crate::table::{Note, NoteKind};

/// A slope on no more whole values than this may have been meant as a factor.
const FEW_VALUES: usize = 12;

pub(super) fn describe(predictor: &Predictor) -> Vec<Note> {
    if predictor.columns.is_empty() {
        return Vec::new();
    }
    let mut notes = vec![Note::new(NoteKind::Understood, "terms", format!("Terms: {}.", terms(predictor).join("; ")))];
    let straight = predictor.columns.iter().enumerate().filter(|&(index, _)| !predictor.bends(index));
    notes.extend(straight.filter_map(|(_, column)| codes_as_slope(column)));
    notes.push(Note::new(NoteKind::Understood, "held_fixed", held_fixed(predictor)));
    notes
}

fn terms(predictor: &Predictor) -> Vec<String> {
    let fixed = predictor.fixed.iter().map(|term| {
        let (name, column) = (predictor.term_name(&term.parts), &predictor.columns[term.parts[0].column]);
        match (term.parts.as_slice(), column.scaling.filter(|_| term.parts[0].slope), column.baseline) {
            ([_, _, ..], ..) => format!("the interaction {name}"),
            ([part], ..) if predictor.width(part) > 1 && part.slope => format!("the polynomial {name}"),
            ([part], ..) if part.basis.is_some() => format!("a slope for {name}"),
            (_, Some(scaling), _) => {
                let [min, median, max] =
                    [scaling.min, scaling.median, scaling.max].map(|value| scaling.readable(value));
                let sd = readable(scaling.scale) + if scaling.notation == Notation::Number { "" } else { " days" };
                format!("a slope for {name} (min {min}, median {median}, max {max}, SD {sd})")
            }
            (_, _, Some(first)) => {
                format!("the factor {name} ({} levels, baseline {})", column.levels.len(), column.levels[first])
            }
            _ => format!("the factor {name} ({} levels)", column.levels.len()),
        }
    });
    let varying = predictor.varying().map(|(grouping, term)| {
        let name = predictor.grouping_name(grouping);
        match term.parts.as_slice() {
            [] => format!("group effects for {name} ({} levels)", grouping.levels.len()),
            parts => format!("an effect of {} for each {name}", predictor.term_name(parts)),
        }
    });
    let curves = predictor.curves.iter().map(|curve| format!("a {}", curve.describe(&predictor.columns)));
    fixed.chain(curves).chain(varying).collect()
}

fn codes_as_slope(column: &Column) -> Option<Note> {
    let count = column.scaling?.whole_values.filter(|&count| count <= FEW_VALUES && column.levels.is_empty())?;
    let name = quoted(&column.name);
    let (values, groups) = match column.scaling?.notation {
        Notation::Number => ("values, all whole numbers,", "If they are codes for groups"),
        _ => ("dates,", "To give each its own diet"),
    };
    let text = format!("{name} has only {count} {values} and is fitted as a slope. {groups}, write factor({name}).");
    Some(Note::new(NoteKind::Warning, "codes_as_slope", text))
}

fn held_fixed(predictor: &Predictor) -> String {
    let main = predictor.fixed.iter().filter_map(|term| term.parts.first().filter(|_| term.parts.len() == 1));
    let factors = main.filter(|part| !part.slope).map(|part| &predictor.columns[part.column].name);
    let mut held: Vec<String> = factors.map(|name| format!("{name} is averaged over its levels")).collect();
    for (index, column) in predictor.columns.iter().enumerate() {
        let Some(scaling) = column.scaling else { continue };
        if predictor.parts().any(|part| part.slope && predictor.columns_of(part).contains(&index)) {
            held.push(format!("{} is at its mean of {}", column.name, scaling.readable(scaling.centre)));
        }
    }
    let cycles = predictor.curves.iter().filter(|curve| curve.period.is_some()).map(|curve| &curve.input.expression);
    held.extend(distinct(cycles).iter().map(|along| format!("the cycle in {along} is averaged over the mixtures")));
    let rest =
        if held.is_empty() { String::new() } else { format!(" Unless its group fixes them, {}.", held.join("; ")) };
    format!("A group's row is for a typical member of it.{rest}")
}

/// Warns that some rows are no estimates of their own.
pub(super) fn rescaled(groups: &[Group]) -> Option<Note> {
    let group = groups.iter().find(|group| group.label.ends_with(RESCALED))?;
    let terms: Vec<String> = group.values.iter().map(|(name, _)| format!("factor({})", quoted(name))).collect();
    let text = format!(
        "The rows marked{RESCALED} are one and the same diet, scaled up where a source is absent. To estimate a \
         diet for each, add {} to the formula.",
        terms.join(" * ")
    );
    Some(Note::new(NoteKind::Warning, "one_diet_rescaled", text))
}

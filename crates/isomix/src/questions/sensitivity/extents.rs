//! How far the fraction remaining or the trophic position moves when an assumption changes.

use std::collections::HashMap;

use crate::fit::{Fit, Part};
use crate::posterior::{Estimate, ExtentGroup, Interval, Labelled, labelled_table};
use crate::table::{Note, NoteKind, Table};

/// One group's extent in the user's fit, before and after a change.
#[derive(Debug)]
pub(super) struct ExtentMove<'a> {
    group: Labelled<'a>,
    before: Estimate,
    after: Estimate,
}

/// A change's kind and name, with one of its moves.
pub(super) type Row<'r, 'a> = (&'static str, &'r str, &'r ExtentMove<'a>);

/// The extent of each group of a fit. There are none unless it is estimated.
pub(super) type Estimates<'a> = Vec<(Labelled<'a>, Estimate)>;

pub(super) fn estimates(fit: &Fit) -> Estimates<'_> {
    let groups = fit.parts.iter().flat_map(Part::extent_groups).filter(|group| group.is_own);
    groups.map(|group: ExtentGroup| (group.labelled, Interval::USUAL.estimate(&mut group.draws()))).collect()
}

/// The moves from the user's `own` extents.
pub(super) fn moves<'a>(own: &Estimates<'a>, changed: &Fit) -> Vec<ExtentMove<'a>> {
    let after: HashMap<String, Estimate> =
        estimates(changed).into_iter().map(|(group, after)| (group.label(), after)).collect();
    let of =
        |&(group, before): &(Labelled<'a>, _)| Some(ExtentMove { group, before, after: *after.get(&group.label())? });
    own.iter().filter_map(of).collect()
}

impl ExtentMove<'_> {
    fn shift(&self) -> f64 {
        self.after.mean - self.before.mean
    }
}

/// The table `extent`.
pub(super) fn table(fit: &Fit, rows: &[Row]) -> Option<Table> {
    let (name, column) =
        (fit.study.unknown_extent()?.name(), |value: fn(&ExtentMove) -> f64| rows.iter().map(move |row| value(row.2)));
    Some(
        labelled_table("extent", &Vec::from_iter(rows.iter().map(|row| row.2.group)))
            .with_text("kind", rows.iter().map(|row| row.0))
            .with_text("change", rows.iter().map(|row| row.1))
            .with_text("parameter", rows.iter().map(|_| name))
            .with_numbers("baseline", column(|one| one.before.mean))
            .with_numbers("baseline_sd", column(|one| one.before.sd))
            .with_numbers("mean", column(|one| one.after.mean))
            .with_numbers("sd", column(|one| one.after.sd))
            .with_numbers("shift", column(|one| one.shift())),
    )
}

/// The largest of some moves.
pub(super) fn finding<'r, 'a: 'r>(fit: &Fit, rows: impl Iterator<Item = Row<'r, 'a>>) -> Option<Note> {
    let (_, change, one) = rows.max_by(|a, b| a.2.shift().abs().total_cmp(&b.2.shift().abs()))?;
    let group = Some(one.group.label()).filter(|label| !label.is_empty()).map(|label| format!(" in `{label}`"));
    let text = format!(
        "The largest move of the {} under a changed assumption: `{change}` takes it{} from {:.2} to {:.2}, where its SD \
         is {:.2}.",
        fit.study.unknown_extent()?.noun(),
        group.unwrap_or_default(),
        one.before.mean,
        one.after.mean,
        one.before.sd,
    );
    Some(Note::new(NoteKind::Finding, "extent_effect", text))
}

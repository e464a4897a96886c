//! What a fit says when nothing else is asked.

use super::findings::findings;
use super::understood::understood_notes;
use crate::fit::Fit;
use crate::posterior::{convergence_notes, kinds_note, parameters_table, reported, summary_table};
use crate::table::{Answer, Note};

/// The `summary` and `parameters` tables with all notes.
pub fn fit_answer(fit: &Fit) -> Answer {
    Answer { tables: vec![summary_table(fit), parameters_table(fit)], notes: fit_notes(fit) }
}

/// What was understood, how the sampling went, and then what matters most about the result.
pub fn fit_notes(fit: &Fit) -> Vec<Note> {
    let mut notes = understood_notes(&fit.study, &fit.parts.iter().map(|part| &part.model).collect::<Vec<_>>());
    notes.extend(kinds_note(&reported(fit)));
    notes.extend(convergence_notes(fit));
    notes.extend(findings(fit));
    notes
}

//! A fit's folder with its report, and the names of figures' files.

use std::path::Path;

use isomix::fit::Watcher;
use isomix::plotting::Exhibit;
use isomix::table::Note;
use isomix::{Answer, Fit, Result, files};

use crate::html::report;

/// The name of the report in a saved folder.
pub const REPORT_FILE: &str = "report.html";

/// Finds, before any sampling, what would stop [`save`]. It makes nothing.
pub fn check_destination(folder: &Path) -> Result<()> {
    files::check_destination(folder, &[REPORT_FILE])
}

/// Saves the whole folder of a fit whose tables and notes are `answer`: first the fit, its tables, draws and
/// workbook, and only then the report, so that nothing in the report can lose them. Returns the report's warnings.
pub fn save(fit: &Fit, answer: &Answer, folder: &Path, watcher: Watcher<'_>) -> Result<Vec<Note>> {
    let folder = files::save(fit, answer, folder)?;
    let report = report(fit, answer, watcher)?;
    folder.add(REPORT_FILE, report.html.as_bytes())?;
    Ok(report.notes)
}

/// A figure's file name without its ending, such as `intervals-Pack`. It is safe on every system.
pub fn file_stem(exhibit: &Exhibit) -> String {
    let safe = exhibit.variant.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    exhibit.name.chars().chain((!exhibit.variant.is_empty()).then_some('-')).chain(safe).collect()
}

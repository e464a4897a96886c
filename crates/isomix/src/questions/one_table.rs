//! A question whose caller wants one table of the answer.

use serde_json::{Map, Value};

use super::question::ask_wanting;
use super::summary::{fit_notes, fit_table};
use super::{Subject, question};
use crate::error::{Error, Result, suggest};
use crate::fit::Watcher;
use crate::input::Tables;
use crate::table::Answer;

/// As [`ask`](super::ask), for a caller that may want only one table. The answer has the `wanted` table, perhaps among others,
/// and a name that the question does not have is refused before any work.
pub fn ask_for(
    wanted: Option<&str>,
    name: &str,
    subject: Subject<'_>,
    options: &Map<String, Value>,
    tables: &Tables,
    watcher: Watcher<'_>,
) -> Result<Answer> {
    let question = question(name)?;
    if let Some(wanted) = wanted.filter(|wanted| !question.tables.contains(wanted)) {
        return Err(no_table(wanted, question.tables));
    }
    let is_plain_summary = name == "summary" && options.values().all(Value::is_null);
    if let (true, Some(wanted), Subject::Fit(fit) | Subject::Fits(&[(_, fit)])) = (is_plain_summary, wanted, subject) {
        return Ok(Answer { tables: vec![fit_table(fit, wanted)?], notes: fit_notes(fit) });
    }
    let answer = ask_wanting(wanted, question, subject, options, tables, watcher)?;
    match wanted.filter(|wanted| answer.table(wanted).is_none()) {
        Some(wanted) => {
            Err(no_table(wanted, &answer.tables.iter().map(|table| table.name.as_str()).collect::<Vec<_>>()))
        }
        None => Ok(answer),
    }
}

fn no_table(wanted: &str, names: &[&str]) -> Error {
    Error::input("`table`", format!("this answer has no table `{wanted}`"), suggest(wanted, names))
}

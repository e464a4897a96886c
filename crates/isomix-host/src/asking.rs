//! A question whose options can name files.

use isomix::fit::Watcher;
use isomix::input::Tables;
use isomix::questions::{Subject, ask_for, question};
use isomix::{Answer, Result};
use serde_json::{Map, Value};

use crate::files::load_tables;

/// As [`ask_for`], but it loads the tables that `options` name and `frames` lacks.
pub fn answer(
    name: &str,
    subject: Subject<'_>,
    options: &Map<String, Value>,
    frames: Tables,
    wanted: Option<&str>,
    watcher: Watcher<'_>,
) -> Result<Answer> {
    let tables = load_tables(question(name)?.files(options)?, frames)?;
    ask_for(wanted, name, subject, options, &tables, watcher)
}

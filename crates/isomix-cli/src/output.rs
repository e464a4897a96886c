//! Printing an answer: tables to standard output, and notes to standard error.

use std::io::{self, ErrorKind, Write};
use std::sync::Mutex;

use clap::{Args, ValueEnum};
use isomix::error::suggest;
use isomix::table::{Note, NoteKind};
use isomix::{Answer, Error, Result, Table};

use crate::terminal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

/// The arguments of a command that gives an answer.
#[derive(Debug, Clone, Args)]
pub struct Output {
    /// A table is for reading, csv is one whole table, and json has all tables and notes.
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Print only this table, and all of it.
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Print no notes but warnings.
    #[arg(long, short)]
    quiet: bool,
}

impl Output {
    /// The one table that will be printed, out of `names` with the main one first, or `None` for all.
    /// A command that asks before it works fails early on a wrong name, and need not make the others.
    pub fn only<'a>(&self, names: &[&'a str]) -> Result<Option<&'a str>> {
        let Some(wanted) = &self.table else {
            return Ok(names.first().copied().filter(|_| self.format == Format::Csv));
        };
        match names.iter().find(|name| *name == wanted) {
            Some(name) => Ok(Some(name)),
            None => Err(Error::input("--table", format!("there is no table `{wanted}`"), suggest(wanted, names))),
        }
    }

    /// Prints what was understood, then the tables, then the findings and warnings.
    pub fn print(&self, mut answer: Answer) -> Result<()> {
        let names: Vec<&str> = answer.tables.iter().map(|table| table.name.as_str()).collect();
        if let Some(only) = self.only(&names)?.map(String::from) {
            answer.tables.retain(|table| table.name == only);
        }
        let shown = answer.notes.iter().filter(|note| is_due(note, self.quiet));
        let (before, after): (Vec<&Note>, Vec<&Note>) = shown.partition(|note| note.kind == NoteKind::Understood);
        let gap = if self.format == Format::Table { "\n" } else { "" };
        if !before.is_empty() {
            tell(&format!("{}{gap}", terminal::notes(&before)));
        }
        match self.format {
            Format::Table => put(terminal::tables(&answer.tables, self.table.is_some()).as_bytes()),
            Format::Csv => put(&answer.tables.first().map(Table::to_csv).unwrap_or_default()),
            Format::Json => put(answer.to_json().as_bytes()),
        }?;
        if !after.is_empty() {
            tell(&format!("{gap}{}", terminal::notes(&after)));
        }
        Ok(())
    }

    /// As [`Self::print`], but a reader is shown only the `leading` tables, and told of the others.
    pub fn print_leading(&self, mut answer: Answer, leading: usize) -> Result<()> {
        if self.format != Format::Table || self.table.is_some() || answer.tables.len() <= leading {
            return self.print(answer);
        }
        let others = answer.tables.split_off(leading);
        self.print(answer)?;
        let names: Vec<&str> =
            others.iter().filter(|table| table.rows() > 0).map(|table| table.name.as_str()).collect();
        if !names.is_empty() {
            self.mention(&format!("More with --table: {}.", names.join(", ")));
        }
        Ok(())
    }

    /// Prints notes without tables.
    pub fn print_notes(&self, notes: &[Note]) {
        tell_notes(notes, self.quiet);
    }

    /// Tells the user what was done, unless they asked for quiet.
    pub fn mention(&self, line: &str) {
        if !self.quiet {
            tell(&isomix::table::printable(line));
        }
    }
}

/// Prints each of the notes once, or only the warnings among them if the user asked for `quiet`.
pub fn tell_notes(notes: &[Note], quiet: bool) {
    notes.iter().filter(|note| is_due(note, quiet)).for_each(|note| tell(&terminal::notes(&[note])));
}

/// Whether a note is to be printed now. One that was printed while the fit ran is not printed again at its end.
fn is_due(note: &Note, quiet: bool) -> bool {
    static TOLD: Mutex<Vec<Note>> = Mutex::new(Vec::new());
    let Ok(mut told) = TOLD.lock() else { return true };
    let is_due = (!quiet || note.kind == NoteKind::Warning) && !told.contains(note);
    told.extend(is_due.then(|| note.clone()));
    is_due
}

/// Writes to standard output. A reader that has seen enough and closed the pipe is no failure.
pub fn put(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("could not print the results: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn tell(line: &str) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

//! `isomix summary`

use std::path::PathBuf;

use clap::Args;
use isomix::answers::{FIT_TABLES, fit_answer, fit_notes, fit_table};
use isomix::{Answer, Fit, Result, files};

use super::Status;
use crate::output::Output;

#[derive(Debug, Args)]
pub struct Arguments {
    /// The folder that `isomix fit --out` wrote.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let only = self.output.only(&FIT_TABLES)?;
        let fit = files::open(&self.folder)?;
        self.output.print(answer(&fit, only)?)?;
        Ok(Status::of(&fit))
    }
}

/// The fit's answer, with `only` one table if no other will be printed.
pub fn answer(fit: &Fit, only: Option<&str>) -> Result<Answer> {
    match only {
        Some(name) => Ok(Answer { tables: vec![fit_table(fit, name)?], notes: fit_notes(fit) }),
        None => Ok(fit_answer(fit)),
    }
}

//! `isomix fit`

use std::path::{Path, PathBuf};

use clap::Args;
use isomix::answers::{FIT_TABLES, fit_answer};
use isomix::{Fit, Result, files};

use super::{Status, summary};
use crate::output::Output;
use crate::progress;
use crate::study_args::StudyArgs;

#[derive(Debug, Args)]
pub struct Arguments {
    /// Save the fit, its tables and its draws in this folder. Without it nothing is written.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    study: StudyArgs,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let only = self.output.only(&FIT_TABLES)?;
        let study = self.study.load()?;
        if let Some(folder) = &self.out {
            files::check_destination(folder, &[])?;
        }
        let fit = progress::watch(|watcher| Fit::new(study, watcher))?;
        // Saving comes first and its failure last, so that a stalled pipe or a full disk loses only one of the two.
        let saved = self.out.as_deref().map(|folder| save(&fit, folder).map(|()| folder)).transpose();
        let printed = self.output.print(summary::answer(&fit, only)?);
        if let Some(folder) = saved? {
            self.output.mention(&format!("Saved in {}", folder.display()));
        }
        printed.map(|()| Status::of(&fit))
    }
}

fn save(fit: &Fit, folder: &Path) -> Result<()> {
    files::save(fit, &fit_answer(fit), folder).map(drop)
}

//! `isomix fit`

use std::path::PathBuf;
use std::sync::Once;
use std::time::{Duration, Instant};

use clap::Args;
use isomix::answers::{FIT_TABLES, fit_table};
use isomix::insight::{fit_answer, fit_notes};
use isomix::{Answer, Error, Fit, Result, Study};
use isomix_host::files;

use super::Status;
use crate::output::Output;
use crate::progress;
use crate::study_args::StudyArgs;

/// Shorter than the wait for the progress bar, so that a warning stands above it.
const AT_ONCE: Duration = Duration::from_millis(300);

#[derive(Debug, Args)]
pub struct Arguments {
    /// Save the fit, its tables, its draws and report.html in this folder. Without it nothing is written.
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
            isomix_report::check_destination(folder)?;
        }
        let fit = self.sample(study)?;
        let whole = self.out.as_deref().map(|folder| (folder, fit_answer(&fit)));
        // Saving comes first and its failure last, so that a stalled pipe or a full disk loses only one of the two.
        let save = |folder, whole| progress::watch(|watcher| isomix_report::save(&fit, whole, folder, watcher));
        let saved = whole.as_ref().map(|(folder, whole)| save(folder, whole).map(|notes| (*folder, notes))).transpose();
        let saved = saved.map_err(|error| match self.out.as_deref().and_then(|folder| files::rescue(&fit, folder)) {
            Some(file) => Error::Failed(format!(
                "{error}\n  The fit is kept in `{}`, which `isomix summary` reads.",
                file.display()
            )),
            None => error,
        });
        let printed = match whole {
            Some((_, whole)) if only.is_none_or(|name| whole.table(name).is_some()) => self.output.print(whole),
            _ => answer(&fit, only).and_then(|answer| self.output.print(answer)),
        };
        if let Some((folder, notes)) = saved? {
            self.output.print_notes(&notes);
            self.output.mention(&format!("Saved in {}", folder.display()));
        }
        printed.map(|()| Status::of(&[fit]))
    }

    /// A mistyped value can make the sampling slow, so a fit that is not over at once names it while the user
    /// can still stop and correct it.
    fn sample(&self, study: Study) -> Result<Fit> {
        let (warnings, start, told) = (isomix::geometry::warnings(&study), Instant::now(), Once::new());
        progress::watch(|watcher| {
            files::fit(study, &|progress| {
                if start.elapsed() > AT_ONCE {
                    told.call_once(|| self.output.print_notes(&warnings));
                }
                watcher(progress)
            })
        })
    }
}

/// The fit's answer, with `only` one table if no other will be printed.
fn answer(fit: &Fit, only: Option<&str>) -> Result<Answer> {
    match only {
        Some(name) => Ok(Answer { tables: vec![fit_table(fit, name)?], notes: fit_notes(fit) }),
        None => Ok(fit_answer(fit)),
    }
}

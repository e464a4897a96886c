//! `isomix example`

use std::path::PathBuf;

use clap::Args;
use isomix::Result;
use isomix::table::printable;
use isomix_host::files;

use super::Status;
use crate::output::tell;

#[derive(Debug, Args)]
pub struct Arguments {
    /// The folder to write it in.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let analysis = files::write_example(&self.folder)?;
        tell(&printable(&format!("Wrote a small study. Fit it with: isomix fit \"{}\"", analysis.display())));
        Ok(Status::Done)
    }
}

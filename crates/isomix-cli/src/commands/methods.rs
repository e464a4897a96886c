//! `isomix methods`

use std::path::PathBuf;

use clap::Args;
use isomix::Result;
use isomix::methods::methods;
use isomix::table::printable;
use isomix_host::files;

use super::Status;
use crate::output::put;

#[derive(Debug, Args)]
pub struct Arguments {
    /// The folder that `isomix fit --out` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let fit = files::open(&self.folder)?;
        let paragraphs: Vec<String> = methods(&fit).paragraphs().map(|text| format!("{}\n", printable(text))).collect();
        put(paragraphs.join("\n").as_bytes())?;
        Ok(Status::of(&[fit]))
    }
}

//! `isomix citation`

use clap::Args;
use isomix::Result;
use isomix::methods::Citation;

use super::Status;
use crate::output::put;

#[derive(Debug, Args)]
pub struct Arguments {
    /// Print a BibTeX entry.
    #[arg(long)]
    bibtex: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let text = if self.bibtex { Citation::CURRENT.bibtex() } else { Citation::CURRENT.to_string() };
        put(format!("{text}\n").as_bytes()).map(|()| Status::Done)
    }
}

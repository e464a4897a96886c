//! `isomix completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use isomix::Result;

use super::Status;
use crate::output::put;

#[derive(Debug, Args)]
pub struct Arguments {
    /// The shell.
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "isomix", &mut script);
        put(&script).map(|()| Status::Done)
    }
}

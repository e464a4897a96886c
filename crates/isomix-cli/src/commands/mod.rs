//! The commands, a file each. Those that ask one of the library's questions share one.

mod citation;
mod completions;
mod example;
mod fit;
mod methods;
mod plot;
mod question;

use clap::Subcommand;
use isomix::{Fit, Result};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fit a study, and print the share of each source.
    Fit(fit::Arguments),
    #[command(flatten)]
    Question(question::Arguments),
    /// Draw figures as SVG, PDF or PNG.
    Plot(Box<plot::Arguments>),
    /// Print a methods paragraph that is true to a fit, with its references.
    Methods(methods::Arguments),
    /// Print how to cite isomix.
    Citation(citation::Arguments),
    /// Write a small study to edit into your own.
    Example(example::Arguments),
    /// Print the script that completes isomix commands in a shell.
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Fit(arguments) => arguments.run(),
            Self::Question(arguments) => arguments.run(),
            Self::Plot(arguments) => arguments.run(),
            Self::Methods(arguments) => arguments.run(),
            Self::Citation(arguments) => arguments.run(),
            Self::Example(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(),
        }
    }
}

/// How a command ended that did not fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    /// Or some levels of `by` were refused.
    NotConverged,
}

impl Status {
    fn of(fits: &[Fit]) -> Self {
        if fits.iter().all(|fit| fit.converged() && !fit.has_refused_levels()) {
            Self::Done
        } else {
            Self::NotConverged
        }
    }
}

//! The `isomix` command as a function, so that the Python package can install it too.
//!
//! It converts arguments, calls the library and prints. Each of the library's questions is a command by
//! itself. For any other, add a variant and a file in `commands`, with `StudyArgs` and `Output`.

mod commands;
mod option_flags;
mod output;
mod progress;
mod study_args;
mod terminal;

use std::ffi::OsString;

use clap::Parser;
use isomix::Error;
use isomix::table::printable;

use commands::{Command, Status};

/// Bayesian mixing models for stable isotopes and other tracers.
#[derive(Debug, Parser)]
#[command(name = "isomix", bin_name = "isomix", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The most threads to use. The default is one for each core; results do not depend on it.
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const AFTER_HELP: &str = "To begin: isomix example my-study, then isomix fit my-study/analysis.toml\n\n\
    Exit status: 0 done and converged; 2 bad input or usage; 3 not converged; 1 anything else.";

/// Runs the command line `args`, of which the first is the program's name, and returns the exit status.
///
/// Ctrl-C is left to end the process, which is safe at any moment. A host that catches it, as Python
/// does, should restore the default first.
pub fn run<T: Into<OsString> + Clone>(args: impl IntoIterator<Item = T>) -> u8 {
    let Arguments { command, threads } = match Arguments::try_parse_from(args) {
        Ok(arguments) => arguments,
        Err(usage) => return show_usage(&usage),
    };
    match isomix_host::with_threads(threads.map(usize::from), || command.run()) {
        Ok(Status::Done) => 0,
        Ok(Status::NotConverged) => 3,
        Err(error) => show_error(&error),
    }
}

fn show_usage(usage: &clap::Error) -> u8 {
    if !usage.use_stderr() {
        _ = usage.print();
        return 0;
    }
    usage.to_string().lines().for_each(|line| output::tell(&printable(line)));
    2
}

fn show_error(error: &Error) -> u8 {
    if let Error::Input(problems) = error {
        problems.iter().for_each(|problem| output::tell(&format!("error: {problem}")));
        return 2;
    }
    output::tell(&format!("error: {error}"));
    1
}

//! A command for each of the library's questions, with a flag for each option.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Subcommand, value_parser};
use isomix::input::Tables;
use isomix::questions::{Needs, QUESTIONS, Question, Subject, question};
use isomix::{Answer, Fit, Result, whatif};
use isomix_host::files;

use super::Status;
use crate::option_flags::{OptionFlags, flag};
use crate::output::Output;
use crate::progress;
use crate::study_args::StudyArgs;

#[derive(Debug)]
pub struct Arguments {
    question: &'static Question,
    flags: OptionFlags,
    study: Option<StudyArgs>,
    folders: Vec<PathBuf>,
    out: Option<PathBuf>,
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let only = self.output.only(self.question.tables)?;
        let options = self.flags.read()?;
        let study = self.study.as_ref().map(|study| study.load_for(self.question.needs)).transpose()?;
        let fits: Vec<Fit> = self.folders.iter().map(|folder| files::open(folder)).collect::<Result<_>>()?;
        let names: Vec<String> = self.folders.iter().map(|folder| folder.display().to_string()).collect();
        let named: Vec<(&str, &Fit)> = names.iter().map(String::as_str).zip(&fits).collect();
        let subject = study.as_ref().map_or(Subject::Fits(&named), Subject::Study);
        let answer = progress::watch(|watcher| {
            isomix_host::answer(self.question.name, subject, &options, Tables::new(), only, watcher)
        })?;
        self.deliver(answer)?;
        Ok(Status::of(&fits))
    }

    fn deliver(&self, answer: Answer) -> Result<()> {
        let Some(folder) = &self.out else { return self.output.print_leading(answer, self.question.leading) };
        let analysis = files::write_study(folder, &whatif::simulated_files(&answer))?;
        self.output.print_notes(&answer.notes);
        self.output.mention(&format!("Wrote the study. Fit it with: isomix fit \"{}\"", analysis.display()));
        Ok(())
    }
}

/// Adds the arguments of the question that `command` is named after.
fn with_arguments(command: Command) -> Command {
    let Ok(question) = question(command.get_name()) else { return command };
    let path = |name| Arg::new(name).value_name("DIR").value_parser(value_parser!(PathBuf));
    let mut command = command.args(question.options.iter().map(flag));
    if question.name == "simulate" {
        command = command.arg(path("out").long("out").help("Write the study in this folder, ready to fit"));
    }
    let command = Output::augment_args(command);
    let command = match question.needs {
        Needs::Sources | Needs::Study => StudyArgs::augment_args(command),
        Needs::Fit => command.arg(path("folders").required(true).help("The folder that `isomix fit --out` wrote")),
        Needs::Fits => command.arg(path("folders").required(true).num_args(1..).help("The folder of each saved fit")),
    };
    command.about(about(question)).after_help(format!("Tables: {}.", question.tables.join(", ")))
}

fn about(question: &Question) -> &'static str {
    question.about.trim_end_matches('.')
}

impl Subcommand for Arguments {
    fn augment_subcommands(command: Command) -> Command {
        let of = |question: &Question| Command::new(question.name).about(about(question)).defer(with_arguments);
        command.subcommands(QUESTIONS.iter().map(of))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        QUESTIONS.iter().any(|question| question.name == name)
    }
}

impl FromArgMatches for Arguments {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let asked = matches.subcommand().and_then(|(name, matches)| Some((question(name).ok()?, matches)));
        let (question, matches) = asked.ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        let paths = |name| matches.try_get_many::<PathBuf>(name).ok().flatten().into_iter().flatten().cloned();
        let reads_study = matches!(question.needs, Needs::Sources | Needs::Study);
        Ok(Self {
            question,
            flags: OptionFlags::given(question.options, matches),
            study: reads_study.then(|| StudyArgs::from_arg_matches(matches)).transpose()?,
            folders: paths("folders").collect(),
            out: paths("out").next(),
            output: Output::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

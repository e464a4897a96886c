//! The analysis file, and a flag for every setting.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};
use isomix::input::Tables;
use isomix::questions::Needs;
use isomix::{Error, Result, Settings, Study};
use isomix_host::files;
use serde_json::{Map, Value};

/// The arguments of a command that reads a study.
#[derive(Debug, Clone)]
pub struct StudyArgs {
    analysis: Option<PathBuf>,
    /// Each setting that was given as a flag, and its text.
    flags: Vec<(&'static str, String)>,
}

impl StudyArgs {
    /// The study, with flags overriding the file.
    pub fn load(&self) -> Result<Study> {
        self.read(Needs::Study)
    }

    /// The study for a question, which can also be that of a saved fit.
    pub fn load_for(&self, needs: Needs) -> Result<Study> {
        let is_fit = |path: &&Path| holds_fit(path) && !path.join("analysis.toml").exists();
        if let Some(folder) = self.analysis.as_deref().filter(is_fit) {
            let Some((key, _)) = self.flags.first() else { return Ok(files::open(folder)?.study) };
            let place = format!("--{}", key.replace('_', "-"));
            return Err(Error::input(
                place,
                "a saved fit's settings cannot be changed",
                "Name its analysis file instead.",
            ));
        }
        self.read(needs)
    }

    fn read(&self, needs: Needs) -> Result<Study> {
        if self.analysis.is_none() && self.flags.is_empty() {
            let remedy = "Name an analysis file, or give --mixtures and --sources. `isomix example DIR` writes one.";
            return Err(Error::input("", "no study is given", remedy));
        }
        read_study(self.analysis.as_deref(), self.overrides()?, needs)
    }

    fn overrides(&self) -> Result<Map<String, Value>> {
        Settings::parse_flags(self.flags.iter().map(|(key, text)| (*key, text.as_str())))
    }
}

/// The study of an analysis file and its overrides, which may lack mixtures if only its sources are needed.
pub fn read_study(analysis: Option<&Path>, overrides: Map<String, Value>, needs: Needs) -> Result<Study> {
    let (settings, tables) = files::load_analysis(analysis, overrides, Tables::new())?;
    needs.read(settings, &tables)
}

/// Whether a path is a folder with a saved fit, or the fit's own file under any name with its ending.
pub fn holds_fit(path: &Path) -> bool {
    path.join(files::FIT_FILE).is_file() || path.extension() == Path::new(files::FIT_FILE).extension() && !path.is_dir()
}

impl Args for StudyArgs {
    fn augment_args(command: Command) -> Command {
        let analysis = Arg::new("analysis")
            .value_name("ANALYSIS")
            .value_parser(value_parser!(PathBuf))
            .help("An analysis file. Flags override its settings");
        let flags = Settings::KEYS.iter().map(|key| {
            let is_table = Settings::TABLE_KEYS.contains(&key.name);
            Arg::new(key.name)
                .long(key.name.replace('_', "-"))
                .help(key.help.trim())
                .help_heading("Settings")
                .value_name(if is_table { "FILE" } else { "VALUE" })
                .value_hint(if is_table { ValueHint::FilePath } else { ValueHint::Other })
                .allow_negative_numbers(true)
                .action(ArgAction::Append)
        });
        command.arg(analysis).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for StudyArgs {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |name| matches.get_many::<String>(name).into_iter().flatten().map(move |text| (name, text.clone()));
        let flags = Settings::KEYS.iter().flat_map(|key| given(key.name)).collect();
        Ok(Self { analysis: matches.get_one("analysis").cloned(), flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

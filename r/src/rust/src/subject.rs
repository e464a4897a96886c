//! The study or the fits that a job is about.

use std::path::PathBuf;
use std::sync::Arc;

use isomix::input::Tables;
use isomix::questions::{Needs, Subject};
use isomix::{Fit, Result, Settings, Study};
use isomix_host::files;
use serde_json::{Map, Value};

use crate::request::{Outcome, Request};

/// A study as R describes it, not yet read.
pub struct Analysis {
    file: Option<PathBuf>,
    settings: Map<String, Value>,
    frames: Tables,
}

impl Analysis {
    /// The study of a request.
    pub fn of(request: &Request) -> Outcome<Self> {
        Ok(Self { file: request.path("analysis")?, settings: request.map("settings")?, frames: request.frames()? })
    }

    /// The study, which may lack mixtures if only its sources are needed.
    pub fn read(self, needs: Needs) -> Result<Study> {
        let (settings, tables) = files::load_analysis(self.file.as_deref(), self.settings, self.frames)?;
        needs.read(settings, &tables)
    }
}

/// What a question or a figure is about: fits if R passed any, and otherwise a study.
pub struct Topic {
    fits: Vec<(String, Arc<Fit>)>,
    analysis: Analysis,
}

impl Topic {
    /// The fits or the study of a request.
    pub fn of(request: &Request) -> Outcome<Self> {
        Ok(Self { fits: request.fits()?, analysis: Analysis::of(request)? })
    }

    /// Calls `work` with the subject, and with the data frames that are not part of a study.
    pub fn with<T>(self, needs: Needs, work: impl FnOnce(Subject<'_>, Tables) -> Result<T>) -> Result<T> {
        match &self.fits[..] {
            [] => work(Subject::Study(&self.analysis.read(needs)?), Tables::new()),
            [(_, fit)] if self.analysis.settings.contains_key("seed") => {
                let mut study = fit.study.clone();
                study.settings.seed = Settings::from_map(self.analysis.settings)?.seed;
                work(Subject::Study(&study), Tables::new())
            }
            fits => {
                let named: Vec<(&str, &Fit)> = fits.iter().map(|(name, fit)| (name.as_str(), &**fit)).collect();
                work(Subject::Fits(&named), self.analysis.frames)
            }
        }
    }
}

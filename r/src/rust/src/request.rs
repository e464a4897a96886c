//! The arguments of a job, and the running of its work away from R's thread.

use std::path::PathBuf;
use std::sync::Arc;

use isomix::fit::{Progress, Watcher};
use isomix::input::Tables;
use isomix::{Error, Fit};
use savvy::{FunctionArgs, FunctionSexp, ListSexp, RawSexp, Sexp, unwind_protect};
use serde_json::{Map, Value};

use crate::handle::Handle;
use crate::{from_r, text};

unsafe extern "C" {
    fn R_CheckUserInterrupt();
}

/// Why a job stopped.
pub enum Failure {
    /// The library refused or failed.
    Library(Error),
    /// R is leaving the call, as after an interrupt.
    R(savvy::Error),
}

/// The result of anything that both R and the library can stop.
pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<savvy::Error> for Failure {
    fn from(error: savvy::Error) -> Self {
        Self::R(error)
    }
}

/// The named arguments of a job.
pub struct Request(ListSexp);

impl Request {
    /// The request that this list spells.
    pub fn new(arguments: ListSexp) -> Self {
        Self(arguments)
    }

    /// An argument, unless it is missing or `NULL`.
    pub fn get(&self, name: &str) -> Option<Sexp> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    fn value(&self, name: &str) -> Outcome<Value> {
        self.get(name).map_or(Ok(Value::Null), |value| from_r::json(value, &format!("`{name}`")))
    }

    /// An argument that is one piece of text.
    pub fn text(&self, name: &str) -> Outcome<String> {
        match self.value(name)? {
            Value::String(text) => Ok(text),
            other => Err(refuse(name, &other, "Give one piece of text.")),
        }
    }

    /// The same, if it is given.
    pub fn optional_text(&self, name: &str) -> Outcome<Option<String>> {
        self.get(name).map(|_| self.text(name)).transpose()
    }

    /// An optional path.
    pub fn path(&self, name: &str) -> Outcome<Option<PathBuf>> {
        Ok(self.optional_text(name)?.map(PathBuf::from))
    }

    /// An optional whole number that is not negative.
    pub fn count(&self, name: &str) -> Outcome<Option<usize>> {
        let value = self.value(name)?;
        match value.as_f64() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(Some(number as usize)),
            _ if value.is_null() => Ok(None),
            _ => Err(refuse(name, &value, "Give one whole number.")),
        }
    }

    /// Settings or options, by name.
    pub fn map(&self, name: &str) -> Outcome<Map<String, Value>> {
        match self.get(name).map(|value| from_r::json(value, "")).transpose()? {
            Some(Value::Object(map)) => Ok(map),
            _ => Ok(Map::new()),
        }
    }

    /// The raw vector `bytes`.
    pub fn bytes(&self) -> Outcome<RawSexp> {
        Ok(self.get("bytes").ok_or_else(lost)?.try_into()?)
    }

    /// The data frames of `frames`, under their names.
    pub fn frames(&self) -> Outcome<Tables> {
        let convert = |(name, frame): (String, Sexp)| from_r::frame(frame, &name).map(|frame| (name, frame));
        self.entries("frames")?.into_iter().map(convert).collect()
    }

    /// The fits of `fits`, under their names.
    pub fn fits(&self) -> Outcome<Vec<(String, Arc<Fit>)>> {
        let convert = |(name, pointer)| Ok((name, Handle::fit(&pointer).ok_or_else(lost)?));
        self.entries("fits")?.into_iter().map(convert).collect()
    }

    /// The first of `fits`.
    pub fn fit(&self) -> Outcome<Arc<Fit>> {
        Ok(self.fits()?.into_iter().next().ok_or_else(lost)?.1)
    }

    fn entries(&self, name: &str) -> Outcome<Vec<(String, Sexp)>> {
        let Some(list) = self.get(name) else { return Ok(Vec::new()) };
        let names = text::attribute(&list, "names", name)?.unwrap_or_default();
        Ok(names.into_iter().zip(ListSexp::try_from(list)?.values_iter()).collect())
    }

    /// Does `work` on `threads` threads, while this one takes interrupts and calls the function `progress`.
    pub fn work<T: Send>(&self, work: impl FnOnce(Watcher<'_>) -> isomix::Result<T> + Send) -> Outcome<T> {
        let show = self.get("progress").map(FunctionSexp::try_from).transpose()?;
        let mut polled = Ok(());
        let result = isomix_host::run(self.count("threads")?, work, |progress| {
            polled = poll(show.as_ref().zip(progress));
            polled.is_ok()
        });
        polled?;
        Ok(result?)
    }
}

fn poll(shown: Option<(&FunctionSexp, Progress)>) -> savvy::Result<()> {
    // SAFETY: this is R's thread, and the jump that an interrupt makes is caught and returned as an error.
    unsafe {
        unwind_protect(|| {
            R_CheckUserInterrupt();
            savvy_ffi::R_NilValue
        })?;
    }
    let Some((show, progress)) = shown else { return Ok(()) };
    let mut arguments = FunctionArgs::new();
    arguments.add("line", isomix_host::progress_line(progress))?;
    show.call(arguments).map(drop)
}

fn refuse(name: &str, value: &Value, remedy: &str) -> Failure {
    Error::input(format!("`{name}`"), format!("`{value}` is not a value that it takes"), remedy).into()
}

fn lost() -> Failure {
    Error::input("", "this object holds no fit", "Use what `isomix()` or `isomix_open()` returned.").into()
}

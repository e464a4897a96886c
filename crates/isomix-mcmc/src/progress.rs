//! How a caller follows and cancels the sampler, and why it can fail.

use std::fmt;

/// How far the work has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What is being done, such as "warming up".
    pub stage: &'static str,
    /// An estimate from 0 to 1. It can fall when more draws turn out to be needed.
    pub fraction: f64,
}

/// Called every few milliseconds of work, from any thread. Returning `false` cancels the work.
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

/// A watcher that shows nothing and never cancels.
pub fn unwatched(_: Progress) -> bool {
    true
}

/// Why there are no draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// The watcher cancelled the work.
    Cancelled,
    /// The density was zero, or not a number, wherever the search for modes started.
    ZeroDensity,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cancelled => "cancelled",
            Self::ZeroDensity => "the density is zero at every start",
        })
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// Tells `watcher` how far the work is, and fails if it wants the work cancelled.
pub fn report(watcher: Watcher<'_>, stage: &'static str, fraction: f64) -> Result<()> {
    if watcher(Progress { stage, fraction }) { Ok(()) } else { Err(Error::Cancelled) }
}

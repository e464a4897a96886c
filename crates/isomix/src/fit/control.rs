//! How a caller follows and cancels long work.

use crate::error::{Error, Result};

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

/// Tells `watcher` how far the work is, and fails if it wants the work cancelled.
pub fn report(watcher: Watcher<'_>, stage: &'static str, fraction: f64) -> Result<()> {
    if watcher(Progress { stage, fraction }) { Ok(()) } else { Err(Error::Cancelled) }
}

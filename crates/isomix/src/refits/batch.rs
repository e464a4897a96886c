//! Many fits at once, followed as one piece of work.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::base::parallel;
use crate::error::Result;
use crate::fit::{Progress, Watcher, report};

/// The results of `work` for each of `0..count`, in that order.
pub(crate) fn run_all<T: Send>(
    count: usize,
    stage: &'static str,
    watcher: Watcher<'_>,
    work: impl Fn(usize, Watcher<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let done = AtomicUsize::new(0);
    let fraction = || done.load(Ordering::Relaxed) as f64 / count as f64;
    let overall = |_: Progress| watcher(Progress { stage, fraction: fraction() });
    let run = |index: usize| {
        report(watcher, stage, fraction())?;
        work(index, &overall).inspect(|_| _ = done.fetch_add(1, Ordering::Relaxed))
    };
    parallel::try_map(0..count, run)
}

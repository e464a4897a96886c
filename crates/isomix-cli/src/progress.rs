//! A progress bar for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use isomix::fit::{Progress, Watcher, unwatched};

const PATIENCE: Duration = Duration::from_millis(400);
const STEPS: u64 = 1000;

/// Does `work`, and shows its progress if standard error is a terminal and it takes more than a moment.
pub fn watch<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work(&unwatched);
    }
    let (start, bar) = (Instant::now(), OnceLock::new());
    let result = work(&|Progress { stage, fraction }| {
        if start.elapsed() > PATIENCE {
            let bar = bar.get_or_init(new_bar);
            bar.set_position((fraction * STEPS as f64) as u64);
            if bar.message() != stage {
                bar.set_message(stage);
            }
        }
        true
    });
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    result
}

fn new_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}%  {elapsed}  {msg}").expect("the template is valid");
    ProgressBar::new(STEPS).with_style(style).with_elapsed(PATIENCE)
}

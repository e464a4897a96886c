//! Work on other threads, with progress and cancelling.

use isomix::fit::{Progress, Watcher, report};
use isomix::{Error, Result};
use isomix_host::{progress_line, run};

#[test]
fn work_has_a_pool_of_the_size_asked_for() {
    assert_eq!(run(Some(3), |_| Ok(rayon::current_num_threads()), |_| true), Ok(3));
    assert!(matches!(run(Some(0), |_| Ok(()), |_| true), Err(Error::Input(_))));
}

#[test]
fn the_caller_sees_progress_and_can_cancel() {
    let endless = |watcher: Watcher<'_>| -> Result<()> {
        loop {
            report(watcher, "waiting", 0.5)?;
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    };
    let mut seen = None;
    let result = run(Some(1), endless, |progress| {
        seen = progress;
        seen.is_none()
    });
    assert_eq!((result, seen), (Err(Error::Cancelled), Some(Progress { stage: "waiting", fraction: 0.5 })));
    assert_eq!(progress_line(seen.unwrap()).trim_end(), "[============            ]  50% waiting");
}

#[test]
fn a_panic_is_an_error() {
    let result: Result<()> = run(Some(1), |_| panic!("planted"), |_| true);
    assert_eq!(result, Err(Error::Failed("a bug in isomix stopped the work: planted".into())));
}

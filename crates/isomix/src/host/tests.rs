use super::{posterior, progress_line, run};
use crate::error::{Error, Result};
use crate::files::{load_study, write_example};
use crate::fit::{Fit, Progress, Watcher, report, unwatched};
use crate::input::Tables;
use crate::posterior::{parameters_table, summary_table};

fn example(settings: serde_json::Value) -> Fit {
    let folder = tempfile::tempdir().unwrap();
    let analysis = write_example(folder.path()).unwrap();
    let study = load_study(Some(&analysis), settings.as_object().unwrap().clone(), Tables::new()).unwrap();
    Fit::new(study, &unwatched).unwrap()
}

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

#[test]
fn the_draws_are_those_that_the_tables_summarise() {
    let fit = example(serde_json::json!({}));
    let all = posterior(&fit, None);
    let tables = [summary_table(&fit), parameters_table(&fit)];
    let means = tables.each_ref().map(|table| table.numbers("mean").unwrap()).concat();
    assert_eq!(all.scalars.len(), means.len());
    for (scalar, mean) in all.scalars.iter().zip(means) {
        let total: f64 = scalar.draws.iter().sum();
        assert!((total / (4 * all.length) as f64 - mean).abs() < 1e-10, "{}", scalar.name());
    }
    let few = posterior(&fit, Some(10));
    assert_eq!((few.length, few.diverging.len()), (2, 8));
    assert_eq!(few.scalars[0].draws[3], all.scalars[0].draws[all.length + all.length / 2]);
}

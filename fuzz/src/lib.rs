//! What the fuzz targets share: reading a study, and what must hold of any result.

use isomix::files::{from_bytes, to_bytes};
use isomix::fit::{Draws, Part, Run, models};
use isomix::input::{Data, Tables};
use isomix::model::Model;
use isomix::{Error, Fit, Result, Settings, Study};

/// The value, or `None` once the error is seen to be a refusal that a user can act on.
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    let error = match result {
        Ok(value) => return Some(value),
        Err(error) => error,
    };
    let Error::Input(problems) = &error else { panic!("not refused as bad input: {error:?}") };
    assert!(!problems.is_empty());
    assert!(problems.iter().all(|problem| !problem.found.is_empty() && !problem.remedy.is_empty()), "{error:?}");
    assert!(!error.to_string().contains(|c: char| c.is_control() && c != '\n'), "{error:?}");
    None
}

/// The settings and tables in `bytes`: an analysis file, the mixtures, the sources and a table called `third`,
/// with a form feed before each table.
pub fn analysis(bytes: &[u8]) -> Option<(Settings, Tables)> {
    let mut sections = bytes.split(|&byte| byte == b'\x0c');
    let mut map = accepted(Settings::parse_toml(str::from_utf8(sections.next()?).ok()?, "analysis.toml"))?;
    if !map.contains_key("data") {
        map.extend(["mixtures", "sources"].map(|key| (key.into(), key.into())));
    }
    let table = |(name, bytes): (&str, &[u8])| (name.to_string(), Data::Bytes(bytes.into()));
    let tables = ["mixtures", "sources", "third"].into_iter().zip(sections).map(table).collect();
    Some((accepted(Settings::from_map(map))?, tables))
}

/// The file of a fit of this study, if it makes a model, with made-up draws in place of sampled ones.
pub fn saved(study: Study) -> Option<Vec<u8>> {
    let parts = accepted(models(&study))?.into_iter().map(unsampled).collect();
    Some(to_bytes(&Fit { study, parts }).expect("any fit can be saved"))
}

/// Checks that a study makes no model, or one whose fit opens again.
pub fn assert_reopens(study: Study) {
    if let Some(bytes) = saved(study) {
        from_bytes(&bytes, "fit").expect("a fit that was saved opens");
    }
}

fn unsampled(model: Model) -> Part {
    const DRAWS: usize = 4 * Draws::CHAINS;
    let share = 1.0 / model.study.sources.len() as f64;
    let column = |index: usize| (0..DRAWS).map(|draw| share + ((draw + index) * 7 % DRAWS) as f64 / 1e3).collect();
    let draws = Draws {
        parameters: (0..model.parameters.len()).map(column).collect(),
        log_density: column(0),
        energy: column(1),
        steps: vec![1; DRAWS],
        diverging: vec![false; DRAWS],
    };
    Part::restore(model, draws, Run { thinning: 1, ..Run::default() })
}

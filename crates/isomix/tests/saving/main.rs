//! A fit's answers, its file and its folder.

mod answers;
mod fit_file;
mod folder;
mod storage;

use std::sync::LazyLock;

use isomix::fit::unwatched;
use isomix::input::{Data, Tables};
use isomix::{Fit, Settings, Study};
use serde_json::{Value, json};

const MIXTURES: &str = "d13C,d15N,Sex,Mass,Region,Pack\n\
    -22.1,7.2,F,31.5,north,1\n-21.4,NA,M,38.2,north,1\n-22.8,6.4,F,29.9,north,2\n-21.9,7.0,M,41.0,north,2\n\
    -20.2,8.8,F,33.3,south,1\n-19.6,9.5,M,36.1,south,1\n-20.9,8.1,F,30.4,south,2\n-19.9,9.3,M,39.7,south,2\n";
const SUMMARIES: &str = "Source,Meand13C,SDd13C,Meand15N,SDd15N\nDeer,-26,1,3,1\nSalmon,-19,1,12,1\n=Seal,-14,1,8,1\n";
const SAMPLES: &str = "Source,d13C,d15N\nDeer,-26.5,3.1\nDeer,-25.2,NA\nDeer,-26.9,2.2\nDeer,-25.8,4.0\nDeer,-24.9,3.3\n\
    Salmon,-17.6,12.1\nSalmon,-16.2,11.0\nSalmon,-17.1,13.2\nSalmon,-15.9,12.4\nSalmon,-16.8,11.6\n";

fn study(mixtures: &str, sources: &str, mut settings: Value) -> Study {
    let table = |name: &str, text: &str| (name.to_string(), Data::Bytes(text.into()));
    let tables = Tables::from([table("m.csv", mixtures), table("s.csv", sources)]);
    (settings["mixtures"], settings["sources"]) = (json!("m.csv"), json!("s.csv"));
    let settings = Settings::from_map(settings.as_object().unwrap().clone()).unwrap();
    Study::read(settings, &tables).unwrap()
}

fn fit(sources: &str, settings: Value) -> Fit {
    Fit::new(study(MIXTURES, sources, settings), &unwatched).unwrap()
}

static PLAIN: LazyLock<Fit> = LazyLock::new(|| fit(SUMMARIES, json!({})));

/// Raw sources with a missing cell, and every kind of term.
static RICH: LazyLock<Fit> = LazyLock::new(|| {
    let discrimination = json!({ "d13C": 0.5, "d15N": 1 });
    let formula = "~ Sex + Mass + (1 | Region/Pack)";
    fit(SAMPLES, json!({ "formula": formula, "discrimination": discrimination, "discrimination_sd": 0.3, "ess": 400 }))
});

static BY_REGION: LazyLock<Fit> = LazyLock::new(|| {
    let prior =
        json!({ "north": { "Deer": 2, "Salmon": 1, "=Seal": 1 }, "south": { "Deer": 1, "Salmon": 1, "=Seal": 1 } });
    let truth = json!({ "Salmon": 0.3, "Deer": 0.5, "=Seal": 0.2 });
    fit(SUMMARIES, json!({ "by": "Region", "formula": "~ Sex", "prior": prior, "truth": truth }))
});

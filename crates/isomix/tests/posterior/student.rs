//! `family = "student"`.

use isomix::fit::unwatched;
use isomix::insight::{LooMethod, loo, refit};
use isomix::{Fit, files};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};
use crate::{fit, part};

fn recipe(mut settings: Value, family: &str) -> Recipe {
    settings["family"] = json!(family);
    Recipe {
        sources: 2,
        tracers: 1,
        mixtures: 30,
        diet: Some(vec![0.5; 2]),
        spread: 0.3,
        settings,
        ..Recipe::default()
    }
}

#[test]
fn one_wild_mixture_moves_the_shares_little_under_every_error() {
    for error in ["moderated", "multiplicative", "additive", "process", "residual"] {
        let [normal, student] = ["normal", "student"].map(|family| {
            let clean = recipe(json!({ "error": error }), family).study();
            let mut wild = clean.clone();
            let [first, second] = [0, 1].map(|k| clean.profiles[k].data.moments(0, 1).0);
            wild.mixtures.values[0] += 3.0 * (first - second);
            let [clean, wild] = [clean, wild].map(|study| part(study).summary(0, 0));
            (wild.mean - clean.mean, wild.sd / clean.sd)
        });
        // It moves the mean of the mixtures by a tenth of the distance between the sources.
        assert!(normal.0 > 0.07 && student.0.abs() < 0.02 && student.1 < 1.3, "{error}: {normal:?} {student:?}");
    }
}

#[test]
fn summaries_of_mixtures_are_refused() {
    let study = Recipe { sds: true, counts: true, ..recipe(json!({}), "student") }.study();
    let message = Fit::new(study, &unwatched).unwrap_err().to_string();
    assert!(message.starts_with("setting `family`: ") && message.contains("a row for each mixture"), "{message}");
}

#[test]
fn leaving_a_mixture_out_agrees_with_a_refit_and_survives_saving() {
    for error in ["moderated", "multiplicative"] {
        let settings = json!({ "error": error, "formula": "~ Sex", "ess": 4000 });
        // Importance weights would also reweigh the first stage of a cut posterior, so the sources are known.
        let study =
            Recipe { kind: Kind::Known, tracers: 2, blanks: 0.2, sds: true, ..recipe(settings, "student") }.study();
        let fitted = fit(study);
        let points = loo(&fitted, Some(0), &unwatched).unwrap().points;
        for (row, point) in points.iter().enumerate().take(3) {
            let exact = refit(&fitted.parts[0], row, &unwatched).unwrap().unwrap();
            assert!(point.method == LooMethod::Psis && (point.elpd - exact).abs() < 0.05, "{point:?}, {exact}");
        }
        let saved = files::from_bytes(&files::to_bytes(&fitted).unwrap(), "fit").unwrap();
        assert_eq!(loo(&saved, Some(0), &unwatched).unwrap().points, points);
    }
}

//! Fits whose sources change along a covariate.

use isomix::fit::unwatched;
use isomix::model::{Model, sources};
use isomix::random::Random;
use isomix::{Study, files, geometry, insight, whatif};
use serde_json::{Value, json};

use crate::recipe::Simulated;
use crate::{assert_agree, fit, part, rows, share};

/// Both sources rise by 7 in a year and are sampled monthly. The mixtures, half of each, are taken on these days.
fn study(days: impl IntoIterator<Item = u32>, unit: f64, settings: Value) -> Study {
    let (mut random, rise) = (Random::new(3, 0), |day: u32| f64::from(day) / 50.0);
    let (mut sources, mut mixtures) = ("Source,Day,T\n".to_owned(), "Site,Day,T\n".to_owned());
    for day in (0..48).map(|sample| 10 + sample / 4 * 30) {
        for (name, mean) in [("Plankton", -30.0), ("Algae", -18.0)] {
            sources +=
                &format!("{name},{},{}\n", unit * f64::from(day), unit * (mean + rise(day) + 0.5 * random.normal()));
        }
    }
    for (index, day) in days.into_iter().enumerate() {
        let value = -24.0 + rise(day) + 0.35 * random.normal();
        mixtures += &format!("{},{},{}\n", ["north", "south"][index % 2], unit * f64::from(day), unit * value);
    }
    let mut all = json!({ "tracers": "T", "sources_along": "Day" });
    settings.as_object().unwrap().iter().for_each(|(key, value)| all[key] = value.clone());
    let (mixtures, sources) = (rows(&mixtures), rows(&sources));
    Simulated { mixtures, sources, discrimination: None, settings: all, diet: Vec::new(), shares: Vec::new() }.study()
}

fn monthly() -> impl Iterator<Item = u32> {
    (0..48).map(|mixture| 23 + mixture / 4 * 28)
}

#[test]
fn a_constant_diet_of_drifting_sources_is_found_constant_in_any_unit() {
    let [own, other] = [1.0, 1000.0].map(|unit| part(study(monthly(), unit, json!({ "formula": "~ Day" }))));
    for group in ["Day=min", "Day=max"] {
        let found = share(&own, group, "Algae");
        assert!(found.lower < 0.5 && 0.5 < found.upper && found.upper - found.lower < 0.12, "{found:?}");
        assert_agree(found, share(&other, group, "Algae"));
    }
}

#[test]
fn near_mixtures_share_the_error_of_a_curve_and_far_ones_have_more() {
    let model = Model::new(study([115, 116, 295, 700], 1.0, json!({}))).unwrap();
    let random = &mut Random::new(1, 0);
    let draws: Vec<_> = (0..2000).map(|_| model.prior_values(vec![0.5; 2], random)).collect();
    let errors = |&point: &isomix::model::Parameter| {
        let mean = draws.iter().map(|draw| draw.get(point)).sum::<f64>() / 2000.0;
        draws.iter().map(|draw| draw.get(point) - mean).collect::<Vec<f64>>()
    };
    let points = model.parameters.iter().filter(|parameter| *parameter.block == sources::CURVE);
    let errors: Vec<_> = points.take(4).map(errors).collect();
    let product = |a: usize, b: usize| errors[a].iter().zip(&errors[b]).map(|(a, b)| a * b).sum::<f64>();
    let correlation = |a: usize, b: usize| product(a, b) / (product(a, a) * product(b, b)).sqrt();
    assert!(correlation(0, 1) > 0.99 && correlation(0, 2).abs() < 0.3);
    assert!(product(3, 3) > 100.0 * product(2, 2));
}

#[test]
fn a_level_of_by_is_fitted_as_it_would_be_alone() {
    let both = fit(study(monthly(), 1.0, json!({ "by": "Site" })));
    let alone = part(study(monthly(), 1.0, json!({ "keep_mixtures": { "Site": "south" } })));
    assert_eq!(both.parts[1].draws.get().parameters, alone.draws.get().parameters);
}

#[test]
fn a_saved_fit_gives_the_same_answers_and_curves_predict_better_than_means() {
    let curved = fit(study(monthly(), 1.0, json!({})));
    let opened = files::from_bytes(&files::to_bytes(&curved).unwrap(), "fit.isomix").unwrap();
    assert_eq!(opened.parts[0].values(7), curved.parts[0].values(7));
    assert!(opened.parts[0].model.methods(str::to_owned).concat().contains("each source changed along Day"));
    let flat = fit(study(monthly(), 1.0, json!({ "sources_along": null, "pool_sources": "Day" })));
    let [curved, flat] = [&opened, &flat]
        .map(|fit| insight::loo(fit, None, &unwatched).unwrap().points.iter().map(|point| point.elpd).sum::<f64>());
    assert!(curved > flat + 48.0, "{curved} against {flat}");
}

#[test]
fn check_and_simulate_follow_the_sources() {
    let study = study(monthly(), 1.0, json!({ "truth": { "Algae": 0.5, "Plankton": 0.5 } }));
    let simulated = whatif::simulate(&study, &Default::default()).unwrap();
    assert_eq!(simulated.table("sources").unwrap().rows(), 96);
    let checked = geometry::check(&study).unwrap();
    let shares = checked.table("ranges").unwrap().numbers("solution").unwrap().to_vec();
    assert!(shares.len() == 8 && shares.iter().all(|share| (share - 0.5).abs() < 0.03), "{shares:?}");
}

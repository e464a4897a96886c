use isomix::files::{from_bytes, to_bytes};
use isomix::fit::unwatched;
use isomix::insight::{CompareOptions, compare};
use isomix::questions::{Subject, ask};
use isomix::random::Random;
use isomix::{Answer, Fit};

use super::*;

/// A hundred days, on which the share of `B` has the log odds `trend`. Site `early` has every other one up to day 48.
fn fit(formula: &str, trend: fn(f64) -> f64) -> Fit {
    let random = &mut Random::new(1, 0);
    let row = |day: u32| {
        let site = if day < 50 && day.is_multiple_of(2) { "early" } else { "all_year" };
        format!("{},{day},{site}\n", 10.0 * share(trend(day.into())) + 0.3 * random.normal())
    };
    let mixtures = format!("d13C,Day,Site\n{}", (0..100).map(row).collect::<String>());
    let study = study_with(&mixtures, "Source,Meand13C,SDd13C\nA,0,0.4\nB,10,0.4\n", json!({ "formula": formula }));
    Fit::new(study.unwrap(), &unwatched).unwrap()
}

fn share(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn wave(day: f64) -> f64 {
    1.5 * (day / 80.0 * std::f64::consts::TAU).sin()
}

fn answer(fit: &Fit, question: &str, options: Value) -> Answer {
    ask(question, Subject::Fit(fit), options.as_object().unwrap(), &Tables::new(), &unwatched).unwrap()
}

fn note(answer: Answer, code: &str) -> Option<String> {
    answer.notes.into_iter().find(|note| note.code == code).map(|note| note.text)
}

/// The days of a predicted curve, each with the mean and SD of the share of `B`.
fn curve(fit: &Fit, at: Value) -> Vec<[f64; 3]> {
    let answer = answer(fit, "predict", json!({ "along": "Day", "at": at }));
    let columns = ["value", "mean", "sd"].map(|name| answer.tables[0].numbers(name).unwrap());
    (1..columns[0].len()).step_by(2).map(|row| [0, 1, 2].map(|column| columns[column][row])).collect()
}

#[test]
fn a_curve_follows_a_wave_that_a_slope_is_warned_of() {
    let [slope, bent, cycle] = ["~ Day", "~ s(Day)", "~ s(Day, period = 80)"].map(|formula| fit(formula, wave));
    assert!(note(answer(&slope, "diagnose", json!({})), "lack_of_fit").unwrap().contains("write s(Day)"));
    for fit in [&bent, &cycle] {
        assert_eq!(note(answer(fit, "diagnose", json!({})), "lack_of_fit"), None);
        for [day, mean, sd] in curve(fit, json!({})) {
            assert!((mean - share(wave(day))).abs() < 4.0 * sd && sd < 0.025, "{mean} ± {sd} on day {day}");
        }
    }
    let comparison = compare(&[("slope", &slope), ("curve", &bent)], &CompareOptions::default(), &unwatched).unwrap();
    assert_eq!(comparison.tables[0].text("fit").unwrap()[0], "curve");
}

#[test]
fn a_curve_shrinks_to_a_line() {
    let [slope, bent] = ["~ Day", "~ s(Day)"].map(|formula| curve(&fit(formula, |day| day / 40.0 - 1.0), json!({})));
    for ([day, line, line_sd], [_, mean, sd]) in slope.into_iter().zip(bent) {
        assert!(
            (mean - line).abs() < 2.0 * sd && sd < 2.5 * line_sd,
            "{mean} ± {sd}, not {line} ± {line_sd}, on {day}"
        );
    }
}

#[test]
fn a_groups_curve_ends_with_its_mixtures_and_survives_saving() {
    let fit = fit("~ s(Day, by = Site)", wave);
    let early = curve(&fit, json!({ "Site": "early" }));
    assert_eq!([early[0][0], early[49][0]], [0.0, 48.0]);
    let warning = |site| note(answer(&fit, "predict", json!({ "at": { "Site": site, "Day": 70 } })), "extrapolation");
    assert!(warning("early").is_some() && warning("all_year").is_none());
    assert_eq!(curve(&from_bytes(&to_bytes(&fit).unwrap(), "").unwrap(), json!({ "Site": "early" })), early);
    let methods = fit.parts[0].model.methods(str::to_owned).concat();
    assert!(
        methods.contains("the curve in Day for each Site (10 knots) was a cubic spline")
            && !methods.contains("group effects")
    );
}

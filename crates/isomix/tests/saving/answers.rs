use isomix::answers::posterior;
use isomix::answers::{draws_table, parameter_draws_table, parameters_table, summary_table};
use isomix::insight::{fit_answer, fit_notes};

use super::*;

fn texts(fit: &Fit, code: &str) -> Vec<String> {
    fit_notes(fit).into_iter().filter(|note| note.code == code).map(|note| note.text).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn labels_begin_with_the_level_of_by_and_are_spelt_out() {
    let table = summary_table(&BY_REGION);
    let labels: Vec<&str> = table.text("group").unwrap().into_iter().step_by(3).collect();
    assert_eq!(labels[..4], ["Region=north", "Region=north/Sex=F", "Region=north/Sex=M", "Region=south"]);
    assert_eq!((table.text("Region").unwrap()[15], table.text("Sex").unwrap()[15]), ("south", "M"));
    assert_eq!(table.numbers("truth").unwrap()[3..6], [0.5, 0.3, 0.2]);
    assert_eq!(summary_table(&RICH).numbers("Mass").unwrap().iter().rfind(|mass| !mass.is_nan()), Some(&41.0));
}

#[test]
fn the_draws_are_those_of_the_tables() {
    let answer = fit_answer(&RICH);
    let (count, draws) = (RICH.parts[0].draws.len(), draws_table(&RICH));
    let deer = answer.tables[0].numbers("mean").unwrap().iter().step_by(2);
    let values = parameter_draws_table(&RICH);
    let parameters = answer.tables[1].numbers("mean").unwrap();
    assert_eq!((2 * draws.rows(), values.rows()), (count * answer.tables[0].rows(), count * parameters.len()));
    let all_draws = draws.numbers("Deer").unwrap().chunks(count).chain(values.numbers("value").unwrap().chunks(count));
    for (draws, expected) in all_draws.zip(deer.chain(parameters)) {
        assert!((mean(draws) - expected).abs() < 1e-10);
    }
}

#[test]
fn an_effect_is_the_change_in_log_shares() {
    let (table, part) = (parameters_table(&RICH), &RICH.parts[0]);
    let kinds = table.text("parameter").unwrap();
    assert_eq!(
        kinds[5..],
        [
            "effect",
            "tau",
            "tau",
            "variance_share",
            "variance_share",
            "residual_sd",
            "residual_sd",
            "residual_cor",
            "discrimination_shift",
            "discrimination_shift"
        ]
    );
    assert_eq!(table.text("term").unwrap()[..6], ["Sex=F", "Sex=F", "Sex=M", "Sex=M", "Mass", "Mass"]);
    let log_ratio = |group: usize| {
        let shares = part.shares(&part.model.design.groups[group]);
        mean(&shares[0].iter().zip(&shares[1]).map(|(deer, salmon)| (deer / salmon).ln()).collect::<Vec<_>>())
    };
    let means = table.numbers("mean").unwrap();
    assert!((means[0] - means[1] - (log_ratio(1) - log_ratio(0))).abs() < 1e-9);
    assert!((means[8] + means[9] - 1.0).abs() < 1e-12);
}

#[test]
fn notes_say_what_was_understood() {
    assert_eq!(texts(&PLAIN, "mixtures"), ["8 mixtures with 2 tracers: d13C, d15N."]);
    assert!(
        matches!(&texts(&PLAIN, "no_discrimination")[..], [only] if only.starts_with("No discrimination is given"))
    );
    assert!(texts(&PLAIN, "error")[0].starts_with("Error: moderated"));
    assert!(texts(&RICH, "discrimination")[0].ends_with("an error that the mixtures share."));
    assert!(texts(&RICH, "held_fixed")[0].contains("Sex is averaged over its levels; Mass is at its mean of 35"));
    let priors = texts(&BY_REGION, "prior");
    assert!(
        priors[0].starts_with("For `north`: Prior: Dirichlet with α = (2, 1, 1), so the shares are Deer 0.5 ± 0.224,")
    );
    assert_eq!(
        priors[1],
        "For `south`: Prior: Dirichlet with every α = 1, so each share is 0.333 ± 0.236 (mean ± SD)."
    );
    assert_eq!(texts(&BY_REGION, "error").len(), 1);
}

#[test]
fn divergences_warn_only_when_there_are_many() {
    let kind = |divergences: usize| {
        let mut fit = PLAIN.clone();
        fit.parts[0].run.divergences = divergences;
        fit_notes(&fit).into_iter().find(|note| note.code == "divergences").map(|note| note.kind)
    };
    use isomix::table::NoteKind::{Finding, Warning};
    assert_eq!([0, 1, 500].map(kind), [None, Some(Finding), Some(Warning)]);
}

#[test]
fn a_fit_keeps_the_release_that_made_it() {
    use isomix::files::{from_bytes, to_bytes};
    let mut fit = PLAIN.clone();
    fit.study.release = "0.0.9".into();
    assert_eq!(from_bytes(&to_bytes(&fit).unwrap(), "").unwrap().study.release, "0.0.9");
    assert_eq!(from_bytes(include_bytes!("format-1.isomix"), "").unwrap().study.release, "0.1.0");
}

#[test]
fn the_draws_are_those_that_the_tables_summarise() {
    let fit = &*RICH;
    let all = posterior(fit, None).unwrap();
    let tables = [summary_table(fit), parameters_table(fit)];
    let means = tables.each_ref().map(|table| table.numbers("mean").unwrap()).concat();
    assert_eq!(all.scalars.len(), means.len());
    for (scalar, mean) in all.scalars.iter().zip(means) {
        let total: f64 = scalar.draws.iter().sum();
        assert!((total / (4 * all.length) as f64 - mean).abs() < 1e-10, "{}", scalar.name());
    }
    let few = posterior(fit, Some(10)).unwrap();
    assert_eq!((few.length, few.diverging.len()), (2, 8));
    assert_eq!(few.scalars[0].draws[3], all.scalars[0].draws[all.length + all.length / 2]);
}

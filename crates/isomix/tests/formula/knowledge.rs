use isomix::Fit;
use isomix::answers::groups;
use isomix::fit::unwatched;
use isomix::questions::{Subject, ask};

use super::*;

const THREE: &str = "Source,Meand13C,SDd13C\nA,0,1\nB,3,1\nC,5,1\n";

fn try_fit(mut settings: Value) -> Result<Fit> {
    (settings["residual_sd"], settings["ess"]) = (json!(1), json!(2000));
    Fit::new(study_with(&mixtures(), THREE, settings)?, &unwatched)
}

fn mean(draws: &[f64]) -> f64 {
    draws.iter().sum::<f64>() / draws.len() as f64
}

fn prior_means(fit: &Fit, group: &str) -> Vec<f64> {
    let answer = ask("resolve", Subject::Fit(fit), &Default::default(), &Tables::new(), &unwatched).unwrap();
    let table = answer.tables.iter().find(|table| table.numbers("prior_mean").is_some()).unwrap();
    let rows = (0..table.rows()).filter(|&row| table.text("group").unwrap()[row] == group);
    rows.map(|row| table.numbers("prior_mean").unwrap()[row]).collect()
}

#[test]
fn with_known_errors_priors_for_each_level_give_the_separate_fits() {
    let prior = json!({ "winter": { "A": 6, "B": 0.5 }, "all": { "C": 3 } });
    let constraints = json!({ "summer": ["A < 0.6", "B > C"], "autumn": "C > 0.25" });
    let apart = try_fit(json!({ "by": "Season", "prior": prior, "constraints": constraints })).unwrap();
    let together = json!({ "formula": "~ Season", "prior_by": "Season", "prior": prior, "constraints": constraints });
    let together = try_fit(together).unwrap();
    for alone in groups(&apart).into_iter().filter(|group| group.index == 0) {
        let level = groups(&together).into_iter().find(|group| group.label() == alone.label()).unwrap();
        let priors = [&apart, &together].map(|fit| prior_means(fit, &alone.label()));
        for (k, (one, other)) in alone.shares().iter().zip(level.shares()).enumerate() {
            // Four standard errors of the difference, for SDs of 0.1 after the data and of 0.2 before.
            assert!((mean(one) - mean(&other)).abs() < 0.013, "{} {k}", alone.label());
            assert!((priors[0][k] - priors[1][k]).abs() < 0.025, "{priors:?}");
        }
    }
    let summer = groups(&together).into_iter().find(|group| group.label() == "Season=summer").unwrap();
    assert!(summer.shares()[0].iter().all(|&share| share < 0.6 + 1e-6));
    let notes: String = together.parts[0].model.notes().into_iter().map(|note| note.text).collect();
    assert!(notes.contains("`C > 0.25` at Season=autumn; `A < 0.6`"), "{notes}");
}

#[test]
fn with_a_formula_constraints_hold_for_the_typical_diet() {
    let fit = try_fit(json!({ "formula": "~ Sex + Mass", "constraints": "A < 0.55" })).unwrap();
    assert!(groups(&fit)[0].shares()[0].iter().all(|&share| share < 0.55));
    assert!(groups(&fit)[1].shares()[0].iter().any(|&share| share > 0.55));
}

#[test]
fn priors_can_differ_only_by_a_fixed_factor() {
    for (formula, name, expected) in [
        ("~ Season", "Seson", "Did you mean `Season`?"),
        ("~ (1 | Den)", "Den", "`Den` is not a fixed factor"),
        ("~ Age", "Age", "Numbers need `factor()`"),
    ] {
        let message = try_fit(json!({ "formula": formula, "prior_by": name })).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

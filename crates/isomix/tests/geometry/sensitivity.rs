use isomix::fit::unwatched;
use isomix::whatif::sensitivity;
use isomix::{Error, Fit};
use serde_json::{Value, json};

use crate::recipe::{Kind, Recipe};
use crate::*;

const MIXTURES: &str = "x,y\n2,3\n2.3,3.2\n1.8,2.7\n2.1,2.9\n1.8,3.2\n";

fn ask(study: Study, asked: Value) -> isomix::Result<Answer> {
    sensitivity(&Fit::new(study, &unwatched).unwrap(), &options(asked), &unwatched)
}

fn of_change(answer: &Answer, change: &str, column: &str) -> Vec<f64> {
    let rows = text(answer, "sensitivity", "change").into_iter().zip(numbers(answer, "sensitivity", column));
    rows.filter(|(name, _)| *name == change).map(|(_, &value)| value).collect()
}

#[test]
fn a_shift_of_the_discrimination_moves_the_shares_as_the_geometry_says() {
    let asked = json!({ "vary": ["discrimination"], "shift": { "x": 1 } });
    let answer = ask(study(MIXTURES, TRIANGLE, json!({})), asked).unwrap();
    assert_close(&of_change(&answer, "x discrimination +1", "shift"), &[0.1, -0.1, 0.0], 0.005);
    assert_close(&of_change(&answer, "x discrimination -1", "shift"), &[-0.1, 0.1, 0.0], 0.005);
    assert!(has_note(&answer, "sensitive_to_discrimination"));
}

#[test]
fn a_well_determined_study_raises_no_warning_and_needs_every_source() {
    let settings = json!({ "discrimination": { "x": 0, "y": 0 }, "discrimination_sd": { "x": 0.1, "y": 0 } });
    let answer = ask(study(MIXTURES, TRIANGLE, settings), json!({})).unwrap();
    let shifts = ["x discrimination -1 SD", "x discrimination +1 SD", "prior weights × 0.5", "prior weights × 2"];
    let omissions = ["without x", "without y", "without A", "without B", "without C"];
    assert_eq!(text(&answer, "changes", "change"), [&shifts[..], &omissions].concat());
    assert_eq!(flags(&answer, "changes", "outside")[4..], [false, false, true, true, true]);
    assert!(answer.notes.iter().all(|note| note.kind != isomix::table::NoteKind::Warning), "{:?}", answer.notes);
    assert!(has_note(&answer, "needed_sources"));
}

#[test]
fn a_prior_that_carries_the_result_is_a_warning() {
    let leaning = Study { prior: vec![vec![1.0, 30.0, 1.0, 30.0]], ..tutorial() };
    let answer = ask(leaning, json!({ "vary": ["prior"] })).unwrap();
    assert_close(&of_change(&answer, "a flat prior", "mean"), &[0.376, 0.124, 0.176, 0.323], 0.01);
    assert!(has_note(&answer, "sensitive_to_prior"));
}

#[test]
fn leaving_something_out_is_the_fit_that_the_settings_give() {
    let recipe = |settings: Value| Recipe {
        sources: 4,
        tracers: 3,
        regions: 2,
        kind: Kind::Summarised(20),
        concentration: true,
        discrimination: Some(0.3),
        by_region: true,
        settings,
        ..Recipe::default()
    };
    let answer = ask(recipe(json!({ "by": "Region" })).study(), json!({ "vary": ["tracer", "source"] })).unwrap();
    let without = [
        ("without S1", json!({ "by": "Region", "drop_sources": ["S1"] })),
        ("without t1x", json!({ "by": "Region", "tracers": ["t0x", "t2x"] })),
    ];
    for (change, settings) in without {
        let direct = isomix::answers::summary_table(&Fit::new(recipe(settings).study(), &unwatched).unwrap());
        assert_close(&of_change(&answer, change, "mean"), direct.numbers("mean").unwrap(), 1e-12);
    }
}

#[test]
fn a_change_that_the_constraints_forbid_is_skipped_by_name() {
    let answer =
        ask(study(MIXTURES, TRIANGLE, json!({ "constraints": ["A > B"] })), json!({ "vary": ["source"] })).unwrap();
    assert_eq!(text(&answer, "changes", "change"), ["without B", "without C"]);
    assert!(answer.notes[0].text.starts_with("Could not fit `without A` (constraints): "), "{:?}", answer.notes);
}

#[test]
fn bad_options_are_named_and_the_work_can_be_cancelled() {
    let fit = Fit::new(tutorial(), &unwatched).unwrap();
    let error = |asked| sensitivity(&fit, &options(asked), &unwatched).unwrap_err().to_string();
    assert_eq!(
        error(json!({ "shift": { "d15M": 1 } })),
        "option `shift`: the study has no `d15M`\n  Did you mean `d15N`?"
    );
    assert!(error(json!({ "vary": ["priors"] })).ends_with("Did you mean `prior`?"));
    assert!(error(json!({ "other_prior": { "C3": 0 } })).starts_with("option `other_prior`: 0 is out of range"));
    assert_eq!(sensitivity(&fit, &options(json!({})), &|_| false), Err(Error::Cancelled));
}

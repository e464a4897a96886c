//! The findings of random fits against their tables.

use isomix::insight::fit_notes;
use isomix::table::Values;
use recipe::{Kind, Recipe};

use crate::*;

fn random_fit(seed: u64) -> Fit {
    let random = &mut Random::new(seed, 17);
    let mut settings = [
        json!({}),
        json!({ "constraints": "S1 <= 5%" }),
        json!({ "formula": "~ Sex" }),
        json!({ "formula": "~ Length + (1 | Region)" }),
        json!({ "by": "Region", "formula": "~ Sex" }),
    ][seed as usize % 5]
        .clone();
    settings["ess"] = json!(200);
    let recipe = Recipe {
        sources: 3 + random.index(2),
        tracers: 1 + random.index(3),
        mixtures: 40,
        kind: Kind::Known,
        spread: 0.2 + 1.5 * random.uniform(),
        sex: 1.5,
        region: 1.0,
        settings,
        seed,
        ..Recipe::default()
    };
    Fit::new(recipe.study(), &unwatched).unwrap()
}

/// The text that a sentence has after `source` for the groups in which `holds`, or `None` if there are none.
fn place(shares: &Table, source: &str, holds: impl Fn(usize) -> bool) -> Option<String> {
    let (groups, sources) = (shares.text("group").unwrap(), shares.text("source").unwrap());
    let has_groups = groups.iter().any(|group| !group.is_empty());
    let rows: Vec<usize> =
        (0..groups.len()).filter(|&row| sources[row] == source && groups[row].is_empty() != has_groups).collect();
    match rows.iter().filter(|&&row| holds(row)).collect::<Vec<_>>()[..] {
        [] => None,
        _ if !has_groups => Some(String::new()),
        [&row] => Some(format!(" in `{}`", groups[row])),
        [_, _] if rows.len() == 2 => Some(" in both groups".into()),
        ref some if some.len() == rows.len() => Some(format!(" in all {} groups", rows.len())),
        ref some => Some(format!(" in {} of the {} groups", some.len(), rows.len())),
    }
}

/// What a sentence says of where its claim holds for `source`.
fn claimed(text: &str, source: &str) -> Option<String> {
    let clause = text.split(". ").next()?.split("; ").find(|clause| clause.contains(&format!("`{source}`")))?;
    Some(clause.rfind(" in ").map_or("", |at| &clause[at..]).into())
}

#[test]
fn claims_about_groups_and_sums_agree_with_the_tables() {
    let mut seen = Vec::new();
    for seed in 0..40 {
        let fit = random_fit(seed);
        let resolved = answer(&fit, "resolve", json!({}));
        let (shares, groupings) = (resolved.table("shares").unwrap(), resolved.table("groupings").unwrap());
        let status = shares.text("status").unwrap();
        for Note { code, text, .. } in &resolved.notes {
            seen.push(code.clone());
            for source in &fit.study.sources {
                let unresolved = place(shares, source, |row| status[row].ends_with("informed"));
                match code.as_str() {
                    "unresolved" => assert_eq!(claimed(text, source), unresolved, "{text}"),
                    "uninformed" => assert_eq!(
                        claimed(text, source),
                        place(shares, source, |row| status[row] == "uninformed"),
                        "{text}"
                    ),
                    "all_resolved" => assert_eq!(unresolved, None, "{text}"),
                    _ => {}
                }
            }
            if code == "resolved_grouping" {
                let words = text.split(" times narrower").next().unwrap().rsplit(", ").next().unwrap();
                let (combine, narrower) = (groupings.text("combine").unwrap(), groupings.numbers("narrower").unwrap());
                for factor in words.split(" to ").map(|factor| factor.parse::<f64>().unwrap()) {
                    let agrees = |row: usize| {
                        text.contains(&format!("'{}'", combine[row])) && (narrower[row] / factor - 1.0).abs() < 0.05
                    };
                    assert!(factor > 1.0 && (0..combine.len()).any(agrees), "{text}");
                }
            }
        }
        assert!(
            matches!(shares.column("two_modes"), Some(Values::Flag(flags)) if flags.contains(&true) || !codes(&resolved.notes).contains(&"two_modes"))
        );
        let notes = fit_notes(&fit);
        assert!((1..notes.len()).all(|index| !notes[..index].contains(&notes[index])));
    }
    for code in ["unresolved", "uninformed", "all_resolved", "resolved_grouping"] {
        assert!(seen.iter().any(|seen| seen == code), "no fit gave `{code}`");
    }
}

#[test]
fn a_preset_is_claimed_only_for_its_own_model() {
    let changes = [
        json!({}),
        json!({ "discrimination_error": "independent" }),
        json!({ "discrimination_error": "shared" }),
        json!({ "error": "additive" }),
        json!({ "family": "normal" }),
        json!({ "family": "student" }),
        json!({ "tau_scale": 0.1 }),
        json!({ "effect_scale": 3 }),
    ];
    let model = |change: &Value| {
        let mut settings = json!({ "preset": "mixsiar", "formula": "~ Sex + (1 | Region)" });
        settings.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        isomix::model::Model::new(Recipe { settings, ..Recipe::default() }.study()).unwrap()
    };
    let options =
        |model: &isomix::model::Model| isomix::spec::Spec { error: Some(model.noise.error), ..model.spec.clone() };
    for changed in changes.iter().map(model) {
        let notes = isomix::answers::understood_notes(&changed.study, &[&changed]);
        let claims = notes.iter().any(|note| note.text == "The model and priors are those of MixSIAR.");
        assert_eq!(claims, options(&changed) == options(&model(&changes[0])), "{notes:?}");
    }
}

#[test]
fn the_typical_mixture_can_be_named() {
    let summary = answer(&random_fit(2), "summary", json!({ "groups": "typical" })).tables.remove(0);
    assert!(summary.rows() > 0 && summary.text("group").unwrap().iter().all(|group| group.is_empty()));
}

//! Reactions, trophic positions, routing and skewed tracers, against closed forms and the examples' known truths.

use isomix::answers::parameters_table;
use isomix::fit::unwatched;
use isomix::input::{Data, Tables};
use isomix::plotting::{figure, gallery};
use isomix::questions::{Subject, ask_for};
use isomix::{Answer, Fit, Settings, Study, Table, files};
use isomix_host::files::EXAMPLES;
use serde_json::{Value, json};

use crate::{assert_agree, fit, share, summarise};

fn read(mixtures: &str, sources: &str, mut settings: Value) -> isomix::Result<Study> {
    let tables = Tables::from([("m".into(), Data::Bytes(mixtures.into())), ("s".into(), Data::Bytes(sources.into()))]);
    (settings["mixtures"], settings["sources"]) = (json!("m"), json!("s"));
    Study::read(Settings::from_map(settings.as_object().unwrap().clone())?, &tables)
}

fn example(name: &str) -> Fit {
    let folder = tempfile::tempdir().unwrap();
    let analysis = isomix_host::files::write_named_example(folder.path(), Some(name)).unwrap();
    fit(isomix_host::files::load_study(Some(&analysis), Default::default(), Default::default()).unwrap())
}

fn ask(name: &str, wanted: Option<&str>, subject: Subject<'_>, options: Value) -> Answer {
    ask_for(wanted, name, subject, options.as_object().unwrap(), &Tables::new(), &unwatched).unwrap()
}

/// The number in `column` of the one row that has these texts.
#[track_caller]
fn cell(table: &Table, keys: &[(&str, &str)], column: &str) -> f64 {
    let has = |&row: &usize| keys.iter().all(|(name, text)| table.text(name).unwrap()[row] == *text);
    let rows: Vec<usize> = (0..table.rows()).filter(has).collect();
    assert_eq!(rows.len(), 1, "{keys:?}");
    table.numbers(column).unwrap()[rows[0]]
}

/// Asserts that the truth is within three posterior SDs, and that the SD is at most `widest`.
#[track_caller]
fn assert_recovers(table: &Table, keys: &[(&str, &str)], truth: f64, widest: f64) {
    let [mean, sd] = ["mean", "sd"].map(|column| cell(table, keys, column));
    assert!((mean - truth).abs() < 3.0 * sd && sd < widest, "{mean} ± {sd} is not {truth} for {keys:?}");
}

const WATERS: &str = "Source,Mean a,SD a,Mean b,SD b\nRain,0,0.05,10,0.05\nSoil,10,0.05,0,0.05\n";

#[test]
fn a_reaction_is_told_from_the_shares_by_its_direction() {
    // 30% rain makes (7, 3), and a distance g adds g × (−10, −5).
    for (reaction, distance) in [("rayleigh", 0.4f64.ln()), ("open", -0.6)] {
        let mixtures = format!("a,b\n{},{}\n", 7.0 - 10.0 * distance, 3.0 - 5.0 * distance);
        let study = read(&mixtures, WATERS, json!({ "reaction": reaction, "epsilon": { "a": -10, "b": -5 } })).unwrap();
        let checked = ask("check", None, Subject::Study(&study), json!({}));
        assert!((cell(&checked.tables[0], &[("source", "Rain")], "solution") - 0.3).abs() < 1e-9);
        assert_eq!(cell(checked.table("mixtures").unwrap(), &[], "distance"), 0.0);
        let fit = fit(study);
        assert!((share(&fit.parts[0], "", "Rain").mean - 0.3).abs() < 1e-3);
        assert!((cell(&parameters_table(&fit), &[("parameter", "remaining")], "mean") - 0.4).abs() < 1e-3);
    }
}

#[test]
fn a_mixture_against_the_reaction_is_refused() {
    let study = read("a,b\n2,0.5\n", WATERS, json!({ "reaction": "rayleigh", "epsilon": { "a": -10, "b": -5 } }));
    assert!(Fit::new(study.unwrap(), &unwatched).unwrap_err().to_string().contains("outside the mixing polygon"));
}

#[test]
fn a_measured_reaction_is_the_same_as_mixtures_that_were_corrected_for_it() {
    let rows = [(7.1, 3.0, 0.9), (6.8, 3.1, 0.5), (7.0, 2.8, 0.2), (7.2, 2.9, 0.7)];
    let table = |factor: f64| {
        let line =
            |(a, b, r): (f64, f64, f64)| format!("{},{},{r}\n", a - factor * 10.0 * r.ln(), b - factor * 5.0 * r.ln());
        "a,b,r\n".to_owned() + &rows.map(line).concat()
    };
    let settings =
        json!({ "reaction": "rayleigh", "epsilon": { "a": -10, "b": -5 }, "remaining": "r", "residual_sd": 0.2 });
    let studies = [read(&table(1.0), WATERS, settings), read(&table(0.0), WATERS, json!({ "residual_sd": 0.2 }))];
    let studies = studies.map(Result::unwrap);
    let [first, second] = studies.each_ref().map(|study| ask("check", None, Subject::Study(study), json!({})));
    let solution = |answer: &Answer| cell(&answer.tables[0], &[("source", "Rain")], "solution");
    assert!((solution(&first) - solution(&second)).abs() < 1e-3);
    let [reacted, corrected] = studies.map(|study| share(&fit(study).parts[0], "", "Rain"));
    assert_agree(reacted, corrected);
}

#[test]
fn an_unknown_reaction_frees_a_direction_and_resolve_says_so() {
    let sources = format!("{WATERS}Manure,20,0.05,0,0.05\n");
    let study =
        read("a,b\n16,5\n", &sources, json!({ "reaction": "rayleigh", "epsilon": { "a": -10, "b": -5 } })).unwrap();
    // b = 5 makes the rain (1 + g) / 2. Then a = 16 needs g = −11/15 with no manure, and g = −0.3 with no soil.
    let ranges = &ask("check", None, Subject::Study(&study), json!({})).tables[0];
    let ends = ["min", "max"].map(|end| cell(ranges, &[("source", "Rain")], end));
    assert!((ends[0] - 2.0 / 15.0).abs() < 1e-9 && (ends[1] - 0.35).abs() < 1e-9, "{ends:?}");
    let resolved = ask("resolve", None, Subject::Fit(&fit(study)), json!({}));
    assert!(resolved.notes.iter().any(|note| note.code == "extent_tradeoff"));
    assert!(cell(resolved.table("extent").unwrap(), &[("source", "Rain")], "correlation") > 0.95);
}

#[test]
fn baselines_at_their_own_levels_give_the_trophic_position() {
    // Half of each baseline, at position 4: δ15N = ½ (2 + 3 × 3) + ½ (7 + 2 × 3).
    let sources = "Source,Mean d13C,SD d13C,Mean d15N,SD d15N\nAlgae,-10,0.05,2,0.05\nMussel,-30,0.05,7,0.05\n";
    let mut settings = json!({
        "trophic_steps": "estimate", "source_position": { "Algae": 1, "Mussel": 2 }, "discrimination": { "d13C": 0, "d15N": 3 }
    });
    let position = |fit: &Fit| cell(&parameters_table(fit), &[("parameter", "trophic_position")], "mean");
    assert!((position(&fit(read("d13C,d15N\n-20,12\n", sources, settings.clone()).unwrap())) - 4.0).abs() < 0.005);
    (settings["drop_sources"], settings["source_position"]) = (json!(["Algae"]), json!(2));
    assert!((position(&fit(read("d13C,d15N\n-30,13\n", sources, settings).unwrap())) - 4.0).abs() < 0.005);
}

const FOODS: &str = "Source,Fraction,Conc,SD Conc,Mean d13C,SD d13C,Mean d15N,SD d15N\n\
    Grain,protein,10,0,-26,0.02,4,0.02\nGrain,energy,90,0,-24,0.02,,\nFish,protein,70,0,-14,0.02,14,0.02\nFish,energy,30,0,-20,0.02,,\n";

fn routing() -> Value {
    json!({ "routing": { "d13C": { "protein": 75, "energy": 25 }, "d15N": { "protein": 1 } }, "discrimination": 0 })
}

#[test]
fn routing_gives_the_shares_of_the_diet_of_each_fraction_and_of_each_tracer() {
    // With a fifth of fish, it has 14 of 22 parts of the protein and 6 of 78 of the energy.
    let (protein, energy) = (14.0 / 22.0, 6.0 / 78.0);
    let carbon = 0.75 * (-26.0 + 12.0 * protein) + 0.25 * (-24.0 + 4.0 * energy);
    let fit = fit(read(&format!("d13C,d15N\n{carbon},{}\n", 4.0 + 10.0 * protein), FOODS, routing()).unwrap());
    let answer = ask("contributions", None, Subject::Fit(&fit), json!({ "marine": ["Fish"] }));
    let mean = |table: &str, keys: &[(&str, &str)]| cell(answer.table(table).unwrap(), keys, "mean");
    let found = [
        (share(&fit.parts[0], "", "Fish").mean, 0.2),
        (mean("fractions", &[("fraction", "protein")]), 0.22),
        (mean("fraction_sources", &[("fraction", "energy"), ("source", "Fish")]), energy),
        (mean("tracers", &[("tracer", "d15N"), ("source", "Fish")]), protein),
        (mean("tracers", &[("tracer", "d13C"), ("source", "Fish")]), 0.75 * protein + 0.25 * energy),
    ];
    assert!(found.iter().all(|(found, exact)| (found - exact).abs() < 5e-4), "{found:?}");
    let draws = ask("contributions", Some("draws"), Subject::Fit(&fit), json!({})).tables.remove(0);
    for (of, share) in draws.text("of").unwrap().into_iter().zip(draws.numbers("share_of_diet").unwrap()) {
        match of {
            "protein" | "energy" => assert!((share - if of == "protein" { 0.22 } else { 0.78 }).abs() < 0.01),
            _ => assert!(share.is_nan()),
        }
    }
    let command = answer.table("oxcal").unwrap().text("command").unwrap()[0];
    assert!(
        command.starts_with(r#"Mix_Curve("Mixed","IntCal20","LocalMarine",49."#) && command.ends_with(",0.1);"),
        "{command}"
    );
}

#[test]
fn a_constraint_on_a_fraction_is_the_same_as_discarding_the_draws_that_break_it() {
    let (sources, mut settings) = (FOODS.replace(",0,", ",5,").replace("0.02", "2"), routing());
    settings["ess"] = json!(8000);
    let study = |settings: &Value| read("d13C,d15N\n-19.5,10\n", &sources, settings.clone()).unwrap();
    let free = fit(study(&settings));
    let part = &free.parts[0];
    let routes = |draw: usize| {
        let values = part.values(draw);
        // The concentrations are fraction after fraction by source.
        let total =
            |first: usize| values.shares[0] * values.weights[first] + values.shares[1] * values.weights[first + 1];
        (total(0) / (total(0) + total(2)) < 0.2).then_some(values.shares[1])
    };
    let kept: Vec<f64> = (0..part.draws.len()).filter_map(routes).collect();
    assert!((0.2..0.8).contains(&(kept.len() as f64 / part.draws.len() as f64)));
    settings["constraints"] = json!(["protein < 20%"]);
    assert_agree(share(&fit(study(&settings)).parts[0], "", "Fish"), summarise(&kept[..kept.len() / 4 * 4]));
}

#[test]
fn what_makes_no_sense_is_refused_with_its_place() {
    let trophic = |discrimination: Value| json!({ "trophic_steps": "estimate", "discrimination": discrimination });
    let cases = [
        ("a,b\n-1,3\n", WATERS, json!({ "log_tracers": ["a"] }), "log_tracers"),
        ("a,b\n7,3\n", WATERS, json!({ "reaction": "open" }), "`epsilon`"),
        ("a,b\n7,3\n", WATERS, json!({ "reaction": "open", "epsilon": { "a": 0, "b": 0 } }), "epsilon"),
        (
            "a,b\n7,3\n",
            WATERS,
            json!({ "reaction": "open", "epsilon": { "a": -3, "b": 0 }, "remaining": 40 }),
            "as 0.4",
        ),
        ("a,b\n7,3\n", WATERS, trophic(json!(0)), "trophic_steps"),
        ("a,b\n7,3\n", WATERS, json!({ "routing": { "a": { "fat": 1 } } }), "`Fraction`"),
        (
            "d13C,d15N\n-20,9\n",
            FOODS,
            json!({ "routing": { "d13C": { "protein": 1 } } }),
            "`d15N` is routed to no fraction",
        ),
        (
            "d13C,d15N\n-20,9\n",
            FOODS,
            json!({ "routing": { "d13C": { "protein": 1 }, "d15N": { "energy": 1 } } }),
            "draw on this fraction",
        ),
    ];
    for (mixtures, sources, settings, expected) in cases {
        let message = read(mixtures, sources, settings).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_examples_recover_what_they_were_simulated_from() {
    let predicted = |fit: &Fit, at: Value| ask("predict", None, Subject::Fit(fit), json!({ "at": at }));
    let nitrate = example("nitrate");
    assert_recovers(
        &predicted(&nitrate, json!({ "Date": ["2025-04-21"] })).tables[0],
        &[("source", "Fertiliser")],
        0.53,
        0.06,
    );
    assert_recovers(&predicted(&nitrate, json!({ "Date": ["2025-08-09"] })).tables[1], &[], 0.45, 0.06);
    let trout = predicted(&example("food-web"), json!({ "Species": ["Trout"], "Length": ["26"] }));
    assert_recovers(&trout.tables[0], &[("source", "Mussel")], 0.7, 0.05);
    assert_recovers(&trout.tables[1], &[], 3.8, 0.1);
    let outlet = predicted(&example("sediment"), json!({ "Site": ["Outlet"] }));
    assert_recovers(&outlet.tables[0], &[("source", "Cropland")], 0.5, 0.07);
}

#[test]
fn every_example_is_drawn_and_saved_and_answers_every_question_without_a_warning() {
    for name in EXAMPLES.iter().map(|example| example.name) {
        let fit = example(name);
        let opened = files::from_bytes(&files::to_bytes(&fit).unwrap(), "").unwrap();
        for question in ["check", "summary", "resolve", "contrast", "effects", "contributions", "predict", "diagnose"] {
            let [fresh, saved] = [&fit, &opened].map(|fit| ask(question, None, Subject::Fit(fit), json!({})));
            assert!(fresh.to_json() == saved.to_json(), "{name}: {question}");
            assert!(
                fresh.notes.iter().all(|note| note.kind != isomix::table::NoteKind::Warning),
                "{name}: {:?}",
                fresh.notes
            );
        }
        for exhibit in gallery(&fit) {
            let drawn = figure(exhibit.name, Subject::Fit(&fit), &exhibit.options, &unwatched).unwrap();
            assert!(!drawn.panels.is_empty(), "{name}: {}", exhibit.name);
        }
        let diet: Value =
            fit.study.sources.iter().map(|source| (source.clone(), 1.0 / fit.study.sources.len() as f64)).collect();
        let simulated = ask("simulate", None, Subject::Study(&fit.study), json!({ "diet": diet }));
        let folder = tempfile::tempdir().unwrap();
        let analysis =
            isomix_host::files::write_study(folder.path(), &isomix::whatif::simulated_files(&simulated)).unwrap();
        let again = isomix_host::files::load_study(Some(&analysis), Default::default(), Default::default()).unwrap();
        assert_eq!(
            (&again.extent, &again.routing, &again.log_tracers),
            (&fit.study.extent, &fit.study.routing, &fit.study.log_tracers)
        );
    }
}

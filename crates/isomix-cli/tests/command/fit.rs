use std::fs;

use super::*;

const FLAGS: &str =
    "--mixtures study/mixtures.csv --sources study/sources.csv --discrimination study/discrimination.csv";

#[test]
fn results_go_to_standard_output_and_notes_to_standard_error() {
    let desk = Desk::new();
    let Outcome { out, err, .. } = desk.succeed("fit study/analysis.toml");
    assert!(out.starts_with("group ") && out.contains("\nSeason=winter  Lemming") && out.contains("\nparameters:\n"));
    assert!(err.starts_with("36 mixtures with 2 tracers: d13C, d15N.\n"));
    assert!(err.contains("\nConverged: R-hat at most 1.0"));
    assert!(err.lines().last().unwrap().contains("they do resolve Lemming+Goose"));
    assert_eq!((desk.path("").read_dir().unwrap().count(), desk.path("study").read_dir().unwrap().count()), (1, 4));
}

#[test]
fn the_tutorial_example_gives_the_exact_means() {
    let analysis = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/tutorial/analysis.toml");
    let csv = outcome(Command::new(ISOMIX).args(["fit", "--format", "csv"]).arg(analysis)).out;
    let lines: Vec<&str> = csv.lines().collect();
    assert_eq!((lines[0], lines.len()), ("group,source,mean,sd,q2.5,q50,q97.5,mcse_mean,rhat,ess_bulk,ess_tail", 5));
    for (line, exact) in lines[1..].iter().zip([0.376, 0.124, 0.176, 0.323]) {
        let numbers: Vec<f64> = line.split(',').skip(2).map(|cell| cell.parse().unwrap()).collect();
        assert!((numbers[0] - exact).abs() < 0.0005 + 5.0 * numbers[5], "{line}");
    }
}

#[test]
fn flags_threads_formats_and_a_saved_fit_all_agree() {
    let desk = Desk::new();
    let csv = desk.succeed("fit study --format csv --out results").out;
    assert_eq!(desk.succeed(&format!("fit {FLAGS} --formula ~Season --format csv --threads 1")).out, csv);
    assert_eq!(desk.succeed("summary results --format csv --threads 4").out, csv);
    assert_ne!(desk.succeed("fit study --format csv --seed 2").out, csv);
    for table in ["summary", "parameters", "draws"] {
        let printed = desk.succeed(&format!("summary results --format csv --quiet --table {table}"));
        assert!(printed.out == desk.read(&format!("results/{table}.csv")) && printed.err.is_empty());
    }
    let json: serde_json::Value =
        serde_json::from_str(&desk.succeed("summary results/fit.isomix --format json").out).unwrap();
    let mean: f64 = csv.lines().nth(4).unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((json["summary"][3]["mean"].as_f64().unwrap() - mean).abs() < 1e-7);
    assert_eq!(
        (&json["summary"][3]["Season"], &json["parameters"][0]["term"]),
        (&"summer".into(), &"Season=summer".into())
    );
}

#[test]
fn paths_can_have_spaces_and_accents() {
    let desk = Desk::new();
    let plain = desk.succeed("fit study --format csv").out;
    let (study, results) = (desk.path("Données d'été"), desk.path("Résultats 结果").join("São Tomé"));
    fs::rename(desk.path("study"), &study).unwrap();
    fs::rename(study.join("sources.csv"), study.join("proies δ13C.csv")).unwrap();
    let analysis = fs::read_to_string(study.join("analysis.toml")).unwrap();
    fs::write(study.join("étude 1.toml"), analysis.replace("sources.csv", "proies δ13C.csv")).unwrap();

    // The second fit replaces the first.
    for _ in 0..2 {
        let fitted =
            outcome(desk.command(ISOMIX, "fit --format csv --out").args([&results, &study.join("étude 1.toml")]));
        assert_eq!((fitted.status, &fitted.out), (Some(0), &plain), "{}", fitted.err);
    }
    assert_eq!(outcome(desk.command(ISOMIX, "summary --format csv").arg(&results)).out, plain);
    outcome(desk.command(ISOMIX, "plot").arg(&results).args(["intervals", "--out", "régime 1.png"]));
    assert!(fs::read(desk.path("régime 1.png")).unwrap().starts_with(b"\x89PNG"));
    let missing = outcome(desk.command(ISOMIX, "fit").arg(study.join("étude 2.toml")));
    assert!(missing.status == Some(2) && missing.err.contains("étude 2.toml"), "{}", missing.err);
}

#[test]
fn a_repeated_flag_adds_to_its_setting() {
    let flags = "--constraints Seal<=0.5 --constraints Lemming>Goose --drop-mixtures Den=A --drop-mixtures Den=B";
    let notes = Desk::new().succeed(&format!("fit {FLAGS} {flags}")).err;
    assert!(notes.starts_with("24 mixtures") && notes.contains("`Seal<=0.5`, `Lemming>Goose`"), "{notes}");
}

#[test]
fn every_commented_setting_of_the_example_is_accepted() {
    let desk = Desk::new();
    let text = desk.read("study/analysis.toml");
    let settings: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("# ")).filter(|line| line.contains(" = ")).collect();
    assert_eq!(settings.len(), 8);
    for setting in settings {
        fs::write(desk.path("study/edited.toml"), text.replace("formula = \"~ Season\"", setting)).unwrap();
        desk.succeed("fit study/edited.toml");
    }
}

#[test]
fn a_fit_that_has_not_converged_prints_what_it_has_and_exits_3() {
    let desk = Desk::new();
    let tutorial = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/tutorial");
    let fitted = outcome(desk.command(ISOMIX, "fit --sampler metropolis --iterations 300 --out results").arg(tutorial));
    for Outcome { status, out, err } in [fitted, desk.run("summary results")] {
        assert_eq!((status, out.lines().count()), (Some(3), 5));
        assert!(
            ["acceptance rate: 0.", "Warning: Not converged", "SPOM (R-hat", "Raise `iterations`"]
                .iter()
                .all(|part| err.contains(part)),
            "{err}"
        );
    }
}

#[test]
fn bad_input_exits_2_and_touches_nothing() {
    let desk = Desk::new();
    fs::create_dir(desk.path("mine")).unwrap();
    fs::write(desk.path("mine/summary.csv"), "mine").unwrap();
    for (arguments, expected) in [
        ("fit", "no study is given"),
        ("fit study/analysis.tml", "there is no such file\n  Did you mean `analysis.toml`?"),
        ("fit study/mixtures.csv", "this is a table, not an analysis file"),
        ("fit study --mixtures a.csv --sources study --out new", "study: this is a folder, not a file"),
        ("fit study --formula ~Season+Fox --out new", "`Fox` repeats `Season`"),
        ("fit study --ess -5", "ess"),
        ("fit study --sed 2", "--seed"),
        ("fit study --threads 0", "--threads"),
        ("fit study --table sumary", "Did you mean `summary`?"),
        ("fit study --out mine", "isomix did not write this file"),
        ("summary mine", "this folder holds no saved fit"),
        ("summary mine/summary.csv", "this is not a fit that isomix saved"),
        ("example study", "will not be overwritten"),
    ] {
        let Outcome { status, out, err } = desk.run(arguments);
        assert!(status == Some(2) && out.is_empty() && err.contains(expected), "{arguments}: {status:?} {err}");
    }
    assert_eq!((desk.path("").read_dir().unwrap().count(), desk.path("mine").read_dir().unwrap().count()), (2, 1));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let desk = Desk::new();
    fs::File::create(desk.path("huge.csv")).unwrap().set_len(isomix::input::limits::MAX_FILE_BYTES + 1).unwrap();
    assert!(desk.run("fit study --mixtures huge.csv").err.contains("huge.csv: the file is larger than the limit"));
}

#[test]
fn names_stay_text() {
    let desk = Desk::new();
    for name in ["study/sources.csv", "study/discrimination.csv"] {
        fs::write(desk.path(name), desk.read(name).replace("Seal", "=1+1").replace("Goose", "Go\u{1b}[2J\u{9b}ose"))
            .unwrap();
    }
    for flags in ["", "--format csv", "--format json", "--by \u{1b}[2J", "--\u{9b}2J", "--out results --table draws"] {
        let Outcome { out, err, .. } = desk.run(&format!("fit study {flags}"));
        assert!(!(out + &err).contains(['\u{1b}', '\u{9b}']), "{flags}");
    }
    assert!(
        desk.read("results/summary.csv").contains(",'=1+1,") && desk.read("results/draws.csv").contains(",'=1+1\n")
    );
}

#[test]
fn a_long_table_is_cut_unless_it_is_named() {
    let desk = Desk::new();
    let cut = desk.succeed(&format!("fit {FLAGS} --by Fox --ess 400 --out results")).out;
    assert!(cut.contains("… 28 more rows; --table summary shows them all"));
    assert_eq!(desk.succeed("summary results --table summary").out.lines().count(), 1 + 36 * 3);
}

#[test]
fn help_and_completions_know_every_setting() {
    let desk = Desk::new();
    for text in [desk.succeed("fit --help").out, desk.succeed("completions bash").out] {
        assert!(isomix::Settings::KEYS.iter().all(|key| text.contains(&format!("--{}", key.name.replace('_', "-")))));
    }
}

#[test]
fn a_warning_that_is_given_while_the_fit_runs_is_not_given_again() {
    let desk = Desk::new();
    let shifted = desk.run("fit study --discrimination d13C=4,d15N=3 --fit-outside true --ess 20000 --quiet");
    assert_eq!(shifted.err.matches("No diet of these sources").count(), 1, "{shifted:?}");
}

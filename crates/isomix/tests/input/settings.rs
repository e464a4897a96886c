//! Settings from files, flags and other languages.

use isomix::settings::Preset;
use serde_json::{Map, json};

use crate::*;

fn from_toml(text: &str) -> isomix::Result<Settings> {
    Settings::from_map(Settings::parse_toml(text, "analysis.toml")?)
}

fn from_flag(key: &str, text: &str) -> isomix::Result<Settings> {
    Settings::from_map(Map::from_iter([(key.to_string(), Settings::parse_flag(key, text)?)]))
}

#[test]
fn a_flag_means_what_the_file_means() {
    for (key, flag, toml) in [
        ("tracers", "d13C, d15N", "['d13C', 'd15N']"),
        ("tracers", "['d13C', 'd15N']", "['d13C', 'd15N']"),
        ("tracers", "`a,b`,18:1n-9", "['a,b', '18:1n-9']"),
        ("prior", "Deer=2,Red deer=1", "{ Deer = 2, 'Red deer' = 1 }"),
        ("prior", "{ a = { Deer = 2 } }", "{ a = { Deer = 2 } }"),
        ("prior", "0.5", "0.5"),
        ("by", "2020", "'2020'"),
        ("mixtures", "[old] a=1.csv", "'[old] a=1.csv'"),
        ("keep_mixtures", "Year=2019,2020,Sex=f", "{ Year = [2019, 2020], Sex = 'f' }"),
        ("keep_mixtures", "Day=2020-06-01", "{ Day = 2020-06-01 }"),
        ("drop_sources", "Seal,Deer", "['Seal', 'Deer']"),
        ("drop_sources", "Year=2019", "{ Year = 2019 }"),
        ("constraints", "`a b` <= 0.3, c > `d,e`", "['`a b` <= 0.3', 'c > `d,e`']"),
        ("discrimination", "d13C=1,d15N=-3.4", "{ d13C = 1, d15N = -3.4 }"),
        ("discrimination", "year=2020/tdf.csv", "'year=2020/tdf.csv'"),
        ("concentration", "FALSE", "false"),
        ("ess", "4_000", "4000.0"),
        ("seed", "18446744073709551615", "'18446744073709551615'"),
        ("preset", "MixSIAR", "'mixsiar'"),
    ] {
        let settings = from_flag(key, flag).unwrap();
        assert_ne!(settings, Settings::default());
        assert_eq!(settings, from_toml(&format!("{key} = {toml}")).unwrap(), "--{key} {flag}");
        let saved = serde_json::to_value(&settings).unwrap();
        assert_eq!(serde_json::from_value::<Settings>(saved.clone()).unwrap(), settings);
        assert_eq!(Settings::from_map(saved.as_object().unwrap().clone()).unwrap(), settings);
    }
}

#[test]
fn vectors_of_one_stand_for_scalars() {
    let map = json!({ "tracers": "d13C", "by": ["Site"], "ess": [500.0], "preset": ["siar"], "formula": null });
    let settings = Settings::from_map(map.as_object().unwrap().clone()).unwrap();
    let expected = Settings {
        tracers: Some(vec!["d13C".into()]),
        by: Some("Site".into()),
        ess: Some(500),
        preset: Some(Preset::Siar),
        ..Settings::default()
    };
    assert_eq!(settings, expected);
}

#[test]
fn files_are_listed_once() {
    let settings =
        from_toml("\u{feff}mixtures = 'a'\r\nsources = 'a'\r\nconcentration = 'c'\r\ndiscrimination = { d13C = 1 }")
            .unwrap();
    assert_eq!(settings.files(), ["a", "c"]);
}

#[test]
fn every_bad_setting_is_reported() {
    assert_eq!(
        from_toml("sourcse = 'a'\ness = -1\nerror = 'addtive'\nprior = [1, 2]").unwrap_err().to_string(),
        "setting `sourcse`: there is no such setting\n  Did you mean `sources`?\n\
         setting `ess`: `-1` is not a value that it takes\n  Give a positive whole number.\n\
         setting `error`: `addtive` is not a value that it takes\n  Did you mean `additive`?\n\
         setting `prior`: `[1,2]` is not a value that it takes\n  Give a number for each name, such as { one = 2, other = 1 }."
    );
    assert!(from_flag("prior", "Deer=1,Deer=2").unwrap_err().to_string().contains("Write each name once"));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    for (toml, words) in [
        ("seed = 1\nby = Site", "analysis.toml, line 2: `by = Site` cannot be read"),
        ("by = “Site”", "Use straight quotes"),
        ("data = \"C:\\Users\\a.csv\"", "Write a path with /"),
        ("ess = 0", "setting `ess`: 0 is out of range\n  Give a number from 1 to 1,000,000."),
        ("trophic_steps = -1", "setting `trophic_steps`: -1 is out of range"),
        ("trophic_steps = nan", "`nan` is not a value that it takes"),
        ("kappa = 100", "setting `kappa`: it has no effect without `sampler = \"metropolis\"`"),
        ("sampler = 'metropolis'\niterations = 500\nwarmup = 500", "setting `warmup`: 500 is out of range"),
        ("sampler = 'metropolis'\nformula = '~ a'", "`metropolis` fits one diet"),
        ("preset = 'simmr'\nprior_counts = { a = 1 }", "whose prior is not a Dirichlet"),
        (
            "prior = 2\nprior_means = { a = 1 }",
            "setting `prior_means`: it cannot be used with `prior`\n  Give one kind of prior.",
        ),
        ("residual_sd = 1\nerror = 'process'", "an `error` other than `additive`"),
        ("prior_strength = 3", "it has no effect without `prior_counts` or `prior_means`"),
        ("prior_means = 1\nprior_sds = 1\nprior_strength = 3", "`prior_sds`, which sets the strength"),
        ("absent = { a = 'b' }", "it has no effect without `sources_by`"),
        ("tau_scale = 2", "it has no effect without a `formula`"),
        ("sheets = { mixture = 'a' }", "Did you mean `mixtures`?"),
    ] {
        let error = from_toml(toml).unwrap_err().to_string();
        assert!(error.contains(words), "{toml}\n{error}");
    }
}

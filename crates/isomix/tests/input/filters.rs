//! Rows that are picked by comparison or by number.

use crate::*;

fn rows(setting: &str) -> Vec<u32> {
    with_column("Chloride", ["12", "60", "", "75.5"]).set(setting).read().mixtures.rows
}

#[test]
fn comparisons_pick_rows() {
    for (setting, kept) in [
        ("keep_mixtures = 'Chloride < 60'", &[2][..]),
        ("keep_mixtures = { Chloride = '<= 60' }", &[2, 3]),
        ("keep_mixtures = ['Chloride > 12', 'Chloride < 70']", &[3]),
        ("keep_mixtures = ['Chloride ≥ 60', 'Season == \"winter\"', 'd15N > 8.7']", &[5]),
        ("keep_mixtures = '~Season != winter'", &[2, 4]),
        ("drop_mixtures = ['Chloride < 20', 'Chloride > 70']", &[3, 4]),
        ("drop_mixtures = { row = [2, 5] }", &[3, 4]),
        ("drop_mixtures = 4", &[2, 3, 5]),
        ("keep_mixtures = 'row > 3'", &[4, 5]),
    ] {
        assert_eq!(rows(setting), kept, "{setting}");
    }
    let dates = with_column("Date", ["31/12/2020", "1/1/2021", "5/9/2020", "13/2/2021"]);
    assert_eq!(dates.set("keep_mixtures = 'Date >= 2021-01-01'").read().mixtures.rows, [3, 5]);
    let samples = |setting| input(MIXTURES, SAMPLES).set(setting).read().profiles[0].data.moments(0, 2).2;
    assert_eq!(["drop_sources = 'd13C < -26.5'", "drop_sources = { row = 2 }"].map(samples), [2.0; 2]);
}

#[test]
fn flags_compare_too() {
    let parsed = |text| Settings::parse_flag("keep_mixtures", text).unwrap().to_string();
    assert_eq!(
        ["Cl<=60,Cl>5", "Size=<60", "3,4"].map(parsed),
        [r#"{"Cl":["<=60",">5"]}"#, r#"{"Size":"<60"}"#, r#"{"row":["3","4"]}"#]
    );
}

#[test]
fn a_label_that_looks_like_a_comparison_is_a_label() {
    let sizes = with_column("Size", ["<60", ">60", "<60", ">60"]);
    assert_eq!(sizes.set("keep_mixtures = { Size = '<60' }").read().mixtures.rows, [2, 4]);
    assert_eq!(
        input(MIXTURES, SOURCES.replace("Seal", "POM < 63")).set("drop_sources = 'POM < 63'").read().sources.len(),
        2
    );
}

#[test]
fn a_tracer_that_picks_rows_is_still_a_tracer() {
    for setting in ["keep_mixtures = 'd15N < 9'", "drop_mixtures = { d15N = '' }"] {
        assert_eq!(input(MIXTURES, SAMPLES).set(setting).read().tracers, ["d13C", "d15N"]);
    }
}

#[test]
fn bad_filters_are_named() {
    clean()
        .set("drop_mixtures = [1]")
        .refused("there is no row 1, which `drop_mixtures` names\n  Its rows run from 2 to 5");
    clean().set("keep_mixtures = 'd13C < low'").refused("the column cannot be compared with `low`");
    clean().set("keep_mixtures = 'Season < 3'").refused("`summer` is not a number");
}

//! Labels stay as they were typed, and so do the files that hold them.

use crate::*;

fn levels(input: Input) -> Vec<String> {
    input.set("by = 'Plot'").read().mixtures.covariates.remove(0).levels
}

#[test]
fn equal_numbers_are_different_labels() {
    assert_eq!(levels(with_column("Plot", ["1E2", "10E1", "2E1", "1E2"])), ["2E1", "1E2", "10E1"]);
    assert_eq!(levels(with_column("Plot", ["1.10", "1.1", "1.20", "01"])), ["01", "1.10", "1.1", "1.20"]);
    assert_eq!(levels(with_column("Plot", ["2019", "2019.0", "2020", "2020"])), ["2019", "2020"]);
    assert!(
        with_column("Plot", ["01", "1", "2", "2"]).set("by = 'Plot'").note("similar_levels").contains("`01` and `1`")
    );
}

#[test]
fn a_setting_picks_the_label_that_was_typed() {
    let plots = || with_column("Plot", ["1.1", "1.10", "1E2", "07"]);
    for (typed, level) in [("1.10", "1.10"), ("1.1", "1.1"), ("[1E2]", "1E2"), ("7", "07")] {
        assert_eq!(levels(plots().set(&format!("keep_mixtures = {{ Plot = {typed} }}"))), [level]);
    }
    plots().set("keep_mixtures = { Plot = 1.100 }").refused("no row has `1.100`");
    plots().set("keep_mixtures = { Plot = 100 }").refused("no row has `100`");
    plots().set("keep_mixtures = { Plot = 07 }").refused("Put a label that starts with a zero in quotes");
    assert_eq!(Settings::parse_flag("keep_mixtures", "{ Plot = 1.10 }").unwrap()["Plot"], "1.10");
}

#[test]
fn sources_join_the_label_that_was_typed() {
    let sources = "Source,Plot,d13C,d15N\nA,1.1,-26,3\nB,1.1,-18,12\nA,1.10,-25,4\nB,1.10,-17,13";
    let study = with_column("Plot", ["1.10"; 4]).table("sources", sources).set("sources_by = 'Plot'").read();
    assert_eq!(study.profiles.iter().map(|profile| profile.data.moments(0, 2).0).collect::<Vec<_>>(), [-25.0, -17.0]);
}

#[test]
fn an_encoding_garbles_no_other_file() {
    let latin = [b"Gr\xf6\xdfe".as_slice(), &MIXTURES.as_bytes()[6..]].concat();
    let mixed = || input(&latin, SOURCES.replace("Deer", "Gänse")).set("by = 'Größe'");
    for setting in ["encoding = 'windows-1252'", "encoding = { mixtures = 'windows-1252' }"] {
        assert_eq!(mixed().set(setting).read().sources[0], "Gänse");
    }
    mixed().set("encoding = { sources = 'utf-8' }").refused("mixtures, row 1: this is not UTF-8 text");
}

#[test]
fn a_blank_last_header_and_units_in_words_are_read() {
    let noted = each_line(MIXTURES, |i, line| format!("{line},{}", if i == 2 { "thin" } else { "" }));
    input(&noted, SOURCES).same_as(&clean());
    input(noted.replace("7.25", "7,25").replace("8.5,thin", "8,5,thin"), SOURCES).refused("there are more cells than");
    for units in [",per mill relative to VPDB,per mill relative to air", "name,‰ vs. V-PDB,parts per thousand"] {
        input(MIXTURES, SAMPLES.replacen('\n', &format!("\n{units}\n"), 1)).same_as(&input(MIXTURES, SAMPLES));
    }
}

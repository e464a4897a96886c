//! Which concentration weights which tracer, and columns that would be dropped unmentioned.

use crate::*;

const WATER: &str = "87Sr/86Sr,Sr\n0.7144,0.76\n0.7146,0.77\n0.7143,0.83";
const ROCKS: &str =
    "Source,Mean87Sr/86Sr,SD87Sr/86Sr,MeanSr,SDSr\nCarbonate,0.708,0.0003,3,0.15\nSilicate,0.735,0.0003,0.3,0.015";

fn weights(input: &Input) -> Option<Vec<f64>> {
    input.read().source_levels.remove(0).concentration
}

fn extended(table: &str, cells: &[&str]) -> String {
    each_line(table, |i, line| format!("{line},{}", cells[i]))
}

#[test]
fn a_heavy_ratio_is_weighted_by_its_element_and_the_element_by_nothing() {
    let expected = Some(vec![3.0, 1.0, 0.3, 1.0]);
    assert_eq!(weights(&input(WATER, ROCKS)), expected);
    assert_eq!(weights(&input(WATER, extended(ROCKS, &["Conc Sr", "3", "0.3"]))), expected);
    assert_eq!(weights(&input(WATER, ROCKS).table("concentration", "Source,Sr\nCarbonate,3\nSilicate,0.3")), expected);
    assert_eq!(weights(&input(WATER, ROCKS).set("concentration = false")), None);
    for (ratio, element) in [
        ("87/86", "Sr (mg/L)"),
        ("εNd", "Nd ppm"),
        ("Pb206/Pb207", "[Pb]"),
        ("d11B", "Boron"),
        ("Sr/Ca", "Ca"),
        ("eNd", "Nd_ugL"),
        ("Sr ratio", "Sr2+"),
        ("Sr8786", "Sr"),
    ] {
        let sources = format!("Source,{ratio},{element}\nA,1.1,2\nA,1.2,4\nB,1.3,10\nB,1.4,10");
        let study = input(format!("{ratio}\n1.25"), sources).set(&format!("tracers = ['{ratio}']"));
        assert_eq!(weights(&study), Some(vec![3.0, 10.0]), "{ratio}");
    }
    assert_eq!(weights(&input("Sr\n0.714", "Source,Sr,Conc Sr\nA,0.708,3\nB,0.735,1")), Some(vec![3.0, 1.0]));
    assert_eq!(weights(&input("137Cs,Cs\n3,2", "Source,137Cs,Cs\nA,1,1\nB,5,3")), None);
}

#[test]
fn a_ratio_without_its_element_is_warned_of() {
    let alone = input("87Sr/86Sr\n0.714", "Source,87Sr/86Sr\nA,0.708\nB,0.735");
    assert!(alone.note("ratio_unweighted").contains("shares of the Sr"));
    assert_eq!(alone.set("concentration = false").note("ratio_unweighted"), "");
}

#[test]
fn carbon_and_nitrogen_are_offered() {
    for header in ["%C,%N", "C (%),N (%)", "X.C,X.N", "pctC,N content"] {
        let offered = input(MIXTURES, extended(SOURCES, &[header, "45,12", "50,14", "55,11"]));
        assert!(
            weights(&offered).is_none() && offered.note("concentration_unused").contains("`concentration = true`"),
            "{header}"
        );
        assert_eq!(weights(&offered.set("concentration = true")), Some(vec![45.0, 12.0, 50.0, 14.0, 55.0, 11.0]));
    }
}

#[test]
fn a_table_may_have_some_tracers_and_several_samples() {
    let samples = input(MIXTURES, SAMPLES).table("concentration", "Source,%N\nDeer,10\nSalmon,14\nDeer,12\nDeer,");
    assert_eq!(weights(&samples), Some(vec![1.0, 11.0, 1.0, 14.0]));
    assert!(samples.note("concentration_partial").contains("`d13C`"));
    clean().table("concentration", "Source,lipid\nall,3").refused("there is no column for the tracer `d13C`");
}

#[test]
fn a_spread_under_another_name_is_asked_about() {
    for header in ["d13C error,d15N,d15N error", "±,d15N,±", "d13C (uncertainty),d15N,d15N_var", "err,d15N,d15N +/-"]
    {
        let words = "it is not clear whether these are SDs or standard errors of `d15N`";
        clean()
            .table("discrimination", format!("Mean d13C,{}\n1,0.2,3,0.3", header.replace(",d15N,", ",Mean d15N,")))
            .refused(words);
    }
    input(MIXTURES, "Source,d13C,d13C error,d15N\nA,-26,1,3\nB,-18,1,12").refused("column `d13C error`");
    input(MIXTURES, "Source,d13C,d15N,d13C 2σ\nA,-26,3,1\nB,-18,12,1").refused("column `d13C 2σ`");
    let foreign = clean().table("discrimination", "d13C,d15N,d13C desvio\n1,3,0.2");
    assert!(foreign.note("column_unused").contains("`d13C desvio` is not used"));
    assert!(with_column("d13C error", ["0.1"; 4]).note("column_unused").contains("head it `SD d13C`"));
}

#[test]
fn discrimination_is_not_left_out_in_silence() {
    let beside = input(MIXTURES, extended(SOURCES, &["TDF d13C,Δ15N", "1,3", "1,3", "1,3"]));
    beside.refused("`TDF d13C`, `Δ15N` would be left out");
    let corrected = input(MIXTURES, extended(SOURCES, &["TDF_C,TDF_N", "1,3", "1,3", "1,3"]));
    assert!(corrected.set("discrimination = 0").note("column_unused").contains("`TDF_N`"));
    assert!(clean().note("no_discrimination").contains("`discrimination = 0`"));
    assert_eq!(clean().set("discrimination = 0").note("no_discrimination"), "");
    assert_eq!(input(WATER, ROCKS).note("no_discrimination"), "");
    assert_eq!(Settings::parse_flag("discrimination", "0").unwrap(), 0);
}

#[test]
fn nitrate_is_offered_for_its_isotopes() {
    let river = input("d15N-NO3,d18O-NO3\n8,2", "Source,d15N-NO3,d18O-NO3,NO3\nA,2,-1,30\nB,14,5,3");
    assert!(river.note("concentration_unused").contains("The sources have `NO3`,"));
    assert_eq!(weights(&river.set("concentration = true")), Some(vec![30.0, 30.0, 3.0, 3.0]));
}

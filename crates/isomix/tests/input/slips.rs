//! Slips in the sources, the discrimination and the concentrations, and real data that resemble them.

use crate::*;

#[track_caller]
fn assert_passes(input: Input) {
    assert_eq!(input.note("odd_value"), "", "\n{}", input.shown());
}

#[test]
fn a_slip_in_a_sample_is_refused_with_its_cell() {
    for (right, slip, words) in [
        (
            "13.5",
            "135",
            "row 6, column `d15N`: `135` is far from the other samples of `Salmon`, which are 12\n  Did you mean 13.5?",
        ),
        ("13.5", "1.35", "Did you mean 13.5?"),
        ("-27", "27", "Did you mean -27?"),
        ("-25.5", "-2550", "Did you mean -25.5?"),
    ] {
        input(MIXTURES, SAMPLES.replace(right, slip)).refused(words);
    }
    input(MIXTURES, SAMPLES.replace("Salmon,-", "Salmon,")).refused("rows 5, 6, 7, column `d13C`");
}

#[test]
fn a_slip_in_a_mean_is_refused_or_warned_of() {
    let with = |right, slip| input(MIXTURES, SOURCES.replace(right, slip));
    with("-14.25", "14.25").refused("row 4, column `Meand13C`");
    with("-19.5", "-195").refused("Did you mean -19.5?");
    with("12.5", "125").refused("Did you mean 12.5?");
    assert!(with("12.5", "-12.5").note("odd_value").contains("Did you mean 12.5?"));
    assert!(with("-14.25", "1.09").note("odd_value").contains("atom%"));
    assert!(with("16,1.25", "0.372,0.0005").note("odd_value").contains("atom%"));
    input("87Sr/86Sr\n0.714", "Source,87Sr/86Sr\nA,7.08\nB,0.735").refused("Did you mean 0.708?");
    assert!(input("Ca\n30", "Source,Ca\nA,12\nB,45000\nC,50").note("odd_value").contains("another unit"));
}

#[test]
fn a_slip_in_the_discrimination_is_refused_or_warned_of() {
    let table = |seal: &str| {
        clean().table("discrimination", format!("Source,d13C,d15N\nDeer,0.6,2.8\nSalmon,0.6,2.8\nSeal,{seal}"))
    };
    table("0.6,28").refused("discrimination, row 4, column `d15N`");
    table("6,2.8").refused("stands where every other row has 0.6");
    assert!(table("-0.6,2.8").note("odd_value").contains("Did you mean 0.6?"));
    assert_passes(table("5,3.4"));
}

#[test]
fn concentrations_in_mixed_units_are_refused() {
    let table = |rows: &str| clean().table("concentration", format!("Source,%C,%N\n{rows}"));
    table("Deer,45,12\nSalmon,48,13\nSeal,0.6,0.07").refused("`0.6` for `Seal` seems to be in another unit");
    table("Deer,45,12\nSalmon,0.48,0.13\nSeal,0.6,0.07").refused("`45` for `Deer`");
    table("Deer,450,12\nSalmon,48,13\nSeal,60,7").refused("`450` for `Deer`");
    table("Deer,45,12\nDeer,0.46,12\nDeer,44,12\nSalmon,48,13\nSeal,60,7").refused("row 3, column `%C`");
    table("Deer,45,12\nSalmon,48,13\nSeal,60,120").refused("`120` is more than 100%");
    assert_passes(table("Deer,45,0.6\nSalmon,48,13\nSeal,60,14"));
}

#[test]
fn enriched_labels_and_skewed_amounts_pass() {
    assert_passes(input(MIXTURES, SOURCES.replace("16,1.25", "150,20")));
    assert_passes(input(MIXTURES.replace("8.5", "85"), SOURCES.replace("16,1.25", "150,1")));
    assert_passes(input(MIXTURES, SOURCES.replace("-14.25,0.5", "25,9")));
    assert_passes(input(MIXTURES, format!("{SAMPLES}Algae,-20,60\nAlgae,-21,600\nAlgae,-22,75\nAlgae,-20,58")));
    assert_passes(input("Pb\n30", "Source,Pb\nA,2\nA,5\nA,0\nA,3\nA,41\nA,1.2\nB,80\nB,900\nB,150\nB,60"));
    assert_passes(input("d13C\n-12", "Source,d13C,SD\nSoil,-26,1\nCarbonate,1.5,1"));
}

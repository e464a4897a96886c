//! The wording of bad tables' errors.

use crate::*;

#[test]
fn all_problems_come_in_one_pass() {
    let mixtures = MIXTURES.replace("-20.125", "<0.01").replace("summer,-22.75", ",-22.75");
    let sources = SOURCES.replace("0.75", "-0.75").replace("16,1.25,4", "x,1.25,4.5") + "deer,-26,1,3,1,5\n";
    let input = input(mixtures, sources).table("discrimination", "Source,d13C,d15N\nDeer,1,3\nSamon,1,3\nSeal,1,3");
    let expected = "\
mixtures, row 3, column `d13C`: `<0.01` is a detection limit, not a measurement
  Reading it as the limit or as missing would bias the shares. Put in the value that you want used, such as half the limit, or leave this tracer out.
mixtures, row 4, column `Season`: the value is blank
  Fill it in or, to leave such rows out, use the `drop_mixtures` setting below.
sources, row 4, column `n`: `4.5` is not a sample size
  Give a whole number, 1 or more.
sources, row 3, column `SDd13C`: `-0.75` is negative
  An SD or a standard error must be zero or more.
sources, row 4, column `Meand15N`: `x` is not a number
  Write the number alone. If it is missing, leave it blank or list this mark in `missing`.
sources, rows 2, 5, column `Source`: `Deer` has more than one row
  A table of means and SDs has one row for each source. If they differ by site or season, name that column in `sources_by`, and if they change with a date or a number, in `sources_along`.
discrimination: there is no row for `Salmon`
  Is `Samon` meant to be `Salmon`? Add one, or a row for `all`.
setting `prior`: 0 for `Seal` is out of range
  A prior weight must be positive. Use a small one such as 0.01, `prior_counts` or `drop_sources`.
check this line, then paste it into the settings in place of any other `drop_mixtures`
  drop_mixtures = { \"Season\" = [\"\"] }";
    assert_eq!(input.set("formula = '~ Season'\nprior = { Seal = 0 }").error(), expected);
}

#[test]
fn bad_mixtures_are_named() {
    for (table, words) in [
        ("", "mixtures: the table is empty"),
        ("d13C,d15N\n", "mixtures: the table has no rows of data"),
        ("-20,7\n-21,8", "mixtures, row 1: the table starts with numbers, not headers"),
        ("d13C\n-20", "mixtures: there is no column for the tracer `d15N`"),
        ("d13C,d15N,d13C\n1,2,3", "mixtures: the columns `d13C`, `d13C` could each be `d13C`"),
        ("d13C (hair),d13C (blood),d15N\n1,2,3", "the columns `d13C (hair)`, `d13C (blood)` could each be `d13C`"),
        ("d13C,d15N\n-20,\n-21,NA", "mixtures, column `d15N`: this tracer has no values"),
        ("d13C,d15N\n-20,7\n\n-21,5,8\n-20,7", "mixtures, row 4: there are more cells than the 2 in the header"),
        ("d13C,d15N\n-20,5,7,1\n-21,5,8,2", "such as a decimal comma"),
        ("d13C,d15N,Note\n-20,7,\"big\n-21,8,\n-22,9,", "mixtures, row 2: a quote (\") opens here"),
        ("d13C,d15N\r-20,7\r\r-21,Inf", "mixtures, row 4, column `d15N`: `Inf` is not a number"),
        ("d13C,d15N\n-20,nd\n-21,8", "mixtures, row 2, column `d15N`: `nd` is not a number"),
        ("d13C,d15N\n-20,7\n-21,-999", "`-999` looks like a code for a missing value"),
        ("d13C,d15N\n-20,7\n-21,1e200", "`1e200` is too large"),
        ("d13C,d15N\n-20,7\n-21,8 ± 1", "`8 ± 1` holds two numbers"),
        ("d13C,d15N,SD\n-20,7,1", "column `SD`: it is not clear which tracers this belongs to"),
        ("d13C,d15N,SE d13C\n-20,7,1", "a standard error cannot be turned into an SD"),
        ("d13C,SD,d15N,SD,n\n-20,1,7,,5", "row 2, column `d15N`: this mean of several mixtures has no SD"),
        ("d13C,SD,d15N,SD,n\n-20,1,7,1,5\n-20,1,7,1,", "row 3, column `d13C`: this has an SD but no sample size"),
        ("d13C,SD,n,d15N,SD,n\n-20,1,4,7,1,5", "the sample size differs between tracers"),
        (&format!("d13C,d15N\n-20,7\n\n{SOURCES}"), "one table starts in row 1 and another in row 4"),
    ] {
        input(table, SOURCES).refused(words);
    }
}

#[test]
fn many_bad_cells_are_counted() {
    let error = input(MIXTURES.to_string() + &"summer,?,8\n".repeat(1000), SOURCES).error();
    assert_eq!(error.lines().count(), 12);
    assert!(error.contains("and 985 more, column `d13C`: 995 more cells cannot be used either"), "{error}");
}

#[test]
fn bad_sources_are_named() {
    for (table, words) in [
        (
            SOURCES.replace("Salmon", ""),
            "sources, row 3, column `Source`: the value is blank\n  Name the source in every row.",
        ),
        (SOURCES.replace("12.5", "NA"), "sources, row 3, column `Meand15N`: `NA` marks the value as missing"),
        (
            SOURCES.replace("SDd15N", "SD other"),
            "column `SD other`: this reads as the SD of something that is not a tracer",
        ),
        (SAMPLES.to_string() + "Seal,-14,\nSeal,-15,", "rows 8, 9, column `d15N`: `Seal` has no value for this tracer"),
        ("Meand13C,Meand15N\n1,2\n3,4".into(), "sources: no column names the sources"),
        ("Source,a,b\nA,1,2\nB,3,4".into(), "the sources share no column of numbers with this table"),
        ("Source,d13C,Concd13C\nA,1,0\nB,3,4".into(), "row 2, column `Concd13C`: `0` is not positive"),
        ("Source,d13C,Concd13C\nA,1,\nB,3,4".into(), "row 2, column `Concd13C`: the value is blank"),
    ] {
        input(MIXTURES, table).refused(words);
    }
}

#[test]
fn names_in_settings_are_checked() {
    for (setting, words) in [
        (
            "formula = '~ Seasn'",
            "mixtures: there is no column `Seasn`, which `formula` names\n  Did you mean `Season`?",
        ),
        ("formula = '~ Season'\nby = 'Season'", "`Season` is also in the formula"),
        ("sources_by = 'Season'", "sources: there is no column `Season`, which `sources_by` names"),
        (
            "sources_by = 'Season'\nabsent = { Seal = 'wintr' }",
            "no mixture has `wintr` for `Season`\n  Did you mean `winter`?",
        ),
        ("tracers = ['d13C', 'd34S']", "mixtures: there is no column for the tracer `d34S`"),
        ("tracers = ['d13C', 'δ13C']", "two tracers are both read from this column"),
        ("prior = { Samon = 2 }", "setting `prior`: `Samon` is not a source\n  Did you mean `Salmon`?"),
        ("prior = { Seal = 2, seal = 1 }", "`Seal` is given twice"),
        ("residual_sd = { d13C = 1 }", "setting `residual_sd`: there is nothing for `d15N`"),
        ("residual_sd = { d13C = 1, d15N = -1 }", "-1 for `d15N` is out of range"),
        ("columns = { d13X = 'd13C' }", "setting `columns`: no table has a column `d13X`"),
        ("concentration = true", "the sources give no concentrations"),
        ("trophic_steps = 2", "it has no effect without `discrimination`"),
        ("discrimination = 'tdf.csv'", "tdf.csv: this table was not supplied"),
        ("keep_mixtures = { Season = 'summer' }\ndrop_mixtures = { Season = 'summer' }", "leave no mixtures"),
    ] {
        clean().set(setting).refused(words);
    }
    Input::default().table("mixtures", MIXTURES).refused("setting `sources`: there is no table of sources");
}

#[test]
fn a_level_with_no_sources_is_named() {
    let sources = "Source,Season,d13C,d15N\nA,summer,1,2\nB,summer,3,4\nA,wintre,1,2\nB,wintre,3,4";
    assert_eq!(
        input(MIXTURES, sources).set("sources_by = 'Season'").error(),
        "sources: there are no sources for the mixtures where `Season` is `winter`\n  Is `wintre` meant to be `winter`? \
         Add them or, to leave those mixtures out, use the `drop_mixtures` setting below.\n\
         check this line, then paste it into the settings in place of any other `drop_mixtures`\n  \
         drop_mixtures = { \"Season\" = [\"winter\"] }"
    );
}

#[test]
fn a_word_among_numbers_does_not_turn_a_slope_into_a_factor() {
    let table = input("Age,d13C,d15N\n1,-20,7\n2,-21,8\n3+,-22,9", SOURCES);
    table
        .clone()
        .set("formula = '~ Age'")
        .refused("row 4, column `Age`: `3+` is not a number, though most of this column is");
    for formula in ["~ factor(Age)", "~ (1 | Age)"] {
        assert_eq!(
            table.clone().set(&format!("formula = '{formula}'")).read().mixtures.covariates[0].levels,
            ["1", "2", "3+"]
        );
    }
    let thousands = input("Mass,d13C,d15N\n900,-20.5,7\n\"1,200\",-21,8", SOURCES);
    thousands.set("formula = '~ Mass'").refused("`1,200` could be 1.2 or 1200");
}

#[test]
fn control_characters_are_kept_out_of_names_and_messages() {
    let study = input(MIXTURES, SOURCES.replace("Seal", "Se\u{1b}[2Jal\u{202e}x")).read();
    assert_eq!(study.sources[2], "Se [2Jal x");
    input(MIXTURES.replace("8.5", "8\u{7}5"), SOURCES).refused("`8 5` is not a number");
}

//! Data frames, as R and Python pass them.

use isomix::input::FrameColumn;
use isomix::study::{Covariate, read_covariates};

use crate::*;

fn frame(season: FrameColumn, nitrogen: [f64; 4]) -> Input {
    let carbon = FrameColumn::Number(vec![-21.5, -20.125, -22.75, -19.25]);
    let columns = [("Season", season), ("d13C", carbon), ("d15N", FrameColumn::Number(nitrogen.into()))];
    clean()
        .data("mixtures", Data::Frame(columns.map(|(name, column)| (name.into(), column)).into()))
        .set("by = 'Season'")
}

fn text(levels: &[&str], codes: &[i32], ordered: bool) -> FrameColumn {
    FrameColumn::Text { levels: levels.iter().map(|level| level.to_string()).collect(), codes: codes.into(), ordered }
}

const NITROGEN: [f64; 4] = [7.25, 8.5, 6.125, 9.0];

#[test]
fn a_frame_gives_the_study_of_its_file() {
    let seasons = text(&["winter", "summer"], &[1, 0, 1, 0], false);
    frame(seasons.clone(), NITROGEN).same_as(&clean().set("by = 'Season'"));
    frame(seasons, [7.25, f64::NAN, 6.125, 9.0])
        .same_as(&input(MIXTURES.replace("8.5", "NA"), SOURCES).set("by = 'Season'"));
    let numbered = MIXTURES.replace("summer", "10").replace("winter", "9");
    frame(FrameColumn::Number(vec![10.0, 9.0, 10.0, 9.0]), NITROGEN)
        .same_as(&input(numbered, SOURCES).set("by = 'Season'"));
}

#[test]
fn a_factor_keeps_its_order_and_drops_unused_levels() {
    let study = frame(text(&["3", "2", "1"], &[2, 0, 2, 0], true), NITROGEN).read();
    let column = &study.mixtures.covariates[0];
    assert_eq!((column.levels.join(" "), &column.codes[..], &column.numbers), ("3 1".into(), &[1, 0, 1, 0][..], &None));
    assert_eq!(study.mixtures.rows, [1, 2, 3, 4]);
}

#[test]
fn bad_frames_are_refused() {
    frame(text(&["a"], &[0, -1, 0, 0], true), NITROGEN).refused("mixtures, row 2, column `Season`: the value is blank");
    frame(text(&["a"], &[0; 4], true), [f64::INFINITY; 4]).refused("row 1, column `d15N`: `inf` is too large");
    frame(text(&["a"], &[0, 1, 0, 0], true), NITROGEN)
        .refused("column `Season`: it does not have one value for each row");
    clean().data("mixtures", Data::Frame(Vec::new())).refused("mixtures: the table has no rows of data");
}

#[test]
fn new_covariates_are_read_by_name() {
    let known = ["Sex", "Length"].map(|name| Covariate { name: name.into(), ..Covariate::default() });
    let read = |text: &str| read_covariates("new", &Data::Bytes(text.into()), &known.each_ref(), &Settings::default());
    let columns = read("length;Sex;Note\n12,5;m;\n9;f;x").unwrap();
    assert_eq!(columns[0].levels, ["m", "f"]);
    assert_eq!((&columns[1].numbers, &columns[1].codes[..]), (&Some(vec![9.0, 12.5]), &[1, 0][..]));
    assert_eq!(read("Sex\nm\nf").unwrap()[0].codes, [0, 1]);
    assert_eq!(
        read("Sex,Length\nm,\nf,3").unwrap_err().to_string(),
        "new, row 2, column `Length`: the value is blank\n  Fill it in."
    );
}

#[test]
fn a_code_for_missing_is_found_among_32_bit_floats() {
    let seasons = text(&["winter", "summer"], &[1, 0, 1, 0], false);
    let study = frame(seasons, [7.25, (-999.9f32).into(), 6.125, 9.0]).set("missing = [-999.9]").read();
    assert!(study.mixture(1)[1].is_nan());
}

#[test]
fn rows_are_named_with_how_they_are_counted() {
    let framed = frame(text(&["a"], &[0; 4], true), NITROGEN);
    assert_eq!(framed.read().mixtures.rows_named([1]), "row 2 (counting the data frame's rows from 1)");
    assert_eq!(clean().read().mixtures.rows_named([1]), "row 3 (counting the file's header as row 1)");
    let values = |input: Input| input.read().mixtures.values;
    assert_eq!(values(framed.set("drop_mixtures = [2]")), values(clean().set("drop_mixtures = { row = 3 }")));
}

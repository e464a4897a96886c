//! Workbooks are read as a spreadsheet program shows them.

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::workbooks::{edited, ods_of, whole, xlsx};
use crate::*;

const TWO: &str = "Source,d13C,SD d13C,d15N,SD d15N,Conc C\nDeer,-26.5,1.5,3.25,0.5,45\nSalmon,-19.5,1.5,12.5,1,50";

fn sheet(workbook: &mut Workbook, index: usize) -> &mut Worksheet {
    workbook.worksheet_from_index(index).unwrap()
}

/// The study of [`TWO`], whose tables start in cell B3, with a change to one of its sheets.
fn changed(index: usize, change: impl FnOnce(&mut Worksheet)) -> Input {
    whole(edited(&[("mixtures", MIXTURES), ("sources", TWO)], |workbook| change(sheet(workbook, index))))
}

fn format(code: &str) -> Format {
    Format::new().set_num_format(code)
}

#[test]
fn a_formula_needs_its_value() {
    let with = |formula: Formula| changed(1, |sheet| _ = sheet.write_formula(3, 6, formula).unwrap());
    with(Formula::new("=90/2").set_result("45")).same_as(&input(MIXTURES, TWO));
    with(Formula::new("=90/2")).refused("sheet `sources`, row 4, column `Conc C`: the formula has no saved value");
    with(Formula::new("=1/0").set_result("#DIV/0!")).refused("`#DIV/0!` is a spreadsheet's error");
    changed(1, |sheet| _ = sheet.write_formula(3, 9, "=1+1").unwrap()).same_as(&input(MIXTURES, TWO));
}

#[test]
fn an_error_is_no_name() {
    input(MIXTURES, SAMPLES.replace("Deer,-27", "#REF!,-27"))
        .refused("row 3, column `Source`: `#REF!` is a spreadsheet's error");
    input(MIXTURES.replacen("winter", "#NAME?", 1), SOURCES)
        .set("by = 'Season'")
        .refused("`#NAME?` is a spreadsheet's error");
    input(MIXTURES.replace("Season", "#REF!"), SOURCES).refused("the header of column 1");
    let broken = || input(MIXTURES.replacen("winter", "#REF!", 1), SOURCES);
    broken().set("keep_mixtures = { Season = 'winter' }").refused("`#REF!` is a spreadsheet's error");
    assert_eq!(broken().set("drop_mixtures = { Season = '#REF!' }").read().mixtures.len(), 3);
}

#[test]
fn percentages_and_padded_labels_are_read_as_shown() {
    changed(1, |sheet| _ = sheet.write_with_format(3, 6, 0.45, &format("0%")).unwrap()).same_as(&input(MIXTURES, TWO));
    changed(1, |sheet| _ = sheet.write_with_format(3, 6, 45, &format("0\"%\"")).unwrap())
        .same_as(&input(MIXTURES, TWO));
    input(MIXTURES, TWO.replace("45", "45%")).same_as(&input(MIXTURES, TWO));
    let plots = changed(0, |sheet| {
        for (row, (value, code)) in (3..).zip([(1.1, "0.00"), (1.1, "General"), (7.0, "000"), (1.125, "0.00")]) {
            sheet.write_with_format(row, 1, value, &format(code)).unwrap();
        }
    });
    assert_eq!(plots.set("by = 'Season'").read().mixtures.covariates[0].levels, ["1.10", "1.1", "1.125", "007"]);
}

#[test]
fn a_merged_cell_applies_to_each_of_its_rows() {
    let merged = changed(1, |sheet| {
        sheet.merge_range(0, 1, 0, 6, "Prey of wolves", &Format::new()).unwrap();
        sheet.merge_range(3, 3, 4, 3, "", &Format::new()).unwrap().write(3, 3, 1.5).unwrap();
    });
    merged.same_as(&input(MIXTURES, TWO));
    let names = edited(&[("prey", SAMPLES)], |workbook| {
        sheet(workbook, 0).merge_range(3, 1, 5, 1, "Deer", &Format::new()).unwrap();
    });
    input(MIXTURES, names).same_as(&input(MIXTURES, SAMPLES));
}

#[test]
fn hidden_rows_need_a_decision() {
    let hidden = changed(0, |sheet| _ = sheet.set_row_hidden(4).unwrap());
    hidden.refused("sheet `mixtures`, row 5: the sheet hides these rows");
    hidden.clone().set("hidden_rows = 'use'").same_as(&input(MIXTURES, TWO));
    assert_eq!(hidden.set("hidden_rows = 'skip'").read().mixtures.rows, [4, 6, 7]);
    changed(0, |sheet| _ = sheet.set_row_hidden(30).unwrap()).same_as(&input(MIXTURES, TWO));
}

#[test]
fn a_hidden_sheet_is_used_only_when_it_is_named() {
    let hide_last =
        |sheets: &[(&str, &str)]| edited(sheets, |workbook| _ = sheet(workbook, sheets.len() - 1).set_hidden(true));
    input(hide_last(&[("new", MIXTURES), ("old", "d13C,d15N\n-20,7")]), SOURCES).same_as(&clean());
    let book = whole(hide_last(&[("mixtures", MIXTURES), ("sources", SOURCES), ("TDF", "d13C,d15N\n1,3")]));
    book.refused("the sheet `TDF` is hidden");
    book.set("discrimination = 0").same_as(&clean());
}

#[test]
fn fatty_acids_that_became_times_keep_their_names() {
    let acids = edited(&[("a", "x,y,z\n10,20,3\n11,21,4")], |workbook| {
        for (column, (minutes, code)) in
            (1..).zip([(16 * 60, "h:mm"), (18 * 60 + 1, "h:mm"), (24 * 60 + 1, "[h]:mm:ss")])
        {
            sheet(workbook, 0).write_with_format(2, column, f64::from(minutes) / 1440.0, &format(code)).unwrap();
        }
    });
    let study = input(acids, "Source,16:00,18:1,24:01:00\nCod,5,25,2\nKrill,15,15,6").read();
    assert_eq!(study.tracers, ["16:0", "18:1", "24:1"]);
}

#[test]
fn xls_and_ods_show_the_same() {
    let xls = whole(include_bytes!("shown.xls"));
    xls.refused("row 6: the sheet hides these rows");
    xls.set("hidden_rows = 'skip'").same_as(&input(MIXTURES, TWO));

    let text =
        |text: &str| format!("<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>");
    let number = |kind: &str, value: f64, more: &str| {
        format!("<table:table-cell office:value-type='{kind}' office:value='{value}' {more}/>")
    };
    let float = |value: f64| number("float", value, "");
    let sources = |last: &str| {
        let rows = [
            ("", ["Source", "d13C", "SD d13C", "d15N", "SD d15N", "Conc C"].map(text).concat()),
            (
                "",
                [
                    text("Deer"),
                    float(-26.5),
                    number("float", 1.5, "table:number-rows-spanned='2'"),
                    float(3.25),
                    float(0.5),
                    number("percentage", 0.45, ""),
                ]
                .concat(),
            ),
            (
                "",
                [
                    text("Salmon"),
                    float(-19.5),
                    "<table:covered-table-cell/>".into(),
                    float(12.5),
                    float(1.0),
                    last.into(),
                ]
                .concat(),
            ),
            ("table:visibility='filter'", [text("Seal"), float(-14.0)].concat()),
        ];
        let rows = rows.map(|(more, cells)| format!("<table:table-row {more}>{cells}</table:table-row>")).concat();
        input(MIXTURES, ods_of(&format!("<table:table table:name='a'>{rows}</table:table>")))
            .set("hidden_rows = 'skip'")
    };
    sources(&float(50.0)).same_as(&input(MIXTURES, TWO));
    sources("<table:table-cell table:formula='of:=1+1'/>").refused("the formula has no saved value");
    sources("<table:table-cell office:value-type='string' office:string-value='' calcext:value-type='error'><text:p>#REF!</text:p></table:table-cell>")
        .refused("`#REF!` is a spreadsheet's error");
}

#[test]
fn no_sheet_of_discrimination_or_concentrations_is_passed_over() {
    let (tdf, conc) = ("Source,d13C,d15N\nall,1,3", "Source,%C,%N\nDeer,45,12\nSalmon,50,14\nSeal,55,11");
    let with = |extra: &[(&str, &str)]| whole(xlsx(&[&[("mixtures", MIXTURES), ("sources", SOURCES)], extra].concat()));
    for name in ["Trophic enrichment", "TDF values", "Diet-tissue discrimination"] {
        with(&[(name, tdf)]).same_as(&clean().table("discrimination", tdf));
    }
    with(&[("Elemental composition", conc)]).same_as(&clean().table("concentration", conc));
    with(&[("Sheet3", tdf)]).refused("`Sheet3` may hold the discrimination");
    with(&[("Sheet3", conc)]).refused("`Sheet3` may hold the concentration");
    with(&[("TDF hair", tdf), ("TDF blood", tdf)]).refused("`TDF hair`, `TDF blood` may hold the discrimination");
    with(&[("Shifts", "Tracer,mean\nd13C,1\nd15N,3")]).refused("`Shifts` may hold the discrimination");
    with(&[("Trophic", "Source,d15N\nall,3")]).refused("`Trophic` may hold the discrimination");
    with(&[("Table of contents", "Sheet,n\nsources,3"), ("Precision", tdf)]).same_as(&clean());
    with(&[("TDF references", "Post 2002\nCaut 2009"), ("Last year", SAMPLES)]).same_as(&clean());
    assert!(with(&[("Source SDs", SAMPLES)]).note("sheet_unused").contains("`Source SDs`"));
}

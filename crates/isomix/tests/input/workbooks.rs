//! Workbooks against the same tables as text.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::*;

/// Sheets of comma-separated cells, which start away from the corner.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    edited(sheets, |_| {})
}

/// As [`xlsx`], with some last changes.
pub fn edited(sheets: &[(&str, &str)], edit: impl FnOnce(&mut Workbook)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, table) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (line, row) in table.lines().zip(2..) {
            for (cell, column) in line.split(',').zip(1..) {
                match (cell.parse::<f64>(), ExcelDateTime::parse_from_str(cell)) {
                    (Ok(number), _) => sheet.write(row, column, number),
                    (_, Ok(date)) => {
                        sheet.write_with_format(row, column, &date, &Format::new().set_num_format("d/m/yy"))
                    }
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    edit(&mut workbook);
    workbook.save_to_buffer().unwrap()
}

/// An ods file with these tables.
pub fn ods_of(tables: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let manifest = "<manifest:manifest></manifest:manifest>";
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", manifest),
        ("content.xml", &content),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => format!("<table:table-cell office:value-type=\"float\" office:value=\"{cell}\"/>"),
        Err(_) => format!("<table:table-cell office:value-type=\"string\"><text:p>{cell}</text:p></table:table-cell>"),
    };
    let row =
        |line: &str| format!("<table:table-row>{}</table:table-row>", line.split(',').map(cell).collect::<String>());
    // LibreOffice fills a formatted sheet to its edges.
    let filler = "<table:table-row table:number-rows-repeated=\"1048000\"><table:table-cell table:number-columns-repeated=\"1024\"/></table:table-row>";
    let table = |(name, text): &(&str, &str)| {
        format!(
            "<table:table table:name=\"{name}\">{}{filler}</table:table>",
            text.lines().map(row).collect::<String>()
        )
    };
    ods_of(&sheets.iter().map(table).collect::<String>())
}

pub fn whole(workbook: impl AsRef<[u8]>) -> Input {
    Input::default().table("data", workbook)
}

#[test]
fn each_format_gives_the_clean_study() {
    let sheets = [("Sources", SOURCES), ("Consumers", MIXTURES)];
    for workbook in [xlsx(&sheets), ods(&sheets), include_bytes!("study.xls").to_vec()] {
        whole(&workbook).same_as(&clean());
        input(&workbook, &workbook).same_as(&clean());
    }
}

#[test]
fn a_table_is_found_among_notes_and_empty_sheets() {
    let titled = format!("Wolves in 2020\n\n{MIXTURES}");
    let mixtures = xlsx(&[("Read me", "Collected by\nthe field team"), ("Sheet2", &titled), ("Sheet3", "")]);
    input(&mixtures, ods(&[("Sheet1", SOURCES)])).same_as(&clean());
    assert_eq!(input(&mixtures, SOURCES).read().mixtures.rows, [6, 7, 8, 9]);
}

#[test]
fn a_whole_study_has_its_discrimination_and_concentrations() {
    let (tdf, conc) = ("d13C,d15N\n1,3.5", "Source,d13C,d15N\nSeal,5,6\nDeer,1,2\nSalmon,3,4");
    let workbook = whole(xlsx(&[("Wolves", MIXTURES), ("Prey", SOURCES), ("TEFs", tdf), ("ConcDep", conc)]));
    workbook.same_as(&clean().table("discrimination", tdf).table("concentration", conc));
    workbook.set("concentration = false").same_as(&clean().table("discrimination", tdf));
}

#[test]
fn sheets_are_chosen_by_name() {
    let workbook = whole(xlsx(&[("2019", "d13C,d15N\n1,2"), ("2020", MIXTURES), ("Sources", SOURCES)]));
    assert_eq!(
        workbook.error(),
        "data: it is not clear which of the sheets `2019`, `2020` holds the mixtures\n  If it is `2019`, use the `sheets` setting below.\n\
         check this line, then paste it into the settings in place of any other `sheets`\n  sheets = { \"mixtures\" = \"2019\" }"
    );
    workbook
        .clone()
        .set("sheets = { mixtures = 'Sauces' }")
        .refused("there is no sheet `Sauces`\n  Did you mean `Sources`?");
    let chosen = workbook.set("sheets = { mixtures = 2020 }");
    chosen.same_as(&clean());
    assert_eq!(
        chosen.note("sheets"),
        "The sheets of data are read: `2020` as the mixtures, `Sources` as the sources. Not used: `2019`."
    );
    whole(xlsx(&[("Sources", SOURCES)])).refused("there is no sheet for the mixtures");
}

#[test]
fn dates_and_numbers_are_levels_as_in_text() {
    for (one, other) in [("2020-06-01", "2020-12-01"), ("2", "1")] {
        let table = MIXTURES.replace("summer", one).replace("winter", other);
        input(xlsx(&[("a", &table)]), SOURCES)
            .set("by = 'Season'")
            .same_as(&input(&table, SOURCES).set("by = 'Season'"));
    }
}

#[test]
fn problems_name_the_sheet() {
    let workbook = xlsx(&[("Mix", &MIXTURES.replace("8.5", "lost")), ("Sources", SOURCES)]);
    whole(&workbook).refused("data, sheet `Mix`, row 5, column `d15N`: `lost` is not a number");
    whole(&workbook[..workbook.len() / 2]).refused("data: this cannot be read as a workbook");
}

#[test]
fn sources_without_mixtures_are_found_on_any_of_their_usual_sheets() {
    let book = Input::default().table("sources", xlsx(&[("TDF", "Source,d13C,d15N\nall,1,3"), ("Prey", SOURCES)]));
    let settings = Settings::from_map(Settings::parse_toml(&(book.toml + "discrimination = 0"), "").unwrap()).unwrap();
    assert_eq!(isomix::whatif::read_study(settings, &book.tables).unwrap().sources, ["Deer", "Salmon", "Seal"]);
}

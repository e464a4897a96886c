use super::*;
use crate::error::Error;

fn awkward() -> Answer {
    let mut table = Table::new("summary")
        .with_text("mean", ["a", "b", "c"])
        .with_text("source", ["=1+1", "a,\"b\"", "\u{1b}[2J\u{9b}"])
        .with_numbers("mean", [0.1 + 0.2, f64::NAN, -1234.56789])
        .with_integers("n", [0, 10, 12345])
        .with_flags("inside", [true, false, true]);
    table.columns[0].detail = true;
    Answer { tables: vec![table], notes: vec![Note::new(NoteKind::Warning, "code", "@text")] }
}

#[test]
fn csv_keeps_names_as_text() {
    let expected =
        "source,mean,n,inside\n'=1+1,0.3,0,TRUE\n\"a,\"\"b\"\"\",,10,FALSE\n\\u{1b}[2J\\u{9b},-1234.568,12345,TRUE\n";
    assert_eq!(String::from_utf8(awkward().tables[0].to_csv()).unwrap(), expected);
    assert!(String::from_utf8(awkward().tables[0].to_exact_csv()).unwrap().contains(",0.30000000000000004,"));
}

#[test]
fn csv_numbers_have_seven_digits_at_every_size() {
    let values: Vec<f64> =
        (-300..300).flat_map(|power| [1.0, -1.23456749, 9.9999996, 5.00001].map(|x| x * 10f64.powi(power))).collect();
    let csv = String::from_utf8(Table::new("t").with_numbers("x", values.clone()).to_csv()).unwrap();
    for (line, value) in csv.lines().skip(1).zip(values) {
        assert_eq!(line.parse::<f64>().unwrap(), format!("{value:.6e}").parse::<f64>().unwrap(), "{line}");
    }
    assert_eq!([0.0, -0.0, 0.25, 99.96, 2012.4, 1.234e-7].map(readable), ["0", "0", "0.25", "100", "2012", "1.23e-7"]);
}

#[test]
fn json_is_exact_and_loses_no_column() {
    let text = awkward().to_json();
    assert!(!text.contains(['\u{1b}', '\u{9b}']));
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let rows = &json["summary"];
    assert_eq!(rows[0], serde_json::json!({"mean_": "a", "source": "=1+1", "mean": 0.1 + 0.2, "n": 0, "inside": true}));
    assert!(rows[1]["mean"].is_null());
    assert_eq!(rows[2]["source"], "\u{1b}[2J\u{9b}");
    assert_eq!(json["notes"][0]["kind"], "warning");
}

#[test]
fn errors_show_no_control_character_of_a_name() {
    let error = Error::input("a\r.csv", "`x\n\u{1b}y` is unknown\nsecond line", "Fix\u{7} it.");
    assert_eq!(error.to_string(), "a\\r.csv: `x\\n\\u{1b}y` is unknown\nsecond line\n  Fix\\u{7} it.");
}

#[test]
fn a_reader_sees_each_column_in_its_format() {
    let table = Table::new("parameters")
        .with_text("group", ["", "Sex=F"])
        .formatted(Format::Group)
        .with_detail("Sex", Values::Text(vec![None, Some("F".into())]))
        .with_text("source", ["", ""])
        .with_optional_text("tracer", [Some("Sr"), None])
        .formatted(Format::Tracer)
        .with_numbers("mean", [0.709123, -0.0001])
        .with_numbers("sd", [0.00004, 0.00004])
        .formatted(Format::Spread)
        .with_numbers("mcse_mean", [0.0000012, 0.0012])
        .formatted(Format::MonteCarloError)
        .with_numbers("rhat", [1.00123, f64::NAN])
        .formatted(Format::Unitless);
    let row = |extent, row| {
        table.shown(extent, &[row]).into_iter().flat_map(|column| column.cells).collect::<Vec<_>>().join("|")
    };
    assert_eq!(row(Extent::Brief, 0), "(typical)|Sr|0.709123|0.000040|1.001");
    assert_eq!(row(Extent::Full, 0), "(typical)|Sr|0.709123|0.000040|0.0000012|1.001");
    assert_eq!(row(Extent::Detailed, 1), "Sex=F|F||0.000|0.000|0.0012|");
}

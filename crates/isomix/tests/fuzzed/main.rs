//! Input that once made a parser hang, panic or misread. `docs/fuzzing.md` describes the search for it.

use isomix::input::{Data, Tables};
use isomix::insight::Combination;
use isomix::{Result, Settings, Study};

const SOURCES: &str = "Source,d13C,SD d13C\nA,0,1\nB,3,1\nC,2,1\n";

fn read(mixtures: &str, settings: Settings) -> Result<Study> {
    let table = |name: &str, text: &str| (name.to_string(), Data::Bytes(text.into()));
    let settings = Settings { mixtures: Some("m".into()), sources: Some("s".into()), ..settings };
    Study::read(settings, &Tables::from([table("m", mixtures), table("s", SOURCES)]))
}

fn number(cell: &str) -> Result<f64> {
    Ok(read(&format!("ID;d13C\na;1\nb;2\nc;{cell}\n"), Settings::default())?.mixture(2)[0])
}

#[test]
fn a_raised_digit_or_a_stray_mark_is_no_part_of_a_number() {
    for cell in ["1.2²", "10³", "1₂", "①", "1,2.3,456", "1 2.3 456", "1,000,000e-0,1"] {
        let message = number(cell).expect_err(cell).to_string();
        assert!(message.contains(&format!("`{cell}` is not a number")), "{message}");
    }
    for (cell, value) in [("−１２.５", -12.5), ("1\u{202f}234,5", 1234.5), ("1,234.5e-1", 123.45)] {
        assert_eq!(number(cell).unwrap(), value);
    }
}

#[test]
fn chains_of_comparisons_count_towards_the_limit() {
    let chains = |text: String, count: usize| {
        read(
            "d13C\n1\n2\n",
            Settings {
                constraints: Some(isomix::settings::Constraints::Shared(vec![text; count])),
                ..Settings::default()
            },
        )
    };
    assert_eq!(chains("0.1 < A < 0.5".into(), 200).unwrap().constraints.len(), 400);
    let message = chains("A<B<".repeat(490) + "A", 5).unwrap_err().to_string();
    assert!(message.contains("more than 400 comparisons in all"), "{message}");
}

#[test]
fn the_name_of_a_sum_can_be_seen() {
    let parse = |text: &str| Combination::parse(&[text.into()], &["A".into(), "B".into()]);
    assert_eq!(parse("a\u{1b}b=A+B").unwrap().names(), ["a b"]);
    for text in ["` `=A+B", "\u{1b}=A+B"] {
        assert!(parse(text).unwrap_err().to_string().contains("cannot be read"));
    }
}

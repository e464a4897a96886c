//! Input at and past the limits.

use isomix::input::limits::*;

use crate::workbooks::ods_of;
use crate::*;

#[test]
fn a_million_rows_are_read() {
    let study =
        input(MIXTURES.to_string() + &"winter,-20.5,8.25\n".repeat(999_996), SOURCES).set("by = 'Season'").read();
    assert_eq!(study.mixtures.rows.last(), Some(&1_000_001));
    assert_eq!(study.mixture(999_999), [-20.5, 8.25]);
}

#[test]
fn tables_past_the_limits_are_refused() {
    let numbered = |count: usize, line: fn(usize) -> String| (0..=count).map(line).collect::<String>();
    input("d13C\n".to_string() + &"1\n".repeat(MAX_ROWS + 1), SOURCES)
        .refused("mixtures: there are more than 2,000,000 rows, which is the limit");
    input("a,".repeat(MAX_COLUMNS + 1), SOURCES).refused("more than 2,000 columns");
    input(",".repeat(MAX_LINE_BYTES + 1), SOURCES).refused("more than 1,000,000 bytes in one line");
    input(MIXTURES, SAMPLES.to_string() + &numbered(MAX_SOURCES, |i| format!("s{i},1,2\n")))
        .refused("more than 100 sources");
    let wide = numbered(MAX_TRACERS, |i| format!(",Mean t{i}x"));
    input(MIXTURES, format!("Source{wide}\nA{0}\nB{0}", ",1".repeat(MAX_TRACERS + 1))).refused("more than 200 tracers");
    let levels = input(MIXTURES.to_string() + &numbered(MAX_LEVELS, |i| format!("s{i},1,2\n")), SOURCES);
    levels.set("sources_by = 'Season'").refused("more than 2,000 levels of `Season`");
    clean().set(&format!("formula = '~ {}'", "Season + ".repeat(300))).refused("limit of 2000 characters");
}

/// A workbook whose headers give the unpacked size of its contents as `size`.
fn declaring(mut workbook: Vec<u8>, size: u32) -> Vec<u8> {
    for (signature, offset) in [(b"PK\x01\x02", 24), (b"PK\x03\x04", 22)] {
        let header = workbook.windows(4).rposition(|bytes| bytes == signature).unwrap();
        workbook[header + offset..][..4].copy_from_slice(&size.to_le_bytes());
    }
    workbook
}

#[test]
fn a_small_workbook_cannot_unpack_to_gigabytes() {
    input(declaring(ods_of(""), 3_000_000_000), SOURCES).refused("more than 512 MiB in it once it is unpacked");
    // A size that is understated stops the unpacking there.
    input(declaring(ods_of(&" ".repeat(1 << 20)), 1000), SOURCES).refused("this cannot be read as a workbook");
    let repeated = |rows: usize, columns: usize, text: &str| {
        ods_of(&format!(
            "<table:table table:name=\"a\"><table:table-row table:number-rows-repeated=\"{rows}\">\
             <table:table-cell table:number-columns-repeated=\"{columns}\" office:value-type=\"string\">\
             <text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
        ))
    };
    input(repeated(1_000_000, 90, "a"), SOURCES).refused("more than 10,000,000 cells");
    input(repeated(1_000_000, 1, &"a".repeat(30_000)), SOURCES).refused("more than 512 MiB of text");
}

#[test]
fn a_fit_whose_draws_would_fill_the_memory_is_refused_before_it_samples() {
    let rows: String = (0..50).map(|id| format!("{id},-21,8\n")).collect();
    let study = input(format!("ID,d13C,d15N\n{rows}"), SOURCES).set("by = 'ID'\ness = 1000000").read();
    let error = isomix::Fit::new(study, &|_| panic!("it sampled")).unwrap_err().to_string();
    assert!(error.contains("the limit is 3,200 MB") && error.contains("set `ess = "), "{error}");
}

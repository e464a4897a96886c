use isomix::Error;
use isomix::answers::summary_table;
use isomix::files::{FORMAT_VERSION, from_bytes, to_bytes};
use isomix::fit::Part;
use isomix::insight::{CompareOptions, compare, fit_answer};

use super::*;

/// The rich fit with ten draws in each chain.
fn short_fit() -> Fit {
    let Part { model, draws, run, .. } = RICH.parts[0].clone();
    let mut draws = (*draws.get()).clone();
    draws
        .parameters
        .iter_mut()
        .chain([&mut draws.log_density, &mut draws.energy])
        .for_each(|column| column.truncate(40));
    draws.steps.truncate(40);
    draws.diverging.truncate(40);
    Fit { study: RICH.study.clone(), parts: vec![Part::restore(model, draws, run)] }
}

fn refusal(bytes: &[u8]) -> String {
    match from_bytes(bytes, "fit.isomix") {
        Err(error @ Error::Input(_)) => error.to_string(),
        _ => panic!("it was not refused as bad input"),
    }
}

#[test]
fn a_fit_comes_back_whole() {
    let metropolis = fit(SUMMARIES, json!({ "sampler": "metropolis", "error": "process", "iterations": 500 }));
    for fit in [&*PLAIN, &RICH, &BY_REGION, &metropolis] {
        let bytes = to_bytes(fit).unwrap();
        let opened = from_bytes(&bytes, "").unwrap();
        assert_eq!(fit_answer(&opened).to_json(), fit_answer(fit).to_json());
        assert_eq!(format!("{:?}", opened.study.mixtures), format!("{:?}", fit.study.mixtures));
        assert_eq!(opened.study.settings.seed, Some(1));
        assert!(to_bytes(&opened).unwrap() == bytes);
    }
}

#[test]
fn a_truncated_altered_or_newer_fit_is_refused() {
    let bytes = to_bytes(&short_fit()).unwrap();
    for length in 0..bytes.len() {
        assert!(refusal(&bytes[..length]).starts_with("fit.isomix: the saved fit is cut short"));
    }
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(refusal(&altered).contains(if at < 20 { "fit" } else { "was altered" }));
    }
    assert!(refusal(&[bytes.as_slice(), b"\n"].concat()).contains("was altered"));
    let mut newer = bytes.clone();
    newer[8] += 1;
    assert!(refusal(&newer).contains("saved by a newer isomix"));
    assert!(refusal(MIXTURES.as_bytes()).contains("not a fit that isomix saved"));
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    let fit = short_fit();
    let bytes = to_bytes(&fit).unwrap();
    let (end, mut refused) = (bytes.len() - 4, 0);
    let draws_start = end - 40 * (8 * fit.parts[0].draws.get().parameters.len() + 21);
    for at in 20..draws_start + 64 {
        for byte in [0, 0x7f, 0xdd, 0xff, bytes[at] ^ 1] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            let checksum = crc32fast::hash(&damaged[..end]);
            damaged[end..].copy_from_slice(&checksum.to_le_bytes());
            match from_bytes(&damaged, "") {
                Ok(fit) => assert!(fit_answer(&fit).tables[0].rows() > 0),
                Err(error) => refused += usize::from(error.to_string().contains("damaged")),
            }
        }
    }
    assert!(refused > draws_start);
}

#[test]
fn a_fit_with_two_levels_of_one_name_is_refused() {
    for column in 0..RICH.study.mixtures.covariates.len() {
        let mut fit = short_fit();
        let levels = &mut fit.study.mixtures.covariates[column].levels;
        levels[1] = levels[0].clone();
        assert!(refusal(&to_bytes(&fit).unwrap()).contains("its study is inconsistent"));
    }
}

#[test]
fn a_fit_of_each_format_opens() {
    let first = (&include_bytes!("format-1.isomix")[..], include_str!("format-1.csv"));
    let second = (&include_bytes!("format-2.isomix")[..], include_str!("format-2.csv"));
    let third = (&include_bytes!("format-3.isomix")[..], include_str!("format-3.csv"));
    let fourth = (&include_bytes!("format-4.isomix")[..], include_str!("format-4.csv"));
    for (bytes, expected) in [first, second, third, fourth] {
        let fit = from_bytes(bytes, "").unwrap();
        let summary = summary_table(&fit);
        // The releases that wrote formats 1 and 2 had no average diet.
        let typical = expected.lines().skip(1).filter(|line| !line.starts_with("average")).count();
        assert_eq!(summary.text("group").unwrap()[typical..], vec!["average"; fit.study.sources.len()]);
        for (row, line) in expected.lines().skip(1).enumerate() {
            let cells: Vec<&str> = line.split(',').collect();
            assert_eq!([summary.text("group").unwrap()[row], summary.text("source").unwrap()[row]], cells[..2]);
            assert!((summary.numbers("mean").unwrap()[row] - cells[2].parse::<f64>().unwrap()).abs() < 1e-6);
        }
        assert!(fit.study.mixture(1)[1].is_nan());
    }
}

#[test]
fn a_fit_of_each_format_keeps_its_model() {
    // Each has the expected log predictive density that the release which saved it gives.
    let files: [(&[u8], f64); 6] = [
        (include_bytes!("format-1.isomix"), 6.722812),
        // A level of several mixtures and a level of one, which had different default errors.
        (include_bytes!("format-1-by.isomix"), -12.76216),
        (include_bytes!("format-2.isomix"), -6.378763),
        (include_bytes!("format-3.isomix"), -7.748093),
        // `~ s(Day)`, with sources that change along `Day`.
        (include_bytes!("format-3-curves.isomix"), -11.96799),
        // Routing, a reaction with a formula, and a tracer on the logarithmic scale.
        (include_bytes!("format-4-fields.isomix"), -8.141143),
    ];
    for (bytes, elpd) in files {
        let fit = from_bytes(bytes, "").unwrap();
        let saved_again = from_bytes(&to_bytes(&fit).unwrap(), "").unwrap();
        for fit in [fit, saved_again] {
            let answer = compare(&[("", &fit)], &CompareOptions { refits: Some(0) }, &unwatched).unwrap();
            assert!((answer.tables[0].numbers("elpd").unwrap()[0] - elpd).abs() < 1e-5);
        }
    }
}

#[test]
#[ignore = "writes the fixture of a new format; that of a released format must never change"]
fn write_the_fixture_of_this_format() {
    let (fit, stem) = (short_fit(), format!("{}/tests/saving/format-{FORMAT_VERSION}", env!("CARGO_MANIFEST_DIR")));
    std::fs::write(format!("{stem}.isomix"), to_bytes(&fit).unwrap()).unwrap();
    std::fs::write(format!("{stem}.csv"), summary_table(&fit).to_csv()).unwrap();
}

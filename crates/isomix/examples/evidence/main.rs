//! The evidence of `docs/evidence.md`, as Markdown tables.
//!
//! `cargo run --release -p isomix --example evidence -- calibration|coverage [STUDIES] [WORD] [SEED] [SETTINGS]`
//!
//! `STUDIES` is the number in each row, and `WORD` keeps only the rows whose name has it. The coverage also
//! takes a `SEED`, and `SETTINGS` as a JSON object, which apply to every fit.

mod calibration;
mod cases;
mod changing;
mod coverage;
mod nature;
#[path = "../../tests/support/recipe.rs"]
mod recipe;
mod scenarios;

use std::process::ExitCode;

use calibration::{Calibration, FAILS_BELOW};
use coverage::{Accuracy, Coverage};
use serde_json::{Map, Value};

const STUDIES: usize = 500;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let studies = arguments.get(1).map_or(Some(STUDIES), |text| text.parse().ok().filter(|&studies| studies > 0));
    let word = arguments.get(2).map_or("", String::as_str);
    let seed = arguments.get(3).map_or(Some(1), |text| text.parse().ok());
    let settings = arguments.get(4).map_or(Some(Map::new()), |text| serde_json::from_str(text).ok());
    let passed = match (arguments.first().map(String::as_str), studies, seed.zip(settings)) {
        (Some("calibration"), Some(studies), _) => calibrate(studies, word),
        (Some("coverage"), Some(studies), Some((seed, settings))) => {
            cover(studies, word, seed, &settings);
            true
        }
        _ => {
            eprintln!("usage: evidence calibration|coverage [STUDIES] [WORD] [SEED] [SETTINGS]");
            return ExitCode::from(2);
        }
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Whether every right model passed and every wrong one failed.
fn calibrate(studies: usize, word: &str) -> bool {
    println!("| Model | Quantities | Shares | Other parameters | Log-likelihood | Coverage | Unconverged | Verdict |");
    println!("|---|--:|--:|--:|--:|--:|--:|---|");
    let mut as_expected = true;
    for case in cases::right().into_iter().chain(cases::wrong()).filter(|case| case.name.contains(word)) {
        let found = Calibration::of(&case, studies);
        let chance = |chance: Option<f64>| match chance {
            None => "–".into(),
            Some(chance) if chance < 1e-10 => "< 1e-10".into(),
            Some(chance) if chance < 0.01 => format!("{chance:.0e}"),
            Some(chance) => format!("{chance:.2}"),
        };
        let verdict = match found.worst() {
            (name, chance) if chance < FAILS_BELOW => format!("fails, at `{name}`"),
            _ => "passes".into(),
        };
        println!(
            "| {} | {} | {} | {:.1}% | {} | {verdict} |",
            case.name,
            found.quantities.len(),
            found.chances().map(chance).join(" | "),
            100.0 * found.coverage,
            found.unconverged,
        );
        as_expected &= found.passes() == case.fault.is_none();
    }
    as_expected
}

fn cover(studies: usize, word: &str, seed: u64, settings: &Map<String, Value>) {
    const HEADER: &str = "| Scenario | Coverage | Width | Score | Error | Refused | Unconverged | Warned | Mostly of |";
    const RULE: &str = "|---|--:|--:|--:|--:|--:|--:|--:|---|";
    for scenarios in [&scenarios::SOUND[..], &scenarios::FLAWED] {
        println!("\n{HEADER}\n{RULE}");
        for (name, scenario) in scenarios.iter().filter(|(name, _)| name.contains(word)) {
            println!("{}", row(name, &Coverage::of(scenario, studies, seed, settings)));
        }
    }
    println!("\n{HEADER} Curves |\n{RULE}--:|");
    for (name, scenario) in changing::CHANGING.iter().filter(|(name, _)| name.contains(word)) {
        let curves = 100.0 * scenario.curve_coverage(studies, seed);
        println!("{} {curves:.1}% |", row(name, &scenario.coverage(studies, seed, settings)));
    }
}

fn row(name: &str, found: &Coverage) -> String {
    let Accuracy { coverage, width, score, error } = found.accuracy;
    let common = found.warnings.iter().filter(|(_, rate)| **rate > 0.025);
    let common: Vec<String> = common.map(|(code, rate)| format!("`{code}` {:.0}%", 100.0 * rate)).collect();
    format!(
        "| {name} | {:.1}% | {width:.2} | {score:.2} | {error:.2} | {} | {} | {:.1}% | {} |",
        100.0 * coverage,
        found.refused,
        found.unconverged,
        100.0 * found.warned,
        common.join(", ")
    )
}

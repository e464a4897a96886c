//! The evidence of `docs/evidence.md`, as Markdown tables.
//!
//! `cargo run --release -p isomix --example evidence -- calibration|coverage [STUDIES] [WORD]`
//!
//! `STUDIES` is the number in each row, and `WORD` keeps only the rows whose name has it.

mod calibration;
mod cases;
mod coverage;
#[path = "../../tests/support/recipe.rs"]
mod recipe;

use std::process::ExitCode;

use calibration::{Calibration, FAILS_BELOW};

const STUDIES: usize = 500;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let studies = arguments.get(1).map_or(Some(STUDIES), |text| text.parse().ok().filter(|&studies| studies > 0));
    let word = arguments.get(2).map_or("", String::as_str);
    let passed = match (arguments.first().map(String::as_str), studies) {
        (Some("calibration"), Some(studies)) => calibrate(studies, word),
        (Some("coverage"), Some(studies)) => {
            coverage::print(studies, word);
            true
        }
        _ => {
            eprintln!("usage: evidence calibration|coverage [STUDIES] [WORD]");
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

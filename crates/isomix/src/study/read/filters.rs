//! The rows that have some values, meet some comparisons or have some numbers.

use crate::base::dates::Notation;
use crate::base::names::Names;
use crate::findings::Findings;
use crate::input::{Column, Quantity, Sheet};
use crate::settings::{Comparison, Lists, ROW, place};

/// For each row, whether it passes in `every` listed column, or else in any.
pub fn matching(sheet: &Sheet, lists: &Lists, every: bool, setting: &str, findings: &mut Findings) -> Vec<bool> {
    let test = |(name, values): (&String, &Vec<String>)| match name == ROW && sheet.named(name).is_empty() {
        true => Some(has_number(sheet, values, every, setting, findings)),
        false => Some(has_value(findings.keep(sheet.column(name, setting))?, values, every, setting, findings)),
    };
    combined(lists.iter().filter_map(test).collect(), every, sheet.len())
}

fn combined(tests: Vec<Vec<bool>>, every: bool, rows: usize) -> Vec<bool> {
    let passes =
        |row: usize| if every { tests.iter().all(|test| test[row]) } else { tests.iter().any(|test| test[row]) };
    (0..rows).map(passes).collect()
}

/// For each row, whether it has one of `values` in this column. Those that are comparisons, such as `< 60`, are
/// tests of their own, of which it must pass `every` one or else any.
pub fn has_value(column: Column, values: &[String], every: bool, setting: &str, findings: &mut Findings) -> Vec<bool> {
    let labels = column.labels(findings);
    // An error hides which side of the filter its row is on, unless it is the filter's very purpose.
    if !values.iter().any(|value| value.starts_with('#')) {
        column.report_errors(&labels, findings);
    }
    let (names, rows) = (Names::new(&labels.levels), labels.codes.len());
    let has_any = |values: &[&str], findings: &mut Findings| -> Vec<bool> {
        let (mut wanted, mut blanks) = (vec![false; labels.levels.len()], false);
        for &value in values {
            match names.find(value) {
                _ if value.is_empty() || value == "NA" => blanks = true,
                Some(level) => wanted[level] = true,
                None => findings.problem(
                    column.place(),
                    format!("no row has `{value}`, which `{setting}` names"),
                    names.suggest(value),
                ),
            }
        }
        (0..rows).map(|row| labels.code(row).map_or(blanks, |code| wanted[code])).collect()
    };
    let (mut tests, mut plain) = (Vec::new(), Vec::new());
    for value in values {
        match Comparison::parse(value).filter(|_| names.find(value).is_none()) {
            None => plain.push(value.as_str()),
            Some((Comparison::Equal, operand)) => plain.push(operand),
            Some((Comparison::Unequal, operand)) => {
                tests.push(has_any(&[operand], findings).iter().map(|has| !has).collect())
            }
            Some((comparison, operand)) => {
                let dated =
                    column.as_days(&labels, findings).and_then(|(days, notation)| Some((days.values()?, notation)));
                let (numbers, notation) =
                    dated.unwrap_or_else(|| (column.numbers(Quantity::Value, findings), Notation::Number));
                tests.extend(compared(&numbers, comparison, notation, operand, setting, findings));
            }
        }
    }
    tests.extend((!plain.is_empty() || values.is_empty()).then(|| has_any(&plain, findings)));
    combined(tests, every, rows)
}

/// Whether each number meets the comparison. A blank meets none.
fn compared(
    numbers: &[f64],
    comparison: Comparison,
    notation: Notation,
    operand: &str,
    setting: &str,
    findings: &mut Findings,
) -> Option<Vec<bool>> {
    let Some(bound) = notation.read(&operand.replace('−', "-")) else {
        let example = match notation {
            Notation::Number => "a number, as in \"< 60\"",
            Notation::Date => "a date with its year first, as in \"< 2020-06-01\"",
            Notation::Time => "a time, as in \"< 12:30\"",
        };
        let remedy = format!("Give {example}. List several comparisons one by one.");
        findings.problem(place(setting), format!("the column cannot be compared with `{operand}`"), remedy);
        return None;
    };
    Some(numbers.iter().map(|&number| comparison.holds(number, bound)).collect())
}

/// For each row, whether it has one of these numbers, which are those that messages and results give.
fn has_number(sheet: &Sheet, values: &[String], every: bool, setting: &str, findings: &mut Findings) -> Vec<bool> {
    let numbers: Vec<f64> = (0..sheet.len()).map(|row| sheet.number(row).into()).collect();
    let (mut tests, mut listed) = (Vec::new(), None);
    for value in values {
        let row = Notation::Number
            .read(value)
            .and_then(|number| numbers.binary_search_by(|other| other.total_cmp(&number)).ok());
        match (row, Comparison::parse(value)) {
            (Some(row), _) => listed.get_or_insert_with(|| vec![false; numbers.len()])[row] = true,
            (_, Some((comparison, operand))) => {
                tests.extend(compared(&numbers, comparison, Notation::Number, operand, setting, findings))
            }
            _ => {
                let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
                let remedy = format!("Its rows run from {first} to {last}, {}.", sheet.numbering());
                findings.problem(sheet.place(), format!("there is no row {value}, which `{setting}` names"), remedy);
            }
        }
    }
    tests.extend(listed);
    combined(tests, every, numbers.len())
}

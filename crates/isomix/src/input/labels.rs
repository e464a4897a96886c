//! A column read as the names of sources or levels.

use std::borrow::Cow;
use std::collections::HashMap;

use super::FrameColumn;
use super::column::{Cell, Column, MOST_DESCRIBED};
use super::findings::Findings;
use super::names::{excerpt, fold, printable};
use super::sheet::Store;

/// A column's distinct values, and which of them each row has.
#[derive(Debug, Clone)]
pub struct Labels {
    /// In order of appearance; numbers in numeric order; a factor's in its own order.
    pub levels: Vec<String>,
    /// The value of each level, when all are numbers and the column is not a factor.
    pub numbers: Option<Vec<f64>>,
    /// Each row's index into `levels`, or [`Labels::BLANK`].
    pub codes: Vec<u32>,
}

impl Labels {
    /// The code of a missing value.
    pub const BLANK: u32 = u32::MAX;

    /// A row's index into `levels`.
    pub fn code(&self, row: usize) -> Option<usize> {
        (self.codes[row] != Self::BLANK).then_some(self.codes[row] as usize)
    }

    /// How many rows have each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        (0..self.codes.len()).filter_map(|row| self.code(row)).for_each(|code| counts[code] += 1);
        counts
    }
}

impl Column<'_> {
    /// The column's labels. Those that differ only in case are joined, and the notes say so.
    pub fn labels(&self, findings: &mut Findings) -> Labels {
        let factor = match &self.sheet.contents.store {
            Store::Frame(frame) => match &frame[self.field.position].1 {
                FrameColumn::Text { codes, ordered: true, .. } => Some(codes),
                _ => None,
            },
            Store::Grid(_) => None,
        };
        let mut rows: Vec<usize> = (0..self.sheet.len()).collect();
        match factor {
            Some(codes) => rows.sort_by_key(|&row| codes[self.sheet.rows[row] as usize]),
            None => {
                // Longer codes, such as those of tags, have more digits than a number keeps.
                let exact =
                    |value: Result<f64, _>| value.ok().filter(|value: &f64| value.is_nan() || value.abs() < 9e15);
                if let Some(numbers) = self.parsed().map(exact).collect::<Option<Vec<f64>>>() {
                    return self.numeric_labels(&numbers);
                }
            }
        }
        self.text_labels(&rows, findings)
    }

    fn numeric_labels(&self, values: &[f64]) -> Labels {
        // Plots 1.1 and 1.10 are two levels, although as a slope they are one value.
        let spelling = |row: usize| match self.cell(row) {
            Cell::Text(text) if values[row].fract() != 0.0 && text.ends_with('0') && !text.contains(['e', 'E']) => {
                text.len() - text.trim_end_matches('0').len()
            }
            _ => 0,
        };
        let filled = (0..values.len()).filter(|&row| !values[row].is_nan());
        let mut order: Vec<(f64, u32, u32)> =
            filled.map(|row| (values[row] + 0.0, spelling(row) as u32, row as u32)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut labels = Labels { levels: Vec::new(), numbers: None, codes: vec![Labels::BLANK; values.len()] };
        let mut numbers = Vec::new();
        for run in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (value, zeros, row) = run[0];
            run.iter().for_each(|&(.., row)| labels.codes[row as usize] = numbers.len() as u32);
            // A code such as 007 keeps its zeros.
            let code = (value.fract() == 0.0).then(|| self.text(row as usize));
            let code = code.filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
            let zeros = if numbers.last() == Some(&value) { zeros as usize } else { 0 };
            labels.levels.push(code.map_or_else(|| format!("{value}{}", "0".repeat(zeros)), Cow::into_owned));
            numbers.push(value);
        }
        Labels { numbers: Some(numbers), ..labels }
    }

    /// Labels in the order in which `rows` meets them.
    fn text_labels(&self, rows: &[usize], findings: &mut Findings) -> Labels {
        let mut labels = Labels { levels: Vec::new(), numbers: None, codes: vec![Labels::BLANK; rows.len()] };
        let mut spellings = HashMap::new();
        let mut folded = HashMap::new();
        let mut joined = Vec::new();
        // `Na` and `Nan` are names, though a number column would take them as missing.
        for &row in rows.iter().filter(|&&row| !self.is_blank(row) || matches!(&*self.text(row), "Na" | "Nan")) {
            labels.codes[row] = *spellings.entry(self.text(row)).or_insert_with_key(|text| {
                let code = *folded.entry(fold(text)).or_insert(labels.levels.len());
                match labels.levels.get(code) {
                    Some(first) => joined.push((text.to_string(), first.clone())),
                    None => labels.levels.push(printable(text)),
                }
                code as u32
            });
        }
        self.note_joined(&joined, findings);
        labels
    }

    /// Notes pairs of spellings that are read as one name, the second.
    pub fn note_joined(&self, joined: &[(String, String)], findings: &mut Findings) {
        let pair = |(other, first): &(String, String)| format!("`{}` is read as `{}`", excerpt(other), excerpt(first));
        let shown: Vec<String> = joined.iter().take(MOST_DESCRIBED).map(pair).collect();
        if !shown.is_empty() {
            let more = if joined.len() > shown.len() { ", and others likewise" } else { "" };
            findings.note("names_joined", format!("In {}, {}{more}.", self.place(), shown.join(", ")));
        }
    }

    /// The column's labels, none of which may be blank.
    pub fn required_labels(&self, remedy: &str, findings: &mut Findings) -> Labels {
        let labels = self.labels(findings);
        let blank: Vec<usize> = (0..self.sheet.len()).filter(|&row| labels.code(row).is_none()).collect();
        self.report_blank(&blank, remedy, findings);
        labels
    }
}

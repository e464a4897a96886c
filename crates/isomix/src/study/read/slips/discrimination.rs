//! Discrimination that no feeding trial has found.

use super::super::Outline;
use super::super::measures::{Measure, Readings};
use super::{Slip, Verdict, is_confirmed, report};
use crate::base::names::ALL;
use crate::base::text::readable;
use crate::findings::Findings;
use crate::input::Header;
use crate::settings::place;

/// An SD of a carbon or nitrogen discrimination above this is odd, in per mil.
const WIDEST: f64 = 4.0;

/// The discriminations that are usual, and those that can be believed, in per mil. They allow for bone apatite, and
/// for a factor that covers several trophic steps.
fn ranges(tracer: &Header) -> Option<[(f64, f64); 2]> {
    match tracer.delta_of()? {
        "c" => Some([(-3.0, 15.0), (-15.0, 18.0)]),
        "n" => Some([(-1.5, 8.0), (-10.0, 14.0)]),
        "s" => Some([(-5.0, 8.0), (-18.0, 18.0)]),
        _ => None,
    }
}

fn out_of_range(value: f64, tracer: &Header) -> Option<Slip> {
    let [usual, believable] = ranges(tracer)?;
    let within = |(least, most): (f64, f64), value: f64| (least..=most).contains(&value);
    let verdict = if within(believable, value) { Verdict::Odd } else { Verdict::BeyondBelief };
    let meant = [-value, value / 10.0].into_iter().find(|&meant| meant > 0.0 && within(usual, meant));
    let reason = format!(
        "is outside the usual discrimination of `{}`, which is added to the sources and is {} to {}",
        tracer.text, usual.0, usual.1
    );
    (!within(usual, value) && !value.is_nan()).then(|| Slip::new(verdict, reason, meant))
}

/// A number that is ten times, a tenth or the negative of what every other row has.
fn unlike_the_rest(index: usize, values: &[f64]) -> Option<Slip> {
    let (value, meant) = (values[index], values[(index + 1) % values.len()]);
    let is_slip = [-1.0, 10.0, 0.1].iter().any(|factor| (value - factor * meant).abs() < 1e-9 * meant.abs());
    let rest_agree =
        || values.len() > 2 && values.iter().enumerate().all(|(other, &value)| other == index || value == meant);
    let verdict = if (value - meant).abs() > WIDEST { Verdict::BeyondBelief } else { Verdict::Odd };
    (is_slip && rest_agree())
        .then(|| Slip::new(verdict, format!("stands where every other row has {}", readable(meant)), Some(meant)))
}

/// Checks the `rows` that are used of a table.
pub fn in_discrimination_table(
    measures: &[Measure],
    readings: &[Readings],
    rows: &[usize],
    outline: &Outline,
    findings: &mut Findings,
) {
    for ((measure, reading), tracer) in measures.iter().zip(readings).zip(&outline.tracers) {
        let too_wide = |sd: f64| {
            let reason = "is far more than the SD of a discrimination usually is";
            (sd > WIDEST && ranges(tracer).is_some()).then(|| Slip::new(Verdict::Odd, reason, Some(sd / 10.0)))
        };
        let tests: [(_, _, &dyn Fn(f64) -> Option<Slip>); 2] = [
            (measure.value, Some(&reading.values), &|value| out_of_range(value, tracer)),
            (measure.sd, reading.sds.as_ref(), &too_wide),
        ];
        for (column, numbers, alone) in tests {
            let Some((column, numbers)) = column.zip(numbers).filter(|_| !findings.has_stand_ins) else { continue };
            let values: Vec<f64> = rows.iter().map(|&row| numbers[row]).collect();
            let judge = |index: usize| {
                Some((vec![rows[index]], unlike_the_rest(index, &values).or_else(|| alone(values[index]))?))
            };
            report("discrimination", column, (0..rows.len()).filter_map(judge).collect(), outline.settings, findings);
        }
    }
}

/// Checks means that the settings give, which run through the tracers again and again.
pub fn in_discrimination_numbers(means: &[f64], outline: &Outline, findings: &mut Findings) {
    if is_confirmed("discrimination", None, outline.settings) {
        return;
    }
    for (&mean, tracer) in means.iter().zip(outline.tracers.iter().cycle()) {
        let Some(slip) = out_of_range(mean, tracer) else { continue };
        let (found, question) = (format!("{mean} {}", slip.reason), slip.question());
        if slip.verdict == Verdict::Odd {
            let remedy = "If it is right, set `confirmed = { discrimination = \"all\" }`.";
            findings.warn("odd_value", format!("In `discrimination`, {found}. {question}{remedy}"));
        } else {
            let offer = findings.offer("confirmed", "discrimination", [ALL]);
            findings.problem(
                place("discrimination"),
                found,
                format!("{question}Correct it or, if it is right, {offer}."),
            );
        }
    }
}

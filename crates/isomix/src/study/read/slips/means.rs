//! A source whose mean or SD is out of keeping with the other sources and the mixtures.

use super::{Slip, Verdict, extremes, median, natural_range, span};
use crate::input::Header;
use crate::input::vocabulary::is_substance;

/// Discrimination and scatter can put a mixture this far beyond its sources, in per mil.
const REACH: f64 = 7.0;

/// Natural carbon and nitrogen lie below this in atom%, as a ratio, and as a δ value that was not multiplied by 1000.
const MOST_ATOM_PERCENT: f64 = 1.2;

/// An SD this many times the other sources' is that of labelled material, or is odd in any other.
const LABEL_SPREAD: f64 = 3.0;
const ODD_SPREAD: f64 = 6.0;

/// An amount this many times all others may be in a unit a thousand times smaller.
const OTHER_UNIT: f64 = 300.0;

/// The isotope ratios of strontium, neodymium and lead never differ by this factor.
const OTHER_RATIO: f64 = 5.0;

/// Where one source lies in one tracer, at one level.
pub struct Centre {
    pub source: usize,
    pub rows: Vec<usize>,
    pub value: f64,
    /// Zero or NaN when it is not known.
    pub sd: f64,
}

/// The range of the other sources' values and of their SDs, and their usual SD.
struct Others {
    values: (f64, f64),
    widest: f64,
    usual_sd: f64,
}

/// By source, what the others are like.
fn others(centres: &[Centre]) -> Vec<Others> {
    let of = |source: usize| {
        let rest = || centres.iter().filter(|centre| centre.source != source);
        let sds = || rest().map(|centre| centre.sd).filter(|&sd| sd > 0.0);
        Others {
            values: extremes(rest().map(|centre| centre.value)),
            widest: extremes(sds()).1,
            usual_sd: median(sds().collect()),
        }
    };
    (0..centres.iter().map(|centre| centre.source + 1).max().unwrap_or(0)).map(of).collect()
}

/// The slips among the sources' means, given the range of the `mixtures`.
pub fn find(centres: &[Centre], mixtures: (f64, f64), tracer: &Header) -> Vec<(Vec<usize>, Slip)> {
    let others = others(centres);
    let judge = |centre: &Centre| match natural_range(tracer) {
        Some(natural) => of_delta(centre, &others[centre.source], mixtures, natural),
        None => of_amount(centre.value, others[centre.source].values, mixtures, tracer),
    };
    centres.iter().filter_map(|centre| Some((centre.rows.clone(), judge(centre)?))).collect()
}

fn of_delta(centre: &Centre, others: &Others, mixtures: (f64, f64), (least, most): (f64, f64)) -> Option<Slip> {
    let value = centre.value;
    let natural = |value: &f64| (least..=most).contains(value);
    let (low, high) = extremes([others.values.0, others.values.1, mixtures.0, mixtures.1].into_iter().filter(natural));
    let margin = (high - low).max(2.0 * REACH);
    let fits = |meant: &f64| natural(meant) && (low - margin..=high + margin).contains(meant);
    let reason = |kind: &str| format!("is {kind}, and the other sources and the mixtures are {}", span((low, high)));
    let shrunk = [value / 10.0, value / 100.0].into_iter().take(if value.fract() == 0.0 { 2 } else { 1 }).find(fits);
    if value < least {
        return Some(Slip::new(Verdict::BeyondBelief, "is lower than any δ value of this element in nature", shrunk));
    }
    // Carbonates pass the limit by a little, and their neighbours come near it.
    if value > most && value > high + REACH {
        let is_flipped = high < 0.0 && fits(&-value);
        // Two sources that are both so high are no accident.
        let meant = if is_flipped { -value } else { shrunk.filter(|_| others.values.1 <= most)? };
        // A label shows in its own spread, or in the mixtures that took it up.
        let is_label =
            centre.sd > LABEL_SPREAD * others.usual_sd || mixtures.1 > meant.max(others.values.1.min(most)) + REACH;
        let verdict = if is_flipped || centre.sd > 0.0 { Verdict::BeyondBelief } else { Verdict::Odd };
        return (!is_label).then(|| Slip::new(verdict, reason("higher than is found without labelling"), Some(meant)));
    }
    let gap = (low - value).max(value - high);
    let meant = match () {
        _ if gap < REACH.max(high - low) => None,
        _ if value * low < 0.0 && value * high < 0.0 && value.abs() > REACH / 2.0 => Some(-value),
        _ if high < value && value < 0.0 => Some(10.0 * value),
        _ => None,
    };
    let is_apart =
        high < -REACH && gap > REACH.max(high - low) || centre.sd > 0.0 && centre.sd < others.usual_sd / 50.0;
    match meant.filter(fits) {
        Some(meant) => Some(Slip::new(Verdict::Odd, reason("far from the rest"), Some(meant))),
        None => (is_apart && value.abs() < MOST_ATOM_PERCENT)
            .then(|| Slip::new(Verdict::Odd, reason("as small as if it were a ratio or in atom%"), None)),
    }
}

fn of_amount(value: f64, (low, high): (f64, f64), mixtures: (f64, f64), tracer: &Header) -> Option<Slip> {
    let reason = |kind: &str| format!("is {kind}, and the other sources are {}", span((low, high)));
    let is_radiogenic = tracer.name.numbers().len() == 2
        && matches!(tracer.weighting_element(), Some("sr" | "nd" | "pb"))
        && !tracer.name.stem.starts_with('d');
    let is_far = |from: f64| !(1.0 / OTHER_RATIO..OTHER_RATIO).contains(&(value / from));
    if is_radiogenic && mixtures.0 > 0.0 && is_far(mixtures.0) && is_far(mixtures.1) {
        let meant = value.abs() / libm::exp10(libm::log10(value.abs() / mixtures.0).round());
        return Some(Slip::new(
            Verdict::BeyondBelief,
            reason("not a value that this ratio takes"),
            Some(meant).filter(|meant| meant.is_finite()),
        ));
    }
    if low > 0.0 && value > OTHER_UNIT * high.max(mixtures.1) {
        return Some(Slip::new(Verdict::Odd, reason("hundreds of times any other, as if in another unit"), None));
    }
    let is_flipped = is_substance(&tracer.name.stem) && low.min(mixtures.0) > 0.0 && value < -low / 2.0;
    is_flipped.then(|| Slip::new(Verdict::Odd, reason("a negative amount"), Some(-value)))
}

/// The SDs of δ values that dwarf those of all other sources.
pub fn wide_spreads(centres: &[Centre], tracer: &Header) -> Vec<(Vec<usize>, Slip)> {
    let Some((_, most)) = natural_range(tracer) else { return Vec::new() };
    let others = others(centres);
    let judge = |centre: &Centre| {
        let widest = others[centre.source].widest;
        let reason = format!("is far above the other sources' SDs, which are at most {}", span((widest, widest)));
        let is_odd = centre.value <= most && centre.sd > ODD_SPREAD * widest && centre.sd > REACH / 2.0;
        is_odd.then(|| (centre.rows.clone(), Slip::new(Verdict::Odd, reason, Some(centre.sd / 10.0))))
    };
    centres.iter().filter_map(judge).collect()
}

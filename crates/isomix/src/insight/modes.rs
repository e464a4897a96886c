//! Whether a share's posterior has two modes.

use std::ops::RangeInclusive;

/// The bins of the histogram, which spans the draws.
const BINS: usize = 48;

/// The stretches of consecutive draws whose differences give the Monte Carlo error.
const BATCHES: usize = 32;

/// The standard errors by which the valley must be lower than both peaks.
const EVIDENCE: f64 = 4.0;

/// The greatest height of the valley, relative to the lower peak.
const VALLEY: f64 = 0.8;

/// The least posterior mass of a mode.
const LEAST_MASS: f64 = 0.01;

/// Two peaks with a valley between them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Modes {
    /// Where the peaks are, the lower first.
    pub peaks: [f64; 2],
    /// The posterior mass below the valley.
    pub lower_mass: f64,
}

/// The number of draws below each edge of the bins.
type Cumulative = [f64; BINS + 1];

fn cumulative(draws: &[f64], bin: impl Fn(f64) -> usize) -> Cumulative {
    let mut below = [0.0; BINS + 1];
    draws.iter().for_each(|&draw| below[1 + bin(draw).min(BINS - 1)] += 1.0);
    (0..BINS).for_each(|bin| below[bin + 1] += below[bin]);
    below
}

/// Looks for a valley, at several widths, that is too deep for chance.
pub(super) fn two_modes(draws: &[f64]) -> Option<Modes> {
    let (low, high) = draws.iter().fold((1.0_f64, 0.0_f64), |(low, high), &draw| (low.min(draw), high.max(draw)));
    if high - low < 0.01 || draws.len() < 4 * BATCHES {
        return None;
    }
    let bins_per_unit = BINS as f64 / (high - low);
    let batch = |draws| cumulative(draws, |draw| ((draw - low) * bins_per_unit) as usize);
    let batches: Vec<Cumulative> = draws.chunks_exact(draws.len() / BATCHES).map(batch).collect();
    let below: Cumulative = std::array::from_fn(|edge| batches.iter().map(|batch| batch[edge]).sum());
    let mut best = (EVIDENCE, None);
    for width in [3, 6, 10] {
        let count = |start: usize| below[start + width] - below[start];
        let peak = |starts: RangeInclusive<usize>| starts.max_by(|&a, &b| count(a).total_cmp(&count(b)));
        for valley in width..=BINS - 2 * width {
            let peaks = [peak(0..=valley - width)?, peak(valley + width..=BINS - width)?];
            let lower_mass = below[valley + width / 2] / below[BINS];
            if peaks.iter().any(|&peak| count(valley) >= VALLEY * count(peak))
                || lower_mass.min(1.0 - lower_mass) < LEAST_MASS
            {
                continue;
            }
            let [left, right] = peaks.map(|peak| depth(&batches, peak, valley, width));
            if left.min(right) > best.0 {
                let peaks = peaks.map(|start| low + (start as f64 + width as f64 / 2.0) / bins_per_unit);
                best = (left.min(right), Some(Modes { peaks, lower_mass }));
            }
        }
    }
    best.1
}

/// How far a valley lies below a peak, in standard errors that are never less than independent draws have.
fn depth(batches: &[Cumulative], peak: usize, valley: usize, width: usize) -> f64 {
    let (mut sum, mut squares, mut independent) = (0.0, 0.0, 0.0_f64);
    for below in batches {
        let [high, low] = [peak, valley].map(|start| below[start + width] - below[start]);
        sum += high - low;
        squares += (high - low).powi(2);
        independent += high + low;
    }
    let size = batches.len() as f64;
    sum / independent.max((size * squares - sum * sum) / (size - 1.0)).sqrt()
}

//! Whether a share's posterior has two modes.

/// The bins of the histogram, which spans the draws.
const BINS: usize = 48;

/// The stretches of consecutive draws whose differences give the Monte Carlo error.
const BATCHES: usize = 32;

/// The standard errors by which the valley must be lower than both peaks.
const EVIDENCE: f64 = 4.0;

/// The greatest height of the valley, relative to each peak. Draws of the sources, and a normal prior on log ratios,
/// both favour the two ends of an unresolved share, which is no second diet.
const VALLEY: f64 = 0.25;

/// With neither of those, the likelihood itself has two peaks.
const VALLEY_OF_THE_LIKELIHOOD: f64 = 0.6;

/// Draws often pile up at a share of 0 or 1 without being another diet.
const VALLEY_AT_A_BOUND: f64 = 0.1;
const NEAR_A_BOUND: f64 = 0.05;

/// The least posterior mass of a mode.
const LEAST_MASS: f64 = 0.2;

/// Peaks that are closer than this would be reported alike.
const LEAST_GAP: f64 = 0.1;

/// Two peaks with a valley between them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Modes {
    /// Where the peaks are, the lower first.
    pub peaks: [f64; 2],
    /// The posterior mass below the valley.
    pub lower_mass: f64,
}

/// The number of draws below each edge of the bins.
type Cumulative = [f64; BINS + 1];

fn cumulative(draws: &[f64], bin: impl Fn(f64) -> u8) -> Cumulative {
    let (mut counts, mut below) = ([0_u32; BINS], [0.0; BINS + 1]);
    draws.iter().for_each(|&draw| counts[usize::from(bin(draw)).min(BINS - 1)] += 1);
    (0..BINS).for_each(|bin| below[bin + 1] = below[bin] + f64::from(counts[bin]));
    below
}

/// For each of `starts` in turn, the one with the highest `count` so far; of equals, the last in the histogram.
fn running_peaks(starts: impl Iterator<Item = usize>, count: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut best = (f64::MIN, 0);
    let peak = |start| {
        if (count(start), start) > best {
            best = (count(start), start);
        }
        best.1
    };
    starts.map(peak).collect()
}

/// Looks for a valley, at several widths, that is too deep for chance.
pub(super) fn two_modes(draws: &[f64], favours_ends: bool) -> Option<Modes> {
    let (low, high) = draws.iter().fold((1.0, 0.0), |(low, high), &draw| {
        (if draw < low { draw } else { low }, if draw > high { draw } else { high })
    });
    if high - low < LEAST_GAP || draws.len() < 4 * BATCHES {
        return None;
    }
    let bins_per_unit = BINS as f64 / (high - low);
    let batch = |draws| cumulative(draws, |draw| ((draw - low) * bins_per_unit) as u8);
    let batches: Vec<Cumulative> = draws.chunks_exact(draws.len() / BATCHES).map(batch).collect();
    let below: Cumulative = std::array::from_fn(|edge| batches.iter().map(|batch| batch[edge]).sum());
    let (usual, mut best) = (if favours_ends { VALLEY } else { VALLEY_OF_THE_LIKELIHOOD }, (EVIDENCE, None));
    for width in [3, 6, 10] {
        let count = |start: usize| below[start + width] - below[start];
        let starts = 0..BINS - width + 1;
        let (from_left, from_right) = (running_peaks(starts.clone(), count), running_peaks(starts.rev(), count));
        for valley in width..=BINS - 2 * width {
            let peaks = [from_left[valley - width], from_right[BINS - 2 * width - valley]];
            let lower_mass = below[valley + width / 2] / below[BINS];
            let at_bound =
                [low + peaks[0] as f64 / bins_per_unit, 1.0 - low - (peaks[1] + width) as f64 / bins_per_unit];
            let heights = at_bound.map(|gap| if gap < NEAR_A_BOUND { VALLEY_AT_A_BOUND } else { usual });
            if peaks.iter().zip(heights).any(|(&peak, height)| count(valley) >= height * count(peak))
                || lower_mass.min(1.0 - lower_mass) < LEAST_MASS
                || ((peaks[1] - peaks[0]) as f64) < LEAST_GAP * bins_per_unit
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn only_modes_that_would_be_reported_differently_count() {
        let modes = |second: f64, mass: f64| {
            let random = &mut Random::new(1, 0);
            let draw = |_| 0.004 * random.normal() + if random.uniform() < mass { second } else { 0.01 };
            two_modes(&(0..8000).map(draw).collect::<Vec<_>>(), false)
        };
        assert!(modes(0.3, 0.3).is_some_and(|modes| (modes.lower_mass - 0.7).abs() < 0.03));
        assert!(modes(0.05, 0.3).is_none() && modes(0.3, 0.03).is_none());
    }
}

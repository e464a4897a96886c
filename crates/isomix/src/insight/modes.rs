//! Whether a share's posterior has two modes.

/// The bins of the histogram, which spans the draws.
const BINS: usize = 48;

/// The standard errors by which the valley must be lower than both peaks.
const EVIDENCE: f64 = 4.0;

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

/// Looks for a valley, at several widths, that is too deep for chance in draws worth `ess` independent ones.
pub(super) fn two_modes(draws: &[f64], ess: f64) -> Option<Modes> {
    let (low, high) = draws.iter().fold((1.0_f64, 0.0_f64), |(low, high), &draw| (low.min(draw), high.max(draw)));
    if !(high - low > 0.01 && ess > 0.0) {
        return None;
    }
    let (total, bins_per_unit) = (draws.len() as f64, BINS as f64 / (high - low));
    let mut below = [0.0_f64; BINS + 1];
    draws.iter().for_each(|draw| below[1 + (((draw - low) * bins_per_unit) as usize).min(BINS - 1)] += 1.0);
    (0..BINS).for_each(|bin| below[bin + 1] += below[bin]);
    let mut best = (EVIDENCE, None);
    for width in [3, 6, 10] {
        let count = |start: usize| below[start + width] - below[start];
        let peak = |starts: std::ops::RangeInclusive<usize>| starts.max_by(|&a, &b| count(a).total_cmp(&count(b)));
        for valley in width..=BINS - 2 * width {
            let (left, right) = peak(0..=valley - width).zip(peak(valley + width..=BINS - width))?;
            let (lower_peak, lower_mass) = (count(left).min(count(right)), below[valley + width / 2] / total);
            let depth = (lower_peak - count(valley)) * (ess.min(total) / total / (lower_peak + count(valley))).sqrt();
            if depth > best.0 && count(valley) < 0.8 * lower_peak && lower_mass.min(1.0 - lower_mass) >= LEAST_MASS {
                let centre = |start: usize| low + (start as f64 + width as f64 / 2.0) / bins_per_unit;
                best = (depth, Some(Modes { peaks: [centre(left), centre(right)], lower_mass }));
            }
        }
    }
    best.1
}

//! The density of a share, which never spills past where the share can be.

use super::figure::evenly;
use crate::diagnostics::quantile;

/// The steps of a curve.
const STEPS: usize = 200;

/// Draws that all lie closer together than this are spread over it, so that their curve can be seen.
const NARROWEST: f64 = 0.004;

/// A share and its density.
pub(super) type Curve = Vec<[f64; 2]>;

/// A kernel estimate that is reflected at 0 and 1. Under `constraints` the bounds can be anywhere, so it is
/// reflected at the least and the greatest draw. Kernels widen where draws are sparse (Abramson's
/// square-root law), which keeps the tail beside a sharp spike smooth.
pub(super) fn estimate(sorted: &[f64], constraints: bool) -> Curve {
    let (least, greatest) = (sorted[0], sorted[sorted.len() - 1]);
    let margin = if constraints { 0.0 } else { 0.12 * (greatest - least) };
    let from = (least - margin).clamp(0.0, 1.0 - NARROWEST);
    let to = (greatest + margin).clamp(from + NARROWEST, 1.0f64.max(from + NARROWEST));
    let (step, count) = ((to - from) / STEPS as f64, sorted.len() as f64);
    let mut mass = vec![0.0; STEPS + 1];
    for draw in sorted {
        let place = (draw - from) / step;
        let below = (place as usize).min(STEPS - 1);
        mass[below] += (below as f64 + 1.0 - place) / count;
        mass[below + 1] += (place - below as f64) / count;
    }
    let spread = (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 1.34;
    let spread = spread.min((quantile(sorted, 0.95) - quantile(sorted, 0.05)) / 3.29);
    // Chains are kept until about a thousand draws are effective, however many there are.
    let width = (0.9 * spread * count.min(1000.0).powf(-0.2) / step).max(0.5);
    let pilot = smooth(&mass, |_| width);
    let typical = libm::exp(mass.iter().zip(&pilot).map(|(mass, pilot)| mass * libm::log(pilot.max(1e-300))).sum());
    let heights = smooth(&mass, |node| (width * (typical / pilot[node]).sqrt()).min(STEPS as f64 / 16.0).max(width));
    evenly(from, to, STEPS).zip(heights).map(|(share, height)| [share, height / step]).collect()
}

/// Spreads each node's mass with a normal kernel whose SD is `width` steps, folding it back at the ends.
fn smooth(mass: &[f64], width: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut heights = vec![0.0; STEPS + 1];
    for (node, mass) in mass.iter().enumerate().filter(|(_, mass)| **mass > 0.0) {
        let sd = width(node);
        let reach = (4.0 * sd).ceil() as isize;
        let kernel: Vec<f64> = (-reach..=reach).map(|offset| libm::exp(-0.5 * (offset as f64 / sd).powi(2))).collect();
        let total: f64 = kernel.iter().sum();
        for (offset, weight) in (-reach..=reach).zip(kernel) {
            let place = (node as isize + offset).unsigned_abs() % (2 * STEPS);
            heights[place.min(2 * STEPS - place)] += mass * weight / total;
        }
    }
    // An end node stands for half a step.
    heights[0] *= 2.0;
    heights[STEPS] *= 2.0;
    heights
}

/// The density of Beta(a, b). Where it is infinite at an end, it is taken just inside.
pub(super) fn beta(a: f64, b: f64) -> Curve {
    let constant = libm::lgamma(a + b) - libm::lgamma(a) - libm::lgamma(b);
    let density = |share: f64| libm::exp(constant + (a - 1.0) * libm::log(share) + (b - 1.0) * libm::log(1.0 - share));
    evenly(0.0, 1.0, STEPS).map(|share| [share, density(share.clamp(1e-4, 1.0 - 1e-4))]).collect()
}

/// The height that a panel needs for a curve. A spike against 0 or 1 is cut off, or it would flatten the rest.
pub(super) fn height(curve: &Curve) -> f64 {
    let inner = curve.iter().filter(|point| (0.02..0.98).contains(&point[0])).map(|point| point[1]).fold(0.0, f64::max);
    peak(curve).min((2.0 * inner).max(4.0))
}

/// The greatest height of a curve.
pub(super) fn peak(curve: &Curve) -> f64 {
    curve.iter().map(|point| point[1]).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn estimate_of(a: f64, b: f64) -> Curve {
        let mut random = Random::new(1, 0);
        let mut draws: Vec<f64> = (0..20_000).map(|_| random.dirichlet(&[a, b])[0]).collect();
        draws.sort_by(f64::total_cmp);
        estimate(&draws, false)
    }

    #[test]
    fn all_mass_stays_between_zero_and_one() {
        for (a, b) in [(0.01, 5.0), (5.0, 0.01), (1.0, 1.0), (0.3, 0.3), (4000.0, 6000.0), (1e-4, 50.0)] {
            let curve = estimate_of(a, b);
            let area: f64 = curve.windows(2).map(|w| (w[1][0] - w[0][0]) * (w[0][1] + w[1][1]) / 2.0).sum();
            assert!((area - 1.0).abs() < 1e-9, "Beta({a}, {b}) has area {area}");
            assert!(curve[0][0] >= 0.0 && curve[STEPS][0] <= 1.0);
        }
    }

    #[test]
    fn a_density_does_not_sag_at_its_bound() {
        // Beta(1, 3) is 3 (1 − x)². A kernel that ignored the bound would give half of that at zero.
        for [share, height] in estimate_of(1.0, 3.0) {
            assert!((height - 3.0 * (1.0 - share).powi(2)).abs() < 0.3, "{height} at {share}");
        }
        assert!((beta(1.0, 3.0)[STEPS / 2][1] - 0.75).abs() < 1e-12);
    }
}

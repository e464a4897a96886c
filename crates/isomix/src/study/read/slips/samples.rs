//! A sample that lies far from the others of its source.

use super::{Samples, Slip, Verdict, extremes, median, natural_range, span};
use crate::input::Header;

/// The SD of a normal distribution, in median absolute deviations.
const SD_PER_MAD: f64 = 1.4826;

/// The least SD that samples are credited with, so that a few that happen to agree do not make the next an outlier:
/// in per mil, and for amounts as a fraction.
const LEAST_SD: f64 = 0.5;
const LEAST_RELATIVE_SD: f64 = 0.15;

/// A corrected value must lie within this many SDs of the source's median, and within fewer to prove a slip.
const ORDINARY: f64 = 3.5;
const TYPICAL: f64 = 2.5;

/// How many SDs from the median a value is odd, and beyond belief, when one correction makes it ordinary; and how
/// many make it odd when none does.
struct Limits {
    odd: f64,
    beyond_belief: f64,
    unexplained: f64,
}

const LINEAR: Limits = Limits { odd: 4.5, beyond_belief: 8.0, unexplained: 12.0 };
/// Amounts are skewed, so they are judged by their logarithms, and still have long tails.
const LOGARITHMIC: Limits = Limits { odd: 7.0, beyond_belief: 12.0, unexplained: 15.0 };

/// The median, and an SD that slips do not inflate.
pub fn centre_and_spread(values: Vec<f64>) -> (f64, f64) {
    let centre = median(values.clone());
    (centre, SD_PER_MAD * median(values.iter().map(|value| (value - centre).abs()).collect()))
}

/// The slips among the rows and values of each named source.
pub fn find(sources: &[Samples], tracer: &Header) -> Vec<(Vec<usize>, Slip)> {
    let values = |samples: &[(usize, f64)]| Vec::from_iter(samples.iter().map(|&(_, value)| value));
    let all: Vec<f64> = sources.iter().flat_map(|(_, samples)| values(samples)).collect();
    let natural = natural_range(tracer);
    let is_amount = natural.is_none() && 10 * all.iter().filter(|&&value| value < 0.0).count() <= all.len();
    let scale =
        Scale { is_amount, natural, least_sd: if tracer.delta_of() == Some("h") { 8.0 * LEAST_SD } else { LEAST_SD } };
    let scaled =
        |samples: &[(usize, f64)]| Vec::from_iter(values(samples).into_iter().filter_map(|value| scale.of(value)));
    let spreads = sources
        .iter()
        .map(|(_, samples)| scaled(samples))
        .filter(|values| values.len() >= 3)
        .map(|values| centre_and_spread(values).1);
    let usual = median(spreads.collect());
    let usual_scatter = median(sources.iter().map(|(_, samples)| centre_and_spread(values(samples)).1).collect());
    let has_negatives = all.iter().any(|&value| value < 0.0);
    let mut slips = Vec::new();
    for (name, samples) in sources.iter().filter(|(_, samples)| scaled(samples).len() >= 2) {
        // Labelled material is uneven, and may span orders of magnitude.
        let enriched = samples.iter().filter(|(_, value)| natural.is_some_and(|(_, most)| *value > most)).count();
        if enriched >= 2 && 4 * enriched >= samples.len() {
            continue;
        }
        let (centre, spread) = match (&scaled(samples)[..], natural) {
            // Of two samples, the one that nature allows is the standard for the other.
            (&[one, other], Some((least, most))) if (least..most).contains(&one) != (least..most).contains(&other) => {
                (if (least..most).contains(&one) { one } else { other }, 0.0)
            }
            (values, _) => centre_and_spread(values.into()),
        };
        // Each further sample makes the spread surer.
        let caution = 1.0 + 1.5 / samples.len() as f64;
        let spread = spread.max(usual).max(scale.least(centre)) * caution;
        // Where the scatter reaches zero, a value can be far on the log scale alone, as a detection limit is.
        let (middle, scatter) = centre_and_spread(values(samples));
        let reach =
            if has_negatives { LINEAR.beyond_belief } else { LINEAR.odd } * scatter.max(usual_scatter) * caution;
        let judge = |value: f64| match scale.judge(value, centre, spread)? {
            (_, meant) if is_amount && (value - middle).abs() < reach => {
                (!has_negatives).then_some((Verdict::Odd, meant))
            }
            judged => Some(judged),
        };
        let judged = Vec::from_iter(samples.iter().filter_map(|&(row, value)| Some((row, judge(value)?))));
        let rest = extremes(values(samples).into_iter().filter(|&value| judge(value).is_none()));
        // Many far values are a second cluster, and no slips.
        let is_cluster = judged.len() > 2 && 5 * judged.len() > samples.len();
        for (row, (verdict, meant)) in judged {
            let reason = format!("is far from the other samples of {name}, which are {}", span(rest));
            slips.push((vec![row], Slip::new(if is_cluster { Verdict::Odd } else { verdict }, reason, meant)));
        }
    }
    slips
}

/// The scale on which a tracer's samples scatter evenly.
struct Scale {
    is_amount: bool,
    natural: Option<(f64, f64)>,
    least_sd: f64,
}

impl Scale {
    /// A value on this scale. An amount of zero was below detection, and has no place on it.
    fn of(&self, value: f64) -> Option<f64> {
        if self.is_amount { (value > 0.0).then(|| libm::log(value)) } else { Some(value) }
    }

    fn least(&self, centre: f64) -> f64 {
        match (self.is_amount, self.natural) {
            (true, _) => LEAST_RELATIVE_SD,
            (false, Some(_)) => self.least_sd,
            (false, None) => centre.abs() / 50.0 + f64::MIN_POSITIVE,
        }
    }

    /// The verdict on a value, if it has one, and what was probably meant.
    fn judge(&self, value: f64, centre: f64, spread: f64) -> Option<(Verdict, Option<f64>)> {
        let distance = |value: f64| self.of(value).map_or(f64::INFINITY, |value| (value - centre).abs() / spread);
        let (far, limits) = (distance(value), if self.is_amount { LOGARITHMIC } else { LINEAR });
        if far < limits.odd || value == 0.0 && self.is_amount {
            return None;
        }
        let is_unnatural = self.natural.is_some_and(|(least, most)| !(least..=most).contains(&value));
        // Around a centre near zero, a tenth of any outlier is ordinary.
        let may_shrink =
            self.is_amount || is_unnatural || far > limits.unexplained || centre.abs() > limits.odd * spread;
        let factors = [-1.0, 10.0, 100.0, 1e3, 1e4, 0.1, 0.01, 1e-3, 1e-4]
            .into_iter()
            .filter(|factor: &f64| may_shrink || factor.abs() >= 1.0);
        let meant = factors.map(|factor| value * factor).min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        match meant.filter(|&meant| distance(meant) < ORDINARY) {
            Some(meant)
                if far >= limits.beyond_belief && (distance(meant) < TYPICAL || far > 2.0 * limits.unexplained) =>
            {
                Some((Verdict::BeyondBelief, Some(meant)))
            }
            Some(meant) => Some((Verdict::Odd, Some(meant))),
            // A blank-corrected amount can be slightly negative.
            None if far.is_infinite() => None,
            None if far >= limits.unexplained => {
                Some((if is_unnatural { Verdict::BeyondBelief } else { Verdict::Odd }, None))
            }
            None => None,
        }
    }
}

//! The search for ways to group the sources so that the data resolve every group.

use crate::base::sorting::SortShort;
use crate::posterior::{Covariance, Sum};

/// A share or a sum is resolved when its posterior SD is at most this fraction of its prior SD.
pub const RESOLVED_RATIO: f64 = 0.25;

/// Every sum of up to this many sources is tried. Beyond it, those that trade off most are joined first.
const MOST_UNITS: usize = 20;

/// The search builds a grouping around each of this many sums, the smallest first.
const STARTS: usize = 48;

/// The number of groupings that are reported.
const MOST_GROUPINGS: usize = 5;

/// A partition of the sources into at least two resolved sums.
#[derive(Debug, Clone, PartialEq)]
pub struct Grouping {
    /// The sources of each sum, in order. A source whose share is constant is in none.
    pub sums: Vec<Vec<usize>>,
    /// The largest ratio of a sum's posterior SD to its prior SD.
    pub sd_ratio: f64,
    /// The mean posterior SD of the sources that are joined over that of their sums; 1 when none is.
    pub narrower: f64,
}

impl Grouping {
    /// Whether every source is resolved by itself.
    pub fn is_complete(&self) -> bool {
        self.sums.iter().all(|sum| sum.len() == 1)
    }

    /// The grouping as the option `combine` takes it, such as `C3+SPOM,C4+Algae`.
    pub fn combine(&self, names: &[String]) -> String {
        let joined = self.sums.iter().filter(|sum| sum.len() > 1);
        joined.map(|sum| Sum::of(sum.clone(), names).name).collect::<Vec<_>>().join(",")
    }

    /// Whether each of its sums lies within one of the other's.
    fn refines(&self, other: &Self) -> bool {
        self.sums.iter().all(|sum| other.sums.iter().any(|wider| sum.iter().all(|source| wider.contains(source))))
    }
}

/// The groupings that the data resolve: those with the most sums first, and among them the narrowest.
/// One that only joins the sums of another is left out.
///
/// ```
/// use isomix::insight::{Covariance, resolved_groupings};
/// // The first two sources trade off, and their sum is fixed.
/// let draws = [vec![0.1, 0.5, 0.3], vec![0.5, 0.1, 0.3], vec![0.41, 0.4, 0.39]];
/// let groupings = resolved_groupings(&Covariance::of(&draws), &Covariance::dirichlet(&[1.0; 3]));
/// assert_eq!(groupings[0].sums, [vec![0, 1], vec![2]]);
/// ```
pub fn resolved_groupings(posterior: &Covariance, prior: &Covariance) -> Vec<Grouping> {
    let search = Search { posterior, prior };
    let varying = (0..prior.means.len()).map(|source| vec![source]).filter(|source| prior.sd(source) > 0.0);
    let (alone, rest): (Vec<_>, Vec<_>) = varying.partition(|source| search.ratio(source) <= RESOLVED_RATIO);
    let units = search.join_closest(rest);
    let candidates = search.resolved_sums(&units);
    let complete = |first: u32| {
        let (mut sums, mut used) = (alone.clone(), 0);
        for &mask in [first].iter().chain(&candidates).filter(|&&mask| mask != 0) {
            if mask & used == 0 {
                sums.push(sources_of(&units, mask));
                used |= mask;
            }
        }
        search.absorb(sums, sources_of(&units, !used))
    };
    let mut found: Vec<Grouping> = candidates.iter().take(STARTS).copied().chain([0]).filter_map(complete).collect();
    found.sort_short_by(|a, b| b.sums.len().cmp(&a.sums.len()).then(a.sd_ratio.total_cmp(&b.sd_ratio)));
    let mut groupings: Vec<Grouping> = Vec::new();
    for grouping in found {
        if groupings.len() < MOST_GROUPINGS && !groupings.iter().any(|finer| finer.refines(&grouping)) {
            groupings.push(grouping);
        }
    }
    groupings
}

fn sources_of(units: &[Vec<usize>], mask: u32) -> Vec<usize> {
    units.iter().enumerate().filter(|(unit, _)| mask >> unit & 1 == 1).flat_map(|(_, unit)| unit).copied().collect()
}

struct Search<'a> {
    posterior: &'a Covariance,
    prior: &'a Covariance,
}

impl Search<'_> {
    /// Infinite for the sum of all sources, which is one whatever the data.
    fn ratio(&self, sum: &[usize]) -> f64 {
        let prior = self.prior.sd(sum);
        if prior > 0.0 { self.posterior.sd(sum) / prior } else { f64::INFINITY }
    }

    /// Joins the pairs whose correlation the data lowered most, until all their sums can be tried.
    fn join_closest(&self, mut units: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        while units.len() > MOST_UNITS {
            let correlation = |moments: &Covariance, a: &[usize], b: &[usize]| {
                moments.between(a, b) / (moments.sd(a) * moments.sd(b))
            };
            let change = |(a, b): (usize, usize)| {
                let (one, other) = (&units[a], &units[b]);
                (correlation(self.posterior, one, other) - correlation(self.prior, one, other), a, b)
            };
            let pairs = (0..units.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let Some((_, a, b)) = pairs.map(change).min_by(|x, y| x.0.total_cmp(&y.0)) else { break };
            let joined = units.remove(b);
            units[a].extend(joined);
        }
        units
    }

    /// Resolved sums of units as bit masks: the smallest first, and among them the narrowest.
    fn resolved_sums(&self, units: &[Vec<usize>]) -> Vec<u32> {
        // A sum with indicator x is resolved where xᵀ (posterior − ratio² prior) x ≤ 0.
        let excess =
            |a: &Vec<usize>, b| self.posterior.between(a, b) - RESOLVED_RATIO.powi(2) * self.prior.between(a, b);
        let excess: Vec<Vec<f64>> = units.iter().map(|a| units.iter().map(|b| excess(a, b)).collect()).collect();
        let mut masks = Vec::new();
        let gains: Vec<f64> = (0..units.len()).map(|unit| excess[unit][unit]).collect();
        extend(&excess, 0, 0.0, &gains, &mut vec![0.0; units.len().pow(2)], &mut masks);
        masks.sort_short_by_key(|mask| mask.count_ones());
        masks.truncate(100 * STARTS);
        let rated = masks.into_iter().map(|mask| (mask, self.ratio(&sources_of(units, mask))));
        let mut rated: Vec<(u32, f64)> = rated.filter(|&(_, ratio)| ratio <= RESOLVED_RATIO).collect();
        rated.sort_short_by(|a, b| a.0.count_ones().cmp(&b.0.count_ones()).then(a.1.total_cmp(&b.1)));
        rated.into_iter().map(|(mask, _)| mask).collect()
    }

    /// Adds the sources that are left over, joining resolved sums to them until they are resolved too.
    fn absorb(&self, mut sums: Vec<Vec<usize>>, mut rest: Vec<usize>) -> Option<Grouping> {
        while !rest.is_empty() && self.ratio(&rest) > RESOLVED_RATIO {
            let joined = |index: usize| (self.ratio(&[&rest[..], &sums[index]].concat()), index);
            let (_, best) = (0..sums.len()).map(joined).min_by(|a, b| a.0.total_cmp(&b.0))?;
            rest.extend(sums.remove(best));
        }
        sums.extend((!rest.is_empty()).then_some(rest));
        sums.iter_mut().for_each(|sum| sum.sort_unstable());
        sums.sort();
        let joined: Vec<&Vec<usize>> = sums.iter().filter(|sum| sum.len() > 1).collect();
        let apart: Vec<f64> = joined.iter().copied().flatten().map(|&source| self.posterior.sd(&[source])).collect();
        let together: Vec<f64> = joined.iter().map(|sum| self.posterior.sd(sum)).collect();
        let mean = crate::base::vector::mean;
        let narrower = if joined.is_empty() { 1.0 } else { mean(&apart) / mean(&together) };
        let sd_ratio = sums.iter().map(|sum| self.ratio(sum)).fold(0.0, f64::max);
        (sums.len() > 1).then_some(Grouping { sums, sd_ratio, narrower })
    }
}

/// Tries `mask`, whose excess is `value`, with each of the last units. `gains` is what each would add.
/// A resolved sum is not extended, so that every subset costs only a few additions.
fn extend(excess: &[Vec<f64>], mask: u32, value: f64, gains: &[f64], work: &mut [f64], found: &mut Vec<u32>) {
    let first = excess.len() - gains.len();
    for (offset, gain) in gains.iter().enumerate() {
        let (unit, later) = (first + offset, &gains[offset + 1..]);
        if value + gain <= 0.0 {
            found.push(mask | 1 << unit);
        } else if !later.is_empty() {
            let (next, work) = work.split_at_mut(later.len());
            for ((next, gain), shared) in next.iter_mut().zip(later).zip(&excess[unit][unit + 1..]) {
                *next = gain + 2.0 * shared;
            }
            extend(excess, mask | 1 << unit, value + gain, next, work, found);
        }
    }
}

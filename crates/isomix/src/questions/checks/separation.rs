//! How well the tracers tell the sources apart.

use super::equations::Equations;
use crate::base::hull::dot;
use crate::base::sorting::SortShort;
use crate::mixing_space::{Pooled, Space, observed};

/// Two sources that are fewer SDs apart than this merge into a single cloud.
pub(super) const ALIKE: f64 = 2.0;

/// Sources without SDs are given this fraction of their range as one.
const LEAST_SD: f64 = 0.01;

/// Two of the study's sources.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub source: usize,
    pub other: usize,
    /// The distance between their means, in their pooled SDs.
    pub distance: f64,
}

/// What one tracer adds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Help {
    pub tracer: usize,
    /// The SD between the sources' means, over the typical SD within a source.
    pub separation: f64,
    /// How many directions would be free without it.
    pub free_without: usize,
    /// How many times wider the shares would be without it.
    pub widening: f64,
}

fn variance(space: &Space, k: usize, j: usize) -> f64 {
    let corner = space.corner(k, j);
    let discrimination = if space.shared_error { 0.0 } else { corner.discrimination_sd.powi(2) };
    Some(corner.sd.powi(2) + discrimination).filter(|&sum| sum > 0.0).unwrap_or((LEAST_SD * space.ranges[j]).powi(2))
}

/// Every pair of sources, the closest first.
pub(super) fn pairs(space: &Space, axes: &[usize]) -> Vec<Pair> {
    let pair = |k: usize, l: usize| {
        let square = |&j: &usize| {
            let gap = space.corner(k, j).position - space.corner(l, j).position;
            2.0 * gap * gap / (variance(space, k, j) + variance(space, l, j))
        };
        Pair {
            source: space.sources[k],
            other: space.sources[l],
            distance: axes.iter().map(square).sum::<f64>().sqrt(),
        }
    };
    let mut pairs: Vec<Pair> = (0..space.len()).flat_map(|k| (k + 1..space.len()).map(move |l| pair(k, l))).collect();
    pairs.sort_short_by(|a, b| a.distance.total_cmp(&b.distance));
    pairs
}

/// What each tracer that the mixtures have adds to the others, when they are split among `fits` fits.
pub(super) fn help(space: &Space, pooled: &Pooled, fits: usize) -> Vec<Help> {
    let (axes, even, sources) = (observed(&pooled.mean), space.even_diet(), space.len() as f64);
    let with_all = width(space, pooled, fits, &axes);
    let help = |&j: &usize| {
        let others: Vec<usize> = axes.iter().copied().filter(|&other| other != j).collect();
        let centre = (0..space.len()).map(|k| space.corner(k, j).position).sum::<f64>() / sources;
        let between: f64 = (0..space.len()).map(|k| (space.corner(k, j).position - centre).powi(2)).sum();
        let within: f64 = (0..space.len()).map(|k| variance(space, k, j)).sum();
        Help {
            tracer: j,
            separation: (between / (sources - 1.0) / (within / sources)).sqrt(),
            free_without: Equations::new(space, &even, &others).free(),
            widening: width(space, pooled, fits, &others) / with_all,
        }
    };
    axes.iter().map(help).collect()
}

/// The shares' root-mean-square SD after measuring these tracers, when a flat Dirichlet is taken as normal
/// and the tracers as linear in the shares.
fn width(space: &Space, pooled: &Pooled, fits: usize, axes: &[usize]) -> f64 {
    let (count, even) = (space.len(), space.even_diet());
    // The last coordinate is the distance along the extent, with a variance of 1 if it is unknown.
    let size = count + 1;
    let prior = |k: usize, l: usize| match k.max(l) < count {
        true => (f64::from(k == l) - even.shares[k]) / (count * size) as f64,
        false => f64::from(k == l && space.is_swept()),
    };
    let mut covariance: Vec<f64> = (0..size * size).map(|at| prior(at / size, at % size)).collect();
    // Each tracer with pull a and error variance v takes C a aᵀ C / (aᵀ C a + v) from the covariance C.
    for &j in axes {
        let blend = space.blend(&even, j);
        let individual = if fits == 1 && blend.individual == 0.0 { pooled.variance[j] } else { blend.individual };
        let error =
            space.at_least_precision(j, blend.systematic + individual / (pooled.count[j] / fits as f64).max(1.0));
        let pull: Vec<f64> = space.pulls(&even, j).into_iter().chain([blend.slope]).collect();
        let gain: Vec<f64> = covariance.chunks(size).map(|row| dot(row, &pull)).collect();
        let total = dot(&gain, &pull) + error;
        covariance.iter_mut().enumerate().for_each(|(at, entry)| *entry -= gain[at / size] * gain[at % size] / total);
    }
    (covariance.iter().step_by(size + 1).take(count).sum::<f64>() / count as f64).sqrt()
}

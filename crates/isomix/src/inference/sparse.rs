//! Moves for Dirichlet weights below one, which pile a share against zero over hundreds of orders
//! of magnitude. No trajectory crosses those, but a draw from the prior does at once.

use fearless_simd::prelude::*;
use isomix_mcmc::{Chains, Move, eigen};
use nalgebra::DMatrix;

use crate::lanes::{CHAINS, splat};
use crate::model::Model;
use crate::random::{Random, normalise_logs};

/// A log share below this is too small to slide along a chord in ordinary numbers.
const DEEPEST: f64 = -600.0;

pub struct SparseMoves {
    sources: usize,
    /// Diet after diet of Dirichlet weights by source, as the first coordinates are laid out.
    weights: Vec<f64>,
    /// The coordinates whose weight is below one.
    sparse: Vec<usize>,
    /// Changes of a few shares that the tracers barely notice, as sources with their changes.
    chords: Vec<Vec<(usize, f64)>>,
}

/// Diet after diet of Dirichlet weights by source.
fn weights(model: &Model) -> Vec<f64> {
    model.shares.diets.iter().flat_map(|diet| &diet.dirichlet).flatten().copied().collect()
}

/// The coordinates of the shares whose Dirichlet weight is below one.
pub fn sparse_sources(model: &Model) -> Vec<usize> {
    weights(model).into_iter().enumerate().filter(|(_, weight)| *weight < 1.0).map(|(k, _)| k).collect()
}

impl SparseMoves {
    /// `None` if no weight is below one.
    pub fn new(model: &Model, random: &mut Random) -> Option<Self> {
        let sparse = sparse_sources(model);
        let weights = (!sparse.is_empty()).then(|| weights(model))?;
        let (leverage, sources) = (model.leverage(&model.shares.diets[0].inner_diet), model.study.sources.len());
        let largest = sources.min(model.tracers() + 2);
        let chord = |index: usize| {
            let size = if index.is_multiple_of(2) { largest } else { 2 + random.index(largest - 1) };
            let mut members: Vec<usize> = (0..sources).collect();
            (0..size).for_each(|i| members.swap(i, i + random.index(sources - i)));
            least_informed(&leverage, &members[..size])
        };
        Some(Self { chords: (0..16 * sources).map(chord).collect(), sources, weights, sparse })
    }

    /// Splits the sum of source `a` and another as the prior would. Returns the Hastings correction.
    fn split(a: usize, prior: &[f64], logs: &mut [f64], random: &mut Random) -> f64 {
        let b = (a + 1 + random.index(logs.len() - 1)) % logs.len();
        let (mut old, weights) = ([logs[a], logs[b]], [prior[a], prior[b]]);
        let (total, new) = (normalise_logs(&mut old), log_beta(weights, random));
        (logs[a], logs[b]) = (total + new[0], total + new[1]);
        weights[0] * (old[0] - new[0]) + weights[1] * (old[1] - new[1])
    }

    /// Redraws the place along a chord of the simplex, from a beta distribution with the spikes that
    /// the prior has at its two ends. Returns the Hastings correction.
    fn slide(&self, prior: &[f64], logs: &mut [f64], random: &mut Random) -> f64 {
        let chord = &self.chords[random.index(self.chords.len())];
        // The distance to the end at which a growing share would be zero, and a shrinking one.
        let (mut ends, mut weights) = ([f64::INFINITY; 2], [1.0; 2]);
        let distance = |log: f64, change: f64| libm::exp(log) / change.abs();
        for &(k, change) in chord {
            let end = usize::from(change < 0.0);
            if distance(logs[k], change) < ends[end] {
                (ends[end], weights[end]) = (distance(logs[k], change), prior[k].min(1.0));
            }
        }
        let (length, place) = (ends[0] + ends[1], log_beta(weights, random));
        let mut correction: f64 =
            (0..2).map(|end| (weights[end] - 1.0) * (libm::log(ends[end] / length) - place[end])).sum();
        for &(k, change) in chord {
            let end = usize::from(change < 0.0);
            let new =
                libm::log(change.abs() * (distance(logs[k], change) - ends[end] + length * libm::exp(place[end])));
            correction += if new.min(logs[k]) > DEEPEST { logs[k] - new } else { f64::NAN };
            logs[k] = new;
        }
        correction
    }
}

impl<S: Simd> Move<S> for SparseMoves {
    fn evaluations(&self) -> usize {
        2 * self.sparse.len()
    }

    /// For each sparse source, one new split with another source and one slide along a chord.
    fn apply(&self, chains: &mut Chains<'_, S>) {
        let mut logs = vec![0.0; self.sources];
        for attempt in 0..2 * self.sparse.len() {
            let source = self.sparse[attempt / 2] % self.sources;
            let first = self.sparse[attempt / 2] - source;
            let prior = &self.weights[first..][..self.sources];
            chains.trial.x.copy_from_slice(&chains.current.x);
            let mut correction = splat(chains.simd, 0.0);
            for chain in 0..CHAINS {
                logs.iter_mut().zip(&chains.current.x[first..]).for_each(|(log, x)| *log = x[chain]);
                correction[chain] = match attempt % 2 {
                    0 => Self::split(source, prior, &mut logs, &mut chains.random),
                    _ => self.slide(prior, &mut logs, &mut chains.random),
                };
                chains.trial.x[first..].iter_mut().zip(&logs).for_each(|(x, &log)| x[chain] = log);
            }
            chains.propose(chains.simd, correction);
        }
    }
}

/// The logarithms of a beta variate and of its complement.
fn log_beta(weights: [f64; 2], random: &mut Random) -> [f64; 2] {
    let mut logs = weights.map(|weight| random.log_gamma(weight));
    normalise_logs(&mut logs);
    logs
}

/// The change of these sources' shares that sums to zero and moves the tracers least.
fn least_informed(leverage: &DMatrix<f64>, members: &[usize]) -> Vec<(usize, f64)> {
    let pull = leverage.select_columns(members);
    let information = pull.transpose() * pull;
    let (values, vectors) = eigen(information.add_scalar(1e4 * (information.trace() + 1.0)));
    let changes = vectors.column(values.imin());
    let changes = members.iter().copied().zip(changes.iter().map(|change| change - changes.mean()));
    changes.filter(|(_, change)| *change != 0.0).collect()
}

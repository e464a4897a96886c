//! Draws, and how the sampling went.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::chains::Chains;
use crate::lanes::{CHAINS, Lanes, Mask, zeros};

/// The draws of one target. Every column runs chain after chain.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draws {
    /// One column for each of [`Target::parameters`](crate::Target::parameters).
    pub parameters: Vec<Vec<f64>>,
    /// The log density in the sampler's coordinates, up to a constant.
    pub log_density: Vec<f64>,
    /// The Hamiltonian; NaN for a sampler that has none.
    pub energy: Vec<f64>,
    /// The leapfrog steps since the draw before.
    pub steps: Vec<u32>,
    /// Whether a trajectory diverged since the draw before.
    pub diverging: Vec<bool>,
}

/// How the sampling went. Its fields are saved by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The iterations of each chain that were discarded.
    pub warmup: usize,
    /// The iterations for each kept draw.
    pub thinning: usize,
    /// The fraction of proposals that were accepted after warm-up.
    pub acceptance: f64,
    /// The trajectories that diverged after warm-up.
    pub divergences: usize,
    /// How often the sampler tuned itself again after warm-up.
    pub retunes: usize,
    /// The local maxima of the density between which the chains could jump.
    pub maxima: usize,
    /// The jumps between them that were accepted, warm-up included.
    #[serde(default)]
    pub jumps: usize,
    /// Whether the density has so many maxima that the search has likely missed the highest.
    /// The chains may then agree on a wrong answer.
    #[serde(default)]
    pub unexplored: bool,
    /// The evaluations of the density by each chain, warm-up included.
    pub gradients: usize,
    /// Under a cut posterior, the iterations that follow each draw from the first stage; otherwise zero.
    #[serde(default)]
    pub inner_iterations: usize,
    /// Whether those iterations were still too few for the chains to forget the draw before.
    #[serde(default)]
    pub drifting: bool,
    /// Under a cut posterior, how the second stage's data pull on each parameter of the first.
    #[serde(default)]
    pub pulls: Vec<Pull>,
}

/// One of [`Target::cut_scores`](crate::Target::cut_scores): the derivative of the log density by a parameter that is cut.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pull {
    /// Its mean over the draws.
    pub mean: f64,
    /// Its SD over the draws.
    pub sd: f64,
}

impl Run {
    /// Whether nothing was seen that R-hat and the ESS cannot show.
    pub fn is_reliable(&self) -> bool {
        !self.unexplored && !self.drifting
    }
}

impl Draws {
    /// The number of chains.
    pub const CHAINS: usize = CHAINS;

    /// The number of draws in all chains together.
    pub fn len(&self) -> usize {
        self.log_density.len()
    }

    /// Whether there are no draws.
    pub fn is_empty(&self) -> bool {
        self.log_density.is_empty()
    }

    /// The number of draws in each chain.
    pub fn chain_length(&self) -> usize {
        self.len() / CHAINS
    }

    /// Each chain of `first` in reverse, followed by that of `second`, which is as long.
    pub(crate) fn back_to_back(first: &Self, second: &Self) -> Self {
        fn join<T: Copy>(first: &[T], second: &[T]) -> Vec<T> {
            let (length, mut column) = (first.len() / CHAINS, Vec::with_capacity(2 * first.len()));
            for (first, second) in first.chunks(length).zip(second.chunks(length)) {
                column.extend(first.iter().rev().chain(second));
            }
            column
        }
        Self {
            parameters: first.parameters.iter().zip(&second.parameters).map(|(a, b)| join(a, b)).collect(),
            log_density: join(&first.log_density, &second.log_density),
            energy: join(&first.energy, &second.energy),
            steps: join(&first.steps, &second.steps),
            diverging: join(&first.diverging, &second.diverging),
        }
    }
}

/// Collects the chains' positions as draws.
pub struct Recorder<S: Simd> {
    /// Only those that have been pushed are set.
    pub draws: Draws,
    pub(crate) filled: usize,
    values: Vec<Lanes<S>>,
}

impl<S: Simd> Recorder<S> {
    /// A recorder with no space for draws.
    pub fn new(chains: &Chains<'_, S>) -> Self {
        let (simd, parameters) = (chains.simd, chains.layout.parameters);
        let draws = Draws { parameters: vec![Vec::new(); parameters], ..Draws::default() };
        Self { draws, filled: 0, values: zeros(simd, parameters) }
    }

    /// Keeps every `stride`th draw, and makes space for `length` draws in each chain.
    pub fn resize(&mut self, stride: usize, length: usize) {
        fn resize<T: Copy + Default>(column: &mut Vec<T>, filled: usize, stride: usize, length: usize) {
            let (old, mut new) = (column.len() / CHAINS, vec![T::default(); CHAINS * length]);
            for (chain, new) in new.chunks_mut(length).enumerate() {
                let kept = column[chain * old..][..filled].iter().skip(stride - 1).step_by(stride);
                new.iter_mut().zip(kept).for_each(|(new, &old)| *new = old);
            }
            *column = new;
        }
        let draws = &mut self.draws;
        for column in draws.parameters.iter_mut().chain([&mut draws.log_density, &mut draws.energy]) {
            resize(column, self.filled, stride, length);
        }
        resize(&mut draws.steps, self.filled, stride, length);
        resize(&mut draws.diverging, self.filled, stride, length);
        self.filled /= stride;
    }

    /// Adds the current position of each chain, with how the chain got there.
    #[inline]
    pub fn push(&mut self, chains: &mut Chains<'_, S>, energy: Lanes<S>, steps: usize, diverged: Mask<S>) {
        chains.density.target.parameters(&chains.current.x, &mut self.values, &mut chains.random);
        let (length, draws) = (self.draws.chain_length(), &mut self.draws);
        let columns = draws.parameters.iter_mut().zip(&self.values);
        for (column, value) in
            columns.chain([(&mut draws.log_density, &chains.current.value), (&mut draws.energy, &energy)])
        {
            (0..CHAINS).for_each(|chain| column[chain * length + self.filled] = value[chain]);
        }
        let diverged = diverged.to_bitmask();
        for chain in 0..CHAINS {
            draws.steps[chain * length + self.filled] = steps as u32;
            draws.diverging[chain * length + self.filled] = diverged >> chain & 1 == 1;
        }
        self.filled += 1;
    }
}

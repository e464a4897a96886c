//! Posterior draws of the model's named parameters.

use serde::{Deserialize, Serialize};

use crate::lanes::{CHAINS, exp_in_place};
use crate::model::Model;

/// The draws of one model. Every column runs chain after chain.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draws {
    /// One column for each of [`Model::parameters`].
    pub parameters: Vec<Vec<f64>>,
    /// The log density in the sampler's coordinates, up to a constant.
    pub log_density: Vec<f64>,
    /// The Hamiltonian; NaN for the Metropolis sampler.
    pub energy: Vec<f64>,
    /// The leapfrog steps since the draw before.
    pub steps: Vec<u32>,
    /// Whether a trajectory diverged since the draw before.
    pub diverging: Vec<bool>,
}

/// How the sampling went.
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
    /// Whether the density has so many maxima that the search has likely missed the highest, or the draws lack
    /// one that held a chain for long. The chains may then agree on a wrong answer.
    #[serde(default)]
    pub unexplored: bool,
    /// The evaluations of the density by each chain, warm-up included.
    pub gradients: usize,
    /// Under a cut posterior, the iterations that follow each draw of the sources; otherwise zero.
    #[serde(default)]
    pub inner_iterations: usize,
    /// Whether those iterations were still too few for the chains to forget the draw before.
    #[serde(default)]
    pub drifting: bool,
    /// Under a cut posterior, how the mixtures pull on each source's mean and discrimination error that is cut.
    #[serde(default)]
    pub pulls: Vec<Pull>,
}

/// The derivative of the mixtures' log likelihood by a parameter that is cut, for each of its standard errors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pull {
    /// Its mean over the draws.
    pub mean: f64,
    /// Its SD over the draws.
    pub sd: f64,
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

    /// The draws by source of the diet with these effects and these sources present.
    pub fn shares(&self, model: &Model, loadings: &[(usize, f64)], present: &[bool]) -> Vec<Vec<f64>> {
        let sources = model.study.sources.len();
        if loadings.is_empty() && present.iter().all(|&present| present) {
            return self.parameters[..sources].to_vec();
        }
        let mut shares = vec![vec![0.0; self.len()]; sources];
        let mut totals = vec![0.0; self.len()];
        for (k, column) in shares.iter_mut().enumerate().filter(|(k, _)| present[*k]) {
            for &(effect, weight) in loadings {
                let effect = &self.parameters[(1 + effect) * sources + k];
                column.iter_mut().zip(effect).for_each(|(sum, effect)| *sum += weight * effect);
            }
            exp_in_place(column);
            for ((share, total), base) in column.iter_mut().zip(&mut totals).zip(&self.parameters[k]) {
                *share *= base;
                *total += *share;
            }
        }
        for column in &mut shares {
            column.iter_mut().zip(&totals).for_each(|(share, total)| *share /= total);
        }
        shares
    }
}

/// The indices of `length` evenly spaced draws from each chain, out of `total` in all chains.
pub(crate) fn spaced(total: usize, length: usize) -> impl Iterator<Item = usize> {
    let full = total / Draws::CHAINS;
    (0..Draws::CHAINS).flat_map(move |chain| (0..length).map(move |index| chain * full + index * full / length))
}

impl Pull {
    /// How hard the mixtures pull, as a normal score. Where the model is right, a pull has the variance `H + H²` over
    /// studies and at least `H²` over the draws, for an information `H`. A pull that is too weak to move its parameter
    /// has no high score, however steady it is.
    pub(crate) fn score(&self) -> f64 {
        self.mean / (self.sd * (1.0 + self.sd)).max(0.25).sqrt()
    }
}

//! Metropolis jumps between separate modes, which give each its right weight.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use super::metric::Packed;
use super::modes::Mode;
use crate::density::{Density, Need};
use crate::lanes::{Lanes, splat, zeros};

/// The mean jumps of an iteration, however much the exact density costs.
const LEAST_ATTEMPTS: f64 = 0.3;

struct Landing {
    centre: Vec<f64>,
    root: Packed,
    inverse_root: Packed,
    log_volume: f64,
}

pub struct Jumps<S: Simd> {
    landings: Vec<Landing>,
    standard: Vec<Lanes<S>>,
}

impl<S: Simd> Jumps<S> {
    pub fn new(simd: S, modes: &[Mode]) -> Self {
        let landing = |mode: &Mode| Landing {
            centre: mode.centre.clone(),
            root: Packed::new(&mode.shape.root),
            inverse_root: Packed::new(&mode.shape.inverse_root),
            log_volume: mode.log_volume,
        };
        let separate = if modes.len() > 1 { modes } else { &[] };
        Self { landings: separate.iter().map(landing).collect(), standard: zeros(simd, modes[0].shape.root.nrows()) }
    }

    /// The mean evaluations in one [`Self::attempt`] after a trajectory of `steps` steps: enough for each
    /// pair of modes, unless that would cost much beside the trajectory.
    pub fn attempts(&self, density: &Density<'_, S>, steps: f64) -> f64 {
        let affordable = (1.0 + steps / 5.0) * density.cost(Need::Slope) / density.cost(Need::Exact);
        ((self.landings.len() * self.landings.len().saturating_sub(1)) as f64).min(affordable.max(LEAST_ATTEMPTS))
    }

    /// Picks two modes blindly, and proposes the point that stands to the second as the chain's
    /// position does to the first. The reverse pair is as likely, and undoes the move.
    #[simd]
    pub fn attempt(&mut self, simd: S, chains: &mut Chains<'_, S>, steps: usize) {
        let count = self.landings.len();
        for _ in 0..(self.attempts(&chains.density, steps as f64) + chains.random.uniform()) as usize {
            // The largest mode is one of the two more often than not.
            let first = if chains.random.uniform() < 0.5 { 0 } else { chains.random.index(count) };
            let mut pair = [first, (first + 1 + chains.random.index(count - 1)) % count];
            pair.rotate_left(chains.random.index(2));
            let [from, to] = pair.map(|index| &self.landings[index]);
            for ((trial, &x), &centre) in chains.trial.x.iter_mut().zip(&chains.current.x).zip(&from.centre) {
                *trial = x - centre;
            }
            from.inverse_root.multiply(simd, &chains.trial.x, &mut self.standard);
            to.root.multiply(simd, &self.standard, &mut chains.trial.x);
            for (trial, &centre) in chains.trial.x.iter_mut().zip(&to.centre) {
                *trial += centre;
            }
            chains.propose(simd, splat(simd, to.log_volume - from.log_volume));
        }
    }
}

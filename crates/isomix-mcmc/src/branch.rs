//! The draws that one kernel makes with one tuning.
//!
//! A long run has two branches, which start from the same points and can be on two threads. The first's draws in
//! reverse, followed by the second's, are a path of one stationary chain. Whether a run branches does not depend on the
//! number of threads, and so neither do its draws.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;

use crate::adapt::Tuning;
use crate::cut::Nested;
use crate::draws::Recorder;
use crate::kernel::Kernel;
use crate::lanes::{Mask, splat};
use crate::progress::Result;

/// What each branch is to do next.
pub struct Round<'a> {
    pub tuning: &'a Tuning,
    /// The iterations for each kept draw. That is `stride` times as many as before, so the earlier draws are thinned.
    pub thinning: usize,
    pub stride: usize,
    /// The draws that each chain is to have.
    pub length: usize,
    /// It stops early with more divergences than this.
    pub tolerated: f64,
    /// How many draws all branches have in a chain, and are to have.
    pub progress: (AtomicUsize, usize),
}

pub struct Branch<S: Simd> {
    pub recorder: Recorder<S>,
    /// Under a cut posterior, each of the iterations is an inner chain.
    pub nested: Option<Nested<S>>,
    /// The iterations of each chain.
    pub iterations: usize,
    /// The divergences, and the sum of the acceptance probabilities, of all chains.
    pub divergences: usize,
    pub acceptance: f64,
}

impl<S: Simd> Branch<S> {
    pub fn new(kernel: &Kernel<'_, S>, nested: Option<Nested<S>>) -> Self {
        Self { recorder: Recorder::new(&kernel.chains), nested, iterations: 0, divergences: 0, acceptance: 0.0 }
    }

    pub fn extend(&mut self, kernel: &mut Kernel<'_, S>, round: &Round<'_>) -> Result<()> {
        let (simd, tuning) = (kernel.chains.simd, round.tuning);
        self.recorder.resize(round.stride, round.length);
        while self.recorder.filled < round.length && self.divergences as f64 <= round.tolerated {
            let (mut energy, mut steps, mut diverged) = (splat(simd, 0.0), 0, Mask::splat(simd, false));
            let fraction = round.progress.0.fetch_add(1, Ordering::Relaxed) as f64 / round.progress.1 as f64;
            for _ in 0..round.thinning {
                let outcome = match &mut self.nested {
                    Some(nested) => nested.advance(kernel, tuning, fraction)?,
                    None => {
                        let steps = tuning.draw_steps(&mut kernel.chains.random);
                        kernel.iterate(tuning.step, steps, None)
                    }
                };
                (energy, steps, diverged) = (outcome.energy, steps + outcome.steps, diverged | outcome.diverged);
                self.acceptance += outcome.acceptance.iter().sum::<f64>();
                self.divergences += outcome.diverged.to_bitmask().count_ones() as usize;
                self.iterations += 1;
                kernel.report("sampling", fraction)?;
            }
            self.recorder.push(&mut kernel.chains, energy, steps, diverged);
        }
        Ok(())
    }

    /// Moves all that `other` has counted into this branch. It keeps its draws.
    pub fn absorb(&mut self, other: &mut Self) {
        self.iterations += std::mem::take(&mut other.iterations);
        self.divergences += std::mem::take(&mut other.divergences);
        self.acceptance += std::mem::take(&mut other.acceptance);
        if let Some((own, other)) = self.nested.as_mut().zip(other.nested.as_mut()) {
            own.absorb(other);
        }
    }
}

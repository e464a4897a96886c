//! One iteration of the default sampler: a trajectory, then jumps and trades where they are needed.

use fearless_simd::prelude::*;

use super::chains::Chains;
use super::hamiltonian::{Hamiltonian, Outcome, Trail};
use super::jumps::Jumps;
use super::modes::{self, Mode};
use super::peaks::{climb_from, climb_from_trial};
use super::search::Search;
use super::trades::Trades;
use crate::density::{Density, Need};
use crate::error::Result;
use crate::fit::{Watcher, report};
use crate::lanes::CHAINS;

/// The watcher hears from the sampler about this often, in rough nanoseconds of work.
const REPORT_COST: f64 = 5e6;

/// How far a sketch's gradient may be off, in the metric's units. That is about the error in the energy.
const SKETCH_ERROR: f64 = 0.15;

/// The iterations without jumps of chains that start in different modes. Until a chain has settled, a jump
/// compares two poor points, and could gather all the chains in one mode by chance.
const SETTLING: usize = 40;

/// When the slabs of well-measured diets are straightened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Straightening {
    /// Not where modes differ in which source was badly mismeasured. A slab follows the sources' means, so
    /// coordinates that suit one such mode understate the others, and can lose them.
    Fair,
    Always,
}

pub struct Kernel<'m, S: Simd> {
    pub chains: Chains<'m, S>,
    pub hamiltonian: Hamiltonian<S>,
    pub trades: Trades,
    pub jumps: Jumps<S>,
    /// The iterations that remain before the first jump.
    grounded: usize,
    pub modes: Vec<Mode>,
    /// Whether the search has likely missed the largest mode.
    pub unexplored: bool,
    /// Whether the slabs were left curved for the sake of other modes, which may prove too slow.
    pub is_trial: bool,
    watcher: Watcher<'m>,
    /// The work at the last report.
    reported: f64,
}

impl<'m, S: Simd> Kernel<'m, S> {
    /// Finds the modes, and starts the chains around them with the shape of the largest.
    pub fn new(mut chains: Chains<'m, S>, straightening: Straightening, watcher: Watcher<'m>) -> Result<Self> {
        let simd = chains.density.simd;
        chains.density.hold_noise(true);
        let Search { peaks, is_strained, is_rough, unexplored } = Search::new(&mut chains, watcher)?;
        let mut modes = modes::distinguish(&mut chains, &peaks);
        let mut centres: Vec<_> = modes.iter().map(|mode| mode.centre.clone()).collect();
        // Coordinates that suit one mode of a rough posterior can understate its rivals. Chains
        // that start in two modes either move between them or show that they cannot.
        let apart = if is_rough { modes::rivals(&modes).min(2) } else { 1 };
        let is_contested = is_strained && is_rough && modes.len() > 1 && !chains.density.coordinates.linear();
        let is_trial = is_contested && !unexplored && straightening == Straightening::Fair;
        if chains.density.recentre(&mut centres) | (!is_trial && chains.density.straighten(&mut centres)) {
            let straight = climb_from(&mut chains, &centres, watcher)?;
            if straight.is_empty() {
                // Newton's method can fail far out, where the plain coordinates cannot.
                chains.density = Density::new(simd, chains.density.model);
            } else {
                modes = modes::distinguish(&mut chains, &straight);
            }
        }
        let started = modes::rivals(&modes).max(apart).min(modes.len());
        chains.density.hold_noise(false);
        modes::start(&mut chains, &modes[..started], 2.0);
        Ok(Self {
            hamiltonian: Hamiltonian::new(simd, modes[0].shape.clone(), &chains.walls),
            trades: Trades::new(chains.density.model, &mut chains.random),
            jumps: Jumps::new(simd, &modes),
            grounded: if started > 1 { SETTLING } else { 0 },
            modes,
            unexplored,
            is_trial,
            chains,
            watcher,
            reported: 0.0,
        })
    }

    /// Climbs from where the chains are, in case one has found a mode that the search missed.
    pub fn search_again(&mut self) -> Result<()> {
        let Chains { density, current, trial, .. } = &mut self.chains;
        if density.model.is_cut() {
            density.measured_sources();
            current.value = density.evaluate(density.simd, &current.x, &mut current.gradient, Need::Exact);
        }
        let current = current.clone();
        trial.clone_from(&current);
        density.hold_noise(true);
        let peaks: Vec<_> = climb_from_trial(&mut self.chains, self.watcher)?.into_iter().flatten().collect();
        modes::extend(&mut self.chains, &mut self.modes, &peaks);
        self.jumps.add(self.chains.density.simd, &self.modes);
        self.chains.density.hold_noise(false);
        self.chains.current = current;
        Ok(())
    }

    /// Refines the density's sketch until its gradient is good where the chains are.
    pub fn check_sketch(&mut self) {
        let (Chains { density, current, trial, .. }, shape) = (&mut self.chains, &self.hamiltonian.metric.shape);
        while density.is_sketched() {
            density.evaluate(density.simd, &current.x, &mut trial.gradient, Need::Slope);
            let error = |chain: usize| shape.steepness(|i| trial.gradient[i][chain] - current.gradient[i][chain]);
            if (0..CHAINS).map(error).sum::<f64>() < SKETCH_ERROR * CHAINS as f64 {
                break;
            }
            density.refine();
        }
    }

    /// Rough nanoseconds for an iteration of `steps` steps.
    pub fn cost(&self, steps: f64) -> f64 {
        let density = &self.chains.density;
        let exact = (1 + self.trades.attempts()) as f64;
        density.cost(Need::Slope) * (steps + 2.0) + density.cost(Need::Exact) * exact + self.jumps.cost(density, steps)
    }

    /// One trajectory of `steps` steps of about `size`.
    #[inline]
    pub fn glide(&mut self, size: f64, steps: usize, trail: Option<&mut Trail<S>>) -> Outcome<S> {
        self.hamiltonian.transition(self.chains.density.simd, &mut self.chains, size, steps, trail)
    }

    /// A trajectory, and the moves that follow it.
    #[inline]
    pub fn iterate(&mut self, size: f64, steps: usize) -> Outcome<S> {
        let outcome = self.glide(size, steps, None);
        self.leap(steps);
        outcome
    }

    /// The moves that a trajectory cannot make, after one of `steps` steps.
    #[inline]
    pub fn leap(&mut self, steps: usize) {
        if self.grounded > 0 {
            self.grounded -= 1;
        } else if self.modes.len() > 1 {
            self.jumps.attempt(self.chains.density.simd, &mut self.chains, steps);
        }
        if self.trades.attempts() > 0 {
            self.trades.attempt(self.chains.density.simd, &mut self.chains);
        }
    }

    /// Reports progress if enough work has been done since the last time.
    #[inline]
    pub fn report(&mut self, stage: &'static str, fraction: f64) -> Result<()> {
        if self.chains.density.work - self.reported < REPORT_COST {
            return Ok(());
        }
        self.reported = self.chains.density.work;
        report(self.watcher, stage, fraction)
    }
}

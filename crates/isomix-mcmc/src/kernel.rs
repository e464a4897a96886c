//! One iteration: a trajectory, then jumps between modes and the target's own moves.

use fearless_simd::prelude::*;

use crate::chains::Chains;
use crate::constants::{GRADIENT_ERROR, JUMP_DELAY, OVERDISPERSION, REPORT_WORK};
use crate::hmc::{Checkpoints, Hamiltonian, Outcome, StepSize};
use crate::lanes::CHAINS;
use crate::modes::{self, Jumps, Mode};
use crate::progress::{Result, Watcher, report};
use crate::target::{Need, Target};

/// Proposals that follow each trajectory, for what no trajectory can do. They must leave the target invariant.
pub trait Move<S: Simd>: Sync {
    /// The exact evaluations in one call of [`Self::apply`].
    fn evaluations(&self) -> usize;

    /// Moves the chains, by [`Chains::propose`].
    fn apply(&self, chains: &mut Chains<'_, S>);
}

pub struct Kernel<'t, S: Simd> {
    pub chains: Chains<'t, S>,
    pub hamiltonian: Hamiltonian<S>,
    pub modes: Vec<Mode>,
    pub jumps: Jumps<S>,
    /// The iterations that remain before the first jump.
    jump_delay: usize,
    own_move: Option<&'t dyn Move<S>>,
    watcher: Watcher<'t>,
    /// The work at the last report.
    reported: f64,
}

impl<'t, S: Simd> Kernel<'t, S> {
    /// Starts the chains around the `modes`, with the covariance of the first, which is the largest.
    pub fn new(
        mut chains: Chains<'t, S>,
        modes: Vec<Mode>,
        own_move: Option<&'t dyn Move<S>>,
        watcher: Watcher<'t>,
    ) -> Self {
        let rivals = modes::rivals(&modes);
        modes::start(&mut chains, &modes[..rivals], OVERDISPERSION);
        Self {
            hamiltonian: Hamiltonian::new(&chains, modes[0].covariance.clone()),
            jumps: Jumps::new(chains.simd, &modes),
            jump_delay: if rivals > 1 { JUMP_DELAY } else { 0 },
            modes,
            chains,
            own_move,
            watcher,
            reported: 0.0,
        }
    }

    /// A kernel like this one and at the same points, on a copy of its `target` and with random numbers of its own.
    pub fn fork<'c>(&mut self, target: &'c mut dyn Target<S>) -> Kernel<'c, S>
    where
        't: 'c,
    {
        let mut chains = Chains::new(self.chains.simd, target, self.chains.random.split());
        chains.current.clone_from(&self.chains.current);
        Kernel {
            hamiltonian: Hamiltonian::new(&chains, self.hamiltonian.metric.covariance.clone()),
            jumps: Jumps::new(chains.simd, &self.modes),
            jump_delay: self.jump_delay,
            modes: self.modes.clone(),
            chains,
            own_move: self.own_move,
            watcher: self.watcher,
            reported: 0.0,
        }
    }

    /// Moves the counts of such a kernel into this one.
    pub fn absorb(&mut self, other: &mut Kernel<'_, S>) {
        self.chains.density.work += std::mem::take(&mut other.chains.density.work);
        self.chains.density.evaluations += std::mem::take(&mut other.chains.density.evaluations);
        self.jumps.accepted += std::mem::take(&mut other.jumps.accepted);
        other.reported = 0.0;
    }

    /// Maximises from where the chains are, in case one has found a mode that the search missed.
    pub fn search_again(&mut self) -> Result<()> {
        let chains = &mut self.chains;
        if chains.layout.cut.is_some() {
            chains.density.target.draw_cut(None);
            chains.evaluate_current(Need::Exact);
        }
        modes::add_nearest(chains, &mut self.modes, self.watcher)?;
        self.jumps.add(chains.simd, &self.modes);
        Ok(())
    }

    /// Refines the target's approximation until its gradient is good where the chains are.
    pub fn check_approximation(&mut self) {
        let Chains { simd, density, current, trial, .. } = &mut self.chains;
        let covariance = &self.hamiltonian.metric.covariance;
        while density.target.is_approximate() {
            density.evaluate(*simd, &current.x, &mut trial.gradient, Need::Gradient);
            let error = |chain: usize| covariance.norm(|i| trial.gradient[i][chain] - current.gradient[i][chain]);
            if (0..CHAINS).map(error).sum::<f64>() < GRADIENT_ERROR * CHAINS as f64 {
                break;
            }
            density.target.refine();
        }
    }

    /// The work of the whole run so far.
    pub fn work(&self) -> f64 {
        self.chains.density.work
    }

    /// The work of an iteration of `steps` steps. All else in a trajectory counts as two more.
    pub fn cost(&self, steps: f64) -> f64 {
        let (target, exact) = (&self.chains.density.target, 1 + self.own_move.map_or(0, Move::evaluations));
        target.cost(Need::Gradient) * (steps + 2.0)
            + target.cost(Need::Exact) * exact as f64
            + target.cost(Need::Approximate) * self.jumps.evaluations(steps) as f64
    }

    /// A trajectory of `steps` steps of about `size`, and the moves that follow it.
    #[inline]
    pub fn iterate(&mut self, size: StepSize, steps: usize, checkpoints: Option<&mut Checkpoints<S>>) -> Outcome<S> {
        let chains = &mut self.chains;
        let outcome = self.hamiltonian.transition(chains.simd, chains, size, steps, checkpoints);
        if self.jump_delay > 0 {
            self.jump_delay -= 1;
        } else if self.modes.len() > 1 {
            self.jumps.attempt(chains.simd, chains, steps);
        }
        if let Some(own_move) = self.own_move {
            own_move.apply(chains);
        }
        outcome
    }

    /// Reports progress if enough work has been done since the last time.
    #[inline]
    pub fn report(&mut self, stage: &'static str, fraction: f64) -> Result<()> {
        if self.work() - self.reported < REPORT_WORK {
            return Ok(());
        }
        self.reported = self.work();
        report(self.watcher, stage, fraction)
    }
}

//! Warm-up: the metric, the step size and the number of steps, learned from all chains together.

use std::f64::consts::PI;

use fearless_simd::prelude::*;

use super::hamiltonian::{Hamiltonian, Outcome};
use super::kernel::Kernel;

use super::window::{MARKS, Window};
use crate::error::Result;
use crate::lanes::CHAINS;
use crate::random::Random;

const MOST_STEPS: f64 = 4096.0;
const MOST_WINDOWS: usize = 10;

/// An efficiency so low that the chains do not meet within a window.
const STUCK: f64 = 0.02;

/// How many further rejections a divergence counts as, so that warm-up leaves few.
const DIVERGENCE_WEIGHT: f64 = 4.0;

/// How trajectories are run.
#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    pub step: f64,
    /// The most steps in a trajectory.
    pub steps: f64,
    /// The effective draws expected from one iteration of one chain.
    pub efficiency: f64,
    /// The mean acceptance that the step size aims for.
    pub target: f64,
    /// The iterations so far.
    pub iterations: usize,
}

impl Tuning {
    /// A first guess for `size` coordinates.
    pub fn new(size: usize) -> Self {
        Self { step: 0.7 / (size as f64).sqrt().sqrt(), steps: 5.0, efficiency: 0.0, target: 0.8, iterations: 0 }
    }

    /// The steps of one trajectory. They vary, so that no period of the dynamics can be hit.
    #[inline]
    pub fn draw_steps(&self, random: &mut Random) -> usize {
        (self.steps * (0.25 + 0.75 * random.uniform())) as usize + 1
    }

    /// Makes the steps smaller, and the trajectories as long as they were.
    pub fn shorten_steps(&mut self) {
        self.step /= 1.4;
        self.steps = (self.steps * 1.4).min(MOST_STEPS);
        self.target = 1.0 - 0.5 * (1.0 - self.target);
    }

    /// Runs ever longer windows until one has given `effective` draws, or the next would take the
    /// warm-up past about this much `work`.
    pub fn warm_up<S: Simd>(&mut self, kernel: &mut Kernel<'_, S>, effective: f64, work: f64) -> Result<()> {
        let (leeway, last) = (leeway(kernel), kernel.chains.density.work + work);
        self.window(kernel, 16, self.steps)?;
        let (mut length, mut reach) = (24.0, 1.5 * self.steps);
        for round in 0..MOST_WINDOWS {
            let before = self.step;
            let window = self.window(kernel, length as usize, reach)?;
            let long_enough = self.choose_steps(kernel, &window, &leeway);
            let draws = length * CHAINS as f64;
            let walled = !kernel.chains.walls.all.is_empty() || !kernel.trades.sparse.is_empty();
            let shape = window.shape(&kernel.hamiltonian.metric.shape, draws * self.efficiency.sqrt().min(1.0), walled);
            kernel.hamiltonian = Hamiltonian::new(kernel.chains.density.simd, shape, &kernel.chains.walls);
            // While a better metric still lets the steps grow, more of them would be wasted.
            let wanted = (0.5 / self.efficiency).sqrt().min(3.0) * (before / self.step).min(1.0);
            let growth = if long_enough { 1.3 } else { wanted.max(1.5) };
            reach = (self.steps * growth).clamp(3.0, MOST_STEPS);
            if round > 0
                && draws * self.efficiency >= effective
                && draws >= 2.0 * kernel.chains.density.coordinates.dense as f64
            {
                break;
            }
            let longer = length * if long_enough || reach == MOST_STEPS { 1.7 } else { 1.2 };
            if kernel.chains.density.work + 1.5 * longer * kernel.cost(reach) > last {
                break;
            }
            length = longer;
        }
        let window = self.window(kernel, (0.7 * length).max(40.0) as usize, reach)?;
        self.choose_steps(kernel, &window, &leeway);
        Ok(())
    }

    /// Iterates with trajectories of up to `reach` steps, adapting the step size.
    fn window<S: Simd>(&mut self, kernel: &mut Kernel<'_, S>, length: usize, reach: f64) -> Result<Window<S>> {
        let (simd, most) = (kernel.chains.density.simd, reach.ceil() as usize);
        kernel.check_sketch();
        let mut window =
            Window::new(&kernel.chains.current, &kernel.hamiltonian.metric.shape, &kernel.trades.sparse, most);
        let (mut log_step, mut late_sum) = (libm::log(self.step), 0.0);
        for iteration in 0..length {
            let steps = if iteration % 2 == 0 { most } else { kernel.chains.random.index(most) + 1 };
            let outcome = kernel.glide(libm::exp(log_step), steps, Some(&mut window.trail));
            kernel.leap(steps);
            window.add(simd, steps, outcome.acceptance, &kernel.chains.current);
            log_step = (log_step + self.surplus(&outcome) * 6.0 / (iteration as f64 + 4.0)).clamp(-30.0, 1.0);
            late_sum += if iteration >= length / 2 { log_step } else { 0.0 };
            kernel.report("warming up", 0.0)?;
        }
        self.step = libm::exp(late_sum / (length - length / 2) as f64);
        self.iterations += length;
        Ok(window)
    }

    /// How much better than the target an iteration went.
    fn surplus<S: Simd>(&self, outcome: &Outcome<S>) -> f64 {
        let divergences = f64::from(outcome.diverged.to_bitmask().count_ones());
        ((outcome.acceptance.iter().sum::<f64>() - DIVERGENCE_WEIGHT * divergences) / CHAINS as f64 - self.target)
            .max(-1.0)
    }

    /// Takes the length that gave the most effective draws for its cost. Returns whether a longer
    /// one was tried too.
    fn choose_steps<S: Simd>(&mut self, kernel: &Kernel<'_, S>, window: &Window<S>, leeway: &[f64]) -> bool {
        let efficiencies = window.efficiencies(leeway);
        let score = |mark: usize| efficiencies[mark].0 / kernel.cost(efficiencies[mark].1);
        // The scores are noisy and blind to what is slow but small, so a near tie goes to the longer.
        let good = 0.9 * (0..MARKS).map(score).fold(0.0, f64::max);
        let mut best = (0..MARKS).rfind(|&mark| score(mark) >= good).unwrap_or(MARKS - 1);
        // Chains in separate modes seem stuck at any length, which would favour the shortest.
        if efficiencies[best].0 < STUCK {
            best = best.max(window.trail.marks.partition_point(|&mark| mark as f64 * self.step < PI).min(MARKS - 1));
        }
        (self.steps, self.efficiency) = (window.trail.marks[best] as f64, efficiencies[best].0.max(1e-6));
        window.trail.marks[best] < window.trail.marks[MARKS - 1]
    }
}

/// By coordinate, how much slower than the shares it may mix under the stopping rule.
fn leeway<S: Simd>(kernel: &Kernel<'_, S>) -> Vec<f64> {
    let (coordinates, model) = (&kernel.chains.density.coordinates, kernel.chains.density.model);
    let mut leeway = vec![2.0; coordinates.size];
    coordinates.effects.iter().for_each(|&(_, offset)| leeway[offset..][..model.study.sources.len() - 1].fill(1.0));
    leeway[..coordinates.dense].fill(1.0);
    coordinates.source_shapes.iter().for_each(|block| leeway[block.clone()].fill(5.0));
    leeway
}

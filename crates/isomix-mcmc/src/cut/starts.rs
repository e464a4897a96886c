//! Where an inner chain starts, once the first stage has been drawn anew.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::chains::Chains;
use crate::constants::{MISLEADING, MOST_LAPLACE_COORDINATES, MOST_LAPLACE_STEPS, MOST_MOVES, SHIFTS};
use crate::hmc::{Hamiltonian, Metric};
use crate::kernel::Kernel;
use crate::lanes::{CHAINS, Lanes, Mask, add_scaled, dot, min, splat, zeros};
use crate::modes;
use crate::progress::{Result, unwatched};
use crate::target::Need;

/// Moves the chains to suit each new draw.
pub struct Follower<S: Simd> {
    /// The position and the gradient before the draw.
    start: Vec<Lanes<S>>,
    before: Vec<Lanes<S>>,
    /// Space for what the draw has changed, and for the direction of a move.
    change: Vec<Lanes<S>>,
    direction: Vec<Lanes<S>>,
}

impl<S: Simd> Follower<S> {
    pub fn new(simd: S, size: usize) -> Self {
        let vector = || zeros(simd, size);
        Self { start: vector(), before: vector(), change: vector(), direction: vector() }
    }

    /// Conditions on a new draw. Each chain moves as far as the target expects its posterior to have, and then towards
    /// where the gradient is what it was before. For a Gaussian that is shifted, that is the same place in it. No move
    /// may lower the density.
    ///
    /// A chain at whose point the density can no longer be computed starts at the `mode`. A draw so extreme that it cannot
    /// be computed there either is replaced. Returns the chains that had one.
    #[simd]
    pub fn follow(&mut self, simd: S, chains: &mut Chains<'_, S>, metric: &Metric, mode: &[f64]) -> Mask<S> {
        let Chains { density, random, current, .. } = &mut *chains;
        self.start.copy_from_slice(&current.x);
        self.before.copy_from_slice(&current.gradient);
        let need = if density.target.is_approximate() { Need::Approximate } else { Need::Exact };
        let (has_offset, mut failed) =
            (density.target.cut_offset(&current.x, &mut self.change), Mask::splat(simd, false));
        for _ in 0..MOST_MOVES {
            density.target.draw_cut(Some(random));
            current.value = density.evaluate(simd, &current.x, &mut current.gradient, need);
            let lost = !current.value.is_finite();
            if lost.any_true() {
                for ((start, before), &mode) in self.start.iter_mut().zip(&mut self.before).zip(mode) {
                    (*start, *before) =
                        (lost.select(splat(simd, mode), *start), lost.select(splat(simd, 0.0), *before));
                }
                current.x.copy_from_slice(&self.start);
                current.value = density.evaluate(simd, &current.x, &mut current.gradient, need);
            }
            failed |= !current.value.is_finite();
            if current.value.is_finite().all_true() {
                break;
            }
        }
        if has_offset {
            self.shift_chains(simd, chains, need);
        }
        self.move_chains(simd, chains, metric, need);
        if need != Need::Exact {
            let approximate = chains.current.value;
            chains.evaluate_current(Need::Exact);
            // Far out an approximation can rise where the density falls, and lead a chain astray.
            if !(chains.current.value - approximate).abs().simd_lt(MISLEADING).all_true() {
                chains.current.x.copy_from_slice(&self.start);
                chains.evaluate_current(Need::Exact);
                self.move_chains(simd, chains, metric, Need::Exact);
            }
        }
        failed
    }

    /// Tries parts of the change in the target's offset, given the offset before the draw in `change`.
    #[simd]
    fn shift_chains(&mut self, simd: S, chains: &mut Chains<'_, S>, need: Need) {
        let Chains { density, layout, current, trial, .. } = chains;
        density.target.cut_offset(&self.start, &mut self.direction);
        add_scaled(&mut self.direction, splat(simd, -1.0), &self.change);
        for part in SHIFTS {
            trial.x.copy_from_slice(&self.start);
            add_scaled(&mut trial.x, splat(simd, part), &self.direction);
            trial.value = density.evaluate(simd, &trial.x, &mut trial.gradient, need);
            let inside = layout.walls.inside(simd, density.target.proportions());
            current.take(trial.value.simd_gt(current.value) & inside, trial);
        }
    }

    #[simd]
    fn move_chains(&mut self, simd: S, chains: &mut Chains<'_, S>, metric: &Metric, need: Need) {
        let (Self { before, change, direction, .. }, zero) = (self, splat(simd, 0.0));
        let Chains { density, layout, current, trial, .. } = chains;
        let (mut length, tolerance) = (zero + 1.0, 0.5 + 0.05 * before.len() as f64);
        for _ in 0..MOST_MOVES {
            for ((change, &now), &before) in change.iter_mut().zip(&current.gradient).zip(before.iter()) {
                *change = now - before;
            }
            metric.covariance_times(simd, change, direction);
            let (squared_norm, ascent) = (dot(direction, change), dot(direction, &current.gradient));
            let moving = (squared_norm * min(length, 1.0)).simd_gt(tolerance) & ascent.simd_gt(0.0);
            if moving.all_false() {
                break;
            }
            trial.x.copy_from_slice(&current.x);
            add_scaled(&mut trial.x, moving.select(length, zero), direction);
            trial.value = density.evaluate(simd, &trial.x, &mut trial.gradient, need);
            let better =
                moving & trial.value.simd_gt(current.value) & layout.walls.inside(simd, density.target.proportions());
            // The secant's estimate of the best length along this direction serves for the next.
            let curvature = ascent - dot(direction, &trial.gradient);
            let secant = curvature.simd_gt(0.25 * squared_norm).select(squared_norm / curvature, zero + 4.0);
            length *= better.select(secant, moving.select(zero + 0.3, zero + 1.0));
            current.take(better, trial);
        }
    }
}

/// Rough nanoseconds for [`at_mode`] and an inner chain; `None` where a mode does not describe the posterior.
pub fn cost_at_mode<S: Simd>(chains: &Chains<'_, S>, steps: f64) -> Option<f64> {
    let (layout, each) = (&chains.layout, chains.density.target.cost(Need::Approximate));
    let is_possible =
        layout.has_laplace_approximation && layout.dense == layout.size && layout.size <= MOST_LAPLACE_COORDINATES;
    (is_possible && steps <= MOST_LAPLACE_STEPS).then_some((100.0 + 10.0 * layout.size as f64) * each)
}

/// With one draw from the first stage in all chains, maximises from a random start and from the `previous` points. Starts
/// the chains in the Gaussian of a mode, picked by its mass, and takes that Gaussian as the metric. Returns
/// whether there was a mode.
pub fn at_mode<S: Simd>(kernel: &mut Kernel<'_, S>, previous: &[Lanes<S>]) -> Result<bool> {
    let chains = &mut kernel.chains;
    modes::randomise(chains, false);
    let fresh = chains.random.index(CHAINS);
    for (x, &previous) in chains.trial.x.iter_mut().zip(previous) {
        (0..CHAINS).filter(|&chain| chain != fresh).for_each(|chain| x[chain] = previous[chain]);
    }
    let found = modes::maximise_trial(chains, &unwatched)?;
    if found.is_empty() {
        return Ok(false);
    }
    let modes = modes::distinguish(chains, &found);
    // The largest log mass less the logarithm of an exponential variate picks in proportion to the masses.
    let keyed = modes.into_iter().map(|mode| (mode.log_mass - libm::log(chains.random.exponential()), mode));
    let Some((_, mode)) = keyed.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(false) };
    modes::start(chains, std::slice::from_ref(&mode), 1.0);
    kernel.hamiltonian = Hamiltonian::new(chains, mode.covariance);
    Ok(true)
}

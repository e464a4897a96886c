//! Where a short chain of a cut posterior starts, once the sources have been drawn anew.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use super::hamiltonian::Hamiltonian;
use super::kernel::Kernel;
use super::metric::Metric;
use super::{modes, peaks};
use crate::density::{Density, Need};
use crate::error::Result;
use crate::fit::unwatched;
use crate::lanes::{CHAINS, Lanes, Mask, add_scaled, dot, splat, zeros};

/// The most gradient steps that move a chain to suit new sources.
const MOST_MOVES: usize = 30;

/// The most coordinates for which each draw of the sources can get a metric of its own.
const MOST_COORDINATES: usize = 48;

/// Space for the gradient before the sources changed, what the present one lacks of it, and the direction of a move.
pub struct Follower<S: Simd>([Vec<Lanes<S>>; 3]);

impl<S: Simd> Follower<S> {
    pub fn new(simd: S, size: usize) -> Self {
        Self([(); 3].map(|()| zeros(simd, size)))
    }

    /// Conditions on new sources, and moves each chain towards where the gradient is what it was before. For a
    /// Gaussian that is shifted, that is the same place in it. No move may lower the density.
    ///
    /// Sources so extreme that the density cannot be computed are drawn again. Returns the chains that had such.
    #[simd]
    pub fn follow(&mut self, simd: S, chains: &mut Chains<'_, S>, metric: &Metric) -> Mask<S> {
        let ([before, lacking, direction], zero) = (&mut self.0, splat(simd, 0.0));
        before.copy_from_slice(&chains.current.gradient);
        let Chains { density, walls, random, current, trial } = chains;
        let need = if density.is_sketched() { Need::Estimate } else { Need::Exact };
        let mut failed = Mask::splat(simd, false);
        for _ in 0..MOST_MOVES {
            density.draw_sources(random);
            current.value = density.evaluate(simd, &current.x, &mut current.gradient, need);
            failed |= !current.value.is_finite();
            if current.value.is_finite().all_true() {
                break;
            }
        }
        let (mut length, tolerance) = (zero + 1.0, 0.5 + 0.05 * before.len() as f64);
        for _ in 0..MOST_MOVES {
            for ((lacking, &now), &before) in lacking.iter_mut().zip(&current.gradient).zip(before.iter()) {
                *lacking = now - before;
            }
            metric.covariance_times(simd, lacking, direction);
            let (promise, ascent) = (dot(direction, lacking), dot(direction, &current.gradient));
            let moving = (promise * length.min(1.0)).simd_gt(tolerance) & ascent.simd_gt(0.0);
            if moving.all_false() {
                break;
            }
            trial.x.copy_from_slice(&current.x);
            add_scaled(&mut trial.x, moving.select(length, zero), direction);
            trial.value = density.evaluate(simd, &trial.x, &mut trial.gradient, need);
            let better = moving & trial.value.simd_gt(current.value) & walls.inside(simd, density.shares());
            // The secant's estimate of the best length along this direction serves for the next.
            let fall = ascent - dot(direction, &trial.gradient);
            let secant = fall.simd_gt(0.25 * promise).select(promise / fall, zero + 4.0);
            length *= better.select(secant, moving.select(zero + 0.3, zero + 1.0));
            current.take(better, trial);
        }
        if need != Need::Exact {
            current.value = density.evaluate(simd, &current.x, &mut current.gradient, Need::Exact);
        }
        failed
    }
}

/// Rough nanoseconds for [`at_mode`] and a short chain; `None` where a mode does not describe the posterior.
pub fn cost_at_mode<S: Simd>(density: &Density<'_, S>) -> Option<f64> {
    let (coordinates, size) = (&density.coordinates, density.coordinates.size as f64);
    let is_plain = coordinates.held.is_empty() && !coordinates.holds_noise && coordinates.dense == coordinates.size;
    (is_plain && coordinates.size <= MOST_COORDINATES).then(|| (100.0 + 10.0 * size) * density.cost(Need::Estimate))
}

/// With one draw of the sources in all chains, climbs from a random start and from the `previous` points. Starts
/// the chains in the Gaussian of a mode, picked by its mass, and takes that Gaussian as the metric. Returns
/// whether there was a mode.
pub fn at_mode<S: Simd>(kernel: &mut Kernel<'_, S>, previous: &[Lanes<S>]) -> Result<bool> {
    let chains = &mut kernel.chains;
    peaks::scatter(chains, false);
    let fresh = chains.random.index(CHAINS);
    for (x, &previous) in chains.trial.x.iter_mut().zip(previous) {
        (0..CHAINS).filter(|&chain| chain != fresh).for_each(|chain| x[chain] = previous[chain]);
    }
    let mut found: Vec<_> = peaks::climb_from_trial(chains, &unwatched)?.into_iter().flatten().collect();
    if found.is_empty() {
        return Ok(false);
    }
    peaks::sort(&mut found);
    let modes = modes::distinguish(chains, &found);
    // The largest log mass less the logarithm of an exponential variate picks in proportion to the masses.
    let keyed = modes.into_iter().map(|mode| (mode.log_mass - libm::log(chains.random.exponential()), mode));
    let Some((_, mode)) = keyed.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(false) };
    modes::start(chains, std::slice::from_ref(&mode), 1.0);
    kernel.hamiltonian = Hamiltonian::new(chains.density.simd, mode.shape, &chains.walls);
    Ok(true)
}

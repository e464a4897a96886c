//! L-BFGS from four starts at once.
//!
//! It climbs the log density plus a barrier at the walls, leaving the held coordinates alone.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use crate::density::Need;
use crate::error::Result;
use crate::fit::{Watcher, report};
use crate::lanes::{Lanes, Mask, add_scaled, long_dot, splat, zeros};

/// What the watcher is told during a climb.
pub const STAGE: &str = "looking for modes";

const MEMORY: usize = 10;
pub const MOST_STEPS: usize = 6000;

/// A climb is looked at after each stretch of this many steps, and ends if that has gained little.
const STRETCH: usize = 200;
const LITTLE: f64 = 1.0;

/// A climb ends when its next step promises less log density than this.
const TOLERANCE: f64 = 1e-6;

/// Evaluates what is climbed at the trial position.
#[simd]
pub fn evaluate<S: Simd>(simd: S, chains: &mut Chains<'_, S>, fixed: &[usize], need: Need) {
    let Chains { density, walls, trial, .. } = chains;
    trial.value = density.evaluate(simd, &trial.x, &mut trial.gradient, need);
    trial.value += walls.barrier(simd, density.shares(), &mut trial.gradient);
    for &index in density.coordinates.held.iter().map(|(index, _)| index).chain(fixed) {
        trial.gradient[index] = splat(simd, 0.0);
    }
}

/// One step and the fall in the gradient over it.
struct Pair<S: Simd> {
    step: Vec<Lanes<S>>,
    fall: Vec<Lanes<S>>,
    /// One over their product; zero in the lanes that learned nothing from this step.
    weight: Lanes<S>,
    coefficient: Lanes<S>,
}

/// Climbs from the trial position for at most `steps` steps, and leaves the chains at the top. The
/// coordinates that are `fixed` stay as they are.
#[simd]
pub fn climb<S: Simd>(
    simd: S,
    chains: &mut Chains<'_, S>,
    fixed: &[usize],
    steps: usize,
    watcher: Watcher<'_>,
) -> Result<()> {
    let (size, zero) = (chains.current.x.len(), splat(simd, 0.0));
    evaluate(simd, chains, fixed, Need::Estimate);
    chains.current.clone_from(&chains.trial);
    let mut pairs: Vec<Pair<S>> = Vec::with_capacity(MEMORY);
    let (mut direction, mut scales, mut length) = (zeros(simd, size), vec![zero + 1.0; size], zero + 1.0);
    let mut before = chains.current.value;
    for done in 1..=steps {
        if done % STRETCH == 0 {
            if (chains.current.value - before).simd_gt(LITTLE).all_false() {
                break;
            }
            before = chains.current.value;
            report(watcher, STAGE, 0.0)?;
        }
        let promise = aim(&mut pairs, &scales, &chains.current.gradient, &mut direction);
        if (promise.simd_gt(TOLERANCE) & length.simd_gt(1e-12)).all_false() {
            break;
        }
        let mut longest = zero;
        for &move_ in &direction {
            longest = longest.max(move_.abs());
        }
        let taken = length * (1.0 / longest).min(1.0);
        chains.trial.x.copy_from_slice(&chains.current.x);
        add_scaled(&mut chains.trial.x, taken, &direction);
        evaluate(simd, chains, fixed, Need::Estimate);
        let better = (chains.trial.value - chains.current.value).simd_ge(taken * promise * 1e-4)
            & chains.trial.value.is_finite();
        if better.all_false() {
            length *= 0.25;
            continue;
        }
        let oldest = (pairs.len() == MEMORY).then(|| pairs.remove(0));
        let mut pair = oldest.unwrap_or_else(|| Pair {
            step: zeros(simd, size),
            fall: zeros(simd, size),
            weight: zero,
            coefficient: zero,
        });
        for (i, &direction) in direction.iter().enumerate() {
            pair.step[i] = better.select(direction * taken, zero);
            pair.fall[i] = better.select(chains.current.gradient[i] - chains.trial.gradient[i], zero);
        }
        let product = long_dot(&pair.step, &pair.fall);
        let curved = product.simd_gt(1e-100);
        pair.weight = curved.select(1.0 / product, zero);
        rescale(&mut scales, &pair, curved, better.select(zero + 2.0, zero + 1.0));
        length = better.select((length * 4.0).min(1.0), length * 0.25);
        pairs.push(pair);
        chains.current.take(better, &chains.trial);
    }
    Ok(())
}

/// Updates the guess of each coordinate's variance by the diagonal of BFGS (Gilbert and Lemaréchal 1989).
/// Where the pair is not `curved`, it only applies `growth`.
#[inline(always)]
fn rescale<S: Simd>(scales: &mut [Lanes<S>], pair: &Pair<S>, curved: Mask<S>, growth: Lanes<S>) {
    let (mut falls, mut steps) = (growth * 0.0, growth * 0.0);
    for ((&scale, &step), &fall) in scales.iter().zip(&pair.step).zip(&pair.fall) {
        (falls, steps) = ((fall * fall).mul_add(scale, falls), steps + step * step / scale);
    }
    let (stiffening, each) = (falls * pair.weight, 1.0 / steps);
    for ((scale, &step), &fall) in scales.iter_mut().zip(&pair.step).zip(&pair.fall) {
        let old = 1.0 / *scale;
        let kept = (1.0 - step * step * old * each).max(1e-3);
        *scale = curved.select(1.0 / (stiffening * old * kept + fall * fall * pair.weight), *scale * growth);
    }
}

/// The two-loop recursion. Returns the slope along the direction.
#[inline(always)]
fn aim<S: Simd>(
    pairs: &mut [Pair<S>],
    scales: &[Lanes<S>],
    gradient: &[Lanes<S>],
    direction: &mut [Lanes<S>],
) -> Lanes<S> {
    direction.copy_from_slice(gradient);
    for pair in pairs.iter_mut().rev() {
        pair.coefficient = pair.weight * long_dot(&pair.step, direction);
        add_scaled(direction, -pair.coefficient, &pair.fall);
    }
    for (entry, &scale) in direction.iter_mut().zip(scales) {
        *entry *= scale;
    }
    for pair in pairs.iter() {
        add_scaled(direction, pair.coefficient - pair.weight * long_dot(&pair.fall, direction), &pair.step);
    }
    long_dot(direction, gradient)
}

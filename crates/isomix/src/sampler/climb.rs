//! L-BFGS from four starts at once.
//!
//! It climbs the log density plus a barrier at the walls, leaving the held coordinates alone.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::Chains;
use crate::density::Need;
use crate::lanes::{Lanes, add_scaled, dot, splat, zeros};

const MEMORY: usize = 10;
const MOST_STEPS: usize = 6000;

/// A climb is looked at after each stretch of this many steps, and ends if that has gained little.
const STRETCH: usize = 200;
const LITTLE: f64 = 1.0;

/// A climb ends when its next step promises less log density than this.
const TOLERANCE: f64 = 1e-6;

/// Evaluates what is climbed at the trial position.
#[simd]
pub fn evaluate<S: Simd>(simd: S, chains: &mut Chains<'_, S>) {
    let Chains { density, walls, trial, .. } = chains;
    trial.value = density.evaluate(simd, &trial.x, &mut trial.gradient, Need::Estimate);
    trial.value += walls.barrier(simd, density.shares(), &mut trial.gradient);
    for &(index, _) in &density.coordinates.held {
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

/// Climbs from the trial position, and leaves the chains at the top.
#[simd]
pub fn climb<S: Simd>(simd: S, chains: &mut Chains<'_, S>) {
    let (size, zero) = (chains.current.x.len(), splat(simd, 0.0));
    evaluate(simd, chains);
    chains.current.clone_from(&chains.trial);
    let mut pairs: Vec<Pair<S>> = Vec::with_capacity(MEMORY);
    let (mut direction, mut scale, mut length) = (zeros(simd, size), zero + 1.0, zero + 1.0);
    let mut before = chains.current.value;
    for done in 1..=MOST_STEPS {
        if done % STRETCH == 0 {
            if (chains.current.value - before).simd_gt(LITTLE).all_false() {
                break;
            }
            before = chains.current.value;
        }
        let promise = aim(&mut pairs, scale, &chains.current.gradient, &mut direction);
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
        evaluate(simd, chains);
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
        let product = dot(&pair.step, &pair.fall);
        let curved = product.simd_gt(1e-100);
        pair.weight = curved.select(1.0 / product, zero);
        scale = curved.select(product / dot(&pair.fall, &pair.fall), better.select(scale * 2.0, scale));
        length = better.select((length * 4.0).min(1.0), length * 0.25);
        pairs.push(pair);
        chains.current.take(better, &chains.trial);
    }
}

/// The two-loop recursion. Returns the slope along the direction.
#[inline(always)]
fn aim<S: Simd>(pairs: &mut [Pair<S>], scale: Lanes<S>, gradient: &[Lanes<S>], direction: &mut [Lanes<S>]) -> Lanes<S> {
    direction.copy_from_slice(gradient);
    for pair in pairs.iter_mut().rev() {
        pair.coefficient = pair.weight * dot(&pair.step, direction);
        add_scaled(direction, -pair.coefficient, &pair.fall);
    }
    for entry in direction.iter_mut() {
        *entry *= scale;
    }
    for pair in pairs.iter() {
        add_scaled(direction, pair.coefficient - pair.weight * dot(&pair.fall, direction), &pair.step);
    }
    dot(direction, gradient)
}

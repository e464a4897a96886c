//! The chains' positions, and the Metropolis decision that every kind of move ends with.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::walls::Walls;
use crate::density::{Density, Form, Need};
use crate::lanes::{Lanes, Mask, copy_where, splat, zeros};
use crate::random::Random;

/// A position of each chain, with the log density and its gradient there.
#[derive(Clone)]
pub struct Point<S: Simd> {
    pub x: Vec<Lanes<S>>,
    pub gradient: Vec<Lanes<S>>,
    pub value: Lanes<S>,
}

impl<S: Simd> Point<S> {
    pub fn new(simd: S, size: usize) -> Self {
        Self { x: zeros(simd, size), gradient: zeros(simd, size), value: splat(simd, 0.0) }
    }

    /// Takes the lanes of `other` that `mask` picks.
    #[inline(always)]
    pub fn take(&mut self, mask: Mask<S>, other: &Self) {
        copy_where(mask, &mut self.x, &other.x);
        copy_where(mask, &mut self.gradient, &other.gradient);
        self.value = mask.select(other.value, self.value);
    }
}

/// Four chains on one density.
pub struct Chains<'m, S: Simd> {
    pub density: Density<'m, S>,
    pub walls: Walls,
    pub random: Random,
    pub current: Point<S>,
    /// Where a move would go.
    pub trial: Point<S>,
}

impl<'m, S: Simd> Chains<'m, S> {
    pub fn new(density: Density<'m, S>, random: Random) -> Self {
        let point = Point::new(density.simd, density.coordinates.size);
        Self { walls: Walls::new(&density), density, random, current: point.clone(), trial: point }
    }

    /// Evaluates the trial position. Its value is minus infinity outside the walls.
    #[inline(always)]
    pub fn evaluate_trial(&mut self, simd: S) {
        let value = self.density.evaluate(simd, &self.trial.x, &mut self.trial.gradient, Need::Exact);
        self.trial.value = self.walls.inside(simd, self.density.shares()).select(value, splat(simd, f64::NEG_INFINITY));
    }

    /// Moves each chain to its trial with probability `e^gain`. A failed density is a rejection.
    #[inline(always)]
    pub fn decide(&mut self, simd: S, gain: Lanes<S>) -> Mask<S> {
        let mut threshold = splat(simd, 0.0);
        threshold.fill_with(|| -self.random.exponential());
        let accepted = gain.simd_gt(threshold) & gain.is_finite();
        self.current.take(accepted, &self.trial);
        accepted
    }

    /// A Metropolis–Hastings step to the trial position, with the log ratio of the proposal
    /// densities or the log Jacobian.
    #[simd]
    pub fn propose(&mut self, simd: S, correction: Lanes<S>) -> Mask<S> {
        self.evaluate_trial(simd);
        self.decide(simd, self.trial.value - self.current.value + correction)
    }

    /// A standard normal number for each chain.
    #[inline(always)]
    pub fn normal(&mut self, simd: S) -> Lanes<S> {
        let random = &mut self.random;
        Lanes::simd_from(simd, [random.normal(), random.normal(), random.normal(), random.normal()])
    }

    /// Puts the trial of one chain at a random diet within the walls, or at random anchors. The less
    /// the `evenness`, the more one source dominates; at 1 all diets are about equally likely.
    pub fn scatter_shares(&mut self, chain: usize, evenness: f64) {
        let (model, coordinates) = (self.density.model, &self.density.coordinates);
        let x = self.trial.x[..coordinates.shares].iter_mut().map(|x| &mut x[chain]);
        if let Form::Anchors(_) = coordinates.form {
            return x.for_each(|x| *x = self.random.normal() / evenness.sqrt());
        }
        let mut shares = self.random.dirichlet(&vec![evenness; model.inner_diet.len()]);
        for pull in (0..=20).map(|step| (0.02 + 0.05 * f64::from(step)).min(1.0)) {
            shares.iter_mut().zip(&model.inner_diet).for_each(|(share, inner)| *share += pull * (inner - *share));
            if model.allows(&shares) {
                break;
            }
        }
        x.zip(shares).for_each(|(x, share)| *x = if coordinates.linear() { share } else { libm::log(share) });
    }
}

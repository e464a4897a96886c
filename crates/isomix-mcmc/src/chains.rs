//! The chains' positions, and the Metropolis decision that every kind of move ends with.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{Lanes, Mask, copy_where, splat, zeros};
use crate::random::Random;
use crate::target::{Layout, Metered, Need, Target};

/// A position of each chain, with the log density and its gradient there.
#[derive(Clone)]
pub struct Point<S: Simd> {
    /// The coordinates.
    pub x: Vec<Lanes<S>>,
    pub(crate) gradient: Vec<Lanes<S>>,
    pub(crate) value: Lanes<S>,
}

impl<S: Simd> Point<S> {
    /// Takes the lanes of `other` that `mask` picks.
    #[inline(always)]
    pub(crate) fn take(&mut self, mask: Mask<S>, other: &Self) {
        copy_where(mask, &mut self.x, &other.x);
        copy_where(mask, &mut self.gradient, &other.gradient);
        self.value = mask.select(other.value, self.value);
    }
}

/// Four chains on one target.
pub struct Chains<'t, S: Simd> {
    /// The vector instructions in use.
    pub simd: S,
    pub(crate) density: Metered<'t, S>,
    pub(crate) layout: Layout,
    /// The one stream of random numbers.
    pub random: Random,
    /// Where the chains are.
    pub current: Point<S>,
    /// Where a move would take them.
    pub trial: Point<S>,
}

impl<'t, S: Simd> Chains<'t, S> {
    /// Chains that have no position yet.
    pub fn new(simd: S, target: &'t mut dyn Target<S>, random: Random) -> Self {
        let layout = target.layout();
        let point = Point { x: zeros(simd, layout.size), gradient: zeros(simd, layout.size), value: splat(simd, 0.0) };
        let density = Metered { target, evaluations: 0, work: 0.0 };
        Self { simd, density, layout, random, current: point.clone(), trial: point }
    }

    /// Evaluates the trial position. Its value is minus infinity outside the walls.
    #[inline(always)]
    pub(crate) fn evaluate_trial(&mut self, simd: S) {
        let value = self.density.evaluate(simd, &self.trial.x, &mut self.trial.gradient, Need::Exact);
        let inside = self.layout.walls.inside(simd, self.density.target.proportions());
        self.trial.value = inside.select(value, splat(simd, f64::NEG_INFINITY));
    }

    /// Evaluates the current position again, after it or the target has changed.
    pub(crate) fn evaluate_current(&mut self, need: Need) {
        self.current.value = self.density.evaluate(self.simd, &self.current.x, &mut self.current.gradient, need);
    }

    /// Starts the chains at the trial position.
    pub fn start(&mut self) {
        self.evaluate_trial(self.simd);
        self.current.clone_from(&self.trial);
    }

    /// Moves each chain to its trial with probability `min(1, e^log_ratio)`. A failed density is a rejection.
    #[inline(always)]
    pub(crate) fn accept(&mut self, simd: S, log_ratio: Lanes<S>) -> Mask<S> {
        let mut threshold = splat(simd, 0.0);
        threshold.fill_with(|| -self.random.exponential());
        let accepted = log_ratio.simd_gt(threshold) & log_ratio.is_finite();
        self.current.take(accepted, &self.trial);
        accepted
    }

    /// A Metropolis–Hastings step to the trial position, with the log ratio of the proposal
    /// densities or the log Jacobian. Returns the chains that moved.
    #[simd]
    pub fn propose(&mut self, simd: S, correction: Lanes<S>) -> Mask<S> {
        self.evaluate_trial(simd);
        self.accept(simd, self.trial.value - self.current.value + correction)
    }

    /// A standard normal number for each chain.
    #[inline(always)]
    pub(crate) fn normal(&mut self, simd: S) -> Lanes<S> {
        let random = &mut self.random;
        Lanes::simd_from(simd, [random.normal(), random.normal(), random.normal(), random.normal()])
    }
}

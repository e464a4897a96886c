//! Coordinates that straighten the slab in which the data confine a well-measured diet.
//!
//! In log ratios that slab is thin and curved. An effect `u = B s + N v` is therefore split between
//! the orthonormal directions `B` in which the sources differ, and the rest `N`. The rest is
//! non-centred, `v = τ z`. The measured part is whatever tilts the diet `p = softmax(a + u)` to
//!
//! `Bᵀ p + R s = t + σ z`,
//!
//! where `a` is the other effects, `t` is where the data put `Bᵀ p`, and `σ` is the slab's thickness.
//! The diagonal ridge `R` stands for the prior, so that `s` tends to `τ z` as τ or the information
//! falls. The left side is the gradient of a convex function, so Newton's method finds the one root.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::gaussian::invert;
use super::slab::Slab;
use super::with_sources;
use crate::lanes::{Lanes, add_scaled, dot, ln, softmax, splat, zeros};

/// Newton's method stops after a step this small, which leaves an error of about its square.
const TOLERANCE: f64 = 1e-8;

/// Inside a trajectory it also stops after a step this small beside the slab's thickness.
const SLOPE_TOLERANCE: f64 = 5e-4;

const MOST_STEPS: usize = 40;

/// A search starts anew when the last root was farther than this from zero.
const WILD: f64 = 15.0;

/// One measured direction at the last point.
#[derive(Clone, Copy)]
struct Aim<S: Simd> {
    /// The variance of what the data say about `s`.
    doubt: Lanes<S>,
    /// The SD of `s` given everything else.
    sd: Lanes<S>,
    ridge: Lanes<S>,
    /// `σ`.
    thickness: Lanes<S>,
    /// `t + σ z`.
    goal: Lanes<S>,
    /// `Bᵀ p`.
    centre: Lanes<S>,
}

/// An effect's prior SD, and the derivative by its logarithm.
#[derive(Clone, Copy)]
pub struct Spread<S: Simd> {
    pub sd: Lanes<S>,
    pub precision: Lanes<S>,
    pub slope: Lanes<S>,
}

/// Computes one effect from its coordinates.
pub struct Tilt<S: Simd> {
    pub slab: Slab,
    /// `s` and then `v`. The next search for `s` starts from the last.
    values: Vec<Lanes<S>>,
    aims: Vec<Aim<S>>,
    /// By source, `a + N v` at the last point.
    logs: Vec<Lanes<S>>,
    shares: Vec<Lanes<S>>,
    /// Direction after direction of `p (B − Bᵀ p)` by source: the derivatives of `Bᵀ p` by the logs.
    responses: Vec<Lanes<S>>,
    /// `(H + R)⁻¹`, where `H` is the covariance of `B` over the diet.
    inverse: Vec<Lanes<S>>,
    /// By measured direction, a right side and its solution.
    right: Vec<Lanes<S>>,
    solution: Vec<Lanes<S>>,
    slope_tolerance: f64,
}

impl<S: Simd> Tilt<S> {
    pub fn new(simd: S, slab: Slab) -> Self {
        let (sources, measured, zero) = (slab.presence.len(), slab.measured.len(), splat(simd, 0.0));
        let thinnest = slab.measured.iter().map(|measured| measured.doubt.sqrt()).fold(1.0, f64::min);
        Self {
            values: zeros(simd, sources - 1),
            aims: vec![Aim { doubt: zero, sd: zero, ridge: zero, thickness: zero, goal: zero, centre: zero }; measured],
            logs: zeros(simd, sources),
            shares: zeros(simd, sources),
            responses: zeros(simd, measured * sources),
            inverse: zeros(simd, measured * measured),
            right: zeros(simd, measured),
            solution: zeros(simd, measured),
            slope_tolerance: (SLOPE_TOLERANCE * thinnest).max(TOLERANCE),

            slab,
        }
    }

    /// Rough nanoseconds for one gradient.
    pub fn cost(&self) -> f64 {
        let (sources, measured) = (self.logs.len() as f64, self.aims.len() as f64);
        let solving = if self.aims.is_empty() { 0.0 } else { 100.0 + sources * (10.0 + measured * (3.0 + measured)) };
        solving + sources * (sources + self.slab.parents.len() as f64)
    }

    /// Writes the effect's log ratios. With `valued`, returns the log Jacobian, and the log prior of a
    /// group effect.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        spreads: &[Spread<S>],
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        with_sources!(self.logs.len(), (ROOM, sources) => {
            self.forward_sized(simd, &mut [splat(simd, 0.0); ROOM][..sources], x, spreads, inputs, valued)
        })
    }

    #[inline(always)]
    fn forward_sized(
        &mut self,
        simd: S,
        logs: &mut [Lanes<S>],
        x: &[Lanes<S>],
        spreads: &[Spread<S>],
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        let (width, measured, spread) = (logs.len() - 1, self.aims.len(), spreads[self.slab.spread]);
        let (x, mut sum) = (&x[self.slab.offset..][..width], splat(simd, 0.0));
        self.prepare(simd, spreads, inputs, logs);
        for (i, &x) in x.iter().enumerate().skip(measured) {
            self.values[i] = x * spread.sd;
            add_scaled(&mut logs[..width], self.values[i], self.slab.direction(i));
        }
        for (aim, &x) in self.aims.iter_mut().zip(x) {
            aim.goal = aim.thickness.mul_add(x, aim.goal);
        }
        if measured > 0 {
            self.foresee(simd, logs);
            sum -= self.solve(simd, logs, valued);
        }
        let ratios = &mut logs[..width];
        ratios.fill(splat(simd, 0.0));
        for (i, &value) in self.values[..width].iter().enumerate() {
            add_scaled(ratios, value, self.slab.direction(i));
        }
        inputs[self.slab.slot..][..width].copy_from_slice(ratios);
        if valued {
            for aim in &self.aims {
                sum += ln(aim.thickness / spread.sd);
            }
            sum -= dot(&self.values, &self.values) * spread.precision * (0.5 * f64::from(self.slab.is_level));
        }
        sum
    }

    /// Writes the other effects to `logs`, and sets the aims to what they are at `z = 0`.
    #[inline(always)]
    fn prepare(&mut self, simd: S, spreads: &[Spread<S>], inputs: &[Lanes<S>], logs: &mut [Lanes<S>]) {
        let (slab, sources, precision) = (&self.slab, logs.len(), spreads[self.slab.spread].precision);
        for (log, &presence) in logs.iter_mut().zip(&slab.presence[..sources]) {
            *log = splat(simd, presence);
        }
        for &(slot, weight) in &slab.parents {
            add_scaled(&mut logs[..sources - 1], splat(simd, weight), &inputs[slot..]);
        }
        let mut shared_doubt = splat(simd, 0.0);
        for &(spread, weight) in &slab.children {
            shared_doubt += spreads[spread].sd * spreads[spread].sd * weight;
        }
        for (aim, measured) in self.aims.iter_mut().zip(&slab.measured) {
            aim.doubt = shared_doubt + measured.doubt;
            aim.sd = (aim.doubt / aim.doubt.mul_add(precision, 1.0)).sqrt();
            // The second term bends `s` from logarithmic to linear where the diet nears the polygon's edge.
            aim.ridge = aim.doubt.mul_add(precision, aim.doubt.sqrt()) * measured.response;
            aim.thickness = (aim.ridge + measured.response) * aim.sd;
            aim.goal = splat(simd, measured.target);
        }
        for (slot, follows) in slab.following() {
            let mean = dot(&inputs[slot..][..sources], &slab.diet);
            for (aim, &follows) in self.aims.iter_mut().zip(follows) {
                aim.goal = mean.mul_add(follows, aim.goal);
            }
        }
    }

    /// Moves `s` from the last root to where the tangent there expects the new one.
    #[inline(always)]
    fn foresee(&mut self, simd: S, logs: &[Lanes<S>]) {
        let (sources, measured, mut size) = (logs.len(), self.aims.len(), splat(simd, 0.0));
        let moves = &mut self.logs[..sources];
        for (last, &log) in moves.iter_mut().zip(logs) {
            *last = log - *last;
        }
        for (i, aim) in self.aims.iter().enumerate() {
            let centre = aim.centre + dot(moves, &self.responses[i * sources..]);
            self.right[i] = aim.goal - centre - aim.ridge * self.values[i];
        }
        moves.copy_from_slice(logs);
        self.step(simd);
        for value in &self.values[..measured] {
            size += value.abs();
        }
        for value in &mut self.values[..measured] {
            *value = size.simd_lt(WILD).select(*value, splat(simd, 0.0));
        }
    }

    /// Finds `s`, or leaves NaN. With `valued`, returns `ln |H + R|`. Uses `room` for the shares.
    #[inline(always)]
    fn solve(&mut self, simd: S, room: &mut [Lanes<S>], valued: bool) -> Lanes<S> {
        let (sources, measured, mut steps) = (room.len(), self.aims.len(), 0);
        loop {
            room.copy_from_slice(&self.logs[..sources]);
            for i in 0..measured {
                add_scaled(&mut room[..sources - 1], self.values[i], self.slab.direction(i));
            }
            softmax(room);
            self.linearise(room);
            let log_determinant = invert(simd, measured, &mut self.inverse, &mut self.solution, valued);
            let unsolved = self.step(simd).simd_gt(if valued { TOLERANCE } else { self.slope_tolerance });
            steps += 1;
            if unsolved.all_false() || steps == MOST_STEPS {
                self.values[0] = unsolved.select(splat(simd, f64::NAN), self.values[0]);
                self.shares[..sources].copy_from_slice(room);
                return log_determinant;
            }
        }
    }

    /// Writes `H + R` and what the equation lacks at these shares.
    #[inline(always)]
    fn linearise(&mut self, shares: &[Lanes<S>]) {
        let (sources, measured) = (shares.len(), self.aims.len());
        for (i, aim) in self.aims.iter_mut().enumerate() {
            let (direction, responses) =
                (&self.slab.direction(i)[..sources], &mut self.responses[i * sources..][..sources]);
            aim.centre = dot(shares, direction);
            for k in 0..sources {
                responses[k] = (direction[k] - aim.centre) * shares[k];
            }
            for j in 0..=i {
                self.inverse[i * measured + j] = dot(&responses[..sources - 1], self.slab.direction(j));
            }
            self.inverse[i * measured + i] += aim.ridge;
            self.right[i] = aim.goal - aim.centre - aim.ridge * self.values[i];
        }
    }

    /// Takes Newton's step, and returns a bound on how far it would move a log ratio.
    #[inline(always)]
    fn step(&mut self, simd: S) -> Lanes<S> {
        let (measured, mut length, mut damping) = (self.aims.len(), splat(simd, 0.0), splat(simd, 1.0));
        for (step, row) in self.solution.iter_mut().zip(self.inverse.chunks_exact(measured)) {
            *step = dot(&self.right, row);
            length += step.abs() * std::f64::consts::SQRT_2;
        }
        // In a softmax, a step of about the logarithm of Newton's always goes downhill.
        let far = length.simd_gt(1.0);
        if far.any_true() {
            damping = far.select((ln(length) + 1.0) / length, damping);
        }
        add_scaled(&mut self.values[..measured], damping, &self.solution);
        length
    }

    /// Turns the derivatives by the log ratios into those by the coordinates, and adds to those by the
    /// other effects, the spreads and the sources' means.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        spreads: &mut [Spread<S>],
        slopes: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        with_sources!(self.logs.len(), (ROOM, sources) => {
            self.backward_sized(simd, &mut [splat(simd, 0.0); ROOM][..sources], x, spreads, slopes, gradient);
        });
    }

    #[inline(always)]
    fn backward_sized(
        &mut self,
        simd: S,
        by_log: &mut [Lanes<S>],
        x: &[Lanes<S>],
        spreads: &mut [Spread<S>],
        slopes: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        let (width, measured, spread) = (by_log.len() - 1, self.aims.len(), spreads[self.slab.spread]);
        let (x, gradient) = (&x[self.slab.offset..][..width], &mut gradient[self.slab.offset..][..width]);
        let (values, prior) = (&self.values[..width], spread.precision * f64::from(self.slab.is_level));
        let mut by_spread = dot(values, values) * prior - measured as f64;
        for (i, by_value) in gradient.iter_mut().enumerate() {
            *by_value = dot(&slopes[self.slab.slot..][..width], self.slab.direction(i)) - values[i] * prior;
        }
        self.pass_root(gradient, by_log);
        for (i, gradient) in gradient.iter_mut().enumerate().skip(measured) {
            let by_value = *gradient + dot(&by_log[..width], self.slab.direction(i));
            by_spread += by_value * self.values[i];
            *gradient = by_value * spread.sd;
        }
        let mut by_shared_doubt = splat(simd, 0.0);
        for (i, (aim, direction)) in self.aims.iter().zip(&self.slab.measured).enumerate() {
            gradient[i] = self.solution[i] * aim.thickness;
            let by_log_thickness = gradient[i] * x[i] + 1.0;
            let by_ridge = by_log_thickness * aim.sd / aim.thickness
                - (self.solution[i] * self.values[i] + self.inverse[i * measured + i]);
            let (by_variance, by_ridge) = (by_log_thickness * aim.sd * aim.sd, by_ridge * direction.response);
            by_spread += (by_variance - by_ridge * aim.doubt * 2.0) * spread.precision;
            if !self.slab.children.is_empty() {
                by_shared_doubt += by_variance * 0.5 / (aim.doubt * aim.doubt)
                    + by_ridge * (spread.precision + 0.5 / aim.doubt.sqrt());
            }
        }
        spreads[self.slab.spread].slope += by_spread;
        for &(child, weight) in &self.slab.children {
            let child = &mut spreads[child];
            child.slope += by_shared_doubt * child.sd * child.sd * (2.0 * weight);
        }
        for &(slot, weight) in &self.slab.parents {
            add_scaled(&mut slopes[slot..][..width], splat(simd, weight), by_log);
        }
        for (slot, follows) in self.slab.following() {
            add_scaled(&mut slopes[slot..][..=width], dot(&self.solution, follows), &self.slab.diet);
        }
    }

    /// Given the derivatives by `s`, writes those by the goals to `solution` and those by the logs to
    /// `by_log`. Both include `−ln |H + R|`.
    #[inline(always)]
    fn pass_root(&mut self, by_value: &[Lanes<S>], by_log: &mut [Lanes<S>]) {
        let (sources, measured) = (by_log.len(), self.aims.len());
        // ∂ ln |H + R| / ∂ log_k = p_k (q_k − Σ p q), where q_k = d_kᵀ (H + R)⁻¹ d_k and d = B − Bᵀ p
        for (i, aim) in self.aims.iter().enumerate() {
            let direction = &self.slab.direction(i)[..sources];
            for j in 0..=i {
                let entry = self.inverse[i * measured + j] * if i == j { -1.0 } else { -2.0 };
                for (k, &response) in self.responses[j * sources..][..sources].iter().enumerate() {
                    by_log[k] = (entry * (direction[k] - aim.centre)).mul_add(response, by_log[k]);
                }
            }
        }
        let mut total = by_log[0];
        for &slope in &by_log[1..] {
            total += slope;
        }
        add_scaled(by_log, -total, &self.shares);
        for (i, right) in self.right.iter_mut().enumerate() {
            *right = by_value[i] + dot(by_log, self.slab.direction(i));
        }
        for i in 0..measured {
            self.solution[i] = dot(&self.right, &self.inverse[i * measured..]);
            add_scaled(by_log, -self.solution[i], &self.responses[i * sources..]);
        }
    }

    /// Writes the coordinates at which [`Self::forward`] gives the log ratios that `inputs` has.
    pub fn locate(&mut self, simd: S, spreads: &[Spread<S>], inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        let (width, mut shares) = (self.values.len(), self.shares.clone());
        let (ratios, x) = (&inputs[self.slab.slot..][..width], &mut x[self.slab.offset..][..width]);
        self.prepare(simd, spreads, inputs, &mut shares);
        for (i, x) in x.iter_mut().enumerate() {
            let direction = self.slab.direction(i);
            let mean = direction.iter().sum::<f64>() / direction.len() as f64;
            self.values[i] = dot(ratios, &direction.iter().map(|entry| entry - mean).collect::<Vec<_>>());
            *x = self.values[i] / spreads[self.slab.spread].sd;
        }
        add_scaled(&mut shares[..width], splat(simd, 1.0), ratios);
        softmax(&mut shares);
        self.linearise(&shares);
        for ((x, aim), &lacking) in x.iter_mut().zip(&self.aims).zip(&self.right) {
            *x = -lacking / aim.thickness;
        }
    }
}

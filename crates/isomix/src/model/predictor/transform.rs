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

use super::slab::{Slab, along};
use crate::lanes::{Lanes, add_scaled, dot, ln, softmax, splat, zeros};
use crate::model::math::gaussian::invert;
use crate::model::math::with_sources;

/// Newton's method stops after a step this small, which leaves an error of about its square.
const TOLERANCE: f64 = 1e-8;

/// Inside a trajectory it also stops after a step this small beside the slab's thickness.
const GRADIENT_TOLERANCE: f64 = 5e-4;

const MOST_STEPS: usize = 40;

/// A search starts anew when the last root was farther than this from zero. Otherwise a chain could creep to a root that
/// no later search finds again.
const FARTHEST_START: f64 = 15.0;

/// One measured direction at the last point.
#[derive(Clone, Copy)]
struct Axis<S: Simd> {
    /// The variance of what the data say about `s`.
    uncertainty: Lanes<S>,
    /// The SD of `s` given everything else.
    sd: Lanes<S>,
    ridge: Lanes<S>,
    /// `σ`.
    thickness: Lanes<S>,
    /// `t + σ z`.
    target: Lanes<S>,
    /// `Bᵀ p`.
    centre: Lanes<S>,
}

/// An effect's prior SD, and the derivative by its logarithm.
#[derive(Clone, Copy)]
pub struct PriorScale<S: Simd> {
    pub sd: Lanes<S>,
    pub precision: Lanes<S>,
    pub adjoint: Lanes<S>,
}

/// Computes one effect from its coordinates.
#[derive(Clone)]
pub struct SlabTransform<S: Simd> {
    pub slab: Slab,
    /// `s` and then `v`. The next search for `s` starts from the last.
    values: Vec<Lanes<S>>,
    axes: Vec<Axis<S>>,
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
    gradient_tolerance: f64,
}

impl<S: Simd> SlabTransform<S> {
    pub fn new(simd: S, slab: Slab) -> Self {
        let (sources, measured, zero) = (slab.presence.len(), slab.measured.len(), splat(simd, 0.0));
        let thinnest = slab.measured.iter().map(|measured| measured.uncertainty.sqrt()).fold(1.0, f64::min);
        Self {
            values: zeros(simd, sources - 1),
            axes: vec![
                Axis { uncertainty: zero, sd: zero, ridge: zero, thickness: zero, target: zero, centre: zero };
                measured
            ],
            logs: zeros(simd, sources),
            shares: zeros(simd, sources),
            responses: zeros(simd, measured * sources),
            inverse: zeros(simd, measured * measured),
            right: zeros(simd, measured),
            solution: zeros(simd, measured),
            gradient_tolerance: (GRADIENT_TOLERANCE * thinnest).max(TOLERANCE),
            slab,
        }
    }

    /// Rough nanoseconds for one gradient.
    pub fn cost(&self) -> f64 {
        let (sources, measured) = (self.logs.len() as f64, self.axes.len() as f64);
        let solving = if self.axes.is_empty() { 0.0 } else { 100.0 + sources * (10.0 + measured * (3.0 + measured)) };
        solving + sources * (sources + self.slab.parents.len() as f64)
    }

    /// Writes the effect's log ratios. If `with_value` is set, returns the log Jacobian, and the log prior of a
    /// group effect.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        scales: &[PriorScale<S>],
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        with_sources!(self.logs.len(), (CAPACITY, sources) => {
            self.forward_sized(simd, &mut [splat(simd, 0.0); CAPACITY][..sources], x, scales, inputs, with_value)
        })
    }

    #[inline(always)]
    fn forward_sized(
        &mut self,
        simd: S,
        logs: &mut [Lanes<S>],
        x: &[Lanes<S>],
        scales: &[PriorScale<S>],
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let (width, measured, scale) = (logs.len() - 1, self.axes.len(), scales[self.slab.scale]);
        let (x, mut sum) = (&x[self.slab.offset..][..width], splat(simd, 0.0));
        self.prepare(simd, scales, inputs, logs);
        for (i, &x) in x.iter().enumerate().skip(measured) {
            self.values[i] = x * scale.sd;
            add_scaled(&mut logs[..width], self.values[i], self.slab.direction(i));
        }
        for (axis, &x) in self.axes.iter_mut().zip(x) {
            axis.target = axis.thickness.mul_add(x, axis.target);
        }
        if measured > 0 {
            self.extrapolate_root(simd, logs);
            sum -= self.solve(simd, logs, with_value);
        }
        let ratios = &mut logs[..width];
        ratios.fill(splat(simd, 0.0));
        for (i, &value) in self.values[..width].iter().enumerate() {
            add_scaled(ratios, value, self.slab.direction(i));
        }
        inputs[self.slab.slot..][..width].copy_from_slice(ratios);
        if with_value {
            for axis in &self.axes {
                sum += ln(axis.thickness / scale.sd);
            }
            sum -= dot(&self.values, &self.values) * scale.precision * (0.5 * f64::from(self.slab.is_level));
        }
        sum
    }

    /// Writes the other effects to `logs`, and sets the axes to what they are at `z = 0`.
    #[inline(always)]
    fn prepare(&mut self, simd: S, scales: &[PriorScale<S>], inputs: &[Lanes<S>], logs: &mut [Lanes<S>]) {
        let (slab, sources, precision) = (&self.slab, logs.len(), scales[self.slab.scale].precision);
        for (log, &presence) in logs.iter_mut().zip(&slab.presence[..sources]) {
            *log = splat(simd, presence);
        }
        for &(slot, weight) in &slab.parents {
            add_scaled(&mut logs[..sources - 1], splat(simd, weight), &inputs[slot..]);
        }
        let mut shared_variance = splat(simd, 0.0);
        for &(scale, weight) in &slab.children {
            shared_variance += scales[scale].sd * scales[scale].sd * weight;
        }
        for (axis, measured) in self.axes.iter_mut().zip(&slab.measured) {
            axis.uncertainty = shared_variance + measured.uncertainty;
            axis.sd = (axis.uncertainty / axis.uncertainty.mul_add(precision, 1.0)).sqrt();
            // The second term bends `s` from logarithmic to linear where the diet nears the polygon's edge.
            axis.ridge = axis.uncertainty.mul_add(precision, axis.uncertainty.sqrt()) * measured.response;
            axis.thickness = (axis.ridge + measured.response) * axis.sd;
            axis.target = splat(simd, measured.target);
        }
        for (slot, sensitivity) in slab.sensitivities() {
            let mean = dot(&inputs[slot..][..sources], &slab.diet);
            for (axis, &sensitivity) in self.axes.iter_mut().zip(sensitivity) {
                axis.target = mean.mul_add(sensitivity, axis.target);
            }
        }
    }

    /// Moves `s` from the last root to where the tangent there expects the new one.
    #[inline(always)]
    fn extrapolate_root(&mut self, simd: S, logs: &[Lanes<S>]) {
        let (sources, measured, mut size) = (logs.len(), self.axes.len(), splat(simd, 0.0));
        let moves = &mut self.logs[..sources];
        for (last, &log) in moves.iter_mut().zip(logs) {
            *last = log - *last;
        }
        for (i, axis) in self.axes.iter().enumerate() {
            let centre = axis.centre + dot(moves, &self.responses[i * sources..]);
            self.right[i] = axis.target - centre - axis.ridge * self.values[i];
        }
        moves.copy_from_slice(logs);
        self.step(simd);
        for value in &self.values[..measured] {
            size += value.abs();
        }
        for value in &mut self.values[..measured] {
            *value = size.simd_lt(FARTHEST_START).select(*value, splat(simd, 0.0));
        }
    }

    /// Finds `s`, or leaves NaN. If `with_value` is set, returns `ln |H + R|`. Uses `scratch` for the shares.
    #[inline(always)]
    fn solve(&mut self, simd: S, scratch: &mut [Lanes<S>], with_value: bool) -> Lanes<S> {
        let (sources, measured, mut steps) = (scratch.len(), self.axes.len(), 0);
        loop {
            scratch.copy_from_slice(&self.logs[..sources]);
            for i in 0..measured {
                add_scaled(&mut scratch[..sources - 1], self.values[i], self.slab.direction(i));
            }
            softmax(scratch);
            self.linearise(scratch);
            let log_determinant = invert(simd, measured, &mut self.inverse, &mut self.solution, with_value);
            let unsolved = self.step(simd).simd_gt(if with_value { TOLERANCE } else { self.gradient_tolerance });
            steps += 1;
            if unsolved.all_false() || steps == MOST_STEPS {
                self.values[0] = unsolved.select(splat(simd, f64::NAN), self.values[0]);
                self.shares[..sources].copy_from_slice(scratch);
                return log_determinant;
            }
        }
    }

    /// Writes `H + R` and the equation's residual at these shares.
    #[inline(always)]
    fn linearise(&mut self, shares: &[Lanes<S>]) {
        let (sources, measured) = (shares.len(), self.axes.len());
        for (i, axis) in self.axes.iter_mut().enumerate() {
            let (direction, responses) =
                (&self.slab.direction(i)[..sources], &mut self.responses[i * sources..][..sources]);
            axis.centre = dot(shares, direction);
            for k in 0..sources {
                responses[k] = (direction[k] - axis.centre) * shares[k];
            }
            for j in 0..=i {
                self.inverse[i * measured + j] = dot(&responses[..sources - 1], self.slab.direction(j));
            }
            self.inverse[i * measured + i] += axis.ridge;
            self.right[i] = axis.target - axis.centre - axis.ridge * self.values[i];
        }
    }

    /// Takes Newton's step, and returns a bound on how far it would move a log ratio.
    #[inline(always)]
    fn step(&mut self, simd: S) -> Lanes<S> {
        let (measured, mut length, mut damping) = (self.axes.len(), splat(simd, 0.0), splat(simd, 1.0));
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
    /// other effects, the scales and the sources' means.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        scales: &mut [PriorScale<S>],
        adjoints: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        with_sources!(self.logs.len(), (CAPACITY, sources) => {
            self.backward_sized(simd, &mut [splat(simd, 0.0); CAPACITY][..sources], x, scales, adjoints, gradient);
        });
    }

    #[inline(always)]
    fn backward_sized(
        &mut self,
        simd: S,
        by_log: &mut [Lanes<S>],
        x: &[Lanes<S>],
        scales: &mut [PriorScale<S>],
        adjoints: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        let (width, measured, scale) = (by_log.len() - 1, self.axes.len(), scales[self.slab.scale]);
        let (x, gradient) = (&x[self.slab.offset..][..width], &mut gradient[self.slab.offset..][..width]);
        let (values, prior) = (&self.values[..width], scale.precision * f64::from(self.slab.is_level));
        let mut by_log_scale = dot(values, values) * prior - measured as f64;
        for (i, by_value) in gradient.iter_mut().enumerate() {
            *by_value = dot(&adjoints[self.slab.slot..][..width], self.slab.direction(i)) - values[i] * prior;
        }
        self.pass_root(gradient, by_log);
        for (i, gradient) in gradient.iter_mut().enumerate().skip(measured) {
            let by_value = *gradient + dot(&by_log[..width], self.slab.direction(i));
            by_log_scale += by_value * self.values[i];
            *gradient = by_value * scale.sd;
        }
        let mut by_shared_variance = splat(simd, 0.0);
        for (i, (axis, direction)) in self.axes.iter().zip(&self.slab.measured).enumerate() {
            gradient[i] = self.solution[i] * axis.thickness;
            let by_log_thickness = gradient[i] * x[i] + 1.0;
            let by_ridge = by_log_thickness * axis.sd / axis.thickness
                - (self.solution[i] * self.values[i] + self.inverse[i * measured + i]);
            let (by_variance, by_ridge) = (by_log_thickness * axis.sd * axis.sd, by_ridge * direction.response);
            by_log_scale += (by_variance - by_ridge * axis.uncertainty * 2.0) * scale.precision;
            if !self.slab.children.is_empty() {
                by_shared_variance += by_variance * 0.5 / (axis.uncertainty * axis.uncertainty)
                    + by_ridge * (scale.precision + 0.5 / axis.uncertainty.sqrt());
            }
        }
        scales[self.slab.scale].adjoint += by_log_scale;
        for &(child, weight) in &self.slab.children {
            let child = &mut scales[child];
            child.adjoint += by_shared_variance * child.sd * child.sd * (2.0 * weight);
        }
        for &(slot, weight) in &self.slab.parents {
            add_scaled(&mut adjoints[slot..][..width], splat(simd, weight), by_log);
        }
        for (slot, sensitivity) in self.slab.sensitivities() {
            add_scaled(&mut adjoints[slot..][..=width], dot(&self.solution, sensitivity), &self.slab.diet);
        }
    }

    /// Given the derivatives by `s`, writes those by the targets to `solution` and those by the logs to
    /// `by_log`. Both include `−ln |H + R|`.
    #[inline(always)]
    fn pass_root(&mut self, by_value: &[Lanes<S>], by_log: &mut [Lanes<S>]) {
        let (sources, measured) = (by_log.len(), self.axes.len());
        // ∂ ln |H + R| / ∂ log_k = p_k (q_k − Σ p q), where q_k = d_kᵀ (H + R)⁻¹ d_k and d = B − Bᵀ p
        for (i, axis) in self.axes.iter().enumerate() {
            let direction = &self.slab.direction(i)[..sources];
            for j in 0..=i {
                let entry = self.inverse[i * measured + j] * if i == j { -1.0 } else { -2.0 };
                for (k, &response) in self.responses[j * sources..][..sources].iter().enumerate() {
                    by_log[k] = (entry * (direction[k] - axis.centre)).mul_add(response, by_log[k]);
                }
            }
        }
        let mut total = by_log[0];
        for &adjoint in &by_log[1..] {
            total += adjoint;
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

    /// Adds to the measured coordinates the part of the sources' means that their targets do not follow, after
    /// [`Self::forward`].
    pub fn add_unfollowed(&self, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        for (slot, sensitivity) in self.slab.sensitivities() {
            let mean = dot(&inputs[slot..][..self.logs.len()], &self.slab.diet);
            for (i, (axis, measured)) in self.axes.iter().zip(&self.slab.measured).enumerate() {
                x[self.slab.offset + i] += mean * (sensitivity[i] * (measured.damping - 1.0)) / axis.thickness;
            }
        }
    }

    /// Writes the coordinates at which [`Self::forward`] gives the log ratios that `inputs` has.
    pub fn unconstrain(&mut self, simd: S, scales: &[PriorScale<S>], inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        let (width, mut shares) = (self.values.len(), self.shares.clone());
        let (ratios, x) = (&inputs[self.slab.slot..][..width], &mut x[self.slab.offset..][..width]);
        self.prepare(simd, scales, inputs, &mut shares);
        for (i, x) in x.iter_mut().enumerate() {
            self.values[i] = along(ratios, self.slab.direction(i));
            *x = self.values[i] / scales[self.slab.scale].sd;
        }
        add_scaled(&mut shares[..width], splat(simd, 1.0), ratios);
        softmax(&mut shares);
        self.linearise(&shares);
        for ((x, axis), &residual) in x.iter_mut().zip(&self.axes).zip(&self.right) {
            *x = -residual / axis.thickness;
        }
    }
}

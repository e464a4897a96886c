//! The multivariate normal: `k = exp(−D / 2)`.

use fearless_simd::prelude::*;

pub(super) use crate::diagnostics::{chi_squared_tails as tails, normal_curve as curve};
use crate::lanes::{Lanes, splat};
use crate::model::part::Capabilities;
use crate::random::Random;

pub(super) const ALLOWS: Capabilities = Capabilities::ALL;
pub(super) const VARIANCE: f64 = 1.0;
pub(super) const NOTE: Option<&str> = None;
pub(super) const METHODS: &str = "tracer values were normal around the weighted mean of the sources";

pub(super) fn log_constant(tracers: f64) -> f64 {
    -0.5 * tracers * libm::log(std::f64::consts::TAU)
}

#[inline]
pub(super) fn log_kernel(distance: f64, _tracers: f64) -> f64 {
    -0.5 * distance
}

#[inline(always)]
pub(super) fn weigh<S: Simd>(distance: Lanes<S>, _tracers: f64, _with_value: bool) -> (Lanes<S>, Lanes<S>) {
    (distance * -0.5, splat(distance.simd, 1.0))
}

pub(super) fn draw_scale(_: &mut Random) -> f64 {
    1.0
}

//! The shares of the diet that has no effects, from their coordinates or log ratios, with their prior.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::coordinates::Form;
use super::{Coordinates, Slots};
use crate::lanes::{Lanes, dot, exp, ln, softmax, splat};
use crate::model::Model;

/// The shape of the gamma distribution, around 1, of the total of [`Form::Logs`].
const TOTAL_SHAPE: f64 = 4.0;

pub struct Diet<S: Simd> {
    linear: bool,
    logs: bool,
    /// The Dirichlet weights; none for a normal prior on the logarithms.
    weights: Vec<f64>,
    weight_sum: f64,
    /// The mean and the precision of each logarithm under a normal prior.
    normals: Vec<(f64, f64)>,
    /// The sum of the amounts, for [`Form::Logs`].
    total: Lanes<S>,
}

impl<S: Simd> Diet<S> {
    pub fn new(simd: S, model: &Model, coordinates: &Coordinates) -> Self {
        let weights = model.options.dirichlet.clone().unwrap_or_default();
        let normal = model.study.simmr_prior();
        Self {
            normals: normal.means.iter().zip(&normal.sds).map(|(&mean, sd)| (mean, sd.powi(-2))).collect(),
            linear: coordinates.linear(),
            logs: matches!(coordinates.form, Form::Logs),
            weight_sum: weights.iter().sum(),
            weights,
            total: splat(simd, 1.0),
        }
    }

    /// Writes the shares, and returns the log prior if it is `valued`.
    #[inline(always)]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        if !self.linear {
            return self.forward_ratios(simd, x, slots, inputs, valued);
        }
        let (mut last, mut sum) = (splat(simd, 1.0), splat(simd, 0.0));
        for (k, &weight) in self.weights.iter().enumerate() {
            inputs[k] = if k + 1 < slots.sources { x[k] } else { last };
            last -= inputs[k];
            if valued && weight != 1.0 {
                sum += (weight - 1.0) * ln(inputs[k]);
            }
        }
        sum
    }

    #[simd]
    fn forward_ratios(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        let (last, mut sum) = (slots.sources - 1, splat(simd, 0.0));
        let (shares, rest) = inputs.split_at_mut(slots.sources);
        let ratios = &mut rest[slots.intercept - slots.sources..][..last];
        if self.logs {
            for (ratio, &log) in ratios.iter_mut().zip(x) {
                *ratio = log - x[last];
            }
        }
        shares[..last].copy_from_slice(ratios);
        shares[last] = sum;
        let (top, scaled_total) = softmax(shares);
        if self.logs {
            self.total = exp(x[last] + top) * scaled_total;
        }
        if valued {
            let log_total = top + ln(scaled_total);
            if self.logs {
                sum += (x[last] + log_total - self.total) * TOTAL_SHAPE;
            }
            sum += if self.weights.is_empty() {
                self.normal_prior(simd, ratios)
            } else {
                dot(ratios, &self.weights) - log_total * self.weight_sum
            };
        }
        sum
    }

    /// The weighted mean of how far the log ratios, with the last one's zero, lie from their normal prior's means.
    #[inline(always)]
    fn offset(&self, ratios: &[Lanes<S>]) -> Lanes<S> {
        let (mut sum, mut centre, mut total) = (ratios[0] * 0.0, 0.0, 0.0);
        for (k, &(mean, precision)) in self.normals.iter().enumerate() {
            (centre, total) = (centre + mean * precision, total + precision);
            if k < ratios.len() {
                sum += ratios[k] * precision;
            }
        }
        (sum - centre) * total.recip()
    }

    /// `−Σ precision × (ratio − mean − offset)² / 2`, which integrates out the sum that the softmax ignores.
    #[inline(always)]
    fn normal_prior(&self, simd: S, ratios: &[Lanes<S>]) -> Lanes<S> {
        let (offset, mut sum) = (self.offset(ratios), splat(simd, 0.0));
        for (k, &(mean, precision)) in self.normals.iter().enumerate() {
            let gap = if k < ratios.len() { ratios[k] } else { splat(simd, 0.0) } - mean - offset;
            sum -= gap * gap * (0.5 * precision);
        }
        sum
    }

    /// Adds the prior's derivatives to those by the shares, and turns them into those by the coordinates,
    /// or by the log ratios if anchors give them.
    #[inline(always)]
    pub fn backward(&mut self, slots: &Slots, inputs: &[Lanes<S>], slopes: &mut [Lanes<S>], gradient: &mut [Lanes<S>]) {
        let (last, shares) = (slots.sources - 1, &inputs[..slots.sources]);
        if self.linear {
            for (k, &weight) in self.weights.iter().enumerate() {
                if weight != 1.0 {
                    slopes[k] += (weight - 1.0) / shares[k];
                }
            }
            for k in 0..last {
                gradient[k] = slopes[k] - slopes[last];
            }
            return;
        }
        let mean = dot(shares, slopes) + self.weight_sum;
        for k in 0..last {
            let slope = shares[k] * (slopes[k] - mean) + self.weights.get(k).map_or(0.0, |&weight| weight);
            slopes[slots.intercept + k] += slope;
        }
        let by_ratio = &mut slopes[slots.intercept..][..last];
        if self.weights.is_empty() {
            let ratios = &inputs[slots.intercept..][..last];
            let offset = self.offset(ratios);
            for k in 0..last {
                by_ratio[k] -= (ratios[k] - self.normals[k].0 - offset) * self.normals[k].1;
            }
        }
        if self.logs {
            let by_total = (1.0 - self.total) * TOTAL_SHAPE;
            gradient[last] = by_total * shares[last];
            for k in 0..last {
                gradient[k] = by_total.mul_add(shares[k], by_ratio[k]);
                gradient[last] -= by_ratio[k];
            }
        }
    }
}

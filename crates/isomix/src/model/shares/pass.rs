//! The shares from their coordinates, or from the log ratios that the predictor wrote, with their prior.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::levels;
use crate::lanes::{Lanes, dot, exp, ln, softmax, splat};
use crate::model::coordinates::{Coordinates, Form};
use crate::model::pass::{self, Need};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};

/// The shape of the gamma distribution, around 1, of the total of [`Form::Logs`].
pub(super) const TOTAL_SHAPE: f64 = 4.0;

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    linear: bool,
    logs: bool,
    /// The Dirichlet weights; none for a normal prior on the logarithms.
    weights: &'m [f64],
    weight_sum: f64,
    /// The mean and the precision of each logarithm under a normal prior.
    normals: Vec<(f64, f64)>,
    /// The sum of the amounts, for [`Form::Logs`].
    total: Lanes<S>,
    /// Where levels have priors, those take the place of all the above.
    levels: Option<levels::Pass<'m, S>>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, _): (&Coordinates, &Slots), _: &mut [Lanes<S>]) -> Self {
        let (prior, levels) = (&model.shares.diets[0], model.shares.is_by_level());
        let (weights, normal) = (prior.dirichlet.as_deref().filter(|_| !levels).unwrap_or_default(), &prior.normal);
        Self {
            levels: levels.then(|| levels::Pass::new(simd, &model.shares)),
            normals: normal.means.iter().zip(&normal.sds).map(|(&mean, sd)| (mean, sd.powi(-2))).collect(),
            linear: coordinates.linear(),
            logs: matches!(coordinates.form, Form::Logs),
            weight_sum: weights.iter().sum(),
            weights,
            total: splat(simd, 1.0),
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], slots: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        if !self.linear {
            return self.forward_ratios(simd, x, slots, inputs, need.has_value());
        }
        let (mut last, mut sum) = (splat(simd, 1.0), splat(simd, 0.0));
        for (k, &weight) in self.weights.iter().enumerate() {
            inputs[k] = if k + 1 < slots.sources { x[k] } else { last };
            last -= inputs[k];
            if need.has_value() && weight != 1.0 {
                sum += (weight - 1.0) * ln(inputs[k]);
            }
        }
        sum
    }

    /// Under [`Form::Logs`] it writes only the total's part of the gradient, and the predictor adds the log ratios'.
    #[inline(always)]
    fn backward(
        &mut self,
        simd: S,
        _: &[Lanes<S>],
        slots: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let (last, shares) = (slots.sources - 1, &inputs[..slots.sources]);
        if self.linear {
            for (k, &weight) in self.weights.iter().enumerate() {
                if weight != 1.0 {
                    adjoints[k] += (weight - 1.0) / shares[k];
                }
            }
            for k in 0..last {
                gradient[k] = adjoints[k] - adjoints[last];
            }
            return;
        }
        let mean = dot(shares, adjoints) + self.weight_sum;
        for k in 0..last {
            let by_ratio = shares[k] * (adjoints[k] - mean) + self.weights.get(k).map_or(0.0, |&weight| weight);
            adjoints[slots.intercept + k] += by_ratio;
        }
        if let Some(levels) = &self.levels {
            return levels.backward(simd, gradient);
        }
        if self.weights.is_empty() {
            let (ratios, by_ratio) = (&inputs[slots.intercept..][..last], &mut adjoints[slots.intercept..][..last]);
            let offset = self.offset(ratios);
            for k in 0..last {
                by_ratio[k] -= (ratios[k] - self.normals[k].0 - offset) * self.normals[k].1;
            }
        }
        if self.logs {
            let by_total = (1.0 - self.total) * TOTAL_SHAPE;
            for (gradient, &share) in gradient.iter_mut().zip(shares) {
                *gradient = by_total * share;
            }
        }
    }

    #[inline(always)]
    fn constrain(&self, slots: &Slots, inputs: &[Lanes<S>], _: &[Parameter], values: &mut [Lanes<S>]) {
        values.copy_from_slice(&inputs[..slots.sources]);
    }
}

impl<S: Simd> Pass<'_, S> {
    /// Where levels have priors, level after level of its shares at the last point.
    #[inline(always)]
    pub fn level_diets(&self) -> Option<&[Lanes<S>]> {
        self.levels.as_ref().map(|levels| &levels.diets[..])
    }

    #[simd]
    fn forward_ratios(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let (last, mut sum) = (slots.sources - 1, splat(simd, 0.0));
        let (shares, rest) = inputs.split_at_mut(slots.sources);
        let ratios = &rest[slots.intercept - slots.sources..][..last];
        shares[..last].copy_from_slice(ratios);
        shares[last] = sum;
        let (top, scaled_total) = softmax(shares);
        if let Some(levels) = &mut self.levels {
            return levels.forward(simd, x, with_value);
        }
        if self.logs {
            self.total = exp(x[last] + top) * scaled_total;
        }
        if with_value {
            let log_total = top + ln(scaled_total);
            if self.logs {
                sum += (x[last] + log_total - self.total) * TOTAL_SHAPE;
            }
            sum += if self.weights.is_empty() {
                self.normal_prior(simd, ratios)
            } else {
                dot(ratios, self.weights) - log_total * self.weight_sum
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
}

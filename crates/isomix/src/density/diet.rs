//! The shares of the diet that has no effects, from their coordinates, with their prior.

use fearless_simd::prelude::*;

use super::anchors::Anchors;
use super::{Coordinates, Slots};
use crate::lanes::{Lanes, ln, splat};
use crate::model::Model;

/// How the first coordinates give the shares.
pub enum Diet<S: Simd> {
    /// They are all but the last share, which have these Dirichlet weights.
    Linear(Vec<f64>),
    Anchored(Box<Anchors<S>>),
}

impl<S: Simd> Diet<S> {
    pub fn new(simd: S, model: &Model, coordinates: &Coordinates) -> Self {
        match &coordinates.frame {
            Some(frame) => Self::Anchored(Box::new(Anchors::new(simd, model, frame.clone()))),
            None => Self::Linear(model.options.dirichlet.clone().unwrap_or_default()),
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
        let weights = match self {
            Self::Anchored(anchors) => return anchors.forward(simd, x, slots, inputs, valued),
            Self::Linear(weights) => weights,
        };
        let (mut last, mut sum) = (splat(simd, 1.0), splat(simd, 0.0));
        for k in 0..weights.len() {
            inputs[k] = if k + 1 < weights.len() { x[k] } else { last };
            last -= inputs[k];
            if valued && weights[k] != 1.0 {
                sum += (weights[k] - 1.0) * ln(inputs[k]);
            }
        }
        sum
    }

    /// Turns the derivatives by the shares into those by the coordinates, and adds the prior's.
    #[inline(always)]
    pub fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, slopes): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let weights = match self {
            Self::Anchored(anchors) => return anchors.backward(simd, x, slots, (inputs, slopes), gradient),
            Self::Linear(weights) => weights,
        };
        for (k, &weight) in weights.iter().enumerate() {
            if weight != 1.0 {
                slopes[k] += (weight - 1.0) / inputs[k];
            }
        }
        let last = weights.len() - 1;
        for k in 0..last {
            gradient[k] = slopes[k] - slopes[last];
        }
    }
}

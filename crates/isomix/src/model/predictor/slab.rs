//! The thin slab in which the data confine a well-measured diet.

use fearless_simd::prelude::*;
use nalgebra::DMatrix;

use crate::lanes::{Lanes, dot};
use crate::model::Model;
use crate::model::geometry::directions;
use crate::model::slots::Slots;

/// A direction of the log shares in which the data place a diet.
#[derive(Debug, Clone)]
pub struct Measured {
    /// The variance of the direction's entries over the diet: how fast their mean responds to a tilt.
    pub response: f64,
    /// The variance of what the data say about the tilt.
    pub uncertainty: f64,
    /// Where they put that mean, apart from what follows the sources' means.
    pub target: f64,
    /// How many times as far they put it with a change in those means as the target follows.
    pub damping: f64,
}

/// What a [`super::transform::SlabTransform`] knows of its effect.
#[derive(Debug, Clone, Default)]
pub struct Slab {
    /// Of its coordinates.
    pub offset: usize,
    /// Of its log ratios.
    pub slot: usize,
    /// The index of its prior SD: a τ, or the one after the last for an anchor.
    pub scale: usize,
    pub is_level: bool,
    /// Orthonormal directions, the measured ones first, each by source and less its last entry.
    pub basis: Vec<f64>,
    pub measured: Vec<Measured>,
    /// The diet that the data suggest.
    pub diet: Vec<f64>,
    /// By source, what is added to its log share: zero unless it is absent.
    pub presence: Vec<f64>,
    /// The slots of the other effects in its diet that are known before it, with their weights.
    pub parents: Vec<(usize, f64)>,
    /// The τ of the later effects that make up for it, each with the sum of their squared weights.
    pub children: Vec<(usize, f64)>,
    /// The slot of the first tracer's source means.
    pub means: usize,
    /// Tracer after tracer of the derivative of each target by the diet's mean; empty if the sources are known.
    pub sensitivity: Vec<f64>,
}

impl Slab {
    /// An anchor that nothing is known of.
    pub fn unmeasured(model: &Model, slots: &Slots, anchor: usize) -> Self {
        let width = slots.sources - 1;
        Self {
            offset: anchor * width,
            slot: slots.anchor(anchor),
            scale: model.design.scales.len(),
            basis: against_last(&directions(&DMatrix::zeros(1, slots.sources)).1),
            presence: vec![0.0; slots.sources],
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn direction(&self, i: usize) -> &[f64] {
        &self.basis[i * self.presence.len()..][..self.presence.len()]
    }

    /// Each tracer's slot of source means, with how the targets follow the diet's mean.
    #[inline(always)]
    pub fn sensitivities(&self) -> impl Iterator<Item = (usize, &[f64])> {
        (self.means..).step_by(self.presence.len()).zip(self.sensitivity.chunks_exact(self.measured.len().max(1)))
    }
}

/// Column after column, each less its last entry.
pub fn against_last(basis: &DMatrix<f64>) -> Vec<f64> {
    let last = basis.nrows() - 1;
    (0..basis.ncols()).flat_map(|i| (0..=last).map(move |k| basis[(k, i)] - basis[(last, i)])).collect()
}

/// The part of an effect with these log `ratios` along a `direction` that is laid out so.
pub fn along<S: Simd>(ratios: &[Lanes<S>], direction: &[f64]) -> Lanes<S> {
    let mean = direction.iter().sum::<f64>() / direction.len() as f64;
    dot(ratios, &direction.iter().map(|entry| entry - mean).collect::<Vec<_>>())
}

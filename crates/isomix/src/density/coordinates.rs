//! Where each parameter stands in the vector that a sampler moves.

use std::ops::Range;

use super::anchors::Frame;
use crate::model::layout::pair_count;
use crate::model::sources::MeanError;
use crate::model::{Model, Noise};
use crate::settings::Sampler;

/// Very many anchors are cut off here. Levels are nearly independent in their coordinates.
const MOST_DENSE: usize = 256;

/// The τ that a search for modes holds.
const HELD_TAU: f64 = 0.6;

/// What the first coordinates are.
#[derive(Debug, Clone)]
pub enum Form {
    /// All but the last share, in which the data leave a straight slab.
    Shares,
    /// The logarithm of an amount of each source. Their total is no parameter of the model.
    Logs,
    /// Those of each anchor, which has one fewer than there are sources.
    Anchors(Frame),
}

impl Form {
    pub(super) fn new(model: &Model) -> Self {
        let weights = &model.options.dirichlet;
        // The moves for sparse priors, the Metropolis sampler and curved walls work on plain logarithms.
        if weights.iter().flatten().any(|&weight| weight < 1.0)
            || model.study.settings.sampler == Some(Sampler::Metropolis)
            || (weights.is_none() && !model.constraints.is_empty())
        {
            Self::Logs
        } else if weights.is_some() && model.design.effects.is_empty() {
            Self::Shares
        } else {
            Self::Anchors(Frame::new(model))
        }
    }

    pub(super) fn anchors(&self) -> usize {
        if let Self::Anchors(frame) = self { frame.rows.nrows() } else { 0 }
    }
}

/// The offsets of each block. The blocks whose correlations matter most come first, and a sampler
/// may treat the first `dense` coordinates jointly.
#[derive(Debug, Clone)]
pub struct Coordinates {
    pub form: Form,
    /// The number of coordinates of that form.
    pub shares: usize,
    pub tau: usize,
    /// ξ, ω or the diagonal of the residual covariance.
    pub noise: usize,
    pub noise_correlations: usize,
    /// Each effect that does not follow from the anchors, with the offset of its coordinates, of
    /// which it has one fewer than there are sources.
    pub effects: Vec<(usize, usize)>,
    /// The discrimination errors and source means, unless they are integrated out.
    pub means: usize,
    /// The sources' SDs, and their correlations.
    pub source_shapes: [Range<usize>; 2],
    /// The coordinates that a search for modes must hold, with their values, because the joint density
    /// peaks far from their posterior.
    pub held: Vec<(usize, f64)>,
    /// Whether it must hold the noise.
    pub holds_noise: bool,
    pub dense: usize,
    pub size: usize,
}

impl Coordinates {
    /// The layout of `model` with at most about `dense_limit` dense coordinates.
    pub(super) fn new(model: &Model, form: Form, dense_limit: usize) -> Self {
        let (sources, tracers, design) = (model.study.sources.len(), model.tracers(), &model.design);
        let anchored = |effect: &usize| matches!(&form, Form::Anchors(frame) if frame.effects.contains(effect));
        let free: Vec<usize> = (0..design.effects.len()).filter(|effect| !anchored(effect)).collect();
        let marginals = model.sources.iter().flat_map(|source| &source.marginals);
        // The fixed effects, then the effects of each τ.
        let term = |effect: usize| model.effect_scale(effect).map_or(0, |scale| scale + 1);
        let mut terms = vec![0; design.scales.len() + 1];
        free.iter().for_each(|&effect| terms[term(effect)] += sources - 1);
        let mut sizes = vec![
            if let Form::Logs = form { sources } else { form.anchors().max(1) * (sources - 1) },
            design.scales.len(),
            if matches!(model.noise, Noise::Known(_)) || model.integrates_covariance() { 0 } else { tracers },
            if model.integrates_means() { 0 } else { model.gaussian_parameters().len() },
            marginals.filter(|marginal| marginal.df > 0.0 || marginal.mean_error == MeanError::Raw).count(),
            if model.has_process() || model.integrates_covariance() { 0 } else { pair_count(tracers) },
            model.sources.iter().flat_map(|source| &source.raw).map(|block| pair_count(block.tracers.len())).sum(),
        ];
        let first_term = sizes.len();
        sizes.extend(&terms);
        let mut by_size: Vec<usize> = (first_term + 1..sizes.len()).collect();
        by_size.sort_by_key(|&block| sizes[block]);
        let order: Vec<usize> = [0, 1, 2, first_term].into_iter().chain(by_size).chain(3..first_term).collect();
        let (mut offsets, fitting) = place(&sizes, &order, dense_limit);
        let block = |block: usize, value: f64| (offsets[block]..).take(sizes[block]).map(move |index| (index, value));
        let mut held: Vec<_> = block(1, libm::log(HELD_TAU)).collect();
        // With nearly as many effects as mixtures, the joint maximum explains each exactly and has no noise.
        let counted = match model.noise {
            Noise::Moderated { .. } => design.effects.len(),
            _ if design.scales.is_empty() => 0,
            _ => free.len(),
        };
        let holds_noise = 4 * counted > model.study.mixtures.len();
        if holds_noise {
            let noise = if matches!(model.noise, Noise::Additive(_)) { -1.5 } else { 0.0 };
            held.extend(block(2, noise).chain((4..first_term).flat_map(|index| block(index, 0.0))));
        }
        let effects = free.into_iter().map(|effect| {
            let next = &mut offsets[first_term + term(effect)];
            (effect, std::mem::replace(next, *next + sources - 1))
        });
        Self {
            effects: effects.collect(),
            form,
            held,
            holds_noise,
            shares: sizes[0],
            tau: offsets[1],
            noise: offsets[2],
            means: offsets[3],

            noise_correlations: offsets[5],
            source_shapes: [4, 6].map(|block| offsets[block]..offsets[block] + sizes[block]),
            dense: fitting.min(MOST_DENSE),
            size: sizes.iter().sum(),
        }
    }

    /// Whether the first coordinates are all but the last share.
    pub fn linear(&self) -> bool {
        matches!(self.form, Form::Shares)
    }

    /// The anchors, if the first coordinates are theirs.
    pub fn frame(&self) -> Option<&Frame> {
        if let Form::Anchors(frame) = &self.form { Some(frame) } else { None }
    }
}

/// Lays blocks out in `order`, those that fit within `limit` first. Returns their offsets and the
/// size of those that fit. The shares and the τ always do.
fn place(sizes: &[usize], order: &[usize], limit: usize) -> (Vec<usize>, usize) {
    let (mut offsets, mut end, mut late) = (vec![0; sizes.len()], 0, Vec::new());
    for &block in order {
        if block < 2 || end + sizes[block] <= limit {
            offsets[block] = end;
            end += sizes[block];
        } else {
            late.push(block);
        }
    }
    let dense = end;
    for block in late {
        offsets[block] = end;
        end += sizes[block];
    }
    (offsets, dense)
}

//! Where each parameter stands in the vector that a sampler moves.

use super::anchors::Frame;
use super::effects::REFERENCE_TAU;
use crate::model::sources::MeanError;
use crate::model::{Model, Noise};
use crate::settings::Sampler;

/// Very many anchors are cut off here. Levels are nearly independent in their coordinates.
const MOST_DENSE: usize = 256;

/// The offsets of each block. The blocks whose correlations matter most come first, and a sampler
/// may treat the first `dense` coordinates jointly.
#[derive(Debug, Clone)]
pub struct Coordinates {
    /// The anchors that the first coordinates belong to. Without any, those are all but the last share.
    pub frame: Option<Frame>,
    /// The number of those coordinates.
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
    /// The sources' SDs.
    pub spreads: usize,
    pub source_correlations: usize,
    /// The coordinates that a search for modes must hold, with their values, because the joint density
    /// peaks far from their posterior.
    pub held: Vec<(usize, f64)>,
    pub dense: usize,
    pub size: usize,
}

impl Coordinates {
    /// The layout of `model` with at most about `dense_limit` dense coordinates.
    pub(super) fn new(model: &Model, dense_limit: usize) -> Self {
        let (sources, tracers, design) = (model.study.sources.len(), model.tracers(), &model.design);
        // The moves for sparse priors and the Metropolis sampler work on plain logarithms.
        let plain = model.options.dirichlet.iter().flatten().any(|&weight| weight < 1.0)
            || model.study.settings.sampler == Some(Sampler::Metropolis);
        let linear = !plain && design.effects.is_empty() && model.options.dirichlet.is_some();
        let frame = (!linear).then(|| Frame::new(model, plain));
        let anchored = |effect: &usize| frame.as_ref().is_some_and(|frame| frame.effects.contains(effect));
        let free: Vec<usize> = (0..design.effects.len()).filter(|effect| !anchored(effect)).collect();
        let pairs = |size: usize| size * size.saturating_sub(1) / 2;
        let marginals = model.sources.iter().flat_map(|source| &source.marginals);
        // The fixed effects, then the effects of each τ.
        let term = |effect: usize| model.effect_scale(effect).map_or(0, |scale| scale + 1);
        let mut terms = vec![0; design.scales.len() + 1];
        free.iter().for_each(|&effect| terms[term(effect)] += sources - 1);
        let mut sizes = vec![
            frame.as_ref().map_or(sources - 1, Frame::size),
            design.scales.len(),
            if matches!(model.noise, Noise::Known(_)) { 0 } else { tracers },
            if model.integrates_means() { 0 } else { model.gaussian_parameters().len() },
            marginals.filter(|marginal| marginal.df > 0.0 || marginal.mean_error == MeanError::Raw).count(),
            if model.has_process() { 0 } else { pairs(tracers) },
            model.sources.iter().flat_map(|source| &source.raw).map(|block| pairs(block.tracers.len())).sum(),
        ];
        let first_term = sizes.len();
        sizes.extend(&terms);
        let mut by_size: Vec<usize> = (first_term + 1..sizes.len()).collect();
        by_size.sort_by_key(|&block| sizes[block]);
        let order: Vec<usize> = [0, 1, 2, first_term].into_iter().chain(by_size).chain(3..first_term).collect();
        let (mut offsets, fitting) = place(&sizes, &order, dense_limit);
        let block = |block: usize, value: f64| (offsets[block]..).take(sizes[block]).map(move |index| (index, value));
        let mut held: Vec<_> = block(1, libm::log(REFERENCE_TAU)).collect();
        // With nearly as many effects as mixtures, the joint maximum explains each exactly and has no noise.
        if !design.scales.is_empty() && 4 * free.len() > model.study.mixtures.len() {
            let noise = if matches!(model.noise, Noise::Additive(_)) { -1.5 } else { 0.0 };
            held.extend(block(2, noise).chain((4..first_term).flat_map(|index| block(index, 0.0))));
        }
        let effects = free.into_iter().map(|effect| {
            let next = &mut offsets[first_term + term(effect)];
            (effect, std::mem::replace(next, *next + sources - 1))
        });
        Self {
            effects: effects.collect(),
            frame,
            held,
            shares: sizes[0],
            tau: offsets[1],
            noise: offsets[2],
            means: offsets[3],
            spreads: offsets[4],
            noise_correlations: offsets[5],
            source_correlations: offsets[6],
            dense: fitting.min(MOST_DENSE),
            size: sizes.iter().sum(),
        }
    }

    /// Whether the first coordinates are all but the last share.
    pub fn linear(&self) -> bool {
        self.frame.is_none()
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

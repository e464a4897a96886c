//! Where each part's blocks stand in the unconstrained vector that a sampler moves.

use std::ops::Range;

use super::Model;
use super::predictor::Frame;
use super::shares::DietPrior;
use super::{shares, sources};
use crate::base::sorting::SortShort;
use crate::settings::Sampler;

/// Very many anchors are cut off here. Levels are nearly independent in their coordinates.
pub(crate) const MOST_DENSE: usize = 256;

/// What the first coordinates are.
#[derive(Debug, Clone)]
pub enum Form {
    /// All but the last share, in which the data leave a straight slab.
    Shares,
    /// For each diet that has a prior, the logarithm of an amount of each source. Their total is no parameter of the model.
    Logs,
    /// Those of each anchor, which has one fewer than there are sources.
    Anchors(Frame),
}

impl Form {
    pub(crate) fn new(model: &Model) -> Self {
        let DietPrior { dirichlet: weights, constraints, .. } = &model.shares.diets[0];
        if model.study.sources.len() == 1 {
            return Self::Shares;
        }
        // The moves for sparse priors, the Metropolis sampler and curved walls work on plain logarithms.
        if weights.iter().flatten().any(|&weight| weight < 1.0)
            || model.study.settings.sampler == Some(Sampler::Metropolis)
            || ((weights.is_none() || !model.design.effects.is_empty()) && !constraints.is_empty())
            || model.shares.is_by_level()
            || !model.moving_constraints().is_empty()
        {
            Self::Logs
        } else if weights.is_some() && model.design.effects.is_empty() {
            Self::Shares
        } else {
            Self::Anchors(Frame::new(model))
        }
    }

    pub(crate) fn anchors(&self) -> usize {
        self.frame().map_or(0, |frame| frame.rows.nrows())
    }

    /// The anchors, if the first coordinates are theirs.
    pub(crate) fn frame(&self) -> Option<&Frame> {
        if let Self::Anchors(frame) = self { Some(frame) } else { None }
    }
}

/// Names a block of coordinates: what it holds, and a number where a part has several of that kind.
pub(crate) type Key = (&'static str, usize);

/// How much a block gains from a dense metric, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// Always dense, and the first coordinates.
    Shares,
    /// Always dense, and next to them: what their walls move with.
    Walls,
    /// Always dense.
    GroupScales,
    NoiseScales,
    FixedEffects,
    /// Among these the smallest blocks come first.
    GroupEffects,
    Means,
    Spreads,
    Correlations,
    Last,
}

/// Whether a search for modes holds a block at a value, because the joint density peaks far from its posterior.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Hold {
    Never,
    Always(f64),
    /// When the effects could explain every mixture exactly.
    WithNoise(f64),
}

/// A block of coordinates that a part asks for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub key: Key,
    pub size: usize,
    pub priority: Priority,
    pub hold: Hold,
}

/// The offsets of each block. The blocks whose correlations matter most come first, and a sampler
/// may treat the first `dense` coordinates jointly.
#[derive(Debug, Clone)]
pub struct Coordinates {
    pub form: Form,
    blocks: Vec<(Key, Range<usize>)>,
    /// The number of coordinates of that form.
    pub shares: usize,
    /// Each effect that does not follow from the anchors, with the offset of its coordinates, of
    /// which it has one fewer than there are sources.
    pub effects: Vec<(usize, usize)>,
    /// The sources' SDs, and their correlations.
    pub source_shapes: [Range<usize>; 2],
    /// The coordinates that a search for modes must hold, with their values.
    pub held: Vec<(usize, f64)>,
    /// Whether it must hold the noise.
    pub holds_noise: bool,
    pub dense: usize,
    pub size: usize,
}

impl Coordinates {
    /// The layout of `model` with at most about `dense_limit` dense coordinates.
    pub(crate) fn new(model: &Model, form: Form, dense_limit: usize) -> Self {
        let mut spans: Vec<Span> = model.parts().iter().flat_map(|part| part.coordinates(model, &form)).collect();
        spans.sort_short_by_key(|span| {
            (span.priority, if span.priority == Priority::GroupEffects { span.size } else { 0 })
        });
        let mut dense = 0;
        let (early, late): (Vec<Span>, Vec<Span>) = spans.into_iter().partition(|span| {
            let fits = span.priority <= Priority::GroupScales || dense + span.size <= dense_limit;
            dense += if fits { span.size } else { 0 };
            fits
        });
        let holds_noise = model.noise.can_be_explained_away(model);
        let (mut blocks, mut held, mut size) = (Vec::new(), Vec::new(), 0);
        for span in early.into_iter().chain(late) {
            let range = size..size + span.size;
            match span.hold {
                Hold::WithNoise(_) if !holds_noise => {}
                Hold::Always(value) | Hold::WithNoise(value) => held.extend(range.clone().map(|index| (index, value))),
                Hold::Never => {}
            }
            size = range.end;
            blocks.push((span.key, range));
        }
        let range = |key: Key| find(&blocks, key);
        Self {
            shares: range(shares::COORDINATES).len(),
            effects: model.predictor.offsets(model, &form, |key| range(key).start),
            source_shapes: [sources::SDS, sources::CORRELATIONS].map(range),
            form,
            held,
            holds_noise,
            dense: dense.min(MOST_DENSE),
            size,
            blocks,
        }
    }

    /// Where a block begins.
    pub(crate) fn offset(&self, key: Key) -> usize {
        find(&self.blocks, key).start
    }

    /// Whether the first coordinates are all but the last share.
    pub fn linear(&self) -> bool {
        matches!(self.form, Form::Shares)
    }
}

fn find(blocks: &[(Key, Range<usize>)], key: Key) -> Range<usize> {
    blocks.iter().find(|block| block.0 == key).expect("a part looks up only blocks that it asked for").1.clone()
}

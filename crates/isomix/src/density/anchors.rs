//! Coordinates that straighten the slab in which the data confine each well-measured diet.
//!
//! In log ratios that slab is thin and curved, and stiffest where a share is large. So the sampler
//! moves a few *anchor* diets instead, as many as there are contrasts plus one, from which the
//! intercept and the contrasts follow linearly. An anchor has an amount of each source, which grows
//! linearly with its coordinate above a knee and exponentially below it. The knee is the share that
//! the data can just tell from zero. The total amount is no parameter of the model, and is given a
//! gamma distribution around 1.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use indexmap::IndexMap;
use nalgebra::{DMatrix, DVector};

use super::Slots;
use crate::formula::EffectKind;
use crate::lanes::{Lanes, add_scaled, dot, exp, ln, splat, zeros};
use crate::model::Model;

/// With more contrasts than this, only the intercept is an anchor.
const MOST_CONTRASTS: usize = 48;

/// How one coordinate gives an amount: `knee × e^x` below zero and `knee × (x + √(1 + x²))` above,
/// with `x = unit × coordinate`.
#[derive(Debug, Clone, Copy)]
struct Bend {
    log_knee: f64,
    unit: f64,
}

/// The anchors of a model.
#[derive(Debug, Clone)]
pub struct Frame {
    sources: usize,
    /// The effects that follow from the anchors.
    pub effects: Vec<usize>,
    /// The weight of an anchor's log amounts in the intercept (0) or in one of `effects` (from 1).
    weights: Vec<(usize, usize, f64)>,
    /// Anchor after anchor of bends by source; empty when coordinates are plain logarithms.
    bends: Vec<Bend>,
    /// The shape of each anchor's total.
    shapes: Vec<f64>,
}

impl Frame {
    /// A `plain` frame has the intercept as its only anchor, with log amounts as coordinates.
    pub fn new(model: &Model, plain: bool) -> Self {
        let (sources, design) = (model.study.sources.len(), &model.design);
        let mut effects: Vec<usize> =
            (0..design.effects.len()).filter(|&e| design.effects[e].kind == EffectKind::Contrast).collect();
        if plain || effects.len() > MOST_CONTRASTS {
            effects.clear();
        }
        let (rows, counts) = choose(model, &effects);
        let inverse = rows.try_inverse().expect("the rows were chosen to be independent");
        let entries = (0..counts.len()).flat_map(|target| (0..counts.len()).map(move |anchor| (target, anchor)));
        let weights = entries.map(|(t, a)| (t, a, inverse[(t, a)])).filter(|entry| entry.2.abs() > 1e-12).collect();
        // Group effects trade off against the anchors along ridges that are straight in logarithms.
        let plain = plain || !design.scales.is_empty();
        let leverage = model.leverage(&model.inner_diet);
        let typical = leverage.norm_squared() / sources as f64;
        let knee = |count: f64, k: usize| {
            let information = count * 0.5 * (leverage.column(k).norm_squared() + typical);
            (3.0 / information.sqrt()).clamp(1e-3, 1.0)
        };
        let bend = |knee: f64| Bend { log_knee: libm::log(knee), unit: (0.1 / knee).max(1.0) };
        let bends = counts.iter().flat_map(|&count| (0..sources).map(move |k| bend(knee(count, k))));
        let shape = |&count: &f64| {
            if plain { 4.0 } else { (count * typical).sqrt().clamp(4.0, 100.0) }
        };
        Self {
            sources,
            effects,
            weights,
            bends: bends.filter(|_| !plain).collect(),
            shapes: counts.iter().map(shape).collect(),
        }
    }

    /// The number of coordinates.
    pub fn size(&self) -> usize {
        self.shapes.len() * self.sources
    }

    /// The value of coordinate `index` that gives this amount.
    pub fn coordinate(&self, index: usize, amount: f64) -> f64 {
        let Some(bend) = self.bends.get(index) else { return libm::log(amount) };
        let log = libm::log(amount) - bend.log_knee;
        (if log > 0.0 { libm::sinh(log) } else { log }) / bend.unit
    }
}

/// Independent rows of the intercept and the contrasts, the most common first, with how many
/// mixtures have each. Rows that no mixture has fill up a design that lacks some.
fn choose(model: &Model, effects: &[usize]) -> (DMatrix<f64>, Vec<f64>) {
    let size = effects.len() + 1;
    let mut by_diet = vec![0.0; model.design.diets.len()];
    model
        .design
        .diet_of
        .iter()
        .enumerate()
        .for_each(|(row, &diet)| by_diet[diet as usize] += model.study.mixtures.count(row));
    let mut counts: IndexMap<Vec<(usize, u64)>, f64> = IndexMap::new();
    for (loadings, count) in model.design.diets.iter().zip(by_diet) {
        let own = loadings
            .iter()
            .filter_map(|(effect, weight)| Some((effects.binary_search(effect).ok()? + 1, weight.to_bits())));
        *counts.entry(own.collect()).or_default() += count;
    }
    counts.sort_by(|_, a, _, b| b.total_cmp(a));
    let spare = (0..size).map(|column| (vec![(column, 1f64.to_bits())], 0.0));
    let (mut rows, mut basis, mut chosen) = (Vec::new(), Vec::<DVector<f64>>::new(), Vec::new());
    for (loadings, count) in counts.into_iter().chain(spare) {
        let mut row = DVector::from_fn(size, |column, _| f64::from(column == 0));
        loadings.iter().for_each(|&(column, weight)| row[column] = f64::from_bits(weight));
        let new = basis.iter().fold(row.clone(), |left, unit| &left - unit * unit.dot(&left));
        if basis.len() < size && new.norm() > 1e-6 {
            basis.push(new.normalize());
            rows.push(row.transpose());
            chosen.push(count);
        }
    }
    (DMatrix::from_rows(&rows), chosen)
}

/// One coordinate of an anchor at the last point.
#[derive(Clone, Copy)]
struct Amount<S: Simd> {
    amount: Lanes<S>,
    /// The derivative of its logarithm by `x`.
    stretch: Lanes<S>,
}

/// Computes the intercept and contrasts from the anchors, with their priors.
pub struct Anchors<S: Simd> {
    frame: Frame,
    dirichlet: Option<(Vec<f64>, f64)>,
    contrast_precision: f64,
    amounts: Vec<Amount<S>>,
    /// Each anchor's total amount.
    totals: Vec<Lanes<S>>,
    /// The log amounts, and later the derivatives by them.
    logs: Vec<Lanes<S>>,
    /// The intercept and then each contrast, by source and summing to zero; later the derivatives by them.
    targets: Vec<Lanes<S>>,
}

impl<S: Simd> Anchors<S> {
    pub fn new(simd: S, model: &Model, frame: Frame) -> Self {
        let (one, size) = (splat(simd, 1.0), frame.size());
        Self {
            dirichlet: model.options.dirichlet.clone().map(|weights| (weights.clone(), weights.iter().sum())),
            contrast_precision: model.options.contrast_sd.powi(-2),
            amounts: vec![Amount { amount: one, stretch: one }; size],
            totals: zeros(simd, frame.shapes.len()),
            logs: zeros(simd, size),
            targets: zeros(simd, size),
            frame,
        }
    }

    /// Writes the shares and the contrasts' log ratios. Returns the log prior if it is `valued`.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        let (sources, zero) = (self.frame.sources, splat(simd, 0.0));
        let mut value = self.unbend(simd, x, valued);
        self.targets.fill(zero);
        for &(target, anchor, weight) in &self.frame.weights {
            add_scaled(
                &mut self.targets[target * sources..][..sources],
                splat(simd, weight),
                &self.logs[anchor * sources..],
            );
        }
        let (intercept, mut total) = (&self.targets[..sources], zero);
        for (share, &log) in inputs.iter_mut().zip(intercept) {
            *share = exp(log);
            total += *share;
        }
        let inverse = 1.0 / total;
        for share in &mut inputs[..sources] {
            *share *= inverse;
        }
        if let (Some((weights, sum)), true) = (&self.dirichlet, valued) {
            value += dot(intercept, weights) - ln(total) * *sum;
        }
        for (index, target) in
            self.targets.chunks_exact_mut(sources).enumerate().skip(usize::from(self.dirichlet.is_some()))
        {
            let mut mean = zero;
            for &log in &*target {
                mean += log * (1.0 / sources as f64);
            }
            for log in &mut *target {
                *log -= mean;
            }
            value -= dot(target, target) * if index == 0 { 0.5 } else { 0.5 * self.contrast_precision };
            if let Some(&effect) = index.checked_sub(1).and_then(|index| self.frame.effects.get(index)) {
                for (ratio, &log) in
                    inputs[slots.ratios + effect * (sources - 1)..][..sources - 1].iter_mut().zip(&*target)
                {
                    *ratio = log - target[sources - 1];
                }
            }
        }
        value
    }

    /// Computes the amounts. Returns the log Jacobian and the totals' log density if they are `valued`.
    #[inline(always)]
    fn unbend(&mut self, simd: S, x: &[Lanes<S>], valued: bool) -> Lanes<S> {
        let (sources, mut value) = (self.frame.sources, splat(simd, 0.0));
        self.logs.copy_from_slice(&x[..self.frame.size()]);
        for ((log, amount), bend) in self.logs.iter_mut().zip(&mut self.amounts).zip(&self.frame.bends) {
            let (below, above) = ((*log * bend.unit).min(0.0), (*log * bend.unit).max(0.0));
            let root = (above * above + 1.0).sqrt();
            (*log, amount.stretch) = (below + bend.log_knee + ln(above + root), 1.0 / root);
        }
        for (&log, amount) in self.logs.iter().zip(&mut self.amounts) {
            amount.amount = exp(log);
        }
        for ((total, amounts), &shape) in
            self.totals.iter_mut().zip(self.amounts.chunks_exact(sources)).zip(&self.frame.shapes)
        {
            let mut stretches = splat(simd, 1.0);
            *total = splat(simd, 0.0);
            for amount in amounts {
                *total += amount.amount;
                stretches *= amount.stretch;
            }
            if valued {
                value += (ln(*total) - *total) * shape + ln(stretches);
            }
        }
        value
    }

    /// Turns the derivatives by the shares and log ratios into those by the coordinates, and adds the prior's.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        (inputs, slopes): (&[Lanes<S>], &[Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let (sources, zero) = (self.frame.sources, splat(simd, 0.0));
        let (intercept, contrasts) = self.targets.split_at_mut(sources);
        let mean = dot(&inputs[..sources], slopes);
        for (k, target) in intercept.iter_mut().enumerate() {
            let prior = match &self.dirichlet {
                Some((weights, sum)) => weights[k] - inputs[k] * *sum,
                None => -*target,
            };
            *target = inputs[k] * (slopes[k] - mean) + prior;
        }
        for (target, &effect) in contrasts.chunks_exact_mut(sources).zip(&self.frame.effects) {
            let mut last = target[sources - 1] * -self.contrast_precision;
            for (target, &slope) in
                target.iter_mut().zip(&slopes[slots.ratios + effect * (sources - 1)..][..sources - 1])
            {
                *target = slope - *target * self.contrast_precision;
                last -= slope;
            }
            target[sources - 1] = last;
        }
        self.logs.fill(zero);
        for &(target, anchor, weight) in &self.frame.weights {
            add_scaled(
                &mut self.logs[anchor * sources..][..sources],
                splat(simd, weight),
                &self.targets[target * sources..],
            );
        }
        for (anchor, (&total, &shape)) in self.totals.iter().zip(&self.frame.shapes).enumerate() {
            let by_total = shape / total - shape;
            for (i, gradient) in gradient.iter_mut().enumerate().skip(anchor * sources).take(sources) {
                *gradient = self.logs[i] + by_total * self.amounts[i].amount;
            }
        }
        for (((gradient, &x), amount), bend) in gradient.iter_mut().zip(x).zip(&self.amounts).zip(&self.frame.bends) {
            *gradient = (*gradient - (x * bend.unit).max(0.0) * amount.stretch) * amount.stretch * bend.unit;
        }
    }
}

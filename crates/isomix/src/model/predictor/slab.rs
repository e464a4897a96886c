//! Reads off a point near the posterior which anchors and group levels the data measure well, and the
//! slab that each one's diet lies in. Any slabs give the same posterior; good ones give it sooner.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use nalgebra::{DMatrix, DVector};

use super::anchors::Frame;
use crate::base::sorting::SortShort;
use crate::formula::EffectKind;
use crate::lanes::Lanes;
use crate::model::Model;
use crate::model::coordinates::Coordinates;
use crate::model::geometry::directions;
use crate::model::mixing::reference::{self, Diet, shares_from_effects};
use crate::model::slots::Slots;

/// What is added to the log share of an absent source.
const ABSENT: f64 = -1e6;

/// A diet is straightened if the data give one direction of its log shares this precision.
const ENOUGH_INFORMATION: f64 = 40.0;

/// A direction with less precision than this is left to the prior.
const LEAST_INFORMATION: f64 = 2.0;

/// A direction follows the sources less once their draws would shift it by more than this SD, in shares. A diet
/// that is carried farther is thrown out of the slab's narrow ends, which biases the short chains. A slab that is
/// measured in every direction has no such ends, and follows them fully.
const FOLLOWED_SHIFT: f64 = 0.02;

/// A direction of the log shares in which the data place a diet.
#[derive(Debug, Clone)]
pub struct Measured {
    /// The variance of the direction's entries over the diet: how fast their mean responds to a tilt.
    pub response: f64,
    /// The variance of what the data say about the tilt.
    pub uncertainty: f64,
    /// Where they put that mean, apart from what follows the sources' means.
    pub target: f64,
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
    basis: Vec<f64>,
    pub measured: Vec<Measured>,
    /// The diet that the data suggest.
    pub diet: Vec<f64>,
    /// By source, zero or [`ABSENT`].
    pub presence: Vec<f64>,
    /// The slots of the other effects in its diet that are known before it, with their weights.
    pub parents: Vec<(usize, f64)>,
    /// The τ of the later effects that make up for it, each with the sum of their squared weights.
    pub children: Vec<(usize, f64)>,
    /// The slot of the first tracer's source means.
    means: usize,
    /// Tracer after tracer of the derivative of each target by the diet's mean; empty if the sources are known.
    sensitivity: Vec<f64>,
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

/// Weights by index, in order.
type Weights = BTreeMap<usize, f64>;

/// The weights of cells in the best linear estimate of one diet, which sum to one.
type Estimate = Vec<(usize, f64)>;

/// The likelihood's inputs at a point near the posterior.
pub struct Survey<'a> {
    model: &'a Model,
    slots: &'a Slots,
    inputs: Vec<f64>,
    /// Whether the tables of the sources never change.
    known_sources: bool,
}

impl<'a> Survey<'a> {
    /// The survey of the first chain's `inputs`.
    pub fn new<S: Simd>(model: &'a Model, slots: &'a Slots, inputs: &[Lanes<S>]) -> Self {
        let known_sources = !model.sources.tables_vary(model) && !model.is_cut();
        Self { model, slots, inputs: inputs.iter().map(|input| input[0]).collect(), known_sources }
    }

    /// The slabs of all anchors, and then of the well-measured levels, the coarsest first.
    pub fn slabs(&self, coordinates: &Coordinates) -> Vec<Slab> {
        let (model, slots, frame) = (self.model, self.slots, coordinates.form.frame());
        let anchors = frame.map_or(Vec::new(), |frame| self.anchor_estimates(frame));
        let mut found: Vec<_> = (anchors.iter().enumerate())
            .map(|(anchor, estimate)| {
                (None, self.measure(Slab::unmeasured(model, slots, anchor), estimate, ENOUGH_INFORMATION))
            })
            .collect();
        let mut sizes = vec![0; model.design.scales.len()];
        (0..model.design.effects.len())
            .filter_map(|effect| model.predictor.scale(effect))
            .for_each(|tau| sizes[tau] += 1);
        let estimates = self.level_estimates();
        for &(effect, offset) in &coordinates.effects {
            // A curve's effects have no diet of their own.
            let EffectKind::Group(scale) = model.design.effects[effect].kind else { continue };
            // Many levels fix their τ, so that only the best measured gain more than they cost.
            let enough = ENOUGH_INFORMATION * (f64::from(sizes[scale]) / 20.0).clamp(1.0, 10.0);
            let slab = Slab { offset, slot: slots.effect(effect), scale, is_level: true, ..Slab::default() };
            let measured = (!estimates[effect].is_empty()).then(|| self.measure(slab, &estimates[effect], enough));
            found.extend(measured.filter(|(slab, _)| !slab.measured.is_empty()).map(|found| (Some(effect), found)));
        }
        found[anchors.len()..].sort_short_by_key(|(_, (slab, _))| (sizes[slab.scale], slab.scale));
        let mut places = vec![None; model.design.effects.len()];
        found.iter().enumerate().for_each(|(place, (effect, _))| effect.iter().for_each(|&e| places[e] = Some(place)));
        let relate = |(place, (_, (slab, loadings)))| self.relate(slab, loadings, place, &places, frame);
        found.into_iter().enumerate().map(relate).collect()
    }

    /// Sorts the other effects in a slab's diet into parents and children, given its own `place` in
    /// the order of evaluation and that of each straightened effect.
    fn relate(
        &self,
        mut slab: Slab,
        loadings: Weights,
        place: usize,
        places: &[Option<usize>],
        frame: Option<&Frame>,
    ) -> Slab {
        let mut children = Weights::new();
        slab.parents.extend(slab.is_level.then_some((self.slots.intercept, 1.0)));
        for (effect, weight) in loadings {
            match (places[effect], self.model.predictor.scale(effect)) {
                (Some(other), _) if other == place => {}
                (Some(other), Some(tau)) if other > place => *children.entry(tau).or_default() += weight * weight,
                _ if !slab.is_level && frame.is_some_and(|frame| frame.effects.contains(&effect)) => {}
                _ => slab.parents.push((self.slots.effect(effect), weight)),
            }
        }
        slab.children.extend(children);
        slab
    }

    fn anchor_estimates(&self, frame: &Frame) -> Vec<Estimate> {
        let (cells, size) = (&self.model.cells, frame.rows.nrows());
        let row = |cell: usize| frame.row(cells.loadings_of(cell));
        let mut information = DMatrix::identity(size, size) * 1e-6;
        for cell in 0..cells.cells.len() {
            let row = row(cell);
            information.ger(cells.count(cell), &row, &row, 1.0);
        }
        let projection = &frame.rows * information.try_inverse().unwrap_or_else(|| DMatrix::zeros(size, size));
        let mut estimates = vec![Estimate::new(); size];
        for cell in 0..cells.cells.len() {
            for (estimate, weight) in estimates.iter_mut().zip(&(&projection * row(cell) * cells.count(cell))) {
                estimate.extend((weight.abs() > 1e-5 / cells.cells.len() as f64).then_some((cell, *weight)));
            }
        }
        estimates
    }

    /// By effect, the estimate of its level's diet where its weight is 1. Empty if the cells cannot say.
    fn level_estimates(&self) -> Vec<Estimate> {
        let (cells, model) = (&self.model.cells, self.model);
        let mut estimates = vec![Estimate::new(); model.design.effects.len()];
        for cell in (0..cells.cells.len()).filter(|&cell| cells.count(cell) > 0.0) {
            let levels = cells.loadings_of(cell).iter().filter(|(effect, _)| model.predictor.scale(*effect).is_some());
            levels.for_each(|&(effect, weight)| estimates[effect].push((cell, weight)));
        }
        for estimate in &mut estimates {
            let sum = |term: &dyn Fn(f64) -> f64| estimate.iter().map(|&(c, x)| cells.count(c) * term(x)).sum::<f64>();
            let total = sum(&|_| 1.0);
            let mean = sum(&|x| x) / total;
            let squares = sum(&|x| (x - mean) * (x - mean));
            let slope = if (1.0 - mean).abs() < 1e-9 { 0.0 } else { (1.0 - mean) / squares };
            estimate.iter_mut().for_each(|(c, x)| *x = cells.count(*c) * (1.0 / total + slope * (*x - mean)));
            estimate.retain(|_| slope.abs() < 1e6);
        }
        estimates
    }

    /// Completes a slab's geometry. Also returns the weight of each effect in the estimated diet.
    fn measure(&self, mut slab: Slab, estimate: &Estimate, enough: f64) -> (Slab, Weights) {
        let (cells, slots, sources) = (&self.model.cells, self.slots, self.slots.sources);
        let mut loadings = Weights::new();
        let mut strata = Weights::new();
        for &(cell, weight) in estimate {
            cells.loadings_of(cell).iter().for_each(|&(effect, x)| *loadings.entry(effect).or_default() += weight * x);
            *strata.entry(cells.cells[cell].stratum).or_default() += weight.abs();
        }
        let Some((&stratum, _)) = strata.iter().max_by(|a, b| a.1.total_cmp(b.1)) else { return (slab, loadings) };
        slab.presence = cells.strata[stratum].present.iter().map(|present| (1.0 - present) * ABSENT).collect();
        slab.diet = vec![0.0; sources];
        let terms = loadings.iter().map(|(&effect, &weight)| (slots.effect(effect), weight));
        for (slot, weight) in terms.chain([(slots.intercept, 1.0)]) {
            slab.diet
                .iter_mut()
                .zip(&self.inputs[slot..][..sources - 1])
                .for_each(|(log, ratio)| *log += weight * ratio);
        }
        shares_from_effects(|k| cells.strata[stratum].present[k], &mut slab.diet);
        slab.means = slots.means(stratum, 0);
        let (leverage, units) = self.leverage(estimate, stratum, &slab.diet);
        let cut_variances = self.cut_variances(stratum, &slab.diet);
        self.orient(&mut slab, &leverage, (&units, &cut_variances), enough);
        (slab, loadings)
    }

    /// By tracer, the variance that a cut posterior's draws of the sources give the mean of a diet's table.
    fn cut_variances(&self, stratum: usize, shares: &[f64]) -> Vec<f64> {
        let (model, stratum) = (self.model, &self.model.cells.strata[stratum]);
        let variance = |j: usize| {
            let error = |profile: usize| model.sources.profiles[profile].marginals[j].standard_error();
            let diet = Diet::new(shares, |k| model.weights.of(stratum)[j * shares.len() + k]);
            diet.variance(|k| stratum.profiles[k].map_or(0.0, error).powi(2)) * diet.total.powi(2)
        };
        (0..model.tracers()).filter(|_| model.sources.is_cut).map(variance).collect()
    }

    /// By tracer, how far each source draws the estimate from its mean in standard errors, and the standard
    /// errors for a unit of the likelihood's table.
    fn leverage(&self, estimate: &Estimate, stratum: usize, shares: &[f64]) -> (DMatrix<f64>, Vec<f64>) {
        let (cells, slots, inputs) = (&self.model.cells, self.slots, &self.inputs);
        let worth = 1.0 / estimate.iter().map(|&(cell, weight)| weight * weight / cells.count(cell)).sum::<f64>();
        let count: f64 = estimate.iter().map(|&(cell, _)| cells.count(cell)).sum();
        let (mut leverage, mut units) = (DMatrix::zeros(slots.tracers, slots.sources), Vec::new());
        for j in 0..slots.tracers {
            let q = &self.model.weights.of(&cells.strata[stratum])[j * slots.sources..];
            let (diet, spreads) = (Diet::new(shares, |k| q[k]), &inputs[slots.spreads(stratum, j)..]);
            // The tables hold each source's terms times its concentration.
            let position = |k: usize| inputs[slots.means(stratum, j) + k] / q[k];
            let process = match self.model.spec.weighted_variance {
                true => diet.variance(|k| spreads[k] / (q[k] * q[k])),
                false => Diet::new(shares, |_| 1.0).variance(|k| spreads[k]),
            };
            let each = |cell: usize| {
                let residual =
                    inputs[slots.addends + j] * self.model.noise.replicates.factors(cells.cells[cell].row)[j].powi(2);
                let variance = process * inputs[slots.multipliers + j] + residual;
                cells.count_in(cell, j) / (variance + cells.statistics_of(cell)[j].measurement)
            };
            let precision: f64 = estimate.iter().map(|&(cell, _)| each(cell)).sum();
            let (unit, mean) = ((precision * worth / count).sqrt(), diet.mean(position));
            units.push(unit / diet.total);
            for k in 0..slots.sources {
                leverage[(j, k)] = reference::leverage((position(k), q[k]), (mean, diet.total)) * unit;
            }
        }
        // What an estimated extent could explain as well says nothing of the diet.
        let along = |j: usize| {
            let q = &self.model.weights.of(&cells.strata[stratum])[j * slots.sources..];
            let diet = Diet::new(shares, |k| q[k]);
            diet.mean(|k| self.model.direction(&cells.strata[stratum], k, j).0) * units[j] * diet.total
        };
        let direction = self.model.study.unknown_extent().map(|_| DVector::from_fn(slots.tracers, |j, _| along(j)));
        if let Some(direction) = direction.and_then(|direction| direction.try_normalize(0.0)) {
            leverage -= &direction * direction.tr_mul(&leverage);
        }
        (leverage, units)
    }

    /// Sets a slab's directions, and measures them if one has `enough` information.
    fn orient(&self, slab: &mut Slab, leverage: &DMatrix<f64>, (units, cut_variances): (&[f64], &[f64]), enough: f64) {
        let (precisions, basis) = directions(leverage);
        let diet = DVector::from_column_slice(&slab.diet);
        let response = |i: usize| diet.dot(&basis.column(i).add_scalar(-basis.column(i).dot(&diet)).map(|d| d * d));
        let information = |i: &usize| precisions[*i] * response(*i).powi(2);
        let worthwhile = (0..precisions.len()).any(|i| information(&i) > enough);
        let (mut order, rest): (Vec<_>, Vec<_>) =
            (0..precisions.len()).partition(|i| worthwhile && information(i) > LEAST_INFORMATION);
        let tables = DMatrix::from_row_slice(units.len(), diet.len(), &self.inputs[slab.means..][..leverage.len()]);
        let mut sensitivity = DMatrix::zeros(order.len(), if self.known_sources { 0 } else { units.len() });
        for (place, &i) in order.iter().enumerate() {
            let (direction, mut target) = (basis.column(i), 0.0);
            let derivative = |j: usize| -leverage.row(j).tr_dot(&direction) * units[j] / precisions[i];
            let shift: f64 =
                cut_variances.iter().enumerate().map(|(j, variance)| derivative(j).powi(2) * variance).sum();
            let damping = if rest.is_empty() { 1.0 } else { (shift / FOLLOWED_SHIFT.powi(2)).max(1.0) };
            for (j, sensitivity) in sensitivity.row_mut(place).iter_mut().enumerate() {
                *sensitivity = derivative(j) / damping;
                target -= *sensitivity * tables.row(j).tr_dot(&diet);
            }
            target += direction.dot(&diet) - direction[diet.len() - 1];
            slab.measured.push(Measured { response: response(i), uncertainty: 1.0 / information(&i), target });
        }
        order.extend(rest);
        slab.basis = against_last(&basis.select_columns(&order));
        slab.sensitivity = sensitivity.as_slice().to_vec();
    }
}

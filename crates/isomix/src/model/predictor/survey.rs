//! Reads off a point near the posterior which anchors and group levels the data measure well, and the
//! slab that each one's diet lies in. Any slabs give the same posterior; good ones give it sooner.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use nalgebra::{DMatrix, DVector};

use super::anchors::Frame;
use super::slab::{Measured, Slab, against_last};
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

/// The part of its information by which an effect without a slab is centred. All of it would suit only an effect whose
/// estimate is zero.
const CENTRING: f64 = 0.45;

/// A direction follows the sources less once their draws would shift it by more than this SD, in shares. A diet
/// that is carried farther can be thrown out of the polygon, so a chain takes the rest only if that raises its density.
const FOLLOWED_SHIFT: f64 = 0.02;

/// Roughly what the data say of the effects that have no slab.
#[derive(Debug, Default)]
pub struct Information {
    /// Orthonormal directions of the log shares, laid out by [`against_last`], and one mixture's precision in each.
    pub basis: Vec<f64>,
    pub each: Vec<f64>,
    /// By effect, the sum of its squared weights over the mixtures. It is empty before a survey.
    pub counts: Vec<f64>,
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

    /// By tracer, the precision of the mean of some cells with these weights.
    pub fn precisions(&self, estimate: &Estimate) -> Vec<f64> {
        let mut slab = Slab::default();
        let stratum = self.locate(&mut slab, estimate).0;
        stratum.map_or(Vec::new(), |stratum| self.leverage(estimate, stratum, &slab.diet).2)
    }

    /// The information at the mixtures' mean log shares.
    pub fn information(&self) -> Information {
        let (cells, mut counts) = (&self.model.cells, vec![0.0; self.slots.effects]);
        let counted = (0..cells.cells.len()).map(|cell| (cell, cells.count(cell))).filter(|&(_, count)| count > 0.0);
        let total: f64 = counted.clone().map(|(_, count)| count).sum();
        for (cell, count) in counted.clone() {
            cells.loadings_of(cell).iter().for_each(|&(effect, weight)| counts[effect] += count * weight * weight);
        }
        let (estimate, mut slab) = (counted.map(|(cell, count)| (cell, count / total)).collect(), Slab::default());
        let moves = match self.locate(&mut slab, &estimate).0 {
            Some(stratum) => {
                self.leverage(&estimate, stratum, &slab.diet).0 * DMatrix::from_diagonal(&DVector::from(slab.diet))
            }
            None => DMatrix::zeros(1, self.slots.sources),
        };
        let (precisions, basis) = directions(&moves);
        // The noise can stand in for as many of the mixtures as there are effects.
        let part = CENTRING * (1.0 - self.slots.effects as f64 / total).max(0.0) / total;
        Information { basis: against_last(&basis), each: precisions.iter().map(|all| all * part).collect(), counts }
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
        let (stratum, loadings) = self.locate(&mut slab, estimate);
        if let Some(stratum) = stratum {
            let (leverage, units, _) = self.leverage(estimate, stratum, &slab.diet);
            let cut_variances = self.cut_variances(stratum, &slab.diet);
            self.orient(&mut slab, &leverage, (&units, &cut_variances), enough);
        }
        (slab, loadings)
    }

    /// Gives a slab the estimated diet, and the sources of its main stratum. Returns that stratum and those weights.
    fn locate(&self, slab: &mut Slab, estimate: &Estimate) -> (Option<usize>, Weights) {
        let (cells, slots, sources) = (&self.model.cells, self.slots, self.slots.sources);
        let mut loadings = Weights::new();
        let mut strata = Weights::new();
        for &(cell, weight) in estimate {
            cells.loadings_of(cell).iter().for_each(|&(effect, x)| *loadings.entry(effect).or_default() += weight * x);
            *strata.entry(cells.cells[cell].stratum).or_default() += weight.abs();
        }
        let Some((&stratum, _)) = strata.iter().max_by(|a, b| a.1.total_cmp(b.1)) else { return (None, loadings) };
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
        (Some(stratum), loadings)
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

    /// By tracer, how far each source draws the estimate from its mean in standard errors, the standard
    /// errors for a unit of the likelihood's table, and the estimate's precision.
    fn leverage(&self, estimate: &Estimate, stratum: usize, shares: &[f64]) -> (DMatrix<f64>, Vec<f64>, Vec<f64>) {
        let (cells, slots, inputs) = (&self.model.cells, self.slots, &self.inputs);
        let worth = 1.0 / estimate.iter().map(|&(cell, weight)| weight * weight / cells.count(cell)).sum::<f64>();
        let count: f64 = estimate.iter().map(|&(cell, _)| cells.count(cell)).sum();
        let (mut leverage, mut units) = (DMatrix::zeros(slots.tracers, slots.sources), Vec::new());
        let mut precisions = Vec::new();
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
            precisions.push(unit * unit);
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
        (leverage, units, precisions)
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
            let damping = (shift / FOLLOWED_SHIFT.powi(2)).max(1.0);
            for (j, sensitivity) in sensitivity.row_mut(place).iter_mut().enumerate() {
                *sensitivity = derivative(j) / damping;
                target -= *sensitivity * tables.row(j).tr_dot(&diet);
            }
            target += direction.dot(&diet) - direction[diet.len() - 1];
            slab.measured.push(Measured { response: response(i), uncertainty: 1.0 / information(&i), target, damping });
        }
        order.extend(rest);
        slab.basis = against_last(&basis.select_columns(&order));
        slab.sensitivity = sensitivity.as_slice().to_vec();
    }
}

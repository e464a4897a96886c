//! Coordinates that straighten the ridge on which the extent makes up for a change of diet.
//!
//! The data fix `m + g d`, where `m` is the mixed sources and `d` the direction. For a few typical mixtures, the `g` that
//! keeps it where it was at the mode is turned into a logit. The intercept and the fixed effects are shifted to follow
//! those logits. A shift that depends only on other coordinates has a Jacobian of 1.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use indexmap::IndexMap;
use nalgebra::DMatrix;

use super::Curve;
use crate::formula::EffectKind;
use crate::lanes::{Lanes, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::{Cell, Cells};
use crate::model::mixing::means::Means;
use crate::model::predictor::{EffectSd, Survey};
use crate::model::slots::Slots;

/// With more kinds of mixture than this, the ridge stays as it is.
const MOST_KINDS: usize = 32;

/// A ridge is worth straightening if, given the diet, some typical mixture's logit has an SD below this.
const THIN: f64 = 0.2;

/// An effect with less weight in a typical mixture is left out of it.
const LEAST_WEIGHT: f64 = 0.02;

/// The average of the mixtures that share their fixed effects, or the signs of their covariates.
#[derive(Clone)]
struct Typical<S: Simd> {
    /// By tracer, its precision times the direction: what makes one number of a mean.
    weights: Vec<f64>,
    /// That number, and the logit that it gave, at the mode.
    target: f64,
    origin: f64,
    /// Twice the SD of `g`.
    softness: f64,
    /// The extent's terms, from 0 for the intercept, with how far each follows this logit.
    followers: Vec<(usize, f64)>,
    /// At the last point, `g`, and minus the derivative of the logit by that number.
    distance: Lanes<S>,
    slope: Lanes<S>,
}

#[derive(Clone)]
pub struct Ridge<S: Simd> {
    curve: Curve,
    typicals: Vec<Typical<S>>,
    /// Each of those twice: at a distance of 0, and of 1.
    cells: Cells,
    means: Means<S>,
    /// Their means by tracer and cell, and later the derivatives by them.
    scratch: Vec<Lanes<S>>,
}

/// The cells of each kind with their counts, by the kind's weights of the intercept and the fixed effects.
fn kinds(model: &Model, fixed: &[usize]) -> Option<Vec<Vec<(usize, f64)>>> {
    let (cells, design, first) = (&model.cells, model.extent.design.as_ref()?, model.design.effects.len());
    let mut kinds: IndexMap<Vec<_>, Vec<_>> = IndexMap::new();
    for cell in (0..cells.cells.len()).filter(|&cell| cells.count(cell) > 0.0) {
        let terms = cells.loadings[cells.cells[cell].extent.clone()].iter().map(|&(term, x)| (term - first, x));
        let key = terms.filter(|(term, _)| fixed[1..].contains(term)).map(|(term, x)| {
            (term, if design.effects[term - 1].kind == EffectKind::Slope { x.signum() } else { x }.to_bits())
        });
        kinds.entry(key.collect()).or_default().push((cell, cells.count(cell)));
    }
    (1..=MOST_KINDS).contains(&kinds.len()).then(|| kinds.into_values().collect())
}

impl<S: Simd> Ridge<S> {
    /// The ridge through the point with these `inputs`, of which there is a `survey`.
    pub fn new(simd: S, model: &Model, slots: &Slots, survey: &Survey<'_>, inputs: &[Lanes<S>]) -> Option<Self> {
        let is_fixed = |&term: &usize| term == 0 || matches!(model.extent.sds[term - 1], EffectSd::Fixed(_));
        let fixed: Vec<usize> = (0..=model.extent.sds.len()).filter(is_fixed).collect();
        let (kinds, curve) = (kinds(model, &fixed)?, Curve::of(&model.study)?);
        let mut cells = Cells { strata: model.cells.strata.clone(), ..Cells::default() };
        let (mut rows, mut counts, mut precisions) = (DMatrix::zeros(kinds.len(), fixed.len()), Vec::new(), Vec::new());
        for (index, kind) in kinds.iter().enumerate() {
            let (count, mut terms) = (kind.iter().map(|cell| cell.1).sum::<f64>(), BTreeMap::<usize, f64>::new());
            let estimate: Vec<_> = kind.iter().map(|&(cell, own)| (cell, own / count)).collect();
            for &(cell, part) in &estimate {
                model.cells.terms_of(cell).iter().for_each(|&(term, x)| *terms.entry(term).or_default() += part * x);
            }
            for (entry, term) in rows.row_mut(index).iter_mut().zip(&fixed) {
                *entry = terms.get(&(slots.effects + term)).map_or(0.0, |x| x * count.sqrt());
            }
            terms.retain(|_, x| x.abs() > LEAST_WEIGHT);
            let start = cells.loadings.len();
            let end = start + terms.range(..slots.effects).count();
            cells.loadings.extend(terms);
            let cell = Cell { loadings: start..end, extent: end..cells.loadings.len(), ..model.cells.cells[kind[0].0] };
            cells.cells.extend([cell.clone(), cell]);
            counts.push(count);
            precisions.push(survey.precisions(&estimate));
        }
        // Least squares, with a ridge penalty in case the kinds leave an effect open.
        let solution =
            (rows.tr_mul(&rows) + DMatrix::identity(fixed.len(), fixed.len()) * 1e-3).try_inverse()? * rows.transpose();
        let (mut means, size) = (Means::new(simd, model, slots, &cells, 0..cells.cells.len()), cells.cells.len());
        means.distances.iter_mut().skip(1).step_by(2).for_each(|distance| *distance = splat(simd, 1.0));
        let mut scratch = zeros(simd, slots.tracers * size);
        means.forward(simd, (model, slots, &cells), inputs, &mut scratch);
        let mut is_thin = false;
        let typical = |index: usize| {
            let terms = &cells.loadings[cells.cells[2 * index].extent.clone()];
            let (distance, mut weights) = (curve.distance(slots, terms, inputs).0, Vec::new());
            let (mut target, mut information) = (0.0, 0.0);
            for (means, precision) in scratch.chunks(size).zip(&precisions[index]) {
                let (mean, direction) = (means[2 * index][0], (means[2 * index + 1] - means[2 * index])[0]);
                weights.push(precision * direction);
                target += precision * direction * (mean + distance[0] * direction);
                information += precision * direction * direction;
            }
            let softness = 2.0 / information.sqrt();
            let follows = solution.column(index) * counts[index].sqrt();
            let followers = fixed.iter().copied().zip(follows.iter().copied()).collect();
            let (logit, slope) = curve.soft_logit(distance, softness);
            let origin = logit[0];
            is_thin |= 0.5 * softness * slope[0] < THIN;
            origin.is_finite().then_some(Typical {
                weights,
                target,
                origin,
                softness,
                followers,
                distance,
                slope: distance,
            })
        };
        let typicals = (0..kinds.len()).map(typical).collect::<Option<_>>()?;
        is_thin.then_some(Self { curve, typicals, cells, means, scratch })
    }

    /// Rough nanoseconds for one gradient.
    pub fn cost(&self, slots: &Slots) -> f64 {
        (self.typicals.len() * (60 + slots.sources * (10 + 6 * slots.tracers))) as f64
    }

    /// Writes the shift of the intercept and of each effect.
    #[simd]
    pub fn forward(&mut self, simd: S, model: &Model, slots: &Slots, inputs: &[Lanes<S>], shifts: &mut [Lanes<S>]) {
        self.means.forward(simd, (model, slots, &self.cells), inputs, &mut self.scratch);
        for &(term, _) in &self.typicals[0].followers {
            shifts[term] = splat(simd, 0.0);
        }
        for (index, typical) in self.typicals.iter_mut().enumerate() {
            let (mut start, mut end) = (splat(simd, 0.0), splat(simd, 0.0));
            for (j, &weight) in typical.weights.iter().enumerate() {
                let at = j * self.cells.cells.len() + 2 * index;
                (start, end) = (self.scratch[at].mul_add(weight, start), self.scratch[at + 1].mul_add(weight, end));
            }
            let inverse = 1.0 / (end - start);
            typical.distance = (typical.target - start) * inverse;
            let (logit, slope) = self.curve.soft_logit(typical.distance, typical.softness);
            typical.slope = slope * inverse;
            for &(term, weight) in &typical.followers {
                shifts[term] += (logit - typical.origin) * weight;
            }
        }
    }

    /// Adds to the derivatives by the inputs, given those by the shifts.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        (model, slots): (&Model, &Slots),
        both: (&[Lanes<S>], &mut [Lanes<S>]),
        by_shift: &[Lanes<S>],
    ) {
        for (index, typical) in self.typicals.iter().enumerate() {
            let mut by_number = splat(simd, 0.0);
            for &(term, weight) in &typical.followers {
                by_number -= by_shift[term] * typical.slope * weight;
            }
            for (j, &weight) in typical.weights.iter().enumerate() {
                let at = j * self.cells.cells.len() + 2 * index;
                self.scratch[at + 1] = by_number * typical.distance * weight;
                self.scratch[at] = by_number * weight - self.scratch[at + 1];
            }
        }
        self.means.backward(simd, (model, slots, &self.cells), both, &self.scratch);
    }
}

//! The means alone of a run of cells, and their derivatives, for four chains at once. The default error needs no more.
//!
//! With `e = exp(η)`, every mean is a sum of ratios of linear forms in `e`:
//!
//! ```text
//! m_j = Σ_f (e · T_jf + g e · D_jf) / (e · Q_f)
//! ```
//!
//! The forms hold the diet without effects, the concentrations, any routing weights and the sources' tables, so cells
//! share them. Without routing a tracer has one fraction `f`, and without concentrations all tracers have the same one.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use indexmap::IndexSet;

use super::fast::exp_effects;
use super::forms::Forms;
use crate::lanes::{Lanes, add_scaled, dot, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::{Cell, Cells};
use crate::model::math::with_sources;
use crate::model::slots::Slots;

#[derive(Clone)]
pub struct Means<S: Simd> {
    cells: Range<usize>,
    forms: Forms<S>,
    /// Each cell's index among the forms' strata.
    places: Vec<usize>,
    /// Cell after cell of `e` by source.
    powers: Vec<Lanes<S>>,
    /// Cell after cell, by form: one over a denominator, or a numerator over its denominator.
    ratios: Vec<Lanes<S>>,
    /// By cell, `g`, which the caller sets, and the derivative by it. They are empty without an extent.
    pub distances: Vec<Lanes<S>>,
    pub by_distance: Vec<Lanes<S>>,
}

impl<S: Simd> Means<S> {
    pub fn new(simd: S, model: &Model, slots: &Slots, all: &Cells, cells: Range<usize>) -> Self {
        let mut strata = IndexSet::new();
        let places = all.cells[cells.clone()].iter().map(|cell| strata.insert_full(cell.stratum).0).collect();
        let forms = Forms::new(simd, model, slots, strata.into_iter().collect());
        let distances = zeros(simd, if model.study.extent.is_some() { cells.len() } else { 0 });
        Self {
            powers: vec![splat(simd, 1.0); cells.len() * slots.sources],
            ratios: zeros(simd, cells.len() * forms.all.len()),
            by_distance: distances.clone(),
            distances,
            cells,
            forms,
            places,
        }
    }

    /// Writes tracer after tracer of the cells' means.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        (model, slots, all): (&Model, &Slots, &Cells),
        inputs: &[Lanes<S>],
        means: &mut [Lanes<S>],
    ) {
        let cells = &all.cells[self.cells.clone()];
        self.forms.forward(simd, model, slots, inputs);
        means.fill(splat(simd, 0.0));
        with_sources!(slots.sources, (CAPACITY, sources) => {
            let scratch = &mut [splat(simd, 0.0); CAPACITY][..sources];
            // In a loop of their own, the exponentials of several cells overlap.
            for (cell, powers) in cells.iter().zip(self.powers.chunks_exact_mut(sources)).filter(|_| slots.effects > 0) {
                exp_effects(simd, slots, &all.loadings[cell.loadings.clone()], inputs, scratch);
                powers.copy_from_slice(scratch);
            }
            self.mix(simd, scratch, means);
        });
    }

    #[inline(always)]
    fn mix(&mut self, simd: S, powers: &mut [Lanes<S>], means: &mut [Lanes<S>]) {
        let (sources, width, cells) = (powers.len(), self.forms.all.len(), self.places.len());
        for (cell, (&place, ratios)) in self.places.iter().zip(self.ratios.chunks_exact_mut(width)).enumerate() {
            powers.copy_from_slice(&self.powers[cell * sources..][..sources]);
            let (mut at, mut unit) = (place * width * sources, splat(simd, 0.0));
            let tables = self.forms.tables.values[at..].chunks_exact(sources);
            for ((form, ratio), table) in self.forms.all.iter().zip(ratios).zip(tables) {
                let mut sum = dot(powers, table);
                if let Some(j) = form.tracer {
                    if let Some(&distance) = self.distances.get(cell) {
                        sum = distance.mul_add(dot(powers, &self.forms.directions.values[at..]), sum);
                    }
                    *ratio = sum * unit;
                    means[j * cells + cell] += *ratio;
                } else {
                    // No source of a diet may have the fraction.
                    unit = 1.0 / (sum + f64::MIN_POSITIVE);
                    *ratio = unit;
                }
                at += sources;
            }
        }
    }

    /// Adds to the derivatives by the inputs, given those by the means.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        (model, slots, all): (&Model, &Slots, &Cells),
        (inputs, by_input): (&[Lanes<S>], &mut [Lanes<S>]),
        by_mean: &[Lanes<S>],
    ) {
        with_sources!(slots.sources, (CAPACITY, sources) => {
            let [powers, by_power] = &mut [[splat(simd, 0.0); CAPACITY]; 2];
            for (index, cell) in all.cells[self.cells.clone()].iter().enumerate() {
                let scratch = (&mut powers[..sources], &mut by_power[..sources]);
                self.pass_cell(simd, (slots, all), (index, cell), scratch, (by_mean, by_input));
            }
        });
        self.forms.backward(simd, model, slots, inputs, by_input);
    }

    /// Passes one cell's derivatives on to the forms and to its effects.
    #[inline(always)]
    fn pass_cell(
        &mut self,
        simd: S,
        (slots, all): (&Slots, &Cells),
        (index, cell): (usize, &Cell),
        (powers, by_power): (&mut [Lanes<S>], &mut [Lanes<S>]),
        (by_mean, by_input): (&[Lanes<S>], &mut [Lanes<S>]),
    ) {
        let (sources, width, zero) = (powers.len(), self.forms.all.len(), splat(simd, 0.0));
        for k in 0..sources {
            (powers[k], by_power[k]) = (self.powers[index * sources..][..sources][k], zero);
        }
        let (ratios, first) = (&self.ratios[index * width..][..width], self.places[index] * width * sources);
        let (mut by_denominator, mut by_distance) = (zero, zero);
        for (i, form) in self.forms.all.iter().enumerate().rev() {
            let at = first + i * sources;
            let by_sum = if let Some(j) = form.tracer {
                let by_sum = by_mean[j * self.places.len() + index] * ratios[form.denominator];
                by_denominator -= by_sum * ratios[i];
                if let Some(&distance) = self.distances.get(index) {
                    by_distance = by_sum.mul_add(dot(powers, &self.forms.directions.values[at..]), by_distance);
                    self.forms.directions.pass(at, by_sum * distance, powers, by_power);
                }
                by_sum
            } else {
                std::mem::replace(&mut by_denominator, zero)
            };
            self.forms.tables.pass(at, by_sum, powers, by_power);
        }
        for k in 0..sources {
            by_power[k] *= powers[k];
        }
        for &(effect, weight) in &all.loadings[cell.loadings.clone()] {
            let by_effect = &mut by_input[slots.ratios + effect * (sources - 1)..][..sources - 1];
            add_scaled(by_effect, splat(simd, weight), by_power);
        }
        if let Some(own) = self.by_distance.get_mut(index) {
            *own = by_distance;
        }
    }
}

//! The coefficients of the linear forms that [`super::means`] describes, and their derivatives.

use fearless_simd::prelude::*;

use super::routed::Router;
use crate::lanes::{Lanes, add_scaled, splat, zeros};
use crate::model::Model;
use crate::model::slots::Slots;

/// A denominator `Q`, or one of the numerators `T` that follow it.
#[derive(Clone, Copy)]
pub struct Form {
    /// A numerator's tracer.
    pub tracer: Option<usize>,
    /// With routing, a numerator's index among the routes.
    route: Option<usize>,
    fraction: usize,
    /// The index of its denominator among the forms.
    pub denominator: usize,
}

/// Values with the derivatives by them.
#[derive(Clone)]
pub struct Coefficients<S: Simd> {
    pub values: Vec<Lanes<S>>,
    adjoints: Vec<Lanes<S>>,
}

/// The forms of some strata.
#[derive(Clone)]
pub struct Forms<S: Simd> {
    pub all: Vec<Form>,
    strata: Vec<usize>,
    /// These three run by stratum, form and source: what is added to the source's table, `Q` and `T`, and any `D`.
    constants: Vec<f64>,
    pub tables: Coefficients<S>,
    pub directions: Coefficients<S>,
}

fn forms(model: &Model) -> Vec<Form> {
    let (tracers, differ) = (model.tracers(), model.weights.differ);
    let (fractions, numerators): (usize, Vec<_>) = match &model.weights.routes {
        Some(routes) => {
            let each = routes.all.iter().enumerate().map(|(index, route)| (route.fraction, route.tracer, Some(index)));
            (routes.fractions.len(), each.collect())
        }
        None if differ => (tracers, (0..tracers).map(|j| (j, j, None)).collect()),
        None => (1, (0..tracers).map(|j| (0, j, None)).collect()),
    };
    let mut forms = Vec::new();
    for fraction in 0..fractions {
        let first = Form { tracer: None, route: None, fraction, denominator: forms.len() };
        let own = numerators.iter().filter(|numerator| numerator.0 == fraction);
        forms.push(first);
        forms.extend(own.map(|&(_, tracer, route)| Form { tracer: Some(tracer), route, ..first }));
    }
    forms
}

impl<S: Simd> Forms<S> {
    pub fn new(simd: S, model: &Model, slots: &Slots, strata: Vec<usize>) -> Self {
        let (all, sources, router) = (forms(model), slots.sources, Router::new(model, slots));
        let mut constants = Vec::new();
        for (&stratum, form) in strata.iter().flat_map(|stratum| all.iter().map(move |form| (stratum, form))) {
            let concentration = model.weights.of(&model.cells.strata[stratum]);
            constants.extend((0..sources).map(|k| match (form.tracer, router.as_ref().zip(form.route)) {
                (None, _) if model.weights.differ => concentration[form.fraction * sources + k],
                (None, _) => 1.0,
                (_, Some((router, route))) => router.departures(stratum, route, sources)[k].offset,
                (_, None) => 0.0,
            }));
        }
        let coefficients = |size: usize| Coefficients { values: zeros(simd, size), adjoints: zeros(simd, size) };
        let directions = coefficients(if model.study.extent.is_some() { constants.len() } else { 0 });
        Self { tables: coefficients(constants.len()), directions, all, strata, constants }
    }

    /// A coefficient is `p0 × present × amount × r × (table + constant)`. Only routing has amounts and `r`, and
    /// only a numerator has a table.
    #[inline(always)]
    pub fn forward(&mut self, simd: S, model: &Model, slots: &Slots, inputs: &[Lanes<S>]) {
        let mut at = 0;
        for &stratum in &self.strata {
            for form in &self.all {
                let (amounts, (weight, _)) = (form.amounts(model, stratum), form.weight(simd, model, slots, inputs));
                for (k, &present) in model.cells.strata[stratum].present.iter().enumerate() {
                    let (mut factor, mut value) = (inputs[k] * present, splat(simd, self.constants[at]));
                    if let Some(amounts) = amounts {
                        factor *= inputs[slots.amounts + amounts[k]] * weight;
                    }
                    if let Some(j) = form.tracer {
                        value += inputs[slots.means(stratum, j) + k];
                        if !self.directions.values.is_empty() {
                            self.directions.set(at, factor * inputs[slots.directions(stratum, j) + k]);
                        }
                    }
                    self.tables.set(at, factor * value);
                    at += 1;
                }
            }
        }
    }

    /// Passes the derivatives by the coefficients on to the inputs.
    #[inline(always)]
    pub fn backward(&self, simd: S, model: &Model, slots: &Slots, inputs: &[Lanes<S>], by_input: &mut [Lanes<S>]) {
        let mut at = 0;
        for &stratum in &self.strata {
            for form in &self.all {
                let (amounts, (weight, scale)) =
                    (form.amounts(model, stratum), form.weight(simd, model, slots, inputs));
                let mut by_weight = splat(simd, 0.0);
                for (k, &present) in model.cells.strata[stratum].present.iter().enumerate() {
                    let amount = match amounts {
                        Some(amounts) => inputs[slots.amounts + amounts[k]],
                        None => splat(simd, 1.0),
                    };
                    let (share, mut by_factor) = (inputs[k] * present, self.tables.adjoints[at] * self.constants[at]);
                    if let Some(j) = form.tracer {
                        let (factor, slot) = (share * amount * weight, slots.means(stratum, j) + k);
                        by_factor += self.tables.adjoints[at] * inputs[slot];
                        by_input[slot] += self.tables.adjoints[at] * factor;
                        if let Some(&by_direction) = self.directions.adjoints.get(at) {
                            let slot = slots.directions(stratum, j) + k;
                            by_factor += by_direction * inputs[slot];
                            by_input[slot] += by_direction * factor;
                        }
                    }
                    by_input[k] += by_factor * amount * weight * present;
                    if let Some(amounts) = amounts {
                        by_input[slots.amounts + amounts[k]] += by_factor * share * weight;
                        by_weight += by_factor * share * amount;
                    }
                    at += 1;
                }
                if let Some((routes, route)) = model.weights.routes.as_ref().zip(form.route) {
                    routes.pass_weight(routes.all[route], (weight, scale), by_weight, &mut by_input[slots.amounts..]);
                }
            }
        }
    }
}

impl<S: Simd> Coefficients<S> {
    /// Sets a value, and starts its derivative anew.
    #[inline(always)]
    fn set(&mut self, at: usize, value: Lanes<S>) {
        (self.values[at], self.adjoints[at]) = (value, splat(value.simd, 0.0));
    }

    /// Passes on the derivative by the product of `powers` with the form that begins `at` there.
    #[inline(always)]
    pub fn pass(&mut self, at: usize, by_sum: Lanes<S>, powers: &[Lanes<S>], by_power: &mut [Lanes<S>]) {
        add_scaled(by_power, by_sum, &self.values[at..]);
        add_scaled(&mut self.adjoints[at..][..powers.len()], by_sum, powers);
    }
}

impl Form {
    /// With routing, the index among the amounts of each source's concentration.
    #[inline(always)]
    fn amounts<'m>(&self, model: &'m Model, stratum: usize) -> Option<&'m [usize]> {
        Some(model.weights.routes.as_ref()?.concentration(model.cells.strata[stratum].source_level, self.fraction))
    }

    /// A route's `r`, and one over the sum of its tracer's weights. Both are 1 for any other form.
    #[inline(always)]
    fn weight<S: Simd>(&self, simd: S, model: &Model, slots: &Slots, inputs: &[Lanes<S>]) -> (Lanes<S>, Lanes<S>) {
        let Some((routes, route)) = model.weights.routes.as_ref().zip(self.route) else {
            return (splat(simd, 1.0), splat(simd, 1.0));
        };
        let (route, amounts) = (routes.all[route], &inputs[slots.amounts..]);
        let scale = routes.scale(simd, route.tracer, amounts);
        (amounts[route.weight] * scale, scale)
    }
}

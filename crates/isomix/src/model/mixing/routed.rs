//! The mixing equation with routing or uncertain concentrations, and its derivatives, for four chains at once.
//!
//! The sources' tables hold no concentrations here. A diet is mixed first, and then meets the likelihood as a single
//! source that has the diet's means and process covariance.

use fearless_simd::prelude::*;

use super::fast::{Adjoints, Mixing};
use crate::lanes::{Lanes, add_scaled, dot, splat, zeros};
use crate::model::Model;
use crate::model::data::cells::Stratum;
use crate::model::slots::Slots;
use crate::model::weights::{Route, Routes};

/// How one fraction of one source differs from the source's tables in one tracer, in standardised units: its mean is
/// `table + offset`, and its variance is `table × ratio + rest`.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    pub offset: f64,
    ratio: f64,
    rest: f64,
}

/// What is the same for every diet.
#[derive(Clone)]
pub struct Router<'m> {
    model: &'m Model,
    routes: &'m Routes,
    /// The layout of a single source.
    single: Slots,
    /// Stratum after stratum, route after route, by source.
    departures: Vec<Departure>,
}

/// One diet of one stratum, with the extent's distance if there is one.
#[derive(Clone, Copy)]
pub struct Diet<'a, S: Simd> {
    pub stratum: usize,
    pub shares: &'a [Lanes<S>],
    pub distance: Option<Lanes<S>>,
}

/// Space for one diet.
#[derive(Clone)]
pub struct Routed<S: Simd> {
    /// Fraction after fraction of `w` by source, and the derivatives by them.
    parts: Vec<Lanes<S>>,
    by_part: Vec<Lanes<S>>,
    /// By fraction, `1 / Σ p q`.
    units: Vec<Lanes<S>>,
    /// By route, `r`; by tracer, one over the sum of its weights.
    weights: Vec<Lanes<S>>,
    scales: Vec<Lanes<S>>,
    /// Tracer after tracer of `Σ_f r w` by source and the derivatives by them, where tracers covary.
    totals: Vec<Lanes<S>>,
    by_total: Vec<Lanes<S>>,
    /// The single source's inputs, their adjoints, and its share of 1 with the derivatives by that.
    inputs: Vec<Lanes<S>>,
    adjoints: Vec<Lanes<S>>,
    whole: [[Lanes<S>; 1]; 3],
}

impl<'m> Router<'m> {
    pub fn new(model: &'m Model, slots: &Slots) -> Option<Self> {
        let (study, routes) = (&model.study, model.weights.routes.as_ref()?);
        let departure = |stratum: &Stratum, route: &Route, k: usize| {
            let at = (k * routes.fractions.len() + route.fraction) * slots.tracers + route.tracer;
            let fractions = study.source_levels[stratum.source_level].fractions.as_ref();
            let (offset, ratio) = fractions.map_or((0.0, 1.0), |of| (of.offsets[at], of.sd_ratios[at].powi(2)));
            // A discrimination's variance is in the table, and is the same for every fraction.
            let sd = model.discrimination.of(stratum).sd[route.tracer * slots.sources + k];
            let rest = model.discrimination.independent_variance(sd) * (1.0 - ratio);
            Departure { offset: offset / model.scale.sd[route.tracer], ratio, rest }
        };
        let routes_of = |stratum| routes.all.iter().map(move |route| (stratum, route));
        let departures = (model.cells.strata.iter().flat_map(routes_of))
            .flat_map(|(stratum, route)| (0..slots.sources).map(move |k| departure(stratum, route, k)))
            .collect();
        Some(Self { model, routes, single: slots.of_single_source(), departures })
    }

    #[inline(always)]
    pub(super) fn departures(&self, stratum: usize, route: usize, sources: usize) -> &[Departure] {
        &self.departures[(stratum * self.routes.all.len() + route) * sources..][..sources]
    }

    /// The entries of the process covariance off its diagonal, each with its two tracers.
    #[inline(always)]
    fn covarying(&self) -> impl Iterator<Item = (usize, &(usize, usize))> {
        let Slots { pairs, tracers, .. } = &self.single;
        pairs.iter().enumerate().skip(if self.model.noise.has_process() { *tracers } else { pairs.len() })
    }
}

impl<S: Simd> Routed<S> {
    pub fn new(simd: S, router: &Router<'_>, slots: &Slots) -> Self {
        let (fractions, vector) = (router.routes.fractions.len(), |size: usize| zeros(simd, size));
        Self {
            parts: vector(fractions * slots.sources),
            by_part: vector(fractions * slots.sources),
            units: vector(fractions),
            weights: vector(router.routes.all.len()),
            scales: vector(slots.tracers),
            totals: vector(slots.tracers * slots.sources),
            by_total: vector(slots.tracers * slots.sources),
            inputs: vector(router.single.size),
            adjoints: vector(router.single.size),
            whole: [[splat(simd, 1.0)]; 3],
        }
    }

    /// Mixes a diet, and returns it as a single source with the space for its adjoints.
    #[inline(always)]
    pub fn forward<'a>(
        &'a mut self,
        (router, slots): (&'a Router<'_>, &Slots),
        diet: Diet<'_, S>,
        inputs: &[Lanes<S>],
    ) -> (Mixing<'a, S>, Adjoints<'a, S>) {
        let (sources, single, zero) = (diet.shares.len(), &router.single, splat(inputs[0].simd, 0.0));
        let (routes, amounts, has_process) =
            (router.routes, &inputs[slots.amounts..], router.model.noise.has_process());
        for (fraction, parts) in self.parts.chunks_exact_mut(sources).enumerate() {
            let own = routes.concentration(router.model.cells.strata[diet.stratum].source_level, fraction);
            let mut total = splat(zero.simd, f64::MIN_POSITIVE);
            for k in 0..sources {
                parts[k] = diet.shares[k] * amounts[own[k]];
                total += parts[k];
            }
            self.units[fraction] = 1.0 / total;
            parts.iter_mut().for_each(
                #[inline(always)]
                |part| *part *= self.units[fraction],
            );
        }
        for (j, totals) in self.totals.chunks_exact_mut(sources).enumerate() {
            let (mut mean, mut variance) = (zero, zero);
            self.scales[j] = routes.scale(zero.simd, j, amounts);
            totals.fill(zero);
            let spreads = &inputs[slots.spreads(diet.stratum, j)..][..sources];
            for index in routes.of_tracer[j].clone() {
                let route = routes.all[index];
                self.weights[index] = amounts[route.weight] * self.scales[j];
                let parts = &self.parts[route.fraction * sources..][..sources];
                for (k, departure) in router.departures(diet.stratum, index, sources).iter().enumerate() {
                    let weight = self.weights[index] * parts[k];
                    totals[k] += weight;
                    mean = weight.mul_add(departure.offset, mean);
                    if has_process {
                        variance = (weight * weight).mul_add(spreads[k] * departure.ratio + departure.rest, variance);
                    }
                }
            }
            mean += dot(totals, &inputs[slots.means(diet.stratum, j)..]);
            if let Some(distance) = diet.distance {
                mean += distance * dot(totals, &inputs[slots.directions(diet.stratum, j)..]);
            }
            (self.inputs[single.means(0, j)], self.inputs[single.spreads(0, j)]) = (mean, variance);
        }
        for (entry, &(j, l)) in router.covarying() {
            let mut sum = zero;
            for (k, &spread) in inputs[slots.spreads(diet.stratum, entry)..][..sources].iter().enumerate() {
                sum = (self.totals[j * sources + k] * self.totals[l * sources + k]).mul_add(spread, sum);
            }
            self.inputs[single.spreads(0, entry)] = sum;
        }
        self.inputs[single.noise()].copy_from_slice(&inputs[slots.noise()]);
        self.adjoints.fill(zero);
        let [whole, by_share, by_square] = &mut self.whole;
        (by_share[0], by_square[0]) = (zero, zero);
        (
            Mixing::new(router.model, single, 0, (whole, whole), &self.inputs),
            Adjoints::new(by_share, by_square, &mut self.adjoints),
        )
    }

    /// Passes the single source's adjoints on to the diet and the inputs.
    #[inline(always)]
    pub fn backward(
        &mut self,
        (router, slots): (&Router<'_>, &Slots),
        diet: Diet<'_, S>,
        inputs: &[Lanes<S>],
        to: &mut Adjoints<'_, S>,
    ) {
        let (sources, single, zero) = (diet.shares.len(), &router.single, splat(inputs[0].simd, 0.0));
        add_scaled(&mut to.by_input[slots.noise()], zero + 1.0, &self.adjoints[single.noise()]);
        self.by_total.fill(zero);
        self.by_part.fill(zero);
        for (entry, &(j, l)) in router.covarying() {
            let (by_entry, slot) = (self.adjoints[single.spreads(0, entry)], slots.spreads(diet.stratum, entry));
            for k in 0..sources {
                let (one, other) = (self.totals[j * sources + k], self.totals[l * sources + k]);
                to.by_input[slot + k] += by_entry * one * other;
                self.by_total[j * sources + k] += by_entry * inputs[slot + k] * other;
                self.by_total[l * sources + k] += by_entry * inputs[slot + k] * one;
            }
        }
        for j in 0..slots.tracers {
            self.backward_tracer((router, slots), diet, inputs, to, j);
        }
        for (fraction, (parts, by_part)) in
            self.parts.chunks_exact(sources).zip(self.by_part.chunks_exact(sources)).enumerate()
        {
            let own = router.routes.concentration(router.model.cells.strata[diet.stratum].source_level, fraction);
            let mean = dot(parts, by_part);
            for k in 0..sources {
                let (by_amount, slot) = ((by_part[k] - mean) * self.units[fraction], slots.amounts + own[k]);
                to.by_share[k] = by_amount.mul_add(inputs[slot], to.by_share[k]);
                to.by_input[slot] = by_amount.mul_add(diet.shares[k], to.by_input[slot]);
            }
        }
    }

    /// Passes on the derivatives by one tracer's mean and variance, as far as the parts `w`.
    #[inline(always)]
    fn backward_tracer(
        &mut self,
        (router, slots): (&Router<'_>, &Slots),
        diet: Diet<'_, S>,
        inputs: &[Lanes<S>],
        to: &mut Adjoints<'_, S>,
        j: usize,
    ) {
        let (sources, routes, single) = (diet.shares.len(), router.routes, &router.single);
        let (by_mean, by_variance) = (self.adjoints[single.means(0, j)], self.adjoints[single.spreads(0, j)]);
        let (totals, by_total) = (&self.totals[j * sources..][..sources], &mut self.by_total[j * sources..][..sources]);
        let (means, spreads) = (slots.means(diet.stratum, j), slots.spreads(diet.stratum, j));
        add_scaled(by_total, by_mean, &inputs[means..]);
        add_scaled(&mut to.by_input[means..][..sources], by_mean, totals);
        if let Some(distance) = diet.distance {
            let slot = slots.directions(diet.stratum, j);
            to.by_distance += by_mean * dot(totals, &inputs[slot..]);
            add_scaled(by_total, by_mean * distance, &inputs[slot..]);
            add_scaled(&mut to.by_input[slot..][..sources], by_mean * distance, totals);
        }
        for index in routes.of_tracer[j].clone() {
            let (route, mut by_route) = (routes.all[index], splat(by_mean.simd, 0.0));
            for (k, departure) in router.departures(diet.stratum, index, sources).iter().enumerate() {
                let at = route.fraction * sources + k;
                let mut by_weight = by_mean.mul_add(departure.offset, by_total[k]);
                if router.model.noise.has_process() {
                    let weight = self.weights[index] * self.parts[at];
                    let (half, variance) =
                        (by_variance * weight, inputs[spreads + k] * departure.ratio + departure.rest);
                    by_weight = (half + half).mul_add(variance, by_weight);
                    to.by_input[spreads + k] += half * weight * departure.ratio;
                }
                self.by_part[at] = by_weight.mul_add(self.weights[index], self.by_part[at]);
                by_route = by_weight.mul_add(self.parts[at], by_route);
            }
            let by_amount = &mut to.by_input[slots.amounts..];
            routes.pass_weight(route, (self.weights[index], self.scales[j]), by_route, by_amount);
        }
    }
}

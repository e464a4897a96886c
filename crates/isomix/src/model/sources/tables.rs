//! Each stratum's tables of source means and spreads, as a sparse linear map of the sources' values.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, splat};
use crate::model::Model;
use crate::model::slots::Slots;

/// Where each quantity stands among the sources' values.
#[derive(Debug, Clone, Copy)]
pub struct Places {
    tracers: usize,
    entries: usize,
    profiles: usize,
    /// The rows of means: one for each profile, and then one for each point of a curve.
    rows: usize,
}

impl Places {
    pub fn new(model: &Model, slots: &Slots) -> Self {
        Self {
            tracers: slots.tracers,
            entries: slots.pairs.len(),
            profiles: model.sources.profiles.len(),
            rows: model.sources.rows(),
        }
    }

    pub fn mean(self, row: usize, j: usize) -> usize {
        row * self.tracers + j
    }

    /// The number of means, which come first.
    pub fn means(self) -> usize {
        self.mean(self.rows, 0)
    }

    /// An entry of a profile's covariance.
    pub fn spread(self, profile: usize, entry: usize) -> usize {
        self.means() + profile * self.entries + entry
    }

    /// An entry of the covariance of a profile's mean, when that is integrated out.
    pub fn uncertainty(self, profile: usize, entry: usize) -> usize {
        self.spread(self.profiles + profile, entry)
    }

    pub fn size(self) -> usize {
        self.uncertainty(self.profiles, 0)
    }
}

/// `inputs[slot] = weight × values[place] + constant`.
#[derive(Debug, Clone, Copy)]
struct Term {
    slot: u32,
    place: u32,
    weight: f64,
    constant: f64,
}

#[derive(Clone)]
pub struct Tables(Vec<Term>);

impl Tables {
    pub fn new(model: &Model, slots: &Slots, places: Places) -> Self {
        let (mut terms, integrated) = (Vec::new(), model.integrates_means());
        let mut push = |slot: usize, place: usize, weight: f64, offset: f64| {
            terms.push(Term { slot: slot as u32, place: place as u32, weight, constant: weight * offset });
        };
        for (index, stratum) in model.cells.strata.iter().enumerate() {
            let (concentration, discrimination) = (model.weights.of(stratum), model.discrimination.of(stratum));
            let present = stratum.profiles.iter().enumerate().filter_map(|(k, profile)| Some((k, (*profile)?)));
            for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
                for (k, profile) in present.clone() {
                    let at = j * slots.sources + k;
                    let both = concentration[at] * concentration[l * slots.sources + k];
                    if j == l {
                        let slot = slots.means(index, j) + k;
                        let row = model.sources.row(profile, stratum.position);
                        push(slot, places.mean(row, j), concentration[at], discrimination.mean[at]);
                    }
                    if model.noise.has_process() && (j == l || model.noise.correlated_process) {
                        let weight = if model.spec.weighted_variance { both } else { 1.0 };
                        let extra =
                            model.discrimination.independent_variance(discrimination.sd[at]) * f64::from(j == l);
                        push(slots.spreads(index, entry) + k, places.spread(profile, entry), weight, extra);
                    }
                    if integrated {
                        push(slots.uncertainties(index, entry) + k, places.uncertainty(profile, entry), both, 0.0);
                    }
                }
            }
        }
        Self(terms)
    }

    /// Writes the tables into the likelihood's inputs.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, values: &[Lanes<S>], inputs: &mut [Lanes<S>]) {
        for term in &self.0 {
            inputs[term.slot as usize] = values[term.place as usize] * term.weight + term.constant;
        }
    }

    /// Turns the derivatives by the inputs into those by the sources' values.
    #[inline(always)]
    pub fn backward<S: Simd>(&self, simd: S, by_input: &[Lanes<S>], by_value: &mut [Lanes<S>]) {
        by_value.fill(splat(simd, 0.0));
        for term in &self.0 {
            by_value[term.place as usize] += by_input[term.slot as usize] * term.weight;
        }
    }
}

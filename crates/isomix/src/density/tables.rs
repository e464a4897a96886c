//! Each stratum's tables of source means and spreads, as a sparse linear map of the sources' values.

use fearless_simd::prelude::*;

use super::Slots;
use super::sources::Places;
use crate::lanes::{Lanes, splat};
use crate::model::Model;
use crate::settings::DiscriminationError;

/// `inputs[slot] = weight × values[place] + constant`.
#[derive(Debug, Clone, Copy)]
struct Term {
    slot: u32,
    place: u32,
    weight: f64,
    constant: f64,
}

pub struct Tables {
    terms: Vec<Term>,
    /// Terms that add to a slot: the shared discrimination errors.
    additions: Vec<Term>,
}

impl Tables {
    pub fn new(model: &Model, slots: &Slots, places: Places) -> Self {
        let independent = model.options.discrimination_error == DiscriminationError::Independent;
        let term = |slot: usize, place: usize, weight: f64, offset: f64| Term {
            slot: slot as u32,
            place: place as u32,
            weight,
            constant: weight * offset,
        };
        let (mut terms, mut additions) = (Vec::new(), Vec::new());
        for (index, stratum) in model.cells.strata.iter().enumerate() {
            for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
                for (k, profile) in
                    stratum.profiles.iter().enumerate().filter_map(|(k, profile)| Some((k, (*profile)?)))
                {
                    let at = j * slots.sources + k;
                    let (concentration, sd) = (stratum.concentration[at], stratum.discrimination_sd[at]);
                    let both = concentration * stratum.concentration[l * slots.sources + k];
                    if j == l {
                        let slot = slots.means(index, j) + k;
                        terms.push(term(slot, places.mean(profile, j), concentration, stratum.discrimination[at]));
                        if !independent && !model.integrates_means() && sd > 0.0 {
                            additions.push(term(
                                slot,
                                places.discrimination_error(stratum.level, j),
                                concentration * sd,
                                0.0,
                            ));
                        }
                    }
                    if model.has_process() && (j == l || model.options.correlated_process) {
                        let weight = if model.options.weighted_variance { both } else { 1.0 };
                        let extra = if independent && j == l { sd * sd } else { 0.0 };
                        terms.push(term(slots.spreads(index, entry) + k, places.spread(profile, entry), weight, extra));
                    }
                    if model.integrates_means() {
                        terms.push(term(
                            slots.uncertainties(index, entry) + k,
                            places.uncertainty(profile, entry),
                            both,
                            0.0,
                        ));
                    }
                }
            }
        }
        Self { terms, additions }
    }

    /// Writes the tables into the likelihood's inputs.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, values: &[Lanes<S>], inputs: &mut [Lanes<S>]) {
        for term in &self.terms {
            inputs[term.slot as usize] = values[term.place as usize] * term.weight + term.constant;
        }
        for term in &self.additions {
            inputs[term.slot as usize] += values[term.place as usize] * term.weight;
        }
    }

    /// Turns the derivatives by the inputs into those by the sources' values.
    #[inline(always)]
    pub fn backward<S: Simd>(&self, simd: S, by_input: &[Lanes<S>], by_value: &mut [Lanes<S>]) {
        by_value.fill(splat(simd, 0.0));
        for terms in [&self.terms, &self.additions] {
            for term in terms {
                by_value[term.place as usize] += by_input[term.slot as usize] * term.weight;
            }
        }
    }
}

//! Adds the shared errors to the tables of means and of trophic steps, which have just been written.

use fearless_simd::prelude::*;

use super::COORDINATES;
use crate::lanes::{Lanes, dot, splat, zeros};
use crate::model::coordinates::Coordinates;
use crate::model::pass::{self, Need, spread_imputation};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};
use crate::random::Random;

/// `inputs[slot] += weight × errors[error]`.
#[derive(Clone)]
struct Term {
    slot: u32,
    error: u32,
    weight: f64,
}

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    terms: Vec<Term>,
    /// Each `z` that is not integrated out.
    errors: Vec<Lanes<S>>,
    /// Under a cut posterior, each chain's own draw of them.
    imputed: Vec<Lanes<S>>,
    /// Where they are among the coordinates, if they are sampled.
    offset: Option<usize>,
    /// Whether the sources write their tables anew at every point.
    tables_vary: bool,
}

impl<S: Simd> Pass<'_, S> {
    #[inline(always)]
    fn add_to(&self, inputs: &mut [Lanes<S>]) {
        for term in &self.terms {
            inputs[term.slot as usize] += self.errors[term.error as usize] * term.weight;
        }
    }

    /// Adds the likelihood's derivative by each error to `gradient`.
    #[inline(always)]
    fn add_gradient(&self, adjoints: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        for term in &self.terms {
            gradient[term.error as usize] += adjoints[term.slot as usize] * term.weight;
        }
    }
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), _: &mut [Lanes<S>]) -> Self {
        let (part, mut terms) = (&model.discrimination, Vec::new());
        let errors = if model.integrates_means() { &[][..] } else { &part.errors };
        for (index, stratum) in model.cells.strata.iter().enumerate() {
            let shifts = part.shifts(model, stratum);
            let first = errors.partition_point(|error| error.index[0] < stratum.discrimination_level);
            let own = (first..errors.len()).take_while(|&error| errors[error].index[0] == stratum.discrimination_level);
            for (error, j) in own.map(|error| (error as u32, errors[error].index[1])) {
                let weights = (0..slots.sources).map(|k| (k, shifts[j * slots.sources + k] * stratum.present[k]));
                let term = |(k, weight)| Term { slot: (slots.means(index, j) + k) as u32, error, weight };
                terms.extend(weights.filter(|&(_, weight)| weight > 0.0).map(term));
                // Each further trophic step has the same error.
                for k in (0..slots.sources).filter(|_| model.study.settings.estimates_trophic_position()) {
                    let weight = model.weights.of(stratum)[j * slots.sources + k] * model.direction(stratum, k, j).1;
                    terms.push(Term { slot: (slots.directions(index, j) + k) as u32, error, weight });
                }
            }
        }
        Self {
            model,
            terms,
            errors: zeros(simd, errors.len()),
            imputed: zeros(simd, if part.is_cut { errors.len() } else { 0 }),
            offset: (part.sampled(model) > 0).then(|| coordinates.offset(COORDINATES)),
            tables_vary: model.sources.tables_vary(model),
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], _: &Slots, inputs: &mut [Lanes<S>], _: Need) -> Lanes<S> {
        let mut log_prior = splat(simd, 0.0);
        if let Some(offset) = self.offset {
            for (error, &x) in self.errors.iter_mut().zip(&x[offset..]) {
                *error = x;
            }
            log_prior = dot(&self.errors, &self.errors) * -0.5;
        }
        if self.tables_vary {
            self.add_to(inputs);
        }
        log_prior
    }

    #[inline(always)]
    fn backward(
        &mut self,
        _: S,
        _: &[Lanes<S>],
        _: &Slots,
        (_, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        if let Some(offset) = self.offset {
            for (gradient, &error) in gradient[offset..].iter_mut().zip(&self.errors) {
                *gradient = -error;
            }
            self.add_gradient(adjoints, &mut gradient[offset..]);
        }
    }

    #[inline(always)]
    fn constrain(&self, _: &Slots, _: &[Lanes<S>], _: &[Parameter], values: &mut [Lanes<S>]) {
        values.copy_from_slice(&self.errors);
    }

    fn impute(&mut self, _: &Slots, mut random: Option<&mut Random>) {
        for error in &mut self.imputed {
            error.fill_with(|| random.as_mut().map_or(0.0, |random| random.normal()));
        }
    }

    fn condition(&mut self, _: S, chain: Option<usize>, inputs: &mut [Lanes<S>]) {
        spread_imputation(chain, &self.imputed, &mut self.errors);
        self.add_to(inputs);
    }

    fn push_cut_gradient(&mut self, simd: S, adjoints: &[Lanes<S>], gradient: &mut Vec<Lanes<S>>) {
        if self.model.discrimination.is_cut {
            let first = gradient.len();
            gradient.resize(first + self.errors.len(), splat(simd, 0.0));
            self.add_gradient(adjoints, &mut gradient[first..]);
        }
    }
}

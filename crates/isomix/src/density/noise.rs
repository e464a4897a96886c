//! The error structure's parameters, from their coordinates, with their priors.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::covariance::{Covariance, CovariancePrior};
use super::gaussian::Gaussian;
use super::positive::Positive;
use super::{Coordinates, Slots};
use crate::lanes::{Lanes, dot, ln, splat, zeros};
use crate::model::{Model, Noise};

/// An inverse Wishart density is that of normal rows with a given scatter.
struct Wishart<S: Simd> {
    rows: f64,
    root: Vec<f64>,
    gaussian: Gaussian<S>,
}

pub struct Errors<'m, S: Simd> {
    model: &'m Model,
    offset: usize,
    /// ξ or ω by tracer.
    pub scales: Vec<Positive<S>>,
    /// With one diet the data fix `ξ V` and not ξ, so the coordinate is about `ln(ξ V)`. This is `V`
    /// by tracer, or empty.
    process: Vec<Lanes<S>>,
    residual: Option<Covariance<S>>,
    wishart: Option<Wishart<S>>,
}

impl<'m, S: Simd> Errors<'m, S> {
    /// Also writes the inputs that never change.
    pub fn new(simd: S, model: &'m Model, coordinates: &Coordinates, slots: &Slots, inputs: &mut [Lanes<S>]) -> Self {
        let tracers = slots.tracers;
        inputs[slots.multipliers..slots.addends].fill(splat(simd, f64::from(model.has_process())));
        let residual = |prior| {
            let offsets = (coordinates.noise, coordinates.noise_correlations);
            Covariance::new(simd, prior, &model.rough_residual(), model.study.mixtures.total(), offsets)
        };
        let mut errors = Self {
            model,
            offset: coordinates.noise,
            scales: Vec::new(),
            process: Vec::new(),
            residual: None,
            wishart: None,
        };
        match &model.noise {
            Noise::Known(sds) => (0..tracers).for_each(|j| inputs[slots.addends + j] += sds[j] * sds[j]),
            Noise::Multiplicative(_) | Noise::Additive(_) => errors.scales = vec![Positive::one(simd); tracers],
            Noise::Residual => errors.residual = Some(residual(CovariancePrior::HalfT)),
            Noise::Moderated { .. } if model.integrates_covariance() => {}
            Noise::Moderated { .. } | Noise::InverseWishart { .. } => {
                errors.residual = Some(residual(CovariancePrior::Flat));
                errors.wishart = model.inverse_wishart().map(|(df, root)| Wishart {
                    rows: df + tracers as f64 + 1.0,
                    root: root.as_slice().to_vec(),
                    gaussian: Gaussian::new(simd, tracers),
                });
            }
        }
        if matches!(model.noise, Noise::Multiplicative(_))
            && model.design.effects.is_empty()
            && model.cells.strata.len() == 1
        {
            errors.process = zeros(simd, tracers);
        }
        errors
    }

    /// Writes the multipliers or addends, given the shares and tables. Returns the log prior.
    #[simd]
    pub fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        valued: bool,
    ) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for j in 0..self.scales.len() {
            let mut coordinate = x[self.offset + j];
            if !self.process.is_empty() {
                self.process[j] = self.process_variance(simd, j, slots, inputs);
                coordinate -= ln(self.process[j]);
            }
            let prior = match &self.model.noise {
                Noise::Additive(priors) => priors[j],
                Noise::Multiplicative(prior) => *prior,
                _ => continue,
            };
            let scale = Positive::new(prior, coordinate);
            match self.model.noise {
                Noise::Additive(_) => inputs[slots.addends + j] = scale.value * scale.value,
                _ => inputs[slots.multipliers + j] = scale.value,
            }
            if valued {
                sum += scale.log_prior(prior, coordinate);
            }
            self.scales[j] = scale;
        }
        if let Noise::Multiplicative(_) = self.model.noise {
            for (entry, &(j, l)) in slots.pairs.iter().enumerate().skip(slots.tracers) {
                inputs[slots.multipliers + entry] = (self.scales[j].value * self.scales[l].value).sqrt();
            }
        }
        if let Some(residual) = &mut self.residual {
            residual.forward(simd, x);
            for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
                inputs[slots.addends + entry] = residual.matrix[j * slots.tracers + l];
            }
            if valued {
                sum += residual.log_prior(simd, x);
            }
            if let Some(wishart) = &mut self.wishart {
                wishart.gaussian.matrix.copy_from_slice(&residual.matrix);
                sum += wishart.gaussian.score(simd, wishart.rows, valued)
                    + wishart.gaussian.scatter(simd, 1.0, &wishart.root);
            }
        }
        sum
    }

    /// The concentrations that weigh the process variance of tracer `j`, or ones.
    #[inline(always)]
    fn weights(&self, j: usize, sources: usize) -> &'m [f64] {
        let stratum = &self.model.cells.strata[0];
        if self.model.options.weighted_variance {
            &stratum.concentration[j * sources..][..sources]
        } else {
            &stratum.present
        }
    }

    /// `V = Σ p² spread / (Σ p q)²` of the diet without effects.
    #[inline(always)]
    fn process_variance(&self, simd: S, j: usize, slots: &Slots, inputs: &[Lanes<S>]) -> Lanes<S> {
        let shares = &inputs[..slots.sources];
        let mut sum = splat(simd, f64::MIN_POSITIVE);
        for (&share, &spread) in shares.iter().zip(&inputs[slots.spreads(0, j)..]) {
            sum += share * share * spread;
        }
        let total = dot(shares, self.weights(j, slots.sources));
        sum / (total * total)
    }

    /// Turns the derivatives by the multipliers or addends into those by the coordinates, and adds
    /// the prior's. It may add to the derivatives by the shares and tables.
    #[simd]
    pub fn backward(
        &mut self,
        simd: S,
        slots: &Slots,
        inputs: &[Lanes<S>],
        slopes: &mut [Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        if let Some(residual) = &mut self.residual {
            for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
                let at = j * slots.tracers + l;
                let prior = self.wishart.as_ref().map_or(splat(simd, 0.0), |wishart| wishart.gaussian.slope[at]);
                residual.slope[at] = slopes[slots.addends + entry] * if j == l { 1.0 } else { 0.5 } + prior;
            }
            return residual.backward(simd, gradient);
        }
        let gradient = &mut gradient[self.offset..][..self.scales.len()];
        gradient.fill(splat(simd, 0.0));
        if let Noise::Multiplicative(_) = self.model.noise {
            for (slot, &(j, l)) in (slots.multipliers..).zip(&slots.pairs) {
                let half = slopes[slot] * inputs[slot] * 0.5;
                gradient[j] += half;
                gradient[l] += half;
            }
        }
        for (j, scale) in self.scales.iter().enumerate() {
            gradient[j] =
                scale.slope(gradient[j] + slopes[slots.addends + j] * inputs[slots.addends + j] * self.addend_power());
        }
        for (j, &process) in self.process.iter().enumerate() {
            let (weights, spreads) = (self.weights(j, slots.sources), slots.spreads(0, j));
            let total = dot(&inputs[..slots.sources], weights);
            let (by_sum, by_total) = (-gradient[j] / (process * total * total), gradient[j] * 2.0 / total);
            for (k, &weight) in weights.iter().enumerate() {
                slopes[spreads + k] += by_sum * inputs[k] * inputs[k];
                slopes[k] += by_sum * inputs[k] * inputs[spreads + k] * 2.0 + by_total * weight;
            }
        }
    }

    /// The power of the estimated scale in a diagonal addend.
    fn addend_power(&self) -> f64 {
        if let Noise::Additive(_) = self.model.noise { 2.0 } else { 0.0 }
    }
}

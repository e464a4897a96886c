//! Fixed and group effects, from their coordinates, with their priors.
//!
//! A group effect's coordinate is `u = z ρ(τ)`, with `ρ ∝ τ / √(1 + I τ²)` the SD that `u` would
//! have if the data carried information `I` about it. So it is non-centred while τ is small or the
//! level poorly measured, and centred otherwise. `ρ` is 1 at [`REFERENCE_TAU`], whatever `I` is.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::positive::Positive;
use super::{Coordinates, with_sources};
use crate::lanes::{Lanes, add_scaled, dot, ln, splat, zeros};
use crate::model::{Model, PositivePrior};

/// The τ at which a group effect equals its coordinate.
pub(super) const REFERENCE_TAU: f64 = 0.6;

/// Up to this information a level stays non-centred: its likelihood is then too far from Gaussian for
/// its curvature at one point to say much.
const WEAK_INFORMATION: f64 = 20.0;

/// One effect's place and prior.
#[derive(Debug, Clone, Copy)]
struct Effect {
    /// Its index in the design.
    index: usize,
    offset: usize,
    scale: Option<usize>,
    /// The prior precision of a fixed effect.
    precision: f64,
}

/// One coordinate's centring.
#[derive(Debug, Clone, Copy)]
struct Centring {
    information: f64,
    /// What makes `ρ` 1 at the reference τ.
    unit: f64,
}

pub struct Effects<S: Simd> {
    effects: Vec<Effect>,
    /// The number of coordinates of each effect.
    width: usize,
    /// Row after row of the map from an effect's coordinates to its log ratios against the last source.
    basis: Vec<f64>,
    tau_prior: PositivePrior,
    tau_offset: usize,
    pub tau: Vec<Positive<S>>,
    /// By τ, its inverse square and then the derivative by its logarithm.
    by_scale: Vec<(Lanes<S>, Lanes<S>)>,
    /// Effect after effect of values by coordinate.
    centring: Vec<Centring>,
    /// `1 / √(1 + I τ²)`, laid out like `centring`.
    shrinkage: Vec<Lanes<S>>,
}

impl<S: Simd> Effects<S> {
    /// `basis` has orthonormal columns that sum to zero.
    pub fn new(simd: S, model: &Model, coordinates: &Coordinates, basis: &DMatrix<f64>) -> Self {
        let width = basis.ncols();
        let effect = |&(index, offset): &(usize, usize)| Effect {
            index,
            offset,
            scale: model.effect_scale(index),
            precision: model.fixed_effect_sd(index).powi(-2),
        };
        let (scales, count) = (model.design.scales.len(), coordinates.effects.len() * width);
        Self {
            effects: coordinates.effects.iter().map(effect).collect(),
            width,
            basis: (0..width).flat_map(|k| (0..width).map(move |i| basis[(k, i)] - basis[(width, i)])).collect(),
            tau_prior: model.options.tau,
            tau_offset: coordinates.tau,
            tau: vec![Positive::one(simd); scales],
            by_scale: vec![(splat(simd, 0.0), splat(simd, 0.0)); scales],
            centring: vec![Centring { information: 0.0, unit: 1.0 / REFERENCE_TAU }; count],
            shrinkage: zeros(simd, count),
        }
    }

    /// Sets the centring from the precision that each coordinate has at the reference τ.
    pub fn centre(&mut self, precision: impl Fn(usize) -> f64) {
        let prior = REFERENCE_TAU.powi(-2);
        for (effect, centring) in self.effects.iter().zip(self.centring.chunks_mut(self.width)) {
            for (i, centring) in centring.iter_mut().enumerate() {
                let information = (precision(effect.offset + i) - prior - WEAK_INFORMATION).max(0.0);
                *centring = Centring { information, unit: (information + prior).sqrt() };
            }
        }
    }

    /// Writes each effect's log ratios.
    #[simd]
    pub fn forward(&mut self, simd: S, x: &[Lanes<S>], ratios: &mut [Lanes<S>]) {
        for (scale, tau) in self.tau.iter_mut().enumerate() {
            *tau = Positive::new(self.tau_prior, x[self.tau_offset + scale]);
            self.by_scale[scale] = (1.0 / (tau.value * tau.value), splat(simd, 0.0));
        }
        with_sources!(self.width + 1, (ROOM, sources) => self.forward_sized::<ROOM>(simd, sources - 1, x, ratios));
    }

    #[inline(always)]
    fn forward_sized<const ROOM: usize>(&mut self, simd: S, width: usize, x: &[Lanes<S>], ratios: &mut [Lanes<S>]) {
        let mut values = [splat(simd, 0.0); ROOM];
        let (values, basis) = (&mut values[..width], &self.basis[..width * width]);
        for (index, effect) in self.effects.iter().enumerate() {
            values.copy_from_slice(&x[effect.offset..][..width]);
            if let Some(scale) = effect.scale {
                let tau = self.tau[scale].value;
                let (centring, shrinkage) =
                    (&self.centring[index * width..][..width], &mut self.shrinkage[index * width..][..width]);
                for i in 0..width {
                    shrinkage[i] = 1.0 / (tau * tau * centring[i].information + 1.0).sqrt();
                    values[i] *= tau * centring[i].unit * shrinkage[i];
                }
            }
            let ratios = &mut ratios[effect.index * width..][..width];
            for k in 0..width {
                ratios[k] = dot(values, &basis[k * width..][..width]);
            }
        }
    }

    /// The log prior of the coordinates, after [`Self::forward`].
    #[simd]
    pub fn log_prior(&self, simd: S, x: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (scale, tau) in self.tau.iter().enumerate() {
            sum += tau.log_prior(self.tau_prior, x[self.tau_offset + scale]);
        }
        for (index, effect) in self.effects.iter().enumerate() {
            let x = &x[effect.offset..][..self.width];
            if effect.scale.is_none() {
                sum -= 0.5 * effect.precision * dot(x, x);
                continue;
            }
            // The coordinate is normal with SD τ / ρ.
            let mut product = splat(simd, 1.0);
            for (i, &x) in x.iter().enumerate() {
                let inverse_sd = self.shrinkage[index * self.width + i] * self.centring[index * self.width + i].unit;
                sum -= 0.5 * (x * inverse_sd) * (x * inverse_sd);
                product *= inverse_sd;
            }
            sum += ln(product);
        }
        sum
    }

    /// Turns the derivatives by the log ratios into those by the coordinates, and adds the prior's.
    #[simd]
    pub fn backward(&mut self, simd: S, x: &[Lanes<S>], slopes: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        with_sources!(self.width + 1, (ROOM, sources) => self.backward_sized::<ROOM>(simd, sources - 1, x, slopes, gradient));
        for (scale, tau) in self.tau.iter().enumerate() {
            gradient[self.tau_offset + scale] = tau.slope(self.by_scale[scale].1);
        }
    }

    #[inline(always)]
    fn backward_sized<const ROOM: usize>(
        &mut self,
        simd: S,
        width: usize,
        x: &[Lanes<S>],
        slopes: &[Lanes<S>],
        gradient: &mut [Lanes<S>],
    ) {
        let mut by_value = [splat(simd, 0.0); ROOM];
        let (by_value, basis) = (&mut by_value[..width], &self.basis[..width * width]);
        for (index, effect) in self.effects.iter().enumerate() {
            by_value.fill(splat(simd, 0.0));
            for (k, &slope) in slopes[effect.index * width..][..width].iter().enumerate() {
                add_scaled(by_value, slope, &basis[k * width..][..width]);
            }
            let (x, gradient) = (&x[effect.offset..][..width], &mut gradient[effect.offset..][..width]);
            let Some(scale) = effect.scale else {
                for i in 0..width {
                    gradient[i] = by_value[i] - x[i] * effect.precision;
                }
                continue;
            };
            let (tau, (precision, mut by_tau)) = (self.tau[scale].value, self.by_scale[scale]);
            let (centring, shrinkage) =
                (&self.centring[index * width..][..width], &self.shrinkage[index * width..][..width]);
            for i in 0..width {
                // d ln ρ / d ln τ is the squared shrinkage.
                let (stretch, follows) = (tau * centring[i].unit * shrinkage[i], shrinkage[i] * shrinkage[i]);
                let value = x[i] * stretch;
                let slope = by_value[i] - value * precision;
                gradient[i] = slope * stretch;
                by_tau += (slope * value + 1.0) * follows + (value * value * precision - 1.0);
            }
            self.by_scale[scale].1 = by_tau;
        }
    }
}

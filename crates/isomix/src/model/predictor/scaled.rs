//! The effects that are a multiple of their coordinates.
//!
//! In a direction to which the data give the precision `I`, an effect with the prior SD `τ` is `x τ / √(1 + τ² I)`. So it
//! is non-centred where the data say little, and centred where they say much (Gorinova, Moore and Hoffman 2020).

use fearless_simd::prelude::*;
use indexmap::IndexMap;

use super::slab::along;
use super::survey::Information;
use super::transform::PriorScale;
use crate::lanes::{Lanes, add_scaled, dot, ln, splat};

/// Precisions are rounded to a power of two, so that many coordinates share one [`Spread`]. Those below this are zero.
const LEAST_PRECISION: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub struct Effect {
    /// Of its log ratios, and of its coordinates.
    pub slot: usize,
    pub offset: usize,
    /// The index of its [`PriorScale`].
    pub scale: usize,
    /// Its prior precision in units of that.
    pub precision: f64,
    /// Its index in the design, if its prior SD is a τ.
    pub varying: Option<usize>,
}

/// What the coordinates with one τ and one `I` have in common.
#[derive(Clone, Copy)]
struct Spread<S: Simd> {
    scale: usize,
    information: f64,
    coordinates: f64,
    /// At the last point, `1 / (1 + τ² I)`, and `τ` times its root.
    shrinkage: Lanes<S>,
    sd: Lanes<S>,
}

#[derive(Clone)]
pub struct Scaled<S: Simd> {
    pub effects: Vec<Effect>,
    /// The directions of an effect's coordinates, as [`super::slab::against_last`] lays them out.
    basis: Vec<f64>,
    spreads: Vec<Spread<S>>,
    /// Effect after effect, by direction, an index into those.
    places: Vec<u32>,
}

impl<S: Simd> Scaled<S> {
    pub fn new(simd: S, effects: Vec<Effect>, information: Information) -> Self {
        let (mut spreads, mut places, one) = (IndexMap::new(), Vec::new(), splat(simd, 1.0));
        for (effect, each) in effects.iter().flat_map(|effect| information.each.iter().map(move |each| (effect, each)))
        {
            let precision = effect.varying.and_then(|effect| information.counts.get(effect)).map_or(0.0, |n| n * each);
            let information =
                if precision >= LEAST_PRECISION { libm::exp2(libm::log2(precision).round()) } else { 0.0 };
            let entry = spreads.entry((effect.scale, information.to_bits()));
            places.push(entry.index() as u32);
            let new = Spread { scale: effect.scale, information, coordinates: 0.0, shrinkage: one, sd: one };
            entry.or_insert(new).coordinates += 1.0;
        }
        Self { effects, basis: information.basis, spreads: spreads.into_values().collect(), places }
    }

    #[inline(always)]
    pub fn set_scales(&mut self, scales: &[PriorScale<S>]) {
        for spread in &mut self.spreads {
            spread.sd = scales[spread.scale].sd;
            if spread.information > 0.0 {
                spread.shrinkage = 1.0 / (spread.sd * spread.sd).mul_add(spread.information, 1.0);
                spread.sd *= spread.shrinkage.sqrt();
            }
        }
    }

    /// Writes the effects' log ratios, with `ratios` as scratch space for one's.
    #[inline(always)]
    pub fn forward(&self, ratios: &mut [Lanes<S>], x: &[Lanes<S>], inputs: &mut [Lanes<S>]) {
        let width = ratios.len();
        for (index, effect) in self.effects.iter().enumerate() {
            let (basis, places) = (&self.basis[..width * (width + 1)], &self.places[index * width..][..width]);
            ratios.fill(splat(x[0].simd, 0.0));
            for (i, &x) in x[effect.offset..][..width].iter().enumerate() {
                add_scaled(ratios, x * self.spreads[places[i] as usize].sd, &basis[i * (width + 1)..]);
            }
            inputs[effect.slot..][..width].copy_from_slice(ratios);
        }
    }

    /// The log prior of the coordinates, of which each effect has `width`.
    #[inline(always)]
    pub fn log_prior(&self, simd: S, width: usize, x: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for spread in self.spreads.iter().filter(|spread| spread.information > 0.0) {
            sum += ln(spread.shrinkage) * spread.coordinates;
        }
        for (index, effect) in self.effects.iter().enumerate() {
            for (&x, &place) in x[effect.offset..][..width].iter().zip(&self.places[index * width..]) {
                sum -= x * x * self.spreads[place as usize].shrinkage * effect.precision;
            }
        }
        sum * 0.5
    }

    /// Writes the derivatives by the coordinates, and adds to those by the scales.
    #[inline(always)]
    pub fn backward(
        &self,
        width: usize,
        (x, gradient): (&[Lanes<S>], &mut [Lanes<S>]),
        adjoints: &[Lanes<S>],
        scales: &mut [PriorScale<S>],
    ) {
        for (index, effect) in self.effects.iter().enumerate() {
            let (basis, places) = (&self.basis[..width * (width + 1)], &self.places[index * width..][..width]);
            let (x, gradient) = (&x[effect.offset..][..width], &mut gradient[effect.offset..][..width]);
            let (by_ratio, mut by_log_scale) = (&adjoints[effect.slot..][..width], splat(x[0].simd, 0.0));
            for i in 0..width {
                let Spread { shrinkage, sd, .. } = self.spreads[places[i] as usize];
                let (by_x, shrunk) = (dot(by_ratio, &basis[i * (width + 1)..]) * sd, x[i] * shrinkage);
                by_log_scale = shrunk.mul_add(by_x + x[i] - shrunk, by_log_scale);
                gradient[i] = shrunk.mul_add(-effect.precision, by_x);
            }
            scales[effect.scale].adjoint += by_log_scale;
        }
        for spread in &self.spreads {
            scales[spread.scale].adjoint += (spread.shrinkage - 1.0) * spread.coordinates;
        }
    }

    /// Writes the coordinates at which [`Self::forward`] gives the log ratios that `inputs` has.
    pub fn unconstrain(&self, width: usize, inputs: &[Lanes<S>], x: &mut [Lanes<S>]) {
        for (index, effect) in self.effects.iter().enumerate() {
            for (i, direction) in self.basis.chunks(width + 1).enumerate() {
                let sd = self.spreads[self.places[index * width + i] as usize].sd;
                x[effect.offset + i] = along(&inputs[effect.slot..][..width], direction) / sd;
            }
        }
    }
}

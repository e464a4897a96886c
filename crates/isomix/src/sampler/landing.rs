//! Standard coordinates around one mode, in which jumps match its points with those of another.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::metric::Packed;
use super::modes::Mode;
use crate::density::{Density, Need};
use crate::lanes::{Lanes, add_scaled, copy_where, dot, splat, zeros};

pub struct Landing {
    centre: Vec<f64>,
    root: Packed,
    inverse_root: Packed,
    stiff: Vec<Vec<f64>>,
    pub log_volume: f64,
}

impl Landing {
    pub fn new(mode: &Mode) -> Self {
        Self {
            centre: mode.centre.clone(),
            root: Packed::new(&mode.shape.root),
            inverse_root: Packed::new(&mode.shape.inverse_root),
            stiff: mode.stiff.clone(),
            log_volume: mode.log_volume,
        }
    }

    /// Writes where `x` stands in the mode's Gaussian. Coordinates that are not dense are only centred.
    #[inline(always)]
    pub fn standardise<S: Simd>(&self, simd: S, x: &[Lanes<S>], room: &mut [Lanes<S>], standard: &mut [Lanes<S>]) {
        for ((offset, &x), &centre) in room.iter_mut().zip(x).zip(&self.centre) {
            *offset = x - centre;
        }
        standard.copy_from_slice(room);
        self.inverse_root.multiply(simd, room, standard);
    }

    /// The inverse of [`Self::standardise`].
    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, standard: &[Lanes<S>], x: &mut [Lanes<S>]) {
        x.copy_from_slice(standard);
        self.root.multiply(simd, standard, x);
        for (x, &centre) in x.iter_mut().zip(&self.centre) {
            *x += centre;
        }
    }

    /// Moves `x` by `sign` times the way from the Gaussian's flat ridge to the density's curved one. That way is
    /// found in `effort` evaluations, from the other directions of `x` alone. So the move keeps volume, and the
    /// opposite sign undoes it, however near it comes.
    #[simd]
    pub fn bend<S: Simd>(&self, simd: S, density: &mut Density<'_, S>, x: &mut [Lanes<S>], sign: f64, effort: usize) {
        if effort == 0 || self.stiff.is_empty() {
            return;
        }
        let offset: Vec<_> = x.iter().zip(&self.centre).map(|(&x, &centre)| x - centre).collect();
        let square = |across: &[f64]| across.iter().map(|entry| entry * entry).sum::<f64>();
        let off_ridge: Vec<_> =
            self.stiff.iter().map(|across| dot(&offset[..across.len()], across) / square(across)).collect();
        let mut flat = x.to_vec();
        self.cross(&mut flat, &off_ridge, -1.0);
        self.cross(x, &self.crest(simd, density, &flat, effort), sign);
    }

    /// Climbs from `start` along the stiff directions, with Barzilai–Borwein step lengths, and returns the way
    /// along each. Unlike in a search, no chain's steps depend on another's.
    #[inline(always)]
    fn crest<S: Simd>(
        &self,
        simd: S,
        density: &mut Density<'_, S>,
        start: &[Lanes<S>],
        effort: usize,
    ) -> Vec<Lanes<S>> {
        let (mut x, mut gradient) = (start.to_vec(), start.to_vec());
        let (mut way, mut slopes) = (zeros(simd, self.stiff.len()), zeros(simd, self.stiff.len()));
        let (mut highest, mut length) = (splat(simd, f64::NEG_INFINITY), splat(simd, 1.0));
        for _ in 0..effort {
            let mut tried = way.clone();
            add_scaled(&mut tried, length, &slopes);
            x.copy_from_slice(start);
            self.cross(&mut x, &tried, 1.0);
            let value = density.evaluate(simd, &x, &mut gradient, Need::Estimate);
            let new: Vec<_> = self.stiff.iter().map(|across| dot(&gradient[..across.len()], across)).collect();
            let fall: Vec<_> = slopes.iter().zip(&new).map(|(&old, &new)| old - new).collect();
            let (bowing, higher) = (dot(&slopes, &fall) * length, value.simd_gt(highest) & value.is_finite());
            length = higher.select(bowing.simd_gt(1e-12).select(bowing / dot(&fall, &fall), length), length * 0.3);
            highest = higher.select(value, highest);
            copy_where(higher, &mut way, &tried);
            copy_where(higher, &mut slopes, &new);
        }
        way
    }

    /// Moves `x` by `factor` times a `way` along each stiff direction.
    #[inline(always)]
    fn cross<S: Simd>(&self, x: &mut [Lanes<S>], way: &[Lanes<S>], factor: f64) {
        for (across, &way) in self.stiff.iter().zip(way) {
            add_scaled(&mut x[..across.len()], way * factor, across);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::chains::Chains;
    use super::super::modes::distinguish;
    use super::super::search::Search;
    use super::*;
    use crate::fit::unwatched;
    use crate::lanes::with_lanes;
    use crate::model::Model;
    use crate::random::Random;
    use crate::recipe::Recipe;

    #[test]
    fn a_bend_leads_up_to_the_ridge_and_its_opposite_leads_back() {
        fn check<S: Simd>(simd: S, model: &Model) {
            let mut chains = Chains::new(Density::new(simd, model), Random::new(1, 0));
            let peaks = Search::new(&mut chains, &unwatched).unwrap().peaks;
            let landing = Landing::new(&distinguish(&mut chains, &peaks)[0]);
            let standard: Vec<_> = (0..landing.centre.len()).map(|_| chains.normal(simd)).collect();
            let [mut x, mut room, mut again] = [(); 3].map(|()| standard.clone());
            landing.place(simd, &standard, &mut x);
            let heights = [1.0, -1.0].map(|sign| {
                let height = chains.density.evaluate(simd, &x, &mut room, Need::Exact);
                landing.bend(simd, &mut chains.density, &mut x, sign, 10);
                height.iter().sum::<f64>()
            });
            assert!(heights[1] > heights[0] + 10.0, "{heights:?}");
            landing.standardise(simd, &x, &mut room, &mut again);
            assert!(again.iter().zip(&standard).all(|(&a, &b)| (a - b).abs().simd_lt(1e-4).all_true()));
        }
        let settings = json!({ "formula": "~ Sex" });
        let recipe = Recipe { sources: 5, mixtures: 400, spread: 0.1, sex: 0.5, settings, ..Recipe::default() };
        let model = Model::new(recipe.study()).unwrap();
        with_lanes!(simd => check(simd, &model));
    }
}

//! The affine map `z = L⁻¹ (x − c)` to standard coordinates around a mode with centre `c` and covariance `L Lᵀ`.

use fearless_simd::prelude::*;

use super::laplace::Mode;
use crate::hmc::Packed;
use crate::lanes::Lanes;

/// Coordinates that are not dense are only centred.
pub struct ModeMap {
    centre: Vec<f64>,
    root: Packed,
    inverse_root: Packed,
    /// `ln det L`.
    pub log_volume: f64,
}

impl ModeMap {
    pub fn new(mode: &Mode) -> Self {
        Self {
            centre: mode.centre.clone(),
            root: Packed::new(&mode.covariance.root),
            inverse_root: Packed::new(&mode.covariance.inverse_root),
            log_volume: mode.log_volume,
        }
    }

    /// Writes `z` for `x`.
    #[inline(always)]
    pub fn standardise<S: Simd>(&self, simd: S, x: &[Lanes<S>], scratch: &mut [Lanes<S>], z: &mut [Lanes<S>]) {
        for ((offset, &x), &centre) in scratch.iter_mut().zip(x).zip(&self.centre) {
            *offset = x - centre;
        }
        z.copy_from_slice(scratch);
        self.inverse_root.multiply(simd, scratch, z);
    }

    /// Writes `x` for `z`.
    #[inline(always)]
    pub fn invert<S: Simd>(&self, simd: S, z: &[Lanes<S>], x: &mut [Lanes<S>]) {
        x.copy_from_slice(z);
        self.root.multiply(simd, z, x);
        for (x, &centre) in x.iter_mut().zip(&self.centre) {
            *x += centre;
        }
    }
}

//! Lagged products of centred chains: direct for the first lags, by Fourier transform for the rest.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// `Σ_chains Σ_t x[t] x[t + lag]`. The lanes are fixed, so every machine adds in the same order.
pub(super) fn at_lag(chains: &[f64], length: usize, lag: usize) -> f64 {
    dispatch!(Level::new(), simd => lagged_products(simd, chains, length, lag))
}

#[simd]
fn lagged_products<S: Simd>(simd: S, chains: &[f64], length: usize, lag: usize) -> f64 {
    let (mut even, mut odd, mut rest) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0), 0.0);
    for chain in chains.chunks_exact(length) {
        let (early, early_rest) = chain[..length - lag].as_chunks::<16>();
        let (late, late_rest) = chain[lag..].as_chunks::<16>();
        for (a, b) in early.iter().zip(late) {
            even += f64x8::from_slice(simd, &a[..8]) * f64x8::from_slice(simd, &b[..8]);
            odd += f64x8::from_slice(simd, &a[8..]) * f64x8::from_slice(simd, &b[8..]);
        }
        for (a, b) in early_rest.iter().zip(late_rest) {
            rest += a * b;
        }
    }
    (even + odd).as_slice().iter().sum::<f64>() + rest
}

/// [`at_lag`] for every lag, in time proportional to `n log n`. There must be an even number of chains.
pub(super) fn at_all_lags(chains: &[f64], length: usize) -> Vec<f64> {
    let size = (2 * length).next_power_of_two();
    let fourier = Fourier::new(size);
    let (mut power, mut real, mut imaginary) = (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
    // The real part of the autocorrelation of `a + ib` is the sum of those of `a` and `b`.
    for pair in chains.chunks_exact(2 * length) {
        for (padded, chain) in [&mut real, &mut imaginary].into_iter().zip(pair.chunks_exact(length)) {
            padded[..length].copy_from_slice(chain);
            padded[length..].fill(0.0);
        }
        fourier.transform(&mut real, &mut imaginary);
        for ((power, re), im) in power.iter_mut().zip(&real).zip(&imaginary) {
            *power += re * re + im * im;
        }
    }
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS - size.ilog2());
    for (index, value) in real.iter_mut().enumerate() {
        *value = power[reversed(index)];
    }
    imaginary.fill(0.0);
    fourier.transform(&mut real, &mut imaginary);
    (0..length).map(|lag| real[reversed(lag)] / size as f64).collect()
}

/// A radix-2 transform. Entries `half..2 * half` of the tables are the twiddles of the stage of that width.
struct Fourier {
    cos: Vec<f64>,
    sin: Vec<f64>,
}

impl Fourier {
    fn new(size: usize) -> Self {
        let (mut cos, mut sin) = (vec![0.0; size], vec![0.0; size]);
        let half = size / 2;
        for k in 0..half {
            (sin[half + k], cos[half + k]) = libm::sincos(-std::f64::consts::PI * k as f64 / half as f64);
        }
        for k in (1..half).rev() {
            (sin[k], cos[k]) = (sin[2 * k], cos[2 * k]);
        }
        Self { cos, sin }
    }

    /// Transforms in place, leaving the result in bit-reversed order.
    fn transform(&self, real: &mut [f64], imaginary: &mut [f64]) {
        let mut half = real.len() / 2;
        while half > 0 {
            let (cos, sin) = (&self.cos[half..][..half], &self.sin[half..][..half]);
            for (real, imaginary) in real.chunks_exact_mut(2 * half).zip(imaginary.chunks_exact_mut(2 * half)) {
                let ((re_a, re_b), (im_a, im_b)) = (real.split_at_mut(half), imaginary.split_at_mut(half));
                for k in 0..half {
                    let (re, im) = (re_a[k] - re_b[k], im_a[k] - im_b[k]);
                    re_a[k] += re_b[k];
                    im_a[k] += im_b[k];
                    re_b[k] = re * cos[k] - im * sin[k];
                    im_b[k] = re * sin[k] + im * cos[k];
                }
            }
            half /= 2;
        }
    }
}

//! Seeded random numbers.

use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Gamma, StandardNormal};

/// A stream of random numbers.
#[derive(Debug, Clone)]
pub struct Random(rand::rngs::Xoshiro256PlusPlus);

impl Random {
    /// Stream number `stream` of `seed`. Different streams are independent.
    pub fn new(seed: u64, stream: u64) -> Self {
        let first: u64 = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed).random();
        Self(SeedableRng::seed_from_u64(first ^ stream.wrapping_mul(0xd134_2543_de82_ef95)))
    }

    /// A new stream, which is independent of what this one gives from now on.
    pub(crate) fn split(&mut self) -> Self {
        Self(SeedableRng::seed_from_u64(self.0.random()))
    }

    /// Uniform on [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Uniform on `0..count`.
    #[inline]
    pub fn index(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// Standard normal.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Exponential with mean 1.
    #[inline]
    pub fn exponential(&mut self) -> f64 {
        self.0.sample(rand_distr::Exp1)
    }

    /// Gamma with unit rate; NaN unless `shape` is positive.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| gamma.sample(&mut self.0))
    }

    /// The logarithm of a gamma variate, which stays finite for tiny shapes.
    pub fn log_gamma(&mut self, shape: f64) -> f64 {
        if shape > 1.0 {
            libm::log(self.gamma(shape))
        } else if shape == 1.0 {
            libm::log(self.exponential())
        } else {
            libm::log(self.gamma(shape + 1.0)) - self.exponential() / shape
        }
    }

    /// Chi-squared with `df` degrees of freedom.
    pub fn chi_squared(&mut self, df: f64) -> f64 {
        2.0 * self.gamma(df / 2.0)
    }

    /// The logarithms of Dirichlet shares.
    pub fn log_dirichlet(&mut self, weights: &[f64]) -> Vec<f64> {
        let mut logs: Vec<f64> = weights.iter().map(|&weight| self.log_gamma(weight)).collect();
        normalise_logs(&mut logs);
        logs
    }

    /// Dirichlet shares.
    pub fn dirichlet(&mut self, weights: &[f64]) -> Vec<f64> {
        self.log_dirichlet(weights).into_iter().map(libm::exp).collect()
    }
}

/// Shifts logarithms so that their exponentials sum to one, and returns the shift taken off.
pub fn normalise_logs(logs: &mut [f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total = top + libm::log(logs.iter().map(|log| libm::exp(log - top)).sum());
    for log in logs {
        *log -= total;
    }
    total
}

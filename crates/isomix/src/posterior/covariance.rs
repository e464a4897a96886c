//! The means and covariances of the shares, from which those of any sum follow.

use crate::base::vector::{dot, mean};
/// The first two moments of a diet's shares.
#[derive(Debug, Clone, PartialEq)]
pub struct Covariance {
    /// The means by source.
    pub means: Vec<f64>,
    /// Row after row of covariances.
    entries: Vec<f64>,
}

impl Covariance {
    /// The moments of draws by source.
    pub fn of(shares: &[Vec<f64>]) -> Self {
        let size = shares.len();
        let means: Vec<f64> = shares.iter().map(|draws| mean(draws)).collect();
        let centre = |(draws, mean): (&Vec<f64>, &f64)| draws.iter().map(|draw| draw - mean).collect();
        let centred: Vec<Vec<f64>> = shares.iter().zip(&means).map(centre).collect();
        let mut entries = vec![0.0; size * size];
        for (k, l) in (0..size).flat_map(|k| (0..=k).map(move |l| (k, l))) {
            entries[k * size + l] = dot(&centred[k], &centred[l]) / (centred[k].len() - 1) as f64;
            entries[l * size + k] = entries[k * size + l];
        }
        Self { means, entries }
    }

    /// The moments of a Dirichlet distribution. A weight of zero is an absent source.
    pub fn dirichlet(weights: &[f64]) -> Self {
        let total: f64 = weights.iter().sum();
        let means: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
        let entry = |k: usize, l: usize| means[k] * (f64::from(k == l) - means[l]) / (total + 1.0);
        let entries = (0..means.len().pow(2)).map(|at| entry(at / means.len(), at % means.len())).collect();
        Self { means, entries }
    }

    /// The covariance of two sums of shares.
    pub fn between(&self, one: &[usize], other: &[usize]) -> f64 {
        one.iter().flat_map(|k| other.iter().map(move |l| self.entries[k * self.means.len() + l])).sum()
    }

    /// The SD of a sum of shares. Zero when it is constant to within rounding.
    pub fn sd(&self, sources: &[usize]) -> f64 {
        let parts: f64 = sources.iter().map(|&k| self.between(&[k], &[k])).sum();
        Some(self.between(sources, sources)).filter(|&variance| variance > 1e-13 * parts).map_or(0.0, f64::sqrt)
    }

    /// The correlation of two shares; NaN when one is constant.
    pub fn correlation(&self, one: usize, other: usize) -> f64 {
        (self.between(&[one], &[other]) / (self.sd(&[one]) * self.sd(&[other]))).clamp(-1.0, 1.0)
    }
}

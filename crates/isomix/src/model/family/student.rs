//! The multivariate t with ν = 4 degrees of freedom: `k = (1 + D / ν)^(−(ν + d) / 2)` and `s² = ν / χ²_ν`.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, ln};
use crate::model::part::Capabilities;
use crate::random::Random;

/// ν. The closed forms of [`tails`] and [`curve`] are for this value alone.
const DF: f64 = 4.0;

/// Rows have no sufficient statistics, and nothing is conjugate to them.
pub(super) const ALLOWS: Capabilities = Capabilities { straightening: true, ..Capabilities::NONE };
pub(super) const VARIANCE: f64 = DF / (DF - 2.0);
pub(super) const NOTE: Option<&str> =
    Some("Family: Student's t with 4 degrees of freedom, so that a mixture far from the rest counts for less.");
pub(super) const METHODS: &str = "tracer values had a multivariate Student's t distribution with 4 degrees of freedom \
                                  around the weighted mean of the sources, with that variance as its scale matrix";

pub(super) fn log_constant(tracers: f64) -> f64 {
    libm::lgamma(0.5 * (DF + tracers)) - libm::lgamma(0.5 * DF) - 0.5 * tracers * libm::log(DF * std::f64::consts::PI)
}

#[inline]
pub(super) fn log_kernel(distance: f64, tracers: f64) -> f64 {
    -0.5 * (DF + tracers) * libm::log1p(distance / DF)
}

#[inline(always)]
pub(super) fn weigh<S: Simd>(distance: Lanes<S>, tracers: f64, with_value: bool) -> (Lanes<S>, Lanes<S>) {
    let base = distance.mul_add(1.0 / DF, 1.0);
    (if with_value { ln(base) * (-0.5 * (DF + tracers)) } else { base }, (1.0 + tracers / DF) / base)
}

pub(super) fn draw_scale(random: &mut Random) -> f64 {
    (DF / random.chi_squared(DF)).sqrt()
}

/// `u = ν / (ν + D)` is Beta(2, b) with `b = d / 2`, so the tail is `1 − (1 − u)^b (1 + b u)`.
pub(super) fn tails(distances: &[f64], tracers: usize) -> Vec<f64> {
    let b = 0.5 * tracers as f64;
    let tail = |distance: &f64| {
        let u = DF / (DF + distance);
        (-libm::expm1(b * libm::log1p(-u) + libm::log1p(b * u))).max(0.0)
    };
    distances.iter().map(tail).collect()
}

/// With `r = 1 / √(4 + t²)`, the density is `12 r⁵` and the probability below is `1/2 + t r (3 − t² r²) / 4`.
pub(super) fn curve(scores: &[f64]) -> (f64, Vec<f64>) {
    let roots = scores.iter().map(|t| (DF + t * t).sqrt().recip());
    let below: f64 = roots.clone().zip(scores).map(|(r, t)| 0.5 + 0.25 * t * r * (3.0 - (t * r).powi(2))).sum();
    (below / scores.len() as f64, roots.map(|r| 12.0 * r.powi(5)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_match_the_tables_of_t_and_f() {
        assert!((curve(&[2.776_445]).0 - 0.975).abs() < 1e-7 && (curve(&[-3.746_947]).0 - 0.01).abs() < 1e-7);
        // D / d is F(d, 4).
        for (tracers, quantile) in [(1, 7.708_647), (2, 6.944_272), (3, 6.591_382), (10, 5.964_371)] {
            assert!((tails(&[tracers as f64 * quantile], tracers)[0] - 0.05).abs() < 1e-7, "{tracers}");
        }
        assert_eq!(tails(&[0.0, f64::INFINITY], 2), [1.0, 0.0]);
    }

    #[test]
    fn the_density_is_the_derivative_of_the_tail() {
        let density = |distance: f64, tracers: f64| (log_constant(tracers) + log_kernel(distance, tracers)).exp();
        assert!((curve(&[1.5]).1[0] - density(2.25, 1.0)).abs() < 1e-12);
        // In two tracers the area within a distance D is π D.
        let around = tails(&[3.0 - 1e-4, 3.0 + 1e-4], 2);
        assert!(((around[0] - around[1]) / 2e-4 - std::f64::consts::PI * density(3.0, 2.0)).abs() < 1e-8);
    }
}

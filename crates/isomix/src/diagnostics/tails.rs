//! Tail probabilities, one at a time and for every draw at once.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use crate::lanes::exp_in_place;

/// The chance that a χ² variate with `df` degrees of freedom is above `value`, to within 1e-13.
///
/// ```
/// assert!((isomix::diagnostics::chi_squared_tail(3.841459, 1.0) - 0.05).abs() < 1e-7);
/// ```
pub fn chi_squared_tail(value: f64, df: f64) -> f64 {
    let (x, a) = (value / 2.0, df / 2.0);
    if x > 2.0 * a + 60.0 {
        return 0.0;
    }
    // P(a, x) = Σ_n x^(a+n) e^(−x) / Γ(a+n+1)
    let mut term = libm::exp(a * libm::log(x) - x - libm::lgamma(a + 1.0));
    let (mut below, mut n) = (0.0, a);
    while term > 1e-17 * below {
        below += term;
        n += 1.0;
        term *= x / n;
    }
    (1.0 - below).max(0.0)
}

/// About the standard normal value that has the same tail as Student's `t` with `df` degrees of freedom.
pub(crate) fn normal_score(t: f64, df: f64) -> f64 {
    ((df - 0.5) * libm::log1p(t * t / df)).sqrt().copysign(t)
}

/// [`chi_squared_tail`] of many values with whole degrees of freedom, to within 2e-7.
pub(crate) fn chi_squared_tails(values: &[f64], df: usize) -> Vec<f64> {
    let mut terms: Vec<f64> = values.iter().map(|value| -0.5 * value).collect();
    exp_in_place(&mut terms);
    let mut tails = vec![0.0; values.len()];
    if df % 2 == 1 {
        for ((tail, term), value) in tails.iter_mut().zip(&mut terms).zip(values) {
            let root = (0.5 * value).sqrt();
            *tail = *term * scaled_erfc(root);
            *term *= root * (2.0 / PI.sqrt());
        }
    }
    // Q(a + 1, x) = Q(a, x) + x^a e^(−x) / Γ(a + 1). The cap keeps huge values from overflowing the terms.
    for step in 1..=df / 2 {
        let factor = 0.5 / (step as f64 + 0.5 * (df % 2) as f64);
        for ((tail, term), value) in tails.iter_mut().zip(&mut terms).zip(values) {
            *tail += *term;
            *term *= value.min(1400.0) * factor;
        }
    }
    tails
}

/// The mean over `scores` of the standard normal probability below each, to within 1e-7, and each one's density.
pub(crate) fn normal_curve(scores: &[f64]) -> (f64, Vec<f64>) {
    let log_root = 0.5 * libm::log(TAU);
    let mut densities: Vec<f64> = scores.iter().map(|z| -0.5 * z * z - log_root).collect();
    exp_in_place(&mut densities);
    let below = |(z, density): (&f64, &f64)| {
        let tail = 0.5 * TAU.sqrt() * density * scaled_erfc(z.abs() * FRAC_1_SQRT_2);
        if *z < 0.0 { tail } else { 1.0 - tail }
    };
    // Collected first, because a running sum would keep the loop from vectorising.
    let probabilities: Vec<f64> = scores.iter().zip(&densities).map(below).collect();
    (probabilities.iter().sum::<f64>() / scores.len() as f64, densities)
}

/// `erfc(x) exp(x²)` for x ≥ 0 (Abramowitz and Stegun 1964, 7.1.26).
#[inline]
fn scaled_erfc(x: f64) -> f64 {
    let t = 1.0 / (1.0 + 0.327_591_1 * x);
    t * (0.254_829_592 + t * (-0.284_496_736 + t * (1.421_413_741 + t * (-1.453_152_027 + t * 1.061_405_429))))
}

/// P(X ≥ least) for X ~ Binomial(trials, chance).
pub(crate) fn binomial_tail(least: usize, trials: usize, chance: f64) -> f64 {
    let log_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let probability = |k: usize| {
        let ways = log_factorial(trials) - log_factorial(k) - log_factorial(trials - k);
        libm::exp(ways + k as f64 * libm::log(chance) + (trials - k) as f64 * libm::log1p(-chance))
    };
    (least..=trials).map(probability).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_tabulated_values() {
        for (x, df) in [(3.841459, 1.0), (5.991465, 2.0), (7.814728, 3.0), (18.307038, 10.0), (32.670573, 21.0)] {
            assert!((chi_squared_tail(x, df) - 0.05).abs() < 1e-7);
        }
        assert!(
            [(4.604, 4.0), (-3.169, 10.0)]
                .iter()
                .all(|&(t, df)| (normal_score(t, df) - 2.576f64.copysign(t)).abs() < 0.05)
        );
        assert!((binomial_tail(2, 3, 0.1) - 0.028).abs() < 1e-12);
    }

    #[test]
    fn tails_by_column_match_the_plain_ones() {
        let values: Vec<f64> = (1..600).map(|step| f64::from(step) * 0.61).chain([1e4, 1e60]).collect();
        for df in [1, 2, 3, 12, 21, 200] {
            for (tail, &value) in chi_squared_tails(&values, df).iter().zip(&values) {
                assert!((tail - chi_squared_tail(value, df as f64)).abs() < 2e-7, "{value} with {df}");
            }
        }
        for z in (-900..900).map(|step| f64::from(step) / 100.0) {
            assert!((normal_curve(&[z]).0 - 0.5 * libm::erfc(-z * FRAC_1_SQRT_2)).abs() < 1e-7, "{z}");
        }
    }
}

//! Symmetric matrices of plain numbers: their entries, and random draws.

use nalgebra::{DMatrix, DVector};

use crate::random::Random;

/// The number of [`pairs`] of so many things, which is also where those of the next one begin.
#[inline(always)]
pub fn pair_count(things: usize) -> usize {
    things * things.saturating_sub(1) / 2
}

/// Each tracer paired with every earlier one.
pub fn pairs(tracers: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = (usize, usize)> {
    tracers.clone().flat_map(move |tracer| {
        tracers.clone().take_while(move |&other| other < tracer).map(move |other| (tracer, other))
    })
}

/// The covariance matrix, row after row, of independent variables with these SDs.
pub fn diagonal(size: usize, sd: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut matrix = vec![0.0; size * size];
    (0..size).for_each(|j| matrix[j * size + j] = sd(j).powi(2));
    matrix
}

/// The SD of variable `j` of a covariance matrix if `l` is the same, and otherwise their correlation.
pub fn sd_or_correlation(matrix: &[f64], size: usize, (j, l): (usize, usize)) -> f64 {
    let sd = |j: usize| matrix[j * size + j].sqrt();
    if j == l { sd(j) } else { matrix[j * size + l] / (sd(j) * sd(l)) }
}

/// Sets what [`sd_or_correlation`] reads. A correlation must be set after its two SDs.
pub fn set_sd_or_correlation(matrix: &mut [f64], size: usize, (j, l): (usize, usize), value: f64) {
    let unit = if j == l { value } else { (matrix[j * size + j] * matrix[l * size + l]).sqrt() };
    (matrix[j * size + l], matrix[l * size + j]) = (value * unit, value * unit);
}

/// A normal vector around zero.
pub fn draw_normal(covariance: DMatrix<f64>, random: &mut Random) -> DVector<f64> {
    let standard = DVector::from_fn(covariance.nrows(), |_, _| random.normal());
    covariance.cholesky().map_or(&standard * 0.0, |factor| factor.unpack() * &standard)
}

/// A Wishart matrix with identity scale, by Bartlett's decomposition.
pub fn draw_wishart(size: usize, df: f64, random: &mut Random) -> DMatrix<f64> {
    let factor = DMatrix::from_fn(size, size, |j, l| match j.cmp(&l) {
        std::cmp::Ordering::Less => 0.0,
        std::cmp::Ordering::Equal => random.chi_squared(df - j as f64).sqrt(),
        std::cmp::Ordering::Greater => random.normal(),
    });
    &factor * factor.transpose()
}

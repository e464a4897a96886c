//! The directions in tracer space that the axes show: tracers, or their leading components.

use nalgebra::{DMatrix, DVector};

use super::Level;
use crate::base::sorting::SortShort;
use crate::plotting::FigureOptions;
use crate::study::Study;

/// One axis: `Σ weight × (value − centre)` over the tracers.
#[derive(Debug, Clone)]
pub(super) struct Direction {
    pub label: String,
    /// Its column in the figure's tables.
    pub variable: String,
    /// The tracer, when the axis is a single one.
    pub tracer: Option<usize>,
    /// Each tracer's index, centre and weight.
    terms: Vec<(usize, f64, f64)>,
}

impl Direction {
    pub fn tracer(study: &Study, j: usize, options: &FigureOptions) -> Self {
        let name = &study.tracers[j];
        Self { label: options.tracer_label(name), variable: name.clone(), tracer: Some(j), terms: vec![(j, 0.0, 1.0)] }
    }

    /// Where values by tracer lie on it. In a component, a missing value counts as the tracer's mean.
    pub fn place(&self, values: &[f64]) -> f64 {
        let terms = self.terms.iter().map(|&(j, centre, weight)| weight * (values[j] - centre));
        terms.filter(|term| self.tracer.is_some() || !term.is_nan()).sum()
    }

    /// The variance along it of independent errors with these SDs by tracer.
    pub fn variance(&self, sd: impl Fn(usize) -> f64) -> f64 {
        self.terms.iter().map(|&(j, _, weight)| (weight * sd(j)).powi(2)).sum()
    }

    /// The variance along it of errors with this covariance.
    pub fn covarying(&self, covariance: impl Fn(usize, usize) -> f64) -> f64 {
        let row = |&(j, _, weight): &(usize, f64, f64)| {
            weight * self.terms.iter().map(|&(l, _, other)| other * covariance(j, l)).sum::<f64>()
        };
        self.terms.iter().map(row).sum()
    }
}

/// The first two principal components of the standardised tracers. The sources' means carry half of the
/// weight and the mixtures the other half, however many there are of each.
pub(super) fn components(study: &Study, levels: &[Level], rows: &[usize]) -> Vec<Direction> {
    let means: Vec<&[f64]> = levels.iter().flat_map(|level| &level.sources).map(|source| &source.mean[..]).collect();
    let mixtures = rows.iter().map(|&row| (study.mixture(row), 0.5 / rows.len() as f64));
    let points: Vec<(&[f64], f64)> =
        means.iter().map(|&mean| (mean, 0.5 / means.len() as f64)).chain(mixtures).collect();
    let tracers = study.tracers.len();
    let average = |j: usize, of: &dyn Fn(f64) -> f64| {
        let known = || points.iter().filter(|(values, _)| !values[j].is_nan());
        known().map(|(values, weight)| weight * of(values[j])).sum::<f64>() / known().map(|point| point.1).sum::<f64>()
    };
    let centres: Vec<f64> = (0..tracers).map(|j| average(j, &|value| value)).collect();
    let inverse_sd =
        |j: usize| Some(average(j, &|value| (value - centres[j]).powi(2)).sqrt().recip()).filter(|x| x.is_finite());
    let scales: Vec<f64> = (0..tracers).map(|j| inverse_sd(j).unwrap_or(0.0)).collect();
    let mut scatter = DMatrix::zeros(tracers, tracers);
    for (values, weight) in &points {
        let point =
            DVector::from_fn(
                tracers,
                |j, _| if values[j].is_nan() { 0.0 } else { (values[j] - centres[j]) * scales[j] },
            );
        scatter.ger(*weight, &point, &point, 1.0);
    }
    let (total, eigen) = (scatter.trace(), scatter.symmetric_eigen());
    let mut order: Vec<usize> = (0..tracers).collect();
    order.sort_short_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let component = |(rank, &index): (usize, &usize)| {
        let loadings = eigen.eigenvectors.column(index);
        let sign = loadings[loadings.iamax()].signum();
        Direction {
            label: format!(
                "Component {} ({:.0}% of variance)",
                rank + 1,
                (100.0 * eigen.eigenvalues[index] / total).max(0.0)
            ),
            variable: format!("component_{}", rank + 1),
            tracer: None,
            terms: (0..tracers).map(|j| (j, centres[j], sign * loadings[j] * scales[j])).collect(),
        }
    };
    order[..2].iter().enumerate().map(component).collect()
}

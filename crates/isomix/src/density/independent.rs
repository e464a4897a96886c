//! The likelihood of one cell whose `Σ` is diagonal.

use fearless_simd::prelude::*;

use super::likelihood::Likelihood;
use crate::lanes::{Lanes, ln, splat};
use crate::model::data::cells::Statistic;
use crate::model::family::Family;
use crate::model::mixing::fast::{Adjoints, Blend, Mixing};

/// One tracer's distribution in a cell.
#[derive(Clone, Copy)]
struct Tracer<S: Simd> {
    blend: Blend<S>,
    process: Lanes<S>,
    /// The mean and the variance, on the logarithmic scale if the tracer is.
    centre: Lanes<S>,
    variance: Lanes<S>,
}

impl<S: Simd> Tracer<S> {
    #[inline(always)]
    fn new(mixing: &Mixing<'_, S>, j: usize, cell: &Statistic) -> Self {
        let blend = mixing.mean(j);
        let process = mixing.process(j, blend.unit * blend.unit);
        let variance = mixing.covariance(j, process, 1.0) + cell.measurement;
        match mixing.link(j, blend.mean) {
            Some(link) => Self { blend, process, centre: link.centre, variance: variance * link.factor * link.factor },
            None => Self { blend, process, centre: blend.mean, variance },
        }
    }

    /// Passes on the derivatives by the mean, the variance and the logarithm of the unit.
    #[inline(always)]
    fn backward(self, (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>), j: usize, derivatives: [Lanes<S>; 3]) {
        let [mut by_mean, mut by_variance, by_log_unit] = derivatives;
        if let Some(link) = mixing.link(j, self.blend.mean) {
            by_mean = link.by_mean(by_mean, by_variance * self.variance * 2.0);
            by_variance *= link.factor * link.factor;
        }
        let by_process = mixing.pass_covariance(to, j, (self.process, 1.0), by_variance);
        let by_each_unit = mixing.pass_process(to, j, (self.process, self.blend.unit * self.blend.unit), by_process);
        mixing.pass_mean(to, j, self.blend, by_mean, by_each_unit.mul_add(2.0, by_log_unit));
    }
}

/// The log likelihood of tracer `j` of normal rows, from its sufficient statistics. Adds to the adjoints.
#[inline(always)]
pub fn pooled<S: Simd>(
    likelihood: &Likelihood<'_>,
    (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
    j: usize,
    cell: &Statistic,
    with_value: bool,
) -> Lanes<S> {
    let tracer = Tracer::new(mixing, j, cell);
    let (precision, residual) = (1.0 / tracer.variance, cell.mean - tracer.centre);
    let (by_mean, by_variance, by_log_unit, mut deviance);
    if likelihood.integrated {
        // The cell's mean has variance v / n, plus that of the sources' means and the discrimination.
        let (units, shifts) = (tracer.blend.unit * tracer.blend.unit, Some(likelihood.shifts(j)));
        let uncertainty = mixing.uncertainty(j, units, shifts);
        let total = tracer.variance * cell.count.recip() + uncertainty;
        let inverse = 1.0 / total;
        by_mean = residual * inverse;
        let by_total = (by_mean * by_mean - inverse) * 0.5;
        by_variance = by_total * cell.count.recip() + precision * (precision * cell.squares - cell.df) * 0.5;
        by_log_unit = mixing.pass_uncertainty(to, (j, shifts), (uncertainty, units), by_total) * 2.0;
        deviance = precision * cell.squares + by_mean * residual;
        if with_value {
            deviance += ln(tracer.variance) * cell.df + ln(total);
        }
    } else {
        let weighted_residual = residual * cell.count;
        by_mean = weighted_residual * precision;
        deviance = weighted_residual.mul_add(residual, cell.squares) * precision;
        by_variance = (deviance - (cell.df + 1.0)) * (precision * 0.5);
        by_log_unit = splat(residual.simd, 0.0);
        if with_value {
            deviance += ln(tracer.variance) * (cell.df + 1.0);
        }
    }
    tracer.backward((mixing, to), j, [by_mean, by_variance, by_log_unit]);
    deviance * -0.5
}

/// Space for one mixture of any family: by tracer, its distribution and its precision.
#[derive(Clone)]
pub struct Row<S: Simd>(Vec<(Tracer<S>, Lanes<S>)>);

impl<S: Simd> Row<S> {
    pub fn new(simd: S, tracers: usize) -> Self {
        let zero = splat(simd, 0.0);
        Self(vec![
            (
                Tracer { blend: Blend { mean: zero, unit: zero }, process: zero, centre: zero, variance: zero },
                zero
            );
            tracers
        ])
    }

    /// The mixture's log likelihood. Adds to the adjoints.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        simd: S,
        family: Family,
        (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
        statistics: &[Statistic],
        with_value: bool,
    ) -> Lanes<S> {
        let zero = splat(simd, 0.0);
        let (mut distance, mut log_determinant, mut observed) = (zero, zero, 0);
        for (j, (cell, kept)) in statistics.iter().zip(&mut self.0).enumerate() {
            if cell.count > 0.0 {
                let tracer = Tracer::new(mixing, j, cell);
                let (precision, residual) = (1.0 / tracer.variance, cell.mean - tracer.centre);
                distance = (residual * precision).mul_add(residual, distance);
                if with_value {
                    log_determinant += ln(tracer.variance);
                }
                (*kept, observed) = ((tracer, precision), observed + 1);
            }
        }
        let (log_kernel, weight) = family.weigh(distance, observed, with_value);
        for (j, (cell, &(tracer, precision))) in statistics.iter().zip(&self.0).enumerate() {
            if cell.count > 0.0 {
                let residual = cell.mean - tracer.centre;
                let by_mean = weight * residual * precision;
                tracer.backward((mixing, to), j, [by_mean, (by_mean * residual - 1.0) * (precision * 0.5), zero]);
            }
        }
        log_determinant.mul_add(-0.5, log_kernel)
    }
}

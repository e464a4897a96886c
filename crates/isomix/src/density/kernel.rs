//! The choice of how one cell's density is found, when the covariance is not integrated out.

use fearless_simd::prelude::*;

use super::covarying::Covarying;
use super::independent::{self, Row};
use super::likelihood::Likelihood;
use crate::lanes::{Lanes, splat};
use crate::model::data::cells::Cells;
use crate::model::mixing::fast::{Adjoints, Mixing};

/// How a cell's density is found, with the scratch space for that.
#[derive(Clone)]
pub enum Kernel<S: Simd> {
    /// Tracer by tracer, from their sufficient statistics.
    Pooled,
    /// From one mixture's uncorrelated tracers.
    Row(Row<S>),
    Covarying(Box<Covarying<S>>),
}

/// The cell to evaluate.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub cells: &'a Cells,
    pub index: usize,
    pub with_value: bool,
}

impl<S: Simd> Kernel<S> {
    pub fn new(simd: S, Likelihood { model, by_row, .. }: &Likelihood<'_>) -> Self {
        if model.covaries() {
            Self::Covarying(Box::new(Covarying::new(simd, model.tracers())))
        } else if *by_row {
            Self::Row(Row::new(simd, model.tracers()))
        } else {
            Self::Pooled
        }
    }

    /// The cell's log likelihood. Adds to the adjoints.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        simd: S,
        likelihood: &Likelihood<'_>,
        Place { cells, index, with_value }: Place<'_>,
        (mixing, to): (&Mixing<'_, S>, &mut Adjoints<'_, S>),
    ) -> Lanes<S> {
        let (model, tracers) = (likelihood.model, likelihood.slots.tracers);
        let statistics = &cells.statistics[index * tracers..][..tracers];
        match self {
            Self::Pooled => {
                let mut value = splat(simd, 0.0);
                for (j, statistic) in statistics.iter().enumerate() {
                    if statistic.count > 0.0 {
                        value += independent::pooled(likelihood, (mixing, to), j, statistic, with_value);
                    }
                }
                value
            }
            Self::Row(row) => row.evaluate(simd, model.family, (mixing, to), statistics, with_value),
            Self::Covarying(covarying) => {
                let cell = (&cells.samples[index], statistics, model.noise.replicates.factors(cells.cells[index].row));
                covarying.evaluate(simd, likelihood, (mixing, to), cell, with_value)
            }
        }
    }
}

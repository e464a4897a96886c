//! The multipliers `√(ξ_j ξ_l)` and the addends `R_jl` from their coordinates, with their priors.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{CORRELATIONS, Prior, RESIDUAL_CORRELATION, SCALES, XI};
use crate::lanes::{Lanes, ln, splat};
use crate::model::coordinates::Coordinates;
use crate::model::math::covariance::{Covariance, CovariancePrior};
use crate::model::math::gaussian::Gaussian;
use crate::model::math::positive::Positive;
use crate::model::math::with_sources;
use crate::model::mixing::fast::{Adjoints, Mixing};
use crate::model::pass::{self, Need};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};
use crate::spec::PositivePrior;

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    sampled: Sampled<'m, S>,
}

/// What the coordinates are.
#[derive(Clone)]
enum Sampled<'m, S: Simd> {
    /// None: the noise is known or integrated out.
    Nothing,
    Factors(Factors<S>),
    Sds(Sds<'m, S>),
    Matrix(Box<Matrix<S>>),
}

/// ξ by tracer.
#[derive(Clone)]
struct Factors<S: Simd> {
    offset: usize,
    prior: PositivePrior,
    xi: Vec<Positive<S>>,
    /// With one diet the data fix `ξ V` and not ξ, so the coordinate is about `ln(ξ V)`. This is that diet's unit
    /// and `V` by tracer, or empty.
    process: Vec<(Lanes<S>, Lanes<S>)>,
}

/// ω by tracer.
#[derive(Clone)]
struct Sds<'m, S: Simd> {
    offset: usize,
    priors: &'m [PositivePrior],
    omega: Vec<Positive<S>>,
}

/// A free covariance matrix.
#[derive(Clone)]
struct Matrix<S: Simd> {
    covariance: Covariance<S>,
    /// An inverse Wishart density is that of so many normal rows with the scatter that has this root.
    wishart: Option<(f64, Vec<f64>, Gaussian<S>)>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self {
        let (tracers, offset, zero) = (slots.tracers, coordinates.offset(SCALES), splat(simd, 0.0));
        inputs[slots.multipliers..slots.addends].fill(splat(simd, f64::from(model.noise.has_process())));
        let sampled = match &model.noise.prior {
            Prior::Known(sds) => {
                (0..tracers).for_each(|j| inputs[slots.addends + j] = splat(simd, sds[j] * sds[j]));
                Sampled::Nothing
            }
            Prior::Moderated { .. } if model.integrates_covariance() => Sampled::Nothing,
            &Prior::Multiplicative(prior) => {
                let has_one_diet = model.design.effects.is_empty() && model.cells.strata.len() == 1;
                let process = vec![(zero, zero); if has_one_diet { tracers } else { 0 }];
                Sampled::Factors(Factors { offset, prior, xi: vec![Positive::one(simd); tracers], process })
            }
            Prior::Additive(priors) => Sampled::Sds(Sds { offset, priors, omega: vec![Positive::one(simd); tracers] }),
            prior @ (Prior::Moderated { .. } | Prior::Residual | Prior::InverseWishart { .. }) => {
                let wishart = prior.inverse_wishart(tracers).map(|(df, root)| {
                    (df + tracers as f64 + 1.0, root.as_slice().to_vec(), Gaussian::new(simd, tracers))
                });
                let prior = if wishart.is_some() { CovariancePrior::Flat } else { CovariancePrior::HalfT };
                let (rows, offsets) = (model.study.mixtures.total(), (offset, coordinates.offset(CORRELATIONS)));
                let covariance = Covariance::new(simd, prior, &model.noise.rough_factor(model), rows, offsets);
                Sampled::Matrix(Box::new(Matrix { covariance, wishart }))
            }
        };
        Self { model, sampled }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], slots: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        match &mut self.sampled {
            Sampled::Nothing => splat(simd, 0.0),
            Sampled::Factors(factors) => factors.forward(simd, x, (self.model, slots), inputs, need.has_value()),
            Sampled::Sds(sds) => sds.forward(simd, x, slots, inputs, need.has_value()),
            Sampled::Matrix(matrix) => matrix.forward(simd, x, slots, inputs, need.has_value()),
        }
    }

    #[inline(always)]
    fn backward(
        &mut self,
        simd: S,
        _: &[Lanes<S>],
        slots: &Slots,
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        match &mut self.sampled {
            Sampled::Nothing => {}
            Sampled::Factors(factors) => factors.backward(simd, (self.model, slots), (inputs, adjoints), gradient),
            Sampled::Sds(sds) => sds.backward(slots, (inputs, adjoints), gradient),
            Sampled::Matrix(matrix) => matrix.backward(simd, slots, adjoints, gradient),
        }
    }

    #[inline(always)]
    fn constrain(&self, slots: &Slots, inputs: &[Lanes<S>], parameters: &[Parameter], values: &mut [Lanes<S>]) {
        for (value, &Parameter { block, index: [j, l, _] }) in values.iter_mut().zip(parameters) {
            *value = if *block == XI {
                inputs[slots.multipliers + j]
            } else if *block == RESIDUAL_CORRELATION {
                slots.correlation(&inputs[slots.addends..], j, l)
            } else {
                inputs[slots.addends + j].sqrt() * self.model.scale.sd[j]
            };
        }
    }
}

impl<S: Simd> Factors<S> {
    #[simd]
    fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        (model, slots): (&Model, &Slots),
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        if !self.process.is_empty() {
            with_sources!(slots.sources, (CAPACITY, sources) => {
                let squares = &mut [splat(simd, 0.0); CAPACITY][..sources];
                let mixing = only_diet(model, slots, inputs, squares);
                for (j, process) in self.process.iter_mut().enumerate() {
                    let unit = mixing.unit(j);
                    *process = (unit, mixing.process(j, unit * unit) + f64::MIN_POSITIVE);
                }
            });
        }
        let mut sum = splat(simd, 0.0);
        for (j, xi) in self.xi.iter_mut().enumerate() {
            let mut coordinate = x[self.offset + j];
            if let Some(&(_, process)) = self.process.get(j) {
                coordinate -= ln(process);
            }
            *xi = Positive::new(self.prior, coordinate);
            inputs[slots.multipliers + j] = xi.value;
            if with_value {
                sum += xi.log_prior(self.prior, coordinate);
            }
        }
        for (entry, &(j, l)) in slots.pairs.iter().enumerate().skip(slots.tracers) {
            inputs[slots.multipliers + entry] = (self.xi[j].value * self.xi[l].value).sqrt();
        }
        sum
    }

    #[simd]
    fn backward(
        &self,
        simd: S,
        (model, slots): (&Model, &Slots),
        (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        let (gradient, zero) = (&mut gradient[self.offset..][..self.xi.len()], splat(simd, 0.0));
        gradient.fill(zero);
        for (slot, &(j, l)) in (slots.multipliers..).zip(&slots.pairs) {
            let half = adjoints[slot] * inputs[slot] * 0.5;
            gradient[j] += half;
            gradient[l] += half;
        }
        for (gradient, xi) in gradient.iter_mut().zip(&self.xi) {
            *gradient = xi.gradient(*gradient);
        }
        if !self.process.is_empty() {
            with_sources!(slots.sources, (CAPACITY, sources) => {
                let [mut squares, mut by_share, mut by_square] = [[zero; CAPACITY]; 3];
                let mixing = only_diet(model, slots, inputs, &mut squares[..sources]);
                let (by_share, by_square) = (&mut by_share[..sources], &mut by_square[..sources]);
                let mut to = Adjoints::new(by_share, by_square, adjoints);
                for (j, &(unit, process)) in self.process.iter().enumerate() {
                    let by_log_unit = mixing.pass_process(&mut to, j, (process, unit * unit), -gradient[j] / process);
                    mixing.pass_unit(&mut to, j, unit, by_log_unit * 2.0);
                }
                to.fold_squares(&inputs[..sources]);
                for k in 0..sources {
                    to.by_input[k] += to.by_share[k];
                }
            });
        }
    }
}

/// The mixing of the diet without effects, in the first stratum.
#[inline(always)]
fn only_diet<'a, S: Simd>(
    model: &'a Model,
    slots: &'a Slots,
    inputs: &'a [Lanes<S>],
    squares: &'a mut [Lanes<S>],
) -> Mixing<'a, S> {
    let shares = &inputs[..squares.len()];
    for (square, &share) in squares.iter_mut().zip(shares) {
        *square = share * share;
    }
    Mixing::new(model, slots, 0, (shares, squares), inputs)
}

impl<S: Simd> Sds<'_, S> {
    #[simd]
    fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (j, (omega, &prior)) in self.omega.iter_mut().zip(self.priors).enumerate() {
            *omega = Positive::new(prior, x[self.offset + j]);
            inputs[slots.addends + j] = omega.value * omega.value;
            if with_value {
                sum += omega.log_prior(prior, x[self.offset + j]);
            }
        }
        sum
    }

    #[inline(always)]
    fn backward(&self, slots: &Slots, (inputs, adjoints): (&[Lanes<S>], &[Lanes<S>]), gradient: &mut [Lanes<S>]) {
        for (j, omega) in self.omega.iter().enumerate() {
            gradient[self.offset + j] = omega.gradient(adjoints[slots.addends + j] * inputs[slots.addends + j] * 2.0);
        }
    }
}

impl<S: Simd> Matrix<S> {
    #[simd]
    fn forward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        slots: &Slots,
        inputs: &mut [Lanes<S>],
        with_value: bool,
    ) -> Lanes<S> {
        self.covariance.forward(simd, x);
        for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
            inputs[slots.addends + entry] = self.covariance.matrix[j * slots.tracers + l];
        }
        let mut sum = if with_value { self.covariance.log_prior(simd, x) } else { splat(simd, 0.0) };
        if let Some((rows, root, gaussian)) = &mut self.wishart {
            gaussian.matrix.copy_from_slice(&self.covariance.matrix);
            sum += gaussian.determinant_term(simd, *rows, with_value) + gaussian.scatter_term(simd, 1.0, root);
        }
        sum
    }

    #[simd]
    fn backward(&mut self, simd: S, slots: &Slots, adjoints: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        for (entry, &(j, l)) in slots.pairs.iter().enumerate() {
            // An entry off the diagonal stands for two of the matrix.
            let (at, part) = (j * slots.tracers + l, if j == l { 1.0 } else { 0.5 });
            self.covariance.adjoint[at] = adjoints[slots.addends + entry] * part;
            if let Some((.., gaussian)) = &self.wishart {
                self.covariance.adjoint[at] += gaussian.adjoint[at];
            }
        }
        self.covariance.backward(simd, gradient);
    }
}

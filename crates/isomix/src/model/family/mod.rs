//! The distribution of a mixture around its mean.
//!
//! Every family is a scale mixture of normals, `y = m + s L ε` with `L Lᵀ = Σ`, so its density in `d` tracers is
//! `c(d) |Σ|^(−1/2) k(D, d)`, where `D` is the squared Mahalanobis distance. A family is one file that gives `c`, `k`
//! and `s`, and one line in `of_family!`.

mod normal;
mod student;

use fearless_simd::prelude::*;

use super::Model;
use super::part::{Build, Capabilities, Context, ModelPart, understood};
use crate::error::{Problem, Result};
use crate::lanes::Lanes;
use crate::random::Random;
use crate::settings::{self, place};
use crate::table::Note;

/// It has no parameters.
pub type Values = ();
pub(crate) type Pass<'m, S> = super::pass::Constant<'m, S>;

/// The distribution of a mixture around its mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Family(pub(crate) settings::Family);

/// An item of a family's own file.
macro_rules! of_family {
    ($family:expr, $($item:tt)+) => {
        match $family.0 {
            settings::Family::Normal => normal::$($item)+,
            settings::Family::Student => student::$($item)+,
        }
    };
}

impl Family {
    /// Whether sums of mixtures have the same family, and their sums of squares are a fair measure of their spread.
    pub(super) fn is_normal(self) -> bool {
        self.0 == settings::Family::Normal
    }

    /// `ln c`.
    pub(crate) fn log_constant(self, tracers: usize) -> f64 {
        of_family!(self, log_constant(tracers as f64))
    }

    /// `ln k`.
    #[inline]
    pub(crate) fn log_kernel(self, distance: f64, tracers: usize) -> f64 {
        of_family!(self, log_kernel(distance, tracers as f64))
    }

    /// `ln k` in each chain, if its value is wanted, and the row's weight `−2 ∂ ln k / ∂D`.
    #[inline(always)]
    pub(crate) fn weigh<S: Simd>(self, distance: Lanes<S>, tracers: usize, with_value: bool) -> (Lanes<S>, Lanes<S>) {
        of_family!(self, weigh(distance, tracers as f64, with_value))
    }

    /// A draw of `s`.
    pub(crate) fn draw_scale(self, random: &mut Random) -> f64 {
        of_family!(self, draw_scale(random))
    }

    /// The mean of `s²`: a mixture's covariance over its `Σ`.
    pub(crate) fn variance(self) -> f64 {
        of_family!(self, VARIANCE)
    }

    /// The probability of a larger `D` than each of these.
    pub(crate) fn tails(self, distances: &[f64], tracers: usize) -> Vec<f64> {
        of_family!(self, tails(distances, tracers))
    }

    /// For one tracer with `Σ = 1`: the mean probability below each of `scores`, and each one's density.
    pub(crate) fn curve(self, scores: &[f64]) -> (f64, Vec<f64>) {
        of_family!(self, curve(scores))
    }
}

impl Build for Family {
    fn new(context: &Context<'_>) -> Result<Self> {
        Ok(Self(context.spec.family))
    }
}

impl ModelPart for Family {
    fn allows(&self) -> Capabilities {
        of_family!(self, ALLOWS)
    }

    fn problems(&self, model: &Model) -> Vec<Problem> {
        let problem = Problem::new(
            place("family"),
            "the mixtures are summaries with an `n`, and only a normal family says how a mean and an SD are distributed",
            "Give a row for each mixture, or remove `family`.",
        );
        Vec::from_iter((!self.is_normal() && model.study.mixtures.has_summaries()).then_some(problem))
    }

    fn notes(&self, _: &Model) -> Vec<Note> {
        Vec::from_iter(of_family!(self, NOTE).map(|text| understood("family", text.into())))
    }

    fn methods(&self, _: &Model, _: fn(&str) -> String) -> Vec<String> {
        vec![of_family!(self, METHODS).into()]
    }
}

//! Tracers whose error is on the logarithmic scale: `ln y` has the centre `ln m`, and the tracer's row and column of
//! `Σ` are divided by `m`.
//!
//! The likelihood takes them as `c ln y`, with a typical value `c`, so that they keep about their standardised scale.

use fearless_simd::prelude::*;

use super::Model;
use super::data::scale::mixtures_pool;
use super::part::{Build, Capabilities, Context, ModelPart, and, clause_if, understood};
use crate::error::Result;
use crate::lanes::{Lanes, ln};
use crate::table::Note;

/// It has no parameters.
pub type Values = ();
pub(crate) type Pass<'m, S> = super::pass::Constant<'m, S>;

/// A mean bends away from zero over this fraction of a typical value. Below zero the density is then all but zero,
/// and its gradient leads a chain back, as it must when a cut posterior has just drawn a negative source.
const ROUNDING: f64 = 1e-6;

/// The logarithm of one tracer. Both numbers are in standardised units.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    /// How far the tracer's zero lies below its centre.
    offset: f64,
    /// `c`.
    pub typical: f64,
}

/// A mean on the logarithmic scale.
#[derive(Clone, Copy)]
pub(crate) struct Linked<S: Simd> {
    /// `c ln m`.
    pub centre: Lanes<S>,
    /// `c / m`, which multiplies the tracer's SD.
    pub factor: Lanes<S>,
    /// One over that.
    pub stretch: Lanes<S>,
    /// `∂ ln m / ∂ m`.
    slope: Lanes<S>,
    typical: f64,
}

impl Link {
    /// `c ln y` for a standardised value.
    pub fn apply(self, value: f64) -> f64 {
        self.typical * libm::log(value + self.offset)
    }

    /// The standardised value again.
    pub fn invert(self, value: f64) -> f64 {
        libm::exp(value / self.typical) - self.offset
    }

    #[inline(always)]
    pub fn at<S: Simd>(self, mean: Lanes<S>) -> Linked<S> {
        let amount = mean + self.offset;
        let root = (amount * amount + (ROUNDING * self.typical).powi(2)).sqrt();
        let positive = (amount + root) * 0.5;
        Linked {
            centre: ln(positive) * self.typical,
            factor: self.typical / positive,
            stretch: positive * self.typical.recip(),
            slope: 1.0 / root,
            typical: self.typical,
        }
    }
}

impl<S: Simd> Linked<S> {
    /// The derivative by the mean, from those by the centre and by the logarithm of the factor.
    #[inline(always)]
    pub fn by_mean(self, by_centre: Lanes<S>, by_log_factor: Lanes<S>) -> Lanes<S> {
        (by_centre * self.typical - by_log_factor) * self.slope
    }
}

/// The tracers that are on the logarithmic scale.
#[derive(Debug, Clone)]
pub struct Logarithms {
    /// By tracer; empty when none is.
    pub(crate) links: Vec<Option<Link>>,
}

impl Build for Logarithms {
    fn new(&Context { study, scale, .. }: &Context<'_>) -> Result<Self> {
        let link = |j: usize| {
            let typical = Some(mixtures_pool(study, j).mean / scale.sd[j]).filter(|&typical| typical > 0.0);
            let link = Link { offset: scale.centre[j] / scale.sd[j], typical: typical.unwrap_or(1.0) };
            study.log_tracers.contains(&j).then_some(link)
        };
        Ok(Self { links: (0..study.tracers.len()).filter(|_| !study.log_tracers.is_empty()).map(link).collect() })
    }
}

impl ModelPart for Logarithms {
    fn allows(&self) -> Capabilities {
        Capabilities { integrating_means: self.links.is_empty(), ..Capabilities::ALL }
    }

    fn notes(&self, model: &Model) -> Vec<Note> {
        let text =
            format!("The error in {} is on the logarithmic scale. The mixing is linear.", names(model, str::to_owned));
        Vec::from_iter((!self.links.is_empty()).then(|| understood("log_tracers", text)))
    }

    fn methods(&self, model: &Model, tracer_name: fn(&str) -> String) -> Vec<String> {
        let clause = format!(
            "for {} that distribution held for the logarithms, around the logarithm of the linearly mixed mean, with \
             each SD divided by that mean",
            names(model, tracer_name)
        );
        vec![clause_if(!self.links.is_empty(), clause)]
    }
}

fn names(Model { study, .. }: &Model, tracer_name: fn(&str) -> String) -> String {
    and(study.log_tracers.iter().map(|&j| tracer_name(&study.tracers[j])))
}

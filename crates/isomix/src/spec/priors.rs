//! The priors that defaults and presets choose between.

use std::fmt;

use crate::base::text::readable;
use crate::random::Random;

/// The prior of a positive parameter.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PositivePrior {
    /// The logarithm is normal around zero with this SD.
    LogNormal(f64),
    /// Half-t with three degrees of freedom and this scale.
    HalfT(f64),
    /// Uniform from zero to this bound.
    Uniform(f64),
    /// A gamma variate plus a constant.
    Gamma {
        /// The constant.
        shift: f64,
        /// The shape.
        shape: f64,
        /// The rate.
        rate: f64,
    },
}

/// The prior of a tracer's additive residual SD.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ResidualSdPrior {
    /// The distribution.
    pub prior: PositivePrior,
    /// Whether it is in standardised units, and not the tracer's own.
    pub is_standardised: bool,
    /// The SD, in the tracer's own unit, that takes its place when there is a single mixture.
    pub of_single_mixture: Option<f64>,
}

/// The prior of a free covariance matrix, in standardised units.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CovariancePrior {
    /// Half-t(3, 0, 1) SDs and an LKJ(2) correlation.
    Separated,
    /// InverseWishart(J + 1, I), or a Gamma(0.001, 0.001) precision for one tracer.
    InverseWishart,
}

impl PositivePrior {
    /// One draw.
    pub fn draw(self, random: &mut Random) -> f64 {
        match self {
            Self::LogNormal(sd) => libm::exp(sd * random.normal()),
            Self::HalfT(scale) => scale * random.normal().abs() / (random.chi_squared(3.0) / 3.0).sqrt(),
            Self::Uniform(bound) => bound * random.uniform(),
            Self::Gamma { shift, shape, rate } => shift + random.gamma(shape) / rate,
        }
    }
}

impl ResidualSdPrior {
    /// The prior in standardised units, for a tracer that was divided by `unit`.
    pub(crate) fn standardised(self, unit: f64) -> PositivePrior {
        match self.prior {
            prior if self.is_standardised => prior,
            PositivePrior::LogNormal(_) => unreachable!("a log-normal prior has no scale, so it is standardised"),
            PositivePrior::HalfT(scale) => PositivePrior::HalfT(scale / unit),
            PositivePrior::Uniform(bound) => PositivePrior::Uniform(bound / unit),
            PositivePrior::Gamma { shift, shape, rate } => {
                PositivePrior::Gamma { shift: shift / unit, shape, rate: rate * unit }
            }
        }
    }
}

impl fmt::Display for PositivePrior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LogNormal(sd) => write!(f, "log-normal(0, {})", readable(sd)),
            Self::HalfT(scale) => write!(f, "half-t(3, 0, {})", readable(scale)),
            Self::Uniform(bound) => write!(f, "uniform(0, {})", readable(bound)),
            Self::Gamma { shift, shape, rate } => {
                write!(f, "{} + gamma(shape {}, rate {})", readable(shift), readable(shape), readable(rate))
            }
        }
    }
}

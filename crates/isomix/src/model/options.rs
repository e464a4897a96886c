//! The choices that make one model of a study: defaults, presets and the rule for the error.

use super::proper::still_tracer;
use super::sampled::preset_knows_sources;
use crate::error::{Error, Result};
use crate::settings::{DiscriminationError, ErrorStructure, Preset};
use crate::study::Study;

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

/// What the sources' spread becomes in the mixtures, with the priors. Values by tracer are in
/// standardised units.
#[derive(Debug, Clone, PartialEq)]
pub enum Noise {
    /// A covariance matrix that is inverse Wishart with `J − 1 + weight` degrees of freedom and the scale matrix
    /// `weight × centre`.
    Moderated {
        /// The number of mixtures that the prior is worth.
        weight: f64,
        /// The covariance that it expects, row after row.
        centre: Vec<f64>,
    },
    /// A factor ξ for each tracer.
    Multiplicative(PositivePrior),
    /// A residual SD ω by tracer.
    Additive(Vec<PositivePrior>),
    /// A known residual SD by tracer; zeros for the process error.
    Known(Vec<f64>),
    /// A free covariance matrix with half-t SDs and an LKJ(2) correlation.
    Residual,
    /// A free covariance matrix that is inverse Wishart with a multiple of the identity as scale.
    InverseWishart {
        /// The degrees of freedom.
        df: f64,
        /// The diagonal of the scale matrix.
        scale: f64,
    },
}

/// Every choice that defaults and presets make, apart from the [`Noise`].
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// The error structure.
    pub error: ErrorStructure,
    /// Why that one, as a clause: "there is a single mixture".
    pub error_reason: String,
    /// Whether the mixtures share their discrimination error.
    pub discrimination_error: DiscriminationError,
    /// The Dirichlet weights of the typical diet, or `None` for the softmax of standard normals.
    pub dirichlet: Option<Vec<f64>>,
    /// The prior SD of a contrast.
    pub contrast_sd: f64,
    /// The prior SD of a slope.
    pub slope_sd: f64,
    /// The prior of each τ.
    pub tau: PositivePrior,
    /// Whether the sources' means and SDs are taken as known, whatever their sample sizes.
    pub known_sources: bool,
    /// Whether a summarised source's mean is independent of its SD, which has one more degree of freedom.
    pub independent_source_means: bool,
    /// The LKJ shape of a raw source's correlations.
    pub correlation_shape: f64,
    /// Whether concentration weighs the sources' variances as it does their means.
    pub weighted_variance: bool,
    /// Whether the sources' correlations reach the mixtures.
    pub correlated_process: bool,
}

impl Options {
    pub(super) fn new(study: &Study) -> Result<Self> {
        let settings = &study.settings;
        let mixsiar = settings.preset == Some(Preset::Mixsiar);
        let (error, error_reason) = choose_error(study)?;
        let default_tau = if mixsiar { PositivePrior::Uniform(20.0) } else { PositivePrior::HalfT(1.0) };
        Ok(Self {
            error,
            error_reason,
            discrimination_error: settings.discrimination_error(),
            dirichlet: (settings.preset != Some(Preset::Simmr)).then(|| study.prior[0].clone()),
            contrast_sd: settings.effect_scale.unwrap_or(1.0),
            slope_sd: settings.effect_scale.unwrap_or(if mixsiar { 1000f64.sqrt() } else { 1.0 }),
            tau: settings.tau_scale.map_or(default_tau, PositivePrior::HalfT),
            known_sources: preset_knows_sources(study),
            independent_source_means: mixsiar,
            correlation_shape: if mixsiar { 1.0 } else { 2.0 },
            weighted_variance: !mixsiar,
            correlated_process: !(mixsiar && error == ErrorStructure::Process),
        })
    }
}

fn choose_error(study: &Study) -> Result<(ErrorStructure, String)> {
    use ErrorStructure::{Additive, Moderated, Multiplicative, Process};
    let single = study.mixtures.total() <= 1.0;
    let (error, reason) = match (study.settings.error, study.settings.preset, still_tracer(study)) {
        _ if study.residual_sd.is_some() => (Additive, "`residual_sd` is given"),
        (Some(error), ..) => (error, "the settings name it"),
        (_, Some(Preset::Simmr), _) => (Additive, "the preset uses it"),
        (_, Some(Preset::Siar), _) if !single => (Additive, "the preset uses it"),
        (_, Some(Preset::Mixsir), _) => (Process, "the preset uses it"),
        (_, None, _) if !single => (Moderated, "the mixtures' spread need not follow their diet"),
        (.., Some(j)) if !single => {
            return Ok((
                Additive,
                format!("the sources nearest the mixtures have no spread in `{}`", study.tracers[j]),
            ));
        }
        (.., Some(j)) if !study.is_measured(j) => {
            return Err(Error::input(
                "",
                format!(
                    "the nearest sources have no spread in `{}`, and a single mixture cannot show its own",
                    study.tracers[j]
                ),
                "Give `residual_sd` for each tracer, such as the analytical precision, or SDs for the sources.",
            ));
        }
        _ if single => (Process, "there is a single mixture"),
        _ => (Multiplicative, "the preset uses it"),
    };
    Ok((error, reason.into()))
}

impl Noise {
    /// The noise of `study`, whose tracers were divided by `scale`.
    pub(super) fn new(study: &Study, error: ErrorStructure, scale: &[f64]) -> Self {
        let preset = study.settings.preset;
        let known = |sd: &dyn Fn(usize) -> f64| Self::Known((0..scale.len()).map(|j| sd(j) / scale[j]).collect());
        let additive = |prior: fn(f64) -> PositivePrior| Self::Additive(scale.iter().map(|&sd| prior(sd)).collect());
        if let Some(sd) = &study.residual_sd {
            return known(&|j| sd[j]);
        }
        match (error, preset) {
            // The moderated prior is read off the finished model, which starts with the process variance alone.
            (ErrorStructure::Process | ErrorStructure::Moderated, _) => known(&|_| 0.0),
            (ErrorStructure::Multiplicative, Some(Preset::Mixsiar)) => {
                Self::Multiplicative(PositivePrior::Uniform(20.0))
            }
            (ErrorStructure::Multiplicative, _) => Self::Multiplicative(PositivePrior::LogNormal(1.5)),
            (ErrorStructure::Additive, Some(Preset::Siar)) => additive(|sd| PositivePrior::Uniform(1000.0 / sd)),
            (ErrorStructure::Additive, Some(Preset::Simmr)) if study.mixtures.total() <= 1.0 => known(&|_| 0.001),
            (ErrorStructure::Additive, Some(Preset::Simmr)) => {
                additive(|sd| PositivePrior::Gamma { shift: 0.001 / sd, shape: 3.0, rate: 0.06 * sd })
            }
            (ErrorStructure::Additive, _) => additive(|_| PositivePrior::HalfT(1.0)),
            // In one dimension this is a Gamma(0.001, 0.001) precision.
            (ErrorStructure::Residual, Some(Preset::Mixsiar)) if scale.len() == 1 => {
                Self::InverseWishart { df: 0.002, scale: 0.002 }
            }
            (ErrorStructure::Residual, Some(Preset::Mixsiar)) => {
                Self::InverseWishart { df: scale.len() as f64 + 1.0, scale: 1.0 }
            }
            (ErrorStructure::Residual, _) => Self::Residual,
        }
    }
}

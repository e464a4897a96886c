//! The prior of each error structure, and draws from it.

use nalgebra::{Cholesky, DMatrix, DVector};

use super::{Noise, Values};
use crate::model::Model;
use crate::model::data::sample::rough_factor;
use crate::model::data::scale::mixtures_pool;
use crate::model::math::matrices::draw_wishart;
use crate::model::part::Context;
use crate::random::Random;
use crate::settings::ErrorStructure;
use crate::spec::{CovariancePrior, PositivePrior};

/// The prior of the error structure's parameters. Values by tracer are in standardised units.
#[derive(Debug, Clone, PartialEq)]
pub enum Prior {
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

impl Prior {
    pub(super) fn new(Context { study, spec, scale, .. }: &Context<'_>, error: ErrorStructure) -> Self {
        let units = &scale.sd;
        let known = |sd: &dyn Fn(usize) -> f64| Self::Known((0..units.len()).map(|j| sd(j) / units[j]).collect());
        if let Some(sd) = &study.residual_sd {
            return known(&|j| sd[j]);
        }
        match error {
            // The moderated prior is read off the finished model, which starts with the process variance alone.
            ErrorStructure::Process | ErrorStructure::Moderated => known(&|_| 0.0),
            ErrorStructure::Multiplicative => Self::Multiplicative(spec.xi),
            ErrorStructure::Additive => match spec.omega.of_single_mixture {
                Some(sd) if study.mixtures.total() <= 1.0 => known(&|_| sd),
                _ => Self::Additive(units.iter().map(|&unit| spec.omega.standardised(unit)).collect()),
            },
            ErrorStructure::Residual => match spec.residual {
                CovariancePrior::Separated => Self::Residual,
                // In one dimension this is a Gamma(0.001, 0.001) precision.
                CovariancePrior::InverseWishart if units.len() == 1 => Self::InverseWishart { df: 0.002, scale: 0.002 },
                CovariancePrior::InverseWishart => Self::InverseWishart { df: units.len() as f64 + 1.0, scale: 1.0 },
            },
        }
    }

    /// The degrees of freedom and the Cholesky factor of the scale matrix, if the residual covariance is
    /// inverse Wishart.
    pub(crate) fn inverse_wishart(&self, tracers: usize) -> Option<(f64, DMatrix<f64>)> {
        match self {
            Self::InverseWishart { df, scale } => Some((*df, DMatrix::identity(tracers, tracers) * scale.sqrt())),
            Self::Moderated { weight, centre } => {
                let scale = DMatrix::from_row_slice(tracers, tracers, centre) * *weight;
                Some((tracers as f64 - 1.0 + weight, Cholesky::new_unchecked(scale).unpack()))
            }
            _ => None,
        }
    }

    /// Draws whatever is not known, for tracers that were divided by `units`.
    pub(super) fn draw(&self, units: &[f64], values: &mut Values, random: &mut Random) {
        let tracers = units.len();
        let covariance = match self {
            Self::Known(_) => return,
            Self::Multiplicative(prior) => return values.xi.fill_with(|| prior.draw(random)),
            Self::Additive(priors) => {
                let variances = priors.iter().map(|prior| prior.draw(random).powi(2));
                DMatrix::from_diagonal(&DVector::from_iterator(tracers, variances))
            }
            // The correlation of a Wishart matrix with 2η + J − 1 degrees of freedom is LKJ(η).
            Self::Residual => {
                let matrix = draw_wishart(tracers, tracers as f64 + 3.0, random);
                let factors: Vec<f64> =
                    (0..tracers).map(|j| PositivePrior::HalfT(1.0).draw(random) / matrix[(j, j)].sqrt()).collect();
                matrix.map_with_location(|j, l, entry| entry * factors[j] * factors[l])
            }
            Self::Moderated { .. } | Self::InverseWishart { .. } => {
                let Some((df, root)) = self.inverse_wishart(tracers) else { return };
                let precision = draw_wishart(tracers, df, random);
                let inverse = precision.clone().cholesky().map_or(precision * f64::NAN, |factor| factor.inverse());
                &root * inverse * root.transpose()
            }
        };
        values.residual = covariance.map_with_location(|j, l, entry| entry * units[j] * units[l]).as_slice().to_vec();
    }
}

impl Noise {
    /// The Cholesky factor of a rough residual covariance, in standardised units.
    pub(crate) fn rough_factor(&self, model: &Model) -> DMatrix<f64> {
        if let (Prior::Moderated { weight, .. }, Some((_, root))) =
            (&self.prior, self.prior.inverse_wishart(model.tracers()))
        {
            return root / weight.sqrt();
        }
        let sd = |j: usize| {
            let pool = mixtures_pool(&model.study, j);
            ((pool.squares / model.scale.sd[j].powi(2) + 0.01) / (pool.count + 1.0)).sqrt()
        };
        rough_factor(&model.cells.samples, &(0..model.tracers()).map(sd).collect::<Vec<_>>())
    }
}

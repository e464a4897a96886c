//! One value of every parameter, for plain row-by-row work.

use nalgebra::{DMatrix, DVector};

use super::layout::pairs;
use super::sources::{MeanError, RAW_MEAN_PRECISION, RawBlock};
use super::{Model, Moments, Noise, Parameter};
use crate::random::Random;

/// One value of every parameter, in the user's units. Matrices are tracer by tracer, row after row.
#[derive(Debug, Clone, PartialEq)]
pub struct Values {
    /// The shares of the diet that has no effects.
    pub p0: Vec<f64>,
    /// Effect after effect of what it adds to each source's log share.
    pub effects: Vec<f64>,
    /// The SD of each kind of group effect.
    pub tau: Vec<f64>,
    /// The factor on the process variance by tracer: 1 unless the error is multiplicative, and 0
    /// under the moderated and the residual error.
    pub xi: Vec<f64>,
    /// The covariance that is added to the process covariance.
    pub residual: Vec<f64>,
    /// Level after level of shared discrimination errors by tracer, in their SDs.
    pub discrimination_error: Vec<f64>,
    /// Profile after profile of means by tracer.
    pub source_means: Vec<f64>,
    /// Profile after profile of covariance matrices.
    pub source_covariances: Vec<f64>,
}

impl Model {
    /// The sources as they were measured, without correlations, and no effects or estimated error.
    pub fn measured_values(&self, p0: Vec<f64>) -> Values {
        let (tracers, scale) = (self.tracers(), &self.scale);
        let diagonal = |sd: &dyn Fn(usize) -> f64| {
            let mut matrix = vec![0.0; tracers * tracers];
            (0..tracers).for_each(|j| matrix[j * tracers + j] = (sd(j) * scale.sd[j]).powi(2));
            matrix
        };
        let marginals = self.sources.iter().flat_map(|source| source.marginals.iter().enumerate());
        Values {
            effects: vec![0.0; self.design.effects.len() * p0.len()],
            p0,
            tau: vec![1.0; self.design.scales.len()],
            xi: vec![if self.has_process() { 1.0 } else { 0.0 }; tracers],
            residual: diagonal(&|j| if let Noise::Known(sd) = &self.noise { sd[j] } else { 0.0 }),
            discrimination_error: vec![0.0; self.study.discrimination.len() * tracers],
            source_means: marginals.map(|(j, marginal)| scale.centre[j] + scale.sd[j] * marginal.mean).collect(),
            source_covariances: self.sources.iter().flat_map(|source| diagonal(&|j| source.marginals[j].sd)).collect(),
        }
    }

    /// The values of one draw, given as one number for each of [`Model::parameters`]. Source means
    /// and discrimination errors that were integrated out are drawn from their conditional.
    pub fn values(&self, draw: impl IntoIterator<Item = f64>, random: &mut Random) -> Values {
        let mut values = self.measured_values(vec![0.0; self.study.sources.len()]);
        for (&parameter, value) in self.parameters.iter().zip(draw) {
            values.set(parameter, value);
        }
        self.correlate_sources(&mut values);
        if self.integrates_means() && !self.gaussian_parameters().is_empty() {
            self.draw_means(&mut values, random);
        }
        values
    }

    /// Gives the sources the correlations that a cut posterior fixes, once they have their SDs.
    pub(super) fn correlate_sources(&self, values: &mut Values) {
        for (profile, source) in self.sources.iter().enumerate() {
            let Some(matrix) = source.correlations() else { continue };
            for (tracer, other) in pairs(0..self.tracers()) {
                values.set(Parameter::SourceCorrelation { profile, tracer, other }, matrix[(tracer, other)]);
            }
        }
    }

    /// Matheron's rule for the single cell: draw the means without the mixtures, then move them by
    /// their covariance with the cell's mean, times its precision, times its surprise.
    fn draw_means(&self, values: &mut Values, random: &mut Random) {
        let tracers = self.tracers();
        let covariances: Vec<DMatrix<f64>> =
            (0..self.sources.len()).map(|s| self.draw_source_mean(s, values, random)).collect();
        let mut shift = vec![0.0; tracers];
        let mut moments = Moments::new(self);
        let shares = self.row_shares(values, 0);
        moments.set(self, values, 0, &shares);
        let weights = moments.weights.clone();
        for parameter in self.gaussian_parameters() {
            if let Parameter::DiscriminationError { tracer, .. } = parameter {
                values.set(parameter, random.normal());
                let sd = &self.study.discrimination[0].sd;
                shift[tracer] =
                    (0..shares.len()).map(|k| weights[k * tracers + tracer] * sd[k * tracers + tracer]).sum();
            }
        }
        moments.set(self, values, 0, &shares);
        let (observed, counts, means) = self.cell_mean();
        let weight = |profile: usize, j: usize| weights[self.study.profiles[profile].source * tracers + j];
        let size = observed.len();
        let noise =
            DMatrix::from_fn(size, size, |a, b| moments.covariance[observed[a] * tracers + observed[b]] / counts[a]);
        let total = DMatrix::from_fn(size, size, |a, b| {
            let (j, l) = (observed[a], observed[b]);
            let sources: f64 =
                covariances.iter().enumerate().map(|(s, c)| weight(s, j) * weight(s, l) * c[(j, l)]).sum();
            noise[(a, b)] + sources + if a == b { shift[j] * shift[j] } else { 0.0 }
        });
        let surprise = DVector::from_fn(size, |a, _| means[a] - moments.mean[observed[a]]) - normal(noise, random);
        let Some(pull) = total.cholesky().map(|factor| factor.solve(&surprise)) else { return };
        for (a, &l) in observed.iter().enumerate() {
            values.discrimination_error[l] += shift[l] * pull[a];
            for (s, covariance) in covariances.iter().enumerate() {
                (0..tracers)
                    .for_each(|j| values.source_means[s * tracers + j] += covariance[(j, l)] * weight(s, l) * pull[a]);
            }
        }
    }

    /// The single cell's observed tracers, with their counts and their means in the user's units.
    fn cell_mean(&self) -> (Vec<usize>, Vec<f64>, Vec<f64>) {
        let statistics = &self.cells.statistics;
        let (observed, counts, means): (Vec<usize>, Vec<f64>, Vec<f64>) = match self.cells.samples.first() {
            Some(sample) => (sample.observed.clone(), vec![sample.count; sample.mean.len()], sample.mean.clone()),
            None => (0..self.tracers())
                .filter(|&j| statistics[j].count > 0.0)
                .map(|j| (j, statistics[j].count, statistics[j].mean))
                .collect(),
        };
        let means =
            observed.iter().zip(means).map(|(&j, mean)| self.scale.centre[j] + self.scale.sd[j] * mean).collect();
        (observed, counts, means)
    }

    /// Draws a profile's mean given its covariance and its own samples. Returns that draw's covariance.
    pub(super) fn draw_source_mean(&self, profile: usize, values: &mut Values, random: &mut Random) -> DMatrix<f64> {
        let (tracers, scale, source) = (self.tracers(), &self.scale, &self.sources[profile]);
        let spread = &values.source_covariances[profile * tracers * tracers..];
        let spread = |j: usize, l: usize| spread[j * tracers + l] / (scale.sd[j] * scale.sd[l]);
        let mut means: Vec<f64> = source.marginals.iter().map(|marginal| marginal.mean).collect();
        let mut covariance = DMatrix::zeros(tracers, tracers);
        for (j, marginal) in source.marginals.iter().enumerate() {
            covariance[(j, j)] = match marginal.mean_error {
                MeanError::None | MeanError::Raw | MeanError::Cut => continue,
                MeanError::Fixed => marginal.standard_error().powi(2),
                MeanError::Scaled => spread(j, j) / marginal.count,
            };
            means[j] += covariance[(j, j)].sqrt() * random.normal();
        }
        if let Some((block, (mean, uncertainty))) = source.raw.as_ref().and_then(|b| Some((b, raw_mean(b, spread)?))) {
            let drawn = mean + normal(uncertainty.clone(), random);
            for (a, &j) in block.tracers.iter().enumerate() {
                means[j] = drawn[a];
                block.tracers.iter().enumerate().for_each(|(b, &l)| covariance[(j, l)] = uncertainty[(a, b)]);
            }
        }
        (0..tracers)
            .for_each(|j| values.source_means[profile * tracers + j] = scale.centre[j] + scale.sd[j] * means[j]);
        DMatrix::from_fn(tracers, tracers, |j, l| covariance[(j, l)] * scale.sd[j] * scale.sd[l])
    }
}

/// The mean and covariance of a raw source's mean, given its samples and its covariance `spread`.
fn raw_mean(block: &RawBlock, spread: impl Fn(usize, usize) -> f64) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let size = block.tracers.len();
    let mut precision = DMatrix::identity(size, size) * RAW_MEAN_PRECISION;
    let mut pull = DVector::zeros(size);
    for sample in &block.samples {
        let seen = &sample.observed;
        let part =
            DMatrix::from_fn(seen.len(), seen.len(), |a, b| spread(block.tracers[seen[a]], block.tracers[seen[b]]));
        let inverse = part.cholesky()?.inverse() * sample.count;
        for (a, &j) in seen.iter().enumerate() {
            for (b, &l) in seen.iter().enumerate() {
                precision[(j, l)] += inverse[(a, b)];
                pull[j] += inverse[(a, b)] * sample.mean[b];
            }
        }
    }
    let covariance = precision.cholesky()?.inverse();
    Some((&covariance * pull, covariance))
}

/// A normal vector around zero.
fn normal(covariance: DMatrix<f64>, random: &mut Random) -> DVector<f64> {
    let standard = DVector::from_fn(covariance.nrows(), |_, _| random.normal());
    covariance.cholesky().map_or(&standard * 0.0, |factor| factor.unpack() * &standard)
}

impl Values {
    /// The value of one parameter.
    pub fn get(&self, parameter: Parameter) -> f64 {
        let tracers = self.xi.len();
        let source = |profile: usize| &self.source_covariances[profile * tracers * tracers..];
        let sd = |matrix: &[f64], j: usize| matrix[j * tracers + j].sqrt();
        let correlation =
            |matrix: &[f64], j: usize, l: usize| matrix[j * tracers + l] / (sd(matrix, j) * sd(matrix, l));
        match parameter {
            Parameter::Share { source } => self.p0[source],
            Parameter::Effect { effect, source } => self.effects[effect * self.p0.len() + source],
            Parameter::Tau { scale } => self.tau[scale],
            Parameter::Xi { tracer } => self.xi[tracer],
            Parameter::Omega { tracer } | Parameter::ResidualSd { tracer } => sd(&self.residual, tracer),
            Parameter::ResidualCorrelation { tracer, other } => correlation(&self.residual, tracer, other),
            Parameter::DiscriminationError { level, tracer } => self.discrimination_error[level * tracers + tracer],
            Parameter::SourceMean { profile, tracer } => self.source_means[profile * tracers + tracer],
            Parameter::SourceSd { profile, tracer } => sd(source(profile), tracer),
            Parameter::SourceCorrelation { profile, tracer, other } => correlation(source(profile), tracer, other),
        }
    }

    /// Sets one parameter. A correlation must be set after its two SDs.
    pub fn set(&mut self, parameter: Parameter, value: f64) {
        let tracers = self.xi.len();
        let set = |matrix: &mut [f64], j: usize, l: usize| {
            let unit = if j == l { value } else { (matrix[j * tracers + j] * matrix[l * tracers + l]).sqrt() };
            matrix[j * tracers + l] = value * unit;
            matrix[l * tracers + j] = value * unit;
        };
        let square = tracers * tracers;
        match parameter {
            Parameter::Share { source } => self.p0[source] = value,
            Parameter::Effect { effect, source } => self.effects[effect * self.p0.len() + source] = value,
            Parameter::Tau { scale } => self.tau[scale] = value,
            Parameter::Xi { tracer } => self.xi[tracer] = value,
            Parameter::Omega { tracer } | Parameter::ResidualSd { tracer } => set(&mut self.residual, tracer, tracer),
            Parameter::ResidualCorrelation { tracer, other } => set(&mut self.residual, tracer, other),
            Parameter::DiscriminationError { level, tracer } => {
                self.discrimination_error[level * tracers + tracer] = value
            }
            Parameter::SourceMean { profile, tracer } => self.source_means[profile * tracers + tracer] = value,
            Parameter::SourceSd { profile, tracer } => {
                set(&mut self.source_covariances[profile * square..], tracer, tracer)
            }
            Parameter::SourceCorrelation { profile, tracer, other } => {
                set(&mut self.source_covariances[profile * square..], tracer, other);
            }
        }
    }
}

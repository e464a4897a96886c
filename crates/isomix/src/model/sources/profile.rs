//! What the sources' own measurements say about their means and spreads, in standardised units.

use nalgebra::DMatrix;

use super::cut::FirstStage;
use crate::model::Scale;
use crate::model::data::sample::{Sample, rough_factor};
use crate::model::math::covariance::VAGUE_SD_PRIOR;
use crate::model::part::Context;
use crate::random::Random;
use crate::spec::Spec;
use crate::study::{Profile, ProfileData, Study};

/// The prior precision of a raw source's mean.
pub(crate) const RAW_MEAN_PRECISION: f64 = 1e-3;

/// One tracer of one source, apart from the others.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Marginal {
    /// The measured mean.
    pub mean: f64,
    /// The measured SD; under a cut posterior, the most probable one.
    pub sd: f64,
    /// The sample size; 1 for a known source.
    pub count: f64,
    /// `σ² = sd² (count − 1) / χ²` with these degrees of freedom; zero when σ is not estimated here.
    pub df: f64,
    /// The uncertainty of the mean.
    pub mean_error: MeanError,
}

/// How far a source's true mean may be from the measured one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum MeanError {
    /// Not at all.
    None,
    /// With variance `sd² / count`.
    Fixed,
    /// With variance `σ² / count`.
    Scaled,
    /// As the source's [`RawBlock`] says.
    Raw,
    /// As the source's [`FirstStage`] says, whatever the mixtures do.
    Cut,
}

/// The tracers of a source whose mean and full covariance are estimated from its samples.
#[derive(Debug, Clone)]
pub(crate) struct RawBlock {
    /// The tracers; the samples' indices point into this list.
    pub tracers: Vec<usize>,
    pub samples: Vec<Sample>,
    /// The Cholesky factor of a rough estimate of the covariance.
    pub reference: DMatrix<f64>,
}

/// One profile of the study.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub marginals: Vec<Marginal>,
    pub raw: Option<RawBlock>,
    pub first_stage: Option<FirstStage>,
}

impl Marginal {
    /// Whether σ is estimated jointly with the shares.
    pub fn estimates_sd(&self) -> bool {
        self.df > 0.0 || self.mean_error == MeanError::Raw
    }

    /// The SD of the measured mean.
    pub fn standard_error(&self) -> f64 {
        self.sd / self.count.sqrt()
    }
}

impl Source {
    /// One for each of the study's profiles.
    pub(super) fn all(&Context { study, spec, scale, .. }: &Context<'_>) -> Vec<Self> {
        let mut first_stage = FirstStage::all(study, spec).into_iter();
        let source = |profile| match first_stage.next() {
            Some(first_stage) => Self::cut(profile, first_stage, scale),
            None => Self::free(study, profile, spec, scale),
        };
        study.profiles.iter().map(source).collect()
    }

    fn cut(profile: &Profile, first_stage: FirstStage, scale: &Scale) -> Self {
        let marginal = |j: usize| {
            let (mean, _, count) = profile.data.moments(j, scale.sd.len());
            let (mean, sd) = (scale.standardise(j, mean), first_stage.sds[j].mode / scale.sd[j]);
            Marginal { mean, sd, count, df: 0.0, mean_error: MeanError::Cut }
        };
        Self { marginals: (0..scale.sd.len()).map(marginal).collect(), raw: None, first_stage: Some(first_stage) }
    }

    fn free(study: &Study, profile: &Profile, spec: &Spec, scale: &Scale) -> Self {
        let tracers = study.tracers.len();
        let marginals: Vec<Marginal> = (0..tracers).map(|j| marginal(study, profile, j, spec, scale)).collect();
        let block: Vec<usize> = (0..tracers).filter(|&j| marginals[j].mean_error == MeanError::Raw).collect();
        let raw = match &profile.data {
            ProfileData::Raw(values) if !block.is_empty() => {
                let rows = values.chunks(tracers);
                let values: Vec<f64> =
                    rows.flat_map(|row| block.iter().map(|&j| scale.standardise(j, row[j]))).collect();
                let samples = Sample::by_pattern(&values, block.len());
                let sds: Vec<f64> = block.iter().map(|&j| marginals[j].sd).collect();
                Some(RawBlock { reference: rough_factor(&samples, &sds), tracers: block, samples })
            }
            _ => None,
        };
        Self { marginals, raw, first_stage: None }
    }

    /// The correlations that a cut posterior fixes, unless they are zero.
    pub fn correlations(&self) -> Option<&DMatrix<f64>> {
        self.first_stage.as_ref()?.correlations()
    }

    /// Whether its tracers are correlated.
    pub fn covaries(&self) -> bool {
        self.raw.is_some() || self.correlations().is_some()
    }

    /// Under a cut posterior, draws its SD and its mean by tracer from its own samples.
    pub fn impute(&self, random: &mut Random, drawn: &mut [(f64, f64)]) {
        self.first_stage.iter().for_each(|first_stage| first_stage.draw(random, drawn));
        for ((sd, mean), marginal) in drawn.iter_mut().zip(&self.marginals) {
            (*sd, *mean) = (marginal.sd * *sd, marginal.mean + marginal.standard_error() * *mean);
        }
    }
}

fn marginal(study: &Study, profile: &Profile, j: usize, spec: &Spec, scale: &Scale) -> Marginal {
    let (mean, _, n) = profile.data.moments(j, study.tracers.len());
    let sd = spread(study, profile, j) / scale.sd[j];
    let known = Marginal { mean: scale.standardise(j, mean), sd, count: 1.0, df: 0.0, mean_error: MeanError::None };
    match &profile.data {
        _ if spec.known_sources => known,
        // Identical values leave σ near the mode that its prior then gives it.
        ProfileData::Raw(_) if n > 1.0 => {
            Marginal { sd: sd.max(VAGUE_SD_PRIOR / n), count: n, mean_error: MeanError::Raw, ..known }
        }
        ProfileData::Raw(_) if sd > 0.0 => Marginal { mean_error: MeanError::Fixed, ..known },
        ProfileData::Summary { .. } if n > 1.0 && sd > 0.0 && spec.independent_source_means => {
            let df = if spec.error.unwrap_or(spec.usual_error).has_process() { n } else { 0.0 };
            Marginal { count: n, df, mean_error: MeanError::Fixed, ..known }
        }
        ProfileData::Summary { .. } if n > 1.0 && sd > 0.0 => {
            Marginal { count: n, df: n - 1.0, mean_error: MeanError::Scaled, ..known }
        }
        _ => known,
    }
}

pub(super) fn has_one_value(study: &Study, profile: &Profile, j: usize) -> bool {
    matches!(profile.data, ProfileData::Raw(_)) && profile.data.moments(j, study.tracers.len()).2 == 1.0
}

/// A profile's SD in the user's units. A single raw value takes the other sources' pooled SD.
pub fn spread(study: &Study, profile: &Profile, j: usize) -> f64 {
    if !has_one_value(study, profile, j) {
        return profile.data.moments(j, study.tracers.len()).1;
    }
    let all = study.profiles.iter().map(|other| other.data.moments(j, study.tracers.len()));
    let (squares, df) = all.fold((0.0, 0.0), |(squares, df), (_, sd, n)| (squares + (n - 1.0) * sd * sd, df + n - 1.0));
    if df > 0.0 { (squares / df).sqrt() } else { 0.0 }
}

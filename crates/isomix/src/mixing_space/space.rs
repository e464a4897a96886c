//! The sources as some mixtures meet them, and what a diet makes of them.

use std::cell::LazyCell;
use std::collections::HashMap;

use nalgebra::DMatrix;

use super::batch::{Batch, period};
use crate::model::data::scale::Pool;
use crate::model::mixing::reference::{Diet, leverage};
use crate::model::sources::{Course, Estimate, FirstStage, spread, standardised_scatter};
use crate::model::weights::{Route, Routes};
use crate::settings::DiscriminationError;
use crate::spec::Spec;
use crate::study::{Extent, Profile, Study, TRACE, student_factor};

/// No mixture is taken to be more precise than this fraction of the sources' range.
const PRECISION: f64 = 0.002;

/// One source in one tracer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Corner {
    /// The mean, with the discrimination added.
    pub position: f64,
    pub concentration: f64,
    /// The SD of individuals.
    pub sd: f64,
    /// The variance of the mean.
    pub mean_variance: f64,
    pub discrimination_sd: f64,
    /// What a distance of 1 along the extent adds to the position, and the SD of an error in that which all share.
    pub direction: f64,
    pub direction_sd: f64,
}

/// The fraction at the start of one of the model's [`Routes`], in the sources that are present.
#[derive(Debug, Clone)]
struct Fraction {
    weight: f64,
    weight_sd: f64,
    /// By source.
    portions: Vec<Portion>,
}

/// That fraction of one source.
#[derive(Debug, Clone, Copy)]
struct Portion {
    concentration: f64,
    concentration_sd: f64,
    /// Its mean less its corner's, and its SD over its corner's.
    offset: f64,
    sd_ratio: f64,
}

/// A diet, and how far a reaction or trophic steps have moved what it makes.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    /// The shares of [`Space::sources`].
    pub shares: Vec<f64>,
    /// See [`Extent::distance`].
    pub distance: f64,
}

/// The sources that are present at one level of `sources_by` and of `discrimination_by`, in one period.
#[derive(Debug, Clone)]
pub(crate) struct Space {
    /// Their indices into the study's sources.
    pub sources: Vec<usize>,
    /// Their indices into the study's profiles.
    pub profiles: Vec<usize>,
    /// How far apart they are by tracer, or some other size of that tracer where they are equal.
    pub ranges: Vec<f64>,
    /// Whether all sources and mixtures have the same error in their discrimination.
    pub shared_error: bool,
    /// The least and the greatest distance along the extent, the one nearer to zero first, or the only one.
    pub ends: Vec<f64>,
    corners: Vec<Corner>,
    /// By tracer.
    routes: Vec<Vec<Fraction>>,
    pub is_routed: bool,
    residual_sd: Vec<f64>,
    /// How many tracers say the same as any one, because they are correlated within sources.
    pub(super) redundancy: f64,
}

/// What a diet makes of one tracer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blend {
    pub mean: f64,
    /// How fast the distance along the extent moves it.
    pub slope: f64,
    /// The variance between mixtures.
    pub individual: f64,
    /// The variance of the error that all mixtures share.
    pub systematic: f64,
}

/// The spaces that a study's mixtures meet.
pub(crate) struct Spaces(HashMap<((usize, usize), usize), Space>);

impl Spaces {
    /// The spaces of these batches, which between them hold every mixture.
    pub fn new(study: &Study, batches: &[Batch]) -> Self {
        let spec = Spec::of(&study.settings);
        let (mut spaces, redundancy, sampled) = (HashMap::new(), redundancy(study), FirstStage::all(study, &spec));
        let routes = Routes::of_any(study);
        for batch in batches {
            spaces
                .entry((batch.levels, batch.period))
                .or_insert_with(|| Space::new(study, &spec, &sampled, &routes, batch, redundancy));
        }
        Self(spaces)
    }

    /// The space of a batch.
    pub fn of(&self, batch: &Batch) -> &Space {
        &self.0[&(batch.levels, batch.period)]
    }
}

impl Space {
    fn new(
        study: &Study,
        spec: &Spec,
        sampled: &[FirstStage],
        routes: &Routes,
        batch: &Batch,
        redundancy: f64,
    ) -> Self {
        let levels = batch.levels;
        let (level, discrimination) =
            (&study.source_levels[levels.0], study.shifts(levels.1, spec.discrimination_error));
        let shared_error = spec.discrimination_error == DiscriminationError::Shared;
        let is_direction_shared = shared_error || matches!(study.extent, Some(Extent::Reaction { .. }));
        let tracers = study.tracers.len();
        let is_met = |&row: &usize| (study.source_level(row), period(study, row)) == (levels.0, batch.period);
        let met = LazyCell::new(|| Vec::from_iter((0..study.mixtures.len()).filter(is_met)));
        let corner = |index: usize, j: usize| {
            let profile = &study.profiles[index];
            let ((mean, _, n), at) = (profile.data.moments(j, tracers), profile.source * tracers + j);
            let (mean, sd, mean_variance) = match sampled.get(index).map(|sampled| &sampled.estimate) {
                Some(Estimate::Changing(course)) => over_rows(study, course, &met, j),
                Some(Estimate::Constant(sds)) => (mean, sds[j].mode, sds[j].root_mean_square().powi(2) / n),
                None => {
                    let sd = spread(study, profile, j);
                    (mean, sd, if n.is_nan() { 0.0 } else { student_factor(n) * sd * sd / n })
                }
            };
            let (direction, direction_sd) = study.direction(levels.1, profile.source, j);
            Corner {
                position: mean + discrimination.mean[at],
                concentration: level.concentration.as_ref().map_or(1.0, |all| all[at]),
                sd,
                mean_variance,
                discrimination_sd: discrimination.sd[at],
                direction,
                direction_sd: if is_direction_shared { direction_sd } else { 0.0 },
            }
        };
        let profiles: Vec<usize> = level.profiles.iter().flatten().copied().collect();
        let corners: Vec<Corner> = profiles.iter().flat_map(|&p| (0..tracers).map(move |j| corner(p, j))).collect();
        let range = |j: usize| {
            let positions = corners.iter().skip(j).step_by(tracers).map(|corner| corner.position);
            let (low, high) = (positions.clone().fold(f64::MAX, f64::min), positions.fold(f64::MIN, f64::max));
            let sizes = [high - low, corners[j].direction.abs(), corners[j].sd, high.abs()];
            sizes.into_iter().find(|&size| size > 1e-12 * high.abs()).unwrap_or(1.0)
        };
        let sources: Vec<usize> = profiles.iter().map(|&profile| study.profiles[profile].source).collect();
        let mut ends = study.distances(if study.settings.remaining.is_some() { &met } else { &[] });
        ends.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        Self {
            routes: fractions(study, routes, levels.0, &sources),
            is_routed: study.routing.is_some(),
            sources,
            ends,
            ranges: (0..tracers).map(range).collect(),
            shared_error,
            residual_sd: study.residual_sd.clone().unwrap_or_else(|| vec![0.0; tracers]),
            profiles,
            corners,
            redundancy,
        }
    }

    /// The number of sources.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Source `k` of those that are present, in tracer `j`.
    pub fn corner(&self, k: usize, j: usize) -> Corner {
        self.corners[k * self.ranges.len() + j]
    }

    /// Whether any source or discrimination has an SD.
    pub fn is_uncertain(&self) -> bool {
        self.corners.iter().any(|corner| corner.sd > 0.0 || corner.discrimination_sd > 0.0)
    }

    /// Whether the extent can lie anywhere between two ends.
    pub fn is_swept(&self) -> bool {
        self.ends.len() > 1
    }

    /// The diet with equal shares, moved as little as it can be.
    pub fn even_diet(&self) -> Candidate {
        Candidate { shares: vec![1.0 / self.len() as f64; self.len()], distance: self.ends[0] }
    }

    /// Where a source's part in a route of tracer `j` lies, at a distance along the extent.
    fn position(&self, route: &Fraction, (k, j): (usize, usize), distance: f64) -> f64 {
        let corner = self.corner(k, j);
        corner.position + route.portions[k].offset + distance * corner.direction
    }

    /// What a diet makes of tracer `j`.
    pub fn blend(&self, Candidate { shares, distance }: &Candidate, j: usize) -> Blend {
        let corner = |k: usize| self.corner(k, j);
        let (apart, together) = if self.shared_error { (0.0, 1.0) } else { (1.0, 0.0) };
        let error = |k: usize| together * corner(k).discrimination_sd + distance.abs() * corner(k).direction_sd;
        let mut blend = Blend { mean: 0.0, slope: 0.0, individual: self.residual_sd[j].powi(2), systematic: 0.0 };
        // The errors of the routes' weights add `Σ sd² (route's mean − mean)²`, from three sums.
        let (mut shared, mut sums) = (0.0, [0.0; 3]);
        for route in &self.routes[j] {
            let (portions, weight) = (&route.portions, route.weight);
            let diet = route.diet(shares);
            let mean = diet.mean(|k| self.position(route, (k, j), *distance));
            let spread =
                |k: usize| (corner(k).sd * portions[k].sd_ratio).powi(2) + apart * corner(k).discrimination_sd.powi(2);
            let of_concentration = |k: usize| {
                (shares[k] * portions[k].concentration_sd * (self.position(route, (k, j), *distance) - mean)).powi(2)
            };
            let of_means = diet.variance(|k| corner(k).mean_variance * portions[k].sd_ratio.powi(2));
            let of_concentrations = (0..shares.len()).map(of_concentration).sum::<f64>() / diet.total.powi(2);
            blend.mean += weight * mean;
            blend.slope += weight * diet.mean(|k| corner(k).direction);
            blend.individual += weight * weight * diet.variance(spread);
            blend.systematic += weight * weight * (of_means + of_concentrations);
            shared += weight * diet.mean(error);
            sums.iter_mut()
                .zip([1.0, mean, mean * mean])
                .for_each(|(sum, power)| *sum += route.weight_sd.powi(2) * power);
        }
        blend.systematic += shared * shared + (sums[2] - blend.mean * (2.0 * sums[1] - blend.mean * sums[0])).max(0.0);
        blend
    }

    /// How fast more of each source moves tracer `j` away from what a diet makes.
    pub fn pulls(&self, Candidate { shares, distance }: &Candidate, j: usize) -> Vec<f64> {
        let mut pulls = vec![0.0; self.len()];
        for route in &self.routes[j] {
            let (diet, position) = (route.diet(shares), |k| self.position(route, (k, j), *distance));
            let from = (diet.mean(position), diet.total);
            for (k, pull) in pulls.iter_mut().enumerate() {
                *pull += route.weight * leverage((position(k), route.portions[k].concentration), from);
            }
        }
        pulls
    }

    /// A variance of tracer `j`, raised to the least that is believable.
    pub fn at_least_precision(&self, j: usize, variance: f64) -> f64 {
        variance.max((PRECISION * self.ranges[j]).powi(2))
    }
}

impl Fraction {
    /// A diet as this fraction sees it.
    fn diet<'a>(&'a self, shares: &'a [f64]) -> Diet<'a, impl Fn(usize) -> f64> {
        Diet::new(shares, |k| self.portions[k].concentration)
    }
}

/// By tracer, the fractions that it draws on among the `sources` of a level.
fn fractions(study: &Study, routes: &Routes, level: usize, sources: &[usize]) -> Vec<Vec<Fraction>> {
    let (stated, means) = (study.source_levels[level].fractions.as_ref(), routes.means());
    // A trace of every fraction gives a diet of one source a value too.
    let trace = stated.map_or(0.0, |stated| TRACE * stated.concentration.iter().copied().fold(0.0, f64::max));
    let fraction = |(route, (_, weight)): (&Route, (usize, f64))| {
        let portion = |&source: &usize| {
            let amount = routes.amounts[routes.concentration(level, route.fraction)[source]];
            let at = (source * routes.fractions.len() + route.fraction) * study.tracers.len() + route.tracer;
            Portion {
                concentration: amount.mean.max(trace),
                concentration_sd: amount.sd,
                offset: stated.map_or(0.0, |stated| stated.offsets[at]),
                sd_ratio: stated.map_or(1.0, |stated| stated.sd_ratios[at]),
            }
        };
        let amount = routes.amounts[route.weight];
        Fraction {
            weight,
            weight_sd: weight * amount.sd / amount.mean,
            portions: sources.iter().map(portion).collect(),
        }
    };
    let of_tracer = |j: usize| routes.all[routes.of_tracer[j].clone()].iter().zip(routes.weights(j, &means));
    (0..study.tracers.len()).map(|j| of_tracer(j).map(fraction).collect()).collect()
}

/// A changing source as some rows meet it: its mean over them, its SD, and the variance of its value at any one of them
/// around that mean.
fn over_rows(study: &Study, course: &Course, rows: &[usize], j: usize) -> (f64, f64, f64) {
    let (mut means, mut errors) = (Pool::default(), 0.0);
    for &row in rows {
        let (mean, variance) = course.moments_at(study.position(row), j).unwrap_or_default();
        means.add(study.mixtures.count(row), mean, 0.0);
        errors += study.mixtures.count(row) * variance;
    }
    (means.mean, course.curves[j].spread, (means.squares + errors) / means.count)
}

/// The tracers that a mixture has.
pub(crate) fn observed(mixture: &[f64]) -> Vec<usize> {
    (0..mixture.len()).filter(|&j| !mixture[j].is_nan()).collect()
}

/// The correlations that a source's summary states, or else those of its samples, shrunk a little so that they are positive definite.
pub(crate) fn correlations(profile: &Profile, tracers: usize) -> Option<DMatrix<f64>> {
    if profile.data.samples().is_none() {
        return profile.data.stated_correlations();
    }
    let sum = standardised_scatter(&profile.data, tracers)? + DMatrix::identity(tracers, tracers) * 2.0;
    Some(sum.map_with_location(|j, l, entry| entry / (sum[(j, j)] * sum[(l, l)]).sqrt()))
}

/// Satterthwaite's factor for a sum of squares of correlated tracers, from their mean correlations.
fn redundancy(study: &Study) -> f64 {
    let tracers = study.tracers.len();
    let all = study.profiles.iter().filter_map(|profile| correlations(profile, tracers));
    all.reduce(|sum, matrix| sum + matrix)
        .map_or(1.0, |sum| (sum / study.profiles.len() as f64).norm_squared() / tracers as f64)
}

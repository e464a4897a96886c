//! The sources' means and spreads and the discrimination errors, from their coordinates, with what
//! the sources' own measurements say about them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::raw::Raw;
use super::{Coordinates, Need, Slots};
use crate::lanes::{CHAINS, Lanes, exp, splat, zeros};
use crate::model::layout::pair_count;
use crate::model::sources::{Marginal, MeanError};
use crate::model::{Model, Parameter};
use crate::random::Random;

/// Where each quantity stands in [`Sources::values`].
#[derive(Debug, Clone, Copy)]
pub struct Places {
    tracers: usize,
    entries: usize,
    profiles: usize,
}

impl Places {
    pub fn mean(self, profile: usize, j: usize) -> usize {
        profile * self.tracers + j
    }

    /// An entry of a profile's covariance.
    pub fn spread(self, profile: usize, entry: usize) -> usize {
        self.profiles * self.tracers + profile * self.entries + entry
    }

    /// An entry of the covariance of a profile's mean, when that is integrated out.
    pub fn uncertainty(self, profile: usize, entry: usize) -> usize {
        self.spread(self.profiles + profile, entry)
    }

    pub fn discrimination_error(self, level: usize, j: usize) -> usize {
        self.uncertainty(self.profiles, level * self.tracers + j)
    }
}

/// A mean or a discrimination error that has a coordinate: `value = centre + unit × coordinate`.
struct Shift {
    place: usize,
    centre: f64,
    unit: f64,
    /// 1 when the coordinate is standard normal, 0 when its prior comes with a spread or raw source.
    precision: f64,
}

/// An SD that is estimated from a summary: `ln(σ / sd) = unit × coordinate`.
struct Spread {
    marginal: Marginal,
    coordinate: usize,
    unit: f64,
    place: usize,
    /// Where the variance of the mean goes, if it follows σ and the mean is integrated out.
    uncertainty: Option<usize>,
    /// The mean's coordinate, if its variance follows σ and it is not.
    mean: Option<usize>,
}

/// Two tracers of a raw source.
struct Pair {
    /// In the source's own matrices, below the diagonal and above it.
    below: usize,
    above: usize,
    /// Among the covariance entries of all tracers.
    entry: usize,
}

pub struct Sources<'m, S: Simd> {
    pub places: Places,
    /// In standardised units.
    pub values: Vec<Lanes<S>>,
    /// Under a cut posterior, the values as [`Self::impute`] left them.
    pub imputed: Vec<Lanes<S>>,
    /// The derivatives by the values, which the caller fills.
    pub slopes: Vec<Lanes<S>>,
    /// The places of the discrimination errors that are cut.
    cut_errors: Vec<usize>,
    integrated: bool,
    first_shift: usize,
    shifts: Vec<Shift>,
    spreads: Vec<Spread>,
    /// `(sd / σ)²` for each spread.
    ratios: Vec<Lanes<S>>,
    /// Each raw source, with its profile and the lower triangle of its matrices.
    raw: Vec<(usize, Vec<Pair>, Raw<'m, S>)>,
}

impl<'m, S: Simd> Sources<'m, S> {
    pub fn new(simd: S, model: &'m Model, coordinates: &Coordinates, slots: &Slots) -> Self {
        let places = Places { tracers: slots.tracers, entries: slots.pairs.len(), profiles: model.sources.len() };
        let integrated = model.integrates_means();
        let shifts: Vec<Shift> = if integrated { Vec::new() } else { shifts(model, places) };
        let mut values = zeros(simd, places.discrimination_error(model.study.discrimination.len(), 0));
        let (mut spreads, mut raw) = (Vec::new(), Vec::new());
        let mut offsets = (coordinates.source_shapes[0].start, coordinates.source_shapes[1].start);
        for (profile, source) in model.sources.iter().enumerate() {
            for (j, &marginal) in source.marginals.iter().enumerate() {
                values[places.mean(profile, j)] += marginal.mean;
                values[places.spread(profile, j)] += marginal.sd * marginal.sd;
                if marginal.mean_error == MeanError::Fixed {
                    values[places.uncertainty(profile, j)] += marginal.standard_error().powi(2);
                }
                if marginal.df > 0.0 {
                    let follows = marginal.mean_error == MeanError::Scaled;
                    let shift = shifts.binary_search_by_key(&places.mean(profile, j), |shift| shift.place).ok();
                    spreads.push(Spread {
                        marginal,
                        coordinate: offsets.0,
                        unit: (2.0 * marginal.df).sqrt().recip(),
                        place: places.spread(profile, j),
                        uncertainty: (follows && integrated).then(|| places.uncertainty(profile, j)),
                        mean: shift.filter(|_| follows).map(|index| coordinates.means + index),
                    });
                    offsets.0 += 1;
                }
            }
            if let Some(block) = &source.raw {
                let (tracers, size) = (&block.tracers, block.tracers.len());
                let pair = |(a, b)| Pair {
                    below: a * size + b,
                    above: b * size + a,
                    entry: slots.entry(tracers[a], tracers[b]),
                };
                let entries = (0..size).flat_map(|a| (0..=a).map(move |b| (a, b))).map(pair).collect();
                raw.push((profile, entries, Raw::new(simd, block, model.options.correlation_shape, offsets)));
                offsets = (offsets.0 + size, offsets.1 + pair_count(size));
            }
        }
        let place = |parameter| match parameter {
            Parameter::DiscriminationError { level, tracer } if model.cuts_discrimination() => {
                Some(places.discrimination_error(level, tracer))
            }
            _ => None,
        };
        let cut_errors = model.discrimination_errors().into_iter().filter_map(place).collect();
        let (slopes, ratios) = (zeros(simd, values.len()), zeros(simd, spreads.len()));
        Self {
            places,
            values,
            imputed: Vec::new(),
            slopes,
            cut_errors,
            integrated,
            first_shift: coordinates.means,
            shifts,
            spreads,
            ratios,
            raw,
        }
    }

    /// Whether no value depends on a coordinate.
    pub fn is_constant(&self) -> bool {
        self.shifts.is_empty() && self.spreads.is_empty() && self.raw.is_empty()
    }

    /// Under a cut posterior, gives each chain a draw of what is cut, or with no random numbers the measured values.
    pub fn impute(&mut self, model: &Model, slots: &Slots, mut random: Option<&mut Random>) {
        let (mut drawn, entries) =
            (vec![(0.0, 0.0); slots.tracers], if model.has_process() { &slots.pairs[..] } else { &[] });
        for &place in &self.cut_errors {
            self.values[place].fill_with(|| random.as_mut().map_or(0.0, |random| random.normal()));
        }
        for (profile, source) in model.sources.iter().enumerate().filter(|_| model.cuts_sources()) {
            for chain in 0..CHAINS {
                match &mut random {
                    Some(random) => source.draw(random, &mut drawn),
                    None => drawn.iter_mut().zip(&source.marginals).for_each(|(drawn, m)| *drawn = (m.sd, m.mean)),
                }
                for (j, &(_, mean)) in drawn.iter().enumerate() {
                    self.values[self.places.mean(profile, j)][chain] = mean;
                }
                for (entry, &(j, l)) in entries.iter().enumerate() {
                    let correlation = source.correlations().map_or(f64::from(j == l), |matrix| matrix[(j, l)]);
                    self.values[self.places.spread(profile, entry)][chain] = drawn[j].0 * drawn[l].0 * correlation;
                }
            }
        }
        self.imputed.clone_from(&self.values);
    }

    /// The derivatives by what is cut, in the order of [`Model::cut_parameters`].
    pub fn cut_slopes(&self, model: &Model) -> impl Iterator<Item = Lanes<S>> {
        let means = if model.cuts_sources() { self.places.mean(self.places.profiles, 0) } else { 0 };
        (0..means).chain(self.cut_errors.iter().copied()).map(|place| self.slopes[place])
    }

    /// Recentres the covariances that the mixtures have pulled far from their samples at the first of
    /// `points`, and rewrites all the points. Returns whether there was any.
    pub fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
        self.raw.iter_mut().fold(false, |any, (_, _, raw)| any | raw.covariance.recentre(points))
    }

    /// Computes the values, and returns the log density of the measurements and the coordinates.
    #[simd]
    pub fn forward(&mut self, simd: S, x: &[Lanes<S>], need: Need) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (shift, &x) in self.shifts.iter().zip(&x[self.first_shift..]) {
            self.values[shift.place] = x * shift.unit + shift.centre;
            sum -= x * x * (0.5 * shift.precision);
        }
        for (spread, ratio) in self.spreads.iter().zip(&mut self.ratios) {
            let (marginal, log) = (spread.marginal, x[spread.coordinate] * spread.unit);
            *ratio = exp(log * -2.0);
            let variance = marginal.sd * marginal.sd / *ratio;
            self.values[spread.place] = variance;
            if let Some(place) = spread.uncertainty {
                self.values[place] = variance * marginal.count.recip();
            }
            let (df, squares) = spread.evidence(simd, x);
            sum -= log * df + *ratio * squares * 0.5;
        }
        for (profile, entries, raw) in &mut self.raw {
            let first_mean = self.places.mean(*profile, 0);
            for (a, &j) in raw.block.tracers.iter().enumerate() {
                raw.mean[a] = self.values[first_mean + j];
            }
            sum += raw.forward(simd, x, self.integrated, need);
            for (a, &j) in raw.block.tracers.iter().enumerate() {
                self.values[first_mean + j] = raw.mean[a];
            }
            let spreads = &mut self.values[self.places.spread(*profile, 0)..];
            entries.iter().for_each(|pair| spreads[pair.entry] = raw.covariance.matrix[pair.below]);
            if self.integrated {
                let uncertainties = &mut self.values[self.places.uncertainty(*profile, 0)..];
                entries.iter().for_each(|pair| uncertainties[pair.entry] = raw.uncertainty.matrix[pair.below]);
            }
        }
        sum
    }

    /// Turns the slopes into derivatives by the coordinates, and adds those of [`Self::forward`].
    #[simd]
    pub fn backward(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        for (profile, entries, raw) in &mut self.raw {
            let by_spread = &self.slopes[self.places.spread(*profile, 0)..];
            let by_uncertainty = &self.slopes[self.places.uncertainty(*profile, 0)..];
            for &Pair { below, above, entry } in entries.iter() {
                // An entry off the diagonal stands for two of the matrix.
                let part = if below == above { 1.0 } else { 0.5 };
                raw.covariance.slope[below] = by_spread[entry] * part;
                if self.integrated {
                    let slope = by_uncertainty[entry] * part;
                    (raw.uncertainty_slope[below], raw.uncertainty_slope[above]) = (slope, slope);
                }
            }
            let first_mean = self.places.mean(*profile, 0);
            for (a, &j) in raw.block.tracers.iter().enumerate() {
                raw.mean_slope[a] = self.slopes[first_mean + j];
            }
            raw.backward(simd, self.integrated, gradient);
            for (a, &j) in raw.block.tracers.iter().enumerate() {
                self.slopes[first_mean + j] = raw.mean_slope[a];
            }
        }
        for (coordinate, shift) in (self.first_shift..).zip(&self.shifts) {
            gradient[coordinate] = self.slopes[shift.place] * shift.unit - x[coordinate] * shift.precision;
        }
        for (spread, &ratio) in self.spreads.iter().zip(&self.ratios) {
            let mut by_variance = self.slopes[spread.place];
            if let Some(place) = spread.uncertainty {
                by_variance += self.slopes[place] * spread.marginal.count.recip();
            }
            if let Some(mean) = spread.mean {
                gradient[mean] -= x[mean] * ratio;
            }
            let (df, squares) = spread.evidence(simd, x);
            gradient[spread.coordinate] =
                (by_variance * self.values[spread.place] * 2.0 + ratio * squares - df) * spread.unit;
        }
    }
}

impl Spread {
    /// The degrees of freedom and the sum of squares, in units of `sd²`, that bear on σ.
    #[inline(always)]
    fn evidence<S: Simd>(&self, simd: S, x: &[Lanes<S>]) -> (f64, Lanes<S>) {
        let squares = splat(simd, self.marginal.count - 1.0);
        match self.mean {
            Some(mean) => (self.marginal.df + 1.0, squares + x[mean] * x[mean]),
            None => (self.marginal.df, squares),
        }
    }
}

/// The shifts in order of their places.
fn shifts(model: &Model, places: Places) -> Vec<Shift> {
    let shift = |parameter| match parameter {
        Parameter::SourceMean { profile, tracer } => {
            let marginal = model.sources[profile].marginals[tracer];
            let precision = f64::from(marginal.mean_error == MeanError::Fixed);
            Some(Shift {
                place: places.mean(profile, tracer),
                centre: marginal.mean,
                unit: marginal.standard_error(),
                precision,
            })
        }
        Parameter::DiscriminationError { level, tracer } => {
            Some(Shift { place: places.discrimination_error(level, tracer), centre: 0.0, unit: 1.0, precision: 1.0 })
        }
        _ => None,
    };
    let mut shifts: Vec<Shift> = model.gaussian_parameters().into_iter().filter_map(shift).collect();
    shifts.sort_by_key(|shift| shift.place);
    shifts
}

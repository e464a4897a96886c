//! The sources' means and covariances from their coordinates, with the likelihood of their own measurements.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::profile::{Imputation, Marginal, MeanError};
use super::raw::Raw;
use super::tables::{Places, Tables};
use super::{CORRELATIONS, CURVE, MEAN, MEANS, SD, SDS};
use crate::lanes::{CHAINS, Lanes, exp, splat, zeros};
use crate::model::coordinates::Coordinates;
use crate::model::math::matrices::pair_count;
use crate::model::pass::{self, Need, spread_imputation};
use crate::model::slots::Slots;
use crate::model::{Model, Parameter};
use crate::random::Random;

/// A mean that has a coordinate: `value = centre + unit × coordinate`.
#[derive(Clone)]
struct Mean {
    place: usize,
    centre: f64,
    unit: f64,
    /// 1 when the coordinate is standard normal, 0 when its prior comes with an SD or a raw source.
    precision: f64,
}

/// An SD that is estimated from a summary: `ln(σ / sd) = unit × coordinate`.
#[derive(Clone)]
struct Sd {
    marginal: Marginal,
    coordinate: usize,
    unit: f64,
    place: usize,
    /// Where the variance of the mean goes, if it follows σ and the mean is integrated out.
    uncertainty: Option<usize>,
    /// The mean's coordinate, if its variance follows σ and it is not.
    mean: Option<usize>,
}

#[derive(Clone)]
pub struct Pass<'m, S: Simd> {
    model: &'m Model,
    places: Places,
    tables: Tables,
    tables_vary: bool,
    /// In standardised units.
    values: Vec<Lanes<S>>,
    /// Under a cut posterior, each chain's own draw of them.
    imputed: Vec<Lanes<S>>,
    /// The derivatives by the values.
    adjoints: Vec<Lanes<S>>,
    first_mean: usize,
    means: Vec<Mean>,
    sds: Vec<Sd>,
    /// `(sd / σ)²` for each SD.
    ratios: Vec<Lanes<S>>,
    raw: Vec<Raw<'m, S>>,
}

impl<'m, S: Simd> pass::Pass<'m, S> for Pass<'m, S> {
    fn new(simd: S, model: &'m Model, (coordinates, slots): (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self {
        let (part, places, integrated) = (&model.sources, Places::new(model, slots), model.integrates_means());
        let mean = |Parameter { index: [profile, j, _], .. }| {
            let marginal = part.profiles[profile].marginals[j];
            let precision = f64::from(marginal.mean_error == MeanError::Fixed);
            Mean { place: places.mean(profile, j), centre: marginal.mean, unit: marginal.standard_error(), precision }
        };
        let means: Vec<Mean> = part.sampled_means(model).into_iter().map(mean).collect();
        let (mut values, mut sds, mut raw) = (zeros(simd, places.size()), Vec::new(), Vec::new());
        let (first_mean, mut offsets) =
            (coordinates.offset(MEANS), (coordinates.offset(SDS), coordinates.offset(CORRELATIONS)));
        for (profile, source) in part.profiles.iter().enumerate() {
            for (j, &marginal) in source.marginals.iter().enumerate() {
                values[places.mean(profile, j)] += marginal.mean;
                values[places.spread(profile, j)] += marginal.sd * marginal.sd;
                if marginal.mean_error == MeanError::Fixed {
                    values[places.uncertainty(profile, j)] += marginal.standard_error().powi(2);
                }
                if marginal.df > 0.0 {
                    let follows = marginal.mean_error == MeanError::Scaled;
                    let mean = means.binary_search_by_key(&places.mean(profile, j), |mean| mean.place).ok();
                    sds.push(Sd {
                        marginal,
                        coordinate: offsets.0,
                        unit: (2.0 * marginal.df).sqrt().recip(),
                        place: places.spread(profile, j),
                        uncertainty: (follows && integrated).then(|| places.uncertainty(profile, j)),
                        mean: mean.filter(|_| follows).map(|index| first_mean + index),
                    });
                    offsets.0 += 1;
                }
            }
            if let Some(matrix) = &source.known_correlations {
                for (entry, &(j, l)) in slots.pairs.iter().enumerate().filter(|(_, (j, l))| j != l) {
                    values[places.spread(profile, entry)] +=
                        matrix[(j, l)] * source.marginals[j].sd * source.marginals[l].sd;
                }
            }
            if let Some(block) = &source.raw {
                raw.push(Raw::new(simd, model, (profile, block), slots, offsets));
                offsets = (offsets.0 + block.tracers.len(), offsets.1 + pair_count(block.tracers.len()));
            }
        }
        let tables = Tables::new(model, slots, places);
        tables.forward(&values, inputs);
        Self {
            model,
            places,
            tables,
            tables_vary: part.tables_vary(model),
            imputed: if part.is_cut { values.clone() } else { Vec::new() },
            adjoints: zeros(simd, values.len()),
            ratios: zeros(simd, sds.len()),
            values,
            first_mean,
            means,
            sds,
            raw,
        }
    }

    #[inline(always)]
    fn forward(&mut self, simd: S, x: &[Lanes<S>], _: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
        let log_density = if self.is_sampled() { self.forward_values(simd, x, need) } else { splat(simd, 0.0) };
        if self.tables_vary {
            self.tables.forward(&self.values, inputs);
        }
        log_density
    }

    #[inline(always)]
    fn backward(
        &mut self,
        simd: S,
        x: &[Lanes<S>],
        _: &Slots,
        (_, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
        gradient: &mut [Lanes<S>],
    ) {
        if self.is_sampled() {
            self.tables.backward(simd, adjoints, &mut self.adjoints);
            self.backward_values(simd, x, gradient);
        }
    }

    #[inline(always)]
    fn constrain(&self, slots: &Slots, _: &[Lanes<S>], parameters: &[Parameter], values: &mut [Lanes<S>]) {
        let (scale, places) = (&self.model.scale, self.places);
        for (value, &Parameter { block, index: [profile, j, l] }) in values.iter_mut().zip(parameters) {
            *value = if *block == MEAN || *block == CURVE {
                self.values[places.mean(profile, j)] * scale.sd[j] + scale.centre[j]
            } else if *block == SD {
                self.values[places.spread(profile, j)].sqrt() * scale.sd[j]
            } else {
                slots.correlation(&self.values[places.spread(profile, 0)..], j, l)
            };
        }
    }

    /// Recentres the covariances that the mixtures have pulled far from their samples.
    fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
        self.raw.iter_mut().fold(false, |any, raw| any | raw.covariance.recentre(points))
    }

    fn impute(&mut self, slots: &Slots, mut random: Option<&mut Random>) {
        let (part, mut drawn) = (&self.model.sources, Imputation::default());
        let entries = if self.model.noise.has_process() { &slots.pairs[..] } else { &[] };
        for (profile, source) in part.profiles.iter().enumerate().filter(|_| part.is_cut) {
            for chain in 0..CHAINS {
                source.impute(&self.model.scale, random.as_deref_mut(), &mut drawn);
                let Imputation { moments: drawn, curve } = &drawn;
                let points = &mut self.imputed[self.places.mean(source.rows.start, 0)..];
                points.iter_mut().zip(curve).for_each(|(point, &mean)| point[chain] = mean);
                for (j, &(_, mean)) in drawn.iter().enumerate() {
                    self.imputed[self.places.mean(profile, j)][chain] = mean;
                }
                for (entry, &(j, l)) in entries.iter().enumerate() {
                    let correlation = source.correlations().map_or(f64::from(j == l), |matrix| matrix[(j, l)]);
                    self.imputed[self.places.spread(profile, entry)][chain] = drawn[j].0 * drawn[l].0 * correlation;
                }
            }
        }
    }

    fn condition(&mut self, _: S, chain: Option<usize>, inputs: &mut [Lanes<S>]) {
        spread_imputation(chain, &self.imputed, &mut self.values);
        self.tables.forward(&self.values, inputs);
    }

    fn push_cut_gradient(&mut self, simd: S, adjoints: &[Lanes<S>], gradient: &mut Vec<Lanes<S>>) {
        if self.model.sources.is_cut {
            self.tables.backward(simd, adjoints, &mut self.adjoints);
            // A curve is pulled on as a whole.
            for (profile, source) in self.model.sources.profiles.iter().enumerate() {
                let (adjoint, rows) = (|row, j| self.adjoints[self.places.mean(row, j)], || source.rows.clone());
                let total = |j| rows().fold(adjoint(profile, j), |sum, row| sum + adjoint(row, j));
                gradient.extend((0..source.marginals.len()).map(total));
            }
        }
    }
}

impl<S: Simd> Pass<'_, S> {
    /// Whether any value depends on a coordinate.
    #[inline(always)]
    fn is_sampled(&self) -> bool {
        !(self.means.is_empty() && self.sds.is_empty() && self.raw.is_empty())
    }

    /// Computes the values, and returns the log density of the measurements and the coordinates.
    #[simd]
    fn forward_values(&mut self, simd: S, x: &[Lanes<S>], need: Need) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for (mean, &x) in self.means.iter().zip(&x[self.first_mean..]) {
            self.values[mean.place] = x * mean.unit + mean.centre;
            sum -= x * x * (0.5 * mean.precision);
        }
        for (sd, ratio) in self.sds.iter().zip(&mut self.ratios) {
            let (marginal, log) = (sd.marginal, x[sd.coordinate] * sd.unit);
            *ratio = exp(log * -2.0);
            let variance = marginal.sd * marginal.sd / *ratio;
            self.values[sd.place] = variance;
            if let Some(place) = sd.uncertainty {
                self.values[place] = variance * marginal.count.recip();
            }
            let (df, squares) = sd.evidence(simd, x);
            sum -= log * df + *ratio * squares * 0.5;
        }
        for raw in &mut self.raw {
            sum += raw.forward(simd, x, self.places, &mut self.values, need);
        }
        sum
    }

    /// Turns the adjoints into derivatives by the coordinates, and adds those of [`Self::forward_values`].
    #[simd]
    fn backward_values(&mut self, simd: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        for raw in &mut self.raw {
            raw.backward(simd, self.places, &mut self.adjoints, gradient);
        }
        for (coordinate, mean) in (self.first_mean..).zip(&self.means) {
            gradient[coordinate] = self.adjoints[mean.place] * mean.unit - x[coordinate] * mean.precision;
        }
        for (sd, &ratio) in self.sds.iter().zip(&self.ratios) {
            let mut by_variance = self.adjoints[sd.place];
            if let Some(place) = sd.uncertainty {
                by_variance += self.adjoints[place] * sd.marginal.count.recip();
            }
            if let Some(mean) = sd.mean {
                gradient[mean] -= x[mean] * ratio;
            }
            let (df, squares) = sd.evidence(simd, x);
            gradient[sd.coordinate] = (by_variance * self.values[sd.place] * 2.0 + ratio * squares - df) * sd.unit;
        }
    }
}

impl Sd {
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

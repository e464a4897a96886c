//! Where each mixture lies, relative to what the sources can make.

use std::collections::HashMap;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::batch::{Batch, batches, source_columns};
use super::equations::dimensions;
use super::hull::Hull;
use super::outside::row_variance;
use super::space::{Space, Spaces, correlations, observed};
use crate::random::Random;
use crate::study::Study;

/// Where the polygon has no inside, a mixture counts as on it unless its distance is less likely than this.
pub(super) const FLAT_LIMIT: f64 = 0.01;

/// The rows that one thread takes at a time.
const CHUNK: usize = 512;

/// Where one mixture lies.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Placement {
    /// Whether some diet of the sources' means makes it. When `flat`, whether it is within error of one.
    pub inside: bool,
    /// How far it is from the nearest diet, in the SDs that the sources and the discrimination give a mixture.
    pub distance: f64,
    /// Whether the sources span fewer dimensions than it has tracers, so that no diet can make it exactly.
    pub flat: bool,
    /// The chance that error alone puts a mixture of the nearest diet this far away.
    pub chance: f64,
}

/// Where each row of the mixtures lies, given its own level's sources, discrimination and concentrations.
pub fn placements(study: &Study) -> Vec<Placement> {
    by_chunk(study, |batch, space, rows| {
        // Sources with no spread in a tracer predict none, and then only the mixtures can show it.
        let even = space.even_diet();
        let mut scatter = batch.scatter(study).1;
        (0..scatter.len()).filter(|&j| space.blend(&even, j).individual > 0.0).for_each(|j| scatter[j] = 0.0);
        let (mut hull, mut flats) = (Hull::default(), HashMap::new());
        let place = |&row: &usize| {
            let mixture = study.mixture(row);
            let flat = *flats.entry(observed(mixture)).or_insert_with_key(|axes| dimensions(space, axes) < axes.len());
            let nearest = space.nearest(&mut hull, mixture, |j, blend| row_variance(study, row, j, blend) + scatter[j]);
            let inside = if flat { nearest.chance >= FLAT_LIMIT } else { nearest.distance == 0.0 };
            Placement { inside, distance: nearest.distance, flat, chance: nearest.chance }
        };
        rows.iter().map(place).collect()
    })
}

/// How many polygons are drawn: fewer for a study so large that a thousand would take seconds.
pub(super) fn polygon_draws(study: &Study) -> usize {
    let tracers = study.tracers.len();
    let nanoseconds = study.sources.len() * if tracers <= 2 { 5 } else { 10 * tracers * tracers };
    (1_000_000_000 / (study.mixtures.len() * nanoseconds) / 100 * 100).clamp(100, 1000)
}

/// Each row's probability of being inside: the fraction of polygons that hold it, when every source and
/// the discrimination are drawn from their spread. For a flat polygon it is the placement's `chance`.
pub(super) fn probabilities(study: &Study, placements: &[Placement]) -> Vec<f64> {
    let draws = polygon_draws(study);
    by_chunk(study, |_, space, rows| {
        let (mut polygon, mut hull) = (Polygon::new(study, space), Hull::default());
        let is_drawn = |&(_, &row): &(usize, &usize)| !placements[row].flat && polygon.is_uncertain();
        let drawn: Vec<_> =
            rows.iter().enumerate().filter(is_drawn).map(|(at, &row)| (at, study.mixture(row))).collect();
        let axes: Vec<Vec<usize>> = drawn.iter().map(|(_, mixture)| observed(mixture)).collect();
        let (mut held, random) = (vec![0; drawn.len()], &mut Random::new(study.settings.seed(), 0));
        for _ in 0..if drawn.is_empty() { 0 } else { draws } {
            polygon.draw(random);
            for (((_, mixture), axes), held) in drawn.iter().zip(&axes).zip(&mut held) {
                hull.set(space.len(), axes, |k, j| polygon.offset(k, j, mixture[j]));
                *held += u32::from(hull.holds_origin());
            }
        }
        let certain =
            |placement: Placement| if placement.flat { placement.chance } else { f64::from(placement.inside) };
        let mut probabilities: Vec<f64> = rows.iter().map(|&row| certain(placements[row])).collect();
        drawn.iter().zip(held).for_each(|(&(at, _), held)| probabilities[at] = f64::from(held) / draws as f64);
        probabilities
    })
}

/// One result for each row, from `work` on some rows of one batch at a time.
fn by_chunk<T: Copy + Default + Send>(
    study: &Study,
    work: impl Fn(&Batch, &Space, &[usize]) -> Vec<T> + Sync,
) -> Vec<T> {
    let columns = source_columns(study, None);
    let batches = batches(study, &columns);
    let spaces = Spaces::new(study, &batches);
    let chunks: Vec<_> =
        batches.iter().flat_map(|batch| batch.rows.chunks(CHUNK).map(move |rows| (batch, rows))).collect();
    let run = |&(batch, rows): &(&Batch, &[usize])| work(batch, spaces.of(batch), rows);
    let results: Vec<Vec<T>> = match study.mixtures.len() > CHUNK {
        true => chunks.par_iter().map(run).collect(),
        false => chunks.iter().map(run).collect(),
    };
    let mut all = vec![T::default(); study.mixtures.len()];
    chunks.iter().flat_map(|(_, rows)| *rows).zip(results.into_iter().flatten()).for_each(|(&row, one)| all[row] = one);
    all
}

/// A polygon whose corners are one individual of each source.
struct Polygon<'a> {
    space: &'a Space,
    /// By source, the Cholesky factor of its correlations.
    factors: Vec<Option<DMatrix<f64>>>,
    /// Source after source of its position and its weight by tracer.
    corners: Vec<(f64, f64)>,
}

impl<'a> Polygon<'a> {
    fn new(study: &Study, space: &'a Space) -> Self {
        let factor =
            |&profile: &usize| Some(correlations(&study.profiles[profile], study.tracers.len())?.cholesky()?.l());
        Self { space, factors: space.profiles.iter().map(factor).collect(), corners: Vec::new() }
    }

    fn is_uncertain(&self) -> bool {
        let tracers = 0..self.space.ranges.len();
        let mut corners = (0..self.space.len()).flat_map(|k| tracers.clone().map(move |j| self.space.corner(k, j)));
        corners.any(|corner| corner.sd > 0.0 || corner.discrimination_sd > 0.0)
    }

    fn draw(&mut self, random: &mut Random) {
        let (space, tracers) = (self.space, self.space.ranges.len());
        let mut normals = || DVector::from_fn(tracers, |_, _| random.normal());
        let mut error = normals();
        self.corners.clear();
        for (k, factor) in self.factors.iter().enumerate() {
            let individual = match factor {
                Some(factor) => factor * normals(),
                None => normals(),
            };
            if !space.shared_error {
                error = normals();
            }
            self.corners.extend((0..tracers).map(|j| {
                let corner = space.corner(k, j);
                let sd = (corner.sd * corner.sd + corner.mean_variance).sqrt();
                let weight = corner.concentration / (space.corner(0, j).concentration * space.ranges[j]);
                (corner.position + sd * individual[j] + corner.discrimination_sd * error[j], weight)
            }));
        }
    }

    /// Where corner `k` is in tracer `j`, seen from a mixture. The origin is among these exactly when a
    /// diet makes the mixture.
    fn offset(&self, k: usize, j: usize, value: f64) -> f64 {
        let (position, weight) = self.corners[k * self.space.ranges.len() + j];
        weight * (position - value)
    }
}

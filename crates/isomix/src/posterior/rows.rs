//! Work on every mixture at evenly spaced draws.

use std::collections::BTreeMap;

use super::predictive::Predictive;
use crate::base::parallel;
use crate::error::Result;
use crate::fit::{Draws, Fit, Part, Watcher, random, report};
use crate::model::{Model, Values};
use crate::random::Random;

/// The most rows that one thread takes at a time.
const BATCH: usize = 512;
/// Rows times draws that are worth the start of a thread pool.
const PARALLEL_WORK: usize = 50_000;

/// Some of a part's draws, each with every parameter.
pub(crate) struct Thinned<'a> {
    pub part: &'a Part,
    pub values: Vec<Values>,
}

impl<'a> Thinned<'a> {
    /// At most `draws` draws, and at least one from each chain.
    pub fn new(part: &'a Part, draws: usize) -> Self {
        Self { part, values: part.spaced_values((draws / Draws::CHAINS).max(1)).collect() }
    }

    /// A result for each of `rows`, in their order, from `work` on a batch of rows that have one distribution.
    pub fn map<T: Send>(
        &self,
        rows: &[usize],
        watcher: Watcher<'_>,
        work: impl Fn(&Predictive<'_>, &[usize]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        let (model, mut alike) = (&self.part.model, BTreeMap::<_, Vec<usize>>::new());
        rows.iter().enumerate().for_each(|(at, &row)| alike.entry(likeness(model, row)).or_default().push(at));
        let batches: Vec<&[usize]> = alike.values().flat_map(|all| all.chunks(BATCH)).collect();
        let run = |(index, batch): (usize, &&[usize])| -> Result<Vec<T>> {
            report(watcher, "checking each mixture", index as f64 / batches.len() as f64)?;
            let rows: Vec<usize> = batch.iter().map(|&at| rows[at]).collect();
            Ok(work(&Predictive::new(model, &self.values, rows[0]), &rows))
        };
        let results: Vec<Vec<T>> = if rows.len() * self.values.len() > PARALLEL_WORK {
            parallel::try_map(batches.iter().enumerate(), run)?
        } else {
            batches.iter().enumerate().map(run).collect::<Result<_>>()?
        };
        Ok(placed(alike.into_values(), results))
    }

    /// Every row of the part.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.part.model.study.mixtures.len()).collect()
    }

    /// Finishes the log-likelihood of each row at every draw.
    pub fn log_likelihoods<T: Send>(
        &self,
        watcher: Watcher<'_>,
        finish: impl Fn(Vec<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.map(&self.rows(), watcher, |predictive, rows| {
            rows.iter().map(|&row| finish(predictive.log_likelihoods(row, &predictive.distances(row)))).collect()
        })
    }

    /// A replicate of each row at every draw, as draws by tracer.
    pub fn replicates(&self, watcher: Watcher<'_>) -> Result<Vec<Vec<Vec<f64>>>> {
        let seed = random(&self.part.model, 13).uniform().to_bits();
        self.map(&self.rows(), watcher, |predictive, rows| {
            let replicate = predictive.replicator();
            rows.iter().map(|&row| replicate(&mut Random::new(seed, row as u64))).collect()
        })
    }
}

/// What is equal for rows that have one distribution: the diet, the levels, the count, the extent, and the tracers that
/// are blank or have a measurement error.
fn likeness(model: &Model, row: usize) -> ([usize; 5], u64, Vec<(usize, u64)>) {
    let study = &model.study;
    let error = |j: usize| if study.mixture(row)[j].is_nan() { f64::INFINITY } else { study.measurement_sd(row, j) };
    let errors = (0..model.tracers()).map(|j| (j, error(j).to_bits())).filter(|&(_, bits)| bits != 0);
    let (diet, count) = (model.design.diet_of[row] as usize, study.mixtures.count(row) as usize);
    (
        [diet, study.source_level(row), study.position(row), study.discrimination_level(row), count],
        model.extent.key(study, row),
        errors.collect(),
    )
}

/// The results for each part's rows, in the order of the whole study's rows.
pub(crate) fn in_study_order<T>(fit: &Fit, by_part: Vec<Vec<T>>) -> Vec<T> {
    placed(fit.study.parts().into_iter(), by_part)
}

/// All results, each at its place.
fn placed<T>(places: impl Iterator<Item = Vec<usize>>, results: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<Option<T>> = results.iter().flatten().map(|_| None).collect();
    places.flatten().zip(results.into_iter().flatten()).for_each(|(place, result)| all[place] = Some(result));
    all.into_iter().flatten().collect()
}

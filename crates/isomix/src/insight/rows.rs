//! Each mixture's distribution at each draw.

use rayon::prelude::*;

use crate::error::Result;
use crate::fit::{Draws, Fit, Part, Watcher, random, report};
use crate::model::{Moments, Parameter, Values};
use crate::random::Random;

/// The most rows that are worked on together.
const BATCH: usize = 64;

/// Rows times draws that are worth the start of a thread pool.
const PARALLEL_WORK: usize = 50_000;

/// The indices of `length` evenly spaced draws from each chain, out of `total` in all chains.
pub(super) fn spaced(total: usize, length: usize) -> impl Iterator<Item = usize> {
    let full = total / Draws::CHAINS;
    (0..Draws::CHAINS).flat_map(move |chain| (0..length).map(move |index| chain * full + index * full / length))
}

/// The draws of one parameter; none when the model does not have it.
pub(super) fn parameter(part: &Part, wanted: Parameter) -> &[f64] {
    let index = part.model.parameters.iter().position(|&parameter| parameter == wanted);
    index.map_or(&[], |index| &part.draws.parameters[index])
}

/// Some of a part's draws, each with every parameter.
pub(super) struct Thinned<'a> {
    pub part: &'a Part,
    pub values: Vec<Values>,
}

impl<'a> Thinned<'a> {
    /// At most `draws` draws, and at least one from each chain.
    pub fn new(part: &'a Part, draws: usize) -> Self {
        let length = (draws / Draws::CHAINS).max(1).min(part.draws.chain_length());
        Self { part, values: spaced(part.draws.len(), length).map(|draw| part.values(draw)).collect() }
    }

    /// Gives each row a state, updates it with the row's distribution at each draw in turn, and
    /// finishes it. The results follow `rows`.
    pub fn fold<S, T: Send>(
        &self,
        rows: &[usize],
        watcher: Watcher<'_>,
        start: impl Fn(usize) -> S + Sync,
        update: impl Fn(&mut S, &mut Moments, usize) + Sync,
        finish: impl Fn(S) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (model, study) = (&self.part.model, &self.part.model.study);
        // Rows with the same key have the same distribution.
        let key = |&position: &usize| {
            let row = rows[position];
            let measured = (study.mixtures.sds.is_some() && study.mixtures.counts.is_none()).then_some(row);
            (model.design.diet_of[row], study.source_level(row), study.discrimination_level(row), measured)
        };
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_cached_key(key);
        let batches: Vec<&[usize]> =
            order.chunk_by(|a, b| key(a) == key(b)).flat_map(|all| all.chunks(BATCH)).collect();
        let run = |(index, batch): (usize, &&[usize])| -> Result<Vec<T>> {
            report(watcher, "checking each mixture", index as f64 / batches.len() as f64)?;
            let (mut moments, first) = (Moments::new(model), rows[batch[0]]);
            let mut states: Vec<S> = batch.iter().map(|&position| start(rows[position])).collect();
            for values in &self.values {
                moments.set(model, values, first, &model.row_shares(values, first));
                states.iter_mut().zip(*batch).for_each(|(state, &at)| update(state, &mut moments, rows[at]));
            }
            Ok(states.into_iter().map(&finish).collect())
        };
        let results: Vec<Vec<T>> = if rows.len() * self.values.len() > PARALLEL_WORK {
            batches.par_iter().enumerate().map(run).collect::<Result<_>>()?
        } else {
            batches.iter().enumerate().map(run).collect::<Result<_>>()?
        };
        let mut placed: Vec<(usize, T)> = order.iter().copied().zip(results.into_iter().flatten()).collect();
        placed.sort_by_key(|&(position, _)| position);
        Ok(placed.into_iter().map(|(_, result)| result).collect())
    }

    /// Every row of the part.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.part.model.study.mixtures.len()).collect()
    }

    /// Finishes the log-likelihood of each of `rows` at every draw.
    pub fn log_likelihoods<T: Send>(
        &self,
        rows: &[usize],
        watcher: Watcher<'_>,
        finish: impl Fn(Vec<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let update =
            |logs: &mut Vec<f64>, moments: &mut Moments, row| logs.push(moments.log_likelihood(&self.part.model, row));
        self.fold(rows, watcher, |_| Vec::with_capacity(self.values.len()), update, finish)
    }

    /// Finishes a replicate of each row at every draw, as draws by tracer.
    pub fn replicates<T: Send>(
        &self,
        watcher: Watcher<'_>,
        finish: impl Fn(Vec<Vec<f64>>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (model, tracers) = (&self.part.model, self.part.model.tracers());
        let seed = random(model, 13).uniform().to_bits();
        let start = |row| (Random::new(seed, row as u64), vec![0.0; tracers], vec![Vec::new(); tracers]);
        self.fold(
            &self.rows(),
            watcher,
            start,
            |(random, values, draws), moments, row| {
                moments.draw(model.study.mixtures.count(row), random, values);
                draws.iter_mut().zip(values).for_each(|(draws, value): (&mut Vec<f64>, _)| draws.push(*value));
            },
            |(.., draws)| finish(draws),
        )
    }
}

/// The results for each part's rows, in the order of the whole study's rows.
pub(super) fn in_study_order<T>(fit: &Fit, by_part: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<(usize, T)> = fit.study.parts().into_iter().flatten().zip(by_part.into_iter().flatten()).collect();
    all.sort_by_key(|&(row, _)| row);
    all.into_iter().map(|(_, result)| result).collect()
}

//! A study with its posterior draws.

mod draws;
mod encoding;
mod memory;
mod storage;

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use crate::inference::{Convergence, PARAMETER_ESS, Quantity};
pub(crate) use draws::{spaced, thinned};
pub(crate) use encoding::{Layout, encoded_bytes, write_draws};
pub use isomix_mcmc::{Draws, Progress, Pull, RHAT_LIMIT, Run, TOLERATED_DIVERGENCES, Watcher, report, unwatched};
pub(crate) use storage::Overflow;
pub use storage::{Storage, StoredDraws};

use crate::base::parallel;
use crate::diagnostics::Summary;
use crate::error::{Error, Problem, Result};
use crate::formula::Group;
use crate::inference::{self, AVERAGE, Average};
use crate::mixing_space;
use crate::model::{Model, Parameter, Values};
use crate::random::Random;
use crate::study::Study;

/// The posterior of a study.
#[derive(Debug, Clone)]
pub struct Fit {
    /// The whole study.
    pub study: Study,
    /// One independent fit for each level of `by`, in its order, or a single one.
    pub parts: Vec<Part>,
}

/// The posterior of one model.
#[derive(Debug, Clone)]
pub struct Part {
    /// The model, with its own rows of the study.
    pub model: Model,
    /// The draws.
    pub draws: StoredDraws,
    /// How the sampling went.
    pub run: Run,
    convergence: OnceLock<Convergence>,
}

impl Fit {
    /// Samples until the stopping rule holds or the limit is reached. Work that is worth it runs on
    /// the threads that the host supplies; the draws do not depend on their number.
    ///
    /// Mixtures that no diet can make are refused. Under `by`, only their levels are left out.
    pub fn new(study: Study, watcher: Watcher<'_>) -> Result<Self> {
        Self::sample(study, None, watcher)
    }

    /// As [`Self::new`], but the draws of levels of `by` that memory has no room for go to `storage`.
    pub fn with_storage(study: Study, storage: Box<dyn Storage>, watcher: Watcher<'_>) -> Result<Self> {
        Self::sample(study, Some(storage), watcher)
    }

    fn sample(study: Study, storage: Option<Box<dyn Storage>>, watcher: Watcher<'_>) -> Result<Self> {
        let study = mixing_space::without_refused(study)?;
        let mut models = models(&study)?;
        let overflow = Overflow::new(storage, &models);
        memory::share_out(&mut models, overflow.is_some())?;
        if models.len() == 1 {
            return Ok(Self { parts: vec![Part::sample(models.remove(0), watcher)?], study });
        }
        let (done, total) = (AtomicUsize::new(0), models.len() as f64);
        let overall = |_| {
            watcher(Progress { stage: "fitting each level", fraction: done.load(Ordering::Relaxed) as f64 / total })
        };
        let sample = |model| {
            let mut part = Part::sample(model, &overall)?;
            if let Some(overflow) = &overflow {
                part.draws = overflow.keep(part.draws)?;
            }
            done.fetch_add(1, Ordering::Relaxed);
            Ok::<_, Error>(part)
        };
        Ok(Self { parts: parallel::try_map(models, sample)?, study })
    }

    /// Whether some levels of `by` were left out, because no diet can make their mixtures.
    pub fn has_refused_levels(&self) -> bool {
        mixing_space::has_refused_levels(&self.study)
    }

    /// Whether every part meets the stopping rule.
    pub fn converged(&self) -> bool {
        self.parts.iter().all(Part::converged)
    }
}

/// The model of each level of `by`, or the single one. Fails with the problems of all levels.
pub fn models(study: &Study) -> Result<Vec<Model>> {
    models_with(study, |_, part| Model::new(part))
}

/// As [`models`], with each made by `model` from its index and its part of the study.
pub(crate) fn models_with(study: &Study, model: impl Fn(usize, Study) -> Result<Model>) -> Result<Vec<Model>> {
    let Some(by) = study.covariate_of(&study.settings.by) else {
        return Ok(vec![model(0, study.clone())?]);
    };
    let (mut models, mut problems) = (Vec::new(), Vec::<(Problem, Vec<&String>)>::new());
    for (index, (rows, level)) in study.parts().iter().zip(&by.levels).enumerate() {
        match model(index, study.subset(rows)) {
            Ok(model) => models.push(model),
            Err(Error::Input(found)) => {
                for problem in found {
                    match problems.iter_mut().find(|(seen, _)| *seen == problem) {
                        Some((_, levels)) => levels.push(level),
                        None => problems.push((problem, vec![level])),
                    }
                }
            }
            Err(error) => return Err(error),
        }
    }
    let locate = |(problem, levels): (Problem, Vec<&String>)| {
        let levels = format!("where `{}` is {}", by.name, crate::error::list(&levels));
        Problem { place: format!("{} {levels}", problem.place).trim_start().into(), ..problem }
    };
    if problems.is_empty() { Ok(models) } else { Err(Error::Input(problems.into_iter().map(locate).collect())) }
}

impl Part {
    /// Samples one model.
    pub fn sample(model: Model, watcher: Watcher<'_>) -> Result<Self> {
        let (draws, run, convergence) = inference::sample(&model, random(&model, 0), watcher)?;
        Ok(Self { model, draws: draws.into(), run, convergence: convergence.into() })
    }

    /// A part from draws that were saved.
    pub fn restore(model: Model, draws: impl Into<StoredDraws>, run: Run) -> Self {
        Self { model, draws: draws.into(), run, convergence: OnceLock::new() }
    }

    /// The same, with its summaries if those were saved too.
    pub(crate) fn with_convergence(self, saved: Option<Convergence>) -> Self {
        Self { convergence: saved.map(OnceLock::from).unwrap_or_default(), ..self }
    }

    /// Its level of `by`.
    pub fn level(&self) -> Option<&str> {
        let study = &self.model.study;
        study.covariate_of(&study.settings.by).map(|by| by.levels[0].as_str())
    }

    /// The summaries that the stopping rule watches.
    pub fn convergence(&self) -> &Convergence {
        self.convergence.get_or_init(|| Convergence::new(&self.model, &self.draws.get()))
    }

    /// Whether the stopping rule holds, around a mode that the search could vouch for and without drift.
    pub fn converged(&self) -> bool {
        self.run.is_reliable() && self.convergence().converged()
    }

    /// The mean of its mixtures' diets, if those differ.
    pub(crate) fn average(&self) -> Option<&Average> {
        self.convergence().average(&self.model, || self.draws.get())
    }

    /// The summary of one source's share in one of the design's groups, or in the average diet, which follows them.
    pub fn summary(&self, group: usize, source: usize) -> Summary {
        if let Some(average) = (group == self.model.design.groups.len()).then(|| self.average()).flatten() {
            return average.summaries[source];
        }
        self.convergence().summaries[group * self.model.study.sources.len() + source].1
    }

    /// A group's draws by source.
    pub fn shares(&self, group: &Group) -> Vec<Vec<f64>> {
        match (group.label == AVERAGE).then(|| self.average()).flatten() {
            Some(average) => average.shares.clone(),
            None => self.shares_at(&group.loadings, &group.present),
        }
    }

    /// The draws by source of the diet with these loadings on the effects, and these sources present.
    pub fn shares_at(&self, loadings: &[(usize, f64)], present: &[bool]) -> Vec<Vec<f64>> {
        inference::shares(&self.draws.get(), &self.model, loadings, present)
    }

    /// The draws of these parameters. If they were integrated out while sampling they are drawn now, at no more
    /// than `most` evenly spaced draws of each chain.
    pub(crate) fn columns(&self, parameters: &[Parameter], most: usize) -> Vec<Vec<f64>> {
        if !self.model.integrates_means() || parameters.is_empty() {
            return parameters.iter().map(|&parameter| self.draws_of(parameter)).collect();
        }
        let mut columns = vec![Vec::new(); parameters.len()];
        for values in self.spaced_values(most) {
            columns.iter_mut().zip(parameters).for_each(|(column, &parameter)| column.push(values.get(parameter)));
        }
        columns
    }

    /// How hard the mixtures pull on each parameter that is cut, as a normal score.
    pub(crate) fn pull_scores(&self) -> HashMap<Parameter, f64> {
        let parameters = self.model.cut_parameters().into_iter().map(|(parameter, _)| parameter);
        parameters.zip(self.run.pulls.iter().map(draws::score)).collect()
    }

    /// Every parameter at one draw, including those that were integrated out while sampling.
    /// The same draw always gives the same values.
    pub fn values(&self, draw: usize) -> Values {
        self.values_in(&self.draws.get(), draw)
    }

    /// The [`Self::values`] at no more than `most` evenly spaced draws of each chain.
    pub(crate) fn spaced_values(&self, most: usize) -> impl Iterator<Item = Values> {
        let draws = self.draws.get();
        spaced(draws.len(), most.min(draws.chain_length())).map(move |draw| self.values_in(&draws, draw))
    }

    fn values_in(&self, draws: &Draws, draw: usize) -> Values {
        let mut random = Random::new(draws.log_density[draw].to_bits(), draw as u64);
        self.model.values(draws.parameters.iter().map(|column| column[draw]), &mut random)
    }
}

/// Random numbers for one purpose in one model. They depend on its mixtures, so that levels of `by`
/// are independent of each other and yet get the same draws as when fitted alone.
pub fn random(model: &Model, purpose: u64) -> Random {
    let mix = |hash: u64, value: &f64| {
        let bits = if value.is_nan() { 0 } else { (value + 0.0).to_bits() };
        (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    Random::new(model.study.settings.seed(), model.study.mixtures.values.iter().fold(purpose, mix))
}

//! The mean of many mixtures' diets, draw by draw.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use isomix_mcmc::Draws;

use super::shares::shares_of;
use crate::base::parallel;
use crate::diagnostics::{Summariser, Summary};
use crate::formula::Group;
use crate::model::Model;

/// The label of the average diet. That of every group of a design is empty or has `=`.
pub const AVERAGE: &str = "average";

/// A blend is summed in at most this many runs of cells, whatever the threads, so that its rounding is always the same.
const RUNS: usize = 16;

/// The fewest cells that are worth a run of their own.
const RUN_CELLS: usize = 32;

/// Weighted mixtures of one model, pooled into cells that each have one diet, so that rows cost nothing.
#[derive(Debug, Clone)]
pub struct Blend<'m> {
    model: &'m Model,
    cells: Vec<Cell>,
}

#[derive(Debug, Clone)]
struct Cell {
    /// The index into the design's diets.
    diet: usize,
    present: Vec<bool>,
    weight: f64,
}

/// The mean diet of all of a model's mixtures.
#[derive(Debug, Clone)]
pub struct Average {
    /// Its label and its sources. It has no loadings, since no one linear predictor gives it.
    pub group: Group,
    /// The draws by source.
    pub shares: Vec<Vec<f64>>,
    /// Their summaries.
    pub summaries: Vec<Summary>,
}

/// Whether some of a model's mixtures have another diet than the others, by their effects or by the sources they have.
pub fn diets_differ(model: &Model) -> bool {
    model.design.diets.len() > 1 || presences(model).0.len() > 1
}

/// The distinct sets of sources, and the index of each source level's.
fn presences(model: &Model) -> (IndexSet<Vec<bool>>, Vec<usize>) {
    let mut distinct = IndexSet::new();
    let levels = model.study.source_levels.iter();
    let indices = levels.map(|level| distinct.insert_full(level.profiles.iter().map(Option::is_some).collect()).0);
    let indices = indices.collect();
    (distinct, indices)
}

impl<'m> Blend<'m> {
    /// All mixtures, each counted once.
    pub fn whole(model: &'m Model) -> Self {
        Self::by_level(model, |_| (0, 1.0)).remove(&0).unwrap_or(Self { model, cells: Vec::new() })
    }

    /// A blend for each level that has any weight, given the level of each row and the weight of each of its mixtures.
    pub fn by_level(model: &'m Model, place: impl Fn(usize) -> (usize, f64)) -> BTreeMap<usize, Self> {
        let (study, (presences, presence_of)) = (&model.study, presences(model));
        let sources_by = study.covariate_of(&study.settings.sources_by);
        let mut weights = IndexMap::<_, f64>::new();
        for (row, &diet) in model.design.diet_of.iter().enumerate() {
            let (level, weight) = place(row);
            let presence = presence_of[sources_by.map_or(0, |column| column.codes[row] as usize)];
            *weights.entry((level, diet, presence)).or_default() += weight * study.mixtures.count(row);
        }
        let mut blends = BTreeMap::new();
        for ((level, diet, presence), weight) in weights.into_iter().filter(|(_, weight)| *weight > 0.0) {
            let blend = blends.entry(level).or_insert(Self { model, cells: Vec::new() });
            blend.cells.push(Cell { diet: diet as usize, present: presences[presence].clone(), weight });
        }
        blends
    }

    /// The weight of all its mixtures.
    pub fn weight(&self) -> f64 {
        self.cells.iter().map(|cell| cell.weight).sum()
    }

    /// The effects that its mixtures have.
    pub fn effects(&self) -> BTreeSet<usize> {
        self.cells.iter().flat_map(|cell| &self.model.design.diets[cell.diet]).map(|&(effect, _)| effect).collect()
    }

    /// The draws by source, given columns of draws that begin with the shares and the effects.
    pub fn shares(&self, parameters: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (sources, total) = (self.model.study.sources.len(), self.weight());
        let zeros = || vec![vec![0.0; parameters[0].len()]; sources];
        // p̄ = Σ_c w_c p_c / Σ_c w_c
        let sum = |cells: &[Cell]| {
            let mut sums = zeros();
            for Cell { diet, present, weight } in cells {
                let shares = shares_of(parameters, &self.model.design.diets[*diet], present);
                add_weighted(&mut sums, weight / total, &shares);
            }
            sums
        };
        let runs = self.cells.chunks(self.cells.len().div_ceil(RUNS).max(RUN_CELLS));
        let mut sums = zeros();
        parallel::map_if(runs.len() > 1, runs, sum).iter().for_each(|run| add_weighted(&mut sums, 1.0, run));
        sums
    }

    /// The mean of one `diet`, rescaled in each mixture among the sources that it has.
    pub fn restrict(&self, diet: &[f64]) -> Vec<f64> {
        let (mut mean, total) = (vec![0.0; diet.len()], self.weight());
        for Cell { present, weight, .. } in &self.cells {
            let kept = || diet.iter().zip(present).map(|(share, &present)| share * f64::from(present));
            let scale = weight / total / kept().sum::<f64>();
            mean.iter_mut().zip(kept()).for_each(|(mean, share)| *mean += scale * share);
        }
        mean
    }
}

/// Adds `weight` times some draws by source to their `sums`.
pub fn add_weighted(sums: &mut [Vec<f64>], weight: f64, shares: &[Vec<f64>]) {
    for (sums, shares) in sums.iter_mut().zip(shares) {
        sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share);
    }
}

impl Average {
    pub(super) fn new(model: &Model, draws: &Draws) -> Self {
        let shares = Blend::whole(model).shares(&draws.parameters);
        let mut summariser = Summariser::new(Draws::CHAINS, draws.chain_length());
        let group =
            Group { label: AVERAGE.into(), values: Vec::new(), loadings: Vec::new(), ..model.design.groups[0].clone() };
        Self { group, summaries: shares.iter().map(|draws| summariser.summarise(draws)).collect(), shares }
    }
}

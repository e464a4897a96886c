//! The stopping rule.

use std::borrow::{Borrow, Cow};
use std::collections::HashSet;
use std::slice;
use std::sync::OnceLock;

use isomix_mcmc::{Draws, Stop};

use super::{Average, diets_differ, extents, shares};
use crate::base::parallel;
use crate::base::sorting::SortShort;
use crate::diagnostics::{Summariser, Summary};
use crate::model::Model;

/// The bulk ESS that effects, τ, ξ, ω and the log density must reach.
pub const PARAMETER_ESS: f64 = 400.0;

/// The number of groups that are checked before all are.
const WATCHED_GROUPS: usize = 24;

/// Summaries of this many draws in all are worth the start of a thread pool.
const PARALLEL_DRAWS: usize = 400_000;

/// Something that the stopping rule watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// A reported share.
    Share {
        /// The index into the design's groups.
        group: usize,
        /// The index of the source.
        source: usize,
    },
    /// The fraction remaining or the trophic position, by the index into the groups of its design.
    Extent(usize),
    /// The index into [`Model::parameters`].
    Parameter(usize),
    /// The log density.
    LogDensity,
}

/// The summaries of everything that the stopping rule watches.
#[derive(Debug, Clone)]
pub struct Convergence {
    /// Group after group of shares by source, then any extents and the watched parameters, then the log density.
    pub summaries: Vec<(Quantity, Summary)>,
    /// The bulk and tail ESS that shares must reach.
    pub ess: f64,
    /// The shares that are constant by construction: of an absent source, or of the only one.
    constants: HashSet<(usize, usize)>,
    /// It takes a pass over every distinct diet, so it waits until it is wanted.
    average: OnceLock<Option<Average>>,
}

impl Convergence {
    /// Summarises every watched quantity.
    pub(crate) fn new(model: &Model, draws: &Draws) -> Self {
        Self::of_groups(model, draws, &all_groups(model))
    }

    /// The watched quantities in the order of [`Self::summaries`], with the shares of only these groups.
    fn quantities(model: &Model, groups: &[usize]) -> Vec<Quantity> {
        let shares =
            |&group: &usize| (0..model.study.sources.len()).map(move |source| Quantity::Share { group, source });
        // The extents of many groups wait, as their shares do, until all groups are checked.
        let extents = model.extent.design.as_ref().map_or(0, |design| design.groups.len());
        let step = if groups.len() < model.design.groups.len() { extents.div_ceil(WATCHED_GROUPS).max(1) } else { 1 };
        (groups.iter().flat_map(shares))
            .chain((0..extents).step_by(step).map(Quantity::Extent))
            .chain(watched_parameters(model).map(Quantity::Parameter))
            .chain([Quantity::LogDensity])
            .collect()
    }

    /// The names of all of them.
    pub(crate) fn names(model: &Model) -> Vec<String> {
        let name = |quantity| match quantity {
            Quantity::Share { group, source } => {
                format!("{}/{}", model.design.groups[group].label, model.study.sources[source])
            }
            Quantity::Extent(group) => model.extent.design.iter().map(|design| &*design.groups[group].label).collect(),
            Quantity::Parameter(index) => model.parameters[index].name(model),
            Quantity::LogDensity => String::new(),
        };
        Self::quantities(model, &all_groups(model)).into_iter().map(name).collect()
    }

    /// From the summary of each of them, unless their number is wrong.
    pub(crate) fn restore(model: &Model, summaries: Vec<Summary>) -> Option<Self> {
        let groups = all_groups(model);
        let quantities = Self::quantities(model, &groups);
        (quantities.len() == summaries.len())
            .then(|| Self::of_summaries(model, &groups, quantities.into_iter().zip(summaries).collect()))
    }

    /// Summarises the watched quantities, with the shares of only these groups.
    fn of_groups(model: &Model, draws: &Draws, groups: &[usize]) -> Self {
        let quantities = Self::quantities(model, groups);
        // The shares of one group are worked out together.
        let runs = quantities.chunk_by(|_, next| matches!(next, Quantity::Share { source: 1.., .. }));
        let summarise = |summariser: &mut Summariser, run: &[Quantity]| -> Vec<Summary> {
            let summarise = |column: &Vec<f64>| summariser.summarise(column);
            columns(model, draws, run[0]).iter().map(summarise).collect()
        };
        let new_summariser = || Summariser::new(Draws::CHAINS, draws.chain_length());
        let summaries = if groups.len() * model.study.sources.len() * draws.len() > PARALLEL_DRAWS {
            parallel::map_with(runs, new_summariser, summarise)
        } else {
            let mut summariser = new_summariser();
            runs.map(|run| summarise(&mut summariser, run)).collect()
        };
        Self::of_summaries(model, groups, quantities.into_iter().zip(summaries.concat()).collect())
    }

    fn of_summaries(model: &Model, groups: &[usize], summaries: Vec<(Quantity, Summary)>) -> Self {
        let constants = groups.iter().flat_map(|&group| {
            let present = &model.design.groups[group].present;
            let is_alone = present.iter().filter(|&&present| present).count() == 1;
            (0..present.len()).filter(move |&source| is_alone || !present[source]).map(move |source| (group, source))
        });
        Self {
            summaries,
            ess: model.study.settings.ess() as f64,
            constants: constants.collect(),
            average: OnceLock::new(),
        }
    }

    /// The average diet of the model and the draws that these summaries are of, if its mixtures' diets differ.
    pub(crate) fn average<D: Borrow<Draws>>(&self, model: &Model, draws: impl FnOnce() -> D) -> Option<&Average> {
        // Threads that wait for a lock cannot help with the work, so it is done outside of one.
        if self.average.get().is_none() {
            _ = self.average.set(diets_differ(model).then(|| Average::new(model, draws().borrow())));
        }
        self.average.get()?.as_ref()
    }

    /// By what factor the chains must grow for the average diet to meet the rule of the other shares.
    fn average_shortfall(&self, model: &Model, draws: &Draws) -> f64 {
        let summaries = self.average(model, || draws).into_iter().flat_map(|average| &average.summaries);
        let shortfall =
            |summary: &Summary| isomix_mcmc::shortfall(self.ess, summary.ess_bulk.min(summary.ess_tail), summary.rhat);
        summaries.filter(|summary| summary.sd > 0.0).map(shortfall).fold(0.0, f64::max)
    }

    /// By what factor the chains must grow for a quantity to meet the rule: at most 1 when it does.
    /// It is infinite for draws that are not numbers, or that never move although they could.
    fn shortfall_of(&self, quantity: Quantity, summary: &Summary) -> f64 {
        let may_be_constant = match quantity {
            Quantity::Share { group, source } => self.constants.contains(&(group, source)),
            Quantity::Extent(_) | Quantity::Parameter(_) => false,
            // Sources that are alike leave the density flat.
            Quantity::LogDensity => true,
        };
        if !summary.mean.is_finite() || (summary.ess_bulk.is_nan() && !may_be_constant) {
            return f64::INFINITY;
        }
        let (wanted, ess) = match quantity {
            Quantity::Share { .. } | Quantity::Extent(_) => (self.ess, summary.ess_bulk.min(summary.ess_tail)),
            _ => (PARAMETER_ESS, summary.ess_bulk),
        };
        isomix_mcmc::shortfall(wanted, ess, summary.rhat)
    }

    /// The quantities that do not meet the rule, the worst first.
    pub fn unsettled(&self) -> Vec<(Quantity, Summary)> {
        let shortfall = |(quantity, summary): &(Quantity, Summary)| self.shortfall_of(*quantity, summary);
        let mut unsettled: Vec<_> = self.summaries.iter().filter(|entry| shortfall(entry) > 1.0).copied().collect();
        unsettled.sort_short_by(|a, b| shortfall(b).total_cmp(&shortfall(a)));
        unsettled
    }

    /// Whether the rule holds.
    pub fn converged(&self) -> bool {
        self.shortfall() <= 1.0
    }

    /// By what factor the chains must grow for every quantity to meet the rule.
    fn shortfall(&self) -> f64 {
        self.summaries.iter().map(|(quantity, summary)| self.shortfall_of(*quantity, summary)).fold(0.0, f64::max)
    }
}

fn all_groups(model: &Model) -> Vec<usize> {
    (0..model.design.groups.len()).collect()
}

/// The draws of a quantity; for a share, those of every share in its group.
fn columns<'d>(model: &Model, draws: &'d Draws, quantity: Quantity) -> Cow<'d, [Vec<f64>]> {
    match quantity {
        Quantity::Share { group, .. } => {
            let group = &model.design.groups[group];
            shares(draws, model, &group.loadings, &group.present).into()
        }
        Quantity::Extent(group) => {
            model.extent.design.iter().map(|design| extents(draws, model, &design.groups[group].loadings)).collect()
        }
        Quantity::Parameter(index) => slice::from_ref(&draws.parameters[index]).into(),
        Quantity::LogDensity => slice::from_ref(&draws.log_density).into(),
    }
}

fn watched_parameters(model: &Model) -> impl Iterator<Item = usize> {
    (0..model.parameters.len()).filter(|&index| model.parameters[index].is_watched(model))
}

/// Groups from all over the design, which are checked first.
pub(super) fn first_watched(model: &Model) -> Vec<usize> {
    let groups = model.design.groups.len();
    (0..groups).step_by(groups.div_ceil(WATCHED_GROUPS).max(1)).collect()
}

/// Checks some groups, all groups if those pass, and the average diet if all else does.
pub(super) struct StoppingRule<'m> {
    model: &'m Model,
    /// The groups that are likely to be the last to converge.
    watched: Vec<usize>,
    /// The last check, if it was of all groups.
    last: Option<Convergence>,
}

impl<'m> StoppingRule<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, watched: first_watched(model), last: None }
    }

    /// The summaries of the final draws.
    pub fn finish(self, draws: &Draws) -> Convergence {
        self.last.unwrap_or_else(|| Convergence::new(self.model, draws))
    }
}

impl Stop for StoppingRule<'_> {
    fn ess(&self) -> f64 {
        PARAMETER_ESS.max(self.model.study.settings.ess() as f64)
    }

    fn shortfall(&mut self, draws: &Draws) -> f64 {
        self.last = None;
        if self.watched.len() < self.model.design.groups.len() {
            let partial = Convergence::of_groups(self.model, draws, &self.watched);
            if !partial.converged() {
                return partial.shortfall();
            }
        }
        let whole = self.last.insert(Convergence::new(self.model, draws));
        for (quantity, _) in whole.unsettled().into_iter().take(WATCHED_GROUPS) {
            match quantity {
                Quantity::Share { group, .. } if !self.watched.contains(&group) => self.watched.push(group),
                _ => {}
            }
        }
        match whole.shortfall() {
            shortfall @ ..=1.0 => shortfall.max(whole.average_shortfall(self.model, draws)),
            shortfall => shortfall,
        }
    }

    fn longest_chain(&self) -> usize {
        self.model.longest_chain
    }
}

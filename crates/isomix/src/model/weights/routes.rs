//! The ways from the sources' fractions to the tracers. Ordinary concentrations are one fraction for each tracer.

use std::ops::Range;

use fearless_simd::prelude::*;
use indexmap::{IndexMap, IndexSet};

use super::{CONCENTRATION, ROUTING};
use crate::lanes::{Lanes, splat};
use crate::model::{Model, Parameter};
use crate::random::Random;
use crate::study::{Routing, SourceLevel, Study};

/// A concentration or a routing weight: normal, and cut off at zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Amount {
    pub mean: f64,
    pub sd: f64,
    fraction: usize,
    owner: Owner,
}

#[derive(Debug, Clone, Copy)]
enum Owner {
    /// The first level that has it, and the source.
    Source(usize, usize),
    Tracer(usize),
}

/// One fraction that one tracer draws on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Route {
    pub tracer: usize,
    pub fraction: usize,
    /// The index of its weight among the amounts.
    pub weight: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Routes {
    pub amounts: Vec<Amount>,
    /// The indices of those that have an SD.
    pub uncertain: Vec<usize>,
    /// The fractions' names.
    pub fractions: Vec<String>,
    /// Tracer after tracer.
    pub all: Vec<Route>,
    /// Each tracer's run of those.
    pub of_tracer: Vec<Range<usize>>,
    /// For each level of the sources, fraction after fraction of the amount that is each source's concentration.
    concentrations: Vec<Vec<usize>>,
}

impl Amount {
    /// A value near the middle of its distribution.
    pub fn typical(&self) -> f64 {
        self.mean.max(0.5 * self.sd)
    }

    pub fn draw(&self, random: &mut Random) -> f64 {
        let mut draws = std::iter::repeat_with(|| self.mean + self.sd * random.normal());
        if self.sd > 0.0 { draws.find(|&value| value > 0.0).unwrap_or(self.mean) } else { self.mean }
    }
}

impl Routes {
    /// Those of a study that has routing, or concentrations with SDs. No other model needs them.
    pub(super) fn of(study: &Study) -> Option<Self> {
        let has_sds = study.source_levels.iter().any(|level| level.concentration_sd.is_some());
        (study.routing.is_some() || has_sds).then(|| Self::of_any(study))
    }

    /// Those of any study.
    pub fn of_any(study: &Study) -> Self {
        let (sources, tracers) = (study.sources.len(), study.tracers.len());
        if let Some(routing) = &study.routing {
            let amount = |level: &SourceLevel, at: usize| {
                level.fractions.as_ref().map_or((0.0, 0.0), |of| (of.concentration[at], of.concentration_sd[at]))
            };
            return Self::new(study, routing, |level, k, f| amount(level, k * routing.fractions.len() + f));
        }
        let amount = |level: &SourceLevel, k: usize, j: usize| {
            let of = |table: &Option<Vec<f64>>, otherwise| table.as_ref().map_or(otherwise, |all| all[k * tracers + j]);
            (of(&level.concentration, 1.0), of(&level.concentration_sd, 0.0))
        };
        // Tracers that one column weights, such as δ¹⁵N and δ¹⁸O of nitrate, share its error.
        let mut columns = IndexMap::<Vec<(u64, u64)>, Vec<usize>>::new();
        for j in 0..tracers {
            let all = study.source_levels.iter().flat_map(|level| (0..sources).map(move |k| amount(level, k, j)));
            columns.entry(all.map(|(mean, sd)| (mean.to_bits(), sd.to_bits())).collect()).or_default().push(j);
        }
        let routing = Routing {
            fractions: columns.values().map(|own| study.tracers[own[0]].clone()).collect(),
            weights: columns.values().flat_map(|own| (0..tracers).map(|j| f64::from(own.contains(&j)))).collect(),
            sds: vec![0.0; columns.len() * tracers],
        };
        Self::new(study, &routing, |level, k, f| amount(level, k, columns[f][0]))
    }

    /// `concentration` gives the mean and the SD at a level for a source and a fraction.
    fn new(study: &Study, routing: &Routing, concentration: impl Fn(&SourceLevel, usize, usize) -> (f64, f64)) -> Self {
        let (tracers, mut amounts, mut seen) = (study.tracers.len(), Vec::new(), IndexSet::new());
        let mut concentrations = vec![Vec::new(); study.source_levels.len()];
        for (index, (level, table)) in study.source_levels.iter().zip(&mut concentrations).enumerate() {
            for (fraction, k) in
                (0..routing.fractions.len()).flat_map(|f| (0..study.sources.len()).map(move |k| (f, k)))
            {
                // Levels that share a row of the sources share its error.
                let (mean, sd) = concentration(level, k, fraction);
                let (at, is_new) = seen.insert_full((level.profiles[k], fraction, mean.to_bits(), sd.to_bits()));
                amounts.extend(is_new.then_some(Amount { mean, sd, fraction, owner: Owner::Source(index, k) }));
                table.push(at);
            }
        }
        let (mut all, mut of_tracer) = (Vec::new(), Vec::new());
        for tracer in 0..tracers {
            let (first, is_shared_out) = (all.len(), routing.routes(tracer).count() > 1);
            for (fraction, _) in routing.routes(tracer) {
                let at = fraction * tracers + tracer;
                let (mean, sd) = (routing.weights[at], if is_shared_out { routing.sds[at] } else { 0.0 });
                all.push(Route { tracer, fraction, weight: amounts.len() });
                amounts.push(Amount { mean, sd, fraction, owner: Owner::Tracer(tracer) });
            }
            of_tracer.push(first..all.len());
        }
        let uncertain = (0..amounts.len()).filter(|&at| amounts[at].sd > 0.0).collect();
        Self { amounts, uncertain, fractions: routing.fractions.clone(), all, of_tracer, concentrations }
    }

    /// By source, the amounts that are the concentrations of a fraction at a level.
    #[inline(always)]
    pub fn concentration(&self, level: usize, fraction: usize) -> &[usize] {
        let sources = self.concentrations[level].len() / self.fractions.len();
        &self.concentrations[level][fraction * sources..][..sources]
    }

    /// One over the sum of a tracer's weights among these `amounts`, which turns each into its `r`.
    #[inline(always)]
    pub fn scale<S: Simd>(&self, simd: S, tracer: usize, amounts: &[Lanes<S>]) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for route in &self.all[self.of_tracer[tracer].clone()] {
            sum += amounts[route.weight];
        }
        1.0 / sum
    }

    /// Passes the derivative by one route's `r` on to the amounts, given that [`Self::scale`].
    #[inline(always)]
    pub fn pass_weight<S: Simd>(
        &self,
        route: Route,
        (weight, scale): (Lanes<S>, Lanes<S>),
        by_weight: Lanes<S>,
        by_amount: &mut [Lanes<S>],
    ) {
        by_amount[route.weight] += by_weight * scale;
        for other in &self.all[self.of_tracer[route.tracer].clone()] {
            by_amount[other.weight] -= by_weight * weight * scale;
        }
    }

    /// The fractions that a tracer draws on, each with its `r` given these `amounts`.
    pub fn weights<'a>(&'a self, tracer: usize, amounts: &'a [f64]) -> impl Iterator<Item = (usize, f64)> + 'a {
        let routes = &self.all[self.of_tracer[tracer].clone()];
        let total: f64 = routes.iter().map(|route| amounts[route.weight]).sum();
        routes.iter().map(move |route| (route.fraction, amounts[route.weight] / total))
    }

    /// The mean of each amount.
    pub fn means(&self) -> Vec<f64> {
        self.amounts.iter().map(|amount| amount.mean).collect()
    }

    /// Whether any concentration has an SD.
    pub fn has_uncertain_concentrations(&self) -> bool {
        self.uncertain.iter().any(|&at| matches!(self.amounts[at].owner, Owner::Source(..)))
    }

    /// The parameter that an amount with an SD is.
    pub fn parameter(&self, amount: usize) -> Parameter {
        match self.amounts[amount].owner {
            Owner::Source(..) => CONCENTRATION.at([amount]),
            Owner::Tracer(_) => ROUTING.at([amount]),
        }
    }

    /// An amount's source or tracer, its level if the model has several, and its fraction.
    pub fn labels(&self, Model { study, .. }: &Model, amount: usize) -> Vec<String> {
        let Amount { fraction, owner, .. } = self.amounts[amount];
        let by = study.covariate_of(&study.settings.sources_by).filter(|by| by.levels.len() > 1);
        let (name, level) = match owner {
            Owner::Source(level, source) => (&study.sources[source], by.map(|by| &by.levels[level])),
            Owner::Tracer(tracer) => (&study.tracers[tracer], None),
        };
        [name].into_iter().chain(level).chain([&self.fractions[fraction]]).cloned().collect()
    }
}

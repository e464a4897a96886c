//! The draws of one group's contributions.

use indexmap::IndexMap;

use crate::fit::Part;
use crate::model::mixing::reference::Diet;
use crate::posterior::FitGroup;
use crate::questions::predict::matching_rows;

/// Draws by source.
type Shares = Vec<Vec<f64>>;

/// One group's contributions. There are fractions only with routing.
pub(super) struct Contributions {
    /// By tracer, each source's share of it: `Σ_f r w`.
    pub of_tracers: Vec<Shares>,
    /// By fraction, each source's share of it: `w = p q / Σ p q`.
    pub of_fractions: Vec<Shares>,
    /// By fraction, its share of all fractions in the diet.
    pub fractions: Vec<Vec<f64>>,
}

impl Contributions {
    /// The mean over the levels of the sources that a group's mixtures meet, and for an average over their diets too.
    /// The [`amounts`] are those of its part.
    pub fn new(group: FitGroup<'_>, amounts: &[Vec<f64>]) -> Self {
        let (part, study) = (group.part, &group.part.model.study);
        let fractions = study.routing.as_ref().map_or(0, |routing| routing.fractions.len());
        let zeros = |count: usize| vec![vec![0.0; part.draws.len()]; count];
        let mut sums = Self {
            of_tracers: vec![zeros(study.sources.len()); study.tracers.len()],
            of_fractions: vec![zeros(study.sources.len()); fractions],
            fractions: zeros(fractions),
        };
        let (design, mut counts) = (&part.model.design, IndexMap::<_, f64>::new());
        for row in matching_rows(part, &group.group().values) {
            let diet = group.is_average().then(|| design.diet_of[row] as usize);
            *counts.entry((diet, study.source_level(row))).or_default() += study.mixtures.count(row);
        }
        let total: f64 = counts.values().sum();
        for ((diet, level), count) in counts {
            let present: Vec<bool> = study.source_levels[level].profiles.iter().map(Option::is_some).collect();
            let loadings = diet.map_or(&group.group().loadings, |diet| &design.diets[diet]);
            sums.add(part, level, &part.shares_at(loadings, &present), amounts, count / total);
        }
        sums
    }

    /// Adds one diet at one level of the sources, with a weight.
    fn add(&mut self, part: &Part, level: usize, shares: &Shares, amounts: &[Vec<f64>], weight: f64) {
        let (model, tracers) = (&part.model, self.of_tracers.len());
        let (mut diet, mut weights) = (vec![0.0; shares.len()], vec![0.0; shares.len() * tracers]);
        let mut totals = vec![0.0; self.fractions.len()];
        for (draw, amounts) in amounts.iter().enumerate() {
            diet.iter_mut().zip(shares).for_each(|(share, draws)| *share = draws[draw]);
            model.tracer_shares(amounts, level, &diet, &mut weights);
            for (j, sums) in self.of_tracers.iter_mut().enumerate() {
                sums.iter_mut().enumerate().for_each(|(k, sums)| sums[draw] += weight * weights[k * tracers + j]);
            }
            let Some(routes) = &model.weights.routes else { continue };
            for (fraction, sums) in self.of_fractions.iter_mut().enumerate() {
                let own = Diet::new(&diet, |k| amounts[routes.concentration(level, fraction)[k]]);
                sums.iter_mut()
                    .enumerate()
                    .filter(|_| own.total > 0.0)
                    .for_each(|(k, sums)| sums[draw] += weight * own.weight(k));
                totals[fraction] = own.total;
            }
            let all: f64 = totals.iter().sum();
            self.fractions.iter_mut().zip(&totals).for_each(|(sums, total)| sums[draw] += weight * total / all);
        }
    }
}

/// By draw, the concentrations and routing weights of a model that has routes.
pub(super) fn amounts(part: &Part) -> Vec<Vec<f64>> {
    let Some(routes) = &part.model.weights.routes else { return vec![Vec::new(); part.draws.len()] };
    let mut all = vec![routes.means(); part.draws.len()];
    for &at in &routes.uncertain {
        all.iter_mut().zip(part.draws_of(routes.parameter(at))).for_each(|(amounts, draw)| amounts[at] = draw);
    }
    all
}

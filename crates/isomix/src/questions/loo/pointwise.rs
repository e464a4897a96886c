//! How well a fit predicts each mixture when that mixture is left out.

use super::psis::{Psis, log_mean_exp, pareto_k_limit, psis};
use crate::base::parallel;
use crate::base::sorting::SortShort;
use crate::error::{Error, Result};
use crate::fit::{Fit, Part, Progress, Watcher, random, report};
use crate::formula::Design;
use crate::model::mixing::reference::shares_from_effects;
use crate::model::predictor::{EffectSd, draw_effect};
use crate::model::{Model, Moments, Values};
use crate::posterior::{Predictive, Thinned, in_study_order, map_all};

/// The work that refits may take unless the user says how many to make, in evaluations of one source in
/// one tracer of one cell by each chain: a few seconds.
const REFIT_WORK: usize = 200_000_000;

/// The draws, and the new effects at each, with which a mixture's own effects are integrated out. The
/// next is tried while the Pareto k is above [`SETTLED_K`].
const INTEGRATIONS: [(usize, usize); 2] = [(1000, 16), (1000, 128)];

/// Below this Pareto k, more new effects would gain little.
const SETTLED_K: f64 = 0.5;

/// When leaving a mixture out lowers its integrated log density by more than this, the weights miss the
/// part of the posterior that matters, although their Pareto k may not show it.
const MOST_INFLUENCE: f64 = 0.5;

/// How a mixture's density was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LooMethod {
    /// By Pareto smoothed importance sampling.
    Psis,
    /// By the same, with the mixture's own group effects integrated out.
    Integrated,
    /// By fitting the model without the mixture.
    Refit,
}

/// One mixture's result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LooPoint {
    /// The log of its predictive density given the other mixtures.
    pub elpd: f64,
    /// The same given all mixtures.
    pub lpd: f64,
    /// The Pareto k of its importance weights; NaN after a refit.
    pub pareto_k: f64,
    /// Whether `elpd` can be trusted.
    pub reliable: bool,
    /// How `elpd` was found.
    pub method: LooMethod,
}

/// Leave-one-out cross-validation of a fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Loo {
    /// One for each row of the study.
    pub points: Vec<LooPoint>,
}

impl LooMethod {
    /// What tables call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Psis => "psis",
            Self::Integrated => "integrated",
            Self::Refit => "refit",
        }
    }
}

impl LooPoint {
    fn new(Psis { elpd, pareto_k }: Psis, lpd: f64, draws: usize, method: LooMethod) -> Self {
        Self { elpd, lpd, pareto_k, reliable: pareto_k <= pareto_k_limit(draws), method }
    }
}

/// PSIS-LOO. Group effects that only one mixture has are integrated out. Where the Pareto k is still too
/// high the model is fitted again without that mixture, the worst first: at most `refits` times, or by
/// default as often as takes a few seconds.
pub fn loo(fit: &Fit, refits: Option<usize>, watcher: Watcher<'_>) -> Result<Loo> {
    let draws = (8_000_000 / (fit.study.mixtures.len() + 20 * fit.parts.len())).clamp(1000, 4000);
    let parts = map_all(&fit.parts, |part| importance_sample(part, draws, watcher));
    let mut parts: Vec<Vec<LooPoint>> = parts.into_iter().collect::<Result<_>>()?;
    let chosen = choose_refits(fit, &parts, refits);
    let refit = |(index, &(part, row)): (usize, &(usize, usize))| {
        let progress = Progress { stage: "refitting", fraction: index as f64 / chosen.len() as f64 };
        refit(&fit.parts[part], row, &|_| watcher(progress))
    };
    let refitted: Vec<Option<f64>> = match chosen.is_empty() {
        true => Vec::new(),
        false => parallel::try_map(chosen.iter().enumerate(), refit)?,
    };
    for (&(part, row), elpd) in chosen.iter().zip(refitted).filter_map(|(at, elpd)| Some((at, elpd?))) {
        let point = &mut parts[part][row];
        *point = LooPoint { elpd, pareto_k: f64::NAN, reliable: true, method: LooMethod::Refit, ..*point };
    }
    Ok(Loo { points: in_study_order(fit, parts) })
}

fn importance_sample(part: &Part, draws: usize, watcher: Watcher<'_>) -> Result<Vec<LooPoint>> {
    let mut points = Thinned::new(part, draws).log_likelihoods(watcher, |logs| {
        let (lpd, draws) = (log_mean_exp(&logs), logs.len());
        LooPoint::new(psis(logs), lpd, draws, LooMethod::Psis)
    })?;
    let own = Own::of_rows(&part.model);
    let mut rows: Vec<usize> =
        (0..points.len()).filter(|&row| !(own[row].shares.is_empty() && own[row].extent.is_empty())).collect();
    for (draws, effects) in INTEGRATIONS {
        if rows.is_empty() {
            break;
        }
        let thinned = Thinned::new(part, draws);
        let integrated = map_all(&rows, |&row| {
            report(watcher, "integrating group effects out", row as f64 / own.len() as f64)?;
            let logs = integrated_likelihoods(&thinned, row, &own[row], effects);
            Ok((log_mean_exp(&logs), psis(logs)))
        });
        let mut unsettled = Vec::new();
        for (&row, (lpd, psis)) in rows.iter().zip(integrated.into_iter().collect::<Result<Vec<_>>>()?) {
            let point = LooPoint::new(psis, points[row].lpd, thinned.values.len(), LooMethod::Integrated);
            let influential = lpd - point.elpd > MOST_INFLUENCE;
            points[row] = LooPoint { reliable: point.reliable && !influential, ..point };
            unsettled.extend((influential || point.pareto_k > SETTLED_K).then_some(row));
        }
        rows = unsettled;
    }
    Ok(points)
}

/// A group effect in one mixture's diet: its index, its weight and the index of its τ.
type OwnEffect = (usize, f64, usize);

/// The group effects that one row has, and no other.
struct Own {
    shares: Vec<OwnEffect>,
    extent: Vec<OwnEffect>,
}

impl Own {
    fn of_rows(model: &Model) -> Vec<Self> {
        let on_extent = model.extent.design.iter().flat_map(|design| own_effects(design, &model.extent.sds));
        let both = own_effects(&model.design, &model.predictor.sds)
            .into_iter()
            .zip(on_extent.chain(std::iter::repeat(vec![])));
        both.map(|(shares, extent)| Self { shares, extent }).collect()
    }
}

/// The SD of the sum of some effects, given each τ.
fn total_sd(own: &[OwnEffect], tau: &[f64]) -> f64 {
    own.iter().map(|&(_, weight, scale)| (weight * tau[scale]).powi(2)).sum::<f64>().sqrt()
}

/// By row, the group effects of a design that no other row has.
fn own_effects(design: &Design, sds: &[EffectSd]) -> Vec<Vec<OwnEffect>> {
    let loadings = || design.diet_of.iter().map(|&diet| &design.diets[diet as usize]);
    let mut users = vec![0; design.effects.len()];
    loadings().flatten().for_each(|&(effect, _)| users[effect] += 1);
    let own = |&(effect, weight): &(usize, f64)| match sds[effect] {
        EffectSd::Tau(scale) if users[effect] == 1 => Some((effect, weight, scale)),
        _ => None,
    };
    loadings().map(|diet| diet.iter().filter_map(own).collect()).collect()
}

/// At each draw, the mean likelihood over the draw's own effects and `count` new ones from their prior.
/// With the draw's own among them, the inverse of that mean is an unbiased importance weight, however
/// few the new ones are.
fn integrated_likelihoods(thinned: &Thinned<'_>, row: usize, own: &Own, count: usize) -> Vec<f64> {
    let model = &thinned.part.model;
    let (sources, study) = (model.study.sources.len(), &model.study);
    let (mut moments, random) = (Moments::new(model), &mut random(model, (row as u64) << 8 | 14));
    let mut shared = model.design.diets[model.design.diet_of[row] as usize].clone();
    shared.retain(|(effect, _)| own.shares.iter().all(|own| own.0 != *effect));
    let profiles = &study.source_levels[study.source_level(row)].profiles;
    let (mut shares, mut logs) = (vec![0.0; sources], Vec::new());
    let integrate = |values: &Values| {
        let base = model.shares(values, &shared, |k| profiles[k].is_some());
        let (sd, extent_sd) = (total_sd(&own.shares, &values.predictor.tau), total_sd(&own.extent, &values.extent.tau));
        let drawn: f64 = own.extent.iter().map(|&(effect, weight, _)| weight * values.extent.effects[effect]).sum();
        let mut log_likelihood = |shares: &[f64], more: f64| {
            moments.set_at(model, values, row, shares, model.distance(values, row, more));
            moments.log_likelihood(model, row)
        };
        logs.clear();
        logs.push(log_likelihood(&model.row_shares(values, row), 0.0));
        for _ in 0..count {
            draw_effect(&mut shares, sd, random);
            shares_from_effects(|k| base[k], &mut shares);
            let anew = if own.extent.is_empty() { 0.0 } else { extent_sd * random.normal() };
            logs.push(log_likelihood(&shares, anew - drawn));
        }
        log_mean_exp(&logs)
    };
    thinned.values.iter().map(integrate).collect()
}

/// The part and the row of each mixture to refit.
fn choose_refits(fit: &Fit, parts: &[Vec<LooPoint>], most: Option<usize>) -> Vec<(usize, usize)> {
    let all = parts.iter().enumerate().flat_map(|(part, points)| (0..points.len()).map(move |row| (part, row)));
    let mut doubtful: Vec<(usize, usize)> = all.filter(|&(part, row)| !parts[part][row].reliable).collect();
    doubtful.sort_short_by(|a, b| parts[b.0][b.1].pareto_k.total_cmp(&parts[a.0][a.1].pareto_k));
    let mut work = 0;
    let affordable = doubtful.iter().take_while(|&&(part, _)| {
        let Part { model, run, .. } = &fit.parts[part];
        // The sampler's own work for each gradient is about that of eight cells.
        work += run.gradients * (model.cells.cells.len() + 8) * model.study.sources.len() * model.tracers();
        work <= REFIT_WORK
    });
    let count = most.unwrap_or_else(|| affordable.count());
    doubtful.truncate(count);
    doubtful
}

/// A row's log predictive density under the fit without it, if there is one that converges.
pub fn refit(part: &Part, row: usize, watcher: Watcher<'_>) -> Result<Option<f64>> {
    let whole = &part.model;
    let Some(model) = whole.without_row(row) else { return Ok(None) };
    let without = match Part::sample(model, watcher) {
        Ok(without) if without.converged() => without,
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        _ => return Ok(None),
    };
    let predictive = Predictive::new(whole, &Thinned::new(&without, 8000).values, row);
    let logs = predictive.log_likelihoods(row, &predictive.distances(row));
    Ok(Some(log_mean_exp(&logs)).filter(|elpd| elpd.is_finite()))
}

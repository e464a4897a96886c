//! How often 95% intervals hold the truth in studies as nature makes them, and how often a fit warns.

use std::collections::BTreeMap;

use isomix::diagnostics::quantile;
use isomix::fit::{Part, unwatched};
use isomix::random::Random;
use isomix::table::NoteKind;
use isomix::{Error, Fit, insight};
use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::nature::{Diets, Scenario};
use crate::recipe::Simulated;

/// An interval's score is its width plus this many times any miss, which is proper for 95% intervals.
const PENALTY: f64 = 40.0;

/// Means over the shares of one study, or over many studies.
#[derive(Debug, Clone, Copy, Default)]
pub struct Accuracy {
    pub coverage: f64,
    pub width: f64,
    pub score: f64,
    /// The largest error of a posterior mean.
    pub error: f64,
}

/// What the studies of one scenario gave.
#[derive(Debug, Default)]
pub struct Coverage {
    /// Of the studies that were fitted.
    pub accuracy: Accuracy,
    /// The fraction of all studies that had any warning, and that had each.
    pub warned: f64,
    pub warnings: BTreeMap<String, f64>,
    pub refused: usize,
    pub unconverged: usize,
}

/// The draws of a number, and its true value.
pub type Estimate = (Vec<f64>, f64);

/// A fitted study's accuracy, the codes of its warnings, and whether it converged.
type Trial = (Accuracy, Vec<String>, bool);

impl Coverage {
    /// Fits so many `studies`, with these `settings` besides the scenario's own.
    pub fn of(scenario: &Scenario, studies: usize, seed: u64, settings: &Map<String, Value>) -> Self {
        let estimates = |part: &Part, truths| estimates(scenario, part, truths);
        Self::of_studies(|random| scenario.simulate(random), estimates, (studies, seed), settings)
    }

    /// Likewise for any studies, given what is judged of a fit with its true shares.
    pub fn of_studies(
        simulate: impl Fn(&mut Random) -> Simulated + Sync,
        estimates: impl Fn(&Part, Vec<Vec<f64>>) -> Vec<Estimate> + Sync,
        (studies, seed): (usize, u64),
        settings: &Map<String, Value>,
    ) -> Self {
        let trial = |index: usize| trial(simulate(&mut Random::new(seed, index as u64)), settings, &estimates);
        let trials: Vec<Trial> = (0..studies).into_par_iter().filter_map(trial).collect();
        let mean =
            |value: fn(&Accuracy) -> f64| trials.iter().map(|trial| value(&trial.0)).sum::<f64>() / trials.len() as f64;
        let mut warnings = BTreeMap::new();
        trials
            .iter()
            .flat_map(|trial| &trial.1)
            .for_each(|code| *warnings.entry(code.clone()).or_default() += 1.0 / studies as f64);
        Self {
            accuracy: Accuracy {
                coverage: mean(|one| one.coverage),
                width: mean(|one| one.width),
                score: mean(|one| one.score),
                error: mean(|one| one.error),
            },
            warned: trials.iter().filter(|trial| !trial.1.is_empty()).count() as f64 / studies as f64,
            warnings,
            refused: studies - trials.len(),
            unconverged: trials.iter().filter(|trial| !trial.2).count(),
        }
    }
}

/// `None` if the study is refused.
fn trial(
    mut simulated: Simulated,
    settings: &Map<String, Value>,
    estimates: impl Fn(&Part, Vec<Vec<f64>>) -> Vec<Estimate>,
) -> Option<Trial> {
    settings.iter().for_each(|(key, value)| simulated.settings[key] = value.clone());
    let fit = match simulated.try_study().and_then(|study| Fit::new(study, &unwatched)) {
        Err(Error::Input(_)) => return None,
        fit => fit.expect("nothing cancels the fit"),
    };
    let warnings = insight::findings(&fit).into_iter().filter(|note| note.kind == NoteKind::Warning);
    let estimates = estimates(&fit.parts[0], simulated.shares);
    Some((accuracy(estimates), warnings.map(|note| note.code).collect(), fit.converged()))
}

/// The draws of each share that is judged, with its truth: each group's, those at the ends of a slope, or along a
/// bent trend the average diet.
fn estimates(scenario: &Scenario, part: &Part, truths: Vec<Vec<f64>>) -> Vec<Estimate> {
    let (design, last) = (&part.model.design, truths.len() - 1);
    let pair = |label: &str, truth: &[f64]| {
        let group = design.groups.iter().find(|group| group.label == label).expect("the fit reports the group");
        part.shares(group).into_iter().zip(truth.to_vec())
    };
    match scenario.diets {
        _ if last == 0 => pair("", &truths[0]).collect(),
        Diets::Groups(_) => truths.iter().enumerate().flat_map(|(g, truth)| pair(&format!("G=g{g}"), truth)).collect(),
        Diets::Slope => pair("X=min", &truths[0]).chain(pair("X=max", &truths[last])).collect(),
        Diets::Bent => {
            let mut averages = vec![(vec![0.0; part.draws.len()], 0.0); scenario.sources];
            for (diet, truth) in design.diets.iter().zip(&truths) {
                let shares = part.shares_at(diet, &design.groups[0].present);
                for (((sums, total), draws), share) in averages.iter_mut().zip(shares).zip(truth) {
                    sums.iter_mut().zip(draws).for_each(|(sum, draw)| *sum += draw / truths.len() as f64);
                    *total += share / truths.len() as f64;
                }
            }
            averages
        }
    }
}

pub fn accuracy(estimates: Vec<Estimate>) -> Accuracy {
    let (mut sum, each) = (Accuracy::default(), 1.0 / estimates.len() as f64);
    for (mut draws, truth) in estimates {
        draws.sort_by(f64::total_cmp);
        let [lower, upper] = [0.025, 0.975].map(|probability| quantile(&draws, probability));
        let miss = (lower - truth).max(truth - upper).max(0.0);
        sum.coverage += each * f64::from(miss == 0.0);
        sum.width += each * (upper - lower);
        sum.score += each * (upper - lower + PENALTY * miss);
        sum.error = sum.error.max((draws.iter().sum::<f64>() / draws.len() as f64 - truth).abs());
    }
    sum
}

//! The prior on the shares, from whatever the user knows.

use super::Outline;
use super::weights::{Axis, depth, normalised, whole, whole_of};
use crate::findings::Findings;
use crate::settings::{Numbers, Settings, place};
use crate::spec::Spec;
use crate::study::NormalPrior;

/// The weights by source: one vector for each level of `prior_by` or `by`, or a single one.
pub fn read(outline: &Outline, findings: &mut Findings) -> Option<Vec<Vec<f64>>> {
    let settings = outline.settings;
    let kinds =
        [("prior", &settings.prior), ("prior_counts", &settings.prior_counts), ("prior_means", &settings.prior_means)];
    let Some((key, given)) =
        kinds.into_iter().find_map(|(key, given)| Some((key, given.as_ref()?))).filter(|_| !is_simmr(settings))
    else {
        return Some(vec![vec![1.0; outline.sources.len()]]);
    };
    let default_strength = Numbers::One(outline.sources.len() as f64);
    let strength = settings.prior_strength.as_ref().unwrap_or(&default_strength);
    let sds = settings.prior_sds.as_ref().filter(|_| key == "prior_means");
    let by_level = [
        (key, depth(given) > 1),
        ("prior_strength", depth(strength) > 0),
        ("prior_sds", sds.is_some_and(|sds| depth(sds) > 1)),
    ];
    let levels = match by_level.into_iter().find(|(_, nested)| *nested) {
        Some((key, _)) => Axis::of_by(key, outline, findings)?,
        None => Axis::levels(None, outline),
    };
    let strengths = levels.numbers(strength, None, "prior_strength", findings)?;
    let strengths = levels.require(
        strengths,
        |strength| strength > 0.0,
        "prior_strength",
        "Give a strength above zero.",
        findings,
    )?;
    let sds = match sds {
        Some(sds) => Some(levels.spread(sds, depth(sds) > 1, "prior_sds", findings)?),
        None => None,
    };
    let prior = Prior { sources: Axis::sources(outline), outline };
    let given = levels.spread(given, depth(given) > 1, key, findings)?;
    let weights = given.into_iter().zip(strengths).enumerate().map(|(level, (given, strength))| match key {
        "prior" => prior.weights(given, findings),
        "prior_counts" => prior.of_counts(given, strength, findings),
        _ => prior.of_means(given, sds.as_ref().map(|sds| sds[level]), strength, findings),
    });
    weights.collect::<Vec<_>>().into_iter().collect()
}

fn is_simmr(settings: &Settings) -> bool {
    !Spec::of(settings).dirichlet
}

/// Under the `simmr` preset, `prior_means` and `prior_sds` are those of its `prior_control`.
pub fn of_simmr(outline: &Outline, findings: &mut Findings) -> Option<NormalPrior> {
    let (settings, sources) = (outline.settings, Axis::sources(outline));
    if !is_simmr(settings) || settings.prior_means.is_none() && settings.prior_sds.is_none() {
        return None;
    }
    let means =
        sources.numbers(settings.prior_means.as_ref().unwrap_or(&Numbers::One(0.0)), None, "prior_means", findings)?;
    if means.iter().all(|&mean| mean > 0.0) && whole(means.iter().sum()).is_some() {
        let remedy = "Give the `mean` and `sd` that `simmr_elicit()` returns, or remove the preset for a Dirichlet prior with these means.";
        findings.problem(
            place("prior_means"),
            "these look like shares, but simmr's prior means are on the log-ratio scale",
            remedy,
        );
    }
    let means = sources.require(
        means,
        |mean| mean.abs() <= 50.0,
        "prior_means",
        "Give a log ratio from -50 to 50.",
        findings,
    )?;
    let sds =
        sources.numbers(settings.prior_sds.as_ref().unwrap_or(&Numbers::One(1.0)), None, "prior_sds", findings)?;
    let sds = sources.require(
        sds,
        |sd| (1e-3..=50.0).contains(&sd),
        "prior_sds",
        "Give an SD from 0.001 to 50.",
        findings,
    )?;
    Some(NormalPrior { means, sds })
}

struct Prior<'a> {
    sources: Axis<'a>,
    outline: &'a Outline<'a>,
}

impl Prior<'_> {
    fn weights(&self, given: &Numbers, findings: &mut Findings) -> Option<Vec<f64>> {
        let weights = self.sources.numbers(given, Some(1.0), "prior", findings)?;
        let remedy = "A prior weight must be positive. Use a small one such as 0.01, `prior_counts` or `drop_sources`.";
        self.sources.require(weights, |weight| weight > 0.0, "prior", remedy, findings)
    }

    /// α = 1 + s × count / Σ count.
    fn of_counts(&self, given: &Numbers, strength: f64, findings: &mut Findings) -> Option<Vec<f64>> {
        let counts = self.sources.numbers(given, Some(0.0), "prior_counts", findings)?;
        let counts = self.sources.require(
            counts,
            |count| count >= 0.0,
            "prior_counts",
            "A count cannot be negative.",
            findings,
        )?;
        if counts.iter().all(|&count| count == 0.0) {
            findings.problem(place("prior_counts"), "every count is zero", "Give some counts, or remove the setting.");
        }
        Some(normalised(&counts).iter().map(|share| 1.0 + strength * share).collect())
    }

    /// α = s × mean.
    fn of_means(
        &self,
        given: &Numbers,
        sds: Option<&Numbers>,
        strength: f64,
        findings: &mut Findings,
    ) -> Option<Vec<f64>> {
        let means = self.sources.numbers(given, None, "prior_means", findings)?;
        let remedy = "A prior mean must be positive. Use a small one, or `drop_sources`.";
        let means = self.sources.require(means, |mean| mean > 0.0, "prior_means", remedy, findings)?;
        let whole = whole_of(given, &means, "prior_means", self.outline, findings)?;
        let means = normalised(&means);
        let strength = match sds {
            Some(sds) => self.strength_of(&means, sds, whole, findings)?,
            None => strength,
        };
        Some(means.iter().map(|mean| strength * mean).collect())
    }

    /// The median of mean (1 − mean) / SD² − 1, with SDs in the means' own unit, which is `whole`.
    fn strength_of(&self, means: &[f64], sds: &Numbers, whole: f64, findings: &mut Findings) -> Option<f64> {
        let sds = self.sources.numbers(sds, None, "prior_sds", findings)?;
        let sds = self.sources.require(sds, |sd| sd >= 1e-6, "prior_sds", "Give an SD of 1e-6 or more.", findings)?;
        let mut strengths: Vec<f64> =
            means.iter().zip(sds).map(|(mean, sd)| mean * (1.0 - mean) / (sd / whole).powi(2) - 1.0).collect();
        strengths.sort_by(f64::total_cmp);
        let median = (strengths[(strengths.len() - 1) / 2] + strengths[strengths.len() / 2]) / 2.0;
        if median <= 0.0 {
            let remedy = "A share's SD must be below √(mean × (1 − mean)). Give smaller SDs, in the unit of the means.";
            findings.problem(place("prior_sds"), "no shares with these means can have SDs this large", remedy);
        }
        Some(median)
    }
}

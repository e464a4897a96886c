//! One model's error structure and priors, in words.

use isomix::formula::EffectKind;
use isomix::model::{Model, Noise, PositivePrior};
use isomix::plotting::tracer_name;
use isomix::settings::ErrorStructure;
use isomix::table::readable;

use super::methods::and;

/// A prior of a quantity that is `unit` times the one that the model has.
fn positive(prior: PositivePrior, unit: f64) -> String {
    match prior {
        PositivePrior::LogNormal(sd) => format!("log-normal(0, {})", readable(sd)),
        PositivePrior::HalfT(scale) => format!("half-t(3, 0, {})", readable(scale * unit)),
        PositivePrior::Uniform(bound) => format!("uniform(0, {})", readable(bound * unit)),
        PositivePrior::Gamma { shift, shape, rate } => {
            format!("{} + gamma(shape {}, rate {})", readable(shift * unit), readable(shape), readable(rate / unit))
        }
    }
}

/// A clause on how the mixtures vary around their mean.
pub fn error(model: &Model) -> String {
    const PROCESS: &str = "the mixtures' variance was that which the sources' variances imply";
    let (study, units) = (&model.study, &model.scale.sd);
    match &model.noise {
        Noise::Moderated { weight, .. } => format!(
            "the mixtures had one covariance matrix that did not depend on their shares, with an inverse Wishart prior worth \
             {} mixtures that was centred on the spread that the sources imply, or on the replicates' own where that was \
             greater{} (moderated error)",
            readable(*weight),
            if model.has_group_spreads() {
                "; its SDs were scaled for each group by that group's own scatter"
            } else {
                ""
            }
        ),
        Noise::Known(_) if model.options.error == ErrorStructure::Process => {
            format!("{PROCESS}, with no residual term (process error)")
        }
        Noise::Known(sds) => {
            let known = |j: usize| format!("{} for {}", readable(sds[j] * units[j]), tracer_name(&study.tracers[j]));
            format!(
                "{PROCESS}, plus a residual variance with a fixed SD of {} (additive error)",
                and((0..sds.len()).map(known))
            )
        }
        Noise::Multiplicative(prior) => {
            format!(
                "{PROCESS}, times a factor for each tracer with a {} prior (multiplicative error)",
                positive(*prior, 1.0)
            )
        }
        Noise::Additive(priors) => {
            let prior = match priors[0] {
                PositivePrior::HalfT(_) => format!("{} prior on the standardised scale", positive(priors[0], 1.0)),
                prior => format!("{} prior in the tracer's own unit", positive(prior, units[0])),
            };
            format!("{PROCESS}, plus a residual variance for each tracer whose SD had a {prior} (additive error)")
        }
        Noise::Residual => {
            "the mixtures had one free covariance matrix, with half-t(3, 0, 1) priors on its standardised SDs \
            and an LKJ(2) prior on its correlations (residual error)"
                .into()
        }
        Noise::InverseWishart { df, scale } => format!(
            "the mixtures had one free covariance matrix, which on the standardised scale had an inverse Wishart prior with \
             {} degrees of freedom and {} times the identity as its scale (residual error)",
            readable(*df),
            readable(*scale)
        ),
    }
}

/// A clause on the prior of the shares.
pub fn shares(model: &Model) -> String {
    let subject = if model.design.effects.is_empty() { "the shares" } else { "the baseline shares" };
    match &model.options.dirichlet {
        None => format!(
            "{subject} were a priori the softmax of {}",
            model.study.simmr_prior().describe(&model.study.sources)
        ),
        Some(weights) if weights.iter().all(|&weight| weight == weights[0]) => {
            let flat = if weights[0] == 1.0 { "flat " } else { "" };
            format!("{subject} had a {flat}Dirichlet prior with every α = {}", readable(weights[0]))
        }
        Some(weights) => {
            let named = weights
                .iter()
                .zip(&model.study.sources)
                .map(|(weight, source)| format!("{} for {source}", readable(*weight)));
            format!("{subject} had a Dirichlet prior with α = {}", and(named))
        }
    }
}

/// A clause on the priors of a formula's effects.
pub fn effects(model: &Model, treatment_coding: bool) -> String {
    let (options, has) = (&model.options, |kind| model.design.effects.iter().any(|effect| effect.kind == kind));
    let coding = if treatment_coding {
        "differences from a factor's first level"
    } else {
        "a factor's orthonormal sum-to-zero contrasts"
    };
    let clauses = [
        has(EffectKind::Contrast)
            .then(|| format!("{coding} had normal priors with mean 0 and SD {}", readable(options.contrast_sd))),
        has(EffectKind::Slope).then(|| {
            format!(
                "slopes on standardised covariates had normal priors with mean 0 and SD {}",
                readable(options.slope_sd)
            )
        }),
        (!model.design.scales.is_empty()).then(|| {
            format!("group effects were normal around 0, with a {} prior on each SD", positive(options.tau, 1.0))
        }),
    ];
    clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

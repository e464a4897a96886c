//! The error structure, in words.

use super::{Noise, Prior};
use crate::base::text::readable;
use crate::model::Model;
use crate::model::part::{and, clause_if, understood};
use crate::settings::ErrorStructure;
use crate::table::Note;

pub(super) fn note(noise: &Noise) -> Note {
    let structure = match (noise.error, &noise.prior) {
        (ErrorStructure::Moderated, _) if noise.has_group_spreads() => {
            "moderated (the mixtures' own covariance, shrunk towards the sources' spread and scaled for each group)"
        }
        (ErrorStructure::Moderated, _) => {
            "moderated (the mixtures' own covariance, shrunk towards the sources' spread)"
        }
        (ErrorStructure::Multiplicative, _) => "multiplicative (the sources' variance times a factor ξ)",
        (ErrorStructure::Additive, Prior::Known(_)) => "additive (the sources' variance plus a known residual)",
        (ErrorStructure::Additive, _) => "additive (the sources' variance plus a residual with SD ω)",
        (ErrorStructure::Process, _) => "process (the sources' variance alone)",
        (ErrorStructure::Residual, _) => "residual (one free covariance matrix)",
    };
    understood("error", format!("Error: {structure}, because {}.", noise.reason))
}

pub(super) fn methods(
    Model { study, spec, scale, noise, family, .. }: &Model,
    tracer_name: fn(&str) -> String,
) -> String {
    const PROCESS: &str = "the mixtures' variance was that which the sources' variances imply";
    match &noise.prior {
        Prior::Moderated { weight, .. } => format!(
            "the mixtures had one covariance matrix that did not depend on their shares, with an inverse Wishart prior worth \
             {} mixtures that was centred on the spread that the sources imply{}{} (moderated error)",
            readable(*weight),
            clause_if(family.is_normal(), ", or on the replicates' own where that was greater"),
            clause_if(noise.has_group_spreads(), "; its SDs were scaled for each group by that group's own scatter")
        ),
        Prior::Known(_) if noise.error == ErrorStructure::Process => {
            format!("{PROCESS}, with no residual term (process error)")
        }
        Prior::Known(sds) => {
            let known = |j: usize| format!("{} for {}", readable(sds[j] * scale.sd[j]), tracer_name(&study.tracers[j]));
            let sds = and((0..sds.len()).map(known));
            format!("{PROCESS}, plus a residual variance with a fixed SD of {sds} (additive error)")
        }
        Prior::Multiplicative(prior) => {
            format!("{PROCESS}, times a factor for each tracer with a {prior} prior (multiplicative error)")
        }
        Prior::Additive(_) => format!(
            "{PROCESS}, plus a residual variance for each tracer whose SD had a {} prior {} (additive error)",
            spec.omega.prior,
            if spec.omega.is_standardised { "on the standardised scale" } else { "in the tracer's own unit" }
        ),
        Prior::Residual => {
            "the mixtures had one free covariance matrix, with half-t(3, 0, 1) priors on its standardised SDs \
             and an LKJ(2) prior on its correlations (residual error)"
                .into()
        }
        Prior::InverseWishart { df, scale } => format!(
            "the mixtures had one free covariance matrix, which on the standardised scale had an inverse Wishart prior with \
             {} degrees of freedom and {} times the identity as its scale (residual error)",
            readable(*df),
            readable(*scale)
        ),
    }
}

//! The rule that picks the error structure when the settings name none.

use super::proper::tracer_without_process;
use crate::error::{Error, Result};
use crate::settings::ErrorStructure::{self, Additive, Moderated, Multiplicative, Process};
use crate::spec::Spec;
use crate::study::Study;

/// The error structure, and why that one.
pub(super) fn choose(study: &Study, spec: &Spec) -> Result<(ErrorStructure, String)> {
    if study.residual_sd.is_some() {
        return Ok((Additive, "`residual_sd` is given".into()));
    }
    if let Some(error) = spec.error {
        return Ok((error, "the settings name it".into()));
    }
    let single = study.mixtures.total() <= 1.0 && !spec.keeps_usual_error;
    let without_process = || tracer_without_process(study, spec);
    if single {
        let Some(j) = without_process().filter(|&j| !study.is_measured(j)) else {
            return Ok((Process, "there is a single mixture".into()));
        };
        let tracer = &study.tracers[j];
        return Err(Error::input(
            "",
            format!("the nearest sources have no spread in `{tracer}`, and a single mixture cannot show its own"),
            "Give `residual_sd` for each tracer, such as the analytical precision, or SDs for the sources.",
        ));
    }
    Ok(match spec.usual_error {
        Moderated => (Moderated, "the mixtures' spread need not follow their diet".into()),
        Multiplicative if let Some(j) = without_process() => {
            (Additive, format!("the sources nearest the mixtures have no spread in `{}`", study.tracers[j]))
        }
        error => (error, "the preset uses it".into()),
    })
}

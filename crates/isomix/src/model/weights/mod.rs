//! The concentrations `q`, which weigh each source's part in a tracer. They are fixed at their means.

use super::Model;
use super::data::cells::{Stratum, by_tracer};
use super::part::{Build, Capabilities, Context, ModelPart, clause_if};
use crate::error::Result;
use crate::study::SourceLevel;

/// It has no parameters.
pub type Values = ();
pub(crate) type Pass<'m, S> = super::pass::Constant<'m, S>;

/// The concentrations.
#[derive(Debug, Clone)]
pub struct Weights {
    /// For each level of the sources, tracer after tracer of concentrations by source over the largest, or ones.
    tables: Vec<Vec<f64>>,
    /// Whether any two sources differ in them.
    pub(crate) differ: bool,
}

impl Weights {
    /// A stratum's concentrations, tracer after tracer.
    #[inline(always)]
    pub(crate) fn of(&self, stratum: &Stratum) -> &[f64] {
        &self.tables[stratum.source_level]
    }
}

impl Build for Weights {
    fn new(Context { study, .. }: &Context<'_>) -> Result<Self> {
        let (sources, tracers) = (study.sources.len(), study.tracers.len());
        let table = |level: &SourceLevel| {
            level.concentration.as_ref().map_or(vec![1.0; sources * tracers], |values| {
                let largest = |j| values.iter().skip(j).step_by(tracers).copied().fold(0.0, f64::max);
                by_tracer(values, &(0..tracers).map(largest).collect::<Vec<_>>())
            })
        };
        let tables: Vec<Vec<f64>> = study.source_levels.iter().map(table).collect();
        Ok(Self { differ: tables.iter().flatten().any(|&q| q != 1.0), tables })
    }
}

impl ModelPart for Weights {
    fn allows(&self) -> Capabilities {
        Capabilities::ALL
    }

    fn methods(&self, model: &Model, _: fn(&str) -> String) -> Vec<String> {
        let is_given = model.study.source_levels.iter().any(|level| level.concentration.is_some());
        vec![clause_if(is_given, "the mixing was weighted by the sources' mean concentrations")]
    }
}

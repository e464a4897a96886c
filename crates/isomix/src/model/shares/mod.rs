//! The shares `p0` of the diet that has no effects, with their prior and the user's constraints.

mod constraints;
mod pass;
mod prior;

pub(crate) use pass::Pass;

use super::coordinates::{Form, Hold, Key, Priority, Span};
use super::part::{Build, Capabilities, Context, ModelPart, and, clause_if, understood};
use super::{Block, Model, Parameter};
use crate::base::text::readable;
use crate::error::{Error, Result};
use crate::study::{Constraint, NormalPrior};
use crate::table::Note;

/// The shares of the diet that has no effects.
pub type Values = Vec<f64>;

/// A share of the diet that has no effects, by source.
pub static SHARE: Block = Block {
    name: "p0",
    is_tabulated: false,
    labels: |model, [source, ..]| vec![model.study.sources[source].clone()],
    is_watched: |_, _| false,
    get: |values, [source, ..]| values.shares[source],
    set: |values, [source, ..], value| values.shares[source] = value,
};

/// Those of the [`Form`].
pub(super) const COORDINATES: Key = ("shares", 0);

/// The prior of the shares.
#[derive(Debug, Clone)]
pub struct Shares {
    /// The Dirichlet weights, or `None` for the softmax of `normal`.
    pub dirichlet: Option<Vec<f64>>,
    normal: NormalPrior,
    pub(crate) constraints: Vec<Constraint>,
    /// A diet well inside the constraints.
    pub(crate) inner_diet: Vec<f64>,
}

impl Shares {
    fn prior_note(&self, sources: &[String]) -> Note {
        let Some(weights) = &self.dirichlet else {
            return understood(
                "prior",
                format!("Prior: the shares are the softmax of {}.", self.normal.describe(sources)),
            );
        };
        let total: f64 = weights.iter().sum();
        let implied = |weight: f64| {
            let mean = weight / total;
            format!("{} ± {}", readable(mean), readable((mean * (1.0 - mean) / (total + 1.0)).sqrt()))
        };
        let text = if is_even(weights) {
            format!("every α = {}, so each share is {}", readable(weights[0]), implied(weights[0]))
        } else {
            let alphas: Vec<String> = weights.iter().copied().map(readable).collect();
            let shares: Vec<String> =
                sources.iter().zip(weights).map(|(source, &weight)| format!("{source} {}", implied(weight))).collect();
            format!("α = ({}), so the shares are {}", alphas.join(", "), shares.join(", "))
        };
        understood("prior", format!("Prior: Dirichlet with {text} (mean ± SD)."))
    }
}

impl Build for Shares {
    fn new(Context { study, spec, .. }: &Context<'_>) -> Result<Self> {
        let constraints = constraints::for_all_levels(study);
        let inner_diet = constraints::inner_diet(study.sources.len(), &constraints).ok_or_else(|| {
            let found = "no one diet meets them at every level of the sources";
            Error::input("constraints", found, "Loosen or remove one of them.")
        })?;
        let dirichlet = spec.dirichlet.then(|| study.prior[0].clone());
        Ok(Self { dirichlet, normal: study.simmr_prior(), constraints, inner_diet })
    }
}

impl ModelPart for Shares {
    fn allows(&self) -> Capabilities {
        Capabilities::ALL
    }

    fn parameters(&self, model: &Model) -> Vec<Parameter> {
        (0..model.study.sources.len()).map(|source| SHARE.at([source])).collect()
    }

    fn coordinates(&self, model: &Model, form: &Form) -> Vec<Span> {
        let sources = model.study.sources.len();
        let size = if let Form::Logs = form { sources } else { form.anchors().max(1) * (sources - 1) };
        vec![Span { key: COORDINATES, size, priority: Priority::Shares, hold: Hold::Never }]
    }

    fn notes(&self, model: &Model) -> Vec<Note> {
        [self.prior_note(&model.study.sources)].into_iter().chain(constraints::note(model)).collect()
    }

    fn methods(&self, Model { study, design, .. }: &Model, _: fn(&str) -> String) -> Vec<String> {
        let subject = if design.effects.is_empty() { "the shares" } else { "the baseline shares" };
        let prior = match &self.dirichlet {
            None => format!("{subject} were a priori the softmax of {}", self.normal.describe(&study.sources)),
            Some(weights) if is_even(weights) => {
                let flat = if weights[0] == 1.0 { "flat " } else { "" };
                format!("{subject} had a {flat}Dirichlet prior with every α = {}", readable(weights[0]))
            }
            Some(weights) => {
                let named = |(&weight, source)| format!("{} for {source}", readable(weight));
                format!(
                    "{subject} had a Dirichlet prior with α = {}",
                    and(weights.iter().zip(&study.sources).map(named))
                )
            }
        };
        let texts = Constraint::texts(&study.constraints);
        let of = if design.effects.is_empty() { "the prior" } else { "their prior" };
        vec![prior, clause_if(!texts.is_empty(), format!("{of} was restricted to {}", and(&texts)))]
    }
}

fn is_even(weights: &[f64]) -> bool {
    weights.iter().all(|&weight| weight == weights[0])
}

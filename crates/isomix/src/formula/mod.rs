//! Formulas, and the design that one makes of a study's covariates.

use crate::error::Result;
use crate::study::Study;

/// The names of the columns that a formula uses, or its syntax error.
pub fn columns(_formula: &str) -> Result<Vec<String>> {
    Ok(Vec::new())
}

/// The prior that an effect's coefficients have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EffectKind {
    /// A contrast of fixed factors.
    Contrast,
    /// A fixed column that involves a continuous covariate.
    Slope,
    /// One level's group effect, with its index into [`Design::scales`].
    Group(usize),
}

/// A vector of log-ratio coefficients, one fewer than there are sources.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// A unique name that a saved fit keeps it under.
    pub name: String,
    /// Its prior.
    pub kind: EffectKind,
}

/// Indices into [`Design::effects`] with their weights, which are never zero: `η = Σ weight × effect`.
pub type Loadings = Vec<(usize, f64)>;

/// A row of the summary.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Such as `Region=1/Pack=2`; empty for the typical mixture.
    pub label: String,
    /// The label's columns and values.
    pub values: Vec<(String, String)>,
    /// Its effects.
    pub loadings: Loadings,
    /// By source, whether any of its mixtures has that source.
    pub present: Vec<bool>,
}

/// The linear predictor of one fit.
#[derive(Debug, Clone)]
pub struct Design {
    /// Fixed effects first, then each grouping term's effects together.
    pub effects: Vec<Effect>,
    /// The name of each τ.
    pub scales: Vec<String>,
    /// The distinct rows of the design.
    pub diets: Vec<Loadings>,
    /// Each mixture's index into `diets`.
    pub diet_of: Vec<u32>,
    /// What the summary reports.
    pub groups: Vec<Group>,
}

impl Design {
    /// The design of a study that has at most one level of `by`.
    pub fn new(study: &Study) -> Result<Design> {
        let present = vec![true; study.sources.len()];
        Ok(Design {
            effects: Vec::new(),
            scales: Vec::new(),
            diets: vec![Vec::new()],
            diet_of: vec![0; study.mixtures.len()],
            groups: vec![Group { label: String::new(), values: Vec::new(), loadings: Vec::new(), present }],
        })
    }
}

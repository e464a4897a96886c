//! The model of one study: its priors, its data pooled into cells, and its named parameters.

pub(crate) mod cells;
mod constraints;
pub(crate) mod geometry;
pub(crate) mod layout;
mod moderated;
mod options;
mod prior;
mod proper;
mod replicates;
mod rowwise;
pub(crate) mod sample;
pub(crate) mod sampled;
mod scale;
mod sketch;
mod source_sd;
pub(crate) mod sources;
mod values;

pub use layout::Parameter;
pub use options::{Noise, Options, PositivePrior};
pub use prior::draw_effect;
pub use rowwise::Moments;
pub use scale::Scale;
pub use sources::spread;
pub use values::Values;

use crate::error::{Error, Result};
use crate::formula::{Design, EffectKind};
use crate::settings::{ErrorStructure, SourceMeans};
use crate::study::{Constraint, Study};
use crate::table::Note;

/// The model of a study that has at most one level of `by`.
#[derive(Debug, Clone)]
pub struct Model {
    /// The study.
    pub study: Study,
    /// Its formula's design.
    pub design: Design,
    /// The tracers' centre and scale.
    pub scale: Scale,
    /// The priors and the error structure.
    pub options: Options,
    /// The error structure's parameters.
    pub noise: Noise,
    /// What a fit keeps: the shares, then effect after effect by source, then the rest.
    pub parameters: Vec<Parameter>,
    pub(crate) sources: Vec<sources::Source>,
    pub(crate) cells: cells::Cells,
    pub(crate) replicates: replicates::Replicates,
    pub(crate) constraints: Vec<Constraint>,
    /// A diet well inside the constraints.
    pub(crate) inner_diet: Vec<f64>,
    /// The most draws that memory allows each chain to keep.
    pub(crate) longest_chain: usize,
}

impl Model {
    /// The model, or why its posterior would be improper.
    pub fn new(study: Study) -> Result<Self> {
        let scale = Scale::of(&study)?;
        Self::with_scale(study, scale)
    }

    /// The model with priors on a given scale, so that they need not depend on the mixtures.
    pub fn with_scale(study: Study, scale: Scale) -> Result<Self> {
        let design = Design::new(&study)?;
        let options = Options::new(&study)?;
        let sources = sources::Source::all(&study, &options, &scale);
        let covaries = !options.error.has_process() || sources.iter().any(sources::Source::covaries);
        let constraints = constraints::for_all_levels(&study);
        let inner_diet = constraints::inner_diet(study.sources.len(), &constraints).ok_or_else(|| {
            Error::input(
                "constraints",
                "no one diet meets them at every level of the sources",
                "Loosen or remove one of them.",
            )
        })?;
        let mut model = Self {
            longest_chain: usize::MAX,
            noise: Noise::new(&study, options.error, &scale.sd),
            cells: cells::Cells::new(&study, &design, &scale, covaries),
            replicates: match options.error {
                ErrorStructure::Moderated => replicates::Replicates::new(&study, &design),
                _ => replicates::Replicates::alike(study.tracers.len()),
            },
            parameters: Vec::new(),
            study,
            design,
            scale,
            options,
            sources,
            constraints,
            inner_diet,
        };
        if model.options.error == ErrorStructure::Moderated {
            model.noise = model.moderated_noise();
        }
        proper::check(&model)?;
        model.parameters = model.list_parameters();
        Ok(model)
    }

    /// What the model assumed beyond what the user gave.
    pub fn notes(&self) -> Vec<Note> {
        sources::borrowed_spread(&self.study, self.cuts_sources()).into_iter().collect()
    }

    /// The number of tracers.
    pub fn tracers(&self) -> usize {
        self.study.tracers.len()
    }

    /// A group effect's index into the design's scales; `None` for a fixed effect.
    pub fn effect_scale(&self, effect: usize) -> Option<usize> {
        match self.design.effects[effect].kind {
            EffectKind::Group(scale) => Some(scale),
            _ => None,
        }
    }

    /// The prior SD of a fixed effect.
    pub fn fixed_effect_sd(&self, effect: usize) -> f64 {
        let slope = self.design.effects[effect].kind == EffectKind::Slope;
        if slope { self.options.slope_sd } else { self.options.contrast_sd }
    }

    /// Whether a mixture's tracers can be correlated.
    pub(crate) fn covaries(&self) -> bool {
        !self.cells.samples.is_empty()
    }

    /// Whether the sources' spread reaches the mixtures.
    pub(crate) fn has_process(&self) -> bool {
        self.options.error.has_process()
    }

    /// Whether the sources are drawn from their own samples alone, and the rest given those draws.
    pub fn cuts_sources(&self) -> bool {
        self.sources[0].sampled.is_some()
    }

    /// Whether the shared error of the discrimination is likewise drawn from its prior alone. It is where the
    /// formula has fewer effects than the design has diets: one that does not fit them would otherwise drag the
    /// discrimination, and every source with it.
    pub fn cuts_discrimination(&self) -> bool {
        self.study.settings.source_means() == SourceMeans::Cut
            && self.design.diets.len() > 1 + self.design.effects.len()
            && !self.discrimination_errors().is_empty()
    }

    /// Whether the posterior is a cut one.
    pub fn is_cut(&self) -> bool {
        self.cuts_sources() || self.cuts_discrimination()
    }

    /// Whether groups of replicates have their own factors on the residual SDs.
    pub fn has_group_spreads(&self) -> bool {
        self.replicates.differ()
    }

    /// Whether the moderated covariance is integrated out, which takes rows that all have that covariance.
    pub(crate) fn integrates_covariance(&self) -> bool {
        self.options.error == ErrorStructure::Moderated && self.cells.complete
    }

    /// Whether source means and discrimination errors are integrated out. With one cell that costs
    /// almost nothing, unless the covariance is integrated out too or the sources change from draw to draw.
    pub(crate) fn integrates_means(&self) -> bool {
        self.cells.cells.len() == 1 && !self.integrates_covariance() && !self.is_cut()
    }
}

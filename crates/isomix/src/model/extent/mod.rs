//! The extent: how far a reaction has gone, or the trophic position. It moves a mixture's mean by a distance `g` along
//! a known direction, and leaves its spread as it is.
//!
//! With `s = logistic(intercept + effects)`, `g` is `ln s` in a closed system, `s − 1` in an open one, and `8 s` for a
//! trophic position. The intercept's prior makes `s` uniform.

mod curve;
mod information;
mod pass;
mod ridge;
mod text;

pub(crate) use curve::Curve;
pub(crate) use pass::Pass;

use super::coordinates::{Form, Hold, Key, Priority, Span};
use super::data::cells::Stratum;
use super::part::{Build, Capabilities, Context, ModelPart};
use super::predictor::{EffectSd, HELD_TAU};
use super::{Block, Model, Parameter};
use crate::error::Result;
use crate::formula::{Design, Loadings};
use crate::random::Random;
use crate::settings::Remaining;
use crate::study::{self, Study};
use crate::table::Note;

/// The extent on its logit scale.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    /// That of a mixture without effects.
    pub intercept: f64,
    /// What each effect of the extent's design adds.
    pub effects: Vec<f64>,
    /// The SD of each kind of group effect.
    pub tau: Vec<f64>,
    /// By tracer, the error `u` of the enrichment factor in its SDs.
    pub errors: Vec<f64>,
}

/// The logit of the extent of a mixture without effects.
pub static INTERCEPT: Block = Block {
    name: "extent_logit",
    is_tabulated: false,
    labels: |_, _| Vec::new(),
    is_watched: |_, _| false,
    get: |values, _| values.extent.intercept,
    set: |values, _, value| values.extent.intercept = value,
};

/// What an effect adds to that logit, by effect of the extent's design.
pub static EFFECT: Block = Block {
    name: "extent_effect",
    is_tabulated: false,
    labels: |model, [effect, ..]| {
        model.extent.design.iter().map(|design| design.effects[effect].name.clone()).collect()
    },
    is_watched: |model, [effect, ..]| matches!(model.extent.sds[effect], EffectSd::Fixed(_)),
    get: |values, [effect, ..]| values.extent.effects[effect],
    set: |values, [effect, ..], value| values.extent.effects[effect] = value,
};

/// The SD of a group effect or of a curve's bends, by scale of the extent's design.
pub static TAU: Block = Block {
    name: "extent_tau",
    is_tabulated: false,
    labels: |model, [scale, ..]| model.extent.design.iter().map(|design| design.scales[scale].clone()).collect(),
    is_watched: |_, _| true,
    get: |values, [scale, ..]| values.extent.tau[scale],
    set: |values, [scale, ..], value| values.extent.tau[scale] = value,
};

/// The error of an enrichment factor in its SDs, by tracer.
pub static ERROR: Block = Block {
    name: "epsilon_z",
    is_tabulated: false,
    labels: |model, [tracer, ..]| vec![model.study.tracers[tracer].clone()],
    is_watched: |_, _| false,
    get: |values, [tracer, ..]| values.extent.errors[tracer],
    set: |values, [tracer, ..], value| values.extent.errors[tracer] = value,
};

/// The intercept, and then each error.
const SHARED: Key = ("extent", 0);
const SCALES: Key = ("extent scales", 0);
const EFFECTS: Key = ("extent effects", 0);

/// The extent and its priors. A study without one has no design and no errors.
#[derive(Debug, Clone)]
pub struct Extent {
    /// How it varies, if it is estimated.
    pub design: Option<Design>,
    /// By effect of that design.
    pub(crate) sds: Vec<EffectSd>,
    /// The tracers whose enrichment factor has an SD.
    pub(crate) uncertain: Vec<usize>,
    is_trophic: bool,
    /// Whether a column gives it.
    is_measured: bool,
}

impl Extent {
    fn scales(&self) -> usize {
        self.design.as_ref().map_or(0, |design| design.scales.len())
    }

    /// What is equal for rows that have the same extent.
    pub(crate) fn key(&self, study: &Study, row: usize) -> u64 {
        match &self.design {
            Some(design) => design.diet_of[row].into(),
            None => study.known_remaining(row).unwrap_or_default().to_bits(),
        }
    }

    /// A row's effects.
    pub(crate) fn loadings(&self, row: usize) -> &[(usize, f64)] {
        self.design.as_ref().map_or(&[], |design| &design.diets[design.diet_of[row] as usize])
    }

    /// The weights, in a row's linear predictor, of the likelihood's inputs: the intercept (0) and each effect (from 1).
    /// Where the extent is known the first input is 1, and its weight is the distance itself.
    pub(super) fn terms(&self, study: &Study, row: usize) -> Loadings {
        let first = study.extent.as_ref().map(|extent| study.known_remaining(row).map_or(1.0, |r| extent.distance(r)));
        let effects = self.loadings(row).iter().map(|&(effect, weight)| (1 + effect, weight));
        first.map(|weight| (0, weight)).into_iter().chain(effects).collect()
    }

    /// The number of those inputs.
    pub(super) fn inputs(&self, study: &Study) -> usize {
        usize::from(study.extent.is_some()) + self.sds.len()
    }

    /// Sets the intercept, the effects and their τ to a draw from their prior.
    pub(crate) fn draw(&self, model: &Model, values: &mut super::Values, random: &mut Random) {
        let Values { intercept, effects, tau, .. } = &mut values.extent;
        if self.design.is_some() {
            *intercept = libm::log(random.exponential() / random.exponential());
        }
        tau.fill_with(|| model.spec.tau.draw(random));
        for (effect, sd) in effects.iter_mut().zip(&self.sds) {
            *effect = sd.given(tau) * random.normal();
        }
    }
}

impl Values {
    /// The logit of the extent with these effects.
    pub fn logit(&self, loadings: &[(usize, f64)]) -> f64 {
        self.intercept + loadings.iter().map(|&(effect, weight)| weight * self.effects[effect]).sum::<f64>()
    }
}

impl Model {
    /// A row's distance `g`, with `more` added to the logit of an extent that is estimated. Zero without an extent.
    pub fn distance(&self, values: &super::Values, row: usize, more: f64) -> f64 {
        let Some(extent) = &self.study.extent else { return 0.0 };
        let estimated = || extent.of_logit(values.extent.logit(self.extent.loadings(row)) + more);
        extent.distance(self.study.known_remaining(row).unwrap_or_else(estimated))
    }

    /// The design of the shares, and that of any extent.
    pub(crate) fn designs(&self) -> impl Iterator<Item = &Design> + Clone {
        [&self.design].into_iter().chain(&self.extent.design)
    }

    /// What a distance of 1 adds to source `k` of a stratum in tracer `j`, and its SD, in standardised units.
    pub(crate) fn direction(&self, stratum: &Stratum, k: usize, j: usize) -> (f64, f64) {
        let (mean, sd) = self.study.direction(stratum.discrimination_level, k, j);
        (mean / self.scale.sd[j], sd / self.scale.sd[j])
    }
}

impl Build for Extent {
    fn new(&Context { study, spec, .. }: &Context<'_>) -> Result<Self> {
        let design = Design::of_extent(study)?;
        let uncertain = match &study.extent {
            Some(study::Extent::Reaction { sd, .. }) => (0..sd.len()).filter(|&j| sd[j] > 0.0).collect(),
            _ => Vec::new(),
        };
        Ok(Self {
            sds: design.iter().flat_map(|design| &design.effects).map(|effect| EffectSd::of(effect, spec)).collect(),
            design,
            uncertain,
            is_trophic: matches!(study.extent, Some(study::Extent::Trophic { .. })),
            is_measured: matches!(study.settings.remaining, Some(Remaining::Column(_))),
        })
    }
}

impl ModelPart for Extent {
    /// The trophic position multiplies the discrimination's error, and a measured extent is no smooth function.
    fn allows(&self) -> Capabilities {
        Capabilities { integrating_means: !self.is_trophic, sketching: !self.is_measured, ..Capabilities::ALL }
    }

    fn parameters(&self, _: &Model) -> Vec<Parameter> {
        (self.design.iter().map(|_| INTERCEPT.at([])))
            .chain((0..self.scales()).map(|scale| TAU.at([scale])))
            .chain(self.uncertain.iter().map(|&tracer| ERROR.at([tracer])))
            .chain((0..self.sds.len()).map(|effect| EFFECT.at([effect])))
            .collect()
    }

    fn coordinates(&self, _: &Model, _: &Form) -> Vec<Span> {
        let span = |key, size, hold| Span { key, size, priority: Priority::GroupScales, hold };
        vec![
            span(SHARED, usize::from(self.design.is_some()) + self.uncertain.len(), Hold::Never),
            span(SCALES, self.scales(), Hold::Always(libm::log(HELD_TAU))),
            Span { priority: Priority::GroupEffects, ..span(EFFECTS, self.sds.len(), Hold::Never) },
        ]
    }

    /// An extent that is estimated is in the middle of its range.
    fn set_measured(&self, model: &Model, values: &mut super::Values) {
        let errors = vec![0.0; model.study.extent.as_ref().map_or(0, |_| model.tracers())];
        values.extent =
            Values { intercept: 0.0, effects: vec![0.0; self.sds.len()], tau: vec![1.0; self.scales()], errors };
    }

    fn simulate(&self, model: &Model, values: &mut super::Values, random: &mut Random) {
        self.draw(model, values, random);
        self.uncertain.iter().for_each(|&tracer| values.extent.errors[tracer] = random.normal());
    }

    fn notes(&self, model: &Model) -> Vec<Note> {
        text::notes(model)
    }

    fn methods(&self, model: &Model, tracer_name: fn(&str) -> String) -> Vec<String> {
        text::methods(model, tracer_name)
    }
}

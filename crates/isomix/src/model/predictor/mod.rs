//! The linear predictor: the fixed and group effects of the formula on the log shares, with their priors.

mod anchors;
mod pass;
mod scaled;
mod slab;
mod survey;
mod transform;

pub(crate) use anchors::Frame;
pub(crate) use pass::Pass;
pub(crate) use survey::Survey;

use super::coordinates::{Form, Hold, Key, Priority, Span};
use super::part::{Build, Capabilities, Context, ModelPart, and, clause_if};
use super::{Block, Model, Parameter};
use crate::base::text::readable;
use crate::error::Result;
use crate::formula::{Design, Effect, EffectKind};
use crate::random::Random;
use crate::spec::Spec;

/// The effects and their SDs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    /// Effect after effect of what it adds to each source's log share.
    pub effects: Vec<f64>,
    /// The SD of each kind of group effect.
    pub tau: Vec<f64>,
}

/// What an effect adds to a source's log share, by effect and source. Over the sources it sums to zero.
pub static EFFECT: Block = Block {
    name: "effect",
    is_tabulated: false,
    labels: |model, [effect, source, _]| {
        vec![model.design.effects[effect].name.clone(), model.study.sources[source].clone()]
    },
    is_watched: |model, [effect, ..]| model.predictor.scale(effect).is_none(),
    get: |values, [effect, source, _]| values.predictor.effects[effect * values.shares.len() + source],
    set: |values, [effect, source, _], value| values.predictor.effects[effect * values.shares.len() + source] = value,
};

/// The SD of a group effect or of a curve's bends, by the design's scale.
pub static TAU: Block = Block {
    name: "tau",
    is_tabulated: false,
    labels: |model, [scale, ..]| vec![model.design.scales[scale].clone()],
    is_watched: |_, _| true,
    get: |values, [scale, ..]| values.predictor.tau[scale],
    set: |values, [scale, ..], value| values.predictor.tau[scale] = value,
};

const SCALES: Key = ("group scales", 0);

/// The τ that a search for modes holds.
pub(super) const HELD_TAU: f64 = 0.6;

/// The prior SD of an effect.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EffectSd {
    /// That of a fixed effect.
    Fixed(f64),
    /// The τ with this index among the design's scales.
    Tau(usize),
    /// None: it follows from the diets of levels that have priors of their own.
    Implied,
}

impl EffectSd {
    pub(super) fn of(effect: &Effect, spec: &Spec) -> Self {
        match effect.kind {
            EffectKind::Contrast => Self::Fixed(spec.contrast_sd),
            EffectKind::Slope => Self::Fixed(spec.slope_sd),
            EffectKind::Group(scale) | EffectKind::Curve(scale) => Self::Tau(scale),
        }
    }

    /// Its value, given each τ; zero for an effect that follows from others.
    #[inline]
    pub(crate) fn given(self, tau: &[f64]) -> f64 {
        match self {
            Self::Fixed(sd) => sd,
            Self::Tau(scale) => tau[scale],
            Self::Implied => 0.0,
        }
    }
}

/// The priors of the effects.
#[derive(Debug, Clone)]
pub struct Predictor {
    /// By effect of the design.
    pub sds: Vec<EffectSd>,
}

impl Predictor {
    /// The index into the design's scales of a group effect or a curve's bend; `None` for a fixed effect.
    pub fn scale(&self, effect: usize) -> Option<usize> {
        if let EffectSd::Tau(scale) = self.sds[effect] { Some(scale) } else { None }
    }

    /// Sets the effects and their τ to a draw from their prior, and the shares too if those are drawn with them.
    pub fn draw(&self, model: &Model, values: &mut super::Values, random: &mut Random) {
        let Values { effects, tau } = &mut values.predictor;
        tau.fill_with(|| model.spec.tau.draw(random));
        for (effect, &sd) in effects.chunks_mut(model.study.sources.len()).zip(&self.sds) {
            if sd != EffectSd::Implied {
                draw_effect(effect, sd.given(tau), random);
            }
        }
        model.shares.draw_levels(values, random);
    }

    /// The effects that do not follow from the anchors or from the levels' diets, each with its term: 0 for the fixed effects, and then one for
    /// each τ.
    fn free_effects(&self, form: &Form) -> impl Iterator<Item = (usize, usize)> {
        let is_free = move |effect: &usize| {
            self.sds[*effect] != EffectSd::Implied && form.frame().is_none_or(|frame| !frame.effects.contains(effect))
        };
        (0..self.sds.len()).filter(is_free).map(|effect| (effect, self.scale(effect).map_or(0, |scale| scale + 1)))
    }

    /// Each of those with the offset of its coordinates, given the `offset` of each block.
    pub(super) fn offsets(&self, model: &Model, form: &Form, offset: impl Fn(Key) -> usize) -> Vec<(usize, usize)> {
        let mut next: Vec<usize> = (0..=model.design.scales.len()).map(|term| offset(key_of(term))).collect();
        let width = model.study.sources.len() - 1;
        let place = |(effect, term): (usize, usize)| {
            next[term] += width;
            (effect, next[term] - width)
        };
        self.free_effects(form).map(place).collect()
    }
}

fn key_of(term: usize) -> Key {
    ("effects", term)
}

/// Fills `effect` with what a normal effect of this SD adds to each source's log share.
pub fn draw_effect(effect: &mut [f64], sd: f64, random: &mut Random) {
    effect.fill_with(|| sd * random.normal());
    let mean = effect.iter().sum::<f64>() / effect.len() as f64;
    effect.iter_mut().for_each(|value| *value -= mean);
}

/// The priors of a design's effects, as a clause of the methods.
pub(super) fn priors_clause(design: &Design, sds: &[EffectSd], spec: &Spec) -> String {
    let has = |kind| design.effects.iter().zip(sds).any(|(effect, &sd)| effect.kind == kind && sd != EffectSd::Implied);
    let normal = |what: &str, sd: f64| format!("{what} had normal priors with mean 0 and SD {}", readable(sd));
    let contrasts = match spec.treatment_coding {
        true => "differences from a factor's first level",
        false => "a factor's orthonormal sum-to-zero contrasts",
    };
    let priors = [
        has(EffectKind::Contrast).then(|| normal(contrasts, spec.contrast_sd)),
        has(EffectKind::Slope).then(|| normal("slopes on standardised covariates", spec.slope_sd)),
        (!design.curves().is_empty()).then(|| curves_clause(design, spec)),
        (design.group_scales() > 0)
            .then(|| format!("group effects were normal around 0, with a {} prior on each SD", spec.tau)),
    ];
    priors.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn curves_clause(design: &Design, spec: &Spec) -> String {
    let curves = design.curves();
    format!(
        "{} {} with knots at quantiles, penalised by the integral of the squared second derivative, with a {} prior on \
         the SD of the penalised part",
        and(curves.iter().map(|curve| format!("the {curve}"))),
        if curves.len() > 1 { "were cubic splines" } else { "was a cubic spline" },
        spec.tau
    )
}

impl Build for Predictor {
    fn new(Context { study, spec, design, .. }: &Context<'_>) -> Result<Self> {
        let mut sds: Vec<EffectSd> = design.effects.iter().map(|effect| EffectSd::of(effect, spec)).collect();
        if let Some((effects, _)) = study.settings.prior_by.as_ref().and_then(|factor| design.main_effect(factor)) {
            sds[effects].fill(EffectSd::Implied);
        }
        Ok(Self { sds })
    }
}

impl ModelPart for Predictor {
    fn allows(&self) -> Capabilities {
        Capabilities::ALL
    }

    fn parameters(&self, Model { study, design, .. }: &Model) -> Vec<Parameter> {
        let by_source = |effect| (0..study.sources.len()).map(move |source| EFFECT.at([effect, source]));
        (0..self.sds.len()).flat_map(by_source).chain((0..design.scales.len()).map(|scale| TAU.at([scale]))).collect()
    }

    fn coordinates(&self, Model { study, design, .. }: &Model, form: &Form) -> Vec<Span> {
        let span = |term: usize| {
            let priority = if term == 0 { Priority::FixedEffects } else { Priority::GroupEffects };
            Span { key: key_of(term), size: 0, priority, hold: Hold::Never }
        };
        let mut spans: Vec<Span> = (0..=design.scales.len()).map(span).collect();
        self.free_effects(form).for_each(|(_, term)| spans[term].size += study.sources.len() - 1);
        let hold = Hold::Always(libm::log(HELD_TAU));
        spans.push(Span { key: SCALES, size: design.scales.len(), priority: Priority::GroupScales, hold });
        spans
    }

    fn set_measured(&self, Model { study, design, .. }: &Model, values: &mut super::Values) {
        let effects = vec![0.0; self.sds.len() * study.sources.len()];
        values.predictor = Values { effects, tau: vec![1.0; design.scales.len()] };
    }

    fn simulate(&self, model: &Model, values: &mut super::Values, random: &mut Random) {
        self.draw(model, values, random);
    }

    fn methods(&self, model: &Model, _: fn(&str) -> String) -> Vec<String> {
        let Model { study, spec, design, .. } = model;
        let formula = study.settings.formula.as_deref().unwrap_or_default().trim();
        let varied = format!("the shares varied on the isometric log-ratio scale according to the formula {formula}");
        vec![clause_if(!self.sds.is_empty(), varied), priors_clause(design, &self.sds, spec)]
    }
}

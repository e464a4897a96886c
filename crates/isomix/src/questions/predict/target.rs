//! The draws of one predicted diet.

use super::point::{Point, design_at};
use crate::error::Result;
use crate::fit::{Part, random};
use crate::formula::{self, Design, NewEffect, Prediction};
use crate::inference::logits;
use crate::model::extent;
use crate::model::mixing::reference::shares_from_effects;
use crate::model::predictor::{self, draw_effect};
use crate::posterior::{Diet, Labelled};
use crate::random::Random;
use crate::study::Covariate;

/// One diet to predict.
pub(crate) struct Target<'a> {
    pub part: &'a Part,
    /// Its columns and values, without `by` and the covariate that is followed.
    pub values: Point,
    label: String,
    /// The value of the covariate that is followed.
    pub along: f64,
    pub prediction: Prediction,
    /// The same in the design of an extent that is estimated.
    of_extent: Option<Prediction>,
    present: Vec<bool>,
}

impl<'a> Target<'a> {
    pub fn new(part: &'a Part, point: &Point, along: Option<(&Covariate, f64)>, present: Vec<bool>) -> Result<Self> {
        let by = part.model.study.covariate_of(&part.model.study.settings.by);
        let is_by = |name: &str| by.is_some_and(|by| by.columns().any(|(column, _)| column == name));
        let values: Point = point.iter().filter(|(name, _)| !is_by(name)).cloned().collect();
        let label = values.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("/");
        let followed = along.map(|(column, value)| (column.name.clone(), column.notation.show(value)));
        let whole: Point = values.iter().cloned().chain(followed).collect();
        let prediction = design_at(part, &whole)?;
        let of_extent = part.model.extent.design.as_ref().map(|design| design.at_own(&whole)).transpose()?;
        Ok(Self {
            part,
            values,
            label,
            along: along.map_or(f64::NAN, |(_, value)| value),
            prediction,
            of_extent,
            present,
        })
    }

    pub fn labelled(&self) -> Labelled<'_> {
        Labelled { part: self.part, label: &self.label, values: &self.values }
    }

    /// The covariate values that lie outside the data, or outside that of its levels.
    pub fn beyond(&self) -> Vec<String> {
        let outside = |design: &Design, (name, range): (&str, formula::Scaling)| {
            let value = range.notation.read(self.values.iter().find(|pair| pair.0 == name)?.1.trim())?;
            let (min, max) = design.range(name, &self.values)?;
            let is_reached = (range.min..=range.max).contains(&value);
            let place = || if is_reached { self.label.clone() } else { format!("{name}={}", range.readable(value)) };
            (!(min..=max).contains(&value)).then(place)
        };
        let designs = self.part.model.designs();
        designs.flat_map(|design| design.covariates().into_iter().filter_map(|own| outside(design, own))).collect()
    }

    /// Whether it is a group that the study does not have.
    pub fn is_new(&self) -> bool {
        [&self.prediction].into_iter().chain(&self.of_extent).any(|own| !own.new_effects.is_empty())
    }

    /// The draws of its extent, if that is estimated.
    pub fn extents(&self) -> Option<Vec<f64>> {
        let (model, prediction) = (&self.part.model, self.of_extent.as_ref()?);
        let (kind, mut logits) =
            (model.study.extent.as_ref()?, logits(&self.part.draws.get(), model, &prediction.loadings));
        for new in &prediction.new_effects {
            let (mut random, taus) = (self.stream(new, 1), self.part.draws_of(extent::TAU.at([new.scale])));
            logits.iter_mut().zip(taus).for_each(|(logit, tau)| *logit += new.weight * tau * random.normal());
        }
        Some(logits.into_iter().map(|logit| kind.of_logit(logit)).collect())
    }

    /// The draws by source.
    fn draws(&self) -> Vec<Vec<f64>> {
        let (draws, sources) = (self.part.draws.get(), self.present.len());
        let total_effect =
            |k| self.part.weighted(&self.prediction.loadings, |effect| predictor::EFFECT.at([effect, k]));
        let mut shares: Vec<Vec<f64>> = (0..sources).map(total_effect).collect();
        self.prediction.new_effects.iter().for_each(|effect| self.add_new(effect, &mut shares));
        let mut diet = vec![0.0; sources];
        for draw in 0..draws.len() {
            let base = |k: usize| draws.parameters[k][draw].max(f64::MIN_POSITIVE) * f64::from(self.present[k]);
            diet.iter_mut().zip(&shares).for_each(|(effect, effects)| *effect = effects[draw]);
            shares_from_effects(base, &mut diet);
            shares.iter_mut().zip(&diet).for_each(|(draws, &share)| draws[draw] = share);
        }
        shares
    }

    /// A new level's effect depends on its name alone, so that it is the same all along a curve.
    fn stream(&self, new: &NewEffect, purpose: u64) -> Random {
        random(&self.part.model, u64::from(crc32fast::hash(new.name.as_bytes())) << 8 | purpose)
    }

    fn add_new(&self, new: &NewEffect, logs: &mut [Vec<f64>]) {
        let random = &mut self.stream(new, 0);
        let mut effect = vec![0.0; logs.len()];
        for (draw, &tau) in self.part.draws_of(predictor::TAU.at([new.scale])).iter().enumerate() {
            draw_effect(&mut effect, tau, random);
            logs.iter_mut().zip(&effect).for_each(|(logs, effect)| logs[draw] += new.weight * effect);
        }
    }
}

impl Diet for Target<'_> {
    fn label(&self) -> String {
        self.labelled().label()
    }

    fn values(&self) -> Vec<(&str, &str)> {
        self.labelled().values().collect()
    }

    fn shares(&self) -> Vec<Vec<f64>> {
        self.draws()
    }
}

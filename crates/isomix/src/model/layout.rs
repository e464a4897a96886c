//! The named parameters that a fit keeps, in the user's units.

use super::sources::MeanError;
use super::{Model, Noise};
use crate::settings::DiscriminationError;

/// One number of the model. Indices point into the study's and the design's lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are the indices that their names say")]
pub enum Parameter {
    /// A share of the diet that has no effects.
    Share { source: usize },
    /// What an effect adds to a source's log share. Over the sources it sums to zero.
    Effect { effect: usize, source: usize },
    /// The SD of a group effect.
    Tau { scale: usize },
    /// The factor on a tracer's process variance.
    Xi { tracer: usize },
    /// A tracer's additive residual SD.
    Omega { tracer: usize },
    /// A tracer's SD under the residual error.
    ResidualSd { tracer: usize },
    /// The correlation of a tracer with an earlier one under the residual error.
    ResidualCorrelation { tracer: usize, other: usize },
    /// The shared error of the discrimination, in its SDs.
    DiscriminationError { level: usize, tracer: usize },
    /// A source's mean.
    SourceMean { profile: usize, tracer: usize },
    /// A source's SD.
    SourceSd { profile: usize, tracer: usize },
    /// A source's correlation of a tracer with an earlier one.
    SourceCorrelation { profile: usize, tracer: usize, other: usize },
}

impl Parameter {
    /// Whether it is one of the effects, τ, ξ, ω or residual SDs that the stopping rule watches.
    pub fn is_watched(self, model: &Model) -> bool {
        match self {
            Self::Effect { effect, .. } => model.effect_scale(effect).is_none(),
            Self::Tau { .. } | Self::Xi { .. } | Self::Omega { .. } | Self::ResidualSd { .. } => true,
            _ => false,
        }
    }

    /// Its name, such as `xi[d13C]`.
    pub fn name(self, model: &Model) -> String {
        let (study, design) = (&model.study, &model.design);
        let (sources, tracers) = (&study.sources, &study.tracers);
        match self {
            Self::Share { source } => format!("p0[{}]", sources[source]),
            Self::Effect { effect, source } => format!("effect[{},{}]", design.effects[effect].name, sources[source]),
            Self::Tau { scale } => format!("tau[{}]", design.scales[scale]),
            Self::Xi { tracer } => format!("xi[{}]", tracers[tracer]),
            Self::Omega { tracer } => format!("omega[{}]", tracers[tracer]),
            Self::ResidualSd { tracer } => format!("residual_sd[{}]", tracers[tracer]),
            Self::ResidualCorrelation { tracer, other } => {
                format!("residual_cor[{},{}]", tracers[other], tracers[tracer])
            }
            Self::DiscriminationError { level, tracer } => {
                match study.covariate_of(&study.settings.discrimination_by) {
                    Some(column) => format!("discrimination_z[{},{}]", column.levels[level], tracers[tracer]),
                    None => format!("discrimination_z[{}]", tracers[tracer]),
                }
            }
            Self::SourceMean { profile, tracer } => {
                format!("source_mean[{},{}]", model.profile_name(profile), tracers[tracer])
            }
            Self::SourceSd { profile, tracer } => {
                format!("source_sd[{},{}]", model.profile_name(profile), tracers[tracer])
            }
            Self::SourceCorrelation { profile, tracer, other } => {
                format!("source_cor[{},{},{}]", model.profile_name(profile), tracers[other], tracers[tracer])
            }
        }
    }
}

/// The number of [`pairs`] of so many things, which is also where those of the next one begin.
#[inline(always)]
pub(crate) fn pair_count(things: usize) -> usize {
    things * things.saturating_sub(1) / 2
}

/// Each tracer paired with every earlier one.
pub(crate) fn pairs(tracers: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = (usize, usize)> {
    tracers.clone().flat_map(move |tracer| {
        tracers.clone().take_while(move |&other| other < tracer).map(move |other| (tracer, other))
    })
}

impl Model {
    /// The shares first, then effect after effect, then the rest.
    pub(super) fn list_parameters(&self) -> Vec<Parameter> {
        let (sources, tracers) = (0..self.study.sources.len(), 0..self.tracers());
        let mut all: Vec<Parameter> = sources.clone().map(|source| Parameter::Share { source }).collect();
        for effect in 0..self.design.effects.len() {
            all.extend(sources.clone().map(|source| Parameter::Effect { effect, source }));
        }
        all.extend((0..self.design.scales.len()).map(|scale| Parameter::Tau { scale }));
        match self.noise {
            Noise::Known(_) => {}
            Noise::Multiplicative(_) => all.extend(tracers.map(|tracer| Parameter::Xi { tracer })),
            Noise::Additive(_) => all.extend(tracers.map(|tracer| Parameter::Omega { tracer })),
            Noise::Moderated { .. } | Noise::Residual | Noise::InverseWishart { .. } => {
                all.extend(tracers.clone().map(|tracer| Parameter::ResidualSd { tracer }));
                all.extend(pairs(tracers).map(|(tracer, other)| Parameter::ResidualCorrelation { tracer, other }));
            }
        }
        if !self.integrates_means() {
            all.extend(self.gaussian_parameters());
        }
        if self.cuts_discrimination() {
            all.extend(self.discrimination_errors());
        }
        for profile in (0..self.sources.len()).filter(|_| self.cuts_sources()) {
            all.extend((0..self.tracers()).map(|tracer| Parameter::SourceMean { profile, tracer }));
            all.extend(
                (0..self.tracers())
                    .filter(|_| self.has_process())
                    .map(|tracer| Parameter::SourceSd { profile, tracer }),
            );
        }
        for (profile, source) in self.sources.iter().enumerate() {
            let estimated =
                source.marginals.iter().enumerate().filter(|(_, m)| m.df > 0.0 || m.mean_error == MeanError::Raw);
            all.extend(estimated.map(|(tracer, _)| Parameter::SourceSd { profile, tracer }));
            let correlated = pairs(source.raw.iter().flat_map(|block| block.tracers.iter().copied()));
            all.extend(correlated.map(|(tracer, other)| Parameter::SourceCorrelation { profile, tracer, other }));
        }
        all
    }

    /// The discrimination errors and source means, that are Gaussian given everything else.
    pub(crate) fn gaussian_parameters(&self) -> Vec<Parameter> {
        let mut all = if self.cuts_discrimination() { Vec::new() } else { self.discrimination_errors() };
        let tracers = self.tracers();
        for (profile, source) in self.sources.iter().enumerate() {
            let uncertain =
                (0..tracers).filter(|&j| !matches!(source.marginals[j].mean_error, MeanError::None | MeanError::Cut));
            all.extend(uncertain.map(|tracer| Parameter::SourceMean { profile, tracer }));
        }
        all
    }

    /// A source's name, with its level when it has more than one profile.
    pub(crate) fn profile_name(&self, profile: usize) -> String {
        let source = &self.study.sources[self.study.profiles[profile].source];
        self.profile_level(profile).map_or_else(|| source.clone(), |level| format!("{source},{level}"))
    }

    /// A profile's level of `sources_by`, unless several share it.
    pub(crate) fn profile_level(&self, profile: usize) -> Option<&str> {
        let (study, source) = (&self.study, self.study.profiles[profile].source);
        let mut levels =
            (0..study.source_levels.len()).filter(|&l| study.source_levels[l].profiles[source] == Some(profile));
        let level = levels.next().filter(|_| levels.next().is_none())?;
        Some(&study.covariate_of(&study.settings.sources_by)?.levels[level])
    }

    /// The means and the discrimination errors that a cut posterior keeps the mixtures from moving, each with the
    /// size of its own error in standardised units.
    pub(crate) fn cut_parameters(&self) -> Vec<(Parameter, f64)> {
        let mut all = Vec::new();
        for (profile, source) in self.sources.iter().enumerate().filter(|_| self.cuts_sources()) {
            let errors = source.marginals.iter().map(|marginal| marginal.standard_error()).enumerate();
            all.extend(errors.map(|(tracer, error)| (Parameter::SourceMean { profile, tracer }, error)));
        }
        if self.cuts_discrimination() {
            all.extend(self.discrimination_errors().into_iter().map(|parameter| (parameter, 1.0)));
        }
        all
    }

    /// The shared errors of the discrimination.
    pub(crate) fn discrimination_errors(&self) -> Vec<Parameter> {
        let mut all = Vec::new();
        let tracers = self.tracers();
        if self.options.discrimination_error == DiscriminationError::Shared {
            for (level, discrimination) in self.study.discrimination.iter().enumerate() {
                let uncertain = |&j: &usize| discrimination.sd.iter().skip(j).step_by(tracers).any(|&sd| sd > 0.0);
                all.extend(
                    (0..tracers).filter(uncertain).map(|tracer| Parameter::DiscriminationError { level, tracer }),
                );
            }
        }
        all
    }
}

//! The settings that make a preset's model another than its tool's.

use super::{DiscriminationError, ErrorStructure, Preset, Settings, SourceMeans};

impl Settings {
    /// The settings that depart from what the preset's tool can do. There are none without a preset.
    pub fn departures_from_preset(&self) -> Vec<&'static str> {
        use ErrorStructure::{Additive, Multiplicative, Process, Residual};
        let Some(preset) = self.preset else { return Vec::new() };
        let (is_mixsiar, errors): (bool, &[ErrorStructure]) = match preset {
            Preset::Mixsiar => (true, &[Multiplicative, Residual, Process]),
            Preset::Siar | Preset::Simmr => (false, &[Additive]),
            Preset::Mixsir => (false, &[Process]),
        };
        let departures = [
            ("formula", !is_mixsiar && self.has_terms()),
            ("source_means", is_mixsiar && self.source_means == Some(SourceMeans::Cut)),
            ("discrimination_error", self.discrimination_error == Some(DiscriminationError::Shared)),
            ("error", self.error.is_some_and(|error| !errors.contains(&error))),
            ("residual_sd", self.residual_sd.is_some()),
            ("constraints", self.constraints.is_some()),
            ("effect_scale", self.effect_scale.is_some()),
            ("tau_scale", self.tau_scale.is_some()),
        ];
        departures.into_iter().filter(|&(_, departs)| departs).map(|(key, _)| key).collect()
    }

    /// Whether there is a formula that names a column.
    pub(super) fn has_terms(&self) -> bool {
        self.formula.as_ref().is_some_and(|text| text.contains(|letter: char| letter.is_alphabetic() || letter == '`'))
    }
}

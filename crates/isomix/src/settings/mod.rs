//! The one settings type: a key in `analysis.toml`, a flag and an R or Python argument are the
//! same field.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// How the mixtures vary around their mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorStructure {
    /// The sources' spread, times a factor for each tracer.
    Multiplicative,
    /// The sources' spread, plus a residual variance for each tracer.
    Additive,
    /// The sources' spread alone.
    Process,
    /// One free covariance matrix.
    Residual,
}

/// Whether all mixtures have the same error in their discrimination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DiscriminationError {
    /// One error for all sources and mixtures.
    Shared,
    /// Extra spread in each source.
    Independent,
}

/// A published tool whose model is reproduced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// MixSIAR 3.1.
    Mixsiar,
    /// SIAR 4.2.
    Siar,
    /// MixSIR.
    Mixsir,
    /// simmr 0.5.
    Simmr,
}

/// How the posterior is sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampler {
    /// Self-tuning Hamiltonian Monte Carlo.
    Auto,
    /// Metropolis–Hastings with a Dirichlet proposal.
    Metropolis,
}

/// One setting, as interfaces list it.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    /// The name in `analysis.toml`, R and Python. The flag has `-` for `_`.
    pub name: &'static str,
    /// What it does, with its default.
    pub help: &'static str,
}

macro_rules! settings {
    ($($(#[doc = $help:literal])+ $name:ident: $type:ty,)+) => {
        /// Everything that a user can set. `None` is the default.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Settings {
            $($(#[doc = $help])+ #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$type>,)+
        }

        impl Settings {
            /// Every setting.
            pub const KEYS: &[Key] = &[$(Key { name: stringify!($name), help: concat!($($help),+) },)+];
        }
    };
}

settings! {
    /// The table of mixtures.
    mixtures: String,
    /// The table of sources.
    sources: String,
    /// The tracers to use.
    tracers: Vec<String>,
    /// How the shares vary, as in `~ Sex + Length + (1 | Region/Pack)`.
    formula: String,
    /// A column of the mixtures; each of its levels gets an independent fit.
    by: String,
    /// A column of both tables; each of its levels has its own sources.
    sources_by: String,
    /// A column of the mixtures and the discrimination; each level has its own discrimination.
    discrimination_by: String,
    /// `shared` (the default) or `independent`.
    discrimination_error: DiscriminationError,
    /// `multiplicative`, `additive`, `process` or `residual`. By default the design picks it.
    error: ErrorStructure,
    /// A known residual SD for each tracer, which implies the additive error.
    residual_sd: IndexMap<String, f64>,
    /// The SD of the normal prior on fixed effects. The default is 1.
    effect_scale: f64,
    /// The scale of the half-t prior on the SDs of group effects. The default is 1.
    tau_scale: f64,
    /// `mixsiar`, `siar`, `mixsir` or `simmr`: that tool's model in place of the defaults.
    preset: Preset,
    /// `auto` (the default) or `metropolis`.
    sampler: Sampler,
    /// The concentration of the Metropolis proposal. The default is 600.
    kappa: f64,
    /// The length of each Metropolis chain, warm-up included. The default is 60,000.
    iterations: usize,
    /// The Metropolis iterations that are discarded. The default is a fifth.
    warmup: usize,
    /// The effective sample size that every share must reach. The default is 1,000.
    ess: usize,
    /// The seed of the random numbers. The default is 1.
    seed: u64,
}

impl Settings {
    /// Checks and converts settings from any interface.
    pub fn from_map(map: Map<String, Value>) -> Result<Self> {
        serde_json::from_value(Value::Object(map))
            .map_err(|error| Error::input("settings", error.to_string(), "Correct it."))
    }

    /// The settings in the text of an analysis file called `file`, not yet checked.
    pub fn parse_toml(text: &str, file: &str) -> Result<Map<String, Value>> {
        toml::from_str(text).map_err(|error| Error::input(file, error.to_string(), "Correct it."))
    }

    /// The value of setting `key` when it is typed after a command-line flag.
    pub fn parse_flag(key: &str, text: &str) -> Result<Value> {
        let parsed = toml::from_str::<Map<String, Value>>(&format!("{key} = {text}")).ok();
        Ok(parsed.and_then(|mut map| map.remove(key)).unwrap_or_else(|| text.into()))
    }

    /// The effective sample size that every share must reach.
    pub fn ess(&self) -> usize {
        self.ess.unwrap_or(1000)
    }

    /// The seed of the random numbers.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }
}

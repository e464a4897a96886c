//! Samplers.

use crate::error::{Error, Result};
use crate::fit::{Convergence, Draws, Run, Watcher};
use crate::model::Model;
use crate::random::Random;

/// Samples the posterior of `model`.
pub(crate) fn sample(_: &Model, _: Random, _: Watcher<'_>) -> Result<(Draws, Run, Convergence)> {
    Err(Error::Failed("no sampler is built yet".into()))
}

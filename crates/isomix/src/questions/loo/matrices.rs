//! Draws for each mixture, as R's `loo` and ArviZ take them.

use crate::error::{Error, Result};
use crate::fit::{Draws, Fit, Watcher};
use crate::posterior::{Thinned, in_study_order, map_all};

/// The most numbers in one matrix.
const MOST_VALUES: usize = 500_000_000;

/// Draws of one or more quantities for each mixture, in the order of the study's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawMatrix {
    /// The draws of each quantity, chain after chain.
    pub draws: usize,
    /// The number of mixtures.
    pub mixtures: usize,
    /// An array of draws × mixtures (× tracers) in R's order: the draw changes fastest.
    pub values: Vec<f64>,
}

/// The log-likelihood of each mixture at each draw, in the data's units.
///
/// With `draws`, at most that many are used, evenly spaced. Levels of `by` whose chains are longer
/// than the shortest are thinned in the same way.
pub fn log_likelihood(fit: &Fit, draws: Option<usize>, watcher: Watcher<'_>) -> Result<DrawMatrix> {
    let (draws, mixtures) = (common_draws(fit, draws, 1)?, fit.study.mixtures.len());
    let parts = map_all(&fit.parts, |part| Thinned::new(part, draws).log_likelihoods(watcher, |logs| logs));
    let values = in_study_order(fit, parts.into_iter().collect::<Result<_>>()?).concat();
    Ok(DrawMatrix { draws, mixtures, values })
}

/// A replicate of every tracer of each mixture at the same draws as [`log_likelihood`]. The replicate
/// of a summary row is a mean of as many mixtures.
pub fn posterior_predictive(fit: &Fit, draws: Option<usize>, watcher: Watcher<'_>) -> Result<DrawMatrix> {
    let tracers = fit.study.tracers.len();
    let draws = common_draws(fit, draws, tracers)?;
    let parts = map_all(&fit.parts, |part| Thinned::new(part, draws).replicates(watcher));
    let rows = in_study_order(fit, parts.into_iter().collect::<Result<_>>()?);
    let values = (0..tracers).flat_map(|j| rows.iter().flat_map(move |row| &row[j])).copied().collect();
    Ok(DrawMatrix { draws, mixtures: rows.len(), values })
}

fn common_draws(fit: &Fit, wanted: Option<usize>, width: usize) -> Result<usize> {
    let fewest = fit.parts.iter().map(|part| part.draws.len()).chain(wanted).min().unwrap_or(0);
    let (draws, per_draw) = ((fewest / Draws::CHAINS).max(1) * Draws::CHAINS, fit.study.mixtures.len() * width);
    if draws * per_draw > MOST_VALUES {
        let found = format!("{draws} draws of every mixture are too many to hold");
        return Err(Error::input("", found, format!("Ask for at most {} `draws`.", MOST_VALUES / per_draw)));
    }
    Ok(draws)
}

//! Finds the separate modes of a posterior, and jumps between them.

mod jumps;
mod laplace;
mod lbfgs;
mod map;
mod maxima;
mod search;

use fearless_simd::Simd;

pub use jumps::Jumps;
pub use laplace::{Mode, distinguish, rivals, start};
pub use maxima::{maximise_trial, randomise};

use crate::chains::Chains;
use crate::progress::{Result, Watcher};
use search::Search;

/// What the search for modes found.
pub struct Found {
    /// The largest first.
    pub modes: Vec<Mode>,
    /// Whether it has likely missed a larger one.
    pub unexplored: bool,
}

/// Searches for modes, and lets the target choose the coordinates that suit them.
pub fn find<S: Simd>(chains: &mut Chains<'_, S>, watcher: Watcher<'_>) -> Result<Found> {
    chains.density.target.set_searching(true);
    let search = Search::new(chains, watcher)?;
    let mut modes = distinguish(chains, &search.maxima);
    let mut centres: Vec<_> = modes.iter().map(|mode| mode.centre.clone()).collect();
    if chains.density.target.reparameterise(&mut centres, rivals(&modes)) {
        match maxima::maximise_from(chains, &centres, watcher)?.as_slice() {
            // The new coordinates can fail far out, where the first ones cannot.
            [] => chains.density.target.reset(),
            maxima => modes = distinguish(chains, maxima),
        }
    }
    chains.density.target.set_searching(false);
    Ok(Found { modes, unexplored: search.has_failed() })
}

/// Adds the modes that are uphill of the chains and not yet among `modes`. The chains stay where they are.
pub fn add_nearest<S: Simd>(chains: &mut Chains<'_, S>, modes: &mut Vec<Mode>, watcher: Watcher<'_>) -> Result<()> {
    let current = chains.current.clone();
    chains.trial.clone_from(&current);
    chains.density.target.set_searching(true);
    let maxima = maximise_trial(chains, watcher)?;
    laplace::extend(chains, modes, &maxima);
    chains.density.target.set_searching(false);
    chains.current = current;
    Ok(())
}

//! Ways to read the draws of a fit.

use isomix_mcmc::{Draws, Pull};

/// The indices of `length` evenly spaced draws from each chain, out of `total` in all chains.
pub(crate) fn spaced(total: usize, length: usize) -> impl Iterator<Item = usize> {
    let full = total / Draws::CHAINS;
    // In a browser the product can pass the 32 bits of a `usize`.
    let place = move |index: usize| (index as u64 * full as u64 / length as u64) as usize;
    (0..Draws::CHAINS).flat_map(move |chain| (0..length).map(move |index| chain * full + place(index)))
}

/// About `count` of some draws, evenly spaced within each chain.
pub(crate) fn thinned<T: Copy>(draws: &[T], count: usize) -> Vec<T> {
    if count == draws.len() {
        return draws.to_vec();
    }
    spaced(draws.len(), count / Draws::CHAINS).map(|draw| draws[draw]).collect()
}

/// How hard the mixtures pull, as a normal score. Where the model is right, a pull has the variance `H + H²` over
/// studies and at least `H²` over the draws, for an information `H`. A pull that is too weak to move its parameter
/// has no high score, however steady it is.
pub(super) fn score(pull: &Pull) -> f64 {
    pull.mean / (pull.sd * (1.0 + pull.sd)).max(0.25).sqrt()
}

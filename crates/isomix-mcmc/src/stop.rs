//! When there are enough draws.

use crate::constants::RHAT_LIMIT;
use crate::diagnostics::Summariser;
use crate::draws::Draws;

/// A stopping rule.
pub trait Stop {
    /// The most effective draws that it asks of any quantity.
    fn ess(&self) -> f64;

    /// By what factor the chains must grow to meet the rule: at most 1 when they do. The sampler's last call is
    /// with the draws that it returns.
    fn shortfall(&mut self, draws: &Draws) -> f64;

    /// The most draws that a chain may keep. Longer runs are thinned.
    fn longest_chain(&self) -> usize {
        usize::MAX
    }
}

/// By what factor chains with this `ess` and `rhat` must grow to have the `wanted` ESS and an R-hat within the limit.
/// R-hat − 1 falls as one over their length.
pub fn shortfall(wanted: f64, ess: f64, rhat: f64) -> f64 {
    (wanted / ess).max((rhat - 1.0) / (RHAT_LIMIT - 1.0)).max(0.0)
}

/// Stops when every parameter has this bulk and tail ESS, and an R-hat within the limit.
#[derive(Debug, Clone, Copy)]
pub struct UntilEss(pub f64);

impl Stop for UntilEss {
    fn ess(&self) -> f64 {
        self.0
    }

    fn shortfall(&mut self, draws: &Draws) -> f64 {
        let mut summariser = Summariser::new(Draws::CHAINS, draws.chain_length());
        let of = |column: &Vec<f64>| match summariser.summarise(column) {
            summary if summary.ess_bulk.is_nan() => f64::INFINITY,
            summary => shortfall(self.0, summary.ess_bulk.min(summary.ess_tail), summary.rhat),
        };
        draws.parameters.iter().map(of).fold(0.0, f64::max)
    }
}

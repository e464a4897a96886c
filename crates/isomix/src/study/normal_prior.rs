//! simmr's prior: the shares are the softmax of independent normal variables.

use serde::{Deserialize, Serialize};

use crate::base::text::readable;
use crate::random::Random;

/// The mean and the SD of each source's normal variable.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NormalPrior {
    /// By source.
    pub means: Vec<f64>,
    /// By source.
    pub sds: Vec<f64>,
}

impl NormalPrior {
    /// simmr's default.
    pub fn standard(sources: usize) -> Self {
        Self { means: vec![0.0; sources], sds: vec![1.0; sources] }
    }

    /// A draw of the variables.
    pub(crate) fn draw(&self, random: &mut Random) -> Vec<f64> {
        self.means.iter().zip(&self.sds).map(|(mean, sd)| mean + sd * random.normal()).collect()
    }

    /// The log density, up to a constant, of the shares that are not zero. With `d = ln p − mean` and
    /// `w = 1 / SD²` it is `−Σ ln p − (Σ w d² − (Σ w d)² / Σ w) / 2`.
    pub(crate) fn log_density(&self, shares: &[f64]) -> f64 {
        let (mut logs, mut total, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for ((&share, mean), sd) in
            shares.iter().zip(&self.means).zip(&self.sds).filter(|((share, _), _)| **share > 0.0)
        {
            let (log, weight) = (libm::log(share), sd.powi(-2));
            (logs, total) = (logs + log, total + weight);
            (sum, squares) = (sum + weight * (log - mean), squares + weight * (log - mean).powi(2));
        }
        -logs - 0.5 * (squares - sum * sum / total)
    }

    /// Its variables, for a sentence.
    pub fn describe(&self, sources: &[String]) -> String {
        if *self == Self::standard(sources.len()) {
            return "independent standard normal variables".into();
        }
        let each = |k: usize| format!("{} ± {} for {}", readable(self.means[k]), readable(self.sds[k]), sources[k]);
        format!(
            "independent normal variables (mean ± SD: {})",
            (0..sources.len()).map(each).collect::<Vec<_>>().join(", ")
        )
    }
}

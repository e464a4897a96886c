//! The centre and scale of each tracer, on which the priors are stated.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::study::Study;

/// What is subtracted from each tracer, and what it is then divided by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The centre by tracer.
    pub centre: Vec<f64>,
    /// The SD by tracer.
    pub sd: Vec<f64>,
}

/// A running weighted mean and sum of squares.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pool {
    pub count: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Pool {
    /// Adds `count` values with the given mean and sum of squares around it.
    pub fn add(&mut self, count: f64, mean: f64, squares: f64) {
        let step = mean - self.mean;
        self.count += count;
        self.mean += step * (count / self.count);
        self.squares += squares + count * step * (mean - self.mean);
    }
}

impl Scale {
    /// The mean and SD of mixtures and sources pooled. A known source counts twice.
    pub fn of(study: &Study) -> Result<Self> {
        let mut scale = Self { centre: Vec::new(), sd: Vec::new() };
        for (j, tracer) in study.tracers.iter().enumerate() {
            let mut pool = mixtures_pool(study, j);
            for profile in &study.profiles {
                let (mean, sd, n) = profile.data.moments(j, study.tracers.len());
                let n = if n.is_nan() { 2.0 } else { n };
                pool.add(n, mean, (n - 1.0) * sd * sd);
            }
            let sd = (pool.squares / (pool.count - 1.0)).sqrt();
            if sd == 0.0 {
                return Err(Error::input(
                    format!("tracer `{tracer}`"),
                    "it has the same value in every mixture and source, so it says nothing about the shares",
                    "Leave it out with the `tracers` setting.",
                ));
            }
            if !(1e-100..1e100).contains(&sd) {
                return Err(Error::input(
                    format!("tracer `{tracer}`"),
                    "its values are too large or too small to compute with",
                    "Check them for a typing error, or change their unit.",
                ));
            }
            scale.centre.push(pool.mean);
            scale.sd.push(sd);
        }
        Ok(scale)
    }

    /// A value of tracer `j` in standardised units.
    pub fn standardise(&self, j: usize, value: f64) -> f64 {
        (value - self.centre[j]) / self.sd[j]
    }
}

/// Tracer `j` of all mixtures together.
pub(crate) fn mixtures_pool(study: &Study, j: usize) -> Pool {
    let mut pool = Pool::default();
    for row in 0..study.mixtures.len() {
        let value = study.mixture(row)[j];
        if !value.is_nan() {
            pool.add(study.mixtures.count(row), value, study.spread_within(row, j).1);
        }
    }
    pool
}

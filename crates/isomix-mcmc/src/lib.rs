//! Self-tuning Hamiltonian Monte Carlo, with four chains in one vector register.
//!
//! The sampler meets a model through three traits: a [`Target`] gives the log density, a [`Move`] adds
//! proposals of the model's own, and a [`Stop`] says how many more draws are needed. [`sample`] searches for
//! modes, chooses coordinates, warms up, and samples in growing rounds. It reads no clock, so a seed decides
//! the result. The methods are in `docs/sampler.md`.
//!
//! ```
//! use fearless_simd::Simd;
//! use isomix_mcmc::lanes::{Lanes, with_lanes};
//! use isomix_mcmc::random::Random;
//! use isomix_mcmc::{Chains, Layout, Need, Target, UntilEss, sample, unwatched};
//!
//! struct Normal;
//!
//! impl<S: Simd> Target<S> for Normal {
//!     fn layout(&self) -> Layout {
//!         Layout::new(1)
//!     }
//!
//!     fn evaluate(&mut self, _: S, x: &[Lanes<S>], gradient: &mut [Lanes<S>], _: Need) -> Lanes<S> {
//!         gradient[0] = 3.0 - x[0];
//!         gradient[0] * gradient[0] * -0.5
//!     }
//! }
//!
//! let (draws, _) = with_lanes!(simd => {
//!     sample(Chains::new(simd, &mut Normal, Random::new(1, 0)), None, &mut UntilEss(1000.0), &unwatched)
//! })?;
//! let mean = draws.parameters[0].iter().sum::<f64>() / draws.len() as f64;
//! assert!((mean - 3.0).abs() < 0.15);
//! # Ok::<(), isomix_mcmc::Error>(())
//! ```

mod adapt;
mod branch;
mod chains;
mod constants;
mod cut;
pub mod diagnostics;
mod draws;
mod hmc;
mod kernel;
pub mod lanes;
mod modes;
mod progress;
pub mod random;
mod run;
mod sampling;
mod stop;
mod target;
mod walls;

pub use chains::{Chains, Point};
pub use constants::{RHAT_LIMIT, TOLERATED_DIVERGENCES};
pub use draws::{Draws, Pull, Recorder, Run};
pub use hmc::eigen;
pub use kernel::Move;
pub use progress::{Error, Progress, Watcher, report, unwatched};
pub use run::sample;
pub use stop::{Stop, UntilEss, shortfall};
pub use target::{Join, Layout, Need, Target};
pub use walls::{Wall, Walls};

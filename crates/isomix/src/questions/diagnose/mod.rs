//! `diagnose`: whether the model describes its mixtures.

mod answer;
mod conflict;
mod lack_of_fit;
mod misfit;
mod strain;
mod surprise;

pub(crate) use answer::check_draws;
pub use answer::{DiagnoseOptions, diagnose};
pub(crate) use misfit::{excess_spread, misfit_warnings, unexplained_limit};
pub(crate) use surprise::Surprise;

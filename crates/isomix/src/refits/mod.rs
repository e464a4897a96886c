//! Fits of studies other than the user's own, for the questions that alter a study or simulate one.

mod alter;
mod batch;

pub(crate) use alter::{summarised, with_tracers, without_source};
pub(crate) use batch::run_all;

//! `summary`: the tables and notes of a fit, and sums of its shares.

mod answer;
mod chains;
mod draws;
mod findings;
mod overview;
mod tables;
mod understood;

pub use answer::{SummaryOptions, summary, summary_draws};
pub use chains::{Posterior, Scalar, posterior};
pub use draws::{draws_table, parameter_draws_table, write_draws};
pub use findings::findings;
pub use overview::{fit_answer, fit_notes};
pub use tables::{FIT_TABLES, fit_table};
pub use understood::understood_notes;

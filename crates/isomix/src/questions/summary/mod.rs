//! `summary`: the tables and notes of a fit, and sums of its shares.

mod answer;
mod draws;
mod findings;
mod overview;
mod tables;
mod understood;

pub use answer::{SummaryOptions, summary};
pub use draws::{draws_table, group_draws, parameter_draws_table};
pub use findings::findings;
pub use overview::{fit_answer, fit_notes};
pub use tables::{FIT_TABLES, fit_table};
pub use understood::understood_notes;

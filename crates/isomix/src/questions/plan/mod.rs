//! `plan`: whether more data would help.

mod answer;
mod outcomes;
mod scenario;

pub use answer::{PlanOptions, plan};

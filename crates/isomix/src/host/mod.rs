//! What the R and Python packages both need from the library.
//!
//! Every call from a package that computes anything goes through [`run`], even a quick one: outside it the
//! library would start rayon's global pool, and a forked child would wait for ever on threads that it lacks.

mod asking;
mod language;
mod posterior;
#[cfg(test)]
mod tests;
mod worker;

pub use asking::answer;
pub use language::Language;
pub use posterior::{Posterior, Scalar, posterior};
pub use worker::{progress_line, run};

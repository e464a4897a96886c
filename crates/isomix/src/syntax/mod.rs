//! Formulas as text and as lists of terms, before they meet any data.

mod calls;
pub mod expression;
mod lexer;
pub mod parser;
pub mod terms;

pub(crate) use lexer::quoted;
pub use parser::{columns, possible_slopes};

//! `variation`: how specialised and how alike the diets are, and where their variation lies.

mod answer;
mod components;
mod indices;

pub use answer::{VariationOptions, variation};

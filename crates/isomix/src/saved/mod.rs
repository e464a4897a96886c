//! A fit as bytes, and back.

mod format;
mod soundness;
mod tally;

pub use format::{FORMAT_VERSION, MAGIC, from_bytes, read_fit, to_bytes, write_fit};
pub use tally::Tally;

//! The values that settings and the options of questions take.

mod amounts;

pub(crate) use amounts::{join, positive};

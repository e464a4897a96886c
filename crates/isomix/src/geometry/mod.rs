//! What the sources can make, and what the tracers can tell apart, found without sampling.

mod batch;
mod check;
mod equations;
mod findings;
mod outside;
mod placement;
mod polygons;
mod refusal;
mod separation;
mod space;

pub(crate) use batch::{Batch, batches, source_columns};
pub use check::check;
pub use outside::warnings;
pub use placement::{Placement, placements};

pub(crate) use refusal::{has_refused_levels, without_refused};
pub(crate) use space::correlations;

pub use crate::diagnostics::chi_squared_tail;

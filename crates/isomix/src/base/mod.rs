//! Small tools that know nothing of mixing models.

pub mod dates;
pub mod error;
pub mod hull;
pub mod limits;
pub mod names;
pub mod parallel;
pub mod sorting;
pub mod text;
pub mod vector;

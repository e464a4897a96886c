//! Small tools that know nothing of mixing models.

pub mod text;
pub mod vector;

//! What a manuscript says of a fit: its methods, the works that they cite, and how to cite isomix.

mod discrimination;
mod paragraph;
mod references;

pub use paragraph::{Methods, methods};
pub use references::Citation;

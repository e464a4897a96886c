//! Text that is measured with the font that will draw it.

mod fonts;
mod line;
#[cfg(feature = "host")]
mod system;
mod wrap;

pub use fonts::{EMBEDDED, Font};
pub use line::{Glyph, Line};
pub use wrap::Block;

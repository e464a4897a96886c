//! Fonts, and the one that is embedded.

use std::sync::LazyLock;

use rustybuzz::Face;

/// Arimo, cut down to Latin, Greek and Cyrillic.
pub const EMBEDDED: &[u8] = include_bytes!("../../font/Arimo-Regular.ttf");

/// A font that stays loaded until the program ends.
pub struct Font {
    /// The PostScript name.
    pub name: String,
    /// The font file.
    pub data: &'static [u8],
    /// Its place in a file that has several.
    pub index: u32,
    /// The parsed font.
    pub face: Face<'static>,
}

impl Font {
    /// The embedded font.
    pub fn embedded() -> &'static Self {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font::parse("Arimo", EMBEDDED, 0).expect("the embedded font is a valid font"));
        &FONT
    }

    /// The font that draws `character`. The system's fonts are read only when the embedded one lacks it.
    pub fn covering(character: char) -> Option<&'static Self> {
        let found = Some(Self::embedded()).filter(|font| font.has(character));
        #[cfg(feature = "host")]
        let found = found.or_else(|| super::system::covering(character));
        found
    }

    pub(super) fn parse(name: &str, data: &'static [u8], index: u32) -> Option<Self> {
        Some(Self { name: name.into(), data, index, face: Face::from_slice(data, index)? })
    }

    /// Whether it has a glyph for `character`.
    pub fn has(&self, character: char) -> bool {
        self.face.glyph_index(character).is_some()
    }

    /// A length in the font's own units, in ems.
    pub fn ems(&self, units: impl Into<f64>) -> f64 {
        units.into() / f64::from(self.face.units_per_em())
    }
}

impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

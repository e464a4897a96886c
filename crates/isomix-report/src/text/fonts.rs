//! The embedded font, and the system's fonts for the scripts that it lacks.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustybuzz::Face;
use rustybuzz::ttf_parser;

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
        static SYSTEM: LazyLock<Mutex<System>> = LazyLock::new(|| Mutex::new(System::new()));
        if Self::embedded().has(character) {
            return Some(Self::embedded());
        }
        SYSTEM.lock().unwrap_or_else(PoisonError::into_inner).covering(character)
    }

    fn parse(name: &str, data: &'static [u8], index: u32) -> Option<Self> {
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

struct System {
    database: fontdb::Database,
    /// Upright, regular, sans-serif faces first.
    preferred: Vec<(fontdb::ID, String)>,
    loaded: HashMap<fontdb::ID, &'static Font>,
    found: HashMap<char, Option<&'static Font>>,
}

impl System {
    fn new() -> Self {
        let mut database = fontdb::Database::new();
        database.load_system_fonts();
        let mut faces: Vec<_> = database.faces().collect();
        faces.sort_by_key(|face| {
            let unusual = (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced);
            (unusual, !face.post_script_name.contains("Sans"), &face.post_script_name)
        });
        // Apple's LastResort has a placeholder for every character.
        faces.retain(|face| !face.post_script_name.contains("LastResort"));
        let preferred = faces.iter().map(|face| (face.id, face.post_script_name.clone())).collect();
        Self { database, preferred, loaded: HashMap::new(), found: HashMap::new() }
    }

    fn covering(&mut self, character: char) -> Option<&'static Font> {
        if let Some(font) = self.found.get(&character) {
            return *font;
        }
        let font = self.search(character);
        *self.found.entry(character).or_insert(font)
    }

    fn search(&mut self, character: char) -> Option<&'static Font> {
        let outlines = |data: &[u8], index| {
            let face = ttf_parser::Face::parse(data, index).ok()?;
            face.tables()
                .cff2
                .is_none()
                .then(|| face.glyph_index(character))?
                .and_then(|id| face.glyph_bounding_box(id))
        };
        let draws = |(id, _): &&(fontdb::ID, String)| self.database.with_face_data(*id, outlines).flatten().is_some();
        let (id, name) = self.preferred.iter().find(draws)?;
        if !self.loaded.contains_key(id) {
            let font = self.database.with_face_data(*id, |data, index| Font::parse(name, data.to_vec().leak(), index));
            self.loaded.insert(*id, Box::leak(Box::new(font??)));
        }
        self.loaded.get(id).copied()
    }
}

//! The system's fonts, for the scripts that the embedded one lacks.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustybuzz::ttf_parser;

use super::fonts::Font;

/// The font that draws `character`. The fonts are read on the first call.
pub fn covering(character: char) -> Option<&'static Font> {
    static SYSTEM: LazyLock<Mutex<System>> = LazyLock::new(|| Mutex::new(System::new()));
    SYSTEM.lock().unwrap_or_else(PoisonError::into_inner).covering(character)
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

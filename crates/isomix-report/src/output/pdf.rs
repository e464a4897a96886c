//! PDF, with text as text and the glyphs that it uses embedded.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use isomix::{Error, Result};
use pdf_writer::types::{CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use rustybuzz::ttf_parser::GlyphId;
use subsetter::GlyphRemapper;

use crate::scene::{DASHES, Form, INK, Label, Paint, Scene};
use crate::text::{Font, Glyph};

const IDENTITY: SystemInfo<'static> = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The glyphs that the page takes from one font, with the text that each stands for.
struct Subset {
    font: &'static Font,
    numbers: GlyphRemapper,
    meanings: BTreeMap<u16, String>,
}

/// A page that is being drawn, and what it will need.
struct Page {
    content: Content,
    opacities: Vec<f64>,
    subsets: Vec<Subset>,
}

/// The file: one page of the figure's size.
pub fn encode(scene: &Scene, title: &str) -> Result<Vec<u8>> {
    let [width, height] = scene.size.map(|length| (length * scene.scale) as f32);
    let mut page = Page { content: Content::new(), opacities: Vec::new(), subsets: Vec::new() };
    page.content.transform([scene.scale as f32, 0.0, 0.0, -scene.scale as f32, 0.0, height]);
    page.content.set_line_join(LineJoinStyle::RoundJoin);
    for alike in scene.shapes.chunk_by(|a, b| a.1 == b.1) {
        page.set_paint(alike[0].1);
        alike.iter().for_each(|(form, paint)| page.draw(form, paint));
    }
    page.set_paint(Paint::line(INK, 1.0));
    scene.labels.iter().for_each(|label| page.write(label));

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, tree, leaf, contents, info] = [(); 5].map(|()| next.bump());
    let fonts = page.subsets.iter().map(|subset| subset.embed(&mut pdf, &mut next)).collect::<Result<Vec<Ref>>>()?;
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([leaf]).count(1);
    pdf.document_info(info).title(TextStr(title)).producer(TextStr("isomix"));
    pdf.stream(contents, &deflate(&page.content.finish())?).filter(Filter::FlateDecode);
    let mut leaf = pdf.page(leaf);
    leaf.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
    let mut resources = leaf.resources();
    let mut named = resources.fonts();
    fonts.iter().enumerate().for_each(|(index, font)| _ = named.pair(Name(&resource(index)), font));
    named.finish();
    let mut states = resources.ext_g_states();
    for (index, &opacity) in page.opacities.iter().enumerate() {
        states
            .insert(Name(&resource(index)))
            .dict()
            .pair(Name(b"CA"), opacity as f32)
            .pair(Name(b"ca"), opacity as f32);
    }
    states.finish();
    resources.finish();
    leaf.finish();
    Ok(pdf.finish())
}

/// The name of a font or an opacity among the page's resources.
fn resource(index: usize) -> Vec<u8> {
    format!("R{index}").into_bytes()
}

fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).map_err(|error| Error::Failed(error.to_string()))
}

/// The index of the first item that `is` it, which is added if there is none.
fn index_of<T>(items: &mut Vec<T>, is: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(is).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}

impl Page {
    fn set_paint(&mut self, paint: Paint) {
        let [red, green, blue] = paint.colour.map(|channel| f32::from(channel) / 255.0);
        let state = index_of(&mut self.opacities, |opacity| *opacity == paint.opacity, || paint.opacity);
        self.content.set_parameters(Name(&resource(state)));
        self.content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        self.content.set_line_width(paint.stroke.unwrap_or(1.0) as f32);
        self.content.set_dash_pattern(DASHES.into_iter().filter(|_| paint.dashed), 0.0);
    }

    fn draw(&mut self, form: &Form, paint: &Paint) {
        let short = |length: f64| ((length * 100.0).round() / 100.0) as f32;
        match form {
            // A dot is a line of no length with round ends, in a quarter of the bytes.
            Form::Circle([x, y], radius) if paint.stroke.is_none() && *radius < 1.5 => {
                self.content.save_state().set_line_cap(LineCapStyle::RoundCap).set_line_width(short(2.0 * radius));
                self.content.move_to(short(*x), short(*y)).line_to(short(*x), short(*y)).stroke().restore_state();
                return;
            }
            Form::Open(points) | Form::Closed(points) => {
                for (index, [x, y]) in points.iter().map(|point| point.map(short)).enumerate() {
                    _ = if index == 0 { self.content.move_to(x, y) } else { self.content.line_to(x, y) };
                }
            }
            Form::Circle([x, y], radius) => {
                self.content.move_to(short(x + radius), short(*y));
                // A quarter of a circle is a cubic whose handles are 0.5523 radii long.
                for (c, s) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
                    let turned =
                        |[u, v]: [f64; 2]| [x + radius * (u * c - v * s), y + radius * (u * s + v * c)].map(short);
                    let [a, b, end] = [[1.0, 0.5523], [0.5523, 1.0], [0.0, 1.0]].map(turned);
                    self.content.cubic_to(a[0], a[1], b[0], b[1], end[0], end[1]);
                }
            }
        }
        match (paint.stroke, form) {
            (None, _) => self.content.fill_nonzero(),
            (_, Form::Open(_)) => self.content.stroke(),
            _ => self.content.close_and_stroke(),
        };
    }

    /// Glyphs that simply follow each other make one string, so that an illustrator can edit them as a word.
    fn write(&mut self, label: &Label) {
        let follows = |a: &Glyph, b: &Glyph| {
            a.font == b.font && a.at[1] == b.at[1] && (a.at[0] + advance(a.font, a.id) - b.at[0]).abs() < 1e-6
        };
        self.content.begin_text();
        for run in label.line.glyphs.chunk_by(follows) {
            let font = run[0].font;
            let new = || Subset { font, numbers: GlyphRemapper::new(), meanings: BTreeMap::new() };
            let index = index_of(&mut self.subsets, |subset| subset.font == font, new);
            let mut codes = Vec::new();
            for glyph in run {
                let number = self.subsets[index].numbers.remap(glyph.id);
                self.subsets[index]
                    .meanings
                    .entry(number)
                    .or_insert_with(|| label.line.text[glyph.bytes.clone()].into());
                codes.extend(number.to_be_bytes());
            }
            self.content.set_font(Name(&resource(index)), label.size as f32);
            self.content.set_text_matrix(label.matrix(&run[0], 1.0 / label.size)).show(Str(&codes));
        }
        self.content.end_text();
    }
}

/// A glyph's own width in ems.
fn advance(font: &Font, id: u16) -> f64 {
    font.ems(font.face.glyph_hor_advance(GlyphId(id)).unwrap_or(0))
}

impl Subset {
    /// Writes the font's objects and returns the one that the page names.
    fn embed(&self, pdf: &mut Pdf, next: &mut Ref) -> Result<Ref> {
        let [whole, descendant, descriptor, meanings, file] = [(); 5].map(|()| next.bump());
        let (font, face) = (self.font, &self.font.face);
        let data = subsetter::subset(font.data, font.index, &self.numbers)
            .map_err(|error| Error::Failed(format!("cannot embed the font {}: {error}", font.name)))?;
        let name = format!("{}+{}", self.tag(), font.name);
        let (name, is_cff) = (Name(name.as_bytes()), face.tables().glyf.is_none());
        let encoding = Name(b"Identity-H");
        pdf.type0_font(whole)
            .base_font(name)
            .encoding_predefined(encoding)
            .descendant_font(descendant)
            .to_unicode(meanings);

        let mut glyphs = pdf.cid_font(descendant);
        glyphs.subtype(if is_cff { CidFontType::Type0 } else { CidFontType::Type2 });
        glyphs.base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        glyphs.widths().consecutive(0, self.numbers.remapped_gids().map(|id| 1000.0 * advance(font, id) as f32));
        if !is_cff {
            glyphs.cid_to_gid_map_predefined(Name(b"Identity"));
        }
        glyphs.finish();

        let (units, bounds) = (|length: i16| 1000.0 * font.ems(length) as f32, face.global_bounding_box());
        let mut about = pdf.font_descriptor(descriptor);
        about.name(name).flags(FontFlags::SYMBOLIC).italic_angle(0.0).stem_v(80.0);
        about.bbox(Rect::new(units(bounds.x_min), units(bounds.y_min), units(bounds.x_max), units(bounds.y_max)));
        about.ascent(units(face.ascender())).descent(units(face.descender()));
        about.cap_height(units(face.capital_height().unwrap_or(face.ascender())));
        _ = if is_cff { about.font_file3(file) } else { about.font_file2(file) };
        about.finish();

        let mut map = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        for (&number, text) in self.meanings.iter().filter(|(number, _)| **number != 0) {
            map.pair_with_multiple(number, text.chars());
        }
        pdf.stream(meanings, &map.finish());
        let packed = deflate(&data)?;
        let mut stream = pdf.stream(file, &packed);
        stream.filter(Filter::FlateDecode);
        _ = if is_cff {
            stream.pair(Name(b"Subtype"), Name(b"OpenType"))
        } else {
            stream.pair(Name(b"Length1"), data.len() as i32)
        };
        Ok(whole)
    }

    /// Six letters that differ between subsets, so that figures can be merged into one document.
    fn tag(&self) -> String {
        let hash =
            self.numbers.remapped_gids().fold(0u64, |hash, id| hash.wrapping_mul(1_000_003).wrapping_add(id.into()));
        (0..6).map(|place| char::from(b'A' + (hash / 26u64.pow(place) % 26) as u8)).collect()
    }
}

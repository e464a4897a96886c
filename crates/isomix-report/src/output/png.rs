//! PNG, with its resolution recorded.

use isomix::{Error, Result};
use rustybuzz::ttf_parser::{GlyphId, OutlineBuilder};
use tiny_skia::{Color, FillRule, LineJoin, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use crate::scene::{DASHES, Form, INK, Label, Paint, Scene};
use crate::text::Glyph;

/// A page of A4 at 1,200 dots an inch is just within this.
const MOST_PIXELS: f64 = 150e6;

/// The file, at `dpi` dots an inch.
pub fn encode(scene: &Scene, dpi: f64) -> Result<Vec<u8>> {
    let zoom = scene.scale * dpi / 72.0;
    let [width, height] = scene.size.map(|length| (length * zoom).round());
    let pixmap = (width * height <= MOST_PIXELS).then(|| Pixmap::new(width as u32, height as u32)).flatten();
    let mut pixmap = pixmap.ok_or_else(|| {
        let found = format!("{width} by {height} pixels is more than the limit of {} million", MOST_PIXELS / 1e6);
        Error::input("dpi", found, "Lower it, or write SVG or PDF.")
    })?;
    pixmap.fill(Color::WHITE);
    let transform = Transform::from_scale(zoom as f32, zoom as f32);
    for (path, paint) in scene.shapes.iter().filter_map(|(form, paint)| Some((path(form)?, paint))) {
        draw(&mut pixmap, &path, paint, transform);
    }
    let ink = Paint { colour: INK, opacity: 1.0, stroke: None, dashed: false };
    for label in &scene.labels {
        for path in label.line.glyphs.iter().filter_map(|glyph| outline(label, glyph)) {
            draw(&mut pixmap, &path, &ink, transform);
        }
    }
    compress(&pixmap, dpi).map_err(|error| Error::Failed(format!("cannot encode the PNG: {error}")))
}

fn compress(pixmap: &Pixmap, dpi: f64) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    let per_metre = (dpi / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
    encoder.set_color(png::ColorType::Rgb);
    let mut opaque = Vec::with_capacity(pixmap.data().len());
    pixmap.data().as_chunks::<4>().0.iter().for_each(|pixel| opaque.extend_from_slice(&pixel[..3]));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&opaque)?;
    writer.finish()?;
    Ok(bytes)
}

fn draw(pixmap: &mut Pixmap, path: &Path, paint: &Paint, transform: Transform) {
    let ([red, green, blue], mut brush) = (paint.colour, tiny_skia::Paint::default());
    brush.set_color_rgba8(red, green, blue, (paint.opacity * 255.0).round() as u8);
    match paint.stroke {
        None => pixmap.fill_path(path, &brush, FillRule::Winding, transform, None),
        Some(width) => {
            let dash = paint.dashed.then(|| StrokeDash::new(DASHES.into(), 0.0)).flatten();
            let stroke = Stroke { width: width as f32, line_join: LineJoin::Round, dash, ..Stroke::default() };
            pixmap.stroke_path(path, &brush, &stroke, transform, None);
        }
    }
}

/// A shape as lines and curves, unless it has no extent.
fn path(form: &Form) -> Option<Path> {
    let mut builder = PathBuilder::new();
    match form {
        Form::Circle([x, y], radius) => builder.push_circle(*x as f32, *y as f32, *radius as f32),
        Form::Open(points) | Form::Closed(points) => {
            let ([x, y], rest) = points.split_first()?;
            builder.move_to(*x as f32, *y as f32);
            rest.iter().for_each(|[x, y]| builder.line_to(*x as f32, *y as f32));
        }
    }
    if matches!(form, Form::Closed(_)) {
        builder.close();
    }
    builder.finish()
}

fn outline(label: &Label, glyph: &Glyph) -> Option<Path> {
    let mut pen = Pen(PathBuilder::new());
    glyph.font.face.outline_glyph(GlyphId(glyph.id), &mut pen)?;
    let [a, b, c, d, x, y] = label.matrix(glyph, glyph.font.ems(1));
    pen.0.finish()?.transform(Transform::from_row(a, b, c, d, x, y))
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

//! SVG, with text as text.

use std::fmt::{self, Display};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::layout::MM;
use crate::markup::Escaped;
use crate::scene::{DASHES, Form, INK, Label, Paint, Point, Scene};
use crate::text::EMBEDDED;

/// The CSS rule that carries the embedded font.
pub fn font_face() -> String {
    format!("@font-face{{font-family:Arimo;src:url(data:font/ttf;base64,{})}}", STANDARD.encode(EMBEDDED))
}

/// An `svg` element. It has no ids, so any number can share a page.
pub struct Svg<'a> {
    /// The figure.
    pub scene: &'a Scene,
    /// What a screen reader calls it.
    pub title: &'a str,
    /// Whether it carries the font itself, as a file of its own must.
    pub with_font: bool,
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.scene.size.map(Length);
        let [wide, high] = self.scene.size.map(|length| Length(length * self.scene.scale / MM));
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{wide}mm" height="{high}mm" "#)?;
        writeln!(f, r#"viewBox="0 0 {width} {height}" role="img" aria-label="{}">"#, Escaped(self.title))?;
        if self.with_font {
            writeln!(f, "<style>{}</style>", font_face())?;
        }
        writeln!(f, r##"<rect width="{width}" height="{height}" fill="#fff"/>"##)?;
        for alike in self.scene.shapes.chunk_by(|a, b| a.1 == b.1) {
            write!(f, "<g {}>", alike[0].1)?;
            alike.iter().try_for_each(|(form, _)| form.fmt(f))?;
            writeln!(f, "</g>")?;
        }
        write!(f, r#"<g font-family="Arimo, Arial, Helvetica, sans-serif" fill="{}" "#, Colour(INK))?;
        writeln!(f, r#"text-rendering="geometricPrecision">"#)?;
        self.scene.labels.iter().try_for_each(|label| label.fmt(f))?;
        writeln!(f, "</g></svg>")
    }
}

struct Length(f64);

impl Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 100.0).round() / 100.0).fmt(f)
    }
}

struct Colour([u8; 3]);

impl Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", u32::from_be_bytes([0, self.0[0], self.0[1], self.0[2]]))
    }
}

impl Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (colour, opacity) = (Colour(self.colour), Length(self.opacity));
        let Some(width) = self.stroke else {
            return write!(f, r#"fill="{colour}" fill-opacity="{opacity}""#);
        };
        write!(f, r#"fill="none" stroke="{colour}" stroke-opacity="{opacity}" stroke-width="{}" "#, Length(width))?;
        if self.dashed {
            write!(f, r#"stroke-dasharray="{} {}" "#, DASHES[0], DASHES[1])?;
        }
        write!(f, r#"stroke-linejoin="round""#)
    }
}

impl Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = |points: &[Point], end: &str| {
            write!(f, r#"<path d=""#)?;
            for (index, [x, y]) in points.iter().enumerate() {
                write!(f, "{}{} {}", if index == 0 { 'M' } else { ' ' }, Length(*x), Length(*y))?;
            }
            write!(f, r#"{end}"/>"#)
        };
        match self {
            Self::Open(points) => path(points, ""),
            Self::Closed(points) => path(points, "Z"),
            Self::Circle([x, y], radius) => {
                write!(f, r#"<circle cx="{}" cy="{}" r="{}"/>"#, Length(*x), Length(*y), Length(*radius))
            }
        }
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.at.map(Length);
        let anchor = ["start", "middle", "end"][(2.0 * self.anchor) as usize];
        write!(f, r#"<text x="{x}" y="{y}" font-size="{}" text-anchor="{anchor}""#, Length(self.size))?;
        if self.turned {
            write!(f, r#" transform="rotate(-90 {x} {y})""#)?;
        }
        if self.line.text.contains("  ") {
            write!(f, r#" xml:space="preserve""#)?;
        }
        writeln!(f, ">{}</text>", Escaped(&self.line.text))
    }
}

//! Figures on the page.

use std::panic::{AssertUnwindSafe, catch_unwind};

use isomix::fit::Watcher;
use isomix::plotting::{Exhibit, Figure, figure};
use isomix::questions::Subject;
use isomix::table::{Note, NoteKind};
use isomix::{Error, Fit, Result};

use super::page::{Page, download};
use crate::layout::{MM, arrange};
use crate::markup::Escaped;
use crate::output::{pdf, svg::Svg};
use crate::render::missing_glyphs;

/// The millimetres of a figure that a phone can show with text of a size that can be read.
const PHONE: f64 = 88.0;

/// The report always draws a figure, since a screen can be zoomed: text may shrink to this many points.
const LEAST_TEXT: f64 = 2.0;

/// A figure as markup.
pub struct Drawn {
    pictures: String,
    title: String,
    caption: String,
    links: String,
    /// The characters that no font has.
    pub notes: Vec<Note>,
}

/// The result of `work`, in which even a panic is an error, so that one part cannot take the report down.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Failed("this is a fault in isomix".into())))
}

/// The warning that a part of the report is missing.
pub fn left_out(part: &str, error: &Error) -> Note {
    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Note::new(NoteKind::Warning, "report_incomplete", format!("The report lacks {part}: {cause}"))
}

impl Drawn {
    /// Draws one figure of a fit.
    pub fn new(fit: &Fit, exhibit: &Exhibit, watcher: Watcher<'_>) -> Result<Self> {
        guarded(|| Self::of(&figure(exhibit.name, Subject::Fit(fit), &exhibit.options, watcher)?, exhibit))
    }

    /// The figure is laid out twice, for a page and for a phone, where its panels stand under each other.
    fn of(figure: &Figure, exhibit: &Exhibit) -> Result<Self> {
        let scene = |width: f64| arrange(figure, width * MM, None, 1.0, LEAST_TEXT);
        let (wide, title) = (scene(figure.grid.width)?, &figure.title);
        let picture = |class: &str, scene| {
            let svg = Svg { scene, title, with_font: false };
            format!(r#"<div class="{class}" style="--mm:{}">{svg}</div>"#, figure.grid.width)
        };
        let narrow = (figure.grid.width > PHONE).then(|| scene(PHONE).ok()).flatten();
        let file = crate::saving::file_stem(exhibit);
        let pdf = download("PDF", &format!("{file}.pdf"), "application/pdf", &pdf::encode(&wide, title)?);
        Ok(Self {
            pictures: match &narrow {
                Some(narrow) => picture("picture wide", &wide) + &picture("picture narrow", narrow),
                None => picture("picture", &wide),
            },
            title: title.clone(),
            caption: figure.caption.clone(),
            links: format!(
                r#"Download <a download="{}.svg" href="data:," class="svg">SVG</a> or {pdf}"#,
                Escaped(&file)
            ),
            notes: missing_glyphs(&wide).into_iter().collect(),
        })
    }
}

impl Page {
    /// Adds a figure with its number and caption.
    pub fn figure(&mut self, drawn: &Drawn, number: usize) {
        let (title, caption) = (Escaped(&drawn.title), Escaped(&drawn.caption));
        self.markup(format_args!(
            r#"<figure>{}<figcaption><b>Figure {number}. {title}.</b> {caption} <span class="links">{}</span></figcaption></figure>"#,
            drawn.pictures, drawn.links
        ));
    }
}

//! The page as it is written. Every piece of text passes through [`Escaped`].

use std::fmt::Display;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use isomix::table::{Note, NoteKind};

use crate::markup::Escaped;
use crate::output::svg::font_face;

/// The browser refuses anything that is not in the file itself.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; font-src data:; img-src data:";

/// HTML so far, and the sections that it has.
#[derive(Default)]
pub struct Page {
    body: String,
    sections: Vec<(&'static str, &'static str)>,
    /// The notes so far, so that none is given twice.
    said: Vec<String>,
}

impl Page {
    /// Adds markup as it is.
    pub fn markup(&mut self, markup: impl Display) {
        self.body += &format!("{markup}\n");
    }

    /// Adds an element that holds only text.
    pub fn text(&mut self, tag: &str, text: &str) {
        self.markup(format_args!("<{tag}>{}</{tag}>", Escaped(text)));
    }

    /// Adds a section, which the contents list.
    pub fn section(&mut self, id: &'static str, title: &'static str, fill: impl FnOnce(&mut Self)) {
        self.sections.push((id, title));
        self.markup(format_args!(r#"<section id="{id}"><h2>{title}</h2>"#));
        fill(self);
        self.markup("</section>");
    }

    /// Adds detail that opens on demand.
    pub fn folded(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        self.markup(format_args!("<details><summary>{}</summary>", Escaped(summary)));
        fill(self);
        self.markup("</details>");
    }

    /// Adds a list of those notes that the page does not have yet.
    pub fn notes<'a>(&mut self, notes: impl IntoIterator<Item = &'a Note>) {
        let mut items = String::new();
        for note in notes {
            if !self.said.contains(&note.text) {
                self.said.push(note.text.clone());
                let start =
                    if note.kind == NoteKind::Warning { r#"<li class="warning"><b>Warning.</b> "# } else { "<li>" };
                items += &format!("{start}{}</li>", with_code(&note.text));
            }
        }
        if !items.is_empty() {
            self.markup(format_args!(r#"<ul class="notes">{items}</ul>"#));
        }
    }

    /// The whole file.
    pub fn finish(self, title: &str, subtitle: &str) -> String {
        let contents: String =
            self.sections.iter().map(|(id, title)| format!(r##"<a href="#{id}">{title}</a>"##)).collect();
        let (title, subtitle, font, body) = (Escaped(title), Escaped(subtitle), font_face(), self.body);
        let (style, script) = (include_str!("report.css"), include_str!("report.js"));
        format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,">
<style id="font">{font}</style>
<style>{style}</style></head>
<body><header><h1>{title}</h1><p>{subtitle}</p><nav>{contents}</nav></header>
<main>{body}</main>
<script>{script}</script></body></html>
"#
        )
    }
}

/// A note's text, with its back-quoted names set as code. With an odd back-quote, all stay as typed.
fn with_code(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return Escaped(text).to_string();
    }
    let piece = |(index, piece)| match index % 2 {
        0 => Escaped(piece).to_string(),
        _ => format!("<code>{}</code>", Escaped(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// A link that saves `bytes` as a file.
pub fn download(label: &str, file: &str, media_type: &str, bytes: &[u8]) -> String {
    format!(r#"<a download="{}" href="data:{media_type};base64,{}">{label}</a>"#, Escaped(file), STANDARD.encode(bytes))
}

//! Figures and the HTML report of isomix.
//!
//! [`render`] draws a figure of [`isomix::plotting`] as SVG, PDF or PNG. [`report`] writes the page, and
//! [`save`] a fit's whole folder with it. Fonts are read on first use, so linking this crate costs a
//! program nothing at its start.

mod html;
mod layout;
mod markup;
mod output;
mod render;
mod saving;
mod scene;
mod text;

pub use html::{Methods, Report, methods, report};
pub use render::{Format, Image, Size, render};
pub use saving::{REPORT_FILE, check_destination, file_stem, save, save_figure};

//! Where everything goes. All text is measured first and given its own room, so that no label can overlap
//! another, leave the page or cover data.

mod frame;
mod legend;
mod marks;
mod ticks;

use isomix::plotting::Figure;
use isomix::{Error, Result};

use crate::scene::Scene;
use frame::Frame;
use legend::Legend;

/// Points in a millimetre.
pub const MM: f64 = 72.0 / 25.4;

/// The size of labels and titles, in points.
pub const TEXT: f64 = 8.0;

/// The size of tick labels and remarks.
const SMALL: f64 = 7.0;

/// The blank edge of the page.
const MARGIN: f64 = 4.0;

/// Lays a figure out on a page of `width` points, as high as it needs unless `height` is given. Where it
/// does not fit, everything shrinks from `scale`, until text would be smaller than `least` points.
pub fn arrange(figure: &Figure, width: f64, height: Option<f64>, scale: f64, least: f64) -> Result<Scene> {
    let scales = std::iter::successors(Some(scale), |scale| Some(scale * 0.96).filter(|scale| scale * TEXT >= least));
    let attempt =
        |scale: f64| Some(Scene { scale, ..page(figure, width / scale, height.map(|height| height / scale))? });
    scales.into_iter().find_map(attempt).ok_or_else(|| {
        let size = height.map_or(String::new(), |height| format!(" by {:.0}", height / MM));
        Error::input(
            "",
            format!("the figure cannot be read at {:.0}{size} mm", width / MM),
            "Make it larger, leave the height out, or show fewer `groups` or `sources`.",
        )
    })
}

fn page(figure: &Figure, width: f64, height: Option<f64>) -> Option<Scene> {
    let inner = width - 2.0 * MARGIN;
    let legend = Legend::new(figure, inner);
    let room = height.map(|height| height - 2.0 * MARGIN - legend.height());
    let fewest = if figure.panels.iter().any(|panel| panel.cell.is_some()) { figure.grid.columns } else { 1 };
    let frame = (fewest..=figure.grid.columns).rev().find_map(|columns| Frame::new(figure, columns, inner, room))?;
    let mut scene = Scene { size: [width, frame.height() + legend.height() + 2.0 * MARGIN], ..Scene::default() };
    let areas = frame.draw(&mut scene, [MARGIN, MARGIN]);
    marks::draw(figure, &areas, &mut scene);
    legend.draw(&mut scene, [MARGIN, MARGIN + frame.height()]);
    Some(scene)
}

/// The greatest of some lengths, or zero.
fn most(lengths: impl IntoIterator<Item = f64>) -> f64 {
    lengths.into_iter().fold(0.0, f64::max)
}

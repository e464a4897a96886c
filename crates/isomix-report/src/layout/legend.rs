//! The legend, which has its own room under the panels.

use isomix::plotting::{Figure, Geom, Key, Layer, Series};

use super::marks::{fill, stroke, symbol};
use super::{TEXT, most};
use crate::scene::{Form, Paint, Point, Scene};
use crate::text::Block;

/// The room of a key, with the space before its name.
const KEY: f64 = 16.0;
const GAP: f64 = 10.0;
const ABOVE: f64 = 7.0;

/// A name with its place, and the series whose key it has unless it is a heading.
struct Entry {
    series: Option<usize>,
    name: Block,
    at: Point,
}

/// The series that have a key, each heading's on rows of their own.
pub struct Legend<'a> {
    figure: &'a Figure,
    entries: Vec<Entry>,
}

impl Entry {
    fn width(&self) -> f64 {
        self.name.width() + self.series.map_or(0.0, |_| KEY)
    }
}

impl<'a> Legend<'a> {
    /// The legend of a figure, at most `width` wide.
    pub fn new(figure: &'a Figure, width: f64) -> Self {
        let mut legend = Self { figure, entries: Vec::new() };
        let keyed: Vec<usize> =
            (0..figure.series.len()).filter(|&index| figure.series[index].key != Key::None).collect();
        let entry = |series, name: &str| Entry { series, name: Block::wrapped(name, TEXT, width - KEY), at: [0.0; 2] };
        for section in keyed.chunk_by(|&a, &b| figure.series[a].heading == figure.series[b].heading) {
            let heading = Some(&figure.series[section[0]].heading).filter(|heading| !heading.is_empty());
            let heading = heading.map(|heading| entry(None, &format!("{heading}:")));
            let named = section.iter().map(|&index| entry(Some(index), &figure.series[index].name));
            legend.add_section(heading, named.collect(), width);
        }
        legend
    }

    /// Adds one centred row if that fits, and otherwise columns under their heading.
    fn add_section(&mut self, heading: Option<Entry>, named: Vec<Entry>, width: f64) {
        let total: f64 = heading.iter().chain(&named).map(|entry| entry.width() + GAP).sum::<f64>() - GAP;
        if total <= width {
            return self.add_row(heading.into_iter().chain(named), (width - total) / 2.0, |entry| entry.width() + GAP);
        }
        let pitch = most(named.iter().map(Entry::width)) + GAP;
        let rows = named.len().div_ceil((((width + GAP) / pitch) as usize).max(1));
        let columns = named.len().div_ceil(rows);
        let left = (width + GAP - pitch * columns as f64) / 2.0;
        if let Some(heading) = heading {
            let left = left.min(width - heading.width());
            self.add_row([heading], left, |_| 0.0);
        }
        let mut named = named.into_iter();
        (0..rows).for_each(|_| self.add_row(named.by_ref().take(columns), left, |_| pitch));
    }

    fn add_row(&mut self, row: impl IntoIterator<Item = Entry>, mut left: f64, pitch: impl Fn(&Entry) -> f64) {
        let top = if self.entries.is_empty() { ABOVE } else { self.height() + 2.0 };
        for entry in row {
            let at = [left, top];
            left += pitch(&entry);
            self.entries.push(Entry { at, ..entry });
        }
    }

    /// The room that it takes.
    pub fn height(&self) -> f64 {
        most(self.entries.iter().map(|entry| entry.at[1] + entry.name.height()))
    }

    /// Draws it from this corner.
    pub fn draw(&self, scene: &mut Scene, corner: Point) {
        for entry in &self.entries {
            let [x, y] = [corner[0] + entry.at[0], corner[1] + entry.at[1]];
            scene.write(&entry.name, [x + entry.width() - entry.name.width(), y], 0.0);
            if let Some(index) = entry.series {
                let has_it = |layer: &&Layer| layer.marks.iter().any(|mark| mark.series == index);
                for layer in self.figure.layers.iter().filter(has_it) {
                    draw_key(scene, &self.figure.series[index], layer, [x + 6.5, y + entry.name.leading() / 2.0]);
                }
            }
        }
    }
}

/// Draws a sample of how a layer shows a series, if it belongs in that kind of key.
fn draw_key(scene: &mut Scene, series: &Series, layer: &Layer, [x, y]: Point) {
    match (layer.geom, series.key) {
        (Geom::Point, _) => {
            let solid = Paint { opacity: 1.0, ..fill(series, layer) };
            symbol(scene, series.shape, [x, y], layer.size.clamp(3.2, 5.5), solid);
        }
        (Geom::Line | Geom::Segment, Key::Line) => {
            let paint = Paint { stroke: Some(layer.size.max(0.9)), opacity: 1.0, ..stroke(series, layer) };
            scene.draw(Form::Open(vec![[x - 6.5, y], [x + 6.5, y]]), paint);
        }
        (Geom::Polygon | Geom::Ribbon | Geom::Rect, Key::Area) => {
            scene.draw(Form::rectangle([x - 6.0, y - 3.5], [x + 6.0, y + 3.5]), fill(series, layer));
        }
        _ => {}
    }
}

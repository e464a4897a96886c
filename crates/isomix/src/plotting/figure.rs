//! What a figure is made of: panels with axes, series with their look, and layers of marks.

use super::about::About;
use super::palette::Shape;
use crate::base::dates::Notation;
use crate::table::Note;

/// The width of a journal's page, in millimetres.
pub(super) const PAGE: f64 = 170.0;

/// Everything that is needed to draw one figure, in the units of its axes.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// A few words that name it. They belong above the caption, not in the picture.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// How its panels are best laid out.
    pub grid: Grid,
    /// The panels, in reading order.
    pub panels: Vec<Panel>,
    /// The columns whose values tell its panels apart.
    pub facets: Vec<&'static str>,
    /// The looks that its marks have, in the legend's order.
    pub series: Vec<Series>,
    /// The layers, bottom first.
    pub layers: Vec<Layer>,
    /// What was left out, and other things to tell the user.
    pub notes: Vec<Note>,
}

/// The layout that suits a figure. Lengths are in millimetres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// The width of the whole figure.
    pub width: f64,
    /// The panels side by side.
    pub columns: usize,
    /// A panel's height over its width; zero when only its named rows set the height.
    pub aspect: f64,
    /// The height of each named row of a vertical axis.
    pub row_height: f64,
    /// The least width at which a panel can be read.
    pub narrowest: f64,
}

/// One pair of axes.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    /// What it shows; may be empty.
    pub title: String,
    /// A remark that goes under the title, so that it covers no data; may be empty.
    pub remark: String,
    /// Its row and column, when the panels form a matrix and cannot be rearranged.
    pub cell: Option<(usize, usize)>,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What all of its marks are about.
    pub(super) about: About,
}

/// What the places on an axis stand for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    /// Numbers.
    #[default]
    Number,
    /// Days since 1970-01-01.
    Date,
    /// Its names, which are one apart.
    Discrete,
}

/// A linear axis.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    /// The typeset label.
    pub label: String,
    /// The column that it shows, such as `share`, `d13C` or `group`.
    pub variable: String,
    /// What its places stand for.
    pub scale: Scale,
    /// The lower end, with its margin.
    pub min: f64,
    /// The upper end, with its margin.
    pub max: f64,
    /// Places with their names. Without them the axis has round numbers.
    pub names: Option<Vec<(f64, String)>>,
}

/// How the legend shows a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// Not at all.
    None,
    /// By its shape.
    Point,
    /// By a line.
    Line,
    /// By a filled box.
    Area,
}

/// The look of some marks.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// The heading that it has there; may be empty.
    pub heading: String,
    /// The column that its name is a level of, such as `source`. It is empty for a look that stands alone, as
    /// that of a prior or a halo does.
    pub variable: String,
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// The shape of its points.
    pub shape: Shape,
    /// Whether its lines are dashed.
    pub dashed: bool,
    /// How the legend shows it.
    pub key: Key,
}

/// What a layer's marks are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Geom {
    /// A shape at `x, y`.
    Point,
    /// The marks of each path joined in order.
    Line,
    /// The marks of each path as the corners of a filled area.
    Polygon,
    /// For each path, the area between `y` and `yend` along `x`.
    Ribbon,
    /// A line from `x, y` to `xend, yend`.
    Segment,
    /// A filled box with corners `x, y` and `xend, yend`.
    Rect,
    /// A label centred on `x, y`.
    Text,
}

/// Marks of one kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    /// What the marks stand for, such as `posterior`.
    pub name: &'static str,
    /// How they are drawn.
    pub geom: Geom,
    /// In points: a shape's diameter, a line's width or the size of text. Areas have no outline.
    pub size: f64,
    /// From 0, unseen, to 1.
    pub opacity: f64,
    /// The marks. Those of one path stand together.
    pub marks: Vec<Mark>,
    /// Whether its marks are the figure's data. All such layers have the same rows.
    pub(super) is_main: bool,
    /// By axis, what a mark's start and end are, such as `q2.5` and `q97.5`, if the axis does not say enough.
    pub(super) columns: [Option<[&'static str; 2]>; 2],
    paths: usize,
}

/// A panel, and what some of its marks are about.
#[derive(Clone)]
pub(super) struct Spot(usize, About);

impl From<usize> for Spot {
    fn from(panel: usize) -> Self {
        Self(panel, About::default())
    }
}

impl From<(usize, &About)> for Spot {
    fn from((panel, about): (usize, &About)) -> Self {
        Self(panel, about.clone())
    }
}

/// A point, a corner, a segment, a box or a label.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    /// The index into [`Figure::panels`].
    pub panel: usize,
    /// The index into [`Figure::series`](field@Figure::series).
    pub series: usize,
    /// The line or area that it belongs to.
    pub path: usize,
    /// `x` and `y`.
    pub at: [f64; 2],
    /// `xend` and `yend`.
    pub end: [f64; 2],
    /// The text of a label.
    pub label: String,
    /// What it is about, besides its panel and series.
    pub(super) about: About,
}

impl Figure {
    pub(super) fn new(title: impl Into<String>, grid: Grid) -> Self {
        let (panels, facets, series, layers, notes) = Default::default();
        Self { title: title.into(), caption: String::new(), grid, panels, facets, series, layers, notes }
    }

    /// With panels that these columns tell apart.
    pub(super) fn faceted(self, columns: &[&'static str]) -> Self {
        Self { facets: columns.into(), ..self }
    }

    /// Adds a panel and returns its index.
    pub(super) fn panel(&mut self, title: impl Into<String>, about: About, x: Axis, y: Axis) -> usize {
        self.panels.push(Panel { title: title.into(), remark: String::new(), cell: None, x, y, about });
        self.panels.len() - 1
    }

    /// The index of a series, which is added if it is new.
    pub(super) fn series(&mut self, series: Series) -> usize {
        self.series.iter().position(|known| *known == series).unwrap_or_else(|| {
            self.series.push(series);
            self.series.len() - 1
        })
    }

    /// Adds sentences to the caption.
    pub(super) fn say(&mut self, sentences: impl AsRef<str>) {
        self.caption = format!("{} {}", self.caption, sentences.as_ref()).trim().into();
    }

    /// The figure with these layers, without the empty ones and the series that none uses.
    pub(super) fn with_layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers = layers.into_iter().filter(|layer| !layer.marks.is_empty()).collect();
        let mut used = vec![false; self.series.len()];
        self.layers.iter().flat_map(|layer| &layer.marks).for_each(|mark| used[mark.series] = true);
        let kept: Vec<usize> = (0..used.len()).filter(|&series| used[series]).collect();
        for mark in self.layers.iter_mut().flat_map(|layer| &mut layer.marks) {
            mark.series = kept.partition_point(|&series| series < mark.series);
        }
        self.series = kept.iter().map(|&series| self.series[series].clone()).collect();
        self
    }
}

impl Grid {
    /// Room for `panels`, at most `most` side by side, in rows that are as even as can be.
    pub(super) fn flowing(panels: usize, most: usize, aspect: f64) -> Self {
        let columns = panels.div_ceil(panels.div_ceil(most).max(1)).max(1);
        Self { width: if columns == 1 { 120.0 } else { PAGE }, columns, aspect, row_height: 4.0, narrowest: 24.0 }
    }
}

impl Axis {
    /// From `min` to `max` exactly.
    pub(super) fn between(label: impl Into<String>, min: f64, max: f64) -> Self {
        let label = label.into();
        Self { variable: label.clone(), label, min, max, ..Self::default() }
    }

    /// Showing this column.
    pub(super) fn of(self, variable: impl Into<String>) -> Self {
        Self { variable: variable.into(), ..self }
    }

    /// With ticks that are written as dates or times, if its values are.
    pub(super) fn written(self, notation: Notation) -> Self {
        let scale = if notation == Notation::Date { Scale::Date } else { Scale::Number };
        Self { scale, names: notation.ticks(self.min, self.max), ..self }
    }

    /// A step for each name, the first at 1.
    pub(super) fn steps(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<_> = (1..).map(f64::from).zip(names).collect();
        Self { scale: Scale::Discrete, ..Self::between(label, 0.6, names.len() as f64 + 0.4) }.named(names)
    }

    /// Around these values, with a margin.
    pub(super) fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (min, max) = Some(extent(values)).filter(|(min, max)| min <= max).unwrap_or((0.0, 1.0));
        let margin = if max > min { 0.05 * (max - min) } else { 0.05 * min.abs().max(1.0) };
        Self::between(label, min - margin, max + margin)
    }

    /// For shares, with room for marks at 0 and 1.
    pub(super) fn shares(label: impl Into<String>) -> Self {
        Self::between(label, -0.04, 1.04)
    }

    /// A row for each name, the first on top. Row `i` is at `-i`.
    pub(super) fn rows(variable: &str, names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<_> = names.into_iter().enumerate().map(|(row, name)| (Self::row(row), name)).collect();
        Self { scale: Scale::Discrete, ..Self::between("", 0.4 - names.len() as f64, 0.6) }.of(variable).named(names)
    }

    /// The place of a row.
    pub(super) fn row(index: usize) -> f64 {
        0.0 - index as f64
    }

    /// With these names in place of numbers.
    pub(super) fn named(self, names: Vec<(f64, String)>) -> Self {
        Self { names: Some(names), ..self }
    }
}

impl Layer {
    pub(super) fn new(name: &'static str, geom: Geom, size: f64, opacity: f64) -> Self {
        Self { name, geom, size, opacity, marks: Vec::new(), is_main: false, columns: [None; 2], paths: 0 }
    }

    /// As the figure's data, or some of their columns.
    pub(super) fn main(self) -> Self {
        Self { is_main: true, ..self }
    }

    /// With names for its marks' start and end on the horizontal axis, 0, or the vertical one, 1.
    pub(super) fn holding(mut self, side: usize, columns: [&'static str; 2]) -> Self {
        self.columns[side] = Some(columns);
        self
    }

    /// Adds one path of marks, each with its end. Marks with a missing number are left out.
    pub(super) fn spans(
        &mut self,
        spot: impl Into<Spot>,
        series: usize,
        spans: impl IntoIterator<Item = ([f64; 2], [f64; 2])>,
    ) {
        let (Spot(panel, about), path) = (spot.into(), self.paths);
        let finite = spans.into_iter().filter(|(at, end)| at.iter().chain(end).all(|value| value.is_finite()));
        self.marks.extend(finite.map(|(at, end)| Mark {
            panel,
            series,
            path,
            at,
            end,
            label: String::new(),
            about: about.clone(),
        }));
        self.paths += 1;
    }

    /// Adds points, or the corners of one path.
    pub(super) fn points(&mut self, spot: impl Into<Spot>, series: usize, points: impl IntoIterator<Item = [f64; 2]>) {
        self.spans(spot, series, points.into_iter().map(|point| (point, point)));
    }

    /// Adds a segment or a box.
    pub(super) fn span(&mut self, spot: impl Into<Spot>, series: usize, at: [f64; 2], end: [f64; 2]) {
        self.spans(spot, series, [(at, end)]);
    }

    /// Adds a label.
    pub(super) fn text(&mut self, spot: impl Into<Spot>, series: usize, at: [f64; 2], label: String) {
        let Spot(panel, about) = spot.into();
        self.marks.push(Mark { panel, series, path: 0, at, end: at, label, about });
    }
}

/// The least and the greatest of the values that are not NaN.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), value| (min.min(value), max.max(value)))
}

/// At most `most` indices below `count`, evenly spread.
pub(super) fn thinned(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most);
    (0..kept).map(move |index| (index as u64 * count as u64 / kept as u64) as usize)
}

/// `steps + 1` evenly spaced values from `from` to `to`.
pub(super) fn evenly(from: f64, to: f64, steps: usize) -> impl Iterator<Item = f64> + Clone {
    (0..=steps).map(move |step| if step == steps { to } else { from + (to - from) * step as f64 / steps as f64 })
}

//! The grid of panels, with the room that their titles, ticks and labels need.

use isomix::plotting::{Axis, Figure, Panel};

use super::ticks::{self, Tick};
use super::{MM, SMALL, TEXT, most};
use crate::scene::{Form, INK, Paint, Point, Scene};
use crate::text::Block;

/// The room on each side of a panel, into which its title and the labels of its ticks may reach.
const OVERHANG: f64 = 8.0;
const TICK: f64 = 2.5;
const PAD: f64 = 2.5;
const ROW_GAP: f64 = 7.0;
/// The least height of a panel.
const LOWEST: f64 = 30.0;

/// The top left and bottom right corners of a panel's data.
pub type Area = [Point; 2];

/// The text along one axis of one panel. What the panel beside it shows already is empty.
#[derive(Default)]
struct Edge {
    ticks: Vec<Tick>,
    label: Block,
}

struct Cell<'a> {
    panel: &'a Panel,
    row: usize,
    column: usize,
    left: Edge,
    below: Edge,
    title: Block,
    remark: Block,
}

/// Panels of one size, in rows and columns.
pub struct Frame<'a> {
    cells: Vec<Cell<'a>>,
    /// The width and height of each panel's data.
    size: Point,
    /// The labels that all panels share.
    x_label: Block,
    y_label: Block,
}

impl Edge {
    /// The room that its ticks take, given the extent of a label, and that its own label takes.
    fn room(&self, extent: fn(&Block) -> f64) -> [f64; 2] {
        [TICK + padded(most(self.ticks.iter().map(|(_, label)| extent(label)))), padded(self.label.height())]
    }

    /// Blanks the ticks' labels when the neighbour has the same axis.
    fn new(mut ticks: Vec<Tick>, axis: &Axis, neighbour: Option<&Axis>, shared: bool, length: f64) -> Self {
        if neighbour == Some(axis) {
            ticks.iter_mut().for_each(|(_, label)| *label = Block::default());
        }
        let repeats = shared || neighbour.is_some_and(|other| other.label == axis.label);
        Self { ticks, label: Block::wrapped(if repeats { "" } else { &axis.label }, TEXT, length) }
    }
}

fn padded(length: f64) -> f64 {
    if length > 0.0 { length + PAD } else { 0.0 }
}

impl<'a> Frame<'a> {
    /// The frame with `columns` side by side, or `None` if the panels would be too small to read.
    pub fn new(figure: &'a Figure, columns: usize, width: f64, height: Option<f64>) -> Option<Self> {
        let places: Vec<_> = (0..figure.panels.len()).map(|panel| figure.cell(panel, columns)).collect();
        let panel_at = |place| places.iter().position(|&other| other == place).map(|index| &figure.panels[index]);
        let rows = places.iter().map(|(row, _)| row + 1).max()? as f64;
        let (x_label, y_label) = (figure.common_label(|panel| &panel.x), figure.common_label(|panel| &panel.y));
        // The left edges decide the panels' width, and so their height; they are set for a guess of it.
        let natural = figure.grid.aspect * (width / columns as f64 - 30.0);
        let guess = height.map_or(natural, |height| height / rows - 30.0).max(LOWEST);
        let cell = |(panel, &(row, column)): (&'a Panel, &(usize, usize))| {
            let neighbour = column.checked_sub(1).and_then(|left| panel_at((row, left))).map(|other| &other.y);
            let ticks = ticks::vertical(&panel.y, guess, width * if columns == 1 { 0.42 } else { 0.3 });
            let left = Edge::new(ticks, &panel.y, neighbour, y_label.is_some(), guess.max(45.0));
            Cell { panel, row, column, left, below: Edge::default(), title: Block::default(), remark: Block::default() }
        };
        let mut frame = Self {
            cells: figure.panels.iter().zip(&places).map(cell).collect(),
            size: [0.0; 2],
            x_label: Block::default(),
            y_label: Block::wrapped(y_label.unwrap_or(""), TEXT, (guess * rows).max(90.0)),
        };
        let across = (width - frame.left_of(columns - 1) - OVERHANG) / columns as f64;
        if across < figure.grid.narrowest * MM {
            return None;
        }
        for cell in &mut frame.cells {
            let (panel, neighbour) = (cell.panel, panel_at((cell.row + 1, cell.column)).map(|other| &other.x));
            let ticks = ticks::horizontal(&panel.x, across, OVERHANG - 1.5);
            cell.below = Edge::new(ticks, &panel.x, neighbour, x_label.is_some(), across + OVERHANG);
            cell.title = Block::wrapped(&panel.title, TEXT, across + OVERHANG);
            cell.remark = Block::wrapped(&panel.remark, SMALL, across + OVERHANG);
        }
        frame.x_label = Block::wrapped(x_label.unwrap_or(""), TEXT, across * columns as f64);
        let least = most(frame.cells.iter().map(Cell::least_height)).max(frame.y_label.width() / rows).max(LOWEST);
        let named =
            most(figure.panels.iter().filter(|panel| has_rows(&panel.y)).map(|panel| panel.y.max - panel.y.min));
        let natural = (figure.grid.aspect * across).max(named * figure.grid.row_height * MM).max(least);
        frame.size = [across, height.map_or(natural, |height| (height - frame.height()) / rows)];
        (frame.size[1] >= least).then_some(frame)
    }

    /// The room left of a column for its ticks and for its labels.
    fn gutter(&self, column: usize) -> [f64; 2] {
        let rooms = || self.cells.iter().filter(|cell| cell.column == column).map(|cell| cell.left.room(Block::width));
        [most(rooms().map(|room| room[0])), most(rooms().map(|room| room[1]))]
    }

    /// Where a column's data start.
    fn left_of(&self, column: usize) -> f64 {
        let gutter = |column| self.gutter(column).iter().sum::<f64>();
        let between: f64 = (1..=column).map(|next| self.size[0] + OVERHANG + gutter(next).max(OVERHANG)).sum();
        padded(self.y_label.height()) + gutter(0).max(OVERHANG) + between
    }

    /// The room above a row for its remarks.
    fn remarks(&self, row: usize) -> f64 {
        most(self.cells.iter().filter(|cell| cell.row == row).map(|cell| cell.remark.height()))
    }

    /// The room above a row for its titles and remarks, and below it.
    fn margins(&self, row: usize) -> [f64; 2] {
        let cells = || self.cells.iter().filter(|cell| cell.row == row);
        let above = most(cells().map(|cell| cell.title.height())) + self.remarks(row);
        [padded(above).max(SMALL * 0.6), most(cells().map(|cell| cell.below.room(Block::height).iter().sum()))]
    }

    /// Where a row's data start.
    fn top_of(&self, row: usize) -> f64 {
        let before: f64 = (0..row).map(|row| self.margins(row).iter().sum::<f64>() + self.size[1] + ROW_GAP).sum();
        before + self.margins(row)[0]
    }

    fn last(&self, place: fn(&Cell<'_>) -> usize) -> usize {
        self.cells.iter().map(place).max().unwrap_or(0)
    }

    /// The height of everything.
    pub fn height(&self) -> f64 {
        let last = self.last(|cell| cell.row);
        self.top_of(last) + self.size[1] + self.margins(last)[1] + padded(self.x_label.height())
    }

    /// Draws the axes and their text, and returns where each panel's data go.
    pub fn draw(&self, scene: &mut Scene, [x, y]: Point) -> Vec<Area> {
        let area = |row, column| {
            let (left, top) = (x + self.left_of(column), y + self.top_of(row));
            [[left, top], [left + self.size[0], top + self.size[1]]]
        };
        let (first, last) = (area(0, 0)[0], area(self.last(|cell| cell.row), self.last(|cell| cell.column))[1]);
        scene.write(&self.x_label, [(first[0] + last[0]) / 2.0, y + self.height() - self.x_label.height()], 0.5);
        scene.write_turned(&self.y_label, [x, (first[1] + last[1]) / 2.0]);
        let areas: Vec<Area> = self.cells.iter().map(|cell| area(cell.row, cell.column)).collect();
        for (cell, &area) in self.cells.iter().zip(&areas) {
            cell.draw_axes(scene, area);
            cell.draw_text(scene, area, self.gutter(cell.column)[0], self.remarks(cell.row));
        }
        areas
    }
}

fn has_rows(axis: &Axis) -> bool {
    axis.names.as_ref().is_some_and(|names| !names.is_empty())
}

impl Cell<'_> {
    /// The height at which the labels on its left just clear each other and the panels above and below.
    fn least_height(&self) -> f64 {
        let ticks = &self.left.ticks;
        let apart = ticks
            .windows(2)
            .map(|pair| (pair[0].1.height() + pair[1].1.height() + PAD) / 2.0 / (pair[0].0 - pair[1].0).abs());
        let tall = ticks.iter().filter(|(_, label)| label.lines.len() > 1);
        let inside = tall.map(|(fraction, label)| label.height() / 2.0 / fraction.min(1.0 - fraction));
        most(apart.chain(inside)).max(self.left.label.width())
    }

    fn draw_axes(&self, scene: &mut Scene, [[left, top], [right, bottom]]: Area) {
        let (axis, guide) = (Paint::line(INK, 0.5), Paint::line([0xe6; 3], 0.4));
        let heights = self.left.ticks.iter().map(|(fraction, _)| bottom - fraction * (bottom - top));
        if has_rows(&self.panel.y) {
            heights.clone().for_each(|y| scene.draw(Form::Open(vec![[left, y], [right, y]]), guide));
        }
        heights.for_each(|y| scene.draw(Form::Open(vec![[left - TICK, y], [left, y]]), axis));
        for x in self.below.ticks.iter().map(|(fraction, _)| left + fraction * (right - left)) {
            scene.draw(Form::Open(vec![[x, bottom], [x, bottom + TICK]]), axis);
        }
        scene.draw(Form::Open(vec![[left, top], [left, bottom], [right, bottom]]), axis);
    }

    fn draw_text(&self, scene: &mut Scene, [[left, top], [right, bottom]]: Area, gutter: f64, remarks: f64) {
        let centre = (left + right) / 2.0;
        scene.write(&self.title, [centre, top - PAD - remarks - self.title.height()], 0.5);
        scene.write(&self.remark, [centre, top - PAD - remarks], 0.5);
        for (fraction, label) in &self.left.ticks {
            scene.write(label, [left - TICK - PAD, bottom - fraction * (bottom - top) - label.height() / 2.0], 1.0);
        }
        scene.write_turned(&self.left.label, [left - gutter - padded(self.left.label.height()), (top + bottom) / 2.0]);
        for (fraction, label) in &self.below.ticks {
            scene.write(label, [left + fraction * (right - left), bottom + TICK + PAD], 0.5);
        }
        scene.write(&self.below.label, [centre, bottom + self.below.room(Block::height)[0] + PAD], 0.5);
    }
}

//! A figure as tidy tables, for programs that draw it their own way.

use indexmap::{IndexMap, IndexSet};

use super::about::{About, Cell};
use super::figure::{Axis, Figure, Geom, Key, Layer, Mark, Panel, Scale};
use crate::table::{Answer, Table, Values};

/// The millimetres that a row of panels takes besides its data, and that the legend and labels take.
const ROW_MARGIN: f64 = 13.0;
const OUTER_MARGIN: f64 = 18.0;

impl Figure {
    /// A table for each layer, under its name, then `figure`, `panels`, `ticks`, `series`, `layers`, `facets` and `levels`.
    /// Panels, series, paths, rows and columns count from 1. `docs/figures.md` lists the columns.
    pub fn answer(&self) -> Answer {
        let mut tables: Vec<Table> = self.layers.iter().rev().map(|layer| self.marks_table(layer)).collect();
        tables.extend([
            self.overview(),
            self.panels_table(),
            self.ticks_table(),
            self.series_table(),
            self.layers_table(),
            self.facets_table(),
            self.levels_table(),
        ]);
        Answer { tables, notes: self.notes.clone() }
    }

    /// The row and column of a panel when `columns` stand side by side.
    pub fn cell(&self, panel: usize, columns: usize) -> (usize, usize) {
        self.panels[panel].cell.unwrap_or((panel / columns, panel % columns))
    }

    /// The label of an axis, if all panels have the same.
    pub fn common_label(&self, axis: fn(&Panel) -> &Axis) -> Option<&str> {
        let first = &axis(self.panels.first()?).label;
        self.panels.iter().all(|panel| axis(panel).label == *first).then_some(first)
    }

    /// The column on the horizontal axis, 0, or the vertical one, 1. It is `x` or `y` where the panels differ in it.
    fn variable(&self, side: usize) -> &str {
        let mut all = self.panels.iter().map(|panel| [&panel.x, &panel.y][side].variable.as_str());
        all.next().filter(|first| all.all(|other| other == *first)).unwrap_or(["x", "y"][side])
    }

    fn overview(&self) -> Table {
        let grid = self.grid;
        let rows = (0..self.panels.len()).map(|panel| self.cell(panel, grid.columns).0 + 1).max().unwrap_or(1);
        let named = self.panels.iter().filter_map(|panel| panel.y.names.as_ref()).map(Vec::len).max().unwrap_or(0);
        let height = (grid.aspect * (grid.width / grid.columns as f64 - 12.0)).max(named as f64 * grid.row_height);
        Table::new("figure")
            .with_text("title", [&self.title])
            .with_text("caption", [&self.caption])
            .with_text("x_label", [self.common_label(|panel| &panel.x).unwrap_or("")])
            .with_text("y_label", [self.common_label(|panel| &panel.y).unwrap_or("")])
            .with_text("x_variable", [self.variable(0)])
            .with_text("y_variable", [self.variable(1)])
            .with_integers("columns", [grid.columns])
            .with_flags("matrix", [self.panels.iter().any(|panel| panel.cell.is_some())])
            .with_numbers("width", [grid.width])
            .with_numbers("height", [(rows as f64 * (height + ROW_MARGIN) + OUTER_MARGIN).round()])
    }

    /// A panel's title and remark, with the labels that the whole figure cannot carry.
    fn heading(&self, panel: &Panel) -> String {
        let own = |axis: fn(&Panel) -> &Axis| self.common_label(axis).is_none().then(|| axis(panel).label.as_str());
        let labels: Vec<&str> = own(|panel| &panel.y).into_iter().chain(own(|panel| &panel.x)).collect();
        let lines = [&panel.title, &labels.join(" against "), &panel.remark];
        lines.into_iter().filter(|line| !line.is_empty()).cloned().collect::<Vec<_>>().join("\n")
    }

    fn panels_table(&self) -> Table {
        let cells = || (0..self.panels.len()).map(|panel| self.cell(panel, self.grid.columns));
        let mut table = Table::new("panels")
            .with_integers("panel", 1..=self.panels.len())
            .with_integers("row", cells().map(|(row, _)| row + 1))
            .with_integers("column", cells().map(|(_, column)| column + 1))
            .with_text("title", self.panels.iter().map(|panel| &panel.title))
            .with_text("remark", self.panels.iter().map(|panel| &panel.remark))
            .with_text("heading", self.panels.iter().map(|panel| self.heading(panel)));
        for (index, name) in ["x", "y"].into_iter().enumerate() {
            let axes = || self.panels.iter().map(|panel| [&panel.x, &panel.y][index]);
            table = table
                .with_text(&format!("{name}_label"), axes().map(|axis| &axis.label))
                .with_text(&format!("{name}_scale"), axes().map(|axis| format!("{:?}", axis.scale).to_lowercase()))
                .with_numbers(&format!("{name}_min"), axes().map(|axis| axis.min))
                .with_numbers(&format!("{name}_max"), axes().map(|axis| axis.max))
                .with_flags(&format!("{name}_named"), axes().map(|axis| axis.names.is_some()));
        }
        table
    }

    fn ticks_table(&self) -> Table {
        let mut ticks = Vec::new();
        for (index, panel) in self.panels.iter().enumerate() {
            for (name, axis) in [("x", &panel.x), ("y", &panel.y)] {
                ticks.extend(axis.names.iter().flatten().map(|(at, label)| (index + 1, name, *at, label)));
            }
        }
        Table::new("ticks")
            .with_integers("panel", ticks.iter().map(|tick| tick.0))
            .with_text("axis", ticks.iter().map(|tick| tick.1))
            .with_numbers("at", ticks.iter().map(|tick| tick.2))
            .with_text("label", ticks.iter().map(|tick| tick.3))
    }

    fn series_table(&self) -> Table {
        let key = |key| match key {
            Key::None => "none",
            Key::Point => "point",
            Key::Line => "line",
            Key::Area => "area",
        };
        Table::new("series")
            .with_integers("series", 1..=self.series.len())
            .with_text("name", self.series.iter().map(|series| &series.name))
            .with_text("heading", self.series.iter().map(|series| &series.heading))
            .with_text("variable", self.series.iter().map(|series| &series.variable))
            .with_text("colour", self.series.iter().map(|series| series.hex()))
            .with_integers("pch", self.series.iter().map(|series| series.shape.pch()))
            .with_text("linetype", self.series.iter().map(|series| if series.dashed { "dashed" } else { "solid" }))
            .with_text("key", self.series.iter().map(|series| key(series.key)))
    }

    fn layers_table(&self) -> Table {
        let mut table = Table::new("layers")
            .with_text("layer", self.layers.iter().map(|layer| layer.name))
            .with_text("geom", self.layers.iter().map(|layer| format!("{:?}", layer.geom).to_lowercase()))
            .with_numbers("size", self.layers.iter().map(|layer| layer.size))
            .with_numbers("opacity", self.layers.iter().map(|layer| layer.opacity))
            .with_flags("main", self.layers.iter().map(|layer| layer.is_main));
        for (name, side, end) in [("x", 0, 0), ("y", 1, 0), ("xend", 0, 1), ("yend", 1, 1)] {
            let usual = format!("{}{}", self.variable(side), ["", "_end"][end]);
            table = table.with_text(
                name,
                self.layers.iter().map(|layer| layer.columns[side].map_or(usual.as_str(), |own| own[end])),
            );
        }
        table
    }

    /// The columns that tell the panels apart, with each panel's values.
    fn facets_table(&self) -> Table {
        let values = |column: &str| values(self.panels.iter().map(|panel| panel.about.get(column)));
        let table = Table::new("facets").with_integers("panel", 1..=self.panels.len());
        let known =
            self.facets.iter().filter(|column| self.panels.iter().any(|panel| panel.about.get(column).is_some()));
        known.fold(table, |table, column| table.with(column, values(column)))
    }

    /// The levels of every column that has some, in order.
    fn levels_table(&self) -> Table {
        let mut columns = IndexMap::<&str, IndexMap<&str, usize>>::new();
        let axes =
            self.panels.iter().flat_map(|panel| [&panel.x, &panel.y]).filter(|axis| axis.scale == Scale::Discrete);
        let ticks = axes.flat_map(|axis| axis.names.iter().flatten().map(|(_, name)| (&axis.variable, name, 0)));
        let series = self.series.iter().map(|series| (&series.variable, &series.name, 0));
        let marks = self.layers.iter().flat_map(|layer| &layer.marks).map(|mark| &mark.about);
        let cells = self.panels.iter().map(|panel| &panel.about).chain(marks).flat_map(About::cells);
        let cells = cells.filter_map(|(column, cell)| match cell {
            Cell::Level(place, level) => Some((column, level, *place)),
            Cell::Number(..) => None,
        });
        for (column, level, place) in ticks.chain(series).chain(cells).filter(|(column, ..)| !column.is_empty()) {
            columns.entry(column).or_default().entry(level).or_insert(place);
        }
        columns.values_mut().for_each(|levels| levels.sort_by(|_, a, _, b| a.cmp(b)));
        let rows = || columns.iter().flat_map(|(column, levels)| levels.keys().map(move |level| (*column, *level)));
        Table::new("levels").with_text("variable", rows().map(|row| row.0)).with_text("level", rows().map(|row| row.1))
    }

    /// Adds the columns that say what each mark is about: by its series, by itself, or else by its panel.
    fn with_about(&self, mut table: Table, marks: &[Mark]) -> Table {
        let levels: Vec<Cell> = self.series.iter().map(|series| Cell::Level(0, series.name.clone())).collect();
        let mut columns = IndexSet::<&str>::new();
        for mark in marks {
            let cells = [&self.panels[mark.panel].about, &mark.about].into_iter().flat_map(About::cells);
            columns.insert(&self.series[mark.series].variable);
            columns.extend(cells.map(|(column, _)| column.as_str()));
        }
        for column in columns.into_iter().filter(|column| !column.is_empty()) {
            let cells = marks.iter().map(|mark| {
                let of_series = (self.series[mark.series].variable == column).then(|| &levels[mark.series]);
                of_series.or_else(|| mark.about.get(column)).or_else(|| self.panels[mark.panel].about.get(column))
            });
            table = table.with_detail(column, values(cells));
        }
        table
    }

    fn marks_table(&self, layer: &Layer) -> Table {
        let marks = || layer.marks.iter();
        let table = Table::new(layer.name)
            .with_integers("panel", marks().map(|mark| mark.panel + 1))
            .with_integers("series", marks().map(|mark| mark.series + 1))
            .with_text("name", marks().map(|mark| &self.series[mark.series].name))
            .with_numbers("x", marks().map(|mark| mark.at[0]))
            .with_numbers("y", marks().map(|mark| mark.at[1]));
        let with_path = |table: Table| table.with_integers("path", marks().map(|mark| mark.path + 1));
        let with_end = |table: Table, name, axis: usize| table.with_numbers(name, marks().map(|mark| mark.end[axis]));
        let table = match layer.geom {
            Geom::Point => table,
            Geom::Line | Geom::Polygon => with_path(table),
            Geom::Ribbon => with_path(with_end(table, "yend", 1)),
            Geom::Segment | Geom::Rect => with_end(with_end(table, "xend", 0), "yend", 1),
            Geom::Text => table.with_text("label", marks().map(|mark| &mark.label)),
        };
        self.with_about(table, &layer.marks)
    }
}

/// One column's cells, some of which may be missing.
fn values<'a>(cells: impl Iterator<Item = Option<&'a Cell>>) -> Values {
    let cells: Vec<Option<&Cell>> = cells.collect();
    let number = |cell: &Option<&Cell>| if let Some(Cell::Number(_, number)) = cell { *number } else { f64::NAN };
    let level = |cell: &Option<&Cell>| if let Some(Cell::Level(_, level)) = cell { Some(level.clone()) } else { None };
    match cells.iter().flatten().next() {
        Some(Cell::Number(notation, _)) => Values::of(*notation, cells.iter().map(number).collect()),
        _ => Values::Text(cells.iter().map(level).collect()),
    }
}

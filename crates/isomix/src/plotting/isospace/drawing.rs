//! The panels, marks and caption of the isospace figure.

use super::directions::Direction;
use super::level::Level;
use super::polygon;
use crate::base::sorting::SortShort;
use crate::base::text::{readable, thousands};
use crate::error::{Error, Result, suggest};
use crate::formula::Design;
use crate::plotting::FigureOptions;
use crate::plotting::about::{self, About, Describer};
use crate::plotting::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, extent};
use crate::plotting::palette::{GREY, HALO, HIDDEN_HALO, MOST_GROUPS, Outline, Shape};
use crate::plotting::selection::{self, Share};
use crate::questions::checks::placements;
use crate::study::{Covariate, MOST_COLOURS, Study};

/// The figure, while panels are added to it.
pub(super) struct Drawing<'a> {
    study: &'a Study,
    options: &'a FigureOptions,
    describer: Describer<'a>,
    pub figure: Figure,
    /// The column whose levels have their own symbols.
    grouping: Option<Covariate>,
    /// The series by source, and by level of the grouping.
    source_series: Vec<usize>,
    group_series: Vec<usize>,
    /// Whether a panel leaves out some of the tracers.
    is_projection: bool,
    /// By row, whether it is outside the polygon.
    is_outside: Vec<bool>,
    region: Layer,
    outline: Layer,
    /// What a reaction or trophic steps make of the polygon.
    swept: Layer,
    mixtures: Layer,
    outside: Layer,
    /// The halos of mixtures that look inside.
    hidden: Layer,
    spread: Layer,
    sources: Layer,
}

/// The column that is named, or else the first factor with few levels that the panels do not show already.
fn grouping(study: &Study, design: &Design, options: &FigureOptions) -> Result<Option<Covariate>> {
    let (settings, columns) = (&study.settings, &study.mixtures.covariates);
    if options.colour_by.is_none() {
        let is_panel = |name: &String| {
            [&settings.sources_by, &settings.sources_along, &settings.discrimination_by].contains(&&Some(name.clone()))
        };
        let is_continuous = |name: &str| design.covariates().iter().any(|(covariate, _)| *covariate == name);
        let suits = |column: &&Covariate| {
            (2..=MOST_GROUPS).contains(&column.levels.len()) && !is_panel(&column.name) && !is_continuous(&column.name)
        };
        return Ok(columns.iter().find(suits).cloned());
    }
    let columns: Vec<&Covariate> = columns.iter().chain(&study.mixtures.other_columns).collect();
    let names: Vec<&String> = columns.iter().map(|column| &column.name).collect();
    let index = selection::pick("colour_by", "column", options.colour_by.as_slice(), &names).map_err(|_| {
        let name = options.colour_by.as_deref().unwrap_or_default();
        let found =
            format!("the mixtures have no column `{name}` that holds numbers, dates or at most {MOST_COLOURS} labels");
        let remedy = if names.is_empty() { "Leave `colour_by` out.".into() } else { suggest(name, &names) };
        Error::input("option `colour_by`", found, remedy)
    })?;
    let column = columns[index[0]];
    match &column.numbers {
        _ if column.levels.len() <= MOST_COLOURS => Ok(Some(column.clone())),
        Some(numbers) => {
            let values: Vec<f64> = column.codes.iter().map(|&code| numbers[code as usize]).collect();
            Ok(Some(Covariate::of_ranges(&column.name, &values, column.notation)))
        }
        None => {
            let found =
                format!("`{}` has {} levels, too many to tell apart", column.name, thousands(column.levels.len()));
            Err(Error::input("colour_by", found, format!("Name a column with at most {MOST_COLOURS}.")))
        }
    }
}

/// The series of `looks`, which join the figure in the order of their places.
fn in_order(figure: &mut Figure, looks: impl Iterator<Item = (usize, Series)>) -> Vec<usize> {
    let looks: Vec<(usize, Series)> = looks.collect();
    let mut sorted = looks.clone();
    sorted.sort_short_by_key(|(place, _)| *place);
    sorted.into_iter().for_each(|(_, look)| _ = figure.series(look));
    looks.into_iter().map(|(_, look)| figure.series(look)).collect()
}

/// By row, whether a mixture that is shown lies outside the polygon.
fn outside(study: &Study, levels: &[Level]) -> Vec<bool> {
    let rows: Vec<usize> = levels.iter().flat_map(|level| &level.rows).copied().collect();
    let mut outside = vec![false; study.mixtures.len()];
    rows.iter().zip(placements(&study.subset(&rows))).for_each(|(&row, placement)| outside[row] = !placement.inside);
    outside
}

impl<'a> Drawing<'a> {
    pub fn new(study: &'a Study, options: &'a FigureOptions, levels: &[Level], pairs: usize) -> Result<Self> {
        let panels = levels.len() * pairs.max(1);
        let grid = match (pairs, levels.len()) {
            (0, _) => Grid { row_height: 8.0, ..Grid::flowing(panels, 2, 0.0) },
            (3, 1) => Grid::flowing(2, 2, 0.85),
            _ => Grid::flowing(panels, if panels == 4 { 2 } else { 3 }, if panels == 1 { 0.8 } else { 1.0 }),
        };
        let mut figure =
            Figure::new("Isospace", Grid { narrowest: 32.0, ..grid }).faceted(match (levels.len() > 1, pairs > 1) {
                (true, true) => &["group", "tracers"],
                (false, true) => &["tracers"],
                _ => &["group"],
            });
        let design = Design::new(&study.subset(&study.parts()[0]))?;
        let (grouping, key) = (grouping(study, &design, options)?, if pairs == 0 { Key::None } else { Key::Point });
        let source = |k: usize| {
            (options.place(&study.sources[k]), Share::source(study, k, options).series.keyed(key).under("Sources"))
        };
        let source_series = in_order(&mut figure, (0..study.sources.len()).map(source));
        let group_series = match &grouping {
            None => vec![figure.series(options.styled("mixtures", Series::group("Mixtures", 0)).keyed(key))],
            Some(Covariate { name, levels, .. }) => {
                let heading = format!("{} by {}", options.label_or("mixtures", "Mixtures"), options.label(name));
                let group = |(index, level): (usize, &String)| {
                    let look = Series::group(level, index).of(about::header(name)).keyed(key).under(&heading);
                    (options.place_of_level(name, level).unwrap_or(usize::MAX), options.styled_level(name, look))
                };
                in_order(&mut figure, levels.iter().enumerate().map(group))
            }
        };
        let crowded = levels.iter().any(|level| level.rows.len() * panels > 300);
        let size = if crowded { 2.4 } else { 3.4 };
        Ok(Self {
            is_outside: outside(study, levels),
            region: Layer::new("polygon_area", Geom::Polygon, 0.0, 0.13),
            outline: Layer::new("polygon", Geom::Line, 0.6, 1.0),
            swept: Layer::new("swept_polygon", Geom::Line, 0.35, 1.0),
            mixtures: Layer::new("mixtures", Geom::Point, size, if crowded { 0.7 } else { 0.9 }).main(),
            outside: Layer::new("outside", Geom::Point, 2.0 * size, 1.0),
            hidden: Layer::new("outside_unseen", Geom::Point, 2.0 * size, 1.0),
            spread: Layer::new("spread", Geom::Segment, 0.9, 1.0),
            sources: Layer::new("sources", Geom::Point, 6.5, 1.0),
            is_projection: study.tracers.len() > if pairs == 0 { 1 } else { 2 },
            describer: Describer::new(study, &design, options),
            study,
            options,
            figure,
            grouping,
            source_series,
            group_series,
        })
    }

    fn group_of(&self, row: usize) -> usize {
        self.grouping.as_ref().map_or(0, |column| column.codes[row] as usize)
    }

    /// Adds a mixture, with a halo if it is outside. Where the panel cannot show why, the halo says so.
    fn add_mixture(&mut self, spot: (usize, &About), row: usize, at: [f64; 2], corners: &[[f64; 2]]) {
        self.mixtures.points(spot, self.group_series[self.group_of(row)], [at]);
        if !self.is_outside[row] {
            return;
        }
        let (layer, halo) = if self.is_projection && polygon::holds(corners, at) {
            let name = format!("Inside in this view, but outside on all {} tracers", self.study.tracers.len());
            (&mut self.hidden, Series::plain(name, HIDDEN_HALO).shaped(Shape::Filled(Outline::Square)))
        } else {
            (&mut self.outside, Series::plain("Outside the polygon", HALO))
        };
        layer.points(spot, self.figure.series(halo.keyed(Key::Point)), [at]);
    }

    /// Adds the polygon that `at` gives for a distance along the extent. Returns the outline of all that it sweeps.
    fn add_polygon(&mut self, panel: usize, level: &Level, at: impl Fn(f64) -> Vec<[f64; 2]>) -> Vec<[f64; 2]> {
        let series = self.figure.series(Series::plain("Mixing polygon", GREY));
        let closed = |corners: &[[f64; 2]]| Vec::from_iter(corners.iter().chain(corners.first()).copied());
        let ([near, far], unmoved) = (level.sweep(self.study), at(0.0));
        let corners = if near == far { at(near) } else { polygon::hull([at(near), at(far)].concat()) };
        self.region.points(panel, series, corners.iter().copied());
        self.outline.points(panel, series, closed(&unmoved));
        if corners != unmoved {
            self.swept.points(panel, series, closed(&corners));
        }
        corners
    }

    /// A level's title, and what its panels are about.
    fn heading(&self, level: &Level) -> (String, About) {
        let values = || level.values.iter().map(|(column, level)| (column.as_str(), level.as_str()));
        let (title, about) = (selection::level_names(values(), self.options), self.describer.values(values()));
        let about = if title.is_empty() { about } else { about.and("group", &title) };
        (title, about)
    }

    /// Adds a panel of two axes, whose limits are set once all panels are there.
    pub fn plane(&mut self, level: &Level, axes: [&Direction; 2]) -> usize {
        let [x, y] = axes.map(|axis| Axis::between(&axis.label, 0.0, 1.0));
        let (title, mut about) = self.heading(level);
        if self.figure.facets.contains(&"tracers") {
            about = about.and("tracers", format!("{} against {}", axes[1].variable, axes[0].variable));
        }
        let panel = self.figure.panel(title, about, x, y);
        let corners = self.add_polygon(panel, level, |distance| level.polygon(axes, distance));
        for &row in &level.rows {
            let at = axes.map(|axis| axis.place(self.study.mixture(row)));
            self.add_mixture((panel, &self.describer.mixture(row)), row, at, &corners);
        }
        for source in &level.sources {
            let ([x, y], series) = (axes.map(|axis| axis.place(&source.mean)), self.source_series[source.index]);
            let [across, up] = axes.map(|axis| source.sd(self.study, axis));
            self.spread.spans(panel, series, [([x - across, y], [x + across, y]), ([x, y - up], [x, y + up])]);
            self.sources.points(panel, series, [[x, y]]);
        }
        panel
    }

    /// Adds a panel of one axis, with a row for each source and each group of mixtures, in the order of their series.
    pub fn strip(&mut self, level: &Level, axis: &Direction) {
        let count = self.source_series.len() + self.group_series.len();
        let mut names: Vec<String> = self.figure.series[..count].iter().map(|series| series.name.clone()).collect();
        if let Some(column) = &self.grouping {
            for (&series, level) in self.group_series.iter().zip(&column.levels) {
                names[series] = self.options.level_name(&column.name, level);
            }
        }
        let (rows, (title, about)) = (Axis::rows("entry", names.clone()), self.heading(level));
        let (bottom, top) = (rows.min, rows.max);
        let panel = self.figure.panel(title, about, Axis::between(&axis.label, 0.0, 1.0), rows);
        let corners = self.add_polygon(panel, level, |distance| {
            let (low, high) = extent(level.means(distance).map(|mean| axis.place(&mean)));
            vec![[low, bottom], [high, bottom], [high, top], [low, top]]
        });
        for (index, &row) in level.rows.iter().enumerate() {
            // Steps of the golden ratio spread the points evenly over their row.
            let offset = 0.6 * ((0.5 + index as f64 * 0.618_034).fract() - 0.5);
            let series = self.group_series[self.group_of(row)];
            let at = [axis.place(self.study.mixture(row)), Axis::row(series) + offset];
            self.add_mixture((panel, &self.describer.mixture(row).and("entry", &names[series])), row, at, &corners);
        }
        for source in &level.sources {
            let series = self.source_series[source.index];
            let (x, y, sd) = (axis.place(&source.mean), Axis::row(series), source.sd(self.study, axis));
            let about = About::of("entry", &names[series]);
            self.spread.span((panel, &about), series, [x - sd, y], [x + sd, y]);
            self.sources.points((panel, &about), series, [[x, y]]);
        }
    }

    /// Gives each tracer the same limits in every panel, and writes the caption.
    pub fn finish(mut self, levels: &[Level], axes: &[Direction]) -> Figure {
        for direction in axes {
            let marks =
                [&self.outline, &self.swept, &self.mixtures, &self.spread].into_iter().flat_map(|layer| &layer.marks);
            let values = marks.flat_map(|mark| {
                let panel = &self.figure.panels[mark.panel];
                let side = [&panel.x, &panel.y].into_iter().position(|axis| axis.label == direction.label);
                side.into_iter().flat_map(|side| [mark.at[side], mark.end[side]])
            });
            let fitted = Axis::around(&direction.label, values).of(&direction.variable);
            let all = self.figure.panels.iter_mut().flat_map(|panel| [&mut panel.x, &mut panel.y]);
            all.filter(|axis| axis.label == direction.label).for_each(|axis| *axis = fitted.clone());
        }
        self.write_caption(levels, axes);
        self.figure.with_layers([
            self.region,
            self.outside,
            self.hidden,
            self.swept,
            self.outline,
            self.mixtures,
            self.spread,
            self.sources,
        ])
    }

    fn write_caption(&mut self, levels: &[Level], axes: &[Direction]) {
        let (study, figure) = (self.study, &mut self.figure);
        let after = if study.has_discrimination() { ", with the discrimination and its SD included" } else { "" };
        let curved = axes.len() > 1 && levels.iter().any(Level::is_curved);
        let curved = if curved { ", curved because their concentrations differ" } else { "" };
        figure.say(format!(
            "Mixtures (open symbols) and sources (mean ± 1 SD{after}). The grey mixing polygon holds everything that the \
             sources' means can make{curved}. The nearer a mixture is to a source, the more of it the mixture tends to have."
        ));
        if let Some(extent) = &study.extent {
            let sweeps = levels.iter().flat_map(|level| level.sweep(study));
            let (low, high) = crate::plotting::figure::extent(sweeps.map(|distance| extent.at_distance(distance)));
            let [low, high] = [low, high].map(readable);
            let values = if low == high { format!("of {low}") } else { format!("from {low} to {high}") };
            figure.say(format!("The grey region is where that polygon moves with a {} {values}.", extent.noun()));
        }
        if let Some(along) = study.along() {
            figure.say(format!(
                "The sources change along {}, and each panel has their means where its mixtures meet them.",
                along.name
            ));
        }
        if axes[0].tracer.is_none() {
            figure.say(format!(
                "The axes are the leading principal components of the {} standardised tracers.",
                study.tracers.len()
            ));
        }
        if !self.outside.marks.is_empty() {
            figure.say("Red halos mark mixtures that are farther outside it than scatter explains.");
        }
        if !self.hidden.marks.is_empty() {
            figure.say(format!(
                "Yellow squares mark mixtures that look inside, but that no mixture of the sources matches on all {} \
                 tracers at once: they are outside in a direction that the panel does not show.",
                study.tracers.len()
            ));
        }
        if self.is_outside.contains(&true) {
            figure.say("Many, or far, suggest a missing source or a wrong discrimination.");
        }
        if levels
            .iter()
            .any(|level| level.sources.len() + usize::from(study.unknown_extent().is_some()) <= study.tracers.len())
        {
            figure.say(
                "The polygon is flat, so a mixture counts as outside only when error cannot explain its distance.",
            );
        }
        let has_gap = |&row: &usize| axes.iter().any(|axis| axis.place(study.mixture(row)).is_nan());
        if levels.iter().flat_map(|level| &level.rows).any(has_gap) {
            figure.say("A mixture is left out of a panel when it lacks one of that panel's tracers.");
        }
    }
}

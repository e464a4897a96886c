//! Sources that change, with their samples and the mixtures, before any fit.

use super::about::{About, Describer, header};
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, thinned};
use super::palette::{INK, Outline, Shape};
use super::{FigureOptions, selection};
use crate::base::sorting::SortShort;
use crate::error::{Error, Result};
use crate::formula::Design;
use crate::mixing_space::{Batch, batches, source_columns};
use crate::model::sources::{Trace, traces};
use crate::study::{Covariate, Study};

const MOST_PANELS: usize = 12;

/// The most mixtures in a panel, and the most samples of each source.
const MOST_POINTS: usize = 500;

/// The figure, while panels are added to it.
struct Drawing<'a> {
    study: &'a Study,
    along: &'a Covariate,
    options: &'a FigureOptions,
    describer: Describer<'a>,
    /// By profile.
    traces: Vec<Trace>,
    figure: Figure,
    bands: Layer,
    curves: Layer,
    samples: Layer,
    mixtures: Layer,
}

pub(super) fn sources(study: &Study, options: &FigureOptions) -> Result<Figure> {
    let Some(along) = study.along() else {
        return Err(Error::input("", "the sources do not change along a column", "Name one in `sources_along`."));
    };
    let mut tracers = selection::pick("tracers", "tracer", &options.tracers, &study.tracers)?;
    let mut columns = source_columns(study, None);
    columns.retain(|column| study.mixtures.periods.as_ref().is_none_or(|periods| !std::ptr::eq(*column, periods)));
    let mut levels = batches(study, &columns);
    if levels.len() > 1 {
        let labels: Vec<String> = levels.iter().map(Batch::label).collect();
        let chosen = selection::pick("groups", "level of the sources", &options.groups, &labels)?;
        levels = chosen.into_iter().map(|index| levels[index].clone()).collect();
    }
    let all = levels.len() * tracers.len();
    tracers.truncate(MOST_PANELS);
    levels.truncate(MOST_PANELS / tracers.len());
    let grid = Grid { narrowest: 40.0, ..Grid::flowing(levels.len() * tracers.len(), 2, 0.7) };
    let facets: &[&str] = if columns.is_empty() { &["tracer"] } else { &["tracer", "group"] };
    let mut drawing = Drawing {
        study,
        along,
        options,
        describer: Describer::new(study, &Design::new(&study.subset(&study.parts()[0]))?, options),
        traces: traces(study),
        figure: Figure::new(format!("Sources along {}", options.label(&along.name)), grid).faceted(facets),
        bands: Layer::new("band", Geom::Ribbon, 0.0, 0.2).main().holding(1, ["lower", "upper"]),
        curves: Layer::new("curve", Geom::Line, 1.1, 1.0).main().holding(1, ["mean"; 2]),
        samples: Layer::new("samples", Geom::Point, 3.0, 0.8),
        mixtures: Layer::new("mixtures", Geom::Point, 3.0, 0.8),
    };
    for level in &levels {
        tracers.iter().for_each(|&j| drawing.panel(level, j));
    }
    let Drawing { mut figure, bands, curves, samples, mixtures, .. } = drawing;
    let after = if study.has_discrimination() { ", after the mean discrimination" } else { "" };
    figure.say(format!(
        "Each source's samples or their means (filled symbols) with its curve ± 2 SDs{after}, and the mixtures (open \
         symbols). A mixture meets the sources at its own {}, and its shares include the width of their bands.",
        options.label(&along.name)
    ));
    if figure.panels.len() < all {
        let text = format!("{} of {all} panels are shown.", figure.panels.len());
        figure.say(&text);
        figure.remark("groups_left_out", format!("{text} `groups` and `tracers` pick others."));
    }
    Ok(figure.with_layers([bands, mixtures, curves, samples]))
}

impl Drawing<'_> {
    fn panel(&mut self, level: &Batch, j: usize) {
        let (study, options, tracers) = (self.study, self.options, self.study.tracers.len());
        let (panel, numbers) = (self.figure.panels.len(), self.along.numbers.as_deref().unwrap_or_default());
        let mut present: Vec<usize> = study.source_levels[level.levels.0].profiles.iter().flatten().copied().collect();
        present.sort_short_by_key(|&profile| options.place(&study.sources[study.profiles[profile].source]));
        for index in present {
            let (profile, trace) = (&study.profiles[index], &self.traces[index]);
            let (name, shift) = (
                &study.sources[profile.source],
                study.discrimination[level.levels.1].mean[profile.source * tracers + j]
                    * study.base_steps(profile.source),
            );
            let key = if profile.changes() { Key::Point } else { Key::Line };
            let series = self.figure.series(options.styled(name, Series::source(name, profile.source).keyed(key)));
            let curve = || {
                trace
                    .values
                    .iter()
                    .zip(&trace.moments[j])
                    .map(|(&x, &(mean, variance))| (x, mean + shift, 2.0 * variance.sqrt()))
            };
            self.bands.spans(panel, series, curve().map(|(x, mean, reach)| ([x, mean - reach], [x, mean + reach])));
            self.curves.points(panel, series, curve().map(|(x, mean, _)| [x, mean]));
            let mut samples = Vec::new();
            for visit in profile.visits.iter().filter(|visit| visit.data.moments(j, tracers).2 > 0.0) {
                samples
                    .extend(visit.data.values().iter().skip(j).step_by(tracers).map(|value| [visit.at, value + shift]));
            }
            self.samples.points(panel, series, thinned(samples.len(), MOST_POINTS).map(|at| samples[at]));
        }
        let mixtures = Series::plain("Mixtures", INK).shaped(Shape::Open(Outline::Circle)).keyed(Key::Point);
        let series = self.figure.series(options.styled("mixtures", mixtures));
        for row in thinned(level.rows.len(), MOST_POINTS).map(|at| level.rows[at]) {
            let at = [numbers[study.position(row)], study.mixture(row)[j]];
            self.mixtures.points((panel, &self.describer.mixture(row)), series, [at]);
        }
        let marks = [&self.bands, &self.samples, &self.mixtures].into_iter().flat_map(|layer| &layer.marks);
        let ends = marks.filter(|mark| mark.panel == panel).flat_map(|mark| [mark.at, mark.end]);
        let x = Axis::around(options.label(&self.along.name), ends.clone().map(|[x, _]| x));
        let y = Axis::around(options.tracer_label(&study.tracers[j]), ends.map(|[_, y]| y));
        let mut about = About::of("tracer", options.label(&study.tracers[j]));
        if !level.columns.is_empty() {
            about = about.and("group", level.label());
        }
        let x = x.of(header(&self.along.name)).written(self.along.notation);
        self.figure.panel(level.label(), about, x, y.of("value"));
    }
}

//! The answer of `validate`: each known mixture's estimate against its truth, with a panel for each share.

use super::FigureOptions;
use super::about::About;
use super::figure::{Axis, Figure, Geom, Grid, Layer, Series, thinned};
use super::palette::INK;
use super::whatif::{look, numbers};
use crate::base::sorting::SortShort;
use crate::base::text::percent;
use crate::error::Result;
use crate::fit::Watcher;
use crate::input::Tables;
use crate::posterior::Interval;
use crate::questions::{Subject, ask};
use crate::study::Study;

/// The most mixtures in a panel.
const MOST_SHOWN: usize = 400;

pub(super) fn validate(study: &Study, options: &FigureOptions, watcher: Watcher<'_>) -> Result<Figure> {
    let mut asked = options.question.clone();
    asked.insert("combine".into(), options.combine.clone().into());
    asked.entry("without_tracers").or_insert("skip".into());
    let answer = ask("validate", Subject::Study(study), &asked, &Tables::new(), watcher)?;
    let (accuracy, mixtures) = (&answer.tables[0], &answer.tables[answer.tables.len() - 1]);
    let [names, sources] = [accuracy, mixtures].map(|table| table.text("source").unwrap_or_default());
    let ends: Vec<&str> =
        mixtures.columns.iter().map(|column| column.name.as_str()).filter(|name| name.starts_with('q')).collect();
    let [truth, mean, lower, upper] = numbers(mixtures, ["truth", "mean", ends[0], ends[1]]);
    let interval = ends[0][1..].parse().map_or(Interval::USUAL.0, |tail: f64| 1.0 - tail / 50.0);
    let [mae, coverage] = numbers(accuracy, ["mae", "coverage"]);
    let grid = Grid { narrowest: 28.0, ..Grid::flowing(names.len(), 4, 1.0) };
    let mut figure = Figure::new("Validation", grid).faceted(&["source"]);
    let exact = figure.series(Series { dashed: true, ..Series::plain("Exact recovery", INK) });
    let (mut bars, mut line, mut points) = (
        Layer::new("interval", Geom::Segment, 0.4, 0.25).main().holding(1, ["lower", "upper"]),
        Layer::new("identity", Geom::Line, 0.6, 1.0),
        Layer::new("mean", Geom::Point, 2.2, 0.9).main().holding(1, ["mean"; 2]),
    );
    let mut ordered: Vec<(usize, &str)> = names.iter().copied().enumerate().collect();
    ordered.sort_short_by_key(|(_, name)| options.place(name));
    for (index, name) in ordered.into_iter().filter(|&(index, _)| !mae[index].is_nan()) {
        let (look, x, y) =
            (look(study, index, name, options), Axis::shares("True share"), Axis::shares("Estimated share"));
        let panel = figure.panel(&look.name, About::of("source", &look.name), x.of("truth"), y.of("share"));
        let covered =
            if coverage[index].is_nan() { String::new() } else { format!(", coverage {}", percent(coverage[index])) };
        figure.panels[panel].remark = format!("MAE {:.2}{covered}", mae[index]);
        let (series, rows) =
            (figure.series(look), Vec::from_iter((0..sources.len()).filter(|&row| sources[row] == name)));
        for row in thinned(rows.len(), MOST_SHOWN).map(|at| rows[at]) {
            bars.span(panel, series, [truth[row], lower[row]], [truth[row], upper[row]]);
            points.points(panel, series, [[truth[row], mean[row]]]);
        }
        line.points(panel, exact, [[0.0; 2], [1.0; 2]]);
    }
    figure.say(format!(
        "Posterior mean and {} credible interval of each share against its true value. Points on the dashed line are \
         recovered exactly, and a flatter cloud shows shares that the tracers leave to the prior. MAE is the mean \
         absolute error.",
        percent(interval)
    ));
    figure.say(&answer.notes[0].text);
    figure.notes.extend(answer.notes.iter().cloned());
    Ok(figure.with_layers([bars, line, points]))
}

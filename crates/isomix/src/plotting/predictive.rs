//! Each mixture beside what the model predicts for it.

use super::about::{About, Describer};
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, thinned};
use super::palette::{ALERT, INK, Outline, Shape};
use super::{FigureOptions, selection};
use crate::base::text::thousands;
use crate::error::Result;
use crate::fit::{Fit, Watcher};
use crate::questions::diagnose::{DiagnoseOptions, diagnose};
use crate::table::Answer;

/// The most mixtures in a panel, and in all panels together.
const MOST_IN_PANEL: usize = 400;
const MOST_IN_ALL: usize = 3000;

/// One measured value, and the mean and 95% interval of its prediction.
#[derive(Clone, Copy)]
struct Value {
    /// Its mixture's index in the study.
    mixture: usize,
    observed: f64,
    mean: f64,
    lower: f64,
    upper: f64,
}

impl Value {
    fn is_inside(&self) -> bool {
        (self.lower..=self.upper).contains(&self.observed)
    }
}

pub(super) fn predictive(fit: &Fit, options: &FigureOptions, watcher: Watcher<'_>) -> Result<Figure> {
    let tracers = selection::pick("tracers", "tracer", &options.tracers, &fit.study.tracers)?;
    Ok(draw(fit, &diagnose(fit, &DiagnoseOptions::default(), watcher)?, &tracers, options))
}

/// The figure `predictive`, for a caller that already has the answer of [`diagnose`] at its defaults.
pub fn predictive_figure(fit: &Fit, diagnosis: &Answer) -> Figure {
    draw(fit, diagnosis, &(0..fit.study.tracers.len()).collect::<Vec<_>>(), &FigureOptions::default())
}

fn draw(fit: &Fit, answer: &Answer, tracers: &[usize], options: &FigureOptions) -> Figure {
    let table = answer.table("predictions");
    let column = |name| table.and_then(|table| table.numbers(name)).unwrap_or_default();
    let [observed, mean, lower, upper] = ["observed", "mean", "q2.5", "q97.5"].map(column);
    let names = table.and_then(|table| table.text("tracer")).unwrap_or_default();
    let most = (MOST_IN_ALL / tracers.len()).clamp(50, MOST_IN_PANEL);
    let grid = Grid::flowing(tracers.len(), if tracers.len() == 4 { 2 } else { 3 }, 0.65);
    let mut figure = Figure::new("Predictive check", Grid { narrowest: 36.0, ..grid }).faceted(&["tracer"]);
    let describer = Describer::of_fit(fit, options);
    let [band, inside, outside] = [
        Series::plain("95% predictive interval", 0xb4c3d3).keyed(Key::Area),
        Series::plain("Observed", INK).of("status").keyed(Key::Point),
        Series::plain("Observed, outside it", ALERT)
            .of("status")
            .shaped(Shape::Filled(Outline::Triangle))
            .keyed(Key::Point),
    ]
    .map(|series| figure.series(series));
    let mut bars = Layer::new("interval_95", Geom::Ribbon, 0.0, 0.7).holding(1, ["q2.5", "q97.5"]);
    let mut points = Layer::new(
        "observed",
        Geom::Point,
        if fit.study.mixtures.len() * tracers.len() > 200 { 1.8 } else { 2.8 },
        1.0,
    )
    .main();
    for (j, name) in tracers.iter().map(|&j| (j, &fit.study.tracers[j])) {
        // The table has a row for each value that was measured, in the order of the mixtures.
        let measured = (0..fit.study.mixtures.len()).filter(|&mixture| !fit.study.mixture(mixture)[j].is_nan());
        let value = |(row, mixture): (usize, usize)| Value {
            mixture,
            observed: observed[row],
            mean: mean[row],
            lower: lower[row],
            upper: upper[row],
        };
        let all: Vec<Value> = (0..names.len()).filter(|&row| names[row] == name).zip(measured).map(value).collect();

        let mut shown: Vec<Value> = thinned(all.len(), most).map(|index| all[index]).collect();
        shown.sort_by(|a, b| a.mean.total_cmp(&b.mean).then(a.observed.total_cmp(&b.observed)));
        let x = Axis::between("Mixtures, in order of prediction, then value", 0.0, shown.len() as f64 + 1.0)
            .of("rank")
            .named(Vec::new());
        let y = Axis::around(
            options.tracer_label(name),
            shown.iter().flat_map(|value| [value.observed, value.lower, value.upper]),
        );
        let panel = figure.panel("", About::of("tracer", options.label(name)), x, y.of("value"));
        let covered = all.iter().filter(|value| value.is_inside()).count();
        figure.panels[panel].remark = format!("{} of {} inside", thousands(covered), thousands(all.len()));

        let step = |(x, value): (f64, &Value)| [x - 0.5, x + 0.5].map(|x| ([x, value.lower], [x, value.upper]));
        let first = bars.marks.len();
        bars.spans(panel, band, (1..).map(f64::from).zip(&shown).flat_map(step));
        for ((x, value), step) in (1..).map(f64::from).zip(&shown).zip(bars.marks[first..].chunks_mut(2)) {
            let about = describer.mixture(value.mixture);
            step.iter_mut().for_each(|mark| mark.about = about.clone());
            points.points((panel, &about), if value.is_inside() { inside } else { outside }, [[x, value.observed]]);
        }
    }
    figure.say(
        "Each mixture's measured value (point) beside the interval in which the fitted model expects 95% of such \
         mixtures (band). About one in twenty should fall outside, and fewer where each mixture has its own fit or \
         effect. Many more, or a run on one side, points to a \
         missing source, a wrong discrimination or a difference between groups that the model lacks.",
    );
    if fit.study.mixtures.len() > most {
        figure.say(format!("An even sample of {most} mixtures is drawn; the counts are of all."));
    }
    figure.with_layers([bars, points])
}

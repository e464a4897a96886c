//! The answers of `sensitivity` and `plan`, with a panel for each share and a row for each refit or scenario.

use indexmap::IndexSet;

use super::about::About;
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, extent};
use super::palette::{GREY, INK};
use super::selection::{self, Share};
use super::typeset::tracer_name;
use super::{FigureOptions, SHARE};
use crate::base::sorting::SortShort;
use crate::error::Result;
use crate::fit::{Fit, Watcher};
use crate::input::Tables;
use crate::questions::{Subject, ask};
use crate::study::Study;
use crate::table::Table;

fn grid(panels: usize) -> Grid {
    Grid { row_height: 4.6, narrowest: 20.0, ..Grid::flowing(panels, 4, 0.0) }
}

pub(super) fn numbers<'a, const N: usize>(table: &'a Table, names: [&str; N]) -> [&'a [f64]; N] {
    names.map(|name| table.numbers(name).unwrap_or_default())
}

/// The look of share number `index` in a table that has the sources first, in the study's order, and then any sums.
pub(super) fn look(study: &Study, index: usize, name: &str, options: &FigureOptions) -> Series {
    if index < study.sources.len() {
        Share::source(study, index, options).series
    } else {
        options.styled(name, Series::plain(name, GREY).of("source"))
    }
}

/// A refit's or scenario's name, with its tracers and minus signs typeset.
fn typeset(study: &Study, name: &str) -> String {
    let word = |word: &str| match word.strip_prefix('-').filter(|rest| rest.parse::<f64>().is_ok()) {
        Some(rest) => format!("−{rest}"),
        None if study.tracers.iter().any(|tracer| tracer == word) => tracer_name(word),
        None => word.into(),
    };
    name.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub(super) fn sensitivity(fit: &Fit, options: &FigureOptions, watcher: Watcher<'_>) -> Result<Figure> {
    let (group, shares) = (selection::one(fit, options)?, selection::shares(&fit.study, options)?);
    let answer = ask("sensitivity", Subject::Fit(fit), &options.question, &Tables::new(), watcher)?;
    let table = &answer.tables[0];
    let [groups, changes, sources] = ["group", "change", "source"].map(|name| table.text(name).unwrap_or_default());
    let [mean, lower, upper] = numbers(table, ["mean", "q2.5", "q97.5"]);
    let label = group.label();
    let rows: Vec<usize> = (0..table.rows()).filter(|&row| groups[row] == label).collect();
    let names: IndexSet<&str> = rows.iter().map(|&row| changes[row]).collect();
    let shown: Vec<String> =
        ["as fitted".into()].into_iter().chain(names.iter().map(|name| typeset(&fit.study, name))).collect();
    let y = Axis::rows("change", shown.clone());
    let mut figure = Figure::new("Sensitivity", grid(shares.len())).faceted(&["source"]);
    let fitted = figure.series(Series::plain("95% interval as fitted", GREY).keyed(Key::Area));
    let (mut band, mut centre) =
        (Layer::new("baseline_95", Geom::Rect, 0.0, 0.2), Layer::new("baseline", Geom::Segment, 0.5, 1.0));
    let (mut bars, mut means) = (
        Layer::new("interval_95", Geom::Segment, 1.0, 1.0).main().holding(0, ["q2.5", "q97.5"]),
        Layer::new("mean", Geom::Point, 4.5, 1.0).main().holding(0, ["mean"; 2]),
    );
    for share in &shares {
        let (panel, series) = (
            figure.panel(share.name(), share.about(), Axis::shares(SHARE), y.clone()),
            figure.series(share.series.clone()),
        );
        let before = group.part.summary(group.index, share.members[0]);
        band.span(panel, fitted, [before.lower, y.min], [before.upper, y.max]);
        centre.span(panel, fitted, [before.mean, y.min], [before.mean, y.max]);
        let own = rows.iter().filter(|&&row| sources[row] == fit.study.sources[share.members[0]]);
        let after =
            own.filter_map(|&row| Some((1 + names.get_index_of(changes[row])?, [lower[row], mean[row], upper[row]])));
        for (row, values) in [(0, [before.lower, before.mean, before.upper])].into_iter().chain(after) {
            let [lower, mean, upper] = values.map(|share| [share, Axis::row(row)]);
            let about = About::of("change", &shown[row]);
            bars.span((panel, &about), series, lower, upper);
            means.points((panel, &about), series, [mean]);
        }
    }
    figure.say(
        "Posterior mean and 95% credible interval of each share when the study is fitted again with one assumption \
         changed. The grey band and line are the fit itself. A share that leaves the band depends on that assumption \
         more than its interval admits.",
    );
    figure.say_groups(fit, &[group], options);
    figure.notes.extend(answer.notes.iter().cloned());
    Ok(figure.with_layers([band, centre, bars, means]))
}

pub(super) fn plan(study: &Study, options: &FigureOptions, watcher: Watcher<'_>) -> Result<Figure> {
    let mut asked = options.question.clone();
    asked.insert("combine".into(), options.combine.clone().into());
    let answer = ask("plan", Subject::Study(study), &asked, &Tables::new(), watcher)?;
    let table = &answer.tables[0];
    let [scenarios, sources] = ["scenario", "source"].map(|name| table.text(name).unwrap_or_default());
    let [width, error] = numbers(table, ["width", "width_error"]);
    let names: IndexSet<&str> = sources.iter().copied().collect();
    let shown: Vec<String> = scenarios.iter().step_by(names.len()).map(|name| typeset(study, name)).collect();
    let y = Axis::rows("scenario", shown.clone());
    let widest = extent(width.iter().zip(error).map(|(width, error)| width + 2.0 * error)).1;
    let x = Axis::between("Expected width of the 95% credible interval", 0.0, 1.05 * widest.max(0.01)).of("width");
    let mut figure = Figure::new("Plan", grid(names.len())).faceted(&["source"]);
    let (mut bars, mut errors) = (
        Layer::new("width", Geom::Rect, 0.0, 0.8).main().holding(0, ["zero", "width"]),
        Layer::new("error", Geom::Segment, 0.7, 1.0).holding(0, ["lower", "upper"]),
    );
    let ink = figure.series(Series::plain("Simulation error", INK));
    let mut ordered: Vec<(usize, &str)> = names.iter().copied().enumerate().collect();
    ordered.sort_short_by_key(|(_, name)| options.place(name));
    for (index, name) in ordered {
        let look = look(study, index, name, options);
        let (panel, series) =
            (figure.panel(&look.name, About::of("source", &look.name), x.clone(), y.clone()), figure.series(look));
        for (scenario, row) in (index..table.rows()).step_by(names.len()).enumerate() {
            let (y, reach) = (Axis::row(scenario), 2.0 * error[row]);
            let about = About::of("scenario", &shown[scenario]);
            bars.span((panel, &about), series, [0.0, y - 0.32], [width[row], y + 0.32]);
            errors.span((panel, &about), ink, [(width[row] - reach).max(0.0), y], [width[row] + reach, y]);
        }
    }
    figure.say(
        "The width that each share's 95% credible interval is expected to have under each design, averaged over \
         simulated studies, with two standard errors of that average (line). A bar that barely shortens marks data \
         that would not repay their collection.",
    );
    figure.notes.extend(answer.notes.iter().cloned());
    Ok(figure.with_layers([bars, errors]))
}

//! Draws of one share against another, and the correlations of all pairs.

use super::FigureOptions;
use super::about::About;
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, PAGE, Series, thinned};
use super::palette::{INK, Shape};
use super::selection::{self, Share};
use super::typeset::fixed;
use crate::base::text::thousands;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::posterior::{Covariance, FitGroup};

/// The most shares whose pairs are drawn as clouds, and the most whose correlations are printed.
const MOST_CLOUDS: usize = 6;
const MOST_PRINTED: usize = 20;

/// The shares that can vary in a group, of which there must be two.
fn varying(shares: Vec<Share>, group: &FitGroup<'_>) -> Result<Vec<Share>> {
    let shares: Vec<Share> = shares.into_iter().filter(|share| share.varies(&group.group().present)).collect();
    if shares.len() < 2 { Err(too_few()) } else { Ok(shares) }
}

fn too_few() -> Error {
    Error::input("sources", "this figure needs two shares that can vary", "Name two sources that the group has.")
}

/// The draws by share, and their moments.
fn together(shares: &[Share], by_source: &[Vec<f64>]) -> (Vec<Vec<f64>>, Covariance) {
    let draws: Vec<Vec<f64>> = shares.iter().map(|share| share.draws(by_source)).collect();
    let covariance = Covariance::of(&draws);
    (draws, covariance)
}

/// Every pair of places below `count`, the later one second.
fn pairs_of(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (1..count).flat_map(|later| (0..later).map(move |earlier| [earlier, later]))
}

/// The places of the two shares with the most negative correlation.
pub(super) fn strongest(shares: &[Share], by_source: &[Vec<f64>], present: &[bool]) -> Result<[usize; 2]> {
    let (_, covariance) = together(shares, by_source);
    let pairs = pairs_of(shares.len()).filter(|pair| pair.iter().all(|&index| shares[index].varies(present)));
    let scored = pairs.map(|[a, b]| ([a, b], covariance.correlation(a, b)));
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(pair, _)| pair).ok_or_else(too_few)
}

/// An axis around the draws of a share.
pub(super) fn share_axis(label: String, draws: &[f64], truth: Option<f64>) -> Axis {
    let Axis { min, max, .. } = Axis::around("", draws.iter().copied().chain(truth));
    // A share that is nearly always zero still gets an axis that can be numbered.
    let lacking = (0.01 - (max - min)).max(0.0);
    let below = (lacking / 2.0).min(min + 0.0005).max(max + lacking - 1.0005).clamp(0.0, lacking);
    Axis::between(label, min - below, max + lacking - below)
}

/// A panel for each pair of `shares`, in the lower triangle of a matrix.
fn clouds(mut figure: Figure, group: &FitGroup<'_>, shares: &[Share], by_source: &[Vec<f64>], most: usize) -> Figure {
    let alone = shares.len() == 2;
    let (draws, covariance) = together(shares, by_source);
    let axis = |index: usize| {
        let name = shares[index].name();
        share_axis(
            if alone { format!("Share of {name}") } else { name.into() },
            &draws[index],
            shares[index].truth(&group.truth()),
        )
        .of(name)
    };
    let mut cloud = Layer::new("draws", Geom::Point, if alone { 2.2 } else { 1.6 }, 0.3).main();
    let mut truth = Layer::new("truth", Geom::Point, 7.0, 1.0);
    let series = figure.series(Series::plain("Draws", 0x44546a));
    let true_series = figure.series(Series::plain("True shares", 0x000000).shaped(Shape::Cross).keyed(Key::Point));
    for [a, b] in pairs_of(shares.len()) {
        let panel = figure.panel("", About::default(), axis(a), axis(b));
        let r = covariance.correlation(a, b);
        figure.panels[panel].remark = format!("r = {}", fixed(r, if r.abs() < 0.995 { 2 } else { 3 }));
        figure.panels[panel].cell = (!alone).then_some((b - 1, a));
        cloud.points(panel, series, thinned(draws[a].len(), most).map(|draw| [draws[a][draw], draws[b][draw]]));
        truth.points(
            panel,
            true_series,
            shares[a].truth(&group.truth()).zip(shares[b].truth(&group.truth())).map(Into::into),
        );
    }
    figure.say(format!(
        "Each point is one of {} posterior draws, and r is the correlation over all of them. A narrow ridge that \
         falls means that the data fix the sum of two shares better than either; one that rises, their difference.",
        thousands(draws[0].len().min(most))
    ));
    figure.with_layers([cloud, truth])
}

/// Two shares: those that are named, or else the two that trade off most.
pub(super) fn tradeoff(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let group = selection::one(fit, options)?;
    let (shares, draws) = (varying(selection::shares(&fit.study, options)?, &group)?, group.shares());
    let pair = strongest(&shares, &draws, &group.group().present)?.map(|index| shares[index].clone());
    let mut figure = Figure::new("Trade-off", Grid { width: 85.0, ..Grid::flowing(1, 1, 1.0) });
    if shares.len() > 2 {
        figure.say(format!(
            "{} and {} are the pair with the most negative correlation.",
            pair[0].name(),
            pair[1].name()
        ));
    }
    let mut figure = clouds(figure, &group, &pair, &draws, 2000);
    figure.say_groups(fit, &[group], options);
    Ok(figure)
}

/// All pairs: as clouds of draws or, for many sources, as a table of their correlations.
pub(super) fn pairs(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    const TITLE: &str = "Pairs of shares";
    let group = selection::one(fit, options)?;
    let (shares, draws) = (varying(selection::shares(&fit.study, options)?, &group)?, group.shares());
    let columns = shares.len() - 1;
    let square = Grid::flowing(1, 1, 1.0);
    let mut figure = if shares.len() <= MOST_CLOUDS {
        let grid = Grid { width: (45.0 * columns as f64 + 20.0).clamp(85.0, PAGE), columns, narrowest: 17.0, ..square };
        clouds(Figure::new(TITLE, grid), &group, &shares, &draws, 500)
    } else {
        let narrowest = if shares.len() <= MOST_PRINTED { 6.2 } else { 1.0 } * columns as f64;
        let grid = Grid { width: (narrowest + 70.0).min(PAGE), aspect: 0.0, row_height: 6.0, narrowest, ..square };
        tiles(Figure::new(TITLE, grid), &shares, &draws)
    };
    figure.say_groups(fit, &[group], options);
    Ok(figure)
}

fn tiles(mut figure: Figure, shares: &[Share], by_source: &[Vec<f64>]) -> Figure {
    let (_, covariance) = together(shares, by_source);
    let numbers = (1..shares.len()).map(|number| (number as f64, number.to_string())).collect();
    let x = Axis::between("Source, by its number", 0.4, shares.len() as f64 - 0.4).of("number").named(numbers);
    let names: Vec<String> =
        shares.iter().enumerate().map(|(index, share)| format!("{} ({})", share.name(), index + 1)).collect();
    let panel = figure.panel("", About::default(), x, Axis::rows("source", names.clone()));
    let (mut tiles, mut numbers) =
        (Layer::new("tiles", Geom::Rect, 0.0, 1.0).main(), Layer::new("correlation", Geom::Text, 6.0, 1.0));
    let bands = [
        ("Below −0.6", 0xe08214),
        ("−0.6 to −0.2", 0xfdd9a0),
        ("−0.2 to 0.2", 0xf0f0f0),
        ("0.2 to 0.6", 0xd0cfe6),
        ("Above 0.6", 0x998ec3),
    ];
    let bands = bands.map(|(name, colour)| {
        figure.series(Series::plain(name, colour).keyed(Key::Area).of("correlation").under("Correlation"))
    });
    let ink = figure.series(Series::plain("Correlation", INK));
    for [a, b] in pairs_of(shares.len()) {
        let (r, x, y) = (covariance.correlation(a, b), a as f64 + 1.0, Axis::row(b));
        let about = About::of("source", &names[b]);
        tiles.span(
            (panel, &about),
            bands[(((r + 1.0) / 0.4) as usize).min(4)],
            [x - 0.48, y - 0.48],
            [x + 0.48, y + 0.48],
        );
        if shares.len() <= MOST_PRINTED {
            numbers.text((panel, &about), ink, [x, y], fixed(r, 2));
        }
    }
    figure.say(
        "Posterior correlation of each pair of shares. Two sources with a strongly negative one stand in for each \
         other: the data fix their sum better than either.",
    );
    figure.with_layers([tiles, numbers])
}

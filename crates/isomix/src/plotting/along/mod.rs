//! Shares along a covariate or through time: as lines with bands, or stacked.

mod tracks;

use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, thinned};
use super::palette::GREY;
use super::selection::{self, Share};
use super::{FigureOptions, SHARE};
use crate::error::Result;
use crate::fit::Fit;
pub(super) use tracks::covariates;
use tracks::{STEPS, Track, Tracks};

/// More bands than this in one panel hide each other, so each share then has a panel.
const MOST_TOGETHER: usize = 4;

/// The most values that are ticked under a curve.
const MOST_TICKED: usize = 300;

/// A line with its band for each share.
pub(super) fn bands(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let shares = selection::shares(&fit.study, options)?;
    let tracks = Tracks::new(fit, options, &shares)?;
    let (is_split, several) = (shares.len() > MOST_TOGETHER, tracks.all.len() > 1);
    let together = if is_split { 1 } else { shares.len() };
    let grid = Grid::flowing(tracks.all.len() * shares.len() / together, if is_split { 4 } else { 3 }, 0.7);
    let facets: Vec<&str> = [is_split.then_some("source"), several.then_some("group")].into_iter().flatten().collect();
    let mut figure = Figure::new(format!("Shares along {}", tracks.x.label), grid).faceted(&facets);
    let mut bands = Layer::new("band_95", Geom::Ribbon, 0.0, 0.2).main().holding(1, ["q2.5", "q97.5"]);
    let mut lines = Layer::new("median", Geom::Line, 1.1, 1.0).main().holding(1, ["q50"; 2]);
    let mut symbols = Layer::new("symbols", Geom::Point, 4.0, 1.0).holding(1, ["q50"; 2]);
    let mut lone = Layer::new("interval_95", Geom::Segment, 1.1, 1.0).holding(1, ["q2.5", "q97.5"]);
    let mut rug = Layer::new("observed", Geom::Segment, 0.4, 1.0);
    for track in &tracks.all {
        for first in (0..shares.len()).step_by(together) {
            let name = shares[first].name();
            let words = [is_split.then_some(name), several.then_some(track.name.as_str())];
            let title = words.into_iter().flatten().collect::<Vec<_>>().join(", ");
            let about = if is_split { track.about.and("source", name) } else { track.about.clone() };
            let panel = figure.panel(title, about, tracks.x.clone(), Axis::shares(SHARE));
            for (index, share) in shares.iter().enumerate().skip(first).take(together) {
                let series = figure.series(share.series.clone().keyed(if is_split { Key::None } else { Key::Line }));
                let curve = || track.stops.iter().map(|stop| (stop.x, stop.quantiles[index]));
                let spans = || curve().map(|(x, quantiles)| ([x, quantiles[0]], [x, quantiles[4]]));
                let medians = || curve().map(|(x, quantiles)| [x, quantiles[2]]);
                bands.spans(panel, series, spans());
                lines.points(panel, series, medians());
                symbols.points(panel, series, medians().step_by(if tracks.is_continuous { STEPS / 4 } else { 1 }));
                lone.spans(panel, series, spans().filter(|_| track.stops.len() == 1));
            }
            tick(&mut figure, &mut rug, panel, track);
        }
    }
    figure.say("Posterior median of each share (line) with its 95% credible band, which is not for one mixture.");
    if tracks.is_continuous {
        figure.say("Symbols only tell the lines apart.");
    }
    tracks.describe(&mut figure, fit, options);
    Ok(figure.with_layers([bands, lone, lines, symbols, rug]))
}

/// The shares on top of each other, the first uppermost.
pub(super) fn stacked(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let shares: Vec<Share> = selection::shares(&fit.study, options)?;
    let tracks = Tracks::new(fit, options, &shares)?;
    let grid = Grid::flowing(tracks.all.len(), 3, 0.7);
    let mut figure = Figure::new(format!("Stacked shares along {}", tracks.x.label), grid).faceted(&["group"]);
    let mut areas = Layer::new("stack", Geom::Ribbon, 0.0, 0.9).main().holding(1, ["bottom", "top"]);
    let mut lone = Layer::new("bars", Geom::Rect, 0.0, 0.9).holding(1, ["bottom", "top"]);
    let mut rug = Layer::new("observed", Geom::Segment, 0.4, 1.0);
    let half = 0.02 * (tracks.x.max - tracks.x.min);
    for track in &tracks.all {
        let title = if tracks.all.len() > 1 { track.name.as_str() } else { "" };
        let panel = figure.panel(title, track.about.clone(), tracks.x.clone(), Axis::shares(SHARE));
        for (index, share) in shares.iter().enumerate() {
            let series = figure.series(share.series.clone().keyed(Key::Area));
            let spans = track.stops.iter().map(|stop| {
                let bottom: f64 = stop.means[index + 1..].iter().fold(0.0, |sum, mean| sum + mean);
                ([stop.x, bottom], [stop.x, bottom + stop.means[index]])
            });
            areas.spans(panel, series, spans.clone());
            let widen = |([x, bottom], [_, top]): ([f64; 2], [f64; 2])| ([x - half, bottom], [x + half, top]);
            lone.spans(panel, series, spans.filter(|_| track.stops.len() == 1).map(widen));
        }
        tick(&mut figure, &mut rug, panel, track);
    }
    figure.say(
        "Posterior mean of each share, as the thickness of its layer. This shows nothing of the uncertainty, which \
         the figure of lines and bands has.",
    );
    tracks.describe(&mut figure, fit, options);
    Ok(figure.with_layers([areas, lone, rug]))
}

/// Marks where a track has mixtures, under its shares.
fn tick(figure: &mut Figure, rug: &mut Layer, panel: usize, track: &Track) {
    let series = figure.series(Series::plain("Sampled", GREY));
    let ticks = thinned(track.sampled.len(), MOST_TICKED).map(|index| track.sampled[index]);
    rug.spans(panel, series, ticks.map(|x| ([x, -0.04], [x, -0.015])));
}

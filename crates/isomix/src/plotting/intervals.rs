//! Medians with their credible intervals, for one group or for hundreds.

use super::densities::truth_series;
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, extent, thinned};
use super::palette::{INK, Shape};
use super::selection::{self, Share, family};
use super::{FigureOptions, SHARE};
use crate::base::parallel;
use crate::diagnostics::quantile;
use crate::error::Result;
use crate::fit::Fit;
use crate::posterior::FitGroup;

/// The most groups that are named on an axis.
pub(super) const MOST_ROWS: usize = 40;

/// More groups than this could not be told apart in print, so an even sample stands for them.
const MOST_RANKED: usize = 1000;

/// The 2.5, 25, 50, 75 and 97.5 percent quantiles of a share; NaN where its sources are absent.
pub(super) type Quantiles = [f64; 5];

/// The quantiles of sorted draws.
pub(super) fn quantiles(sorted: &[f64]) -> Quantiles {
    [0.025, 0.25, 0.5, 0.75, 0.975].map(|probability| quantile(sorted, probability))
}

/// The 95% intervals, the 50% intervals and the medians.
struct Bars([Layer; 3]);

impl Bars {
    fn new(sizes: [f64; 3], opacities: [f64; 2]) -> Self {
        Self([
            Layer::new("interval_95", Geom::Segment, sizes[0], opacities[0]),
            Layer::new("interval_50", Geom::Segment, sizes[1], opacities[1]),
            Layer::new("median", Geom::Point, sizes[2], 1.0),
        ])
    }

    fn add(&mut self, panel: usize, series: [usize; 2], quantiles: Quantiles, place: impl Fn(f64) -> [f64; 2]) {
        let [lower, first, median, third, upper] = quantiles.map(place);
        self.0[0].span(panel, series[0], lower, upper);
        self.0[1].span(panel, series[0], first, third);
        self.0[2].points(panel, series[1], [median]);
    }
}

/// The groups that are shown unasked: all that can be named, unless that is only the typical mixture.
pub(super) fn usual_groups(fit: &Fit) -> Vec<FitGroup<'_>> {
    let fitting = selection::fitting(fit, MOST_ROWS);
    let large = selection::families(fit).into_values().find(|family| family.len() > MOST_ROWS);
    large.filter(|_| fitting.len() <= 1).unwrap_or(fitting)
}

pub(super) fn intervals(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let shares = selection::shares(&fit.study, options)?;
    let groups = selection::named(fit, options)?.unwrap_or_else(|| usual_groups(fit));
    let groups: Vec<FitGroup> = thinned(groups.len(), MOST_RANKED).map(|index| groups[index]).collect();
    let summarise = |group: &FitGroup<'_>| -> Vec<Quantiles> {
        let (draws, present) = (group.shares(), &group.group().present);
        let is_there = |share: &Share| share.members.iter().any(|&k| present[k]);
        shares
            .iter()
            .map(|share| if is_there(share) { quantiles(&share.sorted(&draws)) } else { [f64::NAN; 5] })
            .collect()
    };
    let by_group: Vec<Vec<Quantiles>> = parallel::map(&groups, summarise);
    let mut figure = match groups.len() {
        count if count == 1 || (count <= 4 && shares.len() > 6) => by_source(&shares, &groups, &by_group),
        2..=MOST_ROWS => by_name(&shares, &groups, &by_group),
        _ => by_rank(&shares, &groups, &by_group),
    };
    if by_group.iter().flatten().any(|quantiles| quantiles[0].is_nan()) {
        figure.say("A source has no mark where it is absent.");
    }
    figure.say_groups(fit, &groups, options);
    Ok(figure)
}

const TITLE: &str = "Credible intervals";
const HOW_TO_READ: &str = "Posterior median of each share (symbol), with its 50% (thick line) and 95% (thin line) \
    credible intervals. The share lies within the thin line with a probability of 95%.";

/// From 0 to 1, or to less where all shares are small, so that symbols do not hide their intervals.
fn share_axis(shares: &[Share], groups: &[FitGroup<'_>], by_group: &[Vec<Quantiles>]) -> Axis {
    let truths = groups.iter().flat_map(|group| shares.iter().filter_map(|share| share.truth(group)));
    let most = extent(by_group.iter().flatten().map(|quantiles| quantiles[4]).chain(truths)).1;
    let end = [0.2, 0.4, 0.6].into_iter().find(|&end| most < end).unwrap_or(1.0);
    Axis::between(SHARE, -0.04 * end, 1.04 * end)
}

/// A panel for each group, with a row for each share.
fn by_source(shares: &[Share], groups: &[FitGroup<'_>], by_group: &[Vec<Quantiles>]) -> Figure {
    let row_height = if shares.len() > 8 { 5.0 } else { 7.0 };
    let mut figure = Figure::new(TITLE, Grid { row_height, ..Grid::flowing(groups.len(), 4, 0.0) });
    let (x, rows) = (share_axis(shares, groups, by_group), Axis::rows(shares.iter().map(|share| share.name().into())));
    let (mut bars, mut truth) = (Bars::new([0.9, 2.4, 5.5], [1.0; 2]), Layer::new("truth", Geom::Point, 5.0, 1.0));
    for (group, quantiles) in groups.iter().zip(by_group) {
        let title = if groups.len() > 1 { selection::name(group) } else { String::new() };
        let panel = figure.panel(title, x.clone(), rows.clone());
        for (row, (share, &quantiles)) in shares.iter().zip(quantiles).enumerate() {
            let place = |share| [share, Axis::row(row)];
            bars.add(panel, [figure.series(share.series.clone()); 2], quantiles, place);
            let series = figure.series(truth_series().shaped(Shape::Cross).keyed(Key::Point));
            truth.points(panel, series, share.truth(group).map(place));
        }
    }
    figure.say(HOW_TO_READ);
    figure.with_layers(bars.0.into_iter().chain([truth]))
}

/// A panel for each share, with a row for each group.
fn by_name(shares: &[Share], groups: &[FitGroup<'_>], by_group: &[Vec<Quantiles>]) -> Figure {
    let grid = Grid { narrowest: 21.0, ..Grid::flowing(shares.len(), 4, 0.0) };
    let mut figure = Figure::new(TITLE, Grid { row_height: if groups.len() > 12 { 3.6 } else { 5.0 }, ..grid });
    let (mut bars, mut truth) = (Bars::new([0.7, 2.0, 4.5], [1.0; 2]), Layer::new("truth", Geom::Segment, 0.8, 1.0));
    let (x, rows) = (share_axis(shares, groups, by_group), Axis::rows(groups.iter().map(selection::name)));
    for (index, share) in shares.iter().enumerate() {
        let panel = figure.panel(share.name(), x.clone(), rows.clone());
        let (series, true_series) = (figure.series(share.series.clone()), figure.series(truth_series()));
        for (row, quantiles) in by_group.iter().enumerate() {
            bars.add(panel, [series; 2], quantiles[index], |share| [share, Axis::row(row)]);
        }
        truth.spans(panel, true_series, share.truth_lines(groups, &rows));
    }
    figure.say(HOW_TO_READ);
    figure.with_layers([truth].into_iter().chain(bars.0))
}

/// A panel for each share, with the groups side by side in the order of their medians.
fn by_rank(shares: &[Share], groups: &[FitGroup<'_>], by_group: &[Vec<Quantiles>]) -> Figure {
    let columns = if shares.len() == 4 { 2 } else { 3 };
    let mut figure = Figure::new(TITLE, Grid { narrowest: 40.0, ..Grid::flowing(shares.len(), columns, 0.6) });
    let first = Some(family(&groups[0])).filter(|first| groups.iter().all(|group| family(group) == *first));
    let label = format!("{}, ranked by median", first.as_deref().unwrap_or("Group"));
    let x = Axis::between(label, 0.0, groups.len() as f64 + 1.0);
    let width = (200.0 / groups.len() as f64).min(1.5);
    let mut bars = Bars::new([width, width, (2.0 * width).clamp(1.0, 2.5)], [0.35, 0.9]);
    let medians = figure.series(Series::plain("Median", INK));
    for (index, share) in shares.iter().enumerate() {
        let (panel, series) =
            (figure.panel(share.name(), x.clone(), Axis::shares(SHARE)), figure.series(share.series.clone()));
        let mut ranked: Vec<Quantiles> = by_group.iter().map(|quantiles| quantiles[index]).collect();
        ranked.sort_by(|a, b| a[2].total_cmp(&b[2]));
        for (rank, quantiles) in ranked.into_iter().enumerate() {
            bars.add(panel, [series, medians], quantiles, |share| [rank as f64 + 1.0, share]);
        }
    }
    figure.say(
        "Posterior median of each share (black) with its 50% (dark) and 95% (pale) credible intervals, one upright \
         line for each group. Each panel ranks the groups by its own medians. Groups differ clearly where the \
         medians range farther than the intervals are long.",
    );
    figure.with_layers(bars.0)
}

//! Medians with their credible intervals, for one group or for hundreds.

use super::about::{About, Describer};
use super::densities::truth_series;
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, extent, thinned};
use super::palette::{INK, Shape};
use super::selection::{self, Share, Truths, family};
use super::{FigureOptions, SHARE};
use crate::base::parallel;
use crate::base::sorting::SortShort;
use crate::base::text::thousands;
use crate::diagnostics::quantile;
use crate::error::Result;
use crate::fit::Fit;
use crate::posterior::{Chosen, Diet, FitGroup, averages};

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
pub(super) struct Bars(pub [Layer; 3]);

impl Bars {
    /// Bars along the horizontal axis, 0, or the vertical one, 1.
    pub fn new(side: usize, sizes: [f64; 3], opacities: [f64; 2]) -> Self {
        Self([
            Layer::new("interval_95", Geom::Segment, sizes[0], opacities[0]).main().holding(side, ["q2.5", "q97.5"]),
            Layer::new("interval_50", Geom::Segment, sizes[1], opacities[1]).main().holding(side, ["q25", "q75"]),
            Layer::new("median", Geom::Point, sizes[2], 1.0).main().holding(side, ["q50"; 2]),
        ])
    }

    pub fn add(
        &mut self,
        spot: (usize, &About),
        series: [usize; 2],
        quantiles: Quantiles,
        place: impl Fn(f64) -> [f64; 2],
    ) {
        let [lower, first, median, third, upper] = quantiles.map(place);
        self.0[0].span(spot, series[0], lower, upper);
        self.0[1].span(spot, series[0], first, third);
        self.0[2].points(spot, series[1], [median]);
    }
}

/// The groups that are shown unasked: all that can be named, unless that is only the typical mixture. The average
/// diets come first if there is room.
pub(super) fn usual_groups(fit: &Fit) -> Vec<FitGroup<'_>> {
    let fitting = selection::fitting(fit, MOST_ROWS);
    let large = selection::families(fit).into_values().find(|family| family.len() > MOST_ROWS);
    let (typical, averages) = (large.filter(|_| fitting.len() <= 1).unwrap_or(fitting), averages(fit));
    if typical.len() + averages.len() <= MOST_ROWS { [averages, typical].concat() } else { typical }
}

pub(super) fn intervals(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let (shares, describer) = (selection::shares(&fit.study, options)?, Describer::of_fit(fit, options));
    if !options.average.is_empty() || options.weights.is_some() {
        return of_averages(fit, &shares, &describer, options);
    }
    let groups = selection::named(fit, options)?.unwrap_or_else(|| selection::ordered(usual_groups(fit), options));
    let groups: Vec<FitGroup> = thinned(groups.len(), MOST_RANKED).map(|index| groups[index]).collect();
    let diets: Vec<&dyn Diet> = groups.iter().map(|group| group as &dyn Diet).collect();
    let truths: Vec<Truths> = groups.iter().map(FitGroup::truth).collect();
    let mut figure = draw(&shares, &diets, &describer.groups(&groups), &truths, options);
    figure.say_groups(fit, &groups, options);
    Ok(figure)
}

/// The average diet in each level of some columns.
fn of_averages(fit: &Fit, shares: &[Share], describer: &Describer<'_>, options: &FigureOptions) -> Result<Figure> {
    let chosen = Chosen::new(fit, &options.groups, &options.average, options.weights.as_deref())?;
    let (all, truths) = (chosen.diets(), chosen.truths());
    let mut shown: Vec<usize> = thinned(all.len(), MOST_RANKED).collect();
    let place = |(column, level)| options.place_of_level(column, level).unwrap_or(usize::MAX);
    shown.sort_by_cached_key(|&index| all[index].values().into_iter().map(place).collect::<Vec<_>>());
    let diets: Vec<&dyn Diet> = shown.iter().map(|&index| all[index]).collect();
    let truths: Vec<Truths> = shown.iter().map(|&index| Some(truths.as_ref()?[index].clone())).collect();
    let about = |diet: &&dyn Diet| describer.values(diet.values()).and("group", selection::name(*diet, options));
    let mut figure = draw(shares, &diets, &Vec::from_iter(diets.iter().map(about)), &truths, options);
    chosen.note().into_iter().for_each(|note| figure.say(note.text.replace('`', "")));
    if diets.len() < all.len() {
        figure.say(format!(
            "An even sample of {} of the {} levels is shown.",
            thousands(diets.len()),
            thousands(all.len())
        ));
    }
    Ok(figure)
}

/// The figure in the layout that suits so many diets. `abouts` and `truths` are by diet.
fn draw(
    shares: &[Share],
    groups: &[&dyn Diet],
    abouts: &[About],
    truths: &[Truths],
    options: &FigureOptions,
) -> Figure {
    let summarise = |group: &&dyn Diet| -> Vec<Quantiles> {
        let draws = group.shares();
        // Only an absent source is zero in every draw.
        let of = |sorted: Vec<f64>| if sorted.last() > Some(&0.0) { quantiles(&sorted) } else { [f64::NAN; 5] };
        shares.iter().map(|share| of(share.sorted(&draws))).collect()
    };
    let by_group: Vec<Vec<Quantiles>> = parallel::map(groups, summarise);
    let names = groups.iter().map(|group| selection::name(*group, options)).collect();
    let shown = Shown { shares, groups, names, abouts, truths, by_group: &by_group };
    let mut figure = match groups.len() {
        count if count == 1 || (count <= 4 && shares.len() > 6) => by_source(shown),
        2..=MOST_ROWS => by_name(shown),
        _ => by_rank(shown, options),
    };
    if by_group.iter().flatten().any(|quantiles| quantiles[0].is_nan()) {
        figure.say("A source has no mark where it is absent.");
    }
    figure
}

/// What the figure shows. All but `shares` are by group.
struct Shown<'a> {
    shares: &'a [Share],
    groups: &'a [&'a dyn Diet],
    names: Vec<String>,
    abouts: &'a [About],
    truths: &'a [Truths],
    by_group: &'a [Vec<Quantiles>],
}

const TITLE: &str = "Credible intervals";
const HOW_TO_READ: &str = "Posterior median of each share (symbol), with its 50% (thick line) and 95% (thin line) \
    credible intervals. The share lies within the thin line with a probability of 95%.";

/// From 0 to 1, or to less where all shares are small, so that symbols do not hide their intervals.
fn share_axis(shares: &[Share], truths: &[Truths], by_group: &[Vec<Quantiles>]) -> Axis {
    let truths = truths.iter().flat_map(|truths| shares.iter().filter_map(|share| share.truth(truths)));
    let most = extent(by_group.iter().flatten().map(|quantiles| quantiles[4]).chain(truths)).1;
    let end = [0.2, 0.4, 0.6].into_iter().find(|&end| most < end).unwrap_or(1.0);
    Axis::between(SHARE, -0.04 * end, 1.04 * end)
}

/// A panel for each group, with a row for each share.
fn by_source(Shown { shares, groups, names, abouts, truths, by_group }: Shown<'_>) -> Figure {
    let row_height = if shares.len() > 8 { 5.0 } else { 7.0 };
    let mut figure = Figure::new(TITLE, Grid { row_height, ..Grid::flowing(groups.len(), 4, 0.0) }).faceted(&["group"]);
    let (x, rows) =
        (share_axis(shares, truths, by_group), Axis::rows("source", shares.iter().map(|share| share.name().into())));
    let (mut bars, mut truth) = (Bars::new(0, [0.9, 2.4, 5.5], [1.0; 2]), Layer::new("truth", Geom::Point, 5.0, 1.0));
    for (index, (truths, quantiles)) in truths.iter().zip(by_group).enumerate() {
        let title = if groups.len() > 1 { &names[index] } else { "" };
        let panel = figure.panel(title, abouts[index].clone(), x.clone(), rows.clone());
        for (row, (share, &quantiles)) in shares.iter().zip(quantiles).enumerate() {
            let place = |share| [share, Axis::row(row)];
            bars.add((panel, &share.about()), [figure.series(share.series.clone()); 2], quantiles, place);
            let series = figure.series(truth_series().shaped(Shape::Cross).keyed(Key::Point));
            truth.points((panel, &share.about()), series, share.truth(truths).map(place));
        }
    }
    figure.say(HOW_TO_READ);
    figure.with_layers(bars.0.into_iter().chain([truth]))
}

/// A panel for each share, with a row for each group.
fn by_name(Shown { shares, groups, names, abouts, truths, by_group }: Shown<'_>) -> Figure {
    let grid = Grid { narrowest: 21.0, ..Grid::flowing(shares.len(), 4, 0.0) };
    let mut figure =
        Figure::new(TITLE, Grid { row_height: if groups.len() > 12 { 3.6 } else { 5.0 }, ..grid }).faceted(&["source"]);
    let (mut bars, mut truth) = (Bars::new(0, [0.7, 2.0, 4.5], [1.0; 2]), Layer::new("truth", Geom::Segment, 0.8, 1.0));
    let (x, rows) = (share_axis(shares, truths, by_group), Axis::rows("group", names));
    for (index, share) in shares.iter().enumerate() {
        let panel = figure.panel(share.name(), share.about(), x.clone(), rows.clone());
        let (series, true_series) = (figure.series(share.series.clone()), figure.series(truth_series()));
        for (row, quantiles) in by_group.iter().enumerate() {
            bars.add((panel, &abouts[row]), [series; 2], quantiles[index], |share| [share, Axis::row(row)]);
        }
        for (about, [from, to]) in share.truth_lines(truths, abouts, &rows) {
            truth.span((panel, &about), true_series, from, to);
        }
    }
    figure.say(HOW_TO_READ);
    figure.with_layers([truth].into_iter().chain(bars.0))
}

/// A panel for each share, with the groups side by side in the order of their medians.
fn by_rank(Shown { shares, groups, abouts, by_group, .. }: Shown<'_>, options: &FigureOptions) -> Figure {
    let columns = if shares.len() == 4 { 2 } else { 3 };
    let mut figure =
        Figure::new(TITLE, Grid { narrowest: 40.0, ..Grid::flowing(shares.len(), columns, 0.6) }).faceted(&["source"]);
    let first = Some(family(groups[0])).filter(|first| groups.iter().all(|group| family(*group) == *first));
    let label = format!("{}, ranked by median", options.label(first.as_deref().unwrap_or("Group")));
    let x = Axis::between(label, 0.0, groups.len() as f64 + 1.0).of("rank");
    let width = (200.0 / groups.len() as f64).min(1.5);
    let mut bars = Bars::new(1, [width, width, (2.0 * width).clamp(1.0, 2.5)], [0.35, 0.9]);
    let medians = figure.series(Series::plain("Median", INK));
    for (index, share) in shares.iter().enumerate() {
        let (panel, series) = (
            figure.panel(share.name(), share.about(), x.clone(), Axis::shares(SHARE)),
            figure.series(share.series.clone()),
        );
        let mut ranked: Vec<(Quantiles, &About)> =
            by_group.iter().map(|quantiles| quantiles[index]).zip(abouts).collect();
        ranked.sort_short_by(|a, b| a.0[2].total_cmp(&b.0[2]));
        for (rank, (quantiles, about)) in ranked.into_iter().enumerate() {
            bars.add((panel, about), [series, medians], quantiles, |share| [rank as f64 + 1.0, share]);
        }
    }
    figure.say(
        "Posterior median of each share (black) with its 50% (dark) and 95% (pale) credible intervals, one upright \
         line for each group. Each panel ranks the groups by its own medians. Groups differ clearly where the \
         medians range farther than the intervals are long.",
    );
    figure.with_layers(bars.0)
}

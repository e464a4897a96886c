//! Each chain's draws of the shares, in order and by rank.

use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series, thinned};
use super::palette::GREY;
use super::selection::{self, Share};
use super::{FigureOptions, SHARE};
use crate::base::text::thousands;
use crate::error::Result;
use crate::fit::{Draws, Fit};
use crate::posterior::FitGroup;

/// The most draws of a chain that a trace shows.
const MOST_DRAWS: usize = 250;
const BINS: usize = 20;

/// The figure with `add`'s panel for each share that varies, given its draws and the chains' series.
fn by_share(
    fit: &Fit,
    options: &FigureOptions,
    title: &str,
    mut add: impl FnMut(&mut Figure, &Share, &[f64], [usize; Draws::CHAINS]),
) -> Result<Figure> {
    let group: FitGroup = selection::one(fit, options)?;
    let (shares, draws) = (selection::shares(&fit.study, options)?, group.shares());
    let columns = if shares.len() == 4 { 2 } else { 3 };
    let aspect = if shares.len() > 9 { 0.35 } else { 0.5 };
    let mut figure = Figure::new(title, Grid { narrowest: 35.0, ..Grid::flowing(shares.len(), columns, aspect) })
        .faceted(&["source"]);
    let look = |chain: usize| Series::group(format!("Chain {}", chain + 1), chain).of("chain").keyed(Key::Line);
    let chains = std::array::from_fn(|chain| figure.series(look(chain)));
    for share in shares.iter().filter(|share| share.varies(&group.group().present)) {
        add(&mut figure, share, &share.draws(&draws), chains);
    }
    figure.say_groups(fit, &[group], options);
    Ok(figure)
}

pub(super) fn traces(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let (mut lines, mut length) = (Layer::new("trace", Geom::Line, 0.4, 0.75).main(), 0);
    let mut figure = by_share(fit, options, "Traces", |figure, share, draws, chains| {
        length = draws.len() / Draws::CHAINS;
        let y = super::tradeoffs::share_axis(SHARE.into(), draws, None);
        let panel = figure.panel(share.name(), share.about(), Axis::between("Draw", 0.0, length as f64).of("draw"), y);
        for (series, chain) in chains.into_iter().zip(draws.chunks(length)) {
            lines.points(panel, series, thinned(length, MOST_DRAWS).map(|draw| [draw as f64 + 1.0, chain[draw]]));
        }
    })?;
    figure.say(
        "Each line is one chain's draws after warm-up. Chains that have converged cover the same range, with no \
         drift and no long stay in one place.",
    );
    if length > MOST_DRAWS {
        figure.say(format!("{MOST_DRAWS} evenly spaced draws of each chain's {} are shown.", thousands(length)));
    }
    Ok(figure.with_layers([lines]))
}

pub(super) fn ranks(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let (mut even, mut steps) =
        (Layer::new("even", Geom::Segment, 0.6, 1.0), Layer::new("ranks", Geom::Line, 0.8, 0.9).main());
    let mut figure = by_share(fit, options, "Rank histograms", |figure, share, draws, chains| {
        let (heights, total) = (rank_histograms(draws), draws.len() as f64);
        let y = Axis::between("Draws ÷ expected", 0.0, 1.05 * heights.iter().flatten().copied().fold(2.0, f64::max));
        let panel = figure.panel(
            share.name(),
            share.about(),
            Axis::between("Rank among all draws", 0.0, total).of("rank"),
            y.of("ratio"),
        );
        even.span(panel, figure.series(Series::plain("Even", GREY).dashed()), [0.0, 1.0], [total, 1.0]);
        for (series, heights) in chains.into_iter().zip(heights) {
            let step = |bin: usize| [bin, bin + 1].map(|edge| [total * edge as f64 / BINS as f64, heights[bin]]);
            steps.points(panel, series, (0..BINS).flat_map(step));
        }
    })?;
    figure.say(
        "All draws of a share are ranked together, and each line is the histogram of one chain's ranks. Chains that \
         agree scatter around 1; a line that slopes or bulges belongs to a chain that explored another region.",
    );
    Ok(figure.with_layers([even, steps]))
}

/// By chain, the draws in each bin of ranks over what an even split would give. Ties are dealt out in turn.
fn rank_histograms(draws: &[f64]) -> [[f64; BINS]; Draws::CHAINS] {
    let length = draws.len() / Draws::CHAINS;
    let mut order: Vec<usize> = (0..draws.len()).collect();
    order.sort_unstable_by(|&a, &b| draws[a].total_cmp(&draws[b]).then((a % length, a).cmp(&(b % length, b))));
    let mut heights = [[0.0; BINS]; Draws::CHAINS];
    for (rank, draw) in order.into_iter().enumerate() {
        heights[draw / length][rank * BINS / draws.len()] += BINS as f64 / length as f64;
    }
    heights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_apart_fills_its_own_bins_and_ties_favour_none() {
        let apart: Vec<f64> = (0..400).map(|draw| if draw < 100 { 1.0 } else { 0.0 }).collect();
        let heights = rank_histograms(&apart);
        assert!(heights[0][..15].iter().all(|&height| height == 0.0) && (heights[0][19] - 4.0).abs() < 1e-9);
        assert!(rank_histograms(&[0.0; 400]).iter().flatten().all(|height| (height - 1.0).abs() < 1e-9));
    }
}

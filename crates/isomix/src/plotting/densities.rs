//! Posterior densities of shares over their priors, and of sources beside their sum.

use super::about::{About, Describer};
use super::curve::{self, Curve, height, peak};
use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, Series};
use super::palette::{GREY, INK};
use super::prior::prior_curves;
use super::selection::{self, Share};
use super::{FigureOptions, SHARE, tradeoffs};
use crate::error::Result;
use crate::fit::Fit;
use crate::posterior::{Covariance, FitGroup, Prior};
use crate::questions::resolve::resolved_groupings;

/// The groups that are shown unasked, and the most that can be named.
const USUAL_GROUPS: usize = 12;
const MOST_GROUPS: usize = 60;

/// The height of a ridge, in rows.
const RIDGE: f64 = 0.85;

/// A share closer than this to 0 or 1 is hidden by the axis, so a panel says when most draws are there.
const EDGE: f64 = 0.01;

/// The layers that curves are drawn into.
struct Curves {
    prior: Layer,
    area: Layer,
    outline: Layer,
    truth: Layer,
    peaks: Layer,
}

/// Where a curve stands: its panel, its group, its baseline, the height of a unit of density, and its ceiling.
#[derive(Clone, Copy)]
struct Stand<'a> {
    spot: (usize, &'a About),
    base: f64,
    unit: f64,
    ceiling: f64,
}

impl Stand<'_> {
    fn area(self, curve: &Curve) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
        curve
            .iter()
            .map(move |&[x, density]| ([x, self.base + (density * self.unit).min(self.ceiling)], [x, self.base]))
    }
}

impl Curves {
    fn new() -> Self {
        Self {
            prior: Layer::new("prior", Geom::Ribbon, 0.0, 0.28),
            area: Layer::new("posterior_area", Geom::Ribbon, 0.0, 0.45).main(),
            outline: Layer::new("posterior", Geom::Line, 0.9, 1.0),
            truth: Layer::new("truth", Geom::Segment, 0.8, 1.0),
            peaks: Layer::new("peaks", Geom::Point, 4.5, 1.0),
        }
    }

    fn posterior(&mut self, stand: Stand<'_>, series: usize, curve: &Curve) {
        self.area.spans(stand.spot, series, stand.area(curve));
        let tops: Vec<[f64; 2]> = stand.area(curve).map(|(top, _)| top).collect();
        // Where a curve is cut off, its outline stays open.
        for run in tops.chunk_by(|a, b| a[1].min(b[1]) < stand.base + stand.ceiling).filter(|run| run.len() > 1) {
            self.outline.points(stand.spot, series, run.iter().copied());
        }
    }

    /// Puts a curve's shape on its top, so that curves which share a panel differ by more than colour.
    fn mark_peak(&mut self, panel: usize, series: usize, curve: &Curve, ceiling: f64) {
        let top = curve.iter().max_by(|a, b| a[1].total_cmp(&b[1]));
        self.peaks.points(panel, series, top.map(|&[share, density]| [share, density.min(ceiling)]));
    }

    fn truth(&mut self, figure: &mut Figure, panel: usize, share: &Share, groups: &[FitGroup<'_>], abouts: &[About]) {
        for (about, [from, to]) in
            share.truth_lines(&Vec::from_iter(groups.iter().map(FitGroup::truth)), abouts, &figure.panels[panel].y)
        {
            self.truth.span((panel, &about), figure.series(truth_series()), from, to);
        }
    }

    fn finish(self, figure: Figure) -> Figure {
        figure.with_layers([self.prior, self.area, self.outline, self.truth, self.peaks])
    }
}

fn density_axis(ceiling: f64) -> Axis {
    Axis::between("Density", 0.0, ceiling).of("density")
}

/// The look of a share's true value.
pub(super) fn truth_series() -> Series {
    Series::plain("True share", INK).dashed().keyed(Key::Line)
}

/// A panel for each share: one density, or a ridge for each group.
pub(super) fn densities(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let groups = selection::several(fit, options, USUAL_GROUPS, MOST_GROUPS)?;
    let (shares, ridges) = (selection::shares(&fit.study, options)?, groups.len() > 1);
    let grid = Grid::flowing(shares.len(), if shares.len() == 4 && !ridges { 2 } else { 4 }, 0.62);
    let mut figure = Figure::new("Posterior densities", Grid { row_height: 5.5, ..grid }).faceted(&["source"]);
    let abouts = Describer::of_fit(fit, options).groups(&groups);
    let (mut curves, prior_series) = (Curves::new(), figure.series(Series::plain("Prior", GREY).keyed(Key::Area)));
    let rows = Axis {
        min: 0.85 - groups.len() as f64,
        max: 1.0,
        ..Axis::rows("group", groups.iter().map(|group| selection::name(group, options)))
    };
    for share in &shares {
        let y = if ridges { rows.clone() } else { density_axis(1.0) };
        figure.panel(share.name(), share.about(), Axis::between(SHARE, 0.0, 1.0), y);
    }
    let (constraints, mut is_cut) = (!fit.study.constraints.is_empty(), false);
    for (row, group) in groups.iter().enumerate() {
        let (draws, prior_of) = (group.shares(), prior_curves(group));
        for (panel, share) in shares.iter().enumerate().filter(|(_, share)| share.varies(&group.group().present)) {
            let sorted = share.sorted(&draws);
            let (curve, prior) = (curve::estimate(&sorted, constraints), prior_of(share));
            let stand = if ridges {
                Stand {
                    spot: (panel, &abouts[row]),
                    base: Axis::row(row),
                    unit: RIDGE / height(&curve),
                    ceiling: RIDGE,
                }
            } else {
                let ceiling = 1.05 * height(&curve).max(height(&prior).min(1.5 * height(&curve)));
                (figure.panels[panel].y.max, figure.panels[panel].remark) = (ceiling, spike(&sorted));
                Stand { spot: (panel, &abouts[row]), base: 0.0, unit: 1.0, ceiling }
            };
            is_cut |= peak(&curve) > height(&curve);
            curves.prior.spans(stand.spot, prior_series, stand.area(&prior));
            curves.posterior(stand, figure.series(share.series.clone()), &curve);
        }
    }
    shares.iter().enumerate().for_each(|(panel, share)| curves.truth(&mut figure, panel, share, &groups, &abouts));
    figure.say(
        "Posterior density of each share (colour) over its prior (grey). The narrower a curve is than its prior, \
         the more the data have said; a curve that follows the prior repeats an assumption.",
    );
    figure.say(if ridges { "Each row is scaled to the same height." } else { "Each panel has its own density scale." });
    if is_cut {
        figure.say("A spike against 0 or 1 is cut off at the top.");
    }
    if fit.study.truth.is_some() {
        figure.say("Dashed lines mark the true shares.");
    }
    figure.say_groups(fit, &groups, options);
    Ok(curves.finish(figure))
}

/// Says how much lies against an end, if that is most of the posterior.
fn spike(sorted: &[f64]) -> String {
    let below = |bound: f64| sorted.partition_point(|&draw| draw < bound) as f64 / sorted.len() as f64;
    let percent = |fraction: f64| if fraction > 0.99 { "Over 99".into() } else { format!("{:.0}", 100.0 * fraction) };
    match (below(EDGE), 1.0 - below(1.0 - EDGE)) {
        (low, _) if low > 0.5 => format!("{}% below {EDGE}", percent(low)),
        (_, high) if high > 0.5 => format!("{}% above {}", percent(high), 1.0 - EDGE),
        _ => String::new(),
    }
}

/// The sums of `combine`, or that of `sources`. Unasked, they are those of the finest grouping that the data
/// resolve, or else the pair that trades off most.
fn chosen_sums(group: FitGroup<'_>, draws: &[Vec<f64>], options: &FigureOptions) -> Result<Vec<Share>> {
    let model = &group.part.model;
    let shares = selection::shares(&model.study, options)?;
    if !options.combine.is_empty() {
        return Ok(shares);
    }
    let mut sums: Vec<Vec<usize>> = vec![shares.iter().map(|share| share.members[0]).collect()];
    if options.sources.is_empty() {
        let groupings = resolved_groupings(&Covariance::of(draws), &Prior::new(model).of(group.group()));
        sums = match groupings.into_iter().find(|grouping| !grouping.is_complete()) {
            Some(grouping) => grouping.sums.into_iter().filter(|sum| sum.len() > 1).collect(),
            None => vec![
                tradeoffs::strongest(&shares, draws, &group.group().present)?
                    .map(|index| shares[index].members[0])
                    .into(),
            ],
        };
    }
    Ok(sums.into_iter().enumerate().map(|(index, members)| Share::sum(&model.study, members, index, options)).collect())
}

/// A panel for each sum, with its sources.
pub(super) fn sums(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let (group, study) = (selection::one(fit, options)?, &fit.study);
    let (draws, present) = (group.shares(), &group.group().present);
    let mut sums = chosen_sums(group, &draws, options)?;
    sums.retain(|sum| sum.members.len() > 1 && sum.varies(present));
    if sums.is_empty() {
        let remedy = "Name two or more of the sources, but not all, with `sources` or `combine`.";
        return Err(crate::Error::input("sum", "there is no sum that can vary", remedy));
    }
    let mut figure = Figure::new("Sources and their sum", Grid::flowing(sums.len(), 2, 0.55)).faceted(&["sum"]);
    let abouts = Describer::of_fit(fit, options).groups(&[group]);
    let mut curves = Curves::new();
    for sum in &sums {
        let parts = sum.members.iter().filter(|&&k| present[k]).map(|&k| Share::source(study, k, options));
        let with_curve = |share: Share| (curve::estimate(&share.sorted(&draws), !study.constraints.is_empty()), share);
        let shown: Vec<(Curve, Share)> = parts.chain([sum.clone()]).map(with_curve).collect();
        // A source's spike at zero is cut off, or it would flatten the sum.
        let own = peak(&shown[shown.len() - 1].0);
        let ceiling = 1.05 * shown.iter().map(|(curve, _)| peak(curve)).fold(0.0, f64::max).min(2.0 * own);
        let title = if sums.len() > 1 { sum.name() } else { "" };
        let panel =
            figure.panel(title, About::of("sum", sum.name()), Axis::between(SHARE, 0.0, 1.0), density_axis(ceiling));
        for (curve, share) in shown {
            let series = figure.series(share.series.keyed(Key::Area));
            curves.posterior(Stand { spot: (panel, &abouts[0]), base: 0.0, unit: 1.0, ceiling }, series, &curve);
            curves.mark_peak(panel, series, &curve, ceiling);
        }
    }
    sums.iter().enumerate().for_each(|(panel, sum)| curves.truth(&mut figure, panel, sum, &[group], &abouts));
    figure.say(
        "Posterior densities of sources (colour) and of their sum (grey), added draw by draw. Where the sum is much \
         narrower than its parts, the data fix the total but not how it divides, and the total is what to report.",
    );
    figure.say_groups(fit, &[group], options);
    Ok(curves.finish(figure))
}

//! The variance components: how much the diet varies at each level of grouping.

use super::FigureOptions;
use super::about::{About, Describer};
use super::figure::{Axis, Figure, Grid, Series, extent};
use super::intervals::{Bars, MOST_ROWS, Quantiles, quantiles};
use super::palette::INK;
use super::selection;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::model::predictor;
use crate::posterior::{FitGroup, variance_shares};

/// One group effect of one level of `by`.
struct Component {
    name: String,
    about: About,
    /// Its SD, and its share of the variance if it has one.
    estimates: [Option<Quantiles>; 2],
}

/// Whether the fit has group effects.
pub(super) fn has_components(fit: &Fit) -> bool {
    fit.parts[0].model.design.group_scales() > 0
}

fn components(fit: &Fit, options: &FigureOptions) -> Vec<Component> {
    let summarise = |draws: &[f64]| {
        let mut sorted = draws.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        quantiles(&sorted)
    };
    let (describer, mut components) = (Describer::of_fit(fit, options), Vec::new());
    for part in &fit.parts {
        let (level, shares) = (FitGroup { part, index: 0 }, variance_shares(part));
        for (scale, term) in part.model.design.scales.iter().enumerate().take(part.model.design.group_scales()) {
            let label = term.split('/').map(|column| options.label(column)).collect::<Vec<_>>().join("/");
            let name = match fit.parts.len() {
                1 => label,
                _ => format!("{}: {label}", selection::level_names(level.values(), options)),
            };
            let share = shares.iter().find(|(name, _)| name == term).map(|(_, draws)| summarise(draws));
            components.push(Component {
                about: describer.values(level.values()).and("term", &name),
                estimates: [Some(summarise(&part.draws_of(predictor::TAU.at([scale])))), share],
                name,
            });
        }
    }
    components
}

pub(super) fn variance(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    if !has_components(fit) {
        let remedy = "Fit with a formula that has some, such as `~ (1 | Region/Pack)`.";
        return Err(Error::input("variance", "the fit has no group effects", remedy));
    }
    let mut components = components(fit, options);
    let total = components.len();
    components.truncate(MOST_ROWS);
    let estimates = |index: usize| components.iter().filter_map(move |one| Some((one, one.estimates[index]?)));
    let widest = extent(estimates(0).map(|(_, quantiles)| quantiles[4])).1;
    let mut axes = vec![Axis::between("SD, on the log-ratio scale", -0.04 * widest, 1.04 * widest)];
    axes.extend(estimates(1).next().map(|_| Axis::shares("Share of the variance")));
    let grid = Grid { row_height: 7.0, ..Grid::flowing(axes.len(), 2, 0.0) };
    let mut figure = Figure::new("Variance components", grid).faceted(&["quantity"]);
    let rows = Axis::rows("term", components.iter().map(|one| one.name.clone()));
    let (mut bars, series) = (Bars::new(0, [0.9, 2.4, 5.5], [1.0; 2]), figure.series(Series::plain("Median", INK)));
    figure.say(
        "Posterior median (point), with 50% (thick line) and 95% (thin line) credible intervals, of the SD between \
         the levels of each group effect. The larger it is, the more those levels differ in their shares.",
    );
    if axes.len() > 1 {
        figure.say("A share of the variance is one grouping factor's variance over the sum of all, without slopes.");
    }
    figure.say("A factor with few levels has a wide interval, which owes much to the prior.");
    for ((index, x), quantity) in axes.into_iter().enumerate().zip(["tau", "variance_share"]) {
        let panel = figure.panel("", About::of("quantity", quantity), x.of("value"), rows.clone());
        for (row, one) in components.iter().enumerate() {
            if let Some(quantiles) = one.estimates[index] {
                bars.add((panel, &one.about), [series; 2], quantiles, |value| [value, Axis::row(row)]);
            }
        }
    }
    if components.len() < total {
        figure.say(format!("The first {MOST_ROWS} of {total} are shown; the table `parameters` has all."));
    }
    Ok(figure.with_layers(bars.0))
}

//! Shares along a continuous covariate.

use super::figure::{Axis, Figure, Geom, Grid, Key, Layer, evenly};
use super::intervals::{Quantiles, quantiles};
use super::selection::{self, Share};
use super::{FigureOptions, SHARE};
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::posterior::FitGroup;

const STEPS: usize = 40;

/// More bands than this in one panel hide each other, so each share then has a panel.
const MOST_TOGETHER: usize = 4;

/// The groups that are shown unasked, and the most that can be named.
const USUAL_GROUPS: usize = 7;
const MOST_GROUPS: usize = 24;

/// The continuous covariates of a fit.
pub(super) fn covariates(fit: &Fit) -> Vec<&str> {
    fit.parts[0].model.design.covariates().into_iter().map(|(name, _)| name).collect()
}

pub(super) fn along(fit: &Fit, options: &FigureOptions) -> Result<Figure> {
    let names = covariates(fit);
    if names.is_empty() {
        let remedy = "Fit with a formula that has one, such as `~ Length`.";
        return Err(Error::input("covariate", "the fit has no continuous covariate", remedy));
    }
    let name = names[selection::pick("along", "covariate", options.along.as_slice(), &names)?[0]];
    let (shares, groups) = (selection::shares(&fit.study, options)?, groups(fit, options, &names)?);
    let together = if shares.len() <= MOST_TOGETHER { shares.len() } else { 1 };
    let grid = Grid::flowing(groups.len() * shares.len() / together, if together == 1 { 4 } else { 3 }, 0.7);
    let mut figure = Figure::new(format!("Shares along {name}"), grid);
    let mut bands = Layer::new("band_95", Geom::Ribbon, 0.0, 0.2);
    let (mut lines, mut symbols) =
        (Layer::new("median", Geom::Line, 1.1, 1.0), Layer::new("symbols", Geom::Point, 4.0, 1.0));
    let column = fit.study.mixtures.covariate(name);
    let x = Axis::around(name, column.and_then(|column| column.numbers.clone()).unwrap_or_default());
    let x = Axis { names: column.and_then(|column| column.notation.ticks(x.min, x.max)), ..x };
    for group in &groups {
        let curves = curves(group, name, &shares)?;
        for (shares, curves) in shares.chunks(together).zip(curves.chunks(together)) {
            let words =
                [(together == 1).then(|| shares[0].name().into()), (groups.len() > 1).then(|| selection::name(group))];
            let panel = figure.panel(
                words.into_iter().flatten().collect::<Vec<String>>().join(", "),
                x.clone(),
                Axis::shares(SHARE),
            );
            for (share, curve) in shares.iter().zip(curves) {
                let series =
                    figure.series(share.series.clone().keyed(if together == 1 { Key::None } else { Key::Line }));
                let medians = || curve.iter().map(|(x, quantiles)| [*x, quantiles[2]]);
                bands.spans(panel, series, curve.iter().map(|(x, quantiles)| ([*x, quantiles[0]], [*x, quantiles[4]])));
                lines.points(panel, series, medians());
                symbols.points(panel, series, medians().step_by(STEPS / 4));
            }
        }
    }
    figure.say(format!(
        "Posterior median of each share (line) with its 95% credible band, over the observed range of {name}. The \
         band is for the expected share, not for one mixture. Symbols only tell the lines apart."
    ));
    if names.len() > 1 || !fit.parts[0].model.design.factors().is_empty() {
        figure.say("Unless a panel names them, factors are averaged, other covariates are at their mean and group effects are zero.");
    }
    if groups.len() == 1 && !groups[0].label().is_empty() {
        figure.say(format!("The shares are those of {}.", groups[0].label()));
    }
    Ok(figure.with_layers([bands, lines, symbols]))
}

/// The groups that are named, or a few, leaving out those that are values of a covariate.
fn groups<'a>(fit: &'a Fit, options: &FigureOptions, covariates: &[&str]) -> Result<Vec<FitGroup<'a>>> {
    let mut groups = selection::several(fit, options, USUAL_GROUPS, MOST_GROUPS)?;
    if groups.iter().any(FitGroup::is_average) {
        let found = "an average diet spans all values of the covariate, so it has no curve";
        return Err(Error::input("option `groups`", found, "Name `typical`, or the levels of a factor."));
    }
    if options.groups.is_empty() {
        groups.retain(|group| group.values().all(|(column, _)| !covariates.contains(&column)));
    }
    Ok(groups)
}

/// By share, the covariate's values with the quantiles there.
fn curves(group: &FitGroup<'_>, name: &str, shares: &[Share]) -> Result<Vec<Vec<(f64, Quantiles)>>> {
    let (part, of) = (group.part, group.group());
    let mut curves = vec![Vec::new(); shares.len()];
    let scaling = part.model.design.covariates().into_iter().find(|(covariate, _)| *covariate == name);
    let Some((_, scaling)) = scaling else { return Ok(curves) };
    let (min, max) = part.model.design.range(name, &of.values).unwrap_or((scaling.min, scaling.max));
    for x in evenly(min, max, STEPS) {
        let others = of.values.iter().filter(|(column, _)| column != name).cloned();
        let values: Vec<(String, String)> = others.chain([(name.into(), scaling.notation.show(x))]).collect();
        let draws = part.shares_at(&part.model.design.at(&values)?.loadings, &of.present);
        curves.iter_mut().zip(shares).for_each(|(curve, share)| curve.push((x, quantiles(&share.sorted(&draws)))));
    }
    Ok(curves)
}

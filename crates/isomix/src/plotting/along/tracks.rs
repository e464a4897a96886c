//! The shares of each group at a run of values of one column.

use indexmap::IndexMap;

use crate::base::parallel;
use crate::base::sorting::SortShort;
use crate::base::vector::mean;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::plotting::FigureOptions;
use crate::plotting::about::{self, About, Describer, Members};
use crate::plotting::figure::{Axis, Figure, evenly};
use crate::plotting::intervals::{Quantiles, quantiles};
use crate::plotting::selection::{self, Share};
use crate::posterior::FitGroup;
use crate::study::Covariate;

/// The steps of a curve, enough for a spline's bends.
pub(super) const STEPS: usize = 80;

/// The groups that are shown unasked, and the most that can be named.
const USUAL_GROUPS: usize = 7;
const MOST_GROUPS: usize = 24;

/// The shares at one place on the axis. Vectors are by share.
pub(super) struct Stop {
    pub x: f64,
    pub means: Vec<f64>,
    pub quantiles: Vec<Quantiles>,
}

/// One group's way along the axis.
pub(super) struct Track {
    pub name: String,
    pub about: About,
    pub stops: Vec<Stop>,
    /// The distinct values of a continuous covariate that its mixtures have, in order.
    pub sampled: Vec<f64>,
}

/// The tracks of a figure.
pub(super) struct Tracks<'a> {
    pub all: Vec<Track>,
    pub x: Axis,
    /// Whether they follow a continuous covariate, and not the levels of a factor.
    pub is_continuous: bool,
    groups: Vec<FitGroup<'a>>,
}

/// The continuous covariates of a fit.
pub fn covariates(fit: &Fit) -> Vec<&str> {
    fit.parts[0].model.design.covariates().into_iter().map(|(name, _)| name).collect()
}

/// The column that `along` names, or else the first covariate, or the first factor of numbers or dates.
fn followed<'a>(fit: &'a Fit, options: &FigureOptions) -> Result<&'a Covariate> {
    let (continuous, families) = (covariates(fit), selection::families(fit));
    let factors = families.values().flat_map(|family| family[0].values()).map(|(column, _)| column);
    let names: indexmap::IndexSet<&str> = continuous.iter().copied().chain(factors).collect();
    let columns: Vec<&Covariate> = names.iter().filter_map(|name| fit.study.mixtures.covariate(name)).collect();
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    if options.along.is_some() && !names.is_empty() {
        return Ok(columns[selection::pick("along", "covariate or factor", options.along.as_slice(), &names)?[0]]);
    }
    columns.iter().copied().find(|column| column.numbers.is_some()).ok_or_else(|| {
        let factor = names.first().map(|name| format!(" To follow the levels of `{name}`, name it with `along`."));
        let remedy = format!("Fit with a formula that has one, such as `~ Length`.{}", factor.unwrap_or_default());
        Error::input("covariate", "the fit has no continuous covariate", remedy)
    })
}

impl Stop {
    fn new(x: f64, shares: &[Share], by_source: &[Vec<f64>]) -> Self {
        let sorted = shares.iter().map(|share| share.sorted(by_source));
        let (means, quantiles) = sorted.map(|draws| (mean(&draws), quantiles(&draws))).unzip();
        Self { x, means, quantiles }
    }
}

impl<'a> Tracks<'a> {
    pub fn new(fit: &'a Fit, options: &FigureOptions, shares: &[Share]) -> Result<Self> {
        let column = followed(fit, options)?;
        match covariates(fit).contains(&column.name.as_str()) {
            true => Self::of_covariate(fit, options, shares, column),
            false => Self::of_factor(fit, options, shares, column),
        }
    }

    /// A curve for each group that is named, or for a few that have a range of the covariate.
    fn of_covariate(fit: &'a Fit, options: &FigureOptions, shares: &[Share], column: &Covariate) -> Result<Self> {
        let (names, mut groups) = (covariates(fit), selection::several(fit, options, USUAL_GROUPS, MOST_GROUPS)?);
        if groups.iter().any(FitGroup::is_average) {
            let found = "an average diet spans all values of the covariate, so it has no curve";
            return Err(Error::input("option `groups`", found, "Name `typical`, or the levels of a factor."));
        }
        if options.groups.is_empty() {
            groups.retain(|group| group.values().all(|(column, _)| !names.contains(&column)));
        }
        let (mut all, abouts) = (Vec::new(), Describer::of_fit(fit, options).groups(&groups));
        for ((group, members), about) in groups.iter().zip(about::members(&groups)).zip(abouts) {
            let sampled = sampled(group, &members, &column.name);
            let stops = curve(group, &members, column, &sampled, shares)?;
            let (name, about) = (selection::name(group, options), about.without(&column.name));
            all.push(Track { name, about, stops, sampled });
        }
        Ok(Self { all, x: numeric_axis(column, options), is_continuous: true, groups })
    }

    /// The groups that have a level of the factor, with a track for each combination of their other columns.
    fn of_factor(fit: &'a Fit, options: &FigureOptions, shares: &[Share], column: &Covariate) -> Result<Self> {
        let level_of = |group: &FitGroup<'a>| group.values().find(|(name, _)| *name == column.name).map(|own| own.1);
        let usual = || selection::families(fit).into_values().find(|family| level_of(&family[0]).is_some());
        let mut groups = selection::named(fit, options)?.or_else(usual).unwrap_or_default();
        groups.retain(|group| level_of(group).is_some());
        let (x, places) = factor_axis(column, options);
        let stops = parallel::map(&groups, |group| {
            Stop::new(level_of(group).map_or(f64::NAN, |level| places[level]), shares, &group.shares())
        });
        let (describer, mut tracks) = (Describer::of_fit(fit, options), IndexMap::<_, Track>::new());
        for (group, stop) in groups.iter().zip(stops) {
            let others: Vec<(&str, &str)> = group.values().filter(|(name, _)| *name != column.name).collect();
            let track = tracks.entry((others.clone(), group.is_average())).or_insert_with(|| {
                let kind = if group.is_average() {
                    options.label_or("average", "Average")
                } else {
                    selection::typical(options)
                };
                let name = Some(selection::level_names(others.iter().copied(), options));
                let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| kind.into());
                Track { about: describer.values(others).and("group", &name), name, stops: vec![], sampled: vec![] }
            });
            track.stops.push(stop);
        }
        let mut all: Vec<Track> = tracks.into_values().collect();
        all.iter_mut().for_each(|track| track.stops.sort_short_by(|a, b| a.x.total_cmp(&b.x)));
        if !(1..=MOST_GROUPS).contains(&all.len()) {
            let found = format!("the groups give {} panels along `{}`", all.len(), column.name);
            let remedy = format!("Name groups that have a level of it, for at most {MOST_GROUPS} panels.");
            return Err(Error::input("option `groups`", found, remedy));
        }
        Ok(Self { all, x, is_continuous: false, groups })
    }

    /// Adds to the caption what the tracks follow, and what they hold fixed.
    pub fn describe(&self, figure: &mut Figure, fit: &Fit, options: &FigureOptions) {
        let (name, design) = (&self.x.label, &fit.parts[0].model.design);
        figure.say(match self.is_continuous {
            true => format!("Each panel covers the range of {name} that its own mixtures have (grey ticks)."),
            false => format!("Each level of {name} has its own estimate, and straight lines join them."),
        });
        figure.say_diets(&self.groups);
        if design.covariates().len() + design.factors().len() > 1 {
            figure.say(
                "Unless a panel names them, factors are averaged, other covariates are at their mean and group \
                 effects are zero.",
            );
        }
        if let ([group], true) = (&self.groups[..], self.is_continuous)
            && !group.label().is_empty()
        {
            figure.say(format!("The shares are those of {}.", selection::name(group, options)));
        }
    }
}

/// An axis around a column's numbers, dates or times.
fn numeric_axis(column: &Covariate, options: &FigureOptions) -> Axis {
    Axis::around(options.label(&column.name), column.numbers.iter().flatten().copied())
        .of(&column.name)
        .written(column.notation)
}

/// An axis for a factor, with each level's place: its number or date if it has one, and else its turn.
fn factor_axis<'a>(column: &'a Covariate, options: &FigureOptions) -> (Axis, IndexMap<&'a str, f64>) {
    let mut levels: Vec<&str> = column.levels.iter().map(String::as_str).collect();
    if let Some(numbers) = &column.numbers {
        return (numeric_axis(column, options), levels.into_iter().zip(numbers.iter().copied()).collect());
    }
    levels.sort_short_by_key(|level| options.place_of_level(&column.name, level).unwrap_or(usize::MAX));
    let names = levels.iter().map(|level| options.level_label(&column.name, level).unwrap_or(level).into());
    let axis = Axis::steps(options.label(&column.name), names).of(about::header(&column.name));
    (axis, levels.into_iter().zip((1..).map(f64::from)).collect())
}

/// The distinct values that a group's mixtures have of a covariate, in order.
fn sampled(group: &FitGroup<'_>, members: &Members<'_>, name: &str) -> Vec<f64> {
    let column = group.part.model.study.mixtures.covariate(name);
    let value = |&row: &usize| Some(column?.numbers.as_ref()?[column?.codes[row] as usize]);
    let mut values: Vec<f64> = members.rows.iter().filter_map(value).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}

/// A group's shares from the least to the greatest of the `sampled` values.
fn curve(
    group: &FitGroup<'_>,
    members: &Members<'_>,
    column: &Covariate,
    sampled: &[f64],
    shares: &[Share],
) -> Result<Vec<Stop>> {
    let (Some(&least), Some(&greatest)) = (sampled.first(), sampled.last()) else { return Ok(Vec::new()) };
    let design = &group.part.model.design;
    let in_formula: Vec<&str> = (design.factors().into_iter().map(|(name, _)| name))
        .chain(design.covariates().into_iter().map(|(name, _)| name))
        .collect();
    let held: Vec<(&str, &str)> = (group.values().chain(members.implied.iter().copied()))
        .filter(|(name, _)| *name != column.name && in_formula.contains(name))
        .collect();
    let places: Vec<f64> = if least < greatest { evenly(least, greatest, STEPS).collect() } else { vec![least] };
    let stop = |&x: &f64| {
        let text = column.notation.show(x);
        let loadings = design.at(&[&held[..], &[(column.name.as_str(), text.as_str())]].concat())?.loadings;
        Ok(Stop::new(x, shares, &group.part.shares_at(&loadings, &group.group().present)))
    };
    parallel::map(&places, stop).into_iter().collect()
}

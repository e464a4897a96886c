//! The terms of a fit, each with the diets that show what it does.

use indexmap::IndexMap;

use super::comparison::{Comparisons, Level};
use super::curve::add_legs;
use crate::error::Result;
use crate::fit::{Fit, Part};
use crate::formula::{Design, EffectKind, Loadings};
use crate::inference::{AVERAGE, Blend};
use crate::posterior::{Combination, Diet, FitGroup, Interval, Labelled};
use crate::questions::predict::{Point, Target, matching_rows, present_at};
use crate::study::Covariate;

/// The values of a covariate at which its curve is searched for turns.
const CURVE_POINTS: usize = 25;

/// A column, or the columns of a grouping factor, with the differences that it makes.
pub(super) struct Term<'a> {
    pub name: String,
    /// The label of its level of `by`, or empty.
    pub within: String,
    pub kind: Kind,
    pub comparisons: Comparisons<'a>,
}

/// What a term compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The typical diets of levels.
    Levels,
    /// Typical diets along a covariate.
    Covariate,
    /// The average diets of levels that have groups inside them.
    Averages,
}

/// What makes the terms.
pub(super) struct Terms<'a> {
    pub combination: &'a Combination,
    pub interval: Interval,
    /// The names of those that are wanted.
    pub is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
}

/// A fixed factor with its levels, or a covariate with two of its values.
struct Variable {
    name: String,
    values: Vec<String>,
    is_covariate: bool,
}

impl<'a> Terms<'a> {
    fn term(&self, name: &str, within: &str, kind: Kind) -> Term<'a> {
        let comparisons = Comparisons::new(self.combination, self.interval);
        Term { name: name.into(), within: within.into(), kind, comparisons }
    }

    /// The levels of `by`, each with its typical diet.
    pub fn between_fits(&self, fit: &Fit) -> Option<Term<'a>> {
        let by = fit.study.covariate_of(&fit.study.settings.by).filter(|by| (self.is_wanted)(&by.name))?;
        let levels: Vec<Level> = fit.parts.iter().map(|part| level_of(FitGroup { part, index: 0 })).collect();
        let mut term = self.term(&by.name, "", Kind::Levels);
        term.comparisons.add_among(&levels);
        Some(term)
    }

    /// The fixed factors and covariates of one fit, then its grouping factors.
    pub fn within(&self, part: &Part) -> Result<Vec<Term<'a>>> {
        let (variables, within) = (variables(part), FitGroup { part, index: 0 }.label());
        let mut terms = Vec::new();
        for variable in variables.iter().filter(|variable| (self.is_wanted)(&variable.name)) {
            let kind = if variable.is_covariate { Kind::Covariate } else { Kind::Levels };
            let mut term = self.term(&variable.name, &within, kind);
            for stratum in strata(part, variable, &variables)? {
                let levels = levels(part, variable, &stratum)?;
                match variable.is_covariate {
                    true => add_legs(&mut term.comparisons, &levels),
                    false => term.comparisons.add_among(&levels),
                }
            }
            terms.push(term);
        }
        let groupings = groupings(part);
        for (name, groups) in groupings.iter().filter(|(name, _)| (self.is_wanted)(name)) {
            let mut term = self.term(name, &within, Kind::Levels);
            add_groups(&mut term.comparisons, groups);
            terms.push(term);
            // A few packs leave a region's typical pack uncertain, however well its own wolves are known.
            if groupings.values().any(|inner| lie_inside(inner, groups)) {
                let mut term = self.term(name, &within, Kind::Averages);
                term.comparisons.add_among(&averages(groups));
                terms.push(term);
            }
        }
        Ok(terms)
    }
}

/// The name of every term.
pub(super) fn names(fit: &Fit) -> Vec<String> {
    let (part, by) = (&fit.parts[0], fit.study.covariate_of(&fit.study.settings.by));
    let variables = variables(part).into_iter().map(|variable| variable.name);
    by.map(|by| by.name.clone()).into_iter().chain(variables).chain(groupings(part).into_keys()).collect()
}

fn level_of(group: FitGroup<'_>) -> Level<'_> {
    Level::new(group.label(), move || group.shares())
}

fn variables(part: &Part) -> Vec<Variable> {
    let (design, mut variables) = (&part.model.design, Vec::new());
    let covariates = design.covariates();
    for (name, levels) in design.factors() {
        // A grouping factor moves no contrast, and a nested one cannot be named alone.
        let contrasts = |level: &str| {
            let mut loadings = design.at(&[(name, level)]).ok()?.loadings;
            loadings.retain(|&(effect, _)| design.effects[effect].kind == EffectKind::Contrast);
            Some(loadings)
        };
        if contrasts(levels[0]) != contrasts(levels[1]) && covariates.iter().all(|(other, _)| *other != name) {
            let values = levels.into_iter().map(String::from).collect();
            variables.push(Variable { name: name.into(), values, is_covariate: false });
        }
    }
    for (name, scaling) in covariates {
        // Not the two ends, which a cycle makes alike.
        let values = [scaling.min, 0.7 * scaling.min + 0.3 * scaling.max].map(|value| scaling.notation.show(value));
        variables.push(Variable { name: name.into(), values: values.into(), is_covariate: true });
    }
    variables
}

/// The observed combinations of the fixed factors that change what `variable` does; one empty one if none does.
fn strata(part: &Part, variable: &Variable, all: &[Variable]) -> Result<Vec<Point>> {
    let mut strata = vec![Point::new()];
    for factor in all.iter().filter(|other| !other.is_covariate && other.name != variable.name) {
        if interact(&part.model.design, variable, factor)? {
            let with = |stratum: &Point, level: &String| {
                stratum.iter().cloned().chain([(factor.name.clone(), level.clone())]).collect::<Point>()
            };
            let finer = strata.iter().flat_map(|stratum| factor.values.iter().map(move |level| with(stratum, level)));
            strata = finer.filter(|stratum| !matching_rows(part, stratum).is_empty()).collect();
        }
    }
    Ok(strata)
}

/// Whether the step from one value of a variable to another moves other effects in one level of a factor than in
/// the next.
fn interact(design: &Design, variable: &Variable, factor: &Variable) -> Result<bool> {
    let mut excess = vec![0.0; design.effects.len()];
    for (value, level, sign) in [(0, 0, 1.0), (0, 1, -1.0), (1, 0, -1.0), (1, 1, 1.0)] {
        let value = &variable.values[value];
        let loadings = design.at(&[(&variable.name, value), (&factor.name, &factor.values[level])])?.loadings;
        loadings.into_iter().for_each(|(effect, weight)| excess[effect] += sign * weight);
    }
    Ok(excess.iter().any(|excess| excess.abs() > 1e-9))
}

/// The diet at each value of a variable that the mixtures of a stratum reach.
fn levels<'a>(part: &'a Part, variable: &Variable, stratum: &Point) -> Result<Vec<Level<'a>>> {
    let with = |value: String| stratum.iter().cloned().chain([(variable.name.clone(), value)]).collect::<Point>();
    let level = |point: Point| {
        let target = Target::new(part, &point, None, present_at(part, &point)?)?;
        Ok(Level::new(target.label(), move || target.shares()))
    };
    let Some((_, scaling)) = part.model.design.covariates().into_iter().find(|(name, _)| *name == variable.name) else {
        let points = variable.values.iter().cloned().map(with);
        return points
            .filter(|point| stratum.is_empty() || !matching_rows(part, point).is_empty())
            .map(level)
            .collect();
    };
    // The curve is followed through values that the stratum's own mixtures have.
    let Some(column) = part.model.study.mixtures.covariate(&variable.name) else { return Ok(Vec::new()) };
    let mut codes: Vec<u32> = matching_rows(part, stratum).into_iter().map(|row| column.codes[row]).collect();
    codes.sort_unstable();
    codes.dedup();
    let numbers = column.numbers.as_deref().unwrap_or_default();
    let observed: Vec<f64> = codes.into_iter().map(|code| numbers[code as usize]).collect();
    let (least, most) = (observed[0], observed[observed.len() - 1]);
    let reached = |step: usize| least + (most - least) * step as f64 / (CURVE_POINTS - 1) as f64;
    let nearest = |step| observed.partition_point(|&value| value < reached(step)).min(observed.len() - 1);
    let mut places: Vec<usize> = (0..CURVE_POINTS).map(nearest).collect();
    places.dedup();
    let at = |place: usize| {
        let found = level(with(scaling.notation.show(observed[place])))?;
        let (before, _) = found.label.rsplit_once(&format!("{}=", variable.name)).unwrap_or_default();
        Ok(Level { place: format!("at `{before}{}={}`", variable.name, scaling.readable(observed[place])), ..found })
    };
    places.into_iter().map(at).collect()
}

/// The levels of each grouping factor.
fn groupings(part: &Part) -> IndexMap<String, Vec<FitGroup<'_>>> {
    let mut groupings = IndexMap::<String, Vec<_>>::new();
    for (index, group) in part.model.design.groups.iter().enumerate().skip(1) {
        let level = FitGroup { part, index };
        if without_own_effects(level).len() < group.loadings.len() {
            let columns: Vec<&str> = group.values.iter().map(|(name, _)| name.as_str()).collect();
            groupings.entry(columns.join("/")).or_default().push(level);
        }
    }
    groupings
}

fn without_own_effects(level: FitGroup<'_>) -> Loadings {
    let (group, effects) = (level.group(), &level.part.model.design.effects);
    group.loadings.iter().copied().filter(|&(effect, _)| effects[effect].level != group.label).collect()
}

/// Compares the levels that differ only in their own effects, as the packs of one region do. Where no two are so
/// alike, each is set against the diet that the other terms give it.
fn add_groups(comparisons: &mut Comparisons<'_>, groups: &[FitGroup<'_>]) {
    let mut alike = IndexMap::<Vec<(usize, u64)>, Vec<Level>>::new();
    for &group in groups {
        let rest = without_own_effects(group).into_iter().map(|(effect, weight)| (effect, weight.to_bits()));
        alike.entry(rest.collect()).or_default().push(level_of(group));
    }
    if 2 * alike.len() <= groups.len() + 1 {
        return alike.values().for_each(|levels| comparisons.add_among(levels));
    }
    for &group in groups {
        let shares = move || group.part.shares_at(&without_own_effects(group), &group.group().present);
        let place = "the other terms predict".into();
        let levels = [level_of(group), Level { place, ..Level::new("the other terms".into(), shares) }];
        let draws = comparisons.draws(&levels);
        comparisons.add_every_sum(levels.each_ref(), [&draws[0], &draws[1]]);
    }
}

/// Whether the levels of one grouping factor have the effects of another's.
fn lie_inside(inner: &[FitGroup<'_>], outer: &[FitGroup<'_>]) -> bool {
    let effects = &inner[0].part.model.design.effects;
    let is_outer = |&(effect, _): &(usize, f64)| outer.iter().any(|level| level.group().label == effects[effect].level);
    without_own_effects(inner[0]).iter().any(is_outer)
}

/// The average diet of each level of a grouping factor.
fn averages<'a>(groups: &[FitGroup<'a>]) -> Vec<Level<'a>> {
    let (part, names) = (groups[0].part, groups[0].group().values.iter().map(|(name, _)| name));
    let columns: Vec<&Covariate> = names.filter_map(|name| part.model.study.mixtures.covariate(name)).collect();
    let levels = Covariate::combining("", &columns);
    let average = |(level, blend): (usize, Blend<'a>)| {
        let label = format!("{}/{AVERAGE}", levels.label(level));
        Level::new(Labelled { part, label: &label, values: &[] }.label(), move || {
            blend.shares(&part.draws.get().parameters)
        })
    };
    Blend::by_level(&part.model, |row| (levels.codes[row] as usize, 1.0)).into_iter().map(average).collect()
}

//! The average diet of the mixtures in each level of any columns, with any weights.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::covariance::Covariance;
use super::diet::Diet;
use super::prior::Prior;
use crate::base::dates::Notation;
use crate::base::names::{ALL, Names, fold};
use crate::error::{Error, Result, list, suggest};
use crate::fit::{Fit, Part, thinned};
use crate::inference::{AVERAGE, Blend, add_weighted};
use crate::study::{Covariate, Mixtures};
use crate::table::{Note, NoteKind};

/// The mean diet of the mixtures of one level, which can lie in several independent fits.
pub(crate) struct LevelAverage<'a> {
    label: String,
    values: Vec<(String, String)>,
    blends: Vec<(&'a Part, Blend<'a>)>,
}

impl<'a> LevelAverage<'a> {
    /// That of every mixture of a study.
    pub fn whole(fit: &'a Fit) -> Self {
        let blends = fit.parts.iter().map(|part| (part, Blend::whole(&part.model))).collect();
        Self { label: AVERAGE.into(), values: Vec::new(), blends }
    }

    /// The moments of its prior.
    pub fn prior(&self) -> Covariance {
        Covariance::of(&self.pooled(|part, blend| Prior::new(&part.model).of_blend(blend)))
    }

    /// The true shares, when the study states them.
    pub fn truth(&self) -> Option<Vec<f64>> {
        let truth = self.blends[0].0.model.study.truth.as_ref()?;
        Some(self.pooled(|_, blend| vec![blend.restrict(truth)]).remove(0))
    }

    /// The weighted mean of some columns of numbers that each fit gives.
    fn pooled(&self, of: impl Fn(&Part, &Blend<'_>) -> Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let (mut sums, total) = (Vec::new(), self.blends.iter().map(|(_, blend)| blend.weight()).sum::<f64>());
        for (part, blend) in &self.blends {
            let columns = of(part, blend);
            sums.resize(columns.len(), vec![0.0; columns[0].len()]);
            add_weighted(&mut sums, blend.weight() / total, &columns);
        }
        sums
    }
}

impl Diet for LevelAverage<'_> {
    fn label(&self) -> String {
        self.label.clone()
    }

    fn values(&self) -> Vec<(&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    /// Levels of `by` are independent, so any pairing of their draws will do.
    fn shares(&self) -> Vec<Vec<f64>> {
        let fewest = self.blends.iter().map(|(part, _)| part.draws.len()).min().unwrap_or(0);
        self.pooled(|part, blend| {
            blend.shares(&part.draws.get().parameters).iter().map(|draws| thinned(draws, fewest)).collect()
        })
    }

    fn is_average(&self) -> bool {
        true
    }
}

/// The average in each observed combination of `columns`, or only in those that are `wanted`, and a note that says
/// what they are. With no column, or `all`, it is that of the whole study.
pub(super) fn level_averages<'a>(
    fit: &'a Fit,
    columns: &[String],
    weights: Option<&str>,
    wanted: &[String],
) -> Result<(Vec<LevelAverage<'a>>, Note)> {
    let mixtures = &fit.study.mixtures;
    let levels = levels(mixtures, columns)?;
    let weights = weights.map(|name| find(mixtures, name, "weights")).transpose()?;
    let weight_of = weights.map(|column| weights_by_level(mixtures, column)).transpose()?;
    let place = |row: usize| {
        let weight = weights.zip(weight_of.as_ref()).map_or(1.0, |(column, of)| of[column.codes[row] as usize]);
        (levels.as_ref().map_or(0, |column| column.codes[row] as usize), weight)
    };
    let kind = if weights.is_some() { format!("weighted {AVERAGE}") } else { AVERAGE.into() };
    let empty = |level: usize| {
        let values = levels.iter().flat_map(|column| column.values(level));
        LevelAverage {
            label: levels.as_ref().map_or(kind.clone(), |column| format!("{}/{kind}", column.label(level))),
            values: values.map(|(name, value)| (name.into(), value.into())).collect(),
            blends: Vec::new(),
        }
    };
    let mut averages: Vec<_> = (0..levels.as_ref().map_or(1, |column| column.levels.len())).map(empty).collect();
    for (part, rows) in fit.parts.iter().zip(fit.study.parts()) {
        for (level, blend) in Blend::by_level(&part.model, |row| place(rows[row])) {
            averages[level].blends.push((part, blend));
        }
    }
    let weightless: Vec<String> =
        averages.extract_if(.., |average| average.blends.is_empty()).map(|average| average.label).collect();
    let text = format!(
        "Each is an average diet: the mean over the sampled mixtures{}{}.{}",
        levels.as_ref().map_or(String::new(), |column| format!(" of one level of `{}`", column.name)),
        weights.map_or(String::new(), |column| format!(", weighted by `{}`", column.name)),
        if weightless.is_empty() { String::new() } else { format!(" No weight is left for {}.", list(&weightless)) },
    );
    Ok((keep(averages, wanted)?, Note::new(NoteKind::Understood, "which_diet", text)))
}

/// The column whose levels are the observed combinations of `names`.
fn levels<'a>(mixtures: &'a Mixtures, names: &[String]) -> Result<Option<Cow<'a, Covariate>>> {
    if matches!(names, [only] if fold(only) == ALL && find(mixtures, only, "average").is_err()) {
        return Ok(None);
    }
    let mut columns: Vec<&Covariate> = Vec::new();
    for name in names {
        let column = find(mixtures, name, "average")?;
        if columns.iter().all(|other| other.name != column.name) {
            columns.push(column);
        }
    }
    let name = columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join("/");
    Ok(match columns[..] {
        [] => None,
        [only] => Some(Cow::Borrowed(only)),
        _ => Some(Cow::Owned(Covariate::combining(&name, &columns))),
    })
}

fn find<'a>(mixtures: &'a Mixtures, name: &str, option: &str) -> Result<&'a Covariate> {
    let columns = || mixtures.covariates.iter().chain(&mixtures.full_columns).chain(&mixtures.other_columns);
    let name = name.trim_matches('`');
    let exact = columns().find(|column| column.name == name);
    exact.or_else(|| columns().find(|column| fold(&column.name) == fold(name))).ok_or_else(|| {
        let names = Vec::from_iter(columns().map(|column| &column.name).collect::<IndexSet<_>>());
        let known = if names.is_empty() { String::new() } else { suggest(name, &names) + " " };
        let remedy = format!("{known}If the mixtures have it, fit again with it in `extra_columns`.");
        Error::input(format!("option `{option}`"), format!("the fit has no column `{name}`"), remedy)
    })
}

/// The weight of each level of a column, scaled so that no sum of them overflows.
fn weights_by_level(mixtures: &Mixtures, column: &Covariate) -> Result<Vec<f64>> {
    let refusal = |found: String, remedy| Err(Error::input("option `weights`", found, remedy));
    let weights = column.amounts();
    if column.notation != Notation::Number || weights.iter().all(|weight| weight.is_nan()) {
        let remedy = "Name a column of numbers. If it is one, fit again with it in `extra_columns`.";
        return refusal(format!("the fit has no numbers for `{}`", column.name), remedy);
    }
    let is_unusable = |&row: &usize| !(0.0..).contains(&weights[column.codes[row] as usize]);
    let unusable: Vec<usize> = (0..mixtures.len()).filter(is_unusable).collect();
    if !unusable.is_empty() {
        let found = format!("`{}` is blank, negative or no number in {}", column.name, mixtures.rows_named(unusable));
        return refusal(found, "Give every mixture a weight of 0 or more, and fit again.");
    }
    match weights.iter().copied().fold(0.0, f64::max) {
        0.0 => refusal(format!("`{}` is 0 for every mixture", column.name), "Name another column."),
        largest => Ok(weights.iter().map(|weight| weight / largest).collect()),
    }
}

/// Those that are named, with or without the end of their label or by their level alone; all if none is.
fn keep<'a>(averages: Vec<LevelAverage<'a>>, wanted: &[String]) -> Result<Vec<LevelAverage<'a>>> {
    if wanted.is_empty() {
        return Ok(averages);
    }
    let spelt = |spell: fn(&LevelAverage<'_>) -> String| averages.iter().map(spell).collect::<Vec<_>>();
    let spellings = [
        spelt(|average| average.label.clone()),
        spelt(|average| average.label.rsplit_once('/').unwrap_or_default().0.into()),
        spelt(|average| average.values.iter().map(|(_, level)| level.as_str()).collect::<Vec<_>>().join("/")),
    ];
    let names = spellings.each_ref().map(|spellings| Names::new(spellings));
    let find = |label: &String| {
        let unknown =
            || Error::input("option `groups`", format!("there is no average `{label}`"), names[0].suggest(label));
        names.iter().find_map(|names| names.find(&label.replace('`', ""))).ok_or_else(unknown)
    };
    let places: IndexSet<usize> = wanted.iter().map(find).collect::<Result<_>>()?;
    let mut averages: Vec<Option<LevelAverage<'a>>> = averages.into_iter().map(Some).collect();
    Ok(places.into_iter().filter_map(|place| averages[place].take()).collect())
}

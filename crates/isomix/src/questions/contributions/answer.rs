//! The tables of `contributions`.

use serde::{Deserialize, Serialize};

use super::draws::{Contributions, amounts};
use super::oxcal::{self, Marine};
use crate::error::Result;
use crate::fit::Fit;
use crate::posterior::{
    Combination, Estimate, FitGroup, Interval, few_enough_draws, grouped, kinds_note, map_by_part, reported, select,
    with_draws,
};
use crate::table::{Answer, Format, Note, NoteKind};

/// The options of [`contributions`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContributionsOptions {
    /// The groups to describe; all by default.
    pub groups: Vec<String>,
    /// Sums of sources, such as `fish=Cod+Herring`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
    /// The sources whose carbon is marine.
    pub marine: Vec<String>,
    /// The tracer whose carbon is dated. By default it is the only δ¹³C.
    pub dated: Option<String>,
}

impl Default for ContributionsOptions {
    fn default() -> Self {
        Self { groups: Vec::new(), combine: Vec::new(), interval: Interval::USUAL.0, marine: Vec::new(), dated: None }
    }
}

/// The estimates of one group, in the order of their tables' rows.
struct Estimates {
    of_tracers: Vec<Estimate>,
    of_fractions: Vec<Estimate>,
    fractions: Vec<Estimate>,
    marine: Option<Estimate>,
}

fn chosen<'a>(fit: &'a Fit, options: &ContributionsOptions) -> Result<Vec<FitGroup<'a>>> {
    if options.groups.is_empty() { Ok(reported(fit)) } else { select(fit, &options.groups) }
}

fn fractions(fit: &Fit) -> &[String] {
    fit.study.routing.as_ref().map_or(&[], |routing| &routing.fractions)
}

/// Says where each tracer and each fraction comes from. The first three tables end with `mean`, `sd` and quantiles.
///
/// - `tracers`: `group`, `tracer` and `source`, for the source's share of that tracer.
/// - `fractions`, with routing: `group` and `fraction`, for its share of the diet.
/// - `fraction_sources`, with routing: `group`, `fraction` and `source`, for the source's share of that fraction.
/// - `oxcal`, with `marine`: `group`, `percent`, `percent_sd` and `command`.
pub fn contributions(fit: &Fit, options: &ContributionsOptions) -> Result<Answer> {
    let (study, interval) = (&fit.study, Interval::new(options.interval)?);
    let (combination, marine) = (Combination::parse(&options.combine, &study.sources)?, Marine::new(study, options)?);
    let groups = chosen(fit, options)?;
    let all: Vec<Estimates> = map_by_part(&groups, amounts, |group, amounts| {
        let found = Contributions::new(group, amounts);
        let estimate = |mut draws: Vec<f64>| interval.estimate(&mut draws);
        let by_source =
            |all: &[Vec<Vec<f64>>]| all.iter().flat_map(|one| combination.draws(one)).map(estimate).collect();
        Estimates {
            of_tracers: by_source(&found.of_tracers),
            of_fractions: by_source(&found.of_fractions),
            marine: marine.as_ref().map(|marine| estimate(marine.sum.draws(&found.of_tracers[marine.tracer]))),
            fractions: found.fractions.into_iter().map(estimate).collect(),
        }
    });
    let by_source = |name: &str, column: &str, wholes: &[String], estimates: fn(&Estimates) -> &[Estimate]| {
        let pairs = || wholes.iter().flat_map(|whole| combination.sums.iter().map(move |sum| (whole, &sum.name)));
        let rows = || groups.iter().flat_map(|&group| pairs().map(move |pair| (group, pair)));
        let table = grouped(name, rows().map(|row| row.0)).with_text(column, rows().map(|(_, pair)| pair.0));
        let table = if column == "tracer" { table.formatted(Format::Tracer) } else { table };
        interval
            .columns(table.with_text("source", rows().map(|(_, pair)| pair.1)), all.iter().flat_map(estimates).copied())
    };
    let mut tables = vec![by_source("tracers", "tracer", &study.tracers, |own| &own.of_tracers)];
    if study.routing.is_some() {
        let rows = || groups.iter().flat_map(|&group| fractions(fit).iter().map(move |name| (group, name)));
        let table = grouped("fractions", rows().map(|row| row.0)).with_text("fraction", rows().map(|row| row.1));
        tables.push(interval.columns(table, all.iter().flat_map(|own| &own.fractions).copied()));
        tables.push(by_source("fraction_sources", "fraction", fractions(fit), |own| &own.of_fractions));
    }
    let mut notes: Vec<Note> = kinds_note(&groups).into_iter().collect();
    if let Some(marine) = &marine {
        tables.insert(0, oxcal::table(&groups, &Vec::from_iter(all.iter().filter_map(|own| own.marine))));
        notes.push(marine.note(study));
    }
    if study.source_levels.iter().all(|level| level.concentration.is_none()) {
        let text = "The sources have no concentrations, so each one's share of a tracer is its share of the mixture.";
        notes.push(Note::new(NoteKind::Understood, "equal_concentrations", text));
    }
    Ok(Answer { tables, notes })
}

/// The draws behind [`contributions`]: the table `draws`, with `group`, `of` (a tracer or a fraction), `chain`, `draw`
/// and a column for each source. With routing, `share_of_diet` is a fraction's share of all fractions. They are in the
/// order of the fit's draws.
pub fn contribution_draws(fit: &Fit, options: &ContributionsOptions) -> Result<Answer> {
    let (combination, groups) = (Combination::parse(&options.combine, &fit.study.sources)?, chosen(fit, options)?);
    let wholes = [&fit.study.tracers[..], fractions(fit)].concat();
    few_enough_draws(groups.iter().map(|group| group.part.draws.len() * wholes.len()).sum())?;
    let draws = map_by_part(&groups, amounts, |group, amounts| {
        let found = Contributions::new(group, amounts);
        let shares = found.of_tracers.iter().chain(&found.of_fractions).map(|one| combination.draws(one));
        let blanks = vec![f64::NAN; found.of_tracers.len() * group.part.draws.len()];
        (Vec::from_iter(shares), [blanks, found.fractions.concat()].concat())
    });
    let (shares, of_diet): (Vec<_>, Vec<_>) = draws.into_iter().unzip();
    let pairs = || groups.iter().flat_map(|&group| wholes.iter().map(move |whole| (group, whole)));
    let rows = || pairs().flat_map(|pair| std::iter::repeat_n(pair, pair.0.part.draws.len()));
    let table = grouped("draws", rows().map(|row| row.0)).with_text("of", rows().map(|row| row.1));
    let mut table = with_draws(table, &combination, &shares.concat());
    if fit.study.routing.is_some() {
        table = table.with_numbers("share_of_diet", of_diet.concat());
    }
    Ok(Answer { tables: vec![table], notes: Vec::new() })
}

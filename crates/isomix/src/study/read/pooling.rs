//! Columns that part the mixtures and that the sources have too.

use std::collections::{HashMap, HashSet};

use super::covariates::{Wanted, combined};
use super::lookup::Targets;
use super::source_names::NamedSources;
use crate::error::list;
use crate::input::limits::MAX_LEVELS;
use crate::input::{Column, Findings, Header, in_quotes};
use crate::settings::{Settings, joined_names};
use crate::study::Covariate;

/// Words for what describes an individual. A female wolf does not eat only female deer.
const TRAITS: [&str; 14] = [
    "id",
    "sample",
    "individual",
    "sex",
    "age",
    "stage",
    "length",
    "mass",
    "weight",
    "size",
    "species",
    "taxon",
    "tissue",
    "tl",
];

/// The `sources_by` that the study means, with its covariate. Where the sources were sampled at every level that the
/// formula or `by` tells apart, each level meets its own. Where they were not, the user must say what to do.
pub fn settle(
    named: &NamedSources,
    wanted: &[Wanted],
    covariates: &[Covariate],
    tracers: &[Header],
    settings: &Settings,
    findings: &mut Findings,
) -> Option<Covariate> {
    let sheet = &named.sheet;
    let given: Vec<String> =
        wanted.iter().filter(|wanted| wanted.setting == "sources_by").map(|wanted| wanted.name.clone()).collect();
    let mut pooled = settings.pool_sources.clone().unwrap_or_default();
    for name in &pooled {
        findings.keep(sheet.column(name, "pool_sources"));
    }
    let settled: Vec<Column> =
        given.iter().chain(&pooled).flat_map(|name| sheet.named(name)).chain([named.column()]).collect();
    let is_tracer = |column: &Column| tracers.iter().any(|tracer| tracer.name.matches(&column.header().name));
    let open = |name: &str| {
        sheet.named(name).first().copied().filter(|column| !settled.contains(column) && !is_tracer(column))
    };
    let within: Vec<Column> = given.iter().flat_map(|name| sheet.named(name)).chain([named.column()]).collect();
    let mut varying = Vec::new();
    for Wanted { name, .. } in wanted.iter().filter(|wanted| ["formula", "by"].contains(&wanted.setting)) {
        let Some(column) = open(name).filter(|column| varies(*column, &[])) else { continue };
        if is_trait(name) {
            findings.note(
                "sources_pooled",
                format!("The sources' own `{name}` is not used: every mixture meets all their rows."),
            );
        } else if varies(column, &within) {
            varying.push(name.clone());
        } else if given.is_empty() {
            warn_of_pooling(name, "`sources_by` with `absent` would give each its own", &pooled, findings);
        }
    }
    let filters =
        [&settings.keep_mixtures, &settings.drop_mixtures].into_iter().flatten().flat_map(|lists| lists.keys());
    for name in filters.filter(|name| !varying.contains(name) && !is_trait(name)) {
        if open(name).is_some_and(|column| {
            varies(column, &within) && column.labels(&mut Findings::default()).levels.len() < sheet.len()
        }) {
            warn_of_pooling(name, "`keep_sources` or `sources_by` would part them", &pooled, findings);
        }
    }
    if varying.is_empty() {
        return None;
    }
    let names = [given.as_slice(), &varying].concat();
    let by = combined(&joined_names(&names), &names, covariates)?;
    let is_complete = is_complete(named, &by);
    if is_complete && given.is_empty() {
        let text = format!(
            "The sources also have {}, so each level meets its own sources. To pool them, set `pool_sources = {}`.",
            list(&varying),
            quoted_list(&[pooled, varying.clone()].concat())
        );
        findings.note("sources_matched", text);
        return Some(by);
    }
    let (cause, parting) = match is_complete {
        true => ("`sources_by` does not name it", format!("To give each level its own sources, set `sources_by = {}`.", quoted_list(&names))),
        false => (
            "they were not all sampled at each of the mixtures' values",
            "Give both tables a column whose levels match, such as a period, and name it in `sources_by`, with `absent` \
             for a source that a level lacks."
                .into(),
        ),
    };
    let found = format!("the sources differ in {} as the mixtures do, but {cause}", list(&varying));
    pooled.extend(varying);
    let remedy =
        format!("{parting} If the sources are the same throughout, set `pool_sources = {}`.", quoted_list(&pooled));
    findings.problem(sheet.place(), found, remedy);
    None
}

fn is_trait(name: &str) -> bool {
    let words = Header::new(name).words();
    let is_place =
        |word: &String| ["site", "plot", "station", "lake", "location", "date", "year"].contains(&word.as_str());
    words.iter().any(|word| TRAITS.contains(&word.as_str())) && !words.iter().any(is_place)
}

/// Whether a column has several values among rows that are alike in the columns `within`.
fn varies(column: Column, within: &[Column]) -> bool {
    let unheard = &mut Findings::default();
    let (own, others): (_, Vec<_>) =
        (column.labels(unheard), within.iter().map(|other| other.labels(unheard).codes).collect());
    let mut first = HashMap::new();
    let mut filled = (0..own.codes.len()).filter_map(|row| Some((row, own.code(row)?)));
    filled
        .any(|(row, code)| *first.entry(Vec::from_iter(others.iter().map(|codes| codes[row]))).or_insert(code) != code)
}

/// Whether every level has rows for every source.
fn is_complete(named: &NamedSources, by: &Covariate) -> bool {
    if by.levels.len() > MAX_LEVELS {
        return false;
    }
    let trial = &mut Findings::default();
    let targets = Targets::of_levels(&named.sheet, Some(by), trial);
    let sampled: HashSet<_> = targets.of_row.iter().zip(&named.labels.codes).collect();
    let has_all = |level: usize| {
        let covering = targets.covering(level);
        (0..named.labels.levels.len() as u32)
            .all(|source| covering.iter().any(|target| sampled.contains(&(target, &source))))
    };
    trial.is_clean() && (0..by.levels.len()).all(has_all)
}

fn warn_of_pooling(name: &str, remedy: &str, pooled: &[String], findings: &mut Findings) {
    let pooled = quoted_list(&[pooled, &[name.into()]].concat());
    let text = format!(
        "Every mixture meets the sources of every `{name}`. {remedy}, and `pool_sources = {pooled}` says that this is meant."
    );
    findings.warn("sources_pooled", text);
}

fn quoted_list(names: &[String]) -> String {
    format!("[{}]", names.iter().map(|name| in_quotes(name)).collect::<Vec<_>>().join(", "))
}

//! The table of effects, group SDs and error terms.

use std::collections::HashMap;

use super::groups::{Labelled, labelled_table};
use super::shares::with_summaries;
use crate::base::parallel;
use crate::diagnostics::{Summariser, Summary};
use crate::fit::{Draws, Fit, Part};
use crate::inference::add_effects;
use crate::model::{Parameter, extent, predictor};
use crate::table::{Format, Table};

/// The draws of each chain that summarise a parameter which was integrated out while sampling.
const SUMMARISED_DRAWS: usize = 250;

/// Which parameter a row is about.
#[derive(Debug, Clone, Default)]
pub(crate) struct Name<'a> {
    /// The group whose extent it is, by its label and its values.
    group: (&'a str, &'a [(String, String)]),
    parameter: &'static str,
    term: Option<String>,
    source: Option<String>,
    tracer: Option<String>,
}

/// A row for the extent of each group and for its effects, for each fixed effect on each source, each τ and its share of the variation, each error term, and the
/// discrimination's shift from its stated mean.
pub fn parameters_table(fit: &Fit) -> Table {
    let summarise = |part| {
        let (mut summarisers, mut rows) = (HashMap::new(), Vec::new());
        for_each_parameter(part, SUMMARISED_DRAWS, |name, draws| {
            let length = draws.len() / Draws::CHAINS;
            let summariser = summarisers.entry(length).or_insert_with(|| Summariser::new(Draws::CHAINS, length));
            rows.push((name, summariser.summarise(draws)));
        });
        rows
    };
    let (mut names, mut summaries) = (Vec::new(), Vec::<Summary>::new());
    let rows = parallel::map_if(fit.parts.len() > 1, &fit.parts, summarise);
    for (part, rows) in fit.parts.iter().zip(rows) {
        for (name, summary) in rows {
            names.push((part, name));
            summaries.push(summary);
        }
    }
    with_summaries(name_table("parameters", &names), &summaries)
}

/// The columns that name parameters.
pub(crate) fn name_table(name: &str, rows: &[(&Part, Name<'_>)]) -> Table {
    let groups = rows.iter().map(|&(part, Name { group: (label, values), .. })| Labelled { part, label, values });
    labelled_table(name, &Vec::from_iter(groups))
        .with_text("parameter", rows.iter().map(|(_, name)| name.parameter))
        .with_optional_text("term", rows.iter().map(|(_, name)| name.term.as_ref()))
        .with_optional_text("source", rows.iter().map(|(_, name)| name.source.as_ref()))
        .with_optional_text("tracer", rows.iter().map(|(_, name)| name.tracer.as_ref()))
        .formatted(Format::Tracer)
}

/// Visits the draws of each reported parameter. One that was integrated out has at `most` so many in each chain.
pub(crate) fn for_each_parameter<'a>(part: &'a Part, most: usize, mut visit: impl FnMut(Name<'a>, &[f64])) {
    for_each_of_extent(part, &mut visit);
    let (study, design) = (&part.model.study, &part.model.design);
    for coefficient in design.coefficients() {
        for (k, source) in study.sources.iter().enumerate() {
            let draws = part.weighted(&coefficient.loadings, |effect| predictor::EFFECT.at([effect, k]));
            let (term, source) = (Some(coefficient.label.clone()), Some(source.clone()));
            visit(Name { parameter: "effect", term, source, ..Name::default() }, &draws);
        }
    }
    let of_term = |parameter, term: &str| Name { parameter, term: Some(term.into()), ..Name::default() };
    for (scale, name) in design.scales.iter().enumerate() {
        visit(of_term("tau", name), &part.draws_of(predictor::TAU.at([scale])));
    }
    for (name, draws) in variance_shares(part) {
        visit(of_term("variance_share", name), &draws);
    }
    for (column, &parameter) in part.model.parameters.iter().enumerate() {
        if parameter.block.is_tabulated {
            let tracer = Some(parameter.labels(&part.model).join(", "));
            visit(
                Name { parameter: parameter.block.name, tracer, ..Name::default() },
                &part.draws.get().parameters[column],
            );
        }
    }
    for_each_shift(part, most, visit);
}

/// Visits the extent of each group, the effects on its logit with their τ, and each uncertain enrichment factor.
fn for_each_of_extent<'a>(part: &'a Part, visit: &mut impl FnMut(Name<'a>, &[f64])) {
    let Some(kind) = &part.model.study.extent else { return };
    for own in part.extent_groups() {
        let group = (own.labelled.label, own.labelled.values);
        visit(Name { group, parameter: kind.name(), ..Name::default() }, &own.draws());
    }
    if let Some(design) = &part.model.extent.design {
        for coefficient in design.coefficients() {
            let name = Name { parameter: extent::EFFECT.name, term: Some(coefficient.label), ..Name::default() };
            visit(name, &part.weighted(&coefficient.loadings, |effect| extent::EFFECT.at([effect])));
        }
        for (scale, term) in design.scales.iter().enumerate() {
            let name = Name { parameter: extent::TAU.name, term: Some(term.clone()), ..Name::default() };
            visit(name, &part.draws_of(extent::TAU.at([scale])));
        }
    }
    for &j in &part.model.extent.uncertain {
        let ((mean, sd), tracer) = (part.model.study.direction(0, 0, j), Some(part.model.study.tracers[j].clone()));
        let draws = Vec::from_iter(part.draws_of(extent::ERROR.at([j])).iter().map(|z| mean + sd * z));
        visit(Name { parameter: "epsilon", tracer, ..Name::default() }, &draws);
    }
}

/// Visits `d z`, by which the discrimination differs from its stated mean: for each source if their `d` differ.
fn for_each_shift<'a>(part: &'a Part, most: usize, mut visit: impl FnMut(Name<'a>, &[f64])) {
    let (study, errors) = (&part.model.study, &part.model.discrimination.errors);
    for (&parameter, draws) in errors.iter().zip(part.columns(errors, most)) {
        let [level, tracer, _] = parameter.index;
        let sds: Vec<f64> =
            study.discrimination[level].sd[tracer..].iter().step_by(study.tracers.len()).copied().collect();
        let differ = sds.iter().any(|&sd| sd != sds[0]);
        let term =
            study.covariate_of(&study.settings.discrimination_by).map(|by| format!("{}={}", by.name, by.levels[level]));
        for (source, sd) in
            study.sources.iter().zip(&sds).take(if differ { sds.len() } else { 1 }).filter(|(_, sd)| **sd > 0.0)
        {
            let (source, tracer) = (differ.then(|| source.clone()), Some(study.tracers[tracer].clone()));
            let name =
                Name { parameter: "discrimination_shift", term: term.clone(), source, tracer, ..Name::default() };
            visit(name, &draws.iter().map(|z| sd * z).collect::<Vec<_>>());
        }
    }
}

/// With several grouping factors, the draws of each one's `τ² / Σ τ²` over the intercepts.
pub(crate) fn variance_shares(part: &Part) -> Vec<(&str, Vec<f64>)> {
    let design = &part.model.design;
    let scales = design.intercept_scales();
    if scales.len() < 2 {
        return Vec::new();
    }
    let taus: Vec<Vec<f64>> = scales.iter().map(|&scale| part.draws_of(predictor::TAU.at([scale]))).collect();
    let totals: Vec<f64> =
        (0..part.draws.len()).map(|draw| taus.iter().map(|tau| tau[draw] * tau[draw]).sum()).collect();
    let share = |tau: &[f64]| tau.iter().zip(&totals).map(|(tau, total)| tau * tau / total).collect();
    scales.iter().zip(&taus).map(|(&scale, tau)| (design.scales[scale].as_str(), share(tau))).collect()
}

impl Part {
    /// The draws of a weighted sum of effects, given the parameter that each one is.
    pub(crate) fn weighted(&self, loadings: &[(usize, f64)], parameter: impl Fn(usize) -> Parameter) -> Vec<f64> {
        let (draws, mut sums) = (self.draws.get(), vec![0.0; self.draws.len()]);
        add_effects(&mut sums, loadings, |effect| {
            self.column_of(parameter(effect)).map_or(&[], |column| &draws.parameters[column])
        });
        sums
    }

    /// The draws of one parameter; none when the model does not have it.
    pub(crate) fn draws_of(&self, parameter: Parameter) -> Vec<f64> {
        self.column_of(parameter).map_or(Vec::new(), |column| self.draws.get().parameters[column].clone())
    }

    fn column_of(&self, parameter: Parameter) -> Option<usize> {
        match parameter.index {
            [effect, source, _] if *parameter.block == predictor::EFFECT => {
                Some((1 + effect) * self.model.study.sources.len() + source)
            }
            _ => self.model.parameters.iter().position(|&other| other == parameter),
        }
    }
}

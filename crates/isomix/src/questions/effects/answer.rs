//! The table and the sentences of `effects`.

use serde::{Deserialize, Serialize};

use super::terms::{Term, Terms, names};
use super::verdict::verdict;
use crate::base::names::Names;
use crate::base::text::{count, readable};
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::posterior::{Combination, Estimate, Interval, map_all};
use crate::table::{Answer, Format, Note, NoteKind, Table};

/// The most terms that are put into words.
const MOST_VERDICTS: usize = 16;

/// The options of [`effects`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EffectsOptions {
    /// The columns whose effects are wanted; all by default.
    pub terms: Vec<String>,
    /// Sums of sources, such as `depleted=C3+SPOM`.
    pub combine: Vec<String>,
    /// The probability that the interval holds.
    pub interval: f64,
}

impl Default for EffectsOptions {
    fn default() -> Self {
        Self { terms: Vec::new(), combine: Vec::new(), interval: Interval::USUAL.0 }
    }
}

/// Says how far each factor and covariate moves each share of the typical diet, and whether the diets differ.
///
/// The table `effects` has `term`, `group`, `other_group`, `source`, the first less the other in percentage points as
/// `mean`, `sd` and quantiles, `p_larger`, and whether the difference is `clear` among all those of its term.
pub fn effects(fit: &Fit, options: &EffectsOptions) -> Result<Answer> {
    let combination = Combination::parse(&options.combine, &fit.study.sources)?;
    let (interval, wanted) = (Interval::new(options.interval)?, wanted(fit, &options.terms)?);
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    let maker = Terms { combination: &combination, interval, is_wanted: &is_wanted };
    let mut terms = Vec::from_iter(maker.between_fits(fit));
    for within in map_all(&fit.parts, |part| maker.within(part)) {
        terms.extend(within?);
    }
    let clear: Vec<Vec<bool>> = terms.iter().map(|term| term.comparisons.clear()).collect();
    let rows = || terms.iter().flat_map(|term| term.comparisons.effects.iter().map(move |effect| (term, effect)));
    let table = Table::new("effects")
        .with_text("term", rows().map(|(term, _)| &term.name))
        .with_text("group", rows().map(|(_, effect)| &effect.labels[0]))
        .with_text("other_group", rows().map(|(_, effect)| &effect.labels[1]))
        .with_text("source", rows().map(|(_, effect)| &combination.sums[effect.sum].name));
    let points = |Estimate { mean, sd, lower, median, upper }| {
        let [mean, sd, lower, median, upper] = [mean, sd, lower, median, upper].map(|share| 100.0 * share);
        Estimate { mean, sd, lower, median, upper }
    };
    let table = (interval.columns(table, rows().map(|(_, effect)| points(effect.estimate))))
        .with_numbers("p_larger", rows().map(|(_, effect)| effect.probability))
        .formatted(Format::Unitless)
        .with_flags("clear", clear.concat());
    Ok(Answer { tables: vec![table], notes: notes(&terms, &clear, interval) })
}

fn wanted(fit: &Fit, typed: &[String]) -> Result<Vec<String>> {
    let known = names(fit);
    let index = Names::new(&known);
    let find = |name: &String| {
        let remedy = if known.is_empty() { "Fit with a `formula` that has it.".into() } else { index.suggest(name) };
        let unknown = || Error::input("option `terms`", format!("the fit has no term `{name}`"), remedy);
        index.find(name).map(|place| known[place].clone()).ok_or_else(unknown)
    };
    typed.iter().map(find).collect()
}

fn notes(terms: &[Term<'_>], clear: &[Vec<bool>], interval: Interval) -> Vec<Note> {
    let mut verdicts: Vec<Note> = terms.iter().zip(clear).filter_map(|(term, clear)| verdict(term, clear)).collect();
    if verdicts.is_empty() {
        let text = "This fit has no groups to compare. Fit with a `formula` or `by` to have some.";
        return vec![Note::new(NoteKind::Finding, "no_effects", text)];
    }
    if verdicts.len() > MOST_VERDICTS {
        let text = format!("The table has {}.", count(verdicts.drain(MOST_VERDICTS..).count(), "more term"));
        verdicts.push(Note::new(NoteKind::Finding, "more_effects", text));
    }
    let text = format!(
        "Differences are in percentage points, with {}% intervals. Unless labelled `average`, they are between \
         typical diets: other fixed factors are averaged over their levels, and other covariates are at their mean.",
        readable(100.0 * interval.0)
    );
    [vec![Note::new(NoteKind::Understood, "which_diet", text)], verdicts].concat()
}

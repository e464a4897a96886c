//! How the sampling went, in words.

use super::groups::FitGroup;
use super::parameters::variance_shares;
use super::shares::{summarise_averages, summarise_parts};
use crate::base::sorting::SortShort;
use crate::base::text::{count, readable, thousands};
use crate::diagnostics::{Summariser, Summary};
use crate::fit::{Draws, Fit, Part, Quantity, RHAT_LIMIT, TOLERATED_DIVERGENCES};
use crate::settings::Sampler;
use crate::table::{Note, NoteKind};

/// How many unsettled quantities are named.
const MOST_NAMED: usize = 5;

/// Above this R-hat the chains are in different places, and not just short.
const CHAINS_APART: f64 = 1.1;

/// Where the variation lies, the Metropolis acceptance, any divergences, and last the line on convergence.
pub fn convergence_notes(fit: &Fit) -> Vec<Note> {
    let (warnings, verdict) = (convergence_warnings(fit), fit.converged().then(|| converged(fit)));
    let calm = divergences(fit).filter(|note| note.kind != NoteKind::Warning);
    [variation(fit), acceptance(fit), calm].into_iter().flatten().chain(warnings).chain(verdict).collect()
}

/// Those of [`convergence_notes`] that are warnings.
pub(crate) fn convergence_warnings(fit: &Fit) -> Vec<Note> {
    summarise_parts(fit);
    let failure = || unexplored(fit).or_else(|| drifting(fit)).unwrap_or_else(|| not_converged(fit));
    let diverged = divergences(fit).filter(|note| note.kind == NoteKind::Warning);
    diverged.into_iter().chain((!fit.converged()).then(failure)).collect()
}

/// The largest R-hat of all that is watched, and the smallest effective sample size of any share in the summary.
pub(crate) fn worst_diagnostics(fit: &Fit) -> (f64, f64) {
    summarise_averages(fit);
    let watched = || fit.parts.iter().flat_map(|part| &part.convergence().summaries);
    let averages = || fit.parts.iter().filter_map(Part::average).flat_map(|average| &average.summaries);
    let rhats = watched().map(|(_, summary)| summary).chain(averages()).map(|summary| summary.rhat);
    let shares = watched().filter(|(quantity, _)| matches!(quantity, Quantity::Share { .. } | Quantity::Extent(_)));
    let sizes = shares.map(|(_, summary)| summary).chain(averages()).map(least_ess);
    (rhats.fold(1.0, f64::max), sizes.fold(f64::NAN, f64::min))
}

fn variation(fit: &Fit) -> Option<Note> {
    let [part] = fit.parts.as_slice() else { return None };
    let mut summariser = Summariser::new(Draws::CHAINS, part.draws.chain_length());
    let describe = |(name, draws): &(&str, Vec<f64>)| {
        let Summary { mean, lower, upper, .. } = summariser.summarise(draws);
        format!("{name} {:.0}% ({:.0}% to {:.0}%)", 100.0 * mean, 100.0 * lower, 100.0 * upper)
    };
    let shares: Vec<String> = variance_shares(part).iter().map(describe).collect();
    let text = format!("The variation between groups divides as follows, with 95% intervals: {}.", shares.join(", "));
    (!shares.is_empty()).then(|| Note::new(NoteKind::Finding, "variation", text))
}

fn is_metropolis(fit: &Fit) -> bool {
    fit.study.settings.sampler == Some(Sampler::Metropolis)
}

fn acceptance(fit: &Fit) -> Option<Note> {
    let rate = fit.parts.iter().map(|part| part.run.acceptance).sum::<f64>() / fit.parts.len() as f64;
    is_metropolis(fit)
        .then(|| Note::new(NoteKind::Finding, "acceptance", format!("Metropolis acceptance rate: {rate:.3}.")))
}

fn divergences(fit: &Fit) -> Option<Note> {
    let fraction =
        |part: &Part| part.run.divergences as f64 / (part.draws.len() as f64 * part.run.thinning.max(1) as f64);
    let worst =
        fit.parts.iter().filter(|part| part.run.divergences > 0).max_by(|a, b| fraction(a).total_cmp(&fraction(b)))?;
    let level = FitGroup { part: worst, index: 0 }.label();
    let place = if level.is_empty() { level } else { format!(" in {level}, which had the most") };
    let found = format!(
        "{} ({}%) diverged{place}",
        count(worst.run.divergences, "sampler step"),
        readable(100.0 * fraction(worst))
    );
    Some(if fraction(worst) <= TOLERATED_DIVERGENCES {
        Note::new(NoteKind::Finding, "divergences", format!("{found}; so few rarely matter."))
    } else {
        let advice = "so a narrow part of the posterior may be missed. Check that another `seed` gives the same result; \
                      a more informative prior or a simpler formula usually helps.";
        Note::new(NoteKind::Warning, "divergences", format!("{found}, {advice}"))
    })
}

fn converged(fit: &Fit) -> Note {
    let (rhat, ess) = worst_diagnostics(fit);
    let lengths = || fit.parts.iter().map(|part| part.draws.chain_length());
    let (shortest, longest) = (lengths().min().unwrap_or(0), lengths().max().unwrap_or(0));
    let from = if shortest < longest { format!("{} to ", thousands(shortest)) } else { String::new() };
    let text = format!(
        "Converged: R-hat at most {rhat:.3}, and at least {} effective draws of each share ({} chains of {from}{}, seed {}).",
        thousands(ess as usize),
        Draws::CHAINS,
        count(longest, "draw"),
        fit.study.settings.seed()
    );
    Note::new(NoteKind::Finding, "converged", text)
}

fn unexplored(fit: &Fit) -> Option<Note> {
    let others = fit.parts.iter().filter(|part| !part.converged()).count() - 1;
    let level = FitGroup { part: fit.parts.iter().find(|part| part.run.unexplored)?, index: 0 }.label();
    let place = if level.is_empty() { level } else { format!(" in {level}") };
    let rest =
        if others > 0 { format!(" {} did not converge either.", count(others, "other level")) } else { String::new() };
    let text = format!(
        "Not converged, so do not report these numbers. The data{place} can be explained in so many separate ways \
         that the best was likely missed. That happens when mixtures lie far outside the sources: check the units \
         and the discrimination, and whether a source is missing.{rest}"
    );
    Some(Note::new(NoteKind::Warning, "not_converged", text))
}

fn drifting(fit: &Fit) -> Option<Note> {
    let level = FitGroup { part: fit.parts.iter().find(|part| part.run.drifting)?, index: 0 }.label();
    let place = if level.is_empty() { level } else { format!(" in {level}") };
    let text = format!(
        "Not converged, so do not report these numbers. The shares{place} did not settle between one draw of the \
         sources and the next. That happens when the formula fits badly, or the sources have very few samples."
    );
    Some(Note::new(NoteKind::Warning, "not_converged", text))
}

fn not_converged(fit: &Fit) -> Note {
    let of_part =
        |part| Part::convergence(part).unsettled().into_iter().map(move |(what, summary)| (part, what, summary));
    let mut unsettled: Vec<(&Part, Quantity, Summary)> = fit.parts.iter().flat_map(of_part).collect();
    unsettled.sort_short_by(|a, b| b.2.rhat.total_cmp(&a.2.rhat));
    let describe = |(part, quantity, summary): &(&Part, Quantity, Summary)| {
        let name = name(part, *quantity);
        match summary {
            Summary { mean, .. } if !mean.is_finite() => format!("{name} (some draws are not numbers)"),
            Summary { sd: 0.0, .. } => format!("{name} (its draws never move)"),
            _ => format!("{name} (R-hat {:.3}, ESS {:.0})", summary.rhat, least_ess(summary)),
        }
    };
    let mut named: Vec<String> = unsettled.iter().take(MOST_NAMED).map(describe).collect();
    if unsettled.len() > MOST_NAMED {
        named.push(format!("and {} more", thousands(unsettled.len() - MOST_NAMED)));
    }
    let text = format!(
        "Not converged within the limit, so do not report these numbers. Unsettled: {}. {}",
        named.join("; "),
        remedy(fit, unsettled.iter().map(|(.., summary)| summary.rhat).fold(1.0, f64::max))
    );
    Note::new(NoteKind::Warning, "not_converged", text)
}

fn remedy(fit: &Fit, rhat: f64) -> String {
    if is_metropolis(fit) {
        return "Raise `iterations`, change `kappa` until about a third of proposals are accepted, or use the default sampler.".into();
    }
    let formula = if fit.study.settings.has_formula() { ", simplify the formula" } else { "" };
    let cause = match rhat {
        CHAINS_APART.. => "The chains disagree: the data may fit several separate mixtures, or none well.",
        ..=RHAT_LIMIT => "The chains agree but move slowly, so a lower `ess` may be within reach.",
        _ => "The chains move slowly; a higher `ess` also raises the limit.",
    };
    format!(
        "{cause} It helps to merge similar sources{formula}, give a more informative prior, or check the discrimination."
    )
}

fn least_ess(summary: &Summary) -> f64 {
    summary.ess_bulk.min(summary.ess_tail)
}

fn name(part: &Part, quantity: Quantity) -> String {
    let (name, index) = match quantity {
        Quantity::Share { group, source } => (part.model.study.sources[source].clone(), group),
        Quantity::Extent(group) => {
            let (model, mut words) = (&part.model, Vec::new());
            words.extend(model.study.extent.as_ref().map(|extent| format!("the {}", extent.noun())));
            words.extend(model.extent.design.iter().map(|design| design.groups[group].label.clone()));
            words.retain(|word| !word.is_empty());
            (words.join(" at "), 0)
        }
        Quantity::Parameter(index) => (part.model.parameters[index].name(&part.model), 0),
        Quantity::LogDensity => ("the log density".into(), 0),
    };
    match (FitGroup { part, index }).label().as_str() {
        "" => name,
        label => format!("{name} in {label}"),
    }
}

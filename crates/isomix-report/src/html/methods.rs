//! The methods paragraph, written from what the fit really did.

use isomix::fit::{Draws, Part, Quantity};
use isomix::model::and;
use isomix::plotting::{counted, thousands, tracer_name};
use isomix::settings::Sampler;
use isomix::spec::Tool;
use isomix::table::readable;
use isomix::{Fit, Study};

/// How the paragraph cites each work, and its entry in the list.
const REFERENCES: [(&str, &str); 6] = [
    (
        "Moore and Semmens 2008",
        "Moore JW, Semmens BX (2008). Ecology Letters 11: 470–480. doi:10.1111/j.1461-0248.2008.01163.x",
    ),
    (
        "Parnell et al. 2010",
        "Parnell AC, Inger R, Bearhop S, Jackson AL (2010). PLoS ONE 5: e9672. doi:10.1371/journal.pone.0009672",
    ),
    (
        "Parnell et al. 2013",
        "Parnell AC, Phillips DL, Bearhop S, Semmens BX, Ward EJ, Moore JW, Jackson AL, Grey J, Kelley DJ, Inger R (2013). \
         Environmetrics 24: 387–399. doi:10.1002/env.2221",
    ),
    ("Plummer 2015", "Plummer M (2015). Statistics and Computing 25: 37–43. doi:10.1007/s11222-014-9503-z"),
    (
        "Stock et al. 2018",
        "Stock BC, Jackson AL, Ward EJ, Parnell AC, Phillips DL, Semmens BX (2018). PeerJ 6: e5096. doi:10.7717/peerj.5096",
    ),
    (
        "Vehtari et al. 2021",
        "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C (2021). Bayesian Analysis 16: 667–718. doi:10.1214/20-BA1221",
    ),
];

/// Levels of `by` that differ in more ways than this are not described one by one.
const MOST_VERSIONS: usize = 3;

/// The methods of a fit, as plain text.
#[derive(Debug, Clone, PartialEq)]
pub struct Methods {
    /// The data, the model, the priors, the sampling and the convergence.
    pub paragraph: String,
    /// The works that it cites.
    pub references: Vec<&'static str>,
}

/// A methods paragraph that is true to this fit.
pub fn methods(fit: &Fit) -> Methods {
    let study = &fit.study;
    let clauses: Vec<Vec<String>> = fit.parts.iter().map(|part| part.model.methods(tracer_name)).collect();
    let data = [
        Some(opening(study)),
        fit.parts[0].model.spec.tool.map(|tool| preset(tool, study)),
        study.covariate_of(&study.settings.by).map(|by| {
            format!("Each of the {} of {} was fitted on its own.", counted(by.levels.len(), "level"), by.name)
        }),
        left_out(study),
        mixtures(study),
    ];
    let model = (0..clauses[0].len()).map(|index| each_level(fit, clauses.iter().map(|clauses| &*clauses[index])));
    let reported = "We report posterior means and medians with equal-tailed 95% credible intervals.".into();
    let sentences = data.into_iter().chain(model).flatten().chain([sampling(fit), convergence(fit), reported]);
    let paragraph = sentences.collect::<Vec<_>>().join(" ");
    let cited = REFERENCES.iter().filter(|(citation, _)| paragraph.contains(citation));
    Methods { references: cited.map(|(_, entry)| *entry).collect(), paragraph }
}

/// The sentence that a clause makes, or one sentence for each version of it where the levels of `by` differ.
fn each_level<'a>(fit: &Fit, clauses: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut versions: Vec<(&str, Vec<&str>)> = Vec::new();
    for (part, clause) in fit.parts.iter().zip(clauses) {
        match versions.iter_mut().find(|(known, _)| *known == clause) {
            Some((_, levels)) => levels.extend(part.level()),
            None => versions.push((clause, part.level().into_iter().collect())),
        }
    }
    if let [(clause, _)] = &versions[..] {
        return clause.get(..1).map(|first| format!("{}{}.", first.to_uppercase(), &clause[1..]));
    }
    let sentence = |(clause, levels): &(&str, Vec<&str>)| {
        let levels = if levels.len() > 5 { counted(levels.len(), "level") } else { and(levels) };
        format!("For {levels}, {clause}.")
    };
    let rest = (versions.len() > MOST_VERSIONS).then(|| "The other levels had their own values.".into());
    let described = versions.iter().filter(|(clause, _)| !clause.is_empty()).take(MOST_VERSIONS);
    Some(described.map(sentence).chain(rest).collect::<Vec<_>>().join(" "))
}

fn opening(study: &Study) -> String {
    format!(
        "We estimated the shares of {} ({}) in {} from {} with a Bayesian mixing model (Moore and Semmens 2008; Parnell et \
         al. 2013; Stock et al. 2018), using isomix {}.",
        counted(study.sources.len(), "source"),
        and(&study.sources),
        counted(study.mixtures.total() as usize, "mixture"),
        and(study.tracers.iter().map(|tracer| tracer_name(tracer))),
        study.release
    )
}

fn preset(tool: Tool, study: &Study) -> String {
    let departures = tool.departures(&study.settings);
    let tool = tool.citation.map_or(tool.name.into(), |citation| format!("{} ({citation})", tool.name));
    let changed =
        if departures.is_empty() { String::new() } else { format!(", but changed it by setting {}", and(departures)) };
    format!("We used its preset for the model of {tool}{changed}.")
}

/// The rows and sources that the fit did not use, in the words of the notes on reading it.
fn left_out(study: &Study) -> Option<String> {
    let codes = ["rows_selected", "rows_left_out", "sources_left_out", "rows_unused"];
    let notes: Vec<&str> =
        study.notes.iter().filter(|note| codes.contains(&note.code.as_str())).map(|note| note.text.as_str()).collect();
    (!notes.is_empty()).then(|| format!("Not all data were used. {}", notes.join(" ").replace('`', "")))
}

fn mixtures(study: &Study) -> Option<String> {
    let mixtures = &study.mixtures;
    let form = match (&mixtures.counts, &mixtures.sds) {
        (Some(_), _) => {
            Some(format!("The mixtures entered as {} of means, SDs and sample sizes.", counted(mixtures.len(), "set")))
        }
        (None, Some(_)) => Some("Each mixture's measurement variance was added to its modelled variance.".into()),
        (None, None) => None,
    };
    let missing = mixtures.values.iter().filter(|value| value.is_nan()).count();
    let missing =
        (missing > 0).then(|| format!("The likelihood left out {}.", counted(missing, "missing tracer value")));
    form.into_iter().chain(missing).reduce(|a, b| format!("{a} {b}"))
}

fn sampling(fit: &Fit) -> String {
    let range = |of: fn(&Part) -> usize| {
        let (least, most) = (fit.parts.iter().map(of).min().unwrap_or(0), fit.parts.iter().map(of).max().unwrap_or(0));
        if least == most { thousands(most) } else { format!("{} to {}", thousands(least), thousands(most)) }
    };
    let method = match fit.study.settings.sampler {
        Some(Sampler::Metropolis) => {
            let kappa = fit.study.settings.kappa.map_or("the default".into(), readable);
            format!("Metropolis–Hastings sampling with a Dirichlet proposal whose concentration was {kappa}")
        }
        _ if fit.parts.iter().any(|part| part.run.maxima > 1) => {
            "adaptive Hamiltonian Monte Carlo with Metropolis jumps between modes".into()
        }
        _ => "adaptive Hamiltonian Monte Carlo".into(),
    };
    let thinning = match fit.parts.iter().any(|part| part.run.thinning > 1) {
        true => format!(", one in every {} iterations,", range(|part| part.run.thinning.max(1))),
        false => String::new(),
    };
    let nested = match fit.parts.iter().any(|part| part.run.inner_iterations > 0) {
        true => format!(
            " For each kept draw, a chain ran {} iterations with an independent draw of the sources.",
            range(|part| part.run.inner_iterations)
        ),
        false => String::new(),
    };
    format!(
        "We ran {} chains of {method} (seed {}), and kept {} draws from each{thinning} after {} iterations of warm-up.{nested}",
        Draws::CHAINS,
        fit.study.settings.seed(),
        range(|part| part.draws.chain_length()),
        range(|part| part.run.warmup)
    )
}

fn convergence(fit: &Fit) -> String {
    let all = || fit.parts.iter().flat_map(|part| &part.convergence().summaries);
    let rhat = all().map(|(_, summary)| summary.rhat).fold(1.0, f64::max);
    let shares = all().filter(|(quantity, _)| matches!(quantity, Quantity::Share { .. }));
    let ess = shares.map(|(_, summary)| summary.ess_bulk.min(summary.ess_tail)).fold(f64::NAN, f64::min);
    let divergences = match fit.parts.iter().map(|part| part.run.divergences).sum() {
        0 => String::new(),
        total => format!("; {} diverged", counted(total, "transition")),
    };
    format!(
        "The chains {}: the largest rank-normalised split R-hat was {rhat:.3}, and the smallest bulk or tail effective sample \
         size of any share was {} (Vehtari et al. 2021){divergences}.",
        if fit.converged() { "converged" } else { "did NOT converge, so these results should not be reported" },
        thousands(ess as usize)
    )
}

//! What the simulated studies of a plan gave, and its means over them.

use super::scenario::Scenario;
use crate::base::text::count;
use crate::diagnostics::quantile;
use crate::fit::Part;
use crate::posterior::{Covariance, Sum};
use crate::table::{Note, NoteKind, Table};

/// What one simulated study gave. Each list runs over the sources, then the sums, then the sources' mean.
#[derive(Debug)]
pub(super) struct Outcome {
    sds: Vec<f64>,
    widths: Vec<f64>,
    covered: Vec<f64>,
    converged: bool,
}

impl Outcome {
    pub fn new(part: &Part, sums: &[Sum], diet: &[f64]) -> Self {
        let typical = &part.model.design.groups[0];
        let (shares, diet) = (part.shares(typical), &typical.restrict(diet));
        let eaten = typical.present.iter().filter(|&&present| present).count();
        let (covariance, converged) = (Covariance::of(&shares), part.converged());
        let mut outcome = Self { sds: Vec::new(), widths: Vec::new(), covered: Vec::new(), converged };
        for sum in sums {
            let (lower, upper) = match sum.sources[..] {
                [source] => (part.summary(0, source).lower, part.summary(0, source).upper),
                _ => {
                    let mut draws = sum.draws(&shares);
                    draws.sort_unstable_by(f64::total_cmp);
                    (quantile(&draws, 0.025), quantile(&draws, 0.975))
                }
            };
            outcome.sds.push(covariance.sd(&sum.sources));
            outcome.widths.push(upper - lower);
            outcome.covered.push(f64::from((lower - 1e-12..=upper + 1e-12).contains(&sum.total(diet))));
        }
        for values in [&mut outcome.sds, &mut outcome.widths, &mut outcome.covered] {
            let of_eaten = values.iter().zip(&typical.present).filter(|(_, present)| **present).map(|(value, _)| value);
            values.push(of_eaten.sum::<f64>() / eaten as f64);
        }
        outcome
    }
}

/// The outcomes of each scenario.
pub(super) struct Results<'a> {
    pub scenarios: &'a [Scenario],
    pub outcomes: Vec<&'a [Outcome]>,
}

impl Results<'_> {
    /// The mean over a scenario's studies, and its standard error.
    fn mean(&self, scenario: usize, value: impl Fn(&Outcome) -> f64) -> (f64, f64) {
        let (outcomes, studies) = (self.outcomes[scenario], self.outcomes[scenario].len() as f64);
        let mean = outcomes.iter().map(&value).sum::<f64>() / studies;
        let squares: f64 = outcomes.iter().map(|outcome| (value(outcome) - mean).powi(2)).sum();
        (mean, (squares / (studies * (studies - 1.0))).sqrt())
    }

    fn width(&self, scenario: usize, share: usize) -> (f64, f64) {
        self.mean(scenario, |outcome| outcome.widths[share])
    }

    pub fn table(&self, name: &str, sums: Option<&[Sum]>, shares: std::ops::Range<usize>) -> Table {
        let rows = || (0..self.scenarios.len()).flat_map(|scenario| shares.clone().map(move |share| (scenario, share)));
        let scenarios = || rows().map(|(scenario, _)| &self.scenarios[scenario]);
        let sds = || rows().map(|(scenario, share)| self.mean(scenario, |outcome| outcome.sds[share]));
        let widths = || rows().map(|(scenario, share)| self.width(scenario, share));
        let mut table = Table::new(name)
            .with_text("scenario", scenarios().map(|scenario| &scenario.name))
            .with_integers("mixtures", scenarios().map(|scenario| scenario.mixtures))
            .with_numbers("source_samples", scenarios().map(|scenario| scenario.source_samples))
            .with_integers("tracers", scenarios().map(Scenario::tracers));
        if let Some(sums) = sums {
            table = table.with_text("source", rows().map(|(_, share)| &sums[share].name));
        }
        table
            .with_numbers("sd", sds().map(|sd| sd.0))
            .with_numbers("sd_error", sds().map(|sd| sd.1))
            .with_numbers("width", widths().map(|width| width.0))
            .with_numbers("width_error", widths().map(|width| width.1))
            .with_numbers(
                "ratio",
                rows().map(|(scenario, share)| self.width(scenario, share).0 / self.width(0, share).0),
            )
            .with_numbers("coverage", rows().map(|(scenario, share)| self.mean(scenario, |one| one.covered[share]).0))
    }

    /// What each scenario gains in the mean over the sources, which is entry `overall` of each outcome.
    pub fn findings(&self, overall: usize) -> Vec<Note> {
        let with =
            |scenario: usize| format!("{:.2} with {}", self.width(scenario, overall).0, self.scenarios[scenario].name);
        let others: Vec<String> = (1..self.scenarios.len()).map(with).collect();
        let others = if others.is_empty() { String::new() } else { format!(" It is {}.", others.join("; ")) };
        let text = format!("The expected width of a share's 95% interval is {}.{others}", with(0));
        let mut notes = vec![Note::new(NoteKind::Finding, "expected_width", text)];
        let failed = self.outcomes.iter().copied().flatten().filter(|outcome| !outcome.converged).count();
        if failed > 0 {
            let text = format!("{} did not converge, and count as they stood.", count(failed, "simulated fit"));
            notes.push(Note::new(NoteKind::Warning, "refit_not_converged", text));
        }
        notes
    }
}

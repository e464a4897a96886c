//! What the tables of `validate` mean, in sentences.

use super::score::average;
use super::tables::Results;
use crate::base::sorting::SortShort;
use crate::base::text::{count, percent, thousands};
use crate::error::list;
use crate::table::{Note, NoteKind};

/// A tracer counts when its loss changes the CRPS by this many standard errors, and by this part of it. Many tracers
/// are tried, and mixtures that share samples are not independent.
const STANDARD_ERRORS: f64 = 3.0;
const LEAST_CHANGE: f64 = 0.05;

/// A coverage is poor when it is this far below the interval's probability, and those standard errors more.
const TOLERATED_SHORTFALL: f64 = 0.05;

impl Results<'_> {
    pub fn findings(&self) -> Vec<Note> {
        let findings = [Some(self.recovery()), self.tracers()].into_iter().flatten();
        let warnings = [self.coverage(), self.unfitted(), self.unconverged()].into_iter().flatten();
        let note = |kind| move |(code, text): (&str, String)| Note::new(kind, code, text);
        findings.map(note(NoteKind::Finding)).chain(warnings.map(note(NoteKind::Warning))).collect()
    }

    fn recovery(&self) -> (&'static str, String) {
        let all = self.accuracy(self.sources(), None);
        let scores = self.trials.iter().map(|trial| trial.scores[self.sources()].iter().flatten());
        let even = scores.clone().flat_map(|own| {
            let share = 1.0 / own.clone().count() as f64;
            own.map(move |score| (score.truth - share).abs())
        });
        let mut text = format!(
            "The estimated shares are off by {:.3} on average, where guessing equal shares would be off by {:.3}.",
            all.mae,
            average(even)
        );
        if !all.coverage.is_nan() {
            let (nominal, held) = (percent(self.scoring.interval.0), percent(all.coverage));
            text +=
                &format!(" Their {nominal} intervals are {:.2} wide, and hold {held} of the true shares.", all.width);
        }
        if scores.flatten().any(|score| score.is_covered().is_none()) {
            text += " No interval can hold a share of exactly 0 or 1, so the coverage leaves those out.";
        }
        ("recovery", text)
    }

    fn tracers(&self) -> Option<(&'static str, String)> {
        let mut changes: Vec<(&String, (f64, f64))> =
            self.left_out().map(|j| (&self.study.tracers[j], self.change(j))).collect();
        changes.sort_short_by(|a, b| b.1.0.abs().total_cmp(&a.1.0.abs()));
        let plainly = |sign: f64| -> Vec<&String> {
            let counts =
                |(change, error): (f64, f64)| sign * change > LEAST_CHANGE && sign * change > STANDARD_ERRORS * error;
            changes.iter().filter(|(_, change)| counts(*change)).map(|(name, _)| *name).collect()
        };
        let (needed, harmful) = (plainly(1.0), plainly(-1.0));
        let needed = match needed.is_empty() {
            true => "No one tracer's loss makes the estimates plainly worse.".into(),
            false => format!("The estimates are plainly worse without any one of {}.", list(&needed)),
        };
        let harmful = match harmful.is_empty() {
            true => "None makes them plainly worse by being there.".into(),
            false => {
                format!("They are better without {}: drop one tracer at a time, and validate again.", list(&harmful))
            }
        };
        (!changes.is_empty()).then(|| ("tracer_choice", format!("{needed} {harmful}")))
    }

    fn coverage(&self) -> Option<(&'static str, String)> {
        let nominal = self.scoring.interval.0;
        let is_poor = |&source: &usize| {
            let judged = self.trials.iter().filter_map(|trial| trial.scores[source]?.is_covered()).count();
            let error = (nominal * (1.0 - nominal) / judged as f64).sqrt();
            self.accuracy(source..source + 1, None).coverage < nominal - TOLERATED_SHORTFALL - STANDARD_ERRORS * error
        };
        let poor: Vec<&String> = self.sources().filter(is_poor).map(|source| &self.study.sources[source]).collect();
        let text = format!(
            "The intervals of {} hold the truth less often than they claim, so those of real mixtures will too. Look \
             for outlying or skewed source samples, a tracer that does not mix conservatively, or a prior that is too \
             strong.",
            list(&poor)
        );
        (!poor.is_empty()).then_some(("poor_coverage", text))
    }

    fn unfitted(&self) -> Option<(&'static str, String)> {
        let is_needed = |&j: &usize| self.trials.iter().any(|trial| trial.without[j].is_none());
        let needed: Vec<&String> = self.left_out().filter(is_needed).map(|j| &self.study.tracers[j]).collect();
        let text = format!("Some mixtures cannot be fitted without {}, and are left out of those rows.", list(&needed));
        (!needed.is_empty()).then_some(("refit_skipped", text))
    }

    fn unconverged(&self) -> Option<(&'static str, String)> {
        let (failed, fits) =
            self.trials.iter().fold((0, 0), |sum, trial| (sum.0 + trial.unconverged, sum.1 + trial.fits));
        let text =
            format!("{} of {} did not converge, and count as they stood.", thousands(failed), count(fits, "fit"));
        (failed > 0).then_some(("refit_not_converged", text))
    }
}

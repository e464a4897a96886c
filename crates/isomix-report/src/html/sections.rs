//! What the report says, and in what order.

use std::panic::{AssertUnwindSafe, catch_unwind};

use isomix::answers::{convergence_notes, groups};
use isomix::fit::{Watcher, report as progress};
use isomix::insight::{DiagnoseOptions, ResolveOptions, diagnose, resolve};
use isomix::plotting::{Exhibit, counted, figure, gallery, predictive_figure};
use isomix::questions::Subject;
use isomix::table::{Note, NoteKind};
use isomix::{Answer, Error, Fit, Result, Table, geometry};
use rayon::prelude::*;

use super::figures::Drawn;
use super::lead::lead_table;
use super::methods::methods;
use super::page::Page;
use crate::markup::Escaped;

/// Checks of each mixture and of each group take longer than the fit beyond these sizes, so they are left to
/// their own commands.
const MOST_MIXTURES: usize = 20_000;
const MOST_GROUPS: usize = 2000;

/// The code of the warning that a part is missing.
const INCOMPLETE: &str = "report_incomplete";

type Figures = Vec<(&'static str, Drawn)>;

/// A report.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// The page.
    pub html: String,
    /// Warnings about the page itself: parts that failed, and characters that no font has.
    pub notes: Vec<Note>,
}

struct Writer<'a> {
    fit: &'a Fit,
    answer: &'a Answer,
    checked: Answer,
    resolved: Answer,
    diagnosed: Answer,
    /// The figures that are not on the page yet, by name.
    figures: Figures,
    shown: usize,
}

/// The report of a fit whose tables and notes are `answer`. A figure or check that fails is named in the
/// report and in its notes; only cancelling makes the whole fail.
pub fn report(fit: &Fit, answer: &Answer, watcher: Watcher<'_>) -> Result<Report> {
    let (few_mixtures, few_groups) = (fit.study.mixtures.len() <= MOST_MIXTURES, groups(fit).len() <= MOST_GROUPS);
    let ask = |name, is_quick, ask: &dyn Fn() -> Result<Answer>| {
        progress(watcher, "writing the report", 0.0)?;
        (if is_quick { guarded(ask) } else { Ok(skipped(name)) })
            .map_or_else(|error| lacking(&format!("`{name}`"), error), Ok)
    };
    let (resolved, (checked, diagnosed)) = rayon::join(
        || ask("resolve", few_groups, &|| resolve(fit, &ResolveOptions::default())),
        || {
            let checked = ask("check", few_mixtures, &|| geometry::check(&fit.study));
            (checked, ask("diagnose", few_mixtures, &|| diagnose(fit, &DiagnoseOptions::default(), watcher)))
        },
    );
    let (checked, resolved, diagnosed) = (checked?, resolved?, diagnosed?);
    let (figures, failures) = draw_all(fit, &diagnosed, watcher)?;
    let asked = [&checked, &resolved, &diagnosed].into_iter().flat_map(|answer| &answer.notes);
    let missing = figures.iter().flat_map(|(_, drawn)| &drawn.notes).max_by_key(|note| note.text.len());
    let notes = asked.filter(|note| note.code == INCOMPLETE).chain(&failures).chain(missing).cloned().collect();
    Ok(Report { html: Writer { fit, answer, checked, resolved, diagnosed, figures, shown: 0 }.write(&failures), notes })
}

/// The figures that suit the fit, and a warning for each that failed.
fn draw_all(fit: &Fit, diagnosed: &Answer, watcher: Watcher<'_>) -> Result<(Figures, Vec<Note>)> {
    let mut exhibits = gallery(fit);
    exhibits.retain(|exhibit| exhibit.name != "predictive" || !diagnosed.tables.is_empty());
    let draw = |exhibit: &Exhibit| {
        progress(watcher, "writing the report", 0.5)?;
        guarded(|| match exhibit.name {
            "predictive" => Drawn::new(&predictive_figure(fit, diagnosed), exhibit),
            name => Drawn::new(&figure(name, Subject::Fit(fit), &exhibit.options, watcher)?, exhibit),
        })
    };
    let (mut figures, mut failures) = (Vec::new(), Vec::new());
    for (exhibit, drawn) in exhibits.iter().zip(exhibits.par_iter().map(draw).collect::<Vec<_>>()) {
        match drawn {
            Ok(drawn) => figures.push((exhibit.name, drawn)),
            Err(error) => failures.extend(lacking(&format!("the figure `{}`", exhibit.name), error)?.notes),
        }
    }
    Ok((figures, failures))
}

/// The result of `work`, in which even a panic is an error, so that one part cannot take the report down.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Failed("this is a fault in isomix".into())))
}

/// What stands for a part that failed: a warning that says so.
fn lacking(part: &str, error: Error) -> Result<Answer> {
    if error == Error::Cancelled {
        return Err(error);
    }
    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let note = Note::new(NoteKind::Warning, INCOMPLETE, format!("The report lacks {part}: {cause}"));
    Ok(Answer { tables: Vec::new(), notes: vec![note] })
}

fn skipped(question: &str) -> Answer {
    let text = format!("The study is too large for all checks to be made unasked: `isomix {question}` makes the rest.");
    Answer { tables: Vec::new(), notes: vec![Note::new(NoteKind::Finding, "skipped", text)] }
}

impl Writer<'_> {
    fn write(mut self, failures: &[Note]) -> String {
        let mut page = Page::default();
        page.section("answer", "The answer", |page| self.lead(page));
        page.section("input", "Checks on the input", |page| self.input(page));
        page.section("tables", "Tables", |page| self.tables(page));
        page.section("figures", "Figures", |page| {
            page.notes(failures);
            self.figures(page, |name| !["predictive", "traces", "ranks"].contains(&name));
        });
        page.section("diagnostics", "Diagnostics", |page| self.diagnostics(page));
        page.section("methods", "Methods", |page| self.methods(page));
        let study = &self.fit.study;
        let sizes = [
            (study.mixtures.total() as usize, "mixture"),
            (study.sources.len(), "source"),
            (study.tracers.len(), "tracer"),
        ];
        let sizes = sizes.map(|(size, noun)| counted(size, noun)).join(", ");
        page.finish("Mixing model report", &format!("{sizes}. Fitted with isomix {}.", env!("CARGO_PKG_VERSION")))
    }

    fn figures(&mut self, page: &mut Page, mut wanted: impl FnMut(&str) -> bool) {
        for (_, drawn) in self.figures.extract_if(.., |(name, _)| wanted(name)) {
            self.shown += 1;
            page.figure(&drawn, self.shown);
        }
    }

    fn lead(&mut self, page: &mut Page) {
        let mut warnings: Vec<&Note> = Vec::new();
        // Several answers warn of the same thing, in words that can differ.
        for answer in [self.answer, &self.checked, &self.resolved, &self.diagnosed] {
            let is_new =
                |note: &&Note| note.kind == NoteKind::Warning && warnings.iter().all(|other| other.code != note.code);
            let new: Vec<&Note> = answer.notes.iter().filter(is_new).collect();
            warnings.extend(new);
        }
        warnings.sort_by_key(|note| note.code != "not_converged");
        page.notes(warnings);
        if let Some((about, table)) =
            self.answer.table("summary").and_then(|summary| lead_table(self.fit, summary, &self.resolved))
        {
            page.text("p", &about);
            page.cells(&table);
        }
        if self.resolved.notes.iter().any(|note| note.kind != NoteKind::Warning) {
            page.text("h3", "What can be claimed");
            page.notes(calm(&self.resolved));
        }
        let mut first = true;
        self.figures(page, |name| name == "intervals" && std::mem::take(&mut first));
    }

    fn input(&mut self, page: &mut Page) {
        page.text("h3", "What was read and assumed");
        page.notes(self.answer.notes.iter().filter(|note| note.kind == NoteKind::Understood));
        page.text("h3", "What the tracers allow");
        page.notes(calm(&self.checked));
        self.figures(page, |name| name == "isospace");
        let about = "The least and the greatest share with which the sources' means make each group's mean mixture exactly. \
            Both are blank when no diet does.";
        add(page, self.checked.table("ranges"), "Feasible ranges", about, false);
        let about = "Whether each mixture lies inside the mixing polygon, the probability of that given the spread of the \
            sources, and its distance outside in SDs.";
        add(page, self.checked.table("mixtures"), "Mixtures and the polygon", about, false);
    }

    fn tables(&self, page: &mut Page) {
        let about = "The posterior mean, SD and quantiles of each share; q2.5 to q97.5 is the 95% credible interval. \
            mcse_mean is the simulation error of the mean, rhat is near 1 when the chains agree, and ess counts effective draws.";
        add(page, self.answer.table("summary"), "Shares", about, true);
        let about = "Sums of sources that the data do pin down, the finest grouping first. sd_ratio is the posterior SD over \
            the prior SD, and narrower says how many times narrower the sums are than their sources.";
        add(page, self.resolved.table("groupings"), "Resolved groupings", about, groups(self.fit).len() == 1);
        let about = "How far the data moved each share (shift, in prior SDs) and narrowed it (sd_ratio).";
        add(page, self.resolved.table("shares"), "Shares beside their priors", about, false);
        let about = "Effects on the log shares, the SDs of group effects (tau), and the terms of the error.";
        add(page, self.answer.table("parameters"), "Other parameters", about, false);
    }

    fn diagnostics(&mut self, page: &mut Page) {
        page.notes(
            convergence_notes(self.fit)
                .iter()
                .filter(|note| note.kind != NoteKind::Warning)
                .chain(calm(&self.diagnosed)),
        );
        let about = "The fraction of mixtures inside their 50% and 95% predictive intervals, and the errors of the predictions \
            in each tracer's own unit.";
        add(page, self.diagnosed.table("tracers"), "Fit to each tracer", about, true);
        self.figures(page, |_| true);
    }

    fn methods(&self, page: &mut Page) {
        let methods = methods(self.fit);
        page.markup(r#"<p class="about">A paragraph to adapt, written from this fit.</p>"#);
        page.markup(format_args!(
            r#"<p id="paragraph">{}</p><h3>References</h3><ul class="references">"#,
            Escaped(&methods.paragraph)
        ));
        methods.references.iter().for_each(|reference| page.text("li", reference));
        page.markup("</ul>");
    }
}

/// The notes of an answer but its warnings, which lead the report.
fn calm(answer: &Answer) -> impl Iterator<Item = &Note> {
    answer.notes.iter().filter(|note| note.kind != NoteKind::Warning)
}

fn add(page: &mut Page, table: Option<&Table>, title: &str, about: &str, open: bool) {
    table.into_iter().for_each(|table| page.table(table, title, about, open));
}

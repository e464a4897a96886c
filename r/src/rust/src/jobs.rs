//! What R can ask for.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use isomix::fit::{Draws, Watcher};
use isomix::insight::{DrawMatrix, fit_answer, log_likelihood, posterior_predictive};
use isomix::plotting::{self, FIGURES, FigureOptions};
use isomix::questions::{self, Needs};
use isomix::{Error, Fit, Result, Settings, Study, Table, whatif};
use isomix_host::files;
use serde_json::json;

use crate::handle::Handle;
use crate::request::{Outcome, Request};
use crate::subject::{Analysis, Topic};
use crate::to_r::{Object, counts, flag, numbers, printable_answer, record, texts};

/// Does the job called `name`.
pub fn run(name: &str, request: &Request) -> Outcome<Object> {
    match name {
        "study" => study(request),
        "fit" => fit(request),
        "open" => open(request),
        "has_same_data" => has_same_data(request),
        "is_live" => Ok(flag(request.get("pointer").as_ref().and_then(Handle::fit).is_some())),
        "restore" => restore(request),
        "save" => save(request),
        "ask" => ask(request),
        "figure" => figure(request),
        "methods" => methods(request),
        "draws" => draws(request),
        "log_lik" => matrix(request, log_likelihood),
        "posterior_predict" => matrix(request, posterior_predictive),
        "example" => example(request),
        "table_keys" => Ok(texts(Settings::TABLE_KEYS.iter().copied())),
        "catalogue" => Ok(catalogue()),
        _ => Err(Error::Failed(format!("there is no job `{name}`")).into()),
    }
}

fn example(request: &Request) -> Outcome<Object> {
    let (folder, name) = (request.text("folder")?, request.optional_text("study")?);
    Ok(path(&files::write_named_example(folder.as_ref(), name.as_deref())?))
}

fn describe(study: &Study) -> Object {
    let has_mixtures = study.settings.mixtures.is_some() || study.settings.data.is_some();
    record([
        ("sources", texts(&study.sources)),
        ("tracers", texts(&study.tracers)),
        ("mixtures", counts([if has_mixtures { study.mixtures.len() } else { 0 }])),
        ("formula", texts(&study.settings.formula)),
        ("seed", numbers(vec![study.settings.seed() as f64])),
    ])
}

fn hold(fit: Fit) -> Object {
    let fit = Arc::new(fit);
    record([
        ("answer", printable_answer(fit_answer(&fit))),
        ("about", describe(&fit.study)),
        ("converged", flag(fit.converged())),
        ("bytes", Object::Bytes(fit.clone())),
        ("pointer", Object::Handle(fit)),
    ])
}

fn path(path: &Path) -> Object {
    texts([path.to_string_lossy()])
}

fn study(request: &Request) -> Outcome<Object> {
    let analysis = Analysis::of(request)?;
    request.work(|_| Ok(describe(&analysis.read(Needs::Sources)?)))
}

fn fit(request: &Request) -> Outcome<Object> {
    let analysis = Analysis::of(request)?;
    request.work(|watcher| {
        let start = Instant::now();
        let held = hold(files::fit(analysis.read(Needs::Study)?, watcher)?);
        Ok(record([("held", held), ("seconds", numbers(vec![start.elapsed().as_secs_f64()]))]))
    })
}

fn open(request: &Request) -> Outcome<Object> {
    let path = request.text("folder")?;
    request.work(|_| {
        let fit = files::open(path.as_ref())?;
        let settings = json!(fit.study.settings).into();
        Ok(record([("held", hold(fit)), ("settings", settings)]))
    })
}

/// Whether a study can be read, and has the very data that a fit was made from.
fn has_same_data(request: &Request) -> Outcome<Object> {
    let (fit, analysis) = (request.fit()?, Analysis::of(request)?);
    // Settings and notes name the files, which may have moved, and another release may have read them.
    let data = |mut study: Study| {
        (study.mixtures.other_columns, study.mixtures.full_columns, study.mixtures.numbering) = Default::default();
        study.mixtures.covariates.iter_mut().for_each(|column| column.ordered = false);
        serde_json::to_vec(&Study { settings: Settings::default(), notes: vec![], release: String::new(), ..study })
            .ok()
    };
    request.work(|_| Ok(flag(analysis.read(Needs::Study).is_ok_and(|study| data(study) == data(fit.study.clone())))))
}

fn restore(request: &Request) -> Outcome<Object> {
    let raw = request.bytes()?;
    let bytes = raw.as_slice();
    request.work(|_| Ok(Object::Handle(Arc::new(isomix::files::from_bytes(bytes, "the fit")?))))
}

fn save(request: &Request) -> Outcome<Object> {
    let (fit, folder) = (request.fit()?, PathBuf::from(request.text("folder")?));
    request.work(|watcher| {
        isomix_report::check_destination(&folder)?;
        Ok(isomix_report::save(&fit, &fit_answer(&fit), &folder, watcher)?.into())
    })
}

fn ask(request: &Request) -> Outcome<Object> {
    let question = questions::question(&request.text("name")?)?;
    let (topic, options, folder) = (Topic::of(request)?, request.map("options")?, request.path("folder")?);
    let wanted = request.optional_text("table")?;
    request.work(|watcher| {
        let answer = topic.with(question.needs, |subject, frames| {
            isomix_host::answer(question.name, subject, &options, frames, wanted.as_deref(), watcher)
        })?;
        if let Some(folder) = folder {
            files::write_study(&folder, &whatif::simulated_files(&answer))?;
        }
        Ok(record([("answer", printable_answer(answer)), ("leading", counts([question.leading]))]))
    })
}

fn figure(request: &Request) -> Outcome<Object> {
    let kind = plotting::kind(&request.text("name")?)?;
    let (topic, options) = (Topic::of(request)?, FigureOptions::from_map(request.map("options")?)?);
    request.work(|watcher| {
        topic.with(kind.needs(), |subject, _| {
            Ok(plotting::figure(kind.name, subject, &options, watcher)?.answer().into())
        })
    })
}

fn methods(request: &Request) -> Outcome<Object> {
    let fit = request.fit()?;
    request.work(|_| Ok(texts(isomix::methods::methods(&fit).paragraphs())))
}

fn draws(request: &Request) -> Outcome<Object> {
    let (fit, draws) = (request.fit()?, request.count("ndraws")?);
    request.work(|_| {
        let posterior = isomix::answers::posterior(&fit, draws)?;
        let columns = posterior.scalars.iter().map(|scalar| scalar.draws.as_slice());
        Ok(record([
            ("values", numbers(columns.collect::<Vec<_>>().concat())),
            ("dim", counts([posterior.length, Draws::CHAINS, posterior.scalars.len()])),
            ("variables", texts(posterior.scalars.iter().map(isomix::answers::Scalar::name))),
            ("bases", texts(posterior.scalars.iter().map(|scalar| &scalar.variable))),
            (
                "labels",
                record(posterior.scalars.iter().map(|scalar| ("", texts(scalar.index.iter().map(|(_, label)| label))))),
            ),
        ]))
    })
}

fn matrix(request: &Request, make: fn(&Fit, Option<usize>, Watcher<'_>) -> Result<DrawMatrix>) -> Outcome<Object> {
    let (fit, draws) = (request.fit()?, request.count("ndraws")?);
    let DrawMatrix { draws, mixtures, values } = request.work(|watcher| make(&fit, draws, watcher))?;
    Ok(record([("values", numbers(values)), ("dim", counts([draws, mixtures])), ("chains", counts([Draws::CHAINS]))]))
}

fn catalogue() -> Object {
    let settings = Table::new("settings")
        .with_text("name", Settings::KEYS.iter().map(|key| key.name))
        .with_text("help", Settings::KEYS.iter().map(|key| key.help.trim()));
    let figures = Table::new("figures")
        .with_text("name", FIGURES.iter().map(|kind| kind.name))
        .with_text("about", FIGURES.iter().map(|kind| kind.about))
        .with_text("options", FIGURES.iter().map(|kind| kind.options().join(", ")));
    let options =
        |question: &questions::Question| (question.name, texts(question.options.iter().map(|option| option.name)));
    record([
        ("settings", settings.into()),
        ("figures", figures.into()),
        ("questions", record(questions::QUESTIONS.iter().map(options))),
    ])
}

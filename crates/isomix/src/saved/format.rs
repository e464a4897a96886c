//! A fit as one file. `docs/output.md` describes the layout.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Take, Write};

use serde::{Deserialize, Serialize};

use super::soundness::is_sound;
use super::tally::Tally;
use crate::diagnostics::Summary;
use crate::error::{Error, Result};
use crate::fit::{
    Convergence, Draws, Fit, Layout, Overflow, Part, Run, Storage, encoded_bytes, models_with, write_draws,
};
use crate::model::Model;
use crate::settings::{ErrorStructure, Settings, SourceMeans};
use crate::spec::Spec;
use crate::study::Study;

/// The version of the layout that this release writes. It reads all earlier ones.
pub const FORMAT_VERSION: u32 = 4;

/// What every version begins with, before its version number.
pub const MAGIC: &[u8; 8] = b"\x89isomix\n";

/// Where the file's length is: after the magic and the version.
const LENGTH_AT: usize = 12;
const CONTENTS_AT: u64 = 20;
const MAX_DEPTH: usize = 32;
const COPY_AGAIN: &str = "Copy it again from where it was saved, or fit the study again.";

#[derive(Serialize, Deserialize)]
struct Header<S> {
    /// The release that wrote it.
    isomix: String,
    study: S,
    parts: Vec<PartHeader>,
}

#[derive(Serialize, Deserialize)]
struct PartHeader {
    run: Run,
    /// The number of draws in all chains.
    draws: usize,
    parameters: Vec<String>,
    /// Since format 2. The default depends on the level of `by`, so the settings cannot state it.
    #[serde(default)]
    error: Option<ErrorStructure>,
    /// Since format 4, so that opening a fit need not summarise it again.
    #[serde(default)]
    summaries: Option<Summaries>,
}

/// The summaries that the stopping rule watches.
#[derive(Serialize, Deserialize)]
struct Summaries {
    /// The [`names_checksum`] of the release that wrote them. One that watches other quantities does not use them.
    names: u32,
    values: Vec<Summary>,
}

/// The CRC-32 of the names of the quantities that the stopping rule watches.
fn names_checksum(model: &Model) -> u32 {
    crc32fast::hash(Convergence::names(model).join("\n").as_bytes())
}

impl PartHeader {
    /// The error structure. In format 1 the parameters show which one the default was.
    fn error(&self, settings: &Settings) -> Option<ErrorStructure> {
        let has = |prefix: &str| self.parameters.iter().any(|name| name.starts_with(prefix));
        let default = match (has("xi["), has("omega[")) {
            (true, _) => ErrorStructure::Multiplicative,
            (_, true) => ErrorStructure::Additive,
            _ => ErrorStructure::Process,
        };
        let was_default = settings.error.is_none() && settings.preset.is_none() && settings.residual_sd.is_none();
        self.error.or(was_default.then_some(default))
    }
}

/// The fit with its data, settings and seed.
pub fn to_bytes(fit: &Fit) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_fit(fit, &mut bytes).map_err(|error| Error::Failed(format!("the fit could not be encoded: {error}")))?;
    Ok(bytes)
}

/// Writes [`to_bytes`] a column at a time, so that a large fit is not in memory twice.
pub fn write_fit(fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let describe = |part @ Part { run, draws, model, .. }: &Part| PartHeader {
        run: run.clone(),
        draws: draws.len(),
        parameters: names(model),
        error: Some(model.noise.error),
        summaries: Some(Summaries {
            names: names_checksum(model),
            values: part.convergence().summaries.iter().map(|&(_, summary)| summary).collect(),
        }),
    };
    let mut study = fit.study.clone();
    // Stated outright, so that they outlive any change of the defaults.
    (study.settings.seed, study.settings.ess) = (Some(study.settings.seed()), Some(study.settings.ess()));
    study.settings.source_means = Some(Spec::of(&study.settings).source_means);
    let header =
        Header { isomix: env!("CARGO_PKG_VERSION").into(), study, parts: fit.parts.iter().map(describe).collect() };
    let mut bytes = [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &[0; 8]].concat();
    rmp_serde::encode::write_named(&mut bytes, &header).map_err(io::Error::other)?;
    let draws = fit.parts.iter().map(|part| encoded_bytes(part.draws.len(), part.model.parameters.len()));
    let length = bytes.len() as u64 + draws.sum::<u64>() + 4;
    bytes[LENGTH_AT..][..8].copy_from_slice(&length.to_le_bytes());
    let mut tally = Tally::new(&mut *out);
    tally.write_all(&bytes)?;
    drop(bytes);
    fit.parts.iter().try_for_each(|part| write_draws(&part.draws.get(), &mut tally))?;
    let checksum = tally.checksum();
    out.write_all(&checksum.to_le_bytes())
}

/// The fit in `bytes`. `place` is what an error calls them.
///
/// ```
/// use isomix::files::{from_bytes, to_bytes};
/// # let bytes = std::fs::read("tests/saving/format-1.isomix").unwrap();
/// let fit = from_bytes(&bytes, "fit.isomix")?;
/// assert_eq!(fit.study.sources, ["Deer", "Salmon"]);
///
/// let error = from_bytes(&to_bytes(&fit)?[..100], "copy.isomix").unwrap_err();
/// assert!(error.to_string().starts_with("copy.isomix: the saved fit is cut short"));
/// # Ok::<(), isomix::Error>(())
/// ```
pub fn from_bytes(bytes: &[u8], place: &str) -> Result<Fit> {
    read_fit(Cursor::new(bytes), None, place)
}

/// As [`from_bytes`], without holding the file in memory beside the fit. Given the same file as a `storage`, the
/// draws of levels of `by` that memory has no room for are left in it.
pub fn read_fit(mut file: impl Read + Seek, storage: Option<Box<dyn Storage>>, place: &str) -> Result<Fit> {
    decode(&mut file, storage, place)
}

/// Any kind of file, so that the decoder, which is large, is compiled once.
trait Seekable: Read + Seek {}

impl<F: Read + Seek> Seekable for F {}

fn decode(file: &mut dyn Seekable, storage: Option<Box<dyn Storage>>, place: &str) -> Result<Fit> {
    let damaged = |cause: &str| Error::input(place, format!("the saved fit is damaged: {cause}"), COPY_AGAIN);
    let unreadable = |error| Error::input(place, format!("the file cannot be read: {error}"), COPY_AGAIN);
    let (version, mut rest) =
        verified_contents(BufReader::with_capacity(1 << 16, file), place).map_err(unreadable)??;
    let mut decoder = rmp_serde::Deserializer::new(&mut rest);
    decoder.set_max_depth(MAX_DEPTH);
    let Header::<Study> { mut study, parts: headers, .. } =
        Header::deserialize(&mut decoder).map_err(|_| damaged("its description cannot be read"))?;
    if !is_sound(&study) || study.parts().len() != headers.len() {
        return Err(damaged("its study is inconsistent"));
    }
    let errors: Vec<_> = headers.iter().map(|header| header.error(&study.settings)).collect();
    if version == 1 {
        upgrade_format_1(&mut study.settings, &errors);
    }
    let model = |index: usize, mut part: Study| match Model::new(part.clone()) {
        Ok(model) if errors[index].is_none_or(|error| error == model.noise.error) => Ok(model),
        _ => {
            part.settings.error = errors[index];
            Model::new(part)
        }
    };
    let models = models_with(&study, model).map_err(|_| damaged("its study makes no model"))?;
    let overflow = Overflow::new(storage, &models);
    let restore = |(model, header): (Model, PartHeader)| {
        let layout = layout(&header, &model).filter(|layout| layout.bytes() <= rest.limit());
        let layout = layout.ok_or_else(|| damaged("its draws do not match its model"))?;
        let draws = match overflow.as_ref().filter(|overflow| !overflow.make_room(layout.bytes())) {
            Some(overflow) => overflow.at(skip(&mut rest, layout.bytes()).map_err(unreadable)?, layout),
            None => layout.read(&mut rest).map_err(unreadable)?.into(),
        };
        let summaries = header.summaries.filter(|summaries| summaries.names == names_checksum(&model));
        let convergence = summaries.and_then(|summaries| Convergence::restore(&model, summaries.values));
        Ok(Part::restore(model, draws, header.run).with_convergence(convergence))
    };
    let parts = models.into_iter().zip(headers).map(restore).collect::<Result<_>>()?;
    if rest.limit() == 0 { Ok(Fit { study, parts }) } else { Err(damaged("it has more draws than it lists")) }
}

/// States the settings that were the defaults in format 1, so that refits have the saved fit's model too.
fn upgrade_format_1(settings: &mut Settings, errors: &[Option<ErrorStructure>]) {
    settings.source_means = Some(SourceMeans::Free);
    if errors.iter().all(|error| *error == errors[0]) {
        settings.error = settings.error.or(errors[0]);
    }
}

/// The format's version, and what lies between the preamble and the checksum.
fn verified_contents<R: Read + Seek>(mut file: R, place: &str) -> io::Result<Result<(u32, Take<R>)>> {
    let refuse = |found: String, remedy: &str| Ok(Err(Error::input(place, found, remedy)));
    let (size, mut preamble) = (file.seek(SeekFrom::End(0))?, Vec::new());
    file.rewind()?;
    file.by_ref().take(CONTENTS_AT).read_to_end(&mut preamble)?;
    if !preamble.starts_with(MAGIC) && !MAGIC.starts_with(&preamble) {
        return refuse("this is not a fit that isomix saved".into(), "Name the folder that `isomix fit --out` wrote.");
    }
    let mut rest = preamble.as_slice();
    let (Some(_), Some(version), Some(length)) = (take::<8>(&mut rest), take(&mut rest), take(&mut rest)) else {
        return refuse(format!("the saved fit is cut short, at {size} bytes"), COPY_AGAIN);
    };
    let (version, length) = (u32::from_le_bytes(version), u64::from_le_bytes(length));
    if version > FORMAT_VERSION {
        let found = format!("the fit is in format {version}, and this release reads formats up to {FORMAT_VERSION}");
        return refuse(found, "It was saved by a newer isomix: update to open it.");
    }
    if size < length {
        return refuse(format!("the saved fit is cut short, at {size} of {length} bytes"), COPY_AGAIN);
    }
    let (mut tally, mut checksum) = (Tally::new(io::sink()), [0; 4]);
    file.rewind()?;
    io::copy(&mut file.by_ref().take(size - 4), &mut tally)?;
    file.read_exact(&mut checksum)?;
    if size < CONTENTS_AT + 4 || tally.checksum().to_le_bytes() != checksum {
        return refuse("the saved fit was altered: its checksum does not match".into(), COPY_AGAIN);
    }
    file.seek(SeekFrom::Start(CONTENTS_AT))?;
    Ok(Ok((version, file.take(size - CONTENTS_AT - 4))))
}

/// Joins the saved columns to the model's parameters by name.
fn layout(header: &PartHeader, model: &Model) -> Option<Layout> {
    let draws = Some(header.draws).filter(|&count| count > 0 && count.is_multiple_of(Draws::CHAINS))?;
    let mut saved = HashMap::<&str, VecDeque<usize>>::new();
    for (column, name) in header.parameters.iter().enumerate() {
        saved.entry(name).or_default().push_back(column);
    }
    let order = names(model).iter().map(|name| saved.get_mut(name.as_str())?.pop_front()).collect::<Option<_>>()?;
    Some(Layout { draws, columns: header.parameters.len(), order })
}

/// Passes over some of the bytes that are left, and returns their position in the file.
fn skip(rest: &mut Take<impl Seek>, bytes: u64) -> io::Result<u64> {
    rest.set_limit(rest.limit() - bytes);
    Ok(rest.get_mut().seek(SeekFrom::Current(bytes as i64))? - bytes)
}

fn names(model: &Model) -> Vec<String> {
    model.parameters.iter().map(|parameter| parameter.name(model)).collect()
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

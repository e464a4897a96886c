//! What a saved folder holds.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use isomix::answers::{parameters_table, reported, summary_table, write_draws};
use isomix::files::{from_bytes, read_fit, to_bytes, write_fit};
use isomix::table::{Note, NoteKind, csv_file};
use isomix::{Answer, Error, Fit, Result, Table};

use super::analysis;
use super::folder::{Folder, check_writable};
use super::storage::DrawsFile;
use super::workbook::to_xlsx;

/// The name of the fit in a saved folder.
pub const FIT_FILE: &str = "fit.isomix";

const FILES: [&str; 5] = [FIT_FILE, "summary.csv", "parameters.csv", "draws.csv", "results.xlsx"];

/// `draws.csv` is left out beyond this many numbers, about 12 MB. The fit itself has every draw.
const MOST_DRAWS_AS_TEXT: usize = 1_000_000;

fn has_draws_file(fit: &Fit) -> bool {
    reported(fit).iter().map(|group| group.part.draws.len()).sum::<usize>() * fit.study.sources.len()
        <= MOST_DRAWS_AS_TEXT
}

/// Says so if a saved folder has no `draws.csv`.
pub fn draws_note(fit: &Fit) -> Option<Note> {
    let text = "The draws are too many for `draws.csv`. The saved fit has them all, and `summary` gives them as the table `draws`.";
    (!has_draws_file(fit)).then(|| Note::new(NoteKind::Understood, "draws_not_written", text))
}

/// Finds, before any sampling, what would stop a fit from being saved into `folder` with these `extra`
/// files added: a file that is not ours to overwrite, or a place that cannot be written. It makes nothing.
pub fn check_destination(folder: &Path, extra: &[&str]) -> Result<()> {
    check_writable(folder, &[FILES.as_slice(), extra].concat())
}

/// Saves the fit, and only then its tables, its draws, and a workbook of `answer`, which is the fit's own with any
/// further tables and notes. If the fit cannot be saved, an earlier one there is whole. More files can be added to the
/// folder that it returns.
pub fn save(fit: &Fit, answer: &Answer, path: &Path) -> Result<Folder> {
    let folder = Folder::lock(path)?;
    let [fit_file, summary, parameters, draws, results] = FILES;
    folder.check_free(&FILES)?;
    folder.write(&[(fit_file, &|out| write_fit(fit, out))])?;
    let write_tables = || {
        let [shares, others, workbook] = tables(fit, answer)?;
        folder.write(&[
            (summary, &|out| out.write_all(&shares)),
            (parameters, &|out| out.write_all(&others)),
            (results, &|out| out.write_all(&workbook)),
        ])?;
        if has_draws_file(fit) { folder.write(&[(draws, &|out| write_draws(fit, out))]) } else { Ok(()) }
    };
    write_tables().map_err(|error| {
        Error::Failed(format!("{error}\n  The fit itself is saved there, and `isomix summary` reads it."))
    })?;
    Ok(folder)
}

/// The name and the contents of each file that [`save`] writes, for a caller without a file system.
pub fn saved_files(fit: &Fit, answer: &Answer) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let ([summary, parameters, workbook], mut draws) = (tables(fit, answer)?, Vec::new());
    if has_draws_file(fit) {
        write_draws(fit, &mut draws).map_err(|error| Error::Failed(error.to_string()))?;
    }
    let files = FILES.into_iter().zip([to_bytes(fit)?, summary, parameters, draws, workbook]);
    Ok(files.filter(|(_, bytes)| !bytes.is_empty()).collect())
}

/// The summary and the parameters as CSV, and the workbook.
fn tables(fit: &Fit, answer: &Answer) -> Result<[Vec<u8>; 3]> {
    let csv = |name: &str, make: fn(&Fit) -> Table| {
        csv_file(answer.table(name).map_or_else(|| make(fit).to_csv(), Table::to_csv))
    };
    Ok([csv("summary", summary_table), csv("parameters", parameters_table), to_xlsx(answer)?])
}

/// After a save into `folder` has failed, makes sure that the fit is somewhere. Returns the temporary file that it was
/// written to, unless the folder has it or that fails too.
pub fn rescue(fit: &Fit, folder: &Path) -> Option<PathBuf> {
    let last_bytes = |mut file: &File| {
        let mut checksum = [0; 4];
        let length = file.seek(SeekFrom::End(-4)).ok()?;
        file.read_exact(&mut checksum).ok().map(|()| (length, checksum))
    };
    let file = tempfile::Builder::new().prefix("fit-").suffix(".isomix").tempfile().ok()?;
    write_fit(fit, &mut file.as_file()).ok()?;
    let is_saved =
        File::open(folder.join(FIT_FILE)).is_ok_and(|saved| last_bytes(&saved) == last_bytes(file.as_file()));
    if is_saved { None } else { Some(file.keep().ok()?.1) }
}

/// The fit in a saved folder, or in a fit file itself.
pub fn open(path: &Path) -> Result<Fit> {
    let file = if path.is_dir() { path.join(FIT_FILE) } else { path.into() };
    if !file.exists() {
        let found = if path.is_dir() { "this folder holds no saved fit" } else { "there is no such folder" };
        return Err(Error::input(path.display().to_string(), found, "Name the folder that `isomix fit --out` wrote."));
    }
    let place = file.display().to_string();
    match File::open(&file) {
        Ok(opened) if file.is_file() => {
            let storage = opened.try_clone().ok().map(|file| Box::new(DrawsFile::new(file)) as _);
            read_fit(opened, storage, &place)
        }
        // A pipe can be read only once.
        _ => from_bytes(&analysis::read(&file, u64::MAX)?, &place),
    }
}

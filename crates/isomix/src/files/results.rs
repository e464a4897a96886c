//! What a saved folder holds.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::fit_file::{read_fit, write_fit};
use super::folder::{Folder, check_writable};
use super::{analysis, from_bytes};
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::posterior::{groups, parameters_table, summary_table};
use crate::questions::summary::group_draws;
use crate::table::{Answer, BYTE_ORDER_MARK, Table, csv_file};

/// The name of the fit in a saved folder.
pub const FIT_FILE: &str = "fit.isomix";

const FILES: [&str; 5] = [FIT_FILE, "summary.csv", "parameters.csv", "draws.csv", "results.xlsx"];

/// The number of groups whose draws are turned into text at a time.
const GROUPS_AT_ONCE: usize = 16;

/// Fewer groups are, if they would have more values than this.
const VALUES_AT_ONCE: usize = 4_000_000;

/// Finds, before any sampling, what would stop a fit from being saved into `folder` with these `extra`
/// files added: a file that is not ours to overwrite, or a place that cannot be written. It makes nothing.
pub fn check_destination(folder: &Path, extra: &[&str]) -> Result<()> {
    check_writable(folder, &[FILES.as_slice(), extra].concat())
}

/// Saves the fit, and only then its tables, its draws, and a workbook of `answer`, which is the fit's own with any
/// further tables and notes. If the fit cannot be saved, an earlier one there is whole. More files can be added to the
/// folder that it returns.
pub fn save(fit: &Fit, answer: &Answer, path: &Path) -> Result<Folder> {
    let csv = |name: &str, make: fn(&Fit) -> Table| {
        csv_file(answer.table(name).map_or_else(|| make(fit).to_csv(), Table::to_csv))
    };
    let folder = Folder::lock(path)?;
    let [fit_file, summary, parameters, draws, results] = FILES;
    folder.check_free(&FILES)?;
    folder.write(&[(fit_file, &|out| write_fit(fit, out))])?;
    let write_tables = || {
        let workbook = answer.to_xlsx()?;
        folder.write(&[
            (summary, &|out| out.write_all(&csv("summary", summary_table))),
            (parameters, &|out| out.write_all(&csv("parameters", parameters_table))),
            (results, &|out| out.write_all(&workbook)),
        ])?;
        folder.write(&[(draws, &|out| write_draws(fit, out))])
    };
    write_tables().map_err(|error| {
        Error::Failed(format!("{error}\n  The fit itself is saved there, and `isomix summary` reads it."))
    })?;
    Ok(folder)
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

fn write_draws(fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(fit);
    if !fit.study.sources.iter().all(|name| name.is_ascii()) || !groups.iter().all(|group| group.label().is_ascii()) {
        out.write_all(BYTE_ORDER_MARK)?;
    }
    out.write_all(&group_draws(groups[0]).to_csv())?;
    let values = fit.parts[0].draws.len() * fit.study.sources.len();
    for batch in groups[1..].chunks((VALUES_AT_ONCE / values).clamp(1, GROUPS_AT_ONCE)) {
        let rows = |&group| {
            let mut text = Vec::new();
            group_draws(group).push_csv_rows(&mut text);
            text
        };
        batch.par_iter().map(rows).collect::<Vec<_>>().iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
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
        Ok(opened) if file.is_file() => read_fit(opened, &place),
        // A pipe can be read only once.
        _ => from_bytes(&analysis::read(&file, u64::MAX)?, &place),
    }
}

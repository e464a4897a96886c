//! What a saved folder holds.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::folder::{Folder, check_writable};
use super::{analysis, from_bytes, to_bytes};
use crate::answers::{group_draws, groups, parameters_table, summary_table};
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::table::{Answer, Table};

/// The name of the fit in a saved folder.
pub const FIT_FILE: &str = "fit.isomix";

const FILES: [&str; 5] = [FIT_FILE, "summary.csv", "parameters.csv", "draws.csv", "results.xlsx"];

/// The number of groups whose draws are turned into text at a time.
const GROUPS_AT_ONCE: usize = 16;

/// Finds, before any sampling, what would stop a fit from being saved into `folder` with these `extra`
/// files added: a file that is not ours to overwrite, or a place that cannot be written. It makes nothing.
pub fn check_destination(folder: &Path, extra: &[&str]) -> Result<()> {
    check_writable(folder, &[FILES.as_slice(), extra].concat())
}

/// Saves the fit, its tables, its draws, and a workbook of `answer`, which is the fit's own with any further
/// tables and notes. If it fails, an earlier fit there is whole. More files can be added to the folder that
/// it returns.
pub fn save(fit: &Fit, answer: &Answer, folder: &Path) -> Result<Folder> {
    let csv =
        |name: &str, make: fn(&Fit) -> Table| answer.table(name).map_or_else(|| make(fit).to_csv(), Table::to_csv);
    let (bytes, workbook) = (to_bytes(fit)?, answer.to_xlsx()?);
    let folder = Folder::lock(folder)?;
    let [fit_file, summary, parameters, draws, results] = FILES;
    folder.write(&[
        (fit_file, &|out| out.write_all(&bytes)),
        (summary, &|out| out.write_all(&csv("summary", summary_table))),
        (parameters, &|out| out.write_all(&csv("parameters", parameters_table))),
        (draws, &|out| write_draws(fit, out)),
        (results, &|out| out.write_all(&workbook)),
    ])?;
    Ok(folder)
}

fn write_draws(fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(fit);
    out.write_all(&group_draws(groups[0]).to_csv())?;
    for batch in groups[1..].chunks(GROUPS_AT_ONCE) {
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
    from_bytes(&analysis::read(&file, u64::MAX)?, &file.display().to_string())
}

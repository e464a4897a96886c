//! A small study for users to edit into their own.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::folder::not_saved;
use crate::error::{Error, Result};

const FILES: [(&str, &str); 4] = [
    ("analysis.toml", include_str!("analysis.toml")),
    ("mixtures.csv", include_str!("mixtures.csv")),
    ("sources.csv", include_str!("sources.csv")),
    ("discrimination.csv", include_str!("discrimination.csv")),
];

/// Writes a simulated study into `folder`, and returns the path of its analysis file. It overwrites nothing.
pub fn write_example(folder: &Path) -> Result<PathBuf> {
    if let Some(taken) = FILES.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        let found = "this file is already there, and will not be overwritten";
        return Err(Error::input(taken.display().to_string(), found, "Name a new folder for the example."));
    }
    let write = |(name, text): &(&str, &str)| File::create_new(folder.join(name))?.write_all(text.as_bytes());
    fs::create_dir_all(folder)
        .and_then(|()| FILES.iter().try_for_each(write))
        .map_err(|error| not_saved(folder, &error))?;
    Ok(folder.join(FILES[0].0))
}

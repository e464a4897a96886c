//! The record of the files that isomix wrote into a folder, by their contents.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use isomix::files::Tally;
use serde::{Deserialize, Serialize};

/// What tells one version of a file from another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    bytes: u64,
    checksum: u32,
}

impl Entry {
    /// The entry of what has passed through `tally`.
    pub(super) fn new(name: &str, tally: &Tally<impl Write>) -> Self {
        Self { name: name.into(), bytes: tally.bytes(), checksum: tally.checksum() }
    }
}

/// The entries in the file at `path`. Without a readable record, nothing counts as ours.
pub(super) fn read(path: &Path) -> Vec<Entry> {
    let mut entries: Vec<Entry> =
        fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    entries.retain(|entry| is_plain_name(&entry.name));
    entries
}

/// Whether `name` stays inside its folder, and is not hidden there.
pub(super) fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name) && !name.starts_with('.')
}

/// Whether the file called `name` in `folder` is just as isomix wrote it.
pub(super) fn is_unchanged(entries: &[Entry], folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let Ok(metadata) = path.symlink_metadata() else { return false };
    let mut tally = Tally::new(io::sink());
    metadata.is_file()
        && entries.iter().any(|entry| entry.name == name && entry.bytes == metadata.len())
        && File::open(path)
            .and_then(|file| io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut tally))
            .is_ok()
        && entries.contains(&Entry::new(name, &tally))
}

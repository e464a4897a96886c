//! The record of the files that isomix wrote into a folder, by their contents.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// What tells one version of a file from another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    bytes: u64,
    checksum: u32,
}

/// A writer that makes the entry of what passes through it.
pub(super) struct Tally<W> {
    inner: W,
    bytes: u64,
    hasher: crc32fast::Hasher,
}

impl<W: Write> Tally<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hasher: crc32fast::Hasher::new() }
    }

    pub(super) fn checksum(self) -> u32 {
        self.hasher.finalize()
    }

    pub(super) fn finish(self, name: &str) -> Entry {
        Entry { name: name.into(), bytes: self.bytes, checksum: self.hasher.finalize() }
    }
}

impl<W: Write> Write for Tally<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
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
        && entries.contains(&tally.finish(name))
}

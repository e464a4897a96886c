//! Files that are written in full before they get their place.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::ledger::Entry;
use isomix::files::Tally;

/// What writes one file's contents.
pub(super) type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// A folder of one save's own, which is removed when this is dropped.
pub(super) struct Staging(TempDir);

impl Staging {
    pub fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        tempfile::tempdir_in(parent).map(Self)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes the files. None has a name until all are whole, so the system frees them if the process is stopped.
    pub fn stage(&self, files: &[(&str, Contents<'_>)]) -> io::Result<Vec<Entry>> {
        let write = |(name, contents): &(&str, Contents<'_>)| {
            let file = unnamed(self.0.path())?;
            let mut tally = Tally::new(BufWriter::with_capacity(1 << 16, &file));
            contents(&mut tally)?;
            tally.flush()?;
            let entry = Entry::new(name, &tally);
            drop(tally);
            Ok((file, entry))
        };
        let written: Vec<(File, Entry)> = files.iter().map(write).collect::<io::Result<_>>()?;
        written.into_iter().map(|(file, entry)| name(file, &self.path_of(&entry.name)).map(|()| entry)).collect()
    }
}

/// A file without a name, which on Linux can be given one, with the permissions of any new file.
fn unnamed(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        if let Ok(file) = open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from(0o666)) {
            return Ok(file.into());
        }
    }
    tempfile::tempfile_in(folder)
}

/// Links an unnamed file to `path` where the system can, and otherwise copies it there.
fn name(mut file: File, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        use std::os::fd::AsRawFd;
        forgive_unsupported(file.sync_all())?;
        if linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut named = File::create_new(path)?;
    file.rewind()?;
    io::copy(&mut file, &mut named)?;
    forgive_unsupported(named.sync_all())
}

/// Many network drives refuse to sync a file, each with an error of its own. Only a failure to store it matters.
fn forgive_unsupported(synced: io::Result<()>) -> io::Result<()> {
    const INPUT_OUTPUT_ERROR: i32 = 5;
    let is_loss = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
            || cfg!(unix) && error.raw_os_error() == Some(INPUT_OUTPUT_ERROR)
    };
    synced.or_else(|error| if is_loss(&error) { Err(error) } else { Ok(()) })
}

#[test]
fn a_drive_that_cannot_sync_is_no_failure_but_a_full_one_is() {
    let synced = |kind: ErrorKind| forgive_unsupported(Err(kind.into())).is_ok();
    assert_eq!(
        [ErrorKind::Unsupported, ErrorKind::InvalidInput, ErrorKind::StorageFull].map(synced),
        [true, true, false]
    );
}

#[test]
fn a_file_that_is_being_written_has_no_name() {
    let root = tempfile::tempdir().unwrap();
    let staging = Staging::new(root.path()).unwrap();
    let count = |out: &mut dyn Write| write!(out, "{}", staging.0.path().read_dir()?.count());
    staging.stage(&[("first", &count), ("second", &count)]).unwrap();
    // Windows shows such a file until it is closed.
    assert_eq!(fs::read_to_string(staging.path_of("second")).unwrap(), if cfg!(windows) { "2" } else { "0" });
}

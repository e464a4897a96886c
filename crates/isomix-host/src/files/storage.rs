//! Files for the draws that memory has no room for.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use isomix::fit::{Storage, Watcher};
use isomix::{Fit, Result, Study};

/// A saved fit, or a temporary file that is made when it is first written to. That one has no name, so it goes with
/// the fit or with the process.
#[derive(Debug, Default)]
pub(super) struct DrawsFile {
    file: Mutex<Option<File>>,
    /// When a saved fit had last been written, at the time that it was opened.
    modified: Option<SystemTime>,
}

/// As [`Fit::new`], with a temporary file for the draws of very many levels of `by`.
pub fn fit(study: Study, watcher: Watcher<'_>) -> Result<Fit> {
    Fit::with_storage(study, Box::new(DrawsFile::default()), watcher)
}

impl DrawsFile {
    pub fn new(file: File) -> Self {
        Self { modified: modified(&file), file: Mutex::new(Some(file)) }
    }

    fn lock(&self) -> MutexGuard<'_, Option<File>> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for DrawsFile {
    fn read_at(&self, bytes: &mut [u8], position: u64) -> io::Result<()> {
        let slot = self.lock();
        let file = slot.as_ref().ok_or(io::ErrorKind::UnexpectedEof)?;
        if self.modified.is_some() && modified(file) != self.modified {
            return Err(io::Error::other("it has been written to since it was opened. Open it again."));
        }
        read_at(file, bytes, position)
    }

    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut slot = self.lock();
        let mut append = || {
            let file = match &mut *slot {
                Some(file) => file,
                None => slot.insert(tempfile::tempfile()?),
            };
            let position = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| position)
        };
        append().map_err(|error: io::Error| io::Error::new(error.kind(), format!("{error}\n  {}", temporary_remedy())))
    }
}

/// What to do when a temporary file cannot be written.
pub(super) fn temporary_remedy() -> String {
    let (folder, variable) = (std::env::temp_dir(), if cfg!(windows) { "TMP" } else { "TMPDIR" });
    format!("Make room in `{}`, or set {variable} to a folder on a larger disk.", folder.display())
}

fn modified(file: &File) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// A forked child, such as one of R's `mclapply`, shares the file's cursor, so this must not use it.
#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], position: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, position)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], position: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(position))?;
    io::Read::read_exact(&mut file, bytes)
}

#[test]
fn a_temporary_file_gives_back_what_was_appended() {
    let (file, mut read) = (DrawsFile::default(), [0; 3]);
    assert_eq!(file.append(b"first").unwrap(), 0);
    file.read_at(&mut read, 1).unwrap();
    assert_eq!((&read, file.append(b"two").unwrap()), (b"irs", 5));
    file.read_at(&mut read, 5).unwrap();
    assert!(&read == b"two" && file.read_at(&mut read, 6).is_err());
}

#[test]
fn a_saved_fit_that_is_overwritten_in_place_is_not_read() {
    let mut saved = tempfile::tempfile().unwrap();
    saved.write_all(b"first").and_then(|()| saved.set_modified(SystemTime::UNIX_EPOCH)).unwrap();
    let (file, mut read) = (DrawsFile::new(saved.try_clone().unwrap()), [0; 5]);
    file.read_at(&mut read, 0).unwrap();
    saved.rewind().and_then(|()| saved.write_all(b"other")).unwrap();
    assert!(file.read_at(&mut read, 0).unwrap_err().to_string().contains("Open it again"));
}

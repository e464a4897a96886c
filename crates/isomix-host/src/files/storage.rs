//! Files for the draws that memory has no room for.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use isomix::fit::{Storage, Watcher};
use isomix::{Fit, Result, Study};

/// A saved fit, or a temporary file that is made when it is first written to. That one has no name, so it goes with
/// the fit or with the process.
#[derive(Debug, Default)]
pub(super) struct DrawsFile(Mutex<Option<File>>);

/// As [`Fit::new`], with a temporary file for the draws of very many levels of `by`.
pub fn fit(study: Study, watcher: Watcher<'_>) -> Result<Fit> {
    Fit::with_storage(study, Box::new(DrawsFile::default()), watcher)
}

impl DrawsFile {
    pub fn new(file: File) -> Self {
        Self(Mutex::new(Some(file)))
    }

    fn lock(&self) -> MutexGuard<'_, Option<File>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for DrawsFile {
    fn read_at(&self, bytes: &mut [u8], position: u64) -> io::Result<()> {
        read_at(self.lock().as_ref().ok_or(io::ErrorKind::UnexpectedEof)?, bytes, position)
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
        append().map_err(|error: io::Error| {
            let (folder, variable) = (tempfile::env::temp_dir(), if cfg!(windows) { "TMP" } else { "TMPDIR" });
            let remedy =
                format!("Make room in `{}`, or set {variable} to a folder on a larger disk.", folder.display());
            io::Error::new(error.kind(), format!("{error}\n  {remedy}"))
        })
    }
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

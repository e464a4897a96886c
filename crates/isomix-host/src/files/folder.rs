//! Writing into a folder of results without ever leaving it half done.
//!
//! New files are first written whole, without a name, so that a kill leaves nothing behind. Then they are named in a
//! hidden folder, the old tables are moved aside, and one rename puts each new file in place. So at any moment the
//! folder has a whole fit, and every file of ours beside it belongs to that fit.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::FIT_FILE;
use super::ledger::{self, Entry};
use super::staging::{Contents, Staging};
use isomix::error::{Error, Problem, Result};
use isomix::files::MAGIC;

const LOCK: &str = ".isomix/lock";
const LEDGER: &str = ".isomix/files.json";
const STAGING: &str = ".isomix/staging";

/// A folder of results. On a drive that has locks, no other isomix can save into it until this is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Makes the folder if it is not there, and waits for any other isomix that is saving into it.
    pub fn lock(path: &Path) -> Result<Self> {
        let lock = || {
            fs::create_dir_all(path.join(LOCK).with_file_name(""))?;
            let file = File::options().write(true).create(true).truncate(false).open(path.join(LOCK))?;
            // Many network drives have no locks. Holding one shows that whatever is staged was abandoned.
            if file.lock().is_ok() {
                _ = fs::remove_dir_all(path.join(STAGING));
            }
            Ok(file)
        };
        Ok(Self { path: path.into(), _lock: lock().map_err(|error| not_saved(path, &error))? })
    }

    /// Adds a file that belongs to the folder's fit, such as a report. The next fit that is saved here
    /// removes it, unless the user has changed it.
    pub fn add(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if !ledger::is_plain_name(name) || name == FIT_FILE {
            return Err(Error::input(name, "a file of this name cannot be added to the results", "Use a plain name."));
        }
        self.write(&[(name, &|out| out.write_all(bytes))])
    }

    /// Writes all of `files` or none. A new fit comes first among them, and displaces all files of the old one.
    pub(super) fn write(&self, files: &[(&str, Contents<'_>)]) -> Result<()> {
        let failed = |error: io::Error| not_saved(&self.path, &error);
        let staging = Staging::new(&self.path.join(STAGING)).map_err(failed)?;
        let entries = staging.stage(files).map_err(failed)?;
        let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
        check_conflicts(&self.path, &names)?;
        self.commit(&staging, &names, entries).map_err(failed)
    }

    /// Fails if a file of one of these names is there and is not ours to replace.
    pub(super) fn check_free(&self, names: &[&str]) -> Result<()> {
        check_conflicts(&self.path, names)
    }

    fn commit(&self, staging: &Staging, names: &[&str], staged: Vec<Entry>) -> io::Result<()> {
        let earlier = ledger::read(&self.path.join(LEDGER));
        let new_fit = names.first() == Some(&FIT_FILE);
        let (kept, displaced): (Vec<Entry>, Vec<Entry>) =
            earlier.iter().cloned().partition(|entry| !new_fit && !names.contains(&entry.name.as_str()));
        let mut stale: Vec<&str> =
            displaced.iter().map(|entry| entry.name.as_str()).filter(|&name| name != FIT_FILE).collect();
        stale.sort_unstable();
        stale.dedup();
        stale.retain(|name| {
            self.path.join(name).exists() && (names.contains(name) || ledger::is_unchanged(&earlier, &self.path, name))
        });

        // While files change hands, both versions of each count as ours.
        let (both, new) = (
            serde_json::to_vec(&[earlier.as_slice(), &staged].concat())?,
            serde_json::to_vec(&[kept, staged].concat())?,
        );
        staging.stage(&[(".both", &|out| out.write_all(&both)), (".new", &|out| out.write_all(&new))])?;
        let staged = |name: &str| staging.path_of(name);
        fs::rename(staged(".both"), self.path.join(LEDGER))?;
        let aside = |name: &str| staged(&format!(".old-{name}"));
        let switched = (stale.iter().try_for_each(|name| fs::rename(self.path.join(name), aside(name))))
            .and_then(|()| fs::rename(staged(names[0]), self.path.join(names[0])));
        if switched.is_err() {
            // A spreadsheet program can hold a table open. The old fit then keeps its tables.
            stale.iter().for_each(|name| _ = fs::rename(aside(name), self.path.join(name)));
            return switched;
        }
        names[1..].iter().try_for_each(|name| fs::rename(staged(name), self.path.join(name)))?;
        fs::rename(staged(".new"), self.path.join(LEDGER))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir(self.path.join(STAGING));
    }
}

/// Fails as saving files of these names into `path` would, without making anything.
pub(super) fn check_writable(path: &Path, names: &[&str]) -> Result<()> {
    let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    if !existing.is_dir() {
        let remedy = "Name a folder for the results; it is made if it is not there.";
        return Err(Error::input(existing.display().to_string(), "this is a file, not a folder", remedy));
    }
    tempfile::tempfile_in(existing).map_err(|error| not_saved(path, &error.kind().into()))?;
    check_conflicts(path, names).or_else(|_| {
        // Another isomix may have been in the middle of saving.
        let _lock = File::open(path.join(LOCK)).and_then(|file| file.lock_shared().map(|()| file));
        check_conflicts(path, names)
    })
}

fn check_conflicts(folder: &Path, names: &[&str]) -> Result<()> {
    let entries = ledger::read(&folder.join(LEDGER));
    let is_ours = |name: &str| {
        if name == FIT_FILE { is_fit(&folder.join(name)) } else { ledger::is_unchanged(&entries, folder, name) }
    };
    let conflict = |name: &&str| {
        let found = match entries.iter().any(|entry| entry.name == *name) {
            true => "this file has changed since isomix wrote it, so it will not be overwritten",
            false => "isomix did not write this file, so it will not be overwritten",
        };
        Problem::new(folder.join(name).display().to_string(), found, "Move or delete it, or save to another folder.")
    };
    let taken = names.iter().filter(|name| folder.join(name).symlink_metadata().is_ok() && !is_ours(name));
    let problems: Vec<Problem> = taken.map(conflict).collect();
    if problems.is_empty() { Ok(()) } else { Err(Error::Input(problems)) }
}

fn is_fit(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

pub(super) fn not_saved(folder: &Path, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => "Make room on the disk",
        _ => "Check that you may write there and that no program holds its files open",
    };
    Error::Failed(format!("could not save to `{}`: {error}\n  {remedy}, or save to another folder.", folder.display()))
}

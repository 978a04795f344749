//! Writes a file so that a failure or a crash leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Guard, Hidden, is_stream};
use crate::{Error, ErrorKind, Result};

/// A new file beside its target. Committing renames it into place, and dropping removes it.
#[derive(Debug)]
pub struct Draft {
    /// The path as the user gave it.
    name: PathBuf,
    target: PathBuf,
    /// The file that is being written. A device or a pipe has none, since it holds nothing to lose and must not be
    /// replaced.
    temporary: Option<Hidden>,
    guard: Guard,
}

impl Draft {
    /// Starts a draft of the file `name`, and returns it with the file to write to.
    pub fn create(name: &Path, guard: &Guard) -> Result<(Self, File)> {
        guard.check_is_no_input(name)?;
        Self::open(name, guard).map_err(cannot_write(name))
    }

    /// Returns a draft that already holds all of its contents.
    pub fn of(name: &Path, contents: &[u8], guard: &Guard) -> Result<Self> {
        let (draft, mut file) = Self::create(name, guard)?;
        file.write_all(contents).map_err(cannot_write(name))?;
        Ok(draft)
    }

    fn open(name: &Path, guard: &Guard) -> io::Result<(Self, File)> {
        let absolute = std::path::absolute(name)?;
        let is_stream = is_stream(&absolute);
        // The path is resolved so that a symbolic link stays a link, and the file that it points at is replaced.
        let target = if is_stream { absolute } else { fs::canonicalize(name).unwrap_or(absolute) };
        // A stream is opened directly. So is a folder, because that fails, and tells the user before any work is done.
        let (file, temporary) = if is_stream || target.is_dir() {
            (File::options().append(true).open(name)?, None)
        } else {
            let folder = target.parent().unwrap_or(&target);
            let (hidden, file) = Hidden::create(folder, |path| File::create_new(path))?;
            (file, Some(hidden))
        };
        Ok((Self { name: name.to_owned(), target, temporary, guard: guard.clone() }, file))
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the file that committing replaces, with symbolic links followed.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Returns the path that holds the contents until they are committed.
    pub fn path(&self) -> &Path {
        self.temporary.as_ref().map_or(&self.target, Hidden::path)
    }

    /// Flushes the draft to the disk and renames it over its target.
    pub fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        // Without this, a power cut could leave the new name on an empty file.
        let synced = File::options().write(true).open(temporary.path()).and_then(|file| file.sync_all());
        synced.map_err(cannot_write(&self.name))?;
        if let Some(old) = fs::metadata(&self.target).ok().filter(|old| old.is_file()) {
            // A failure is ignored, since some file systems have no permissions to set.
            _ = fs::set_permissions(temporary.path(), old.permissions());
        }
        temporary.publish(&self.target, |path| {
            // The guard is asked again, since the run may have read the target after the draft was begun.
            self.guard.check_is_no_input(&self.name)?;
            fs::rename(path, &self.target).map_err(cannot_write(&self.name))
        })
    }
}

/// Returns a function that turns an I/O error into a "cannot write" error for this path.
pub fn cannot_write<E: std::error::Error + Send + Sync + 'static>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::new(ErrorKind::File, format!("cannot write: {cause}")).with_source(cause).at(path.display())
}

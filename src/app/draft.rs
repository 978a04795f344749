//! Writing a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::hidden::Hidden;
use crate::{Error, ErrorKind, Result};

/// A new file beside its target. Committing renames it into place, and dropping removes it.
pub struct Draft {
    /// As the user gave it.
    name: PathBuf,
    target: PathBuf,
    /// A device or a pipe has none: it holds nothing to lose, and must not be replaced.
    temporary: Option<Hidden>,
}

impl Draft {
    pub fn create(name: &Path) -> Result<(Self, File)> {
        Self::open(name).map_err(cannot_write(name))
    }

    pub fn write(name: &Path, contents: &[u8]) -> Result<()> {
        let (draft, mut file) = Self::create(name)?;
        file.write_all(contents).map_err(cannot_write(name))?;
        draft.commit()
    }

    fn open(name: &Path) -> io::Result<(Self, File)> {
        // A link stays a link, and what it points at is replaced.
        let target = fs::canonicalize(name).or_else(|_| std::path::absolute(name))?;
        // `/dev/stdout` may stand for a log that the shell is adding to.
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| name.starts_with(stream));
        let (file, temporary) = if is_stream || fs::metadata(&target).is_ok_and(|old| !old.is_file()) {
            (File::options().append(true).open(name)?, None)
        } else {
            let folder = target.parent().unwrap_or(&target);
            let (hidden, file) = Hidden::create(folder, |path| File::create_new(path))?;
            (file, Some(hidden))
        };
        Ok((Self { name: name.to_owned(), target, temporary }, file))
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Where the contents go until they are committed.
    pub fn path(&self) -> &Path {
        self.temporary.as_ref().map_or(&self.target, Hidden::path)
    }

    pub fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        if let Some(old) = fs::metadata(&self.target).ok().filter(|old| old.is_file()) {
            // Some file systems have no permissions to set, which is no reason to lose the new file.
            let _ = fs::set_permissions(temporary.path(), old.permissions());
        }
        temporary.publish(&self.target, |path| fs::rename(path, &self.target)).map_err(cannot_write(&self.name))
    }
}

pub fn cannot_write<E: std::error::Error + Send + Sync + 'static>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::new(ErrorKind::File, format!("cannot write: {cause}")).with_source(cause).at(path.display())
}

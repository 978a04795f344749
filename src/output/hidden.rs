//! The hidden files and folders that hold unfinished output. They are removed before the program ends, unless they hold
//! finished output that could not be moved.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::Result;
use crate::lock::lock;
use crate::terminal::printable;

/// The hidden paths that are still to be removed, so that an exit which runs no destructors can remove them.
static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A hidden file or folder. Dropping it removes it from the disk, unless it has been published.
#[derive(Debug)]
pub struct Hidden(PathBuf);

impl Hidden {
    /// Creates a hidden entry in `folder`. `create` must make a file or a folder at a path, and fail if one exists
    /// there.
    pub fn create<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        let mut paths = lock(&PATHS);
        let made = tempfile::Builder::new().prefix(".inbetween-").disable_cleanup(true).make_in(folder, create)?;
        let (value, path) = made.into_parts();
        paths.insert(path.to_path_buf());
        Ok((Self(path.to_path_buf()), value))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Calls `install` to move the finished output into place. If that fails, the output is kept under an unused name
    /// based on `spare`, and the error states that name.
    pub fn publish(self, spare: &Path, install: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        // The lock is held to the end, so that no exit comes half way through.
        let mut paths = lock(&PATHS);
        let Err(error) = install(&self.0) else { return Ok(()) };
        paths.remove(&self.0);
        let free = free_name(spare, "-kept-");
        let kept = if fs::rename(&self.0, &free).is_ok() { &free } else { &self.0 };
        Err(error.reworded(format!("{error}; what was made is kept as {}", printable(kept.display()))))
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        let mut paths = lock(&PATHS);
        if paths.remove(&self.0) {
            remove(&self.0);
        }
    }
}

/// Removes every hidden file and folder, and then runs `then`. No new one can be created until `then` returns.
pub fn remove_all_hidden(then: impl FnOnce()) {
    let paths = lock(&PATHS);
    for path in paths.iter() {
        remove(path);
    }
    then();
}

fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Returns the first unused path that has `infix` and a number after the stem, such as `film-kept-1.mp4`.
pub fn free_name(path: &Path, infix: &str) -> PathBuf {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("{infix}{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    let number = (1..u32::MAX).find(|&number| numbered(number).symlink_metadata().is_err());
    numbered(number.unwrap_or(u32::MAX))
}

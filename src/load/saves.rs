//! Stores logic's saves, either in one folder or in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use crate::files::{Files, is_forbidden_in_names};
use crate::lock::lock;
use crate::output::{Draft, Guard, cannot_write};
use crate::{Error, ErrorKind, Result, limits};

/// The bytes that a save in memory counts as beyond its text, so that endless small saves meet the limit too.
const ENTRY_BYTES: usize = 512;

/// The result of reading each save, by its name. `None` is a save that does not exist.
type Contents = HashMap<String, Result<Option<String>>>;

/// Where saves are written.
#[derive(Clone, Debug, Default)]
pub enum SaveMode {
    #[default]
    OnDisk,
    /// Saves go to the disk, and each file's original contents are kept, so that a repeat of the run can start from
    /// them.
    OnDiskWithOriginals(Arc<Mutex<Contents>>),
    /// Saves are written only to memory. A save that is not in memory is read from the disk.
    InMemory(Contents),
}

impl SaveMode {
    pub fn in_memory() -> Self {
        Self::InMemory(Contents::new())
    }

    /// Returns the mode for a run that may have to be repeated.
    pub fn repeatable(&self) -> Self {
        if let Self::OnDisk = self { Self::OnDiskWithOriginals(Arc::default()) } else { self.clone() }
    }

    /// Returns the mode for a repeat, which reads what the first run read and writes no file.
    pub fn for_repeat(&self) -> Self {
        match self {
            Self::OnDiskWithOriginals(originals) => Self::InMemory(lock(originals).clone()),
            Self::OnDisk | Self::InMemory(_) => Self::in_memory(),
        }
    }
}

/// The saves of one run.
pub struct Saves {
    folder: PathBuf,
    mode: SaveMode,
    guard: Guard,
    /// The bytes of what this run has saved to memory.
    bytes_in_memory: usize,
}

impl Saves {
    pub fn new(folder: PathBuf, mode: SaveMode, guard: Guard) -> Self {
        Self { folder, mode, guard, bytes_in_memory: 0 }
    }

    pub fn write(&mut self, name: &str, json: &[u8]) -> Result<()> {
        let path = self.path_of(name)?;
        let at_path = |error: Error| error.at(path.display());
        Error::check_count(json.len(), limits::SAVE_BYTES as usize, "bytes").map_err(at_path)?;
        match &mut self.mode {
            SaveMode::OnDisk => {}
            SaveMode::OnDiskWithOriginals(originals) => {
                lock(originals).entry(name.to_owned()).or_insert_with(|| read_file(&path));
            }
            SaveMode::InMemory(contents) => {
                let replaced = contents.get(name).and_then(|old| old.as_ref().ok()?.as_ref());
                let others = self.bytes_in_memory.saturating_sub(replaced.map_or(0, |old| old.len() + ENTRY_BYTES));
                let bytes = others + json.len() + ENTRY_BYTES;
                limits::check(bytes, limits::SAVES_IN_MEMORY_BYTES, "bytes of saves in memory").map_err(at_path)?;
                self.bytes_in_memory = bytes;
                contents.insert(name.to_owned(), Ok(Some(String::from_utf8_lossy(json).into_owned())));
                return Ok(());
            }
        }
        refuse_special_file(&path)?;
        fs::create_dir_all(&self.folder).map_err(cannot_write(&path))?;
        Draft::of(&path, json, &self.guard)?.commit()
    }

    /// Returns a save's path and text, or `None` if it does not exist.
    pub fn read(&self, name: &str) -> Result<Option<(PathBuf, String)>> {
        let path = self.path_of(name)?;
        let json = match &self.mode {
            SaveMode::InMemory(contents) if let Some(kept) = contents.get(name) => kept.clone(),
            _ => read_file(&path),
        };
        Ok(json?.map(|json| (path, json)))
    }

    /// Returns the path of a save. A name with a character that any common system forbids is refused everywhere, so
    /// that saves can be carried from one system to another.
    fn path_of(&self, name: &str) -> Result<PathBuf> {
        if name.is_empty() || name.len() > limits::SAVE_NAME_BYTES || name.contains(is_forbidden_in_names) {
            let shown = name.escape_debug().to_string();
            let most = limits::SAVE_NAME_BYTES;
            let rule = format!(r#"it has 1 to {most} bytes, with no path separator and none of : * ? " < > |"#);
            return Err(Error::bad_value(format!("`{shown:.80}` cannot name a save: {rule}")));
        }
        Ok(self.folder.join(format!("{name}.json")))
    }
}

fn read_file(path: &Path) -> Result<Option<String>> {
    if fs::symlink_metadata(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Ok(None);
    }
    refuse_special_file(path)?;
    // This uses a new `Files`, because the scene's own is watched and saving must not restart the scene.
    Files::disk().text(path, limits::SAVE_BYTES).map(Some)
}

/// Refuses a save that is a link, a pipe or a device. A link could lead out of the folder, and a pipe could block for
/// ever.
fn refuse_special_file(path: &Path) -> Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return Err(Error::new(ErrorKind::File, "a save cannot be a link or a device").at(path.display()));
    }
    Ok(())
}

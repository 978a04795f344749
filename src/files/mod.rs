//! Reads files and decodes their text. Scenes, scripts, assets and tables are read through `Files`, which records each
//! for the watcher and for the output guard. Feeds and `--input` files are streamed without it.

mod home;
pub mod json;
mod text;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use crate::lock::lock;
use crate::output::Guard;
use crate::{Error, ErrorKind, Result, limits};

pub use home::{BuiltInFiles, Home};
pub use text::{Decoded, decoded, not_text, text_of};

/// A shared list of the paths that a run has asked of the disk.
pub type PathRecord = Arc<Mutex<BTreeSet<PathBuf>>>;

/// Reads files from the disk or from memory, and records which it has read. Clones share that record.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub home: Home,
    /// The files that logic supplied from memory, by their normalised paths.
    added: HashMap<PathBuf, Arc<Vec<u8>>>,
    /// Each path that was asked of the disk, with the file's version at that time.
    touched: Arc<Mutex<BTreeMap<PathBuf, FileVersion>>>,
    /// How much of the table that is being loaded has been read, in percent.
    percent_read: Arc<AtomicU32>,
    /// Whether a missing file is an error even if the rest of the scene could be drawn without it.
    pub is_strict: bool,
    /// The guard records each file that is read from the disk, so that no output replaces an input.
    pub guard: Guard,
    /// Whether the run is being saved, or is a saved one.
    pub is_of_saved_run: bool,
    /// Every path that has been asked of the disk, if the run is being saved or packed.
    pub record: Option<PathRecord>,
}

impl Files {
    pub fn disk() -> Self {
        Self::default()
    }

    #[cfg(test)]
    pub fn built_in(files: BuiltInFiles) -> Self {
        Self { home: Home::BuiltIn(files), ..Self::default() }
    }

    /// Adds a file in memory, which hides any file on the disk with the same path.
    pub fn add(&mut self, path: &Path, bytes: Vec<u8>) {
        self.add_shared(path, Arc::new(bytes));
    }

    pub fn add_shared(&mut self, path: &Path, bytes: Arc<Vec<u8>>) {
        self.added.insert(normalized(path), bytes);
    }

    /// Adds the files that another has in memory.
    pub fn add_all_of(&mut self, other: &Self) {
        self.added.extend(other.added.clone());
    }

    /// Adds standard input as a file called `-`. Its bytes are read once and kept, so that a scene can restart.
    pub fn add_standard_input(&mut self) -> Result<()> {
        static BYTES: LazyLock<Result<Arc<Vec<u8>>>> = LazyLock::new(read_standard_input);
        self.added.insert("-".into(), BYTES.clone().map_err(|error| error.at("standard input"))?);
        Ok(())
    }

    /// Returns the contents of a regular file of at most `limit` bytes.
    pub fn bytes(&self, path: &Path, limit: u64) -> Result<Cow<'_, [u8]>> {
        let read = match (self.added.get(&normalized(path)), self.home.built_in(path)) {
            (Some(bytes), _) => check_length(bytes.len() as u64, limit).map(|()| Cow::Borrowed(&bytes[..])),
            (None, Some(built_in)) => built_in.map(Cow::Borrowed),
            (None, None) => self.read_from_disk(path, limit).map(Cow::Owned),
        };
        read.map_err(|error| {
            let kind = if error.kind() == io::ErrorKind::FileTooLarge { ErrorKind::Limit } else { ErrorKind::File };
            Error::caused_by(kind, error).at(path.display())
        })
    }

    fn read_from_disk(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let on_disk = self.home.on_disk(path)?;
        lock(&self.touched).entry(on_disk.clone()).or_insert_with(|| FileVersion::of(&on_disk));
        self.guard.note_input(&on_disk);
        if let Some(record) = &self.record {
            lock(record).insert(normalized(path));
        }
        read_regular(&on_disk, limit)
    }

    /// Opens a regular file that may be too large to read whole.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        if let Some(bytes) = self.added.get(&normalized(path)) {
            return Ok(Opened::Memory(SharedBytes(Arc::clone(bytes))));
        }
        match self.bytes(path, 1 << 20) {
            Ok(bytes) => Ok(Opened::Memory(SharedBytes(Arc::new(bytes.into_owned())))),
            Err(error) if error.kind() == ErrorKind::Limit => {
                let file = self.home.on_disk(path).and_then(File::open);
                file.map(Opened::Disk).map_err(|error| Error::caused_by(ErrorKind::File, error).at(path.display()))
            }
            Err(error) => Err(error),
        }
    }

    pub fn percent_read(&self) -> u32 {
        self.percent_read.load(Ordering::Relaxed)
    }

    pub fn set_percent_read(&self, percent: u32) {
        self.percent_read.store(percent, Ordering::Relaxed);
    }

    /// Returns the contents of a text file of at most `limit` bytes.
    pub fn text(&self, path: &Path, limit: u64) -> Result<String> {
        text_of(&self.bytes(path, limit)?).map_err(|error| error.at(path.display()))
    }

    /// Returns whether a regular file exists, in memory or on the disk. A path on the disk is recorded, so a file that
    /// appears later counts as a change.
    pub fn exists(&self, path: &Path) -> bool {
        match self.bytes(path, 0) {
            Ok(_) => true,
            Err(error) => error.kind() == ErrorKind::Limit,
        }
    }

    /// Returns one path for all the ways of writing a file's path, to use as a cache key. A symbolic link keeps its own
    /// name, since the files that a model refers to lie beside the link.
    pub fn identity(&self, path: &Path) -> PathBuf {
        let in_real_folder = || {
            let absolute = self.home.on_disk(path).and_then(std::path::absolute).ok()?;
            Some(absolute.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let is_in_memory = self.added.contains_key(&normalized(path)) || self.home.built_in(path).is_some();
        if is_in_memory { normalized(path) } else { in_real_folder().unwrap_or_else(|| path.to_owned()) }
    }

    /// Returns every path asked of the disk since the last call, even if reading it failed, with the file's version at
    /// that time.
    pub fn take_touched(&self) -> BTreeMap<PathBuf, FileVersion> {
        std::mem::take(&mut lock(&self.touched))
    }
}

/// A file that is open for reading.
pub enum Opened {
    Memory(SharedBytes),
    Disk(File),
}

/// The contents of a file in memory.
pub struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Opened {
    /// Returns a reader at the start of the file, and the file's length in bytes.
    pub fn into_stream(self) -> (Box<dyn Read>, u64) {
        match self {
            Self::Memory(bytes) => {
                let length = bytes.0.len() as u64;
                (Box::new(io::Cursor::new(bytes)), length)
            }
            Self::Disk(file) => {
                let length = file.metadata().map_or(0, |file| file.len());
                (Box::new(file), length)
            }
        }
    }
}

fn read_standard_input() -> Result<Arc<Vec<u8>>> {
    if io::stdin().is_terminal() {
        return Err(Error::new(ErrorKind::Usage, "it is a terminal; pipe a table in, or name a file"));
    }
    let mut bytes = Vec::new();
    io::stdin()
        .take(limits::PIPED_TABLE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    if bytes.len() as u64 > limits::PIPED_TABLE_BYTES {
        let most = limits::PIPED_TABLE_BYTES >> 30;
        return Err(Error::new(
            ErrorKind::Limit,
            format!("a piped table may have {most} GiB at most; save it as a file"),
        ));
    }
    Ok(Arc::new(bytes))
}

/// Identifies a version of a file by its length and its times of creation and modification. It holds `None` for a file
/// that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion(Option<(u64, [Option<SystemTime>; 2])>);

impl FileVersion {
    pub fn of(path: &Path) -> Self {
        Self(fs::metadata(path).ok().map(|file| (file.len(), [file.created().ok(), file.modified().ok()])))
    }
}

/// Returns whether a file is a glTF model, judging by its extension or by the magic number of a GLB file.
pub fn is_model(path: &Path) -> bool {
    if ["gltf", "glb", "vrm"].into_iter().any(|extension| has_extension(path, extension)) {
        return true;
    }
    let mut magic = [0; 4];
    // Only a regular file is opened, because opening a FIFO would wait for a writer.
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"glTF"
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Normalises a path by removing `.` and resolving `..`, without consulting the file system.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() && normalized.pop() => {}
            name => normalized.push(name),
        }
    }
    normalized
}

/// Returns whether any common system forbids this character in a file's name. Windows forbids the most.
pub fn is_forbidden_in_names(letter: char) -> bool {
    letter.is_control() || r#"/\:*?"<>|"#.contains(letter)
}

/// Returns a path with `/` between its parts, which every system reads.
pub fn portable(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // The type is checked before opening, because opening a FIFO waits for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    check_length(metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_length(length: u64, limit: u64) -> io::Result<()> {
    if length > limit {
        let cause = format!("the file has {length} bytes, and the limit is {limit}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refusals_are_recorded_for_every_clone() {
        let folder = tempfile::tempdir().unwrap();
        let five = folder.path().join("five");
        let missing = folder.path().join("missing");
        fs::write(&five, "12345").unwrap();
        let files = Files::disk();
        let clone = files.clone();
        assert_eq!(clone.text(&five, 5).unwrap(), "12345");
        assert_eq!(clone.bytes(&five, 4).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(clone.bytes(&missing, 4).unwrap_err().kind(), ErrorKind::File);
        assert!(clone.bytes(folder.path(), 4).unwrap_err().to_string().ends_with("not a regular file"));
        assert_eq!(Vec::from_iter(files.take_touched().into_keys()), [folder.path().to_owned(), five, missing]);
    }

    #[test]
    fn built_in_paths_may_hold_dots_and_parents() {
        let files = Files::built_in(&[("demo/a.txt", b"a")]);
        assert_eq!(files.text(Path::new("./demo/sub/../a.txt"), 9).unwrap(), "a");
        assert!(files.text(Path::new("../demo/a.txt"), 9).is_err());
    }
}

//! A saved run is one file that plays a feed again on any machine. It is gzipped JSON Lines: a head, then each file that
//! the run read, and then the feed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::lines::{TextLine, TextLines};
use crate::error::Place;
use crate::files::{Files, PathRecord, portable};
use crate::lock::lock;
use crate::output::{Draft, Guard, cannot_write, is_piped};
use crate::{Error, ErrorKind, Result, limits};

const VERSION: u32 = 1;

/// The values of each flag that bears on the picture, by the flag's name.
pub type SavedFlags = BTreeMap<String, Vec<String>>;

/// The first line.
#[derive(Debug, Serialize, Deserialize)]
struct Head {
    saved_run: u32,
    /// The scene, the model or the tables that the run started from.
    opens: Vec<PathBuf>,
    flags: SavedFlags,
    /// The folder of the feed's file, or `None` if the feed was a pipe.
    feed_folder: Option<PathBuf>,
    file_count: usize,
}

/// A head's version alone, which can be read whatever a later version adds.
#[derive(Deserialize)]
struct Versioned {
    saved_run: u32,
}

/// The line of one file.
#[derive(Serialize, Deserialize)]
struct SavedFile {
    /// The paths that may name it: the one that it was read by, and the same from the working directory.
    paths: Vec<PathBuf>,
    base64: String,
}

/// All of a saved run but its feed, which is read as it plays.
#[derive(Debug)]
pub struct SavedRun {
    head: Head,
    files: Files,
}

impl SavedRun {
    pub fn open(path: &Path) -> Result<Self> {
        let not_a_run = || Error::new(ErrorKind::File, "this is not a saved run; for JSON Lines, give --feed").at(path);
        let mut lines = Self::lines(path)?;
        let first = lines.next().and_then(Result::ok).ok_or_else(not_a_run)?;
        let version = parsed::<Versioned>(&first, path).map_err(|_| not_a_run())?.saved_run;
        if version != VERSION {
            let cause = format!("this program reads saved runs of version {VERSION}, not {version}");
            return Err(Error::new(ErrorKind::File, cause).at(path));
        }
        let head: Head = parsed(&first, path)?;
        let mut files = Files::disk();
        let mut total = 0;
        for _ in 0..head.file_count {
            let line = lines.next().ok_or_else(|| Error::new(ErrorKind::File, "it is cut off").at(path))??;
            let SavedFile { paths, base64 } = parsed(&line, path)?;
            let bytes = base64_simd::STANDARD.decode_to_vec(base64).map_err(|_| not_a_run())?;
            total += bytes.len() * paths.len();
            Error::check_count(total, limits::ASSET_BYTES, "bytes of files").map_err(|error| error.at(path))?;
            // A flag's path is made absolute before it is read.
            let absolute = Vec::from_iter(paths.iter().filter_map(|path| std::path::absolute(path).ok()));
            let bytes = Arc::new(bytes);
            paths.iter().chain(&absolute).for_each(|path| files.add_shared(path, Arc::clone(&bytes)));
        }
        Ok(Self { head, files })
    }

    /// Returns every line of the file.
    pub(super) fn lines(path: &Path) -> Result<TextLines<MultiGzDecoder<File>>> {
        let file = File::open(path).map_err(|error| Error::caused_by(ErrorKind::File, error).at(path))?;
        Ok(TextLines::new(path, MultiGzDecoder::new(file)))
    }

    pub fn opens(&self) -> &[PathBuf] {
        &self.head.opens
    }

    pub fn flags(&self) -> &SavedFlags {
        &self.head.flags
    }

    /// Returns the number of lines before the feed.
    pub(super) fn head_lines(&self) -> usize {
        1 + self.head.file_count
    }

    pub(super) fn was_piped(&self) -> bool {
        self.head.feed_folder.is_none()
    }

    pub(super) fn feed_folder(&self) -> &Path {
        self.head.feed_folder.as_deref().unwrap_or(Path::new(""))
    }

    pub(super) fn add_files_to(&self, files: &mut Files) {
        files.add_all_of(&self.files);
        files.is_of_saved_run = true;
    }
}

fn parsed<T: DeserializeOwned>(line: &TextLine, path: &Path) -> Result<T> {
    serde_json::from_str(&line.text)
        .map_err(|error| Error::caused_by(ErrorKind::File, error).at(Place::of_line(path, line.number)))
}

/// Writes the file of `--save`. Clones share it. An older file stays as it is until the run has ended well.
#[derive(Clone, Debug)]
pub struct RunSaver(Arc<Saving>);

#[derive(Debug)]
struct Saving {
    path: PathBuf,
    guard: Guard,
    /// The paths that the run has read.
    read: PathRecord,
    /// What is still to be written, until the run has been saved.
    unsaved: Mutex<Option<Unsaved>>,
}

#[derive(Debug)]
struct Unsaved {
    head: Head,
    /// The feed so far. It waits in a file with no name, since the files before it are known only at the end.
    feed: GzEncoder<File>,
    /// The tick after that of the last line. A scene that restarts gives its lines again.
    next_tick: u64,
}

impl RunSaver {
    pub fn new(path: PathBuf, opens: Vec<PathBuf>, flags: SavedFlags, feed: &Path, guard: Guard) -> Result<Self> {
        guard.check_holds_only(&path, "a saved run", |path| SavedRun::open(path).is_ok())?;
        let absolute = std::path::absolute(&path).map_err(cannot_write(&path))?;
        let spool = tempfile::tempfile_in(absolute.parent().unwrap_or(&absolute)).map_err(cannot_write(&path))?;
        let feed_folder = feed.parent().filter(|_| !is_piped(feed)).map(|folder| portable(folder).into());
        let opens = opens.iter().map(|path| portable(path).into()).collect();
        let head = Head { saved_run: VERSION, opens, flags, feed_folder, file_count: 0 };
        let unsaved = Unsaved { head, feed: GzEncoder::new(spool, Compression::fast()), next_tick: 0 };
        Ok(Self(Arc::new(Saving { path, guard, read: Arc::default(), unsaved: Mutex::new(Some(unsaved)) })))
    }

    pub(super) fn record_files_of(&self, files: &mut Files) {
        files.record = Some(Arc::clone(&self.0.read));
        files.is_of_saved_run = true;
    }

    pub(super) fn add_line(&self, tick: u64, text: &str) -> Result<()> {
        let mut unsaved = lock(&self.0.unsaved);
        let Some(unsaved) = unsaved.as_mut().filter(|unsaved| tick >= unsaved.next_tick) else { return Ok(()) };
        unsaved.next_tick = tick + 1;
        writeln!(unsaved.feed, "{text}").map_err(cannot_write(&self.0.path))
    }

    /// Writes the run as far as it has come, unless that has been done.
    pub fn finish(&self) -> Result<()> {
        let Saving { path, guard, read, unsaved } = &*self.0;
        // The lock is held to the end, so that the program does not exit while another thread writes.
        let mut unsaved = lock(unsaved);
        let Some(Unsaved { head, feed, .. }) = unsaved.take() else { return Ok(()) };
        let paths = Vec::from_iter(lock(read).iter().filter(|path| path.is_file()).cloned());
        let (draft, file) = Draft::create(path, guard)?;
        let mut packed = GzEncoder::new(file, Compression::default());
        write_line(&mut packed, &Head { file_count: paths.len(), ..head }).map_err(cannot_write(path))?;
        for read in paths {
            let bytes = Files::disk().bytes(&read, limits::SAVED_FILE_BYTES)?.into_owned();
            let from_here =
                std::env::current_dir().ok().and_then(|here| Some(read.strip_prefix(here).ok()?.to_owned()));
            let paths = [read].into_iter().chain(from_here).map(|path| portable(path).into()).collect();
            let line = SavedFile { paths, base64: base64_simd::STANDARD.encode_to_string(bytes) };
            write_line(&mut packed, &line).map_err(cannot_write(path))?;
        }
        // One gzip stream may follow another.
        let append_feed = || {
            let mut spool = feed.finish()?;
            spool.rewind()?;
            io::copy(&mut spool, &mut packed.finish()?)
        };
        append_feed().map_err(cannot_write(path))?;
        draft.commit()
    }
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(&serde_json::to_vec(value)?)?;
    out.write_all(b"\n")
}

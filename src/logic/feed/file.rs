//! A feed in a regular file, which is read once for all who need it.
//!
//! Up to three readers go through one feed: the ticks, the survey that frames the camera, and the count of ticks for a
//! timeline or a progress bar. They share the lines that any of them has read, and so do later runs of an unchanged
//! file. Only the first `KEPT_BYTES` are shared, so that a feed of any length plays in bounded memory. Past them, one
//! reader takes over the open file, and any other opens it again.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::line::{Line, LineRules, Lines, numbered};
use crate::Result;
use crate::files::FileVersion;
use crate::lock::lock;
use crate::logic::SavedRun;
use crate::logic::lines::TextLines;

/// The memory that the shared lines of a file may take.
pub(super) const KEPT_BYTES: usize = 32 << 20;

/// Remembers the feed file that was opened last. Clones share it.
#[derive(Clone, Default)]
pub struct FeedFiles(Arc<Mutex<Option<Arc<FeedFile>>>>);

impl FeedFiles {
    /// Returns the file that is open already if it has not changed, and otherwise opens it.
    pub(super) fn open(&self, path: &Path, rules: &LineRules) -> Result<Arc<FeedFile>> {
        let mut last = lock(&self.0);
        if let Some(file) = &*last
            && file.path == path
            && file.rules == *rules
            && !file.has_changed()
        {
            return Ok(Arc::clone(file));
        }
        let file = Arc::new(FeedFile {
            path: path.to_owned(),
            rules: rules.clone(),
            version: FileVersion::of(path),
            kept: Mutex::new(Kept { lines: Vec::new(), bytes: 0, rest: Some(read(path, rules)?), is_whole: false }),
            last_tick: OnceLock::new(),
        });
        Ok(Arc::clone(last.insert(file)))
    }
}

impl fmt::Debug for FeedFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FeedFiles").finish_non_exhaustive()
    }
}

/// One version of a feed file.
pub struct FeedFile {
    pub path: PathBuf,
    rules: LineRules,
    /// The file's length and times when it was opened.
    version: FileVersion,
    kept: Mutex<Kept>,
    last_tick: OnceLock<Result<u64>>,
}

/// The first lines of a file, as far as any reader has come.
struct Kept {
    lines: Vec<Result<Arc<Line>>>,
    /// The memory that `lines` take.
    bytes: usize,
    /// The lines that follow, until the file ends or a reader takes them over.
    rest: Option<Lines>,
    /// Whether `lines` reach the end of the file.
    is_whole: bool,
}

impl FeedFile {
    /// Returns the file's lines from the first.
    pub fn lines(self: &Arc<Self>) -> Lines {
        Box::new(Cursor { file: Arc::clone(self), index: 0, own: None })
    }

    /// Returns the tick of the last line, or 0 if there is no line. The first call reads to the end of the file.
    pub fn last_tick(self: &Arc<Self>) -> Result<u64> {
        self.last_tick.get_or_init(|| self.lines().try_fold(0, |_, line| Ok(line?.tick))).clone()
    }

    fn has_changed(&self) -> bool {
        FileVersion::of(&self.path) != self.version
    }

    /// Opens the file again, and returns its lines from the one at `index`.
    fn reopened_at(&self, index: usize) -> Lines {
        match read(&self.path, &self.rules) {
            Ok(lines) => Box::new(lines.skip(index)),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }
}

fn read(path: &Path, rules: &LineRules) -> Result<Lines> {
    Ok(match rules.saved_head {
        Some(head) => numbered(SavedRun::lines(path)?.skip(head), path, rules.clone()),
        None => numbered(TextLines::open(path)?, path, rules.clone()),
    })
}

/// One reader's position in a file.
struct Cursor {
    file: Arc<FeedFile>,
    /// The index of the next line among the kept lines.
    index: usize,
    /// The reader's own source of lines, once it has left the kept ones.
    own: Option<Lines>,
}

impl Iterator for Cursor {
    type Item = Result<Arc<Line>>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(own) = &mut self.own {
            return own.next();
        }
        let mut kept = lock(&self.file.kept);
        if self.index == kept.lines.len() && kept.bytes < KEPT_BYTES {
            kept.read_line();
        }
        // If the file has changed since a reader found its end, it is read again from its last kept line. It may have
        // grown, and that line may have been half written.
        let has_grown = kept.is_whole && self.index + 1 >= kept.lines.len() && self.file.has_changed();
        if !has_grown && (self.index < kept.lines.len() || kept.is_whole) {
            self.index += 1;
            return kept.lines.get(self.index - 1).cloned();
        }
        let rest = kept.rest.take();
        drop(kept);
        self.own.insert(rest.unwrap_or_else(|| self.file.reopened_at(self.index))).next()
    }
}

impl Kept {
    fn read_line(&mut self) {
        let Some(rest) = &mut self.rest else { return };
        if let Some(line) = rest.next() {
            self.bytes += line.as_ref().map_or(0, |line| line.bytes());
            self.lines.push(line);
        } else {
            self.rest = None;
            self.is_whole = true;
        }
    }
}

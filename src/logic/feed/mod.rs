//! Feeds: JSON Lines from a program in any language, with a line for each tick.
//!
//! | file | job |
//! |---|---|
//! | `keys` | lists a line's keys, and what each does |
//! | `line` | gives each line its tick |
//! | `outline`, `entries` | find a line's entries, and parse each as it is applied |
//! | `target` | skips poses that are not finite |
//! | `file` | shares one reading of a regular file |
//! | `live` | reads ahead on a thread |

mod entries;
mod file;
mod keys;
mod line;
mod live;
mod outline;
mod target;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, iter, thread};

use self::file::FeedFile;
pub use self::file::FeedFiles;
pub use self::keys::FeedLine;
pub use self::line::LineRules;
use self::line::{Line, Lines, numbered};
pub use self::live::Arrivals;
use self::target::Target;
use super::RunSaver;
use super::lines::{TextLine, TextLines};
use crate::error::Place;
use crate::output::is_piped;
use crate::terminal::printable;
use crate::world::{Author, World};
use crate::{Error, ErrorKind, Result};

/// A feed that is read as ticks ask for it, which paces the writer of a pipe. After `live`, a thread reads it ahead
/// instead.
pub struct Feed {
    /// The path that errors call the feed by.
    name: PathBuf,
    /// The feed's file, unless it comes from a pipe.
    file: Option<Arc<FeedFile>>,
    /// The folder that the feed's paths are relative to.
    pub folder: PathBuf,
    /// The saved run that each line is added to.
    pub saver: Option<RunSaver>,
    lines: Lines,
    /// The next line, once `has_next` has read it.
    ahead: Option<Arc<Line>>,
    has_ended: bool,
    /// Whether the first line is part of tick 0.
    pub starts_at_0: bool,
    /// Whether a pose that is not finite is an error. If not, it is skipped.
    pub is_strict: bool,
    /// Whether to warn of the next pose that is skipped. One warning is enough for a run.
    pub warns: bool,
    /// How far the writer has got, if the feed is live.
    pub arrivals: Option<Arrivals>,
}

impl Feed {
    /// Opens a file or a named pipe, or standard input for `-`. It does not wait for a writer.
    pub fn open(path: &Path, rules: LineRules, files: &FeedFiles) -> Result<Self> {
        if path == "-" {
            let name = Path::new("<stdin>");
            return Ok(Self::piped(name, TextLines::new(name, io::stdin()), rules));
        }
        if is_piped(path) {
            return Ok(Self::piped(path, named_pipe(path, rules.answers_input), rules));
        }
        if path.is_dir() {
            return Err(Error::new(ErrorKind::File, "a folder is not a feed").at(path));
        }
        let file = files.open(path, &rules)?;
        let feed = Self::new(path, file.lines(), rules.first_tick);
        Ok(Self { file: Some(file), folder: path.parent().unwrap_or(path).to_owned(), ..feed })
    }

    fn piped(name: &Path, texts: impl Iterator<Item = Result<TextLine>> + Send + 'static, rules: LineRules) -> Self {
        let first_tick = rules.first_tick;
        Self::new(name, numbered(texts, name, rules), first_tick)
    }

    fn new(name: &Path, lines: Lines, first_tick: u64) -> Self {
        Self {
            name: name.to_owned(),
            file: None,
            folder: PathBuf::new(),
            saver: None,
            lines,
            ahead: None,
            has_ended: false,
            starts_at_0: first_tick == 0,
            is_strict: false,
            warns: true,
            arrivals: None,
        }
    }

    pub fn is_piped(&self) -> bool {
        self.file.is_none()
    }

    /// Returns the last tick of a regular file. A pipe's last tick is not known until it ends.
    pub fn ticks(&self) -> Result<Option<u64>> {
        self.file.as_ref().map(FeedFile::last_tick).transpose()
    }

    /// Reads on a thread of its own from here on, so that the writer keeps its own clock.
    pub fn live(self) -> Result<Self> {
        let (lines, arrivals) = live::read_ahead(Box::new(self.ahead.map(Ok).into_iter().chain(self.lines)))?;
        Ok(Self { arrivals: Some(arrivals), lines, ahead: None, ..self })
    }

    /// Returns whether a line is still to come. It waits for that line or for the end.
    pub fn has_next(&mut self) -> Result<bool> {
        if self.ahead.is_none() && !self.has_ended {
            self.ahead = self.lines.next().transpose()?;
            self.has_ended = self.ahead.is_none();
            // A window may stay open for long after its feed has ended, so the run is saved now.
            self.saver.as_ref().filter(|_| self.has_ended).map_or(Ok(()), RunSaver::finish)?;
        }
        Ok(!self.has_ended)
    }

    /// Applies the line that makes the world's current tick, if there is one.
    pub(super) fn tick(&mut self, world: &mut World) -> Result<()> {
        self.has_next()?;
        let Some(line) = self.ahead.take_if(|line| line.tick == world.tick()) else { return Ok(()) };
        world.take_keys_from(Author::Logic, &self.folder);
        let place = || Place::of_line(&self.name, line.source.number);
        let mut target = Target { world, is_strict: self.is_strict, has_skipped: false };
        line.apply(&mut target).map_err(|error| error.at(place()))?;
        self.saver.as_ref().map_or(Ok(()), |saver| saver.add_line(line.tick, &line.source.text))?;
        if target.has_skipped && self.warns {
            log::warn!(
                "{}: a position, rotation or scale is not a finite number (NaN); it and any others are skipped",
                printable(place())
            );
            self.warns = false;
        }
        Ok(())
    }
}

/// Returns the lines of a named pipe. Opening one waits for its writer, so that is left until the first line is wanted.
fn named_pipe(path: &Path, answers_input: bool) -> impl Iterator<Item = Result<TextLine>> + Send + use<> {
    // A feed that answers `--input-out` is opened at once, on another thread. Its writer may open the two pipes in
    // either order, and would otherwise wait for us while we wait for it.
    let mut opener = None;
    if answers_input {
        let path = path.to_owned();
        opener = thread::Builder::new().spawn(move || TextLines::open(&path)).ok();
    }
    let path = path.to_owned();
    let open = move || match opener.map(thread::JoinHandle::join) {
        Some(Ok(opened)) => opened,
        _ => TextLines::open(&path),
    };
    iter::once_with(open).flat_map(|opened| {
        let failure = opened.as_ref().err().cloned().map(Err);
        opened.into_iter().flatten().chain(failure)
    })
}

//! Feeds: JSON Lines from a program in any language, a line a tick.

mod line;
mod live;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

pub use self::live::Arrivals;
use super::json::{Line, Lines};
use crate::scene::World;
use crate::{Error, ErrorKind, Result};

/// A feed that is read as ticks ask for it, which paces the writer of a pipe.
pub struct Feed {
    name: String,
    /// The path of a regular file, which unlike a pipe can be read twice.
    file: Option<PathBuf>,
    lines: Box<dyn Iterator<Item = Result<Line>> + Send>,
    /// The next tick's line, once `has_next` has looked.
    ahead: Option<Line>,
    ended: bool,
    /// Of a live feed.
    pub arrivals: Option<Arrivals>,
}

impl Feed {
    /// Opens a file or a named pipe, or standard input for `-`. It waits for no writer.
    pub fn open(path: &Path, answers_input: bool) -> Result<Self> {
        if path == "-" {
            return Ok(Self::new("<stdin>", None, Lines::new("<stdin>", io::stdin())));
        }
        let name = path.display().to_string();
        if !is_piped(path) {
            if path.is_dir() {
                return Err(Error::new(ErrorKind::File, "a folder is not a feed").at(name));
            }
            return Ok(Self::new(&name, Some(path.to_owned()), Lines::open(path)?));
        }
        // Opening a named pipe waits for its writer, so that is left to the first tick.
        // A server may open its two pipes in either order, so its feed is opened meanwhile.
        let (path, early_path) = (path.to_owned(), path.to_owned());
        let early =
            answers_input.then(|| thread::Builder::new().spawn(move || Lines::open(&early_path)).ok()).flatten();
        let open = move || early.and_then(|opening| opening.join().ok()).unwrap_or_else(|| Lines::open(&path));
        let lines = std::iter::once_with(open).flat_map(|opened| {
            let failure = opened.as_ref().err().cloned().map(Err);
            opened.into_iter().flatten().chain(failure)
        });
        Ok(Self::new(&name, None, lines))
    }

    fn new(name: &str, file: Option<PathBuf>, lines: impl Iterator<Item = Result<Line>> + Send + 'static) -> Self {
        Self { name: name.to_owned(), file, lines: Box::new(lines), ahead: None, ended: false, arrivals: None }
    }

    pub fn is_piped(&self) -> bool {
        self.file.is_none()
    }

    /// Counts the ticks in a regular file. A pipe's are not known until it ends.
    pub fn ticks(&self) -> Result<Option<u64>> {
        let count = |path| Lines::open(path)?.try_fold(0, |count, line| line.map(|_| count + 1));
        self.file.as_deref().map(count).transpose()
    }

    /// Reads on a thread of its own from here on, so that the writer keeps its own clock.
    pub fn live(self) -> Result<Self> {
        let (lines, arrivals) = live::read_ahead(self.ahead.map(Ok).into_iter().chain(self.lines))?;
        Ok(Self { arrivals: Some(arrivals), ..Self::new(&self.name, self.file, lines) })
    }

    /// Whether the next tick has a line. It waits for that line or for the end.
    pub fn has_next(&mut self) -> Result<bool> {
        if self.ahead.is_none() && !self.ended {
            self.ahead = self.lines.next().transpose()?;
            self.ended = self.ahead.is_none();
        }
        Ok(!self.ended)
    }

    /// Applies the next line. After the last, nothing is said.
    pub(super) fn tick(&mut self, world: &mut World) -> Result<()> {
        self.has_next()?;
        let Some(line) = self.ahead.take() else { return Ok(()) };
        world.set_folder(self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        line::apply(&line.text, world).map_err(|error| error.at(format_args!("{}:{}", self.name, line.number)))
    }
}

/// Whether a feed can be read only once.
pub fn is_piped(path: &Path) -> bool {
    // Windows would open a pipe to describe it, and so use up its writer's one connection.
    let is_special = || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir());
    path == "-" || (cfg!(windows) && names_a_windows_pipe(&path.to_string_lossy())) || is_special()
}

/// `\\.\pipe\NAME`, or the same with a computer's name for the dot.
fn names_a_windows_pipe(path: &str) -> bool {
    let parts: Vec<_> = path.splitn(5, ['\\', '/']).collect();
    matches!(parts[..], ["", "", _, pipe, _] if pipe.eq_ignore_ascii_case("pipe"))
}

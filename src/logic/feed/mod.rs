//! Feeds: JSON Lines from a program in any language, a line a tick.

mod line;
mod live;
mod not_finite;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, thread};

pub use self::line::FeedLine;
pub use self::live::Arrivals;
use super::json::{Line, Lines};
use crate::output::is_piped;
use crate::terminal::printable;
use crate::world::World;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug, Default)]
pub struct FeedRules {
    pub first_tick: u64,
    /// Whether each line may wait for one of `--input-out`.
    pub answers_input: bool,
    /// Whether a pose that is not finite is an error.
    pub is_strict: bool,
    /// The line with which the writer says that the feed is whole.
    pub end: Option<Arc<str>>,
}

/// A line, and the tick that it makes.
struct Entry {
    tick: u64,
    line: Line,
}

/// A feed that is read as ticks ask for it, which paces the writer of a pipe.
pub struct Feed {
    name: String,
    /// The path of a regular file, which unlike a pipe can be read twice.
    file: Option<PathBuf>,
    rules: FeedRules,
    entries: Box<dyn Iterator<Item = Result<Entry>> + Send>,
    /// The next line, once `has_next` has looked.
    ahead: Option<Entry>,
    ended: bool,
    has_warned: bool,
    /// Of a live feed.
    pub arrivals: Option<Arrivals>,
}

impl Feed {
    /// Opens a file or a named pipe, or standard input for `-`. It waits for no writer.
    pub fn open(path: &Path, rules: FeedRules) -> Result<Self> {
        if path == "-" {
            return Ok(Self::new("<stdin>", None, rules, Lines::new("<stdin>", io::stdin())));
        }
        let name = path.display().to_string();
        if !is_piped(path) {
            if path.is_dir() {
                return Err(Error::new(ErrorKind::File, "a folder is not a feed").at(name));
            }
            return Ok(Self::new(&name, Some(path.to_owned()), rules, Lines::open(path)?));
        }
        // Opening a named pipe waits for its writer, so that is left to the first tick.
        // A server may open its two pipes in either order, so its feed is opened meanwhile.
        let (path, early_path) = (path.to_owned(), path.to_owned());
        let early =
            rules.answers_input.then(|| thread::Builder::new().spawn(move || Lines::open(&early_path)).ok()).flatten();
        let open = move || early.and_then(|opening| opening.join().ok()).unwrap_or_else(|| Lines::open(&path));
        let lines = std::iter::once_with(open).flat_map(|opened| {
            let failure = opened.as_ref().err().cloned().map(Err);
            opened.into_iter().flatten().chain(failure)
        });
        Ok(Self::new(&name, None, rules, lines))
    }

    fn new(
        name: &str,
        file: Option<PathBuf>,
        rules: FeedRules,
        lines: impl Iterator<Item = Result<Line>> + Send + 'static,
    ) -> Self {
        let mut due = rules.first_tick;
        let own_name = name.to_owned();
        let own_rules = rules.clone();
        let lines = until_end(lines, rules.end.clone(), name.to_owned());
        let entries = Box::new(lines.map(move |line| {
            let line = line?;
            let tick = tick_of(&line.text, due, &own_rules)
                .map_err(|error| error.in_key("tick").at(format_args!("{own_name}:{}", line.number)))?;
            due = tick + 1;
            Ok(Entry { tick, line })
        }));
        Self {
            name: name.to_owned(),
            file,
            rules,
            entries,
            ahead: None,
            ended: false,
            has_warned: false,
            arrivals: None,
        }
    }

    pub(super) fn without_warnings(self) -> Self {
        Self { has_warned: true, ..self }
    }

    pub fn starts_at_0(&self) -> bool {
        self.rules.first_tick == 0
    }

    pub fn is_piped(&self) -> bool {
        self.file.is_none()
    }

    /// The last tick of a regular file. A pipe's is not known until it ends.
    pub fn ticks(&self) -> Result<Option<u64>> {
        let last =
            |path| Self::open(path, self.rules.clone())?.entries.try_fold(0, |_, entry| entry.map(|entry| entry.tick));
        self.file.as_deref().map(last).transpose()
    }

    /// Reads on a thread of its own from here on, so that the writer keeps its own clock.
    pub fn live(self) -> Result<Self> {
        let (entries, arrivals) = live::read_ahead(self.ahead.map(Ok).into_iter().chain(self.entries))?;
        Ok(Self { arrivals: Some(arrivals), entries: Box::new(entries), ahead: None, ..self })
    }

    /// Whether a line is still to come. It waits for that line or for the end.
    pub fn has_next(&mut self) -> Result<bool> {
        if self.ahead.is_none() && !self.ended {
            self.ahead = self.entries.next().transpose()?;
            self.ended = self.ahead.is_none();
        }
        Ok(!self.ended)
    }

    /// Applies this tick's line, if it has one.
    pub(super) fn tick(&mut self, world: &mut World) -> Result<()> {
        self.has_next()?;
        let Some(Entry { line, .. }) = self.ahead.take_if(|entry| entry.tick == world.tick()) else { return Ok(()) };
        world.set_folder(self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        let place = || format!("{}:{}", self.name, line.number);
        let has_skipped = line::apply(&line.text, world, self.rules.is_strict).map_err(|error| error.at(place()))?;
        if has_skipped && !std::mem::replace(&mut self.has_warned, true) {
            log::warn!(
                "{}: a position, rotation or scale is not a finite number (NaN); it and any others are skipped",
                printable(place())
            );
        }
        Ok(())
    }
}

/// `due` is the tick after the last line's.
fn tick_of(text: &str, due: u64, rules: &FeedRules) -> Result<u64> {
    match line::stated_tick(text)?.unwrap_or(due) {
        0 if due == 1 && rules.first_tick == 1 => {
            Err(Error::bad_value("tick 0 is the scene as loaded, unless --feed-start is 0"))
        }
        tick if tick < due => Err(Error::bad_value(format!("{tick} does not come after {}", due - 1))),
        tick if tick > due && rules.answers_input => {
            Err(Error::bad_value(format!("with --input-out no tick can be skipped, and {due} is next")))
        }
        tick => Ok(tick),
    }
}

/// The lines before `end`, and then an error if the feed stopped without it.
fn until_end(
    mut lines: impl Iterator<Item = Result<Line>>,
    end: Option<Arc<str>>,
    name: String,
) -> impl Iterator<Item = Result<Line>> {
    let mut is_over = false;
    std::iter::from_fn(move || {
        let Some(end) = &end else { return lines.next() };
        if std::mem::replace(&mut is_over, true) {
            return None;
        }
        let cut_off = || Error::new(ErrorKind::File, "the feed was cut off before the line that --feed-end gives");
        let line = lines.next().unwrap_or_else(|| Err(cut_off().at(&name)));
        is_over = line.as_ref().map_or(true, |line| line.text == end.trim_end());
        (!is_over || line.is_err()).then_some(line)
    })
}

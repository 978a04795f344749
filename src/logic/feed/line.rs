//! Turns lines of text into a feed's lines, each with the tick that it makes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outline::Outline;
use super::target::Target;
use crate::error::Place;
use crate::logic::lines::TextLine;
use crate::{Error, ErrorKind, Result};

/// The rules for numbering a feed's lines and for ending it, as flags set them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineRules {
    /// The tick of the first line, unless that line states its own: 0 or 1.
    pub first_tick: u64,
    /// Whether each line answers a line of `--input-out`, so that no tick can be skipped.
    pub answers_input: bool,
    /// The line with which the writer says that the feed is whole.
    pub end: Option<Arc<str>>,
    /// The number of lines before the feed, if its file is a saved run.
    pub saved_head: Option<usize>,
}

/// One line of a feed, ready to be applied.
pub struct Line {
    /// The tick that the line makes.
    pub tick: u64,
    pub source: TextLine,
    /// A line that is not JSON still takes up a tick, and its error waits for that tick.
    pub(super) outline: Result<Outline>,
}

impl Line {
    pub fn apply(&self, target: &mut Target<'_>) -> Result<()> {
        self.outline.as_ref().map_err(Error::clone)?.apply(&self.source.text, target)
    }

    /// Returns the bytes of memory that the line takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.source.text.capacity() + self.outline.as_ref().map_or(0, Outline::heap_bytes)
    }
}

/// A source of lines. A line is in an `Arc` so that the readers of one file can share it.
pub type Lines = Box<dyn Iterator<Item = Result<Arc<Line>>> + Send>;

/// Scans each of `texts` and gives it its tick. Errors call the feed `name`. Nothing follows an error.
pub fn numbered(
    texts: impl Iterator<Item = Result<TextLine>> + Send + 'static,
    name: &Path,
    rules: LineRules,
) -> Lines {
    Box::new(Numbering { texts, name: name.to_owned(), next_tick: rules.first_tick, rules, has_ended: false })
}

struct Numbering<I> {
    texts: I,
    name: PathBuf,
    rules: LineRules,
    /// The tick after that of the last line.
    next_tick: u64,
    has_ended: bool,
}

impl<I: Iterator<Item = Result<TextLine>>> Numbering<I> {
    fn read(&mut self) -> Result<Option<Arc<Line>>> {
        let Some(source) = self.texts.next().transpose()? else {
            if self.rules.end.is_none() {
                return Ok(None);
            }
            let cause = "the feed was cut off before the line that --feed-end gives";
            return Err(Error::new(ErrorKind::File, cause).at(self.name.as_path()));
        };
        if self.rules.end.as_ref().is_some_and(|end| source.text == end.trim_end()) {
            return Ok(None);
        }
        let outline = Outline::scan(&source.text);
        let stated = outline.as_ref().map_or(Ok(None), |outline| outline.tick(&source.text));
        let tick = stated
            .and_then(|stated| self.checked(stated.unwrap_or(self.next_tick)))
            .map_err(|error| error.in_key("tick").at(Place::of_line(&self.name, source.number)))?;
        self.next_tick = tick + 1;
        Ok(Some(Arc::new(Line { tick, source, outline })))
    }

    /// Returns `tick` if the next line may make it.
    fn checked(&self, tick: u64) -> Result<u64> {
        let next = self.next_tick;
        let cause = if tick == 0 && next == 1 && self.rules.first_tick == 1 {
            "tick 0 is the scene as loaded, unless --feed-start is 0".to_owned()
        } else if tick < next {
            format!("{tick} does not come after {}", next - 1)
        } else if tick > next && self.rules.answers_input {
            format!("with --input-out no tick can be skipped, and {next} is next")
        } else {
            return Ok(tick);
        };
        Err(Error::bad_value(cause))
    }
}

impl<I: Iterator<Item = Result<TextLine>>> Iterator for Numbering<I> {
    type Item = Result<Arc<Line>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let line = self.read().transpose();
        self.has_ended = !matches!(line, Some(Ok(_)));
        line
    }
}

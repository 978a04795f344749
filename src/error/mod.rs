//! The crate's one error type. An error gathers its key and its place as it passes up through its callers.

mod place;
mod suggestions;

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

pub(crate) use self::place::Place;
use crate::terminal::{printable, printable_lines, without_secrets};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The sort of thing that went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No node, material, clip or key has the name.
    UnknownName,
    /// Another node has the name already.
    DuplicateName,
    /// The node was despawned.
    Despawned,
    /// A node would become its own ancestor.
    ParentCycle,
    /// A value is out of range, not finite, or makes no sense where it stands.
    BadValue,
    /// Input goes past a documented limit.
    Limit,
    /// A file cannot be read, understood or written.
    File,
    /// A script or Rust logic failed.
    Logic,
    /// There is no adapter, or the device failed.
    Gpu,
    /// A window cannot be opened.
    Window,
    /// Flags are malformed or contradict each other.
    Usage,
    /// The user pressed Ctrl-C.
    Interrupted,
}

/// A failure. It displays as `file:line:column: key: cause`, with the parts that are known, and a method returns
/// each of those parts.
///
/// Where one file leads to a fault in another, as a scene file does to a missing texture, the parts are those of the
/// first file, and the cause names the second. Where another error lies behind this one, such as the system's error
/// for a missing file, `source` returns it.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    key: Vec<String>,
    place: Option<Place>,
    source: Option<Arc<Source>>,
}

/// The error behind an [`Error`]. Nothing changes it, so a panic cannot leave it half written.
type Source = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    /// Makes an error whose cause is written for the user.
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, cause: cause.to_string(), key: Vec::new(), place: None, source: None }))
    }

    /// Wraps another error. The new error has the same message, and has the other as its `source`.
    pub fn caused_by(kind: ErrorKind, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::new(kind, &source).with_source(source)
    }

    /// Returns the sort of thing that went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the file that has the fault, by the path that it was opened with.
    pub fn file(&self) -> Option<&Path> {
        self.0.place.as_ref()?.file()
    }

    /// Returns the line of [`file`](Self::file) that has the fault. The first line is 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.as_ref()?.line()
    }

    /// Returns the column of the fault in a scene file or a shader, in characters. The first column is 1.
    pub fn column(&self) -> Option<u64> {
        self.0.place.as_ref()?.column()
    }

    /// Returns the keys and list indices that lead to the fault, outermost first, such as `["set", "lamp", "light"]`.
    pub fn key(&self) -> &[String] {
        &self.0.key
    }

    pub(crate) fn bad_value(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadValue, cause)
    }

    /// Makes an error from what a panic was raised with. `who` is the part of the program that panicked.
    pub(crate) fn of_panic(who: &str, panic: &(dyn std::any::Any + Send)) -> Self {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self::new(ErrorKind::Logic, format!("{who} panicked: {}", message.unwrap_or("no message")))
    }

    /// Refuses a `count` of items that is over `most`. The message calls the items `what`.
    pub(crate) fn check_count(count: usize, most: usize, what: &str) -> Result<()> {
        if count > most {
            return Err(Self::new(ErrorKind::Limit, format!("it may have {most} {what} at most")));
        }
        Ok(())
    }

    /// Returns whether the cause is a file that does not exist.
    pub(crate) fn is_not_found(&self) -> bool {
        let system = self.0.source.as_ref().and_then(|source| source.0.downcast_ref::<std::io::Error>());
        system.is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    pub(crate) fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(Box::new(source))));
        self
    }

    /// Adds lines below the message, such as an excerpt or a traceback. The place and the key stay as they are.
    pub(crate) fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.0.cause = format!("{}\n{note}", self.0.cause);
        self
    }

    /// Notes that the fault lies inside this key or list index.
    pub(crate) fn in_key(mut self, key: impl fmt::Display) -> Self {
        self.0.key.insert(0, key.to_string());
        self
    }

    /// Notes where the fault lies. If the error has a place already, that place and its key join the cause.
    pub(crate) fn at(mut self, place: impl Into<Place>) -> Self {
        if self.0.place.is_some() {
            self = self.flattened();
        }
        self.0.place = Some(place.into());
        self
    }

    /// Returns an error with the same kind and source, whose whole message is `cause`.
    pub(crate) fn reworded(&self, cause: impl fmt::Display) -> Self {
        let mut error = Self::new(self.kind(), cause);
        error.0.source.clone_from(&self.0.source);
        error
    }

    /// Folds the place and the key into the cause, so that another file's place and key can go in front.
    pub(crate) fn flattened(self) -> Self {
        self.reworded(&self)
    }
}

/// `Debug` writes the same text as `Display`, because a `main` that returns an error prints it with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.place {
            write!(f, "{}: ", without_secrets(&printable(place)))?;
        }
        if !self.0.key.is_empty() {
            write!(f, "{}: ", printable(self.0.key.join(".")))?;
        }
        f.write_str(&without_secrets(&printable_lines(&self.0.cause)))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}

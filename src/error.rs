//! The one error type, which gathers its key and its place on the way up.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::terminal::{printable, printable_lines};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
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

/// A failure. It displays as `place: key: cause`, with the parts that are known. Where another
/// error lies behind it, such as the system's for a missing file, that is its `source`.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    key: Vec<String>,
    place: Option<String>,
    source: Option<Arc<Source>>,
}

/// It is only ever read, so it need not cost `Error` its unwind safety.
type Source = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    /// An error with a cause written for the user.
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, cause: cause.to_string(), key: Vec::new(), place: None, source: None }))
    }

    /// An error that another one caused. It says what that one says, and has it as its `source`.
    pub fn caused_by(kind: ErrorKind, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::new(kind, &source).with_source(source)
    }

    pub(crate) fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(Box::new(source))));
        self
    }

    /// The same failure in other words, which take the place of its place, key and cause.
    pub(crate) fn reworded(&self, cause: impl fmt::Display) -> Self {
        let mut error = Self::new(self.kind(), cause);
        error.0.source.clone_from(&self.0.source);
        error
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn bad_value(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadValue, cause)
    }

    /// Refuses a list that is longer than `most`.
    pub(crate) fn check_count(count: usize, most: usize, what: &str) -> Result<()> {
        if count > most {
            return Err(Self::new(ErrorKind::Limit, format!("it may have {most} {what} at most")));
        }
        Ok(())
    }

    /// Says that no `what` is called `name`, and suggests the nearest that is.
    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Comparing is quadratic in length, and nobody mistypes a name this long.
        let shown: String = name.chars().take(80).collect();
        let typed = shown.to_lowercase();
        let candidates = known.into_iter().filter(|candidate| candidate.len() <= 256);
        let nearest = candidates.filter_map(|name| Some((edits_if_close(&typed, &name.to_lowercase())?, name))).min();
        let hint = nearest.map_or_else(String::new, |(_, name)| format!("; did you mean `{}`?", name.escape_debug()));
        Self::new(ErrorKind::UnknownName, format!("unknown {what} `{}`{hint}", shown.escape_debug()))
    }

    /// As `unknown`, and lists the first few that a model has.
    pub(crate) fn not_in_model<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let listed = Vec::from_iter(known.clone().take(12));
        let listed = if listed.is_empty() { "none".to_owned() } else { printable(listed.join(", ")) };
        let more = if known.clone().count() > 12 { ", …" } else { "" };
        Self::new(
            ErrorKind::UnknownName,
            format!("{} (the model has {listed}{more})", Self::unknown(what, name, known)),
        )
    }

    /// Whether it is of a file that is not there.
    pub(crate) fn is_not_found(&self) -> bool {
        let system = self.0.source.as_ref().and_then(|source| source.0.downcast_ref::<std::io::Error>());
        system.is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    /// Notes that the fault lies inside this key or list index.
    pub(crate) fn in_key(mut self, key: impl fmt::Display) -> Self {
        self.0.key.insert(0, key.to_string());
        self
    }

    /// The keys and list indices that lead to the fault, outermost first.
    pub(crate) fn key(&self) -> &[String] {
        &self.0.key
    }

    /// Notes where the fault lies, such as `scene.toml:12:3`. An earlier place joins the cause.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        if self.0.place.is_some() {
            self = self.flattened();
        }
        self.0.place = Some(printable(place));
        self
    }

    /// Folds place and key into the cause, so that another file's key and place can go in front.
    pub(crate) fn flattened(self) -> Self {
        self.reworded(&self)
    }
}

/// Close is a slip of the hand for each five letters or so, or one name as the start of the other.
fn edits_if_close(typed: &str, name: &str) -> Option<usize> {
    let [own, other] = [typed, name].map(|text| text.chars().count());
    let is_start = own.min(other) >= 3 && (name.starts_with(typed) || typed.starts_with(name));
    let slips = if own.max(other) < 3 { 0 } else { ((own.max(other) + 1) / 5).max(1) };
    let edits = (is_start || own.abs_diff(other) <= slips).then(|| strsim::osa_distance(typed, name))?;
    (is_start || edits <= slips).then_some(edits)
}

/// As `Display`, since this is what a `main` that returns one prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = (!self.0.key.is_empty()).then(|| printable(self.0.key.join(".")));
        let parts = [self.0.place.as_deref(), key.as_deref(), Some(self.0.cause.as_str())];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
        f.write_str(&printable_lines(&text))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}

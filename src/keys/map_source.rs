//! Where a layer of a map comes from.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Form, Value};
use crate::terminal::without_secrets;
use crate::{Error, Result, limits};

/// A source of a map: a template of tiles with `{z}`, `{x}` and `{y}`, as a URL or a path; a picture; or a GeoJSON file.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct MapSource(pub(crate) Location);

#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Url(String),
    Path(PathBuf),
}

impl MapSource {
    pub(crate) fn is_url(&self) -> bool {
        matches!(self.0, Location::Url(_))
    }

    /// Returns whether the source is a template of tiles, and not one file.
    pub(crate) fn is_tiles(&self) -> bool {
        match &self.0 {
            Location::Url(_) => true,
            Location::Path(path) => path.to_string_lossy().contains("{z}"),
        }
    }
}

impl From<String> for MapSource {
    fn from(text: String) -> Self {
        let is_web = |scheme: &str| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
        let is_url = text.split_once("://").is_some_and(|(scheme, _)| is_web(scheme));
        Self(if is_url { Location::Url(text) } else { Location::Path(text.into()) })
    }
}

impl From<&str> for MapSource {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Path> for MapSource {
    fn from(path: &Path) -> Self {
        Self(Location::Path(path.to_owned()))
    }
}

/// Writes the source with any key in its URL hidden.
impl fmt::Display for MapSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::Url(url) => without_secrets(url).fmt(f),
            Location::Path(path) => path.display().fmt(f),
        }
    }
}

impl fmt::Debug for MapSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

impl Value for MapSource {
    fn form() -> Form {
        Form::Text
    }

    fn check(&self) -> Result<()> {
        let text = match &self.0 {
            Location::Url(url) => url.into(),
            Location::Path(path) => path.to_string_lossy(),
        };
        Error::check_count(text.len(), limits::TEXT_BYTES, "bytes")?;
        let is_whole = text.contains("{z}") && text.contains("{x}") && (text.contains("{y}") || text.contains("{-y}"));
        if self.is_tiles() && !is_whole {
            return Err(Error::bad_value("a template of tiles needs `{z}`, `{x}` and `{y}`, and a URL must be one"));
        }
        Ok(())
    }

    fn has_path(&self) -> bool {
        !self.is_url()
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        if let Location::Path(path) = &mut self.0 {
            visit(path);
        }
    }
}

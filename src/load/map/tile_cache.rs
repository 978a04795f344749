//! Keeps servers' replies on the disk, for as long as their headers allow (RFC 9111).
//!
//! A reply is one file: a line of JSON, and then the tile. Its name is a hash of its URL, so no key is stored. A fault of
//! the disk only makes the cache miss.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ureq::http::HeaderMap;

const MOST_BYTES: u64 = 512 << 20;
/// A reply that says nothing of its lifetime is kept for a week, as OpenStreetMap asks.
const DEFAULT_LIFETIME: i64 = 7 * 86_400;
/// Each file counts as a whole number of blocks of this size.
const BLOCK_BYTES: u64 = 4096;

/// One reply.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The seconds since 1970 until which the server need not be asked again.
    fresh_until: i64,
    /// The `Cache-Control` header, in lower case.
    control: String,
    etag: Option<String>,
    last_modified: Option<String>,
    /// The tile, or `None` if the server has none.
    #[serde(skip)]
    pub body: Option<Vec<u8>>,
}

impl Entry {
    pub fn new(headers: &HeaderMap, body: Option<Vec<u8>>) -> Self {
        Self { fresh_until: 0, control: String::new(), etag: None, last_modified: None, body }.renewed(headers)
    }

    /// Returns the entry with the headers of a reply that has just come, which replace those of the same names.
    pub fn renewed(&self, headers: &HeaderMap) -> Self {
        let header = |name: &str| {
            let values = Vec::from_iter(headers.get_all(name).iter().filter_map(|value| value.to_str().ok()));
            (!values.is_empty()).then(|| values.join(","))
        };
        let mut entry = Self {
            fresh_until: 0,
            control: header("cache-control").map_or_else(|| self.control.clone(), |control| control.to_lowercase()),
            etag: header("etag").or_else(|| self.etag.clone()),
            last_modified: header("last-modified").or_else(|| self.last_modified.clone()),
            body: self.body.clone(),
        };
        let now = Timestamp::now().as_second();
        let sent = header("date").and_then(|text| date(&text)).unwrap_or(now);
        let lifetime = match (entry.directive("max-age"), header("expires")) {
            _ if entry.directive("no-cache").is_some() => 0,
            (Some(seconds), _) => seconds.parse().unwrap_or(0),
            (None, Some(expires)) => date(&expires).map_or(0, |expires| expires - sent),
            (None, None) => DEFAULT_LIFETIME,
        };
        let age: u32 = header("age").and_then(|age| age.parse().ok()).unwrap_or(0);
        entry.fresh_until = now.saturating_add(lifetime).saturating_sub(age.into());
        entry
    }

    /// Returns the value of a directive of `Cache-Control`, which is empty for one that takes none.
    fn directive(&self, name: &str) -> Option<&str> {
        let mut directives = self.control.split(',').map(|part| part.split_once('=').unwrap_or((part, "")));
        directives.find(|(own, _)| own.trim() == name).map(|(_, value)| value.trim().trim_matches('"'))
    }

    pub fn is_fresh(&self) -> bool {
        Timestamp::now().as_second() < self.fresh_until
    }

    /// Returns whether the entry may stand in for a server that fails.
    pub fn may_serve_stale(&self) -> bool {
        self.directive("must-revalidate").or(self.directive("no-cache")).is_none()
    }

    /// Returns the headers that ask for the tile only if it has changed.
    pub fn conditions(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let validators = [("if-none-match", &self.etag), ("if-modified-since", &self.last_modified)];
        validators.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }
}

/// Parses an HTTP date, and returns its seconds since 1970.
pub fn date(text: &str) -> Option<i64> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok().map(Timestamp::as_second)
}

pub struct TileCache {
    folder: PathBuf,
    most_bytes: u64,
    /// The bytes that may still be written before the folder is measured again.
    allowance: AtomicU64,
}

impl TileCache {
    pub fn of_user() -> Option<Self> {
        Some(Self::new(dirs::cache_dir()?.join("inbetween").join("tiles"), MOST_BYTES))
    }

    pub fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes, allowance: AtomicU64::new(0) }
    }

    fn path(&self, url: &str) -> PathBuf {
        let hash = |salt: u8| BuildHasherDefault::<DefaultHasher>::new().hash_one((salt, url));
        self.folder.join(format!("{:016x}{:016x}.tile", hash(0), hash(1)))
    }

    pub fn read(&self, url: &str) -> Option<Entry> {
        let bytes = fs::read(self.path(url)).ok()?;
        let (head, body) = bytes.split_at(memchr::memchr(b'\n', &bytes)? + 1);
        let body = (!body.is_empty()).then(|| body.to_vec());
        Some(Entry { body, ..serde_json::from_slice(head).ok()? })
    }

    pub fn write(&self, url: &str, entry: &Entry) {
        if entry.directive("no-store").is_some() {
            _ = fs::remove_file(self.path(url));
        } else if let Err(error) = self.try_write(url, entry) {
            crate::terminal::warn_once(format_args!("{}: cannot keep tiles: {}", self.folder.display(), error.kind()));
        }
    }

    fn try_write(&self, url: &str, entry: &Entry) -> io::Result<()> {
        let bytes = [&serde_json::to_vec(entry)?, &b"\n"[..], entry.body.as_deref().unwrap_or_default()].concat();
        fs::create_dir_all(&self.folder)?;
        let size = (bytes.len() as u64).next_multiple_of(BLOCK_BYTES);
        if self.allowance.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(size)).is_err() {
            self.make_room(size)?;
        }
        // Only its owner can read a temporary file, which matters since the tiles say where the data is.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&bytes)?;
        file.persist(self.path(url)).map(drop).map_err(|error| error.error)
    }

    /// Removes the oldest replies, until there is room for `size` bytes and for a new allowance.
    fn make_room(&self, size: u64) -> io::Result<()> {
        let allowance = self.most_bytes / 8;
        let described = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?, file.len().next_multiple_of(BLOCK_BYTES), entry.path()))
        };
        let mut files = Vec::from_iter(fs::read_dir(&self.folder)?.flatten().filter_map(described));
        files.sort_unstable();
        let mut total = allowance + size;
        for (_, bytes, path) in files.into_iter().rev() {
            total += bytes;
            if total > self.most_bytes {
                _ = fs::remove_file(path);
            }
        }
        self.allowance.store(allowance, Ordering::Relaxed);
        Ok(())
    }
}

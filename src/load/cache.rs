//! Caches the assets that have been read from files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memory::Measured;
use crate::scene::Lease;
use crate::weight::Weigh;

/// The assets of one kind, keyed by `Files::identity`.
pub struct Cache<T> {
    pub loaded: HashMap<PathBuf, Lease<T>>,
    /// The assets whose sizes `Library::check_room` has read before their first use, and which are still to be decoded.
    pub measured: HashMap<PathBuf, Measured<T>>,
}

impl<T: Weigh> Cache<T> {
    pub fn new() -> Self {
        Self { loaded: HashMap::new(), measured: HashMap::new() }
    }

    /// Returns the size in memory of an asset that is loaded or measured.
    pub fn bytes_of(&self, identity: &Path) -> Option<usize> {
        let loaded = self.loaded.get(identity).map(|lease| lease.0.heap_bytes());
        loaded.or(self.measured.get(identity).map(|measured| measured.bytes))
    }

    /// Drops the assets that the world does not use, if together they take more than `most_bytes`.
    pub fn forget_idle(&mut self, most_bytes: usize) {
        let is_idle = |lease: &Lease<T>| Arc::strong_count(lease) == 1;
        let idle = self.loaded.values().filter(|lease| is_idle(lease));
        let idle_bytes: usize = idle.map(|lease| lease.0.heap_bytes()).sum();
        if idle_bytes > most_bytes {
            self.loaded.retain(|_, lease| !is_idle(lease));
        }
    }
}

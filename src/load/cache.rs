//! The assets of one kind that have been read from files, by each file's identity.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memory::Measured;
use crate::scene::Lease;
use crate::weight::Weigh;

pub struct Cache<T> {
    pub loaded: HashMap<PathBuf, Lease<T>>,
    /// Read ahead of their use.
    pub measured: HashMap<PathBuf, Measured<T>>,
}

impl<T: Weigh> Cache<T> {
    pub fn new() -> Self {
        Self { loaded: HashMap::new(), measured: HashMap::new() }
    }

    pub fn bytes_of(&self, identity: &Path) -> Option<usize> {
        let loaded = self.loaded.get(identity).map(|lease| lease.0.heap_bytes());
        loaded.or(self.measured.get(identity).map(|measured| measured.bytes))
    }

    /// Forgets those that the world does not use, if they take more than `most_bytes`.
    pub fn forget_idle(&mut self, most_bytes: usize) {
        let is_idle = |lease: &Lease<T>| Arc::strong_count(lease) == 1;
        if self.loaded.values().filter(|lease| is_idle(lease)).map(|lease| lease.0.heap_bytes()).sum::<usize>()
            > most_bytes
        {
            self.loaded.retain(|_, lease| !is_idle(lease));
        }
    }
}

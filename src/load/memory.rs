//! How much memory a world's assets take, and the limit on that.

use std::any::Any;
use std::sync::{Arc, Weak};

use crate::weight::Weigh;
use crate::{Error, ErrorKind, Result};

/// An asset whose size is known from its headers, and whose slow part is still to do.
pub struct Measured<T> {
    pub bytes: usize,
    pub decode: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T: Weigh + Send + 'static> Measured<T> {
    /// One with no slow part.
    pub fn whole(asset: T) -> Self {
        Self { bytes: asset.heap_bytes(), decode: Box::new(|| Ok(asset)) }
    }
}

pub struct MemoryBudget {
    pub limit: usize,
    /// Of all `assets`, though some may be gone since the last sweep.
    used: usize,
    assets: Vec<(Weak<dyn Any + Send + Sync>, usize)>,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0, assets: Vec::new() }
    }

    /// At least this many bytes are left, and after a sweep exactly.
    pub fn room(&self) -> usize {
        self.limit - self.used
    }

    /// Visits every asset, to forget those that are gone.
    pub fn sweep(&mut self) {
        self.assets.retain(|(asset, _)| asset.strong_count() > 0);
        self.used = self.assets.iter().map(|(_, bytes)| bytes).sum();
    }

    /// Counts `bytes` for as long as what it gives lives. They must fit the `room`.
    pub fn admit<T: Send + Sync + 'static>(&mut self, asset: T, bytes: usize) -> Arc<T> {
        let asset = Arc::new(asset);
        self.assets.push((Arc::<T>::downgrade(&asset), bytes));
        self.used += bytes;
        asset
    }

    pub fn refusal(&self) -> Error {
        let cause = format!("a world's models, images and terrains may take {} MiB at most", self.limit >> 20);
        Error::new(ErrorKind::Limit, cause)
    }
}

//! Counts the memory that a world's assets take, against its limit.

use std::any::Any;
use std::sync::{Arc, Weak};

use crate::weight::Weigh;
use crate::{Error, ErrorKind, Result};

/// An asset whose size is known from its headers, and which is still to be decoded.
pub struct Measured<T> {
    pub bytes: usize,
    pub decode: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T: Weigh + Send + 'static> Measured<T> {
    /// Wraps an asset that is already decoded.
    pub fn whole(asset: T) -> Self {
        Self { bytes: asset.heap_bytes(), decode: Box::new(|| Ok(asset)) }
    }
}

/// The memory that a world's assets take, and the limit on it.
pub struct MemoryBudget {
    pub limit: usize,
    /// The total bytes of `assets`, including any that have been dropped since the last sweep.
    used: usize,
    assets: Vec<(Weak<dyn Any + Send + Sync>, usize)>,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0, assets: Vec::new() }
    }

    /// Returns a lower bound on the free bytes. It is exact just after a sweep.
    pub fn room(&self) -> usize {
        self.limit - self.used
    }

    /// Stops counting the assets that have been dropped. This visits every asset.
    pub fn sweep(&mut self) {
        self.assets.retain(|(asset, _)| asset.strong_count() > 0);
        self.used = self.assets.iter().map(|(_, bytes)| bytes).sum();
    }

    /// Counts an asset as `bytes` for as long as the returned `Arc` lives. `bytes` must not exceed `room`.
    pub fn admit<T: Send + Sync + 'static>(&mut self, asset: T, bytes: usize) -> Arc<T> {
        let asset = Arc::new(asset);
        self.assets.push((Arc::<T>::downgrade(&asset), bytes));
        self.used += bytes;
        asset
    }

    /// Returns the error for an asset that does not fit.
    pub fn refusal(&self) -> Error {
        let cause = format!("a world's models, images and terrains may take {} MiB at most", self.limit >> 20);
        Error::new(ErrorKind::Limit, cause)
    }
}

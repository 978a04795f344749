//! A list that returns its memory to the world when it is dropped.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::SyncSender;

use crate::weight::{Weigh, Weigher};

/// A `Vec` that sends its allocation back to the world for reuse when it is dropped. In a large tick, the page faults
/// of a fresh allocation would cost more than the tick's own work.
#[derive(Debug)]
pub struct Recycled<T> {
    list: Vec<T>,
    recycler: Option<SyncSender<Vec<T>>>,
}

impl<T> Recycled<T> {
    pub fn new(list: Vec<T>, recycler: Option<SyncSender<Vec<T>>>) -> Self {
        Self { list, recycler }
    }
}

impl<T> Default for Recycled<T> {
    fn default() -> Self {
        Self::new(Vec::new(), None)
    }
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        self.list.clear();
        if self.list.capacity() > 0
            && let Some(recycler) = &self.recycler
        {
            // A failed send is ignored, since the world may have a spare list already, or be gone.
            _ = recycler.try_send(std::mem::take(&mut self.list));
        }
    }
}

impl<T: Weigh> Weigh for Recycled<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.list.weigh(weigher);
    }
}

impl<T> Deref for Recycled<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.list
    }
}

impl<T> DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.list
    }
}

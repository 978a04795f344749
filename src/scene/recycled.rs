//! A list that returns its memory to the world when it is dropped.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::SyncSender;

use crate::weight::{Weigh, Weigher};

/// A list whose memory goes back to the world. Faulting in fresh pages would cost a large tick more than its work does.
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
            // The world may have a spare list already, or be gone.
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

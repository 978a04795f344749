//! Locking that outlasts another thread's panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Logic that panics poisons its lock and is still wanted back for a reload, and no other lock here
/// guards anything that a panic could leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

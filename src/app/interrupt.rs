//! Turns Ctrl-C into an error that unwinds the work in hand like any other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Error, ErrorKind, Result};

/// A long wait checks for Ctrl-C at this interval.
pub const POLL: Duration = Duration::from_millis(50);

static ASKED: AtomicBool = AtomicBool::new(false);

/// Asks the program to stop at the next frame, and returns whether it had been asked already.
pub fn ask() -> bool {
    ASKED.swap(true, Ordering::Relaxed)
}

/// Fails if the program has been asked to stop.
pub fn check() -> Result<()> {
    if ASKED.load(Ordering::Relaxed) { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
}

//! Ctrl-C, as an error that unwinds the work in hand like any other.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

static ASKED: AtomicBool = AtomicBool::new(false);

/// Asks the program to stop at the next frame. Asked twice, it stops at once.
pub fn interrupt() {
    if ASKED.swap(true, Ordering::Relaxed) {
        std::process::exit(1);
    }
}

pub fn check() -> Result<()> {
    if ASKED.load(Ordering::Relaxed) { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
}

//! Notices when a file that the scene read is saved.
//!
//! It polls each path. The system's notifications follow a folder and not its name, so they stop for good
//! when that is deleted or moved, and they never come from a network drive.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use crate::files::FileVersion;

/// A save is several writes, and is over when there has been none for this long.
const SETTLING: Duration = Duration::from_millis(100);
/// With very many files, the thread sleeps for this many times as long as it takes to check them all.
const REST: u32 = 20;

/// A handle to the thread that polls the files.
pub struct Watch {
    added: Sender<(PathBuf, FileVersion)>,
    saves: Receiver<()>,
}

impl Watch {
    pub fn new() -> Self {
        let (added, to_add) = channel();
        let (saved, saves) = channel();
        if let Err(error) = std::thread::Builder::new().name("watch".into()).spawn(move || poll(&to_add, &saved)) {
            log::warn!("no live reload: {error}");
        }
        Self { added, saves }
    }

    /// Returns a watch that has no thread, and so never sees a change.
    pub fn idle() -> Self {
        Self { added: channel().0, saves: channel().1 }
    }

    /// Watches files, each with its state when it was read. A file need not exist, and may have been added before.
    pub fn add(&self, files: impl IntoIterator<Item = (PathBuf, FileVersion)>) {
        for file in files {
            _ = self.added.send(file);
        }
    }

    /// Returns whether a file has been saved since the last call.
    pub fn has_changed(&self) -> bool {
        self.saves.try_iter().count() > 0
    }
}

/// Polls the files until the `Watch` is dropped.
fn poll(to_add: &Receiver<(PathBuf, FileVersion)>, saved: &Sender<()>) {
    let mut files = HashMap::new();
    let mut was_written = false;
    loop {
        match to_add.try_recv() {
            Ok((path, version)) => _ = files.entry(path).or_insert(version),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                let start = Instant::now();
                let mut is_written = false;
                for (path, known) in &mut files {
                    let version = FileVersion::of(path);
                    is_written |= std::mem::replace(known, version) != version;
                }
                if was_written && !is_written {
                    _ = saved.send(());
                }
                was_written = is_written;
                std::thread::sleep(SETTLING.max(start.elapsed() * REST));
            }
        }
    }
}

//! Notices when a file that the scene read is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several writes, and is over when there has been none for this long.
const SETTLING: Duration = Duration::from_millis(100);

/// Watches folders rather than files, since editors save by replacing them.
pub struct Watch {
    watcher: Option<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    /// As the scene named them.
    named: BTreeSet<PathBuf>,
    /// As events name them.
    watched: BTreeSet<PathBuf>,
    /// Since the last write, while a save is settling.
    quiet: Option<Duration>,
}

impl Watch {
    pub fn new() -> Self {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender);
        if let Err(error) = &watcher {
            log::warn!("no live reload: {error}");
        }
        Self { watcher: watcher.ok(), events, named: BTreeSet::new(), watched: BTreeSet::new(), quiet: None }
    }

    /// The files need not exist, and may have been added before.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for path in paths.into_iter().filter(|path| self.named.insert(path.clone())) {
            // A link can be replaced, and so can what it points at.
            for path in [in_real_folder(&path), path.canonicalize().ok()].into_iter().flatten() {
                if let Err(error) = watcher.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive) {
                    log::warn!("no live reload of {path:?}: {error}");
                }
                self.watched.insert(path);
            }
        }
    }

    /// True once for each save.
    pub fn has_changed(&mut self, elapsed: Duration) -> bool {
        let writes = self.events.try_iter().flatten().filter(|event| !event.kind.is_access());
        let written = writes.flat_map(|event| event.paths).filter(|path| self.watched.contains(path)).count() > 0;
        self.quiet = if written { Some(Duration::ZERO) } else { self.quiet.map(|quiet| quiet + elapsed) };
        self.quiet.take_if(|quiet| *quiet >= SETTLING).is_some()
    }
}

/// The path with links resolved in all but its last part, which need not exist.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

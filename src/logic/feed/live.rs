//! Reading a feed as fast as it is written, and counting what has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::thread;

use super::Entry;
use crate::{Error, ErrorKind, Result, limits};

/// How far a live feed's writer has got, for any thread to see.
#[derive(Clone, Debug, Default)]
pub struct Arrivals(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    lines: AtomicU64,
    ended: AtomicBool,
}

impl Arrivals {
    /// The last tick that can be made without waiting.
    pub fn lines(&self) -> u64 {
        self.0.lines.load(Ordering::Acquire)
    }

    /// Whether no more will come, so that no tick waits.
    pub fn ended(&self) -> bool {
        self.0.ended.load(Ordering::Acquire)
    }
}

/// Drains `source` on a thread. Once too much is waiting the thread stops reading, which holds the
/// writer back and drops nothing.
pub(super) fn read_ahead(
    source: impl Iterator<Item = Result<Entry>> + Send + 'static,
) -> Result<(impl Iterator<Item = Result<Entry>> + Send, Arrivals)> {
    let arrivals = Arrivals::default();
    let counts = Arc::clone(&arrivals.0);
    let (deliver, delivered) = channel();
    let (free, freed) = channel();
    let read = move || {
        let mut waiting = 0;
        for line in source {
            let (failed, tick) =
                (line.is_err(), line.as_ref().map_or(counts.lines.load(Ordering::Acquire) + 1, |entry| entry.tick));
            waiting += weight(&line);
            if deliver.send(line).is_err() {
                return;
            }
            counts.lines.store(tick, Ordering::Release);
            if failed {
                break;
            }
            waiting -= freed.try_iter().sum::<usize>();
            while waiting > limits::LIVE_FEED_BYTES {
                let Ok(weight) = freed.recv() else { return };
                waiting -= weight;
            }
        }
        counts.ended.store(true, Ordering::Release);
    };
    thread::Builder::new().name("feed".into()).spawn(read).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    let next = move || {
        let line = delivered.recv().ok()?;
        // Once the thread has ended, nobody needs to hear of room.
        _ = free.send(weight(&line));
        Some(line)
    };
    Ok((std::iter::from_fn(next), arrivals))
}

fn weight(line: &Result<Entry>) -> usize {
    size_of_val(line) + line.as_ref().map_or(0, |entry| entry.line.text.capacity())
}

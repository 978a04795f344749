//! Reads a feed as fast as it is written, and records the tick of the last line that has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::line::{Line, Lines};
use crate::{Error, ErrorKind, Result, limits};

/// How far a live feed's writer has got. Any thread can read it.
#[derive(Clone, Debug, Default)]
pub struct Arrivals(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    last_tick: AtomicU64,
    ended: AtomicBool,
}

impl Arrivals {
    /// Returns the last tick that can be made without waiting for the writer.
    pub fn lines(&self) -> u64 {
        self.0.last_tick.load(Ordering::Acquire)
    }

    /// Returns whether the feed has ended, so that no tick waits.
    pub fn ended(&self) -> bool {
        self.0.ended.load(Ordering::Acquire)
    }
}

/// Reads `source` on a thread, and returns the lines as they come. While too many are waiting the thread stops reading,
/// which holds the writer back and drops nothing.
pub(super) fn read_ahead(source: Lines) -> Result<(Lines, Arrivals)> {
    let arrivals = Arrivals::default();
    let counts = Arc::clone(&arrivals.0);
    let (deliver, delivered) = channel();
    let (free, freed) = channel();
    let reader = thread::Builder::new().name("feed".into()).spawn(move || drain(source, &deliver, &freed, &counts));
    reader.map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    let lines = delivered.into_iter().inspect(move |line| {
        // Sending fails once the thread has ended, and then nothing waits for room.
        _ = free.send(bytes_of(line));
    });
    Ok((Box::new(lines), arrivals))
}

/// Sends each line to `deliver`. The size of each line that a tick has taken comes back through `freed`.
fn drain(source: Lines, deliver: &Sender<Result<Arc<Line>>>, freed: &Receiver<usize>, counts: &Counts) {
    let mut waiting_bytes = 0;
    let mut last_tick = 0;
    for line in source {
        // An error takes up a tick, so that the run goes on far enough to report it.
        last_tick = line.as_ref().map_or(last_tick + 1, |line| line.tick);
        let has_failed = line.is_err();
        waiting_bytes += bytes_of(&line);
        if deliver.send(line).is_err() {
            return;
        }
        counts.last_tick.store(last_tick, Ordering::Release);
        if has_failed {
            break;
        }
        waiting_bytes -= freed.try_iter().sum::<usize>();
        while waiting_bytes > limits::LIVE_FEED_BYTES {
            let Ok(bytes) = freed.recv() else { return };
            waiting_bytes -= bytes;
        }
    }
    counts.ended.store(true, Ordering::Release);
}

fn bytes_of(line: &Result<Arc<Line>>) -> usize {
    line.as_ref().map_or(0, |line| line.bytes())
}

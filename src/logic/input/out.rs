//! Sends the lines of `--input-out` to a stream as they come, or to a file without losing an older play.
//!
//! A *play* is the input of one run. A window starts a new run whenever its scene restarts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::is_input_file;
use crate::Result;
use crate::lock::lock;
use crate::output::{Draft, Guard, cannot_write, free_name, is_stream};

/// One run's handle on the destination of `--input-out`. The handles of all runs share one `PlayFile`.
#[derive(Clone, Debug)]
pub struct InputOut {
    path: PathBuf,
    guard: Guard,
    /// The number of the run that has this handle.
    run: u64,
    play: Arc<Mutex<PlayFile>>,
}

/// The state of a destination that is a regular file.
#[derive(Debug, Default)]
struct PlayFile {
    /// The number of the only run that may write. An older run can still be in its last tick.
    newest_run: u64,
    file: Option<File>,
    /// The hidden file that takes the newest run's lines while an older play is still at the path.
    draft: Option<Draft>,
    /// An unfinished line of JSON with the calls of `respond` since the last tick. If the run ends before another tick, this
    /// line is closed and written, so that those calls are not lost.
    last_line: Vec<u8>,
    /// Whether the newest run has finished a tick or an answer that read input.
    has_ticked: bool,
    /// Whether the program has got past all that can fail at its start.
    has_started: bool,
    /// Whether the file at the path was written since the program started.
    holds_own_play: bool,
}

impl InputOut {
    pub fn new(path: PathBuf, guard: Guard) -> Self {
        Self { path, guard, run: 0, play: Arc::default() }
    }

    /// Refuses a path that the run reads. Without `--overwrite`, it also refuses a file that holds anything but input.
    pub fn check(&self) -> Result<()> {
        self.guard.check_holds_only(&self.path, "a file of input", is_input_file)
    }

    /// Returns the handle for a new run, and stops all earlier handles from writing.
    pub fn for_next_run(&self) -> Self {
        let mut play = lock(&self.play);
        play.end_run();
        Self { run: play.newest_run, ..self.clone() }
    }

    /// Notes that the program has started. A new play may now replace an old one, as soon as it has a tick.
    pub fn note_start(&self) -> Result<()> {
        let mut play = lock(&self.play);
        play.has_started = true;
        play.publish_if_due()
    }

    /// Writes the last calls of `respond`, and removes the draft of a play that never replaced the old one. The tick
    /// thread cannot be left to do this, since the program may exit without waiting for it.
    pub fn note_end(&self) {
        let mut play = lock(&self.play);
        if play.draft.is_some() || play.file.is_none() || !play.last_line.is_empty() {
            play.end_run();
        }
    }

    pub(super) fn sink(&self) -> Sink {
        if is_stream(&self.path) { Sink::Stream(self.path.clone(), None) } else { Sink::File(self.clone()) }
    }

    /// Calls `act` on the shared file, unless a later run has begun.
    fn with_play(&self, act: impl FnOnce(&mut PlayFile) -> Result<()>) -> Result<()> {
        let mut play = lock(&self.play);
        if play.newest_run == self.run { act(&mut play) } else { Ok(()) }
    }
}

impl PlayFile {
    fn end_run(&mut self) {
        let last_line = std::mem::take(&mut self.last_line);
        if let Some(file) = self.file.as_mut().filter(|_| !last_line.is_empty())
            && let Err(error) = file.write_all(&[&last_line[..], b"]}\n"].concat())
        {
            log::warn!("the last input was not written: {error}");
        }
        self.newest_run += 1;
        self.file = None;
        self.draft = None;
        self.has_ticked = false;
    }

    fn write(&mut self, bytes: &[u8], path: &Path, guard: &Guard) -> Result<()> {
        self.last_line.clear();
        let file = match self.file.take() {
            Some(file) => file,
            None => self.open(path, guard)?,
        };
        self.file.insert(file).write_all(bytes).map_err(cannot_write(path))
    }

    fn open(&mut self, path: &Path, guard: &Guard) -> Result<File> {
        if fs::metadata(path).is_ok_and(|old| old.len() > 0) {
            let (draft, file) = Draft::create(path, guard)?;
            self.draft = Some(draft);
            return Ok(file);
        }
        // A missing or empty file is written in place, with no draft. There is nothing to lose, and a reader may have
        // the empty file open already.
        guard.check_is_no_input(path)?;
        self.holds_own_play = true;
        File::create(path).map_err(cannot_write(path))
    }

    /// Renames the draft into place once the program has started and the run has ticked. An earlier play of this same
    /// program moves to a numbered name. The file stays open, so later lines reach the path at once and survive a crash.
    fn publish_if_due(&mut self) -> Result<()> {
        if !self.has_started || !self.has_ticked {
            return Ok(());
        }
        let Some(draft) = self.draft.take() else { return Ok(()) };
        if std::mem::replace(&mut self.holds_own_play, true) && draft.target().exists() {
            fs::rename(draft.target(), free_name(draft.target(), "-")).map_err(cannot_write(draft.name()))?;
        }
        draft.commit()
    }
}

/// The destination of one run's lines.
pub(super) enum Sink {
    /// A pipe or a device. It is not opened until the first line, because opening a named pipe waits for its reader.
    Stream(PathBuf, Option<Box<dyn Write>>),
    File(InputOut),
}

impl Sink {
    /// Opens the destination if it is a file, so that a path that cannot be written is an error at the start.
    pub fn begin(&mut self) -> Result<()> {
        if let Self::File(_) = self { self.send(b"") } else { Ok(()) }
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::File(out) => out.with_play(|play| play.write(bytes, &out.path, &out.guard)),
            Self::Stream(path, stream) => match send_to_stream(path, stream, bytes) {
                // The run goes on after its reader has gone, and drops its lines.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                    *stream = Some(Box::new(io::sink()));
                    Ok(())
                }
                sent => sent.map_err(cannot_write(path)),
            },
        }
    }

    /// Gives a file the JSON of a call of `respond`, to write if the line of `tick` never comes. A stream gets no such
    /// line, since its reader would answer it.
    pub fn keep_call(&self, tick: u32, call: &[u8]) -> Result<()> {
        let Self::File(out) = self else { return Ok(()) };
        out.with_play(|play| {
            let lead = if play.last_line.is_empty() { format!("{{\"tick\":{tick},\"between\":[") } else { ",".into() };
            play.last_line.extend([lead.as_bytes(), call].concat());
            Ok(())
        })
    }

    /// Notes that the tick of the last line has run without a fault.
    pub fn note_tick(&self) -> Result<()> {
        let Self::File(out) = self else { return Ok(()) };
        out.with_play(|play| {
            play.has_ticked = true;
            play.publish_if_due()
        })
    }
}

fn send_to_stream(path: &Path, stream: &mut Option<Box<dyn Write>>, bytes: &[u8]) -> io::Result<()> {
    let stream = match stream {
        Some(stream) => stream,
        none if path == "-" => none.insert(Box::new(io::stdout())),
        none => none.insert(Box::new(File::options().append(true).open(path)?)),
    };
    stream.write_all(bytes).and_then(|()| stream.flush())
}

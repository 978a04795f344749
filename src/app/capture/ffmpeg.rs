//! An `ffmpeg` process that reads from a pipe.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use crate::lock::lock;

/// The processes that are running, so that a signal handler can kill them.
static RUNNING: Mutex<Vec<Weak<Mutex<Child>>>> = Mutex::new(Vec::new());

/// A running `ffmpeg`. Dropping this value kills the process.
pub struct Ffmpeg {
    child: Arc<Mutex<Child>>,
    input: Option<ChildStdin>,
    /// The process's standard error. It is a file, since a pipe that nobody reads would fill and block ffmpeg.
    complaints: File,
}

impl Ffmpeg {
    pub fn spawn(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let complaints = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error"]).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(complaints.try_clone()?);
        // ffmpeg gets a process group of its own. In this program's group it would heed the terminal's signals, even
        // those that this program ignores.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut running = lock(&RUNNING);
        let mut child = command.spawn()?;
        let input = child.stdin.take();
        let child = Arc::new(Mutex::new(child));
        running.retain(|child| child.strong_count() > 0);
        running.push(Arc::downgrade(&child));
        Ok(Self { child, input, complaints })
    }

    /// Writes bytes to the process's standard input.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let sent = self.input.as_mut().map_or(Ok(()), |pipe| pipe.write_all(bytes));
        // If the write fails, the error is ffmpeg's own message, which explains more than a broken pipe does.
        sent.or_else(|_| self.wait().and(Err(io::Error::other("ffmpeg stopped early"))))
    }

    /// Closes the process's input, and waits for the process to end.
    pub fn wait(&mut self) -> io::Result<()> {
        self.input = None;
        // Polling leaves the lock free, so that a signal handler can kill the process meanwhile.
        let status = loop {
            if let Some(status) = lock(&self.child).try_wait()? {
                break status;
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        let mut complaints = Vec::new();
        self.complaints.rewind()?;
        (&self.complaints).take(4096).read_to_end(&mut complaints)?;
        // Any message counts as a failure, since some versions of ffmpeg report a full disk and still exit with 0.
        if status.success() && complaints.is_empty() {
            return Ok(());
        }
        let message = format!("ffmpeg failed ({status})\n{}", String::from_utf8_lossy(&complaints));
        Err(io::Error::other(message.trim_end()))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        kill(&self.child);
    }
}

/// Kills every `ffmpeg` that this program has started.
pub fn kill_ffmpeg() {
    for child in lock(&RUNNING).iter().filter_map(Weak::upgrade) {
        kill(&child);
    }
}

/// Kills a process and waits for it. A process that has already ended is left alone.
fn kill(child: &Mutex<Child>) {
    let mut child = lock(child);
    _ = child.kill().and_then(|()| child.wait());
}

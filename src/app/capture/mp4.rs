//! An H.264 video, encoded by `ffmpeg` from a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::sink::Sink;
use crate::app::draft::{Draft, cannot_write};
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// Players want even sides and 4:2:0, and guess the colour space unless it is stated.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
                        -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
                        -crf 18 -movflags +faststart -f mp4 -y";

pub struct Mp4 {
    /// First, so that it has stopped before its file is removed.
    ffmpeg: Ffmpeg,
    draft: Draft,
}

impl Mp4 {
    pub fn create(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        let (draft, _) = Draft::create(path)?;
        let complaints = tempfile::tempfile().map_err(cannot_write(path))?;
        let child = Command::new("ffmpeg")
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{width}x{height}"), "-framerate", &fps.to_string(), "-i", "-"])
            .args(ENCODING.split_whitespace())
            // It is absolute, so it cannot be taken for an option or an address.
            .arg(draft.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone().map_err(cannot_write(path))?)
            .spawn()
            .map_err(|error| {
                let advice =
                    "Install it (on Debian and Ubuntu, `sudo apt install ffmpeg`), or record a .gif or a folder";
                Error::new(ErrorKind::File, format!("cannot run ffmpeg: {error}.\n{advice}")).at(path.display())
            })?;
        Ok(Self { ffmpeg: Ffmpeg { child, complaints }, draft })
    }
}

impl Sink for Mp4 {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        let sent = self.ffmpeg.child.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(picture.pixels()));
        // What ffmpeg says explains more than a broken pipe does.
        sent.or_else(|_| self.ffmpeg.wait().and(Err(io::Error::other("ffmpeg stopped early"))))
            .map_err(cannot_write(self.draft.name()))
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.ffmpeg.wait().map_err(cannot_write(self.draft.name()))?;
        self.draft.commit()
    }
}

struct Ffmpeg {
    child: Child,
    /// A file, since a pipe that nobody reads would fill and stop it.
    complaints: File,
}

impl Ffmpeg {
    /// Closes its input and waits for it to end.
    fn wait(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        let mut said = Vec::new();
        self.complaints.rewind()?;
        (&self.complaints).take(4096).read_to_end(&mut said)?;
        // Some versions report a full disk and still exit with 0.
        if status.success() && said.is_empty() {
            return Ok(());
        }
        let message = format!("ffmpeg failed ({status})\n{}", String::from_utf8_lossy(&said));
        Err(io::Error::other(message.trim_end()))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Neither does anything once it has ended by itself.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

//! An H.264 video with any sound in AAC, encoded by `ffmpeg`.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::ffmpeg::Ffmpeg;
use super::sink::Sink;
use super::soundtrack::SAMPLE_RATE;
use crate::app::interrupt;
use crate::output::{Draft, Guard, cannot_write};
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// The H.264 encoders to try, best first: those in software, then the system's own, then each GPU maker's.
const ENCODERS: [&str; 7] =
    ["libx264", "libopenh264", "h264_videotoolbox", "h264_mf", "h264_nvenc", "h264_amf", "h264_qsv"];
/// The options for colour. Players want even sides and 4:2:0, and guess the colour space unless it is stated. Newer
/// versions of ffmpeg take that from the frames and older ones from the options, so both have it.
const COLOR: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,\
                     setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
                     -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
/// The bit rate for an encoder that has no constant-quality mode.
const BITS_PER_PIXEL: f64 = 0.25;
const SOUND_BIT_RATE: u32 = 256_000;

pub struct Mp4 {
    /// This field comes first, so that ffmpeg has stopped before the draft's file is removed.
    ffmpeg: Ffmpeg,
    draft: Draft,
    guard: Guard,
    sound: Option<File>,
}

impl Mp4 {
    pub fn create(path: &Path, size: [u32; 2], fps: f64, guard: &Guard) -> Result<Self> {
        let (draft, _) = Draft::create(path, guard)?;
        let encoder = working_encoder(size, fps).map_err(|error| error.at(path.display()))?;
        let options = options(encoder, size, fps) + " -movflags +faststart -f mp4 -y";
        // The path is absolute, so it cannot be taken for an option or an address.
        let arguments = options.split(' ').map(OsStr::new).chain([draft.path().as_os_str()]);
        Ok(Self {
            ffmpeg: Ffmpeg::spawn(arguments).map_err(cannot_write(path))?,
            draft,
            guard: guard.clone(),
            sound: None,
        })
    }

    /// Writes the finished video and the sound's samples to `path`. The video is copied, and not encoded again.
    fn join(&self, samples: File, path: &Path) -> io::Result<()> {
        let options = format!(
            "-f f32le -ar {SAMPLE_RATE} -ac 2 -i - -c:v copy -c:a aac -b:a {SOUND_BIT_RATE} -movflags +faststart -f mp4 -y"
        );
        let video = [OsStr::new("-i"), self.draft.path().as_os_str()];
        let mut ffmpeg =
            Ffmpeg::spawn(video.into_iter().chain(options.split(' ').map(OsStr::new)).chain([path.as_os_str()]))?;
        let mut samples = BufReader::new(samples);
        while let bytes @ [_, ..] = samples.fill_buf()? {
            let length = bytes.len();
            ffmpeg.send(bytes)?;
            samples.consume(length);
        }
        ffmpeg.wait()
    }

    /// Returns the error to report. Ctrl-C kills ffmpeg, which then only seems to have failed.
    fn failure(&self, error: io::Error) -> Error {
        interrupt::check().err().unwrap_or_else(|| cannot_write(self.draft.name())(error))
    }
}

impl Sink for Mp4 {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        self.ffmpeg.send(picture.pixels()).map_err(|error| self.failure(error))
    }

    fn add_sound(&mut self, samples: File) {
        self.sound = Some(samples);
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.ffmpeg.wait().map_err(|error| self.failure(error))?;
        let Some(samples) = self.sound.take() else { return self.draft.commit() };
        let (joined, _) = Draft::create(self.draft.name(), &self.guard)?;
        self.join(samples, joined.path()).map_err(|error| self.failure(error))?;
        joined.commit()
    }
}

/// Returns the first encoder that can encode a trial frame. The trial is needed, since ffmpeg also lists encoders for
/// hardware that is not there.
fn working_encoder(size: [u32; 2], fps: f64) -> Result<&'static str> {
    let black = vec![0; 4 * size[0] as usize * size[1] as usize];
    let mut first_failure = None;
    for encoder in ENCODERS {
        let trial = options(encoder, size, fps) + " -f null -";
        let mut ffmpeg =
            Ffmpeg::spawn(trial.split(' ')).map_err(|error| advised(format!("cannot run ffmpeg: {error}")))?;
        let tried = ffmpeg.send(&black).and_then(|()| ffmpeg.wait());
        interrupt::check()?;
        match tried {
            Ok(()) => return Ok(encoder),
            Err(error) => first_failure = first_failure.or(Some(error)),
        }
    }
    let failure = first_failure.as_ref().map(io::Error::to_string).unwrap_or_default();
    Err(advised(format!("ffmpeg has no H.264 encoder that works. With {}, {failure}", ENCODERS[0])))
}

/// Makes an error that also says how to get a working ffmpeg.
fn advised(cause: String) -> Error {
    let install = match std::env::consts::OS {
        "windows" => "`winget install Gyan.FFmpeg`",
        "macos" => "with Homebrew, `brew install ffmpeg`",
        _ => "on Debian and Ubuntu, `sudo apt install ffmpeg`",
    };
    let advice = format!("Install ffmpeg with libx264 ({install}), or record a .gif or a folder");
    Error::new(ErrorKind::File, format!("{cause}\n{advice}"))
}

/// Returns ffmpeg's options for reading raw frames from a pipe and encoding them.
fn options(encoder: &str, [width, height]: [u32; 2], fps: f64) -> String {
    let bit_rate = (BITS_PER_PIXEL * f64::from(width * height) * fps).clamp(1e6, 2e8).round();
    let quality = if encoder == "libx264" { "-crf 18".to_owned() } else { format!("-b:v {bit_rate}") };
    let input = format!("-f rawvideo -pixel_format rgba -video_size {width}x{height} -framerate {fps} -i -");
    format!("{input} {COLOR} -c:v {encoder} {quality}")
}

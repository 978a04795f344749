//! The sound device. A thread of its own opens it, so that no frame waits for that.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig, SupportedBufferSize,
};

use crate::audio::{Cue, LiveMix};
use crate::terminal::warn_once;

/// The frames that the device is asked to take at a time, which is 11 ms at 48 kHz.
const BUFFER_FRAMES: u32 = 512;
/// A file or a null device has no clock, and takes sound as fast as it is mixed. A device is taken to be of that kind once
/// it is this far ahead of twice the real time.
const IMPOSSIBLE_LEAD: Duration = Duration::from_millis(500);

/// The handle of the device. Dropping it closes the device.
pub struct Speaker {
    cues: Sender<(Cue, Instant)>,
    /// The thread keeps the device open for as long as this lives.
    _open: Sender<()>,
}

impl Speaker {
    /// Starts to open the default device. If that fails there is one warning, and cues are dropped.
    pub fn open() -> Self {
        let (cues, received) = channel();
        let (open, closed) = channel();
        let play = move || match open_stream(received) {
            Ok(_stream) => _ = closed.recv(),
            Err(error) => {
                log::info!("{error}");
                log::warn!("no sound device could be opened, so there is no sound");
            }
        };
        if let Err(error) = std::thread::Builder::new().name("speaker".into()).spawn(play) {
            log::warn!("cannot start a thread, so there is no sound: {error}");
        }
        Self { cues, _open: open }
    }

    pub fn cue(&self, cue: Cue) {
        _ = self.cues.send((cue, Instant::now()));
    }
}

fn open_stream(cues: Receiver<(Cue, Instant)>) -> Result<Stream, cpal::Error> {
    // ALSA would print a dozen lines of its own about a missing device. This collects them, on this thread alone.
    #[cfg(target_os = "linux")]
    let _complaints = alsa::Output::local_error_handler();
    let device = cpal::default_host().default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let supported = device.default_output_config()?;
    let buffer_size = match *supported.buffer_size() {
        SupportedBufferSize::Range { min, max } => BufferSize::Fixed(BUFFER_FRAMES.max(min).min(max)),
        SupportedBufferSize::Unknown => BufferSize::Default,
    };
    let config = StreamConfig { buffer_size, ..supported.config() };
    let stream = match supported.sample_format() {
        SampleFormat::I16 => build::<i16>(&device, config, cues),
        SampleFormat::I24 => build::<cpal::I24>(&device, config, cues),
        SampleFormat::I32 => build::<i32>(&device, config, cues),
        _ => build::<f32>(&device, config, cues),
    }?;
    stream.play()?;
    log::debug!(target: "inbetween::frames", "the sound device is open, at {} Hz", config.sample_rate);
    Ok(stream)
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    cues: Receiver<(Cue, Instant)>,
) -> Result<Stream, cpal::Error> {
    let channels = usize::from(config.channels).max(1);
    let mut mix = LiveMix::new(config.sample_rate);
    let mut governor = Governor::new();
    let fill = move |samples: &mut [T], _: &cpal::OutputCallbackInfo| {
        governor.wait_for((samples.len() / channels) as f64 / f64::from(config.sample_rate));
        for (cue, sent) in cues.try_iter() {
            mix.cue(cue, sent.elapsed().as_secs_f64());
        }
        for speakers in samples.chunks_exact_mut(channels) {
            let frame = mix.next_frame();
            let levels = if channels == 1 { [frame.element_sum() / 2.0; 2] } else { frame.to_array() };
            speakers.fill(T::EQUILIBRIUM);
            speakers.iter_mut().zip(levels).for_each(|(sample, level)| *sample = T::from_sample(level));
        }
    };
    let report = |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => log::info!("{error}"),
        _ => warn_once(format!("the sound device failed: {error}")),
    };
    device.build_output_stream(config, fill, report, None)
}

/// Holds a device that has no clock to real time. It would otherwise take sound as fast as a core can mix it.
struct Governor {
    start: Instant,
    /// The length of the sound that the device has taken since `start`.
    taken: Duration,
    is_needed: bool,
}

impl Governor {
    fn new() -> Self {
        Self { start: Instant::now(), taken: Duration::ZERO, is_needed: false }
    }

    /// Waits, if need be, until the device is due to take this many more seconds.
    fn wait_for(&mut self, seconds: f64) {
        if self.is_needed {
            std::thread::sleep(self.taken.saturating_sub(self.start.elapsed()));
        } else if self.taken > 2 * self.start.elapsed() + IMPOSSIBLE_LEAD {
            *self = Self { is_needed: true, ..Self::new() };
        }
        self.taken += Duration::from_secs_f64(seconds);
    }
}

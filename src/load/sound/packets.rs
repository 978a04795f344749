//! Splits a sound's file into its packets, and checks that none is missing.

use std::io::{self, Cursor};
use std::sync::Arc;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::damaged;
use super::stream::Stream;
use crate::keys::check_range;
use crate::scene::{SampleReader, Samples};
use crate::{Error, ErrorKind, Result, limits};

/// A WAV that states this many frames has more than a file within the limit could hold in stereo.
const OPEN_ENDED_FRAMES: u64 = 1 << 27;
/// Encoders and editors differ by a packet or two in the length that they state for Vorbis and MP3.
const LOSSY_SLACK: u64 = 2304;

/// A whole sound, still compressed. Any part of it can be found at once, and decoded to the same samples.
pub struct Packets {
    codec: AudioCodecParameters,
    /// The packets in order, each with the index of its first frame.
    pub list: Vec<(usize, Packet)>,
    pub rate: u32,
    /// The number of frames, which is at least one.
    pub length: usize,
}

impl Packets {
    pub fn read(bytes: Vec<u8>) -> Result<Self> {
        let wav_frame_bytes = wav_frame_bytes(&bytes);
        let is_wav = wav_frame_bytes.is_some();
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), MediaSourceStreamOptions::default());
        let probe = symphonia::default::get_probe();
        let mut file = probe
            .probe(&Hint::new(), source, FormatOptions::default(), MetadataOptions::default())
            .map_err(error_of)?;
        let track = file.default_track(TrackType::Audio).ok_or_else(unknown_format)?.clone();
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unknown_format)?.clone();
        let rate = codec.sample_rate.unwrap_or(0);
        check_range(rate, limits::SAMPLE_RATE)
            .map_err(|error| error.reworded(format!("its sample rate of {error}")))?;
        let mut packets = Self { codec, list: Vec::new(), rate, length: 0 };
        packets.decoder()?;
        let stated_length = match track.num_frames {
            // An MP3 with no header from its encoder states no length, and symphonia guesses one from the file's size.
            Some(_) if packets.codec.codec == CODEC_ID_MP3 && track.delay.is_none() => None,
            // A program that writes a WAV to a pipe cannot know its length, and states the greatest possible.
            Some(frames) if is_wav && frames >= OPEN_ENDED_FRAMES => None,
            stated => stated,
        };
        match packets.add_all(&mut *file, track.id, stated_length.is_some()) {
            Err(Fault::IoError(_)) if is_wav && stated_length.is_none() => {}
            outcome => outcome.map_err(error_of)?,
        }
        // The reader gives a WAV's last packet a full length, even if the file ends within it.
        if let Some((frame_bytes, (start, last))) = wav_frame_bytes.zip(packets.list.last_mut()) {
            let frames = (last.data.len() / frame_bytes).min(last.dur.get() as usize);
            last.dur = Duration::new(frames as u64);
            last.data = last.data[..frames * frame_bytes].into();
            packets.length = *start + frames;
        }
        packets.check_length(stated_length)?;
        Ok(packets)
    }

    /// Adds a track's packets, until the file ends or they are over a limit.
    fn add_all(&mut self, file: &mut dyn FormatReader, track: u32, has_length: bool) -> Result<(), Fault> {
        while !self.is_too_long()
            && let Some(mut packet) = file.next_packet()?
        {
            if packet.track_id != track {
                continue;
            }
            // symphonia 0.6.1 counts an MP3's trimmed frames in `dur`, and trims the end to a length that it has guessed.
            if self.codec.codec == CODEC_ID_MP3 {
                let decoded = Duration::new(if self.rate >= 32_000 { 1152 } else { 576 });
                packet.trim_end = if has_length { packet.trim_end } else { Duration::ZERO };
                packet.dur = decoded.saturating_sub(packet.trim_start).saturating_sub(packet.trim_end);
            }
            let start = self.length;
            self.length = start.saturating_add(packet.dur.get() as usize);
            self.list.push((start, packet));
        }
        Ok(())
    }

    fn is_too_long(&self) -> bool {
        self.length as u64 > limits::SOUND_SECONDS * u64::from(self.rate) || self.list.len() > limits::SOUND_PACKETS
    }

    /// Refuses a sound that is empty, too long, or shorter than its file states. symphonia skips damaged packets with no
    /// error, so a short length is the only sign of them.
    fn check_length(&self, stated: Option<u64>) -> Result<()> {
        let length = self.length as u64;
        if self.is_too_long() {
            let hours = limits::SOUND_SECONDS / 3600;
            let cause = format!("a sound may last {hours} hours at most, in {} packets", limits::SOUND_PACKETS);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let slack = if [CODEC_ID_VORBIS, CODEC_ID_MP3].contains(&self.codec.codec) { LOSSY_SLACK } else { 0 };
        // A file that states no length still gives each packet's time.
        let by_times = self.list.first().zip(self.list.last()).map(|((_, first), (_, last))| {
            let trimmed = first.trim_start.get() + last.trim_start.get();
            (first.pts.get().abs_diff(last.pts.get()) + last.dur.get()).saturating_sub(trimmed)
        });
        let by_times = by_times.filter(|_| self.codec.codec != CODEC_ID_MP3);
        if let Some(stated) = stated.max(by_times).filter(|&stated| stated > length + slack) {
            let [found, due] = [length, stated].map(|frames| self.seconds(frames));
            return Err(damaged(format_args!("it holds {found:.3} s of the {due:.3} s that it states")));
        }
        if length == 0 { Err(Error::new(ErrorKind::File, "the sound has no samples")) } else { Ok(()) }
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate)
    }

    pub fn decoder(&self) -> Result<Box<dyn AudioDecoder>> {
        symphonia::default::get_codecs()
            .make_audio_decoder(&self.codec, &AudioDecoderOptions::default())
            .map_err(error_of)
    }
}

impl Samples for Packets {
    fn reader(self: Arc<Self>) -> Box<dyn SampleReader> {
        Box::new(Stream::new(self))
    }

    fn bytes(&self) -> usize {
        size_of_val(self.list.as_slice()) + self.list.iter().map(|(_, packet)| packet.data.len()).sum::<usize>()
    }
}

/// Returns the bytes in each frame of a WAV file, or `None` for any other file.
fn wav_frame_bytes(file: &[u8]) -> Option<usize> {
    /// The offset of that number from the name of the format chunk.
    const OFFSET: usize = 20;
    let chunks = file.strip_prefix(b"RIFF")?;
    let number = chunks.get(memchr::memmem::find(chunks, b"fmt ")? + OFFSET..)?.first_chunk()?;
    Some(u16::from_le_bytes(*number).into()).filter(|&bytes| bytes > 0)
}

pub fn error_of(fault: Fault) -> Error {
    match fault {
        Fault::Unsupported(_) => unknown_format(),
        Fault::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => damaged("the file is cut short"),
        Fault::ResetRequired => Error::new(ErrorKind::File, "the file holds several sounds in a row; save it as one"),
        other => damaged(other),
    }
}

fn unknown_format() -> Error {
    Error::new(
        ErrorKind::File,
        "this is not a WAV of plain samples, an Ogg Vorbis, a FLAC or an MP3 file; Opus and AAC are not read",
    )
}

//! Tests the four formats against tones whose samples are known.

use std::f32::consts::TAU;
use std::io::Write;
use std::process::{Command, Stdio};

use super::*;
use crate::logic::tests::harness::assert_says;

const RATE: u32 = 44_100;

/// Returns a WAV file of 16-bit samples, with those of one frame together.
pub fn wav(rate: u32, channels: u16, samples: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let data =
        Vec::from_iter(samples.into_iter().flat_map(|sample| ((sample * 32_768.0).round() as i16).to_le_bytes()));
    let length = data.len() as u32;
    let [format, frame_bytes, bits] = [1, 2 * channels, 16].map(u16::to_le_bytes);
    let [size, header_size, rate, bytes_a_second] =
        [36 + length, 16, rate, 2 * rate * u32::from(channels)].map(u32::to_le_bytes);
    let header = [&format[..], &channels.to_le_bytes(), &rate, &bytes_a_second, &frame_bytes, &bits].concat();
    [&b"RIFF"[..], &size, b"WAVEfmt ", &header_size, &header, b"data", &length.to_le_bytes(), &data].concat()
}

/// A tone of 441 Hz on the left, and of 630 Hz on the right.
fn tones(frame: usize) -> Vec2 {
    Vec2::from([100, 70].map(|period| 0.5 * (TAU * (frame % period) as f32 / period as f32).sin()))
}

fn wav_of_tones(length: usize) -> Vec<u8> {
    wav(RATE, 2, (0..length).flat_map(|frame| tones(frame).to_array()))
}

fn encoded(wav: &[u8], name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut ffmpeg =
        Command::new("ffmpeg").args(["-v", "error", "-i", "-"]).arg(&path).stdin(Stdio::piped()).spawn().unwrap();
    ffmpeg.stdin.take().unwrap().write_all(wav).unwrap();
    assert!(ffmpeg.wait().unwrap().success());
    std::fs::read(path).unwrap()
}

fn frames_of(clip: &SoundClip, start: usize, count: usize) -> Vec<Vec2> {
    let mut frames = vec![Vec2::ZERO; count];
    Arc::clone(&clip.samples).reader().read(start, &mut frames);
    frames
}

#[test]
fn one_channel_goes_to_both_ears() {
    let clip = read(wav(8000, 1, [0.25, -0.5, 0.75])).unwrap();
    assert_eq!((clip.rate, clip.length), (8000, 3));
    assert_eq!(frames_of(&clip, 0, 3), [0.25, -0.5, 0.75].map(Vec2::splat));
}

#[test]
fn a_wav_that_was_written_to_a_pipe_is_read_to_its_end() {
    for stated in [u32::MAX, 0x7fff_f000] {
        let mut file = wav_of_tones(3000);
        file[4..8].copy_from_slice(&stated.saturating_add(36).to_le_bytes());
        file[40..44].copy_from_slice(&stated.to_le_bytes());
        assert_eq!(read(file).unwrap().length, 3000, "{stated:x}");
    }
}

#[test]
fn a_wav_that_is_empty_cut_short_or_no_sound_is_refused() {
    assert_says(read(wav(RATE, 1, [])), &["no samples"]);
    assert_says(read(wav(10, 1, [0.0])), &["sample rate of 10"]);
    assert_says(read(wav_of_tones(9000)[..20_000].to_vec()), &["damaged"]);
    assert_says(read(b"version = 1".repeat(99)), &["not a WAV"]);
    assert_says(read(Vec::new()), &["not a WAV"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn each_format_has_the_length_and_the_timing_of_its_source() {
    let length = 30_000;
    for (name, tolerance) in [("a.flac", 1e-4), ("a.ogg", 0.06), ("a.mp3", 0.06)] {
        let clip = read(encoded(&wav_of_tones(length), name)).unwrap();
        assert_eq!((clip.rate, clip.length), (RATE, length), "{name}");
        let frames = frames_of(&clip, 0, length);
        let errors = (200..length - 200).map(|index| frames[index].distance(tones(index)));
        let worst = errors.fold(0.0, f32::max);
        assert!(worst < tolerance, "{name} is off by {worst}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_compressed_sound_gives_the_same_samples_in_any_order() {
    for name in ["a.wav", "a.flac", "a.ogg", "a.mp3"] {
        let packets = Arc::new(Packets::read(encoded(&wav_of_tones(120_000), name)).unwrap());
        let mut whole = vec![Vec2::ZERO; packets.length];
        Stream::new(Arc::clone(&packets)).try_read(0, &mut whole).unwrap();
        let mut stream = Stream::new(packets);
        for start in [70_001, 70_200, 0, 119_700, 30_000, 29_999, 100_000] {
            let mut part = [Vec2::ZERO; 300];
            stream.try_read(start, &mut part).unwrap();
            assert!(part == whole[start..][..300], "{name} differs from {start}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_long_sound_stays_compressed() {
    let length = MOST_DECODED_FRAMES + 1;
    let file = encoded(&wav(RATE, 1, (0..length).map(|frame| tones(frame).x)), "a.ogg");
    let clip = read(file.clone()).unwrap();
    assert_eq!(clip.length, length);
    assert!(clip.samples.bytes() < file.len() + 64 * length / 128, "{}", clip.samples.bytes());
    assert!((frames_of(&clip, 1_000_025, 1)[0].x - 0.5).abs() < 0.05);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_compressed_sound_that_is_cut_short_or_has_a_hole_is_refused() {
    for name in ["a.flac", "a.ogg", "a.mp3"] {
        let file = encoded(&wav_of_tones(200_000), name);
        assert_says(read(file[..file.len() * 3 / 4].to_vec()), &["damaged"]);
        let mut holed = file.clone();
        holed[file.len() * 3 / 5..][..2000].fill(0);
        assert_says(read(holed), &["damaged"]);
    }
}

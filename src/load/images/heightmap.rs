//! Heightmaps, as sixteen bits a sample.

use std::io::Cursor;

use image::{ImageBuffer, ImageFormat, Luma};
use tiff::decoder::{Decoder, DecodingResult, Limits};

use super::{check_size, decode, malformed, unreadable};
use crate::limits::IMAGE_SIZE;
use crate::{Error, ErrorKind, Result};

pub type Heightmap = ImageBuffer<Luma<u16>, Vec<u16>>;

/// Elevation models mark a gap with −9999 or less, or with the largest float.
const ELEVATIONS: std::ops::Range<f64> = -9998.0..1e9;

pub fn heightmap(file: Vec<u8>) -> Result<Heightmap> {
    let is_big_tiff = file.starts_with(b"II+\0") || file.starts_with(b"MM\0+");
    match image::guess_format(&file) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => Ok(decode(&file)?.into_luma16()),
        Ok(ImageFormat::Tiff) => tiff(&file),
        _ if is_big_tiff => tiff(&file),
        _ => Err(Error::new(ErrorKind::File, "not a PNG, TIFF, JPEG or WebP image; name raw heights .r16 or .raw")),
    }
}

/// A square of little-endian samples, with no header.
pub fn raw_heightmap(file: Vec<u8>) -> Result<Heightmap> {
    let side = (file.len() / 2).isqrt();
    let samples = file.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect();
    let square = Heightmap::from_raw(side as u32, side as u32, samples);
    square
        .filter(|_| side > 0 && 2 * side * side == file.len())
        .ok_or_else(|| Error::new(ErrorKind::File, format!("{} bytes are not a square of 16-bit heights", file.len())))
}

fn tiff(file: &[u8]) -> Result<Heightmap> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 30, file.len().max(1 << 20));
    let mut decoder = Decoder::new(Cursor::new(file)).map_err(unreadable)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(unreadable)?;
    check_size((width, height), IMAGE_SIZE)?;
    let count = width as usize * height as usize;
    let samples = match decoder.read_image().map_err(unreadable)? {
        DecodingResult::U8(samples) => first_channel(&samples, count).map(|level| u16::from(level) * 257).collect(),
        DecodingResult::U16(samples) => first_channel(&samples, count).collect(),
        DecodingResult::I16(samples) => stretched(first_channel(&samples, count).map(f64::from)),
        DecodingResult::I32(samples) => stretched(first_channel(&samples, count).map(f64::from)),
        DecodingResult::F32(samples) => stretched(first_channel(&samples, count).map(f64::from)),
        DecodingResult::F64(samples) => stretched(first_channel(&samples, count)),
        _ => Vec::new(),
    };
    Heightmap::from_raw(width, height, samples)
        .ok_or_else(|| malformed("a TIFF's heights must be 8- or 16-bit, signed 32-bit, or floats"))
}

fn first_channel<T: Copy>(samples: &[T], pixels: usize) -> impl Iterator<Item = T> + Clone {
    samples.iter().copied().step_by((samples.len() / pixels).max(1))
}

/// Elevations go from the lowest to the highest, unless they are all fractions already. A gap is lowest.
fn stretched(heights: impl Iterator<Item = f64> + Clone) -> Vec<u16> {
    let known = heights.clone().filter(|height| ELEVATIONS.contains(height));
    let (low, high) = known.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)));
    let (low, span) = if low >= 0.0 && high <= 1.0 { (0.0, 1.0) } else { (low, high - low) };
    let level = |height: f64| ((height - low) / span * f64::from(u16::MAX)).round() as u16;
    heights.map(|height| if ELEVATIONS.contains(&height) { level(height) } else { 0 }).collect()
}

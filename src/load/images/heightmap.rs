//! Decodes heightmaps to sixteen bits a sample.

use image::{ImageBuffer, ImageFormat, Luma};

use super::{decode, tiff};
use crate::{Error, ErrorKind, Result};

pub type Heightmap = ImageBuffer<Luma<u16>, Vec<u16>>;

pub fn heightmap(file: Vec<u8>) -> Result<Heightmap> {
    let is_big_tiff = file.starts_with(b"II+\0") || file.starts_with(b"MM\0+");
    match image::guess_format(&file) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => Ok(decode(&file)?.into_luma16()),
        Ok(ImageFormat::Tiff) => tiff::heightmap(&file),
        _ if is_big_tiff => tiff::heightmap(&file),
        _ => Err(Error::new(ErrorKind::File, "not a PNG, TIFF, JPEG or WebP image; name raw heights .r16 or .raw")),
    }
}

/// Decodes a square of little-endian 16-bit samples with no header.
pub fn raw_heightmap(file: Vec<u8>) -> Result<Heightmap> {
    let side = (file.len() / 2).isqrt();
    let samples = file.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect();
    match Heightmap::from_raw(side as u32, side as u32, samples) {
        Some(square) if side > 0 && 2 * side * side == file.len() => Ok(square),
        _ => Err(Error::new(ErrorKind::File, format!("{} bytes are not a square of 16-bit heights", file.len()))),
    }
}

//! Pictures in memory: textures, drawn frames and panoramas.

use std::fmt;
use std::io::Cursor;

use half::f16;
use image::{ImageFormat, RgbaImage};

use super::AssetId;
use crate::{Error, ErrorKind, Result, limits};

/// A picture: four bytes a pixel, of sRGB red, green and blue and straight alpha, with the top row first.
#[derive(Clone)]
pub struct Image {
    pub(crate) id: AssetId,
    /// A model's map may take them as linear.
    pub(crate) pixels: RgbaImage,
}

impl Image {
    /// A picture of this width and height, each from 1 to 8,192.
    pub fn new(size: [u32; 2], pixels: impl Into<Vec<u8>>) -> Result<Self> {
        check_size(size)?;
        let ([width, height], pixels) = (size, pixels.into());
        let (given, due) = (pixels.len(), 4 * width as usize * height as usize);
        let pixels = RgbaImage::from_raw(width, height, pixels).filter(|_| given == due);
        let ragged = || Error::bad_value(format!("a picture of {width}x{height} has {due} bytes, not {given}"));
        pixels.map(Self::from_rgba).ok_or_else(ragged)
    }

    pub(crate) fn from_rgba(pixels: RgbaImage) -> Self {
        Self { id: AssetId::unique(), pixels }
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.pixels.dimensions().into()
    }

    /// Its bytes, row after row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The contents of a PNG file of it.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut png = Cursor::new(Vec::new());
        self.pixels.write_to(&mut png, ImageFormat::Png).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        Ok(png.into_inner())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("size", &self.size()).finish_non_exhaustive()
    }
}

pub fn check_size([width, height]: [u32; 2]) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
        let cause =
            format!("a picture's sides go from 1 to {} pixels, and this is {width}x{height}", limits::TEXTURE_SIDE);
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(())
}

/// Finite, non-negative linear radiance in an equirectangular layout.
#[derive(Debug)]
pub struct Panorama {
    pub id: AssetId,
    pub size: [u32; 2],
    /// As the GPU holds them, so that a frame has only to copy them.
    pub texels: Vec<[f16; 4]>,
}

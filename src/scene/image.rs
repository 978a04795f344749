//! Pictures in memory: textures and drawn frames.

use std::fmt;
use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, RgbaImage};

use crate::id::AssetId;
use crate::weight::weigh_fields;
use crate::{Error, ErrorKind, Result, limits};

/// A picture: four bytes a pixel, of sRGB red, green and blue and straight alpha, with the top row first.
#[derive(Clone)]
pub struct Image {
    pub(crate) id: AssetId,
    /// A model's map may take them as linear.
    pub(crate) pixels: RgbaImage,
    /// In place of `pixels`, in a texture that never leaves the crate.
    pub(crate) blocks: Option<Box<Blocks>>,
}

weigh_fields!(Image { uploaded: [pixels, blocks], inline: [id] });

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
        Self { id: AssetId::unique(), pixels, blocks: None }
    }

    pub(crate) fn from_blocks(blocks: Blocks) -> Self {
        Self { blocks: Some(Box::new(blocks)), ..Self::from_rgba(RgbaImage::default()) }
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.blocks.as_ref().map_or(self.pixels.dimensions().into(), |blocks| blocks.size)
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

/// A texture that stays compressed on the GPU.
#[derive(Clone)]
pub struct Blocks {
    pub size: [u32; 2],
    /// Of BC7, finest first.
    pub levels: Vec<Vec<u8>>,
    pub has_alpha: bool,
    /// The KTX2 file that they were made from.
    pub file: Vec<u8>,
}

weigh_fields!(Blocks { heap: [levels, file], inline: [size, has_alpha] });

impl Blocks {
    /// The finest level at four bytes a pixel, for an adapter that has no use for BC7.
    pub fn unpacked(&self) -> Vec<u8> {
        let basis = Transcoder::new(&self.file);
        let pixels = basis.and_then(|basis| basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
        pixels.unwrap_or_else(|_| vec![u8::MAX; 4 * self.size[0] as usize * self.size[1] as usize])
    }
}

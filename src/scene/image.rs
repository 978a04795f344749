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
    /// The pixels. A model's data maps, such as a normal map, read them as linear and not as sRGB.
    pub(crate) pixels: RgbaImage,
    /// The compressed data that replaces `pixels`. An image that has it is never handed to a user of the library.
    pub(crate) blocks: Option<Box<Blocks>>,
    /// The mipmaps from level 1 on, if they are not simply `pixels` made smaller. Only a map's patch has them.
    pub(crate) mipmaps: Vec<RgbaImage>,
}

weigh_fields!(Image { uploaded: [pixels, blocks, mipmaps], inline: [id] });

impl Image {
    /// Makes a picture of this width and height, each from 1 to 8,192.
    pub fn new(size: [u32; 2], pixels: impl Into<Vec<u8>>) -> Result<Self> {
        check_size(size)?;
        let [width, height] = size;
        let pixels = pixels.into();
        let given = pixels.len();
        let due = 4 * width as usize * height as usize;
        match RgbaImage::from_raw(width, height, pixels) {
            Some(pixels) if given == due => Ok(Self::from_rgba(pixels)),
            _ => Err(Error::bad_value(format!("a picture of {width}x{height} has {due} bytes, not {given}"))),
        }
    }

    pub(crate) fn from_rgba(pixels: RgbaImage) -> Self {
        Self { id: AssetId::unique(), pixels, blocks: None, mipmaps: Vec::new() }
    }

    pub(crate) fn from_blocks(blocks: Blocks) -> Self {
        Self { blocks: Some(Box::new(blocks)), ..Self::from_rgba(RgbaImage::default()) }
    }

    /// Returns the picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.blocks.as_ref().map_or(self.pixels.dimensions().into(), |blocks| blocks.size)
    }

    /// Returns the picture's bytes, row after row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Encodes the picture as the contents of a PNG file.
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

/// Refuses a size that is empty or larger than a texture can be.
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
    /// The BC7 blocks of each mip level, starting with the largest.
    pub levels: Vec<Vec<u8>>,
    pub has_alpha: bool,
    /// The KTX2 file that the blocks were transcoded from.
    pub file: Vec<u8>,
}

weigh_fields!(Blocks { heap: [levels, file], inline: [size, has_alpha] });

impl Blocks {
    /// Decodes the largest mip level to RGBA, for an adapter that cannot sample BC7.
    pub fn unpacked(&self) -> Vec<u8> {
        let basis = Transcoder::new(&self.file);
        let pixels = basis.and_then(|basis| basis.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
        pixels.unwrap_or_else(|_| vec![u8::MAX; 4 * self.size[0] as usize * self.size[1] as usize])
    }
}

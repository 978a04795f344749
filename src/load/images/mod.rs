//! Reads textures, heightmaps and panoramas. A format is recognised by the file's contents, except that a raw heightmap
//! is known by its extension. An image's size is checked before its pixels are decoded.

mod box_filter;
mod heightmap;
mod holes;
mod ktx2;
mod openexr;
mod panorama;
mod suns;
#[cfg(test)]
mod tests;
mod tiff;

use std::fmt::Display;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

pub use self::heightmap::{Heightmap, heightmap, raw_heightmap};
pub use self::panorama::measure_panorama;
use super::memory::Measured;
use crate::limits::{ICON_SIDE, IMAGE_SIZE, TEXTURE_SIDE};
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// Reads a texture's header. Also returns a warning if the texture will be scaled down.
pub fn measure_texture(file: Vec<u8>) -> Result<(Measured<Image>, Option<String>)> {
    let is_ktx2 = file.starts_with(ktx2::MAGIC);
    let (width, height) = if is_ktx2 { ktx2::size(&file)? } else { open(&file)?.dimensions() };
    let [kept_width, kept_height] = fitted((width, height), TEXTURE_SIDE);
    let warning = (width.max(height) > TEXTURE_SIDE)
        .then(|| format!("the image is {width}x{height}, and is scaled down to {kept_width}x{kept_height}"));
    let decode = move || if is_ktx2 { ktx2::texture(file) } else { decode(&file).map(texture) };
    Ok((Measured { bytes: 4 * kept_width as usize * kept_height as usize, decode: Box::new(decode) }, warning))
}

/// Decodes a picture or a tile of a map, whose sides may be at most `most`.
#[cfg(feature = "maps")]
pub fn picture(bytes: &[u8], most: [u32; 2]) -> Result<image::RgbaImage> {
    use ImageFormat::{Jpeg, Png, Tiff, WebP};
    let Ok(format @ (Png | Jpeg | WebP | Tiff)) = image::guess_format(bytes) else {
        return Err(Error::new(ErrorKind::File, "not a PNG, JPEG, WebP or TIFF image"));
    };
    // The decoder fills the rest of a JPEG that is cut off with grey.
    if format == Jpeg && memchr::memmem::rfind(bytes, &[0xff, 0xd9]) < memchr::memmem::rfind(bytes, &[0xff, 0xda]) {
        return Err(Error::new(ErrorKind::File, "the JPEG image is cut off"));
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    check_size(decoder.dimensions(), most)?;
    DynamicImage::from_decoder(decoder).map(DynamicImage::into_rgba8).map_err(unreadable)
}

/// Decodes a window's icon, and scales it down to the largest size that desktops show.
pub fn icon(bytes: &[u8]) -> Result<image::RgbaImage> {
    const SHOWN_SIDE: u32 = 256;
    if image::guess_format(bytes).ok() != Some(ImageFormat::Png) {
        return Err(Error::new(ErrorKind::File, "not a PNG image"));
    }
    let size = open(bytes)?.dimensions();
    check_size(size, [ICON_SIDE; 2])?;
    let [width, height] = fitted(size, SHOWN_SIDE);
    Ok(decode(bytes)?.thumbnail_exact(width, height).into_rgba8())
}

/// Converts a decoded image to a texture, scaled down if it is too large.
fn texture(image: DynamicImage) -> Image {
    let [width, height] = fitted((image.width(), image.height()), TEXTURE_SIDE);
    let fits = (width, height) == (image.width(), image.height());
    Image::from_rgba(if fits { image } else { image.thumbnail_exact(width, height) }.into_rgba8())
}

/// Decodes a PNG, JPEG or WebP image at its own bit depth.
fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    DynamicImage::from_decoder(open(bytes)?).map_err(unreadable)
}

/// Returns a decoder that has read only the header, and checks the image's size.
fn open(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(bytes) else {
        return Err(Error::new(ErrorKind::File, "not a PNG, JPEG, WebP or KTX2 image"));
    };
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    check_size(decoder.dimensions(), IMAGE_SIZE)?;
    Ok(decoder)
}

/// Divides a size by the least whole number that brings both sides within `most`.
fn fitted((width, height): (u32, u32), most: u32) -> [u32; 2] {
    let factor = width.max(height).div_ceil(most);
    [width.div_ceil(factor), height.div_ceil(factor)]
}

fn check_size((width, height): (u32, u32), [most_wide, most_high]: [u32; 2]) -> Result<()> {
    if width == 0 || height == 0 {
        return Err(Error::new(ErrorKind::File, "the image has no pixels"));
    }
    if width > most_wide || height > most_high {
        let cause = format!("the image is {width}x{height}, and the limit is {most_wide}x{most_high}");
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(())
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    malformed(&error).with_source(error)
}

fn malformed(cause: impl Display) -> Error {
    Error::new(ErrorKind::File, format!("cannot decode the image: {cause}"))
}

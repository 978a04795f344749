//! Textures and panoramas, told apart by their contents and measured before they are decoded.

use std::io::Cursor;

use glam::Vec3;
use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, Rgb32FImage};

use super::memory::Measured;
use crate::limits::BRIGHTEST;
use crate::scene::{AssetId, Image, Panorama};
use crate::{Error, ErrorKind, Result, limits};

/// A larger panorama is averaged down to this.
const PANORAMA_KEPT_SIDE: u32 = 4096;

pub fn measure_texture(file: Vec<u8>) -> Result<Measured<Image>> {
    let (width, height) = open(&file)?.dimensions();
    Ok(Measured { bytes: 4 * width as usize * height as usize, decode: Box::new(move || texture(&file)) })
}

fn texture(bytes: &[u8]) -> Result<Image> {
    Ok(Image::from_rgba(decode(bytes)?.into_rgba8()))
}

/// A PNG, JPEG or WebP image at its own depth.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    DynamicImage::from_decoder(open(bytes)?).map_err(unreadable)
}

/// Reads no further than the header.
fn open(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(bytes) else {
        return Err(Error::new(ErrorKind::File, "not a PNG, JPEG or WebP image"));
    };
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    check_size(decoder.dimensions(), [limits::TEXTURE_SIDE; 2])?;
    Ok(decoder)
}

pub fn measure_panorama(file: Vec<u8>) -> Result<Measured<Panorama>> {
    let [width, height] = kept_size(open_panorama(&file)?.dimensions());
    let bytes = size_of::<[f16; 4]>() * width as usize * height as usize;
    Ok(Measured { bytes, decode: Box::new(move || panorama(&file)) })
}

fn open_panorama(bytes: &[u8]) -> Result<impl ImageDecoder> {
    if !bytes.starts_with(b"#?") {
        return Err(Error::new(ErrorKind::File, "not a Radiance `.hdr` panorama"));
    }
    // Writers differ in their signature and header, and only the lenient reader takes them all.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(unreadable)?;
    check_size(decoder.dimensions(), limits::PANORAMA_SIZE)?;
    Ok(decoder)
}

fn panorama(bytes: &[u8]) -> Result<Panorama> {
    let pixels = shrunk(DynamicImage::from_decoder(open_panorama(bytes)?).map_err(unreadable)?.into_rgb32f());
    let texel = |&Rgb([r, g, b]): &Rgb<f32>| [r, g, b, 1.0].map(|channel| f16::from_f32(channel.min(BRIGHTEST)));
    Ok(Panorama {
        id: AssetId::unique(),
        size: pixels.dimensions().into(),
        texels: pixels.pixels().map(texel).collect(),
    })
}

fn kept_size((width, height): (u32, u32)) -> [u32; 2] {
    let factor = width.max(height).div_ceil(PANORAMA_KEPT_SIDE);
    [width.div_ceil(factor), height.div_ceil(factor)]
}

/// A box filter, because the `image` crate's own filters clamp floats to 1.
fn shrunk(full: Rgb32FImage) -> Rgb32FImage {
    let [width, height] = kept_size(full.dimensions());
    if (width, height) == full.dimensions() {
        return full;
    }
    Rgb32FImage::from_fn(width, height, |x, y| {
        let columns = x * full.width() / width..(x + 1) * full.width() / width;
        let rows = y * full.height() / height..(y + 1) * full.height() / height;
        let count = (columns.len() * rows.len()) as f32;
        let block = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
        Rgb((block.map(|(x, y)| Vec3::from(full[(x, y)].0)).sum::<Vec3>() / count).into())
    })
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

fn unreadable(error: ImageError) -> Error {
    Error::new(ErrorKind::File, format!("cannot decode the image: {error}")).with_source(error)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn each_format_is_known_by_its_contents() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
            let bytes = encoded(image::RgbImage::from_pixel(3, 2, Rgb([128; 3])), format);
            let pixels = texture(&bytes).unwrap().pixels;
            assert_eq!((pixels.dimensions(), pixels[(2, 1)].0), ((3, 2), [128, 128, 128, 255]));
            assert!(texture(&bytes[..20]).is_err());
        }
        assert!(texture(b"GIF89a").unwrap_err().to_string().contains("not a PNG"));
    }

    #[test]
    fn oversized_images_are_refused_from_the_header() {
        let wide = encoded(image::GrayImage::new(limits::TEXTURE_SIDE + 1, 1), ImageFormat::Png);
        assert_eq!(texture(&wide).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(panorama(b"#?RADIANCE\n\n-Y 40000 +X 80000\n").unwrap_err().kind(), ErrorKind::Limit);
    }

    #[test]
    fn a_wide_panorama_keeps_its_mean_and_fits_half_floats() {
        let stripes = Rgb32FImage::from_fn(8192, 2, |x, y| Rgb([if x < 2 { 1e9 } else { (x % 2 * y * 8) as f32 }; 3]));
        let Panorama { size, texels, .. } = panorama(&encoded(stripes, ImageFormat::Hdr)).unwrap();
        assert_eq!(size, [4096, 1]);
        assert_eq!(texels[..2], [BRIGHTEST, 2.0].map(|light| [light, light, light, 1.0].map(f16::from_f32)));
    }
}

//! Reads Radiance and OpenEXR panoramas, and prepares them as a background and as lighting.

use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, Rgb, Rgb32FImage};

use super::box_filter::BoxFilter;
use super::{check_size, fitted, openexr, suns, unreadable};
use crate::id::AssetId;
use crate::limits::{BRIGHTEST, PANORAMA_SIZE};
use crate::load::memory::Measured;
use crate::scene::{HalfImage, Importance, Panorama};
use crate::{Error, ErrorKind, Result};

/// The longest side of the panorama that is shown as the background. A larger one is averaged down.
const SHOWN_SIDE: u32 = 4096;
/// The longest side of the panorama that is used for lighting. No reflection shows more detail than this.
const LIGHTING_SIDE: u32 = 2048;
/// The greatest width of the grid that is used for importance sampling.
const IMPORTANCE_SIDE: u32 = 128;

/// Reads a panorama's header.
pub fn measure_panorama(file: Vec<u8>) -> Result<Measured<Panorama>> {
    let is_exr = file.starts_with(openexr::MAGIC);
    let size = if is_exr { openexr::size(&file)? } else { open_radiance(&file)?.dimensions() };
    let texels = [fitted(size, SHOWN_SIDE), lighting_size(size)].map(|[width, height]| (width * height) as usize);
    let decode = move || if is_exr { openexr::read(&file, SHOWN_SIDE) } else { radiance(&file) }.map(panorama);
    Ok(Measured { bytes: size_of::<[f16; 4]>() * (texels[0] + texels[1]), decode: Box::new(decode) })
}

fn open_radiance(file: &[u8]) -> Result<impl ImageDecoder> {
    if !file.starts_with(b"#?") {
        return Err(Error::new(ErrorKind::File, "not a Radiance `.hdr` or an OpenEXR panorama"));
    }
    // Writers differ in their signature and header, and only the lenient reader takes them all.
    let decoder = HdrDecoder::new_nonstrict(file).map_err(unreadable)?;
    check_size(decoder.dimensions(), PANORAMA_SIZE)?;
    Ok(decoder)
}

fn radiance(file: &[u8]) -> Result<Rgb32FImage> {
    let full = DynamicImage::from_decoder(open_radiance(file)?).map_err(unreadable)?.into_rgb32f();
    Ok(BoxFilter::shrink(&full, fitted(full.dimensions(), SHOWN_SIDE)))
}

fn panorama(mut pixels: Rgb32FImage) -> Panorama {
    let shown = to_half_floats(&pixels, 1.0);
    let suns = suns::take_out(&mut pixels);
    let rest = BoxFilter::shrink(&pixels, lighting_size(pixels.dimensions()));
    let lighting_scale = (rest.iter().copied().fold(0.0, f32::max) / BRIGHTEST).max(1.0);
    let cells = [rest.width().min(IMPORTANCE_SIDE), rest.height().min(IMPORTANCE_SIDE / 2)];
    let importance =
        Importance::new(cells, BoxFilter::shrink(&rest, cells).pixels().map(|cell| cell.0.into()).collect());
    Panorama {
        id: AssetId::unique(),
        importance,
        shown,
        lighting: to_half_floats(&rest, lighting_scale),
        lighting_scale,
        suns,
    }
}

/// Returns the size of the lighting image. Its sides are powers of two, so that no mipmap skips a small lamp.
fn lighting_size((width, height): (u32, u32)) -> [u32; 2] {
    [width.min(LIGHTING_SIDE), height.min(LIGHTING_SIDE / 2)].map(|side| 1 << side.ilog2())
}

fn to_half_floats(pixels: &Rgb32FImage, scale: f32) -> HalfImage {
    let half = |light: f32| f16::from_f32((light / scale).min(BRIGHTEST));
    let texels = pixels.pixels().map(|&Rgb([r, g, b])| [half(r), half(g), half(b), f16::ONE]).collect();
    HalfImage { size: pixels.dimensions().into(), texels }
}
